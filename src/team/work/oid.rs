//! The id of a git object.

use std::fmt;
use std::str::FromStr;

use crate::team::error::{Code, Error, Result};

/// A whole SHA-1 or SHA-256 in hex, so git cannot take it for an option or a ref's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Oid(String);

impl Oid {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Oid {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        if matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(Self(id.to_ascii_lowercase()));
        }
        let message = format!("\"{}\" is not the id of a git object", crate::text::truncate(id, 80));
        Err(Code::System.error(message, "Check that the git on PATH works."))
    }
}

json_as_text!(Oid);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_id_is_one() {
        for id in ["a1".repeat(20), "a1".repeat(32)] {
            assert_eq!(serde_json::to_value(id.parse::<Oid>().unwrap()).unwrap(), id);
        }
        for other in ["", "HEAD", "a1a1a1a", &"-".repeat(40)] {
            assert!(other.parse::<Oid>().is_err(), "{other}");
        }
    }
}
