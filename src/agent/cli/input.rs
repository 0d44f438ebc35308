//! Arguments that several commands share: a text, and a timeout.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::agent::waiting::DEFAULT_TIMEOUT;
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::text::decode;

#[derive(Args)]
pub struct Text {
    /// The text, or - for standard input. A shell acts on backticks and $ in an argument
    #[arg(allow_hyphen_values = true)]
    text: Option<OsString>,
    /// Read the text from a file
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    file: Option<PathBuf>,
}

impl Text {
    pub fn or_else(self, other: impl FnOnce() -> Option<String>) -> Self {
        if self.text.is_some() || self.file.is_some() {
            self
        } else {
            Self { text: other().map(Into::into), file: None }
        }
    }

    pub fn read(self, what: &str) -> Result<String> {
        self.read_if_given(what)?.ok_or_else(|| {
            Code::EmptyText
                .error(format!("{what} is missing"), "Give it as an argument, as - for standard input, or with --file.")
        })
    }

    pub fn read_if_given(self, what: &str) -> Result<Option<String>> {
        let text = match (self.file, self.text) {
            (Some(path), _) => read_bounded(File::open(&path), &path.display().to_string())?,
            (None, Some(text)) if text == "-" => read_bounded(Ok(io::stdin().lock()), "standard input")?,
            (None, Some(text)) => refuse_flag(text.into_string().map_err(|_| limits::binary(what))?)?,
            (None, None) => return Ok(None),
        };
        limits::body(what, &text)?;
        Ok(Some(text))
    }
}

fn read_bounded(source: io::Result<impl Read>, name: &str) -> Result<String> {
    // Room for a byte order mark, and for one byte that shows there is more.
    const MOST: usize = limits::BODY_BYTES + 3;
    let mut bytes = Vec::new();
    source.and_then(|source| source.take(MOST as u64 + 1).read_to_end(&mut bytes)).map_err(|cause| {
        Code::BadInput.error(format!("could not read {name}: {cause}"), "Check that it is a readable text file.")
    })?;
    if bytes.len() > MOST {
        return Err(limits::too_large(name));
    }
    decode(&bytes).ok_or_else(|| limits::binary(name))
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

#[derive(Args)]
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

#[derive(Args)]
pub struct MaybeWait {
    /// Block until it is answered
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    timeout: Timeout,
}

impl MaybeWait {
    /// A timeout means nothing without a wait, so giving one asks for it.
    pub fn timeout(&self) -> Option<Duration> {
        (self.wait || self.timeout.timeout.is_some()).then(|| self.timeout.or_default())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, 0 or more")
}
