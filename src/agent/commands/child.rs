//! A command that the caller asks us to run, given after `--`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use clap::Args;

use super::operation::Context;
use crate::system::program;
use crate::team::error::{Code, Result};
use crate::text::headline;

#[derive(Args)]
pub struct Child {
    /// The command and its arguments, run with no shell
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub words: Vec<OsString>,
}

impl Child {
    /// Runs it to its end, and returns the exit code as a shell would.
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut words = self.words.iter();
        let mut command = Command::new(words.next().cloned().unwrap_or_default());
        if context.json {
            // Standard output is for our one object.
            command.stdout(std::io::stderr());
        }
        let status = program::run_to_end(command.args(words)).map_err(|cause| {
            Code::BadInput.error(format!("could not run {}: {cause}", self.summary()), "Check the command after --.")
        })?;
        let code = status.code().or_else(|| Some(128 + status.signal()?));
        Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1))
    }

    pub fn summary(&self) -> String {
        headline(&self.words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
    }
}
