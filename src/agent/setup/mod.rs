//! Adds telepathy to hosts' settings, and takes it out again, leaving all else as it was.

mod change;
pub mod doctor;
mod originals;

use std::path::{Path, PathBuf};

use super::commands;
use super::reply::Reply;
use crate::hosts::settings::{Direction, Edit, SetupTarget};
use crate::hosts::{self, Host};
use crate::services::locate::{self, Location};
use crate::services::{files, teams, worktrees};
use crate::system::git::Repo;
use crate::system::program;
use crate::team::error::{Code, Result};
use crate::team::members::session::HostName;
use change::Change;
use originals::Originals;

/// The user's settings or the project's, for the team that `location` means in `cwd`.
pub fn target(location: &Location, cwd: &Path, in_project: bool) -> Result<SetupTarget> {
    let mut target = SetupTarget::new(cwd, &cwd.join(location.folder(cwd)?), in_project)?;
    match (&location.mailbox, &location.team) {
        (Some(_), _) => target.program.extend(["--mailbox".to_owned(), target.mailbox.to_string_lossy().into_owned()]),
        (None, Some(team)) => target.program.extend(["--team".to_owned(), team.clone()]),
        (None, None) => {}
    }
    target.allowed_commands = commands::pre_allowed().collect();
    Ok(target)
}

/// With no hosts named, takes those that are installed or already set up.
pub fn run(target: &SetupTarget, named: &[HostName], direction: Direction, dry_run: bool) -> Result<Reply> {
    let present = |name: &HostName| program::on_path(name.program()).is_some() || hosts::get(*name).is_set_up(target);
    let names: Vec<HostName> =
        if named.is_empty() { HostName::ALL.iter().copied().filter(present).collect() } else { named.to_vec() };
    if names.is_empty() && direction == Direction::Add {
        let known: Vec<&str> = HostName::ALL.iter().map(|name| name.word()).collect();
        return Err(Code::NoSuchItem
            .error("no agent host is on PATH", format!("Install one, or name it: {}.", known.join(", "))));
    }
    // Every file is read before any is written, so one that cannot be parsed stops it all.
    let planned = plan(target, &names, direction)?;
    let changes: Vec<&Change> = planned.iter().filter(|change| change.alters_file()).collect();
    let otherwise = match direction {
        Direction::Add if !target.in_project => {
            "Make it writable, or set up one repository with `telepathy setup --project`."
        }
        Direction::Add | Direction::Remove => "Make it writable, and try again.",
    };
    changes.iter().try_for_each(|change| change.check_writable(otherwise))?;
    let mut left = Vec::new();
    if direction == Direction::Remove {
        left = settings_left(&planned);
        left.extend(data_left(target));
    }
    if !dry_run {
        change::apply(&planned)?;
    }
    let described = changes.iter().map(|change| format!("{} {}", change.verb(dry_run), change.path.display()));
    let replaced = changes.iter().filter(|change| change.replaces_own).map(|change| {
        let file = change.path.display();
        format!("This replaces your own entry for telepathy in {file}. `--remove` puts it back.")
    });
    let mut steps = Vec::from_iter(replaced);
    if direction == Direction::Add {
        for name in &names {
            steps.extend(hosts::get(*name).steps.iter().map(|step| format!("{name}: {step}")));
        }
    }
    let next = "Next: open telepathy-tui. There, `:import TODO.md` adds a list of tasks and `:auto HOST` starts agents for \
                them. To start one yourself, run `telepathy launch HOST NAME` in another terminal.";
    Ok(Reply::new(if changes.is_empty() { "Nothing to change." } else { "" })
        .lines(described)
        .line(super::wording::section("Left for you", steps.iter().map(|step| format!("- {step}"))))
        .line(super::wording::section(
            "Still there",
            left.iter().map(|(what, path)| format!("- {what}: {}", path.display())),
        ))
        .line(if direction == Direction::Add && !dry_run { next } else { "" })
        .with("hosts", &names)
        .with("changed", changes.iter().map(|change| change.path.to_string_lossy()).collect::<Vec<_>>())
        .with("steps", steps)
        .with("leftBehind", left.iter().map(|(_, path)| path.to_string_lossy()).collect::<Vec<_>>())
        .with("dryRun", dry_run))
}

