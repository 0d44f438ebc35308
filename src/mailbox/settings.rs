//! Single values of the team, each kept as JSON under its name.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sql::Json;
use super::{Mailbox, Tx};
use crate::team::Result;

impl Mailbox {
    pub(super) fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let stored = self.maybe("SELECT value FROM settings WHERE name = ?", [name])?;
        Ok(stored.map(|Json(value)| value).unwrap_or_default())
    }
}

impl Tx<'_> {
    pub(super) fn set(&self, name: &str, value: impl Serialize) -> Result<()> {
        self.run("REPLACE INTO settings (name, value) VALUES (?, ?)", (name, Json(value))).map(drop)
    }
}
