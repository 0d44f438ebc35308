//! Ids. None is ever reused, and each kind has its own type.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::team::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MemberId(pub i64);

impl MemberId {
    pub const PERSON: Self = Self(1);
    /// Signs the product's own notices.
    pub const TELEPATHY: Self = Self(2);

    pub const fn is_agent(self) -> bool {
        self.0 > Self::TELEPATHY.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MessageId(pub i64);

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl FromStr for MessageId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        number(id, "#", "7").map(Self)
    }
}

/// An id that people read and type, such as `pln-004`. The bare number is accepted too.
macro_rules! labelled_id {
    ($name:ident, $prefix:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);

        impl $name {
            pub const PREFIX: &str = $prefix;
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}-{:03}", Self::PREFIX, self.0)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(id: &str) -> Result<Self> {
                number(id, concat!($prefix, "-"), concat!($prefix, "-001")).map(Self)
            }
        }

        json_as_text!($name);
    };
}

labelled_id!(PlanId, "pln");
labelled_id!(RequestId, "req");
labelled_id!(ItemId, "mem");
labelled_id!(HandoffId, "hnd");
labelled_id!(TaskId, "tsk");
labelled_id!(ReviewId, "rev");
labelled_id!(AttemptId, "att");
labelled_id!(JobId, "job");
labelled_id!(RunId, "run");
labelled_id!(HandoverId, "hov");

fn number(id: &str, prefix: &str, example: &str) -> Result<i64> {
    let normalized = crate::text::normalize(id.trim());
    if let Ok(number @ 0..) = normalized.strip_prefix(prefix).unwrap_or(&normalized).parse() {
        return Ok(number);
    }
    let id = crate::text::truncate(id, 40);
    Err(Code::BadInput.error(format!("\"{id}\" is not an id like {example}"), "Use the id as it was printed."))
}
