//! Runs the person's `:prepare` command in a worktree, before an agent starts there.

use std::fs;
use std::path::Path;

use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::system::shell::{self, Ending};
use crate::team::error::{Code, Context, Result};
use crate::text::{Masked, fingerprint, mask_secrets, prefixed};

const MOST_OUTPUT_BYTES: usize = 2000;

/// Does nothing where this command has succeeded before. `announce` is told before a run, which may take minutes.
pub fn prepare(mailbox: &Mailbox, worktree: &Path, announce: impl Fn(&str)) -> Result<()> {
    let settings = mailbox.work_settings()?;
    let Some(line) = &settings.prepare else { return Ok(()) };
    let gone = || Code::WrongState.error(format!("the worktree {} is gone", worktree.display()), "Launch again.");
    let record = Repo::at(worktree).ok_or_else(gone)?.prepared_file();
    let command_id = format!("{:016x}\n", fingerprint(line));
    if fs::read_to_string(&record).is_ok_and(|succeeded| succeeded == command_id) {
        return Ok(());
    }
    // A run that fails may undo what an earlier command made.
    let note = |text: &str| fs::write(&record, text).context(format_args!("write {}", record.display()));
    note("")?;

    let command = mask_secrets(line);
    announce(&format!("Preparing {} with `{command}`.", worktree.display()));
    let ran = shell::run(line, worktree, settings.time_limit, &mut |_| true)?;
    let failure = match ran.ending {
        Ending::Exited(0) => return note(&command_id),
        Ending::Exited(code) => format!("exited with {code}"),
        Ending::TimedOut | Ending::Cancelled => {
            format!("was stopped after {} s (:checktime)", settings.time_limit.as_secs())
        }
    };
    let output = prefixed("  ", &Masked::tail(ran.output.trim_end(), MOST_OUTPUT_BYTES));
    Err(Code::System.error(
        format!("no agent was started, since `{command}` {failure} in {}", worktree.display()),
        format!("{output}Fix that, or change the prepare command. The next launch runs it again."),
    ))
}
