//! A command that the caller asks us to run, given after `--`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use clap::Args;

use super::Run;
use super::output::Format;
use crate::agent::reply::Reply;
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
    pub fn run(&self, format: Format) -> Result<u8> {
        let mut words = self.words.iter();
        let mut command = Command::new(words.next().cloned().unwrap_or_default());
        if format == Format::Json {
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

/// Prints the reply, and passes on the child's exit code.
pub fn finish(run: &Run, reply: Reply, code: u8) -> Result<ExitCode> {
    run.finish(reply.with("exitCode", code)).map(|_| ExitCode::from(code))
}
