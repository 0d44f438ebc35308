//! The team's plain types and rules. Nothing here does I/O or reads a clock.

/// An enum whose variants are stable words in SQL, JSON and on the command line.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::team::Error;

            fn from_str(word: &str) -> $crate::team::Result<Self> {
                let known = Self::ALL.iter().copied().find(|known| known.word() == word);
                known.ok_or_else(|| $crate::team::Error::not_one_of(word, &[$($word),+]))
            }
        }
    };
}
pub(crate) use words;

/// Makes a type's JSON the text that it prints and parses.
macro_rules! json_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

mod archive;
mod board;
mod claim;
mod condition;
mod error;
mod handoff;
mod health;
mod id;
pub mod limits;
mod member;
mod memory;
mod message;
pub mod name;
mod pane;
mod plan;
mod presence;
mod protocol;
mod reference;
mod request;
mod screen;
mod session;
mod shutdown;
mod suggestion;
mod time;

pub use archive::*;
pub use board::*;
pub use claim::*;
pub use condition::*;
pub use error::*;
pub use handoff::*;
pub use health::*;
pub use id::*;
pub use member::*;
pub use memory::*;
pub use message::*;
pub use pane::*;
pub use plan::*;
pub use presence::*;
pub use protocol::*;
pub use reference::*;
pub use request::*;
pub use screen::*;
pub use session::*;
pub use shutdown::*;
pub use suggestion::*;
pub use time::*;
