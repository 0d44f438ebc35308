//! A turn that the model's API refused.

use super::session::HostName;
use crate::team::time::Time;
use crate::text::{clip_bytes, one_line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub host: HostName,
    /// The host's name for this kind of error, in plain words such as "rate limit".
    pub kind: String,
    /// What the host told its user.
    pub words: String,
    /// When the usage limit that caused it resets, if the host says so.
    pub resets_at: Option<Time>,
}

impl Failure {
    /// Either part may be missing from what a host reports.
    pub fn new(host: HostName, kind: &str, words: &str) -> Self {
        let kind = match clip_bytes(&one_line(&kind.replace('_', " ")), 60).trim() {
            "" | "unknown" | "other" => "API error".to_owned(),
            kind => kind.to_owned(),
        };
        let words = if words.trim().is_empty() { kind.clone() } else { words.trim().to_owned() };
        Self { host, kind, words, resets_at: None }
    }

    /// Members with the same title have met the same limit, and share one request.
    pub fn title(&self) -> String {
        format!("{} ({})", self.kind, self.host)
    }
}
