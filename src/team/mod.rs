//! The team's plain types and rules. Nothing here does I/O or reads a clock.

/// An enum whose variants are stable words in SQL, JSON and on the command line.
macro_rules! word_enum {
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
            type Err = $crate::team::error::Error;

            fn from_str(word: &str) -> $crate::team::error::Result<Self> {
                let known = Self::ALL.iter().copied().find(|known| known.word() == word);
                known.ok_or_else(|| $crate::team::error::Error::not_one_of(word, &[$($word),+]))
            }
        }
    };
}
pub(crate) use word_enum;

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

pub mod error;
pub mod guard;
pub mod id;
pub mod job;
pub mod limits;
pub mod mail;
pub mod members;
pub mod memory;
pub mod next_step;
pub mod panes;
pub mod requests;
pub mod rules;
#[cfg(test)]
mod tests;
pub mod time;
pub mod work;
