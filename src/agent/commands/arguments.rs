//! Arguments that several operations share, and how ids and words appear in a tool's schema.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use clap::builder::ArgPredicate;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::review_text::Format;
use crate::agent::waiting::DEFAULT_TIMEOUT;
use crate::services::files::read_text;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{HandoffId, ItemId, MessageId, PlanId, RequestId, ReviewId, TaskId};
use crate::team::limits;
use crate::team::mail::message::{Discard, Kind};
use crate::team::memory::item::ItemKind;
use crate::team::work::board::ProjectStatus;

/// Hosts give up on a tool call after a minute.
const LONGEST_TOOL_WAIT: Duration = Duration::from_secs(55);

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Text {
    /// The text, or - for standard input. A shell acts on backticks and $ in an argument
    #[arg(allow_hyphen_values = true)]
    text: Option<OsString>,
    /// Read the text from a file
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    file: Option<PathBuf>,
    // A tool's text is taken as it is, and never names a file or standard input.
    #[arg(skip)]
    literal: Option<String>,
}

impl From<String> for Text {
    fn from(literal: String) -> Self {
        Self { literal: Some(literal), ..Self::default() }
    }
}

impl Text {
    pub fn or_else(self, other: impl FnOnce() -> Option<String>) -> Self {
        if self.text.is_some() || self.file.is_some() || self.literal.is_some() {
            return self;
        }
        Self { text: other().map(Into::into), ..self }
    }

    pub fn read(self, what: &str) -> Result<String> {
        self.read_if_given(what)?.ok_or_else(|| {
            Code::EmptyText
                .error(format!("{what} is missing"), "Give it as an argument, as - for standard input, or with --file.")
        })
    }

    pub fn read_if_given(self, what: &str) -> Result<Option<String>> {
        if self.literal.is_some() {
            return Ok(self.literal);
        }
        let text = match (self.file, self.text) {
            (Some(path), _) => read_text(File::open(&path), &path.display().to_string())?,
            (None, Some(text)) if text == "-" => read_text(Ok(io::stdin().lock()), "standard input")?,
            (None, Some(text)) => refuse_flag(text.into_string().map_err(|_| limits::binary(what))?)?,
            (None, None) => return Ok(None),
        };
        limits::body(what, &text)?;
        Ok(Some(text))
    }
}

/// Text may start with a hyphen, as lists do, but a mistyped flag must not be sent as a message.
fn refuse_flag(text: String) -> Result<String> {
    let name = text.trim_start_matches('-');
    let is_flag = name.len() < text.len() && name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains(' ');
    if is_flag && !name.contains('\n') && !std::env::args_os().any(|arg| arg == "--") {
        let hint = "Add --help to see the options. If it is the text, put -- before it.";
        return Err(Code::BadInput.error(format!("there is no option {text}"), hint));
    }
    Ok(text)
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Timeout {
    /// Seconds to wait; 0 only looks [default: 50]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
}

impl Timeout {
    pub fn or_default(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

impl TryFrom<f64> for Timeout {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let seconds = seconds.min(LONGEST_TOOL_WAIT.as_secs_f64());
        let timeout = Duration::try_from_secs_f64(seconds).map_err(|_| "timeout has to be 0 or more")?;
        Ok(Self { timeout: Some(timeout) })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, 0 or more")
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct MaybeWait {
    /// Block until it is answered
    // --timeout means nothing without a wait, so giving it asks for one.
    #[arg(long, default_value_if("timeout", ArgPredicate::IsPresent, "true"))]
    #[serde(default)]
    wait: bool,
    #[command(flatten)]
    #[serde(default)]
    timeout: Timeout,
}

impl MaybeWait {
    pub fn timeout(&self) -> Option<Duration> {
        if self.wait { Some(self.timeout.or_default()) } else { None }
    }
}

// A message's id as it is typed: `7` or `#7`. In JSON output it is a number.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct MessageRef(pub MessageId);

impl FromStr for MessageRef {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        id.parse().map(Self)
    }
}

impl TryFrom<String> for MessageRef {
    type Error = Error;

    fn try_from(id: String) -> Result<Self> {
        id.parse()
    }
}

/// Gives ids and words a schema here, so that `team` need not know about MCP.
macro_rules! schemas {
    ($($name:ident => $schema:tt),+ $(,)?) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )+};
}

schemas! {
    HandoffId => {"type": "string"},
    ItemId => {"type": "string"},
    MessageRef => {"type": "string"},
    PlanId => {"type": "string"},
    RequestId => {"type": "string"},
    ReviewId => {"type": "string"},
    Format => {"type": "string", "enum": Format::ALL},
    TaskId => {"type": "string"},
    Discard => {"type": "string", "enum": Discard::ALL},
    ItemKind => {"type": "string", "enum": ItemKind::ALL},
    Kind => {"type": "string", "enum": Vec::from_iter(Kind::ALL.iter().filter(|kind| **kind != Kind::LastWords))},
    ProjectStatus => {"type": "string", "enum": ProjectStatus::ALL},
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_wait_is_cut_to_what_hosts_allow() {
        let timeout = |seconds: Value| Timeout::deserialize(seconds).map(|timeout| timeout.or_default());
        assert_eq!(timeout(json!(600)).ok(), Some(Duration::from_secs(55)));
        assert!(timeout(json!(-1)).is_err());
    }
}