/// The events for which a new `setup` would add a hook. Empty for a host that is not set up at all.
pub fn missing_hooks(host: &Host, location: &Location, cwd: &Path) -> Vec<&'static str> {
    let sites = [false, true].into_iter().filter_map(|in_project| target(location, cwd, in_project).ok());
    let edits = sites.flat_map(|target| (host.edits)(&target));
    // A host runs the hooks of both sites, so the newer one counts.
    edits.filter_map(|edit| edit.missing_hooks(host)).min_by_key(Vec::len).unwrap_or_default()
}

fn plan(target: &SetupTarget, names: &[HostName], direction: Direction) -> Result<Vec<Change>> {
    let originals = Originals::load();
    // Hosts share the skill, in a project some share their list of servers, and links may join any two files.
    let mut taken: Vec<PathBuf> = Vec::new();
    if direction == Direction::Remove {
        for host in hosts::ALL.into_iter().filter(|host| !names.contains(&host.name) && host.is_set_up(target)) {
            let is_recorded = host.own_edits(target).iter().any(|edit| originals.find(&edit.path).is_some());
            if is_recorded || has_unrecorded_setup(target, host, &originals) {
                taken.extend((host.edits)(target).iter().map(|edit| files::target(&edit.path)));
            }
        }
    }
    let mut changes = Vec::new();
    for host in names.iter().map(|name| hosts::get(*name)) {
        let mut edits = (host.edits)(target);
        // A file with no record is compared with what `setup` writes, and that names the program as it was then.
        if direction == Direction::Remove
            && let Some(program) = edits.iter().find_map(Edit::written_program)
        {
            edits = (host.edits)(&SetupTarget { program, ..target.clone() });
        }
        // Every `setup` wrote the skill. Without it, hooks like ours may be the user's own, which are to come back.
        let has_skill = edits.iter().any(|edit| is_unrecorded_whole_file(edit, &originals));
        let unrecorded =
            has_unrecorded_setup(target, host, &originals) && (has_skill || direction == Direction::Remove);
        for edit in edits {
            let target = files::target(&edit.path);
            if !taken.contains(&target) {
                let unrecorded = unrecorded || is_unrecorded_whole_file(&edit, &originals);
                changes.push(Change::new(&edit, direction, &originals, unrecorded)?);
                taken.push(target);
            }
        }
    }
    Ok(changes)
}

/// For a host without hooks, only the shared skill can tell.
fn has_unrecorded_setup(target: &SetupTarget, host: &Host, originals: &Originals) -> bool {
    let edits = if host.events.is_empty() { (host.edits)(target) } else { host.own_edits(target) };
    edits.iter().any(|edit| originals.shows_unrecorded_setup(edit))
}

fn is_unrecorded_whole_file(edit: &Edit, originals: &Originals) -> bool {
    edit.is_whole_file() && originals.shows_unrecorded_setup(edit)
}

/// The files that `setup` wrote and that these changes do not put back, each with the reason.
fn settings_left(changes: &[Change]) -> Vec<(&'static str, PathBuf)> {
    let mut left = Vec::new();
    for record in Originals::load().records.into_iter().filter(|record| record.path.exists()) {
        match changes.iter().find(|change| change.old_record.as_ref() == Some(&record)) {
            Some(change) if change.new_record.is_none() => {}
            Some(_) => left.push(("a file that you edited", record.path)),
            None => left.push(("set up for another host or project", record.path)),
        }
    }
    let doubtful = changes.iter().filter(|change| change.keeps_doubtful);
    left.extend(doubtful.map(|change| ("an entry or an edit that may be your own", change.path.clone())));
    left.sort();
    left
}

/// What is telepathy's but no host's setting, each with its place.
fn data_left(target: &SetupTarget) -> Vec<(&'static str, PathBuf)> {
    let mut mailboxes: Vec<PathBuf> = teams::known().into_iter().map(|team| team.mailbox).collect();
    mailboxes.extend(target.mailbox.canonicalize().ok().filter(|own| !mailboxes.contains(own)));
    let worktrees = mailboxes.iter().filter_map(|mailbox| Some(worktrees::home(&Repo::discover(mailbox)?.work_tree?)));
    let mut left: Vec<_> = worktrees.map(|folder| ("worktrees, which may hold work", folder)).collect();
    left.extend(mailboxes.into_iter().map(|mailbox| ("a team's mailbox", mailbox)));
    left.push(("your console settings", locate::config_folder()));
    left.extend(locate::state_file("").map(|folder| ("drafts, and records of teams and sessions", folder)));
    left.retain(|(_, path)| path.exists());
    left
}
