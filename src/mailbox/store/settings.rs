//! Single values of the team, each kept as JSON under its name.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sql::Json;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::rules::{RuleChange, Rules};

const RULES: &str = "rules";

impl Person<'_> {
    pub fn change_rule(&self, change: RuleChange) -> Result<()> {
        self.write(|tx| {
            let mut rules = tx.rules()?;
            change.apply(&mut rules);
            tx.set(RULES, rules)?;
            tx.post(Post::status(MemberId::PERSON, &change.event())).map(drop)
        })
    }
}

impl Mailbox {
    pub fn rules(&self) -> Result<Rules> {
        self.setting(RULES)
    }

    pub(in crate::mailbox) fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let stored = self.maybe("SELECT value FROM settings WHERE name = ?", [name])?;
        Ok(stored.map(|Json(value)| value).unwrap_or_default())
    }
}

impl Tx<'_> {
    pub fn set(&self, name: &str, value: impl Serialize) -> Result<()> {
        self.run("REPLACE INTO settings (name, value) VALUES (?, ?)", (name, Json(value))).map(drop)
    }
}
