//! A command that the caller asks us to run, given after `--`.

use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use clap::Args;

use super::operation::Context;
use crate::system::tail::Tail;
use crate::system::{program, tee};
use crate::team::error::{Code, Result};
use crate::text::{Masked, headline};

#[derive(Args)]
pub struct Child {
    /// The command and its arguments, run with no shell
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub words: Vec<OsString>,
}

impl Child {
    /// Runs it to its end, and returns the exit code as a shell would.
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut command = self.command();
        if context.json {
            // Standard output is for our one object.
            command.stdout(io::stderr());
        }
        self.exit_code(program::run_to_end(&mut command))
    }

    /// Like [`Self::run`], and its output also goes into `tail`.
    pub fn run_keeping(&self, context: &Context, tail: &mut Tail) -> Result<u8> {
        let (stdout, stderr) = (io::stdout(), io::stderr());
        self.exit_code(tee::run(self.command(), if context.json { stderr.as_fd() } else { stdout.as_fd() }, tail))
    }

    fn command(&self) -> Command {
        let mut words = self.words.iter();
        let mut command = Command::new(words.next().cloned().unwrap_or_default());
        command.args(words);
        command
    }

    fn exit_code(&self, status: io::Result<ExitStatus>) -> Result<u8> {
        let status = status.map_err(|cause| {
            Code::BadInput.error(format!("could not run {}: {cause}", self.summary()), "Check the command after --.")
        })?;
        let code = status.code().or_else(|| Some(128 + status.signal()?));
        Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1))
    }

    /// The whole command, as it could be typed again but for its secrets.
    pub fn masked(&self) -> Masked {
        Masked::command(&self.words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>())
    }

    pub fn summary(&self) -> String {
        headline(&self.masked())
    }
}
