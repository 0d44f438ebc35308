//! Adds telepathy to hosts' settings, and takes it out again, leaving all else as it was.

mod change;
pub mod doctor;
mod edit;
mod entry;
mod json;
mod ledger;
mod site;
mod toml;

use std::path::{Path, PathBuf};

pub use edit::{Edit, SCRIPT_MARK};
pub use entry::{Entry, is_our_hook_group};
pub use json::read as read_json;
pub use site::Site;

use super::hosts::{self, Host};
use super::reply::Reply;
use crate::services::locate::{self, Location};
use crate::services::{files, teams, worktrees};
use crate::system::git::Repository;
use crate::system::program;
use crate::team::error::{Code, Error, Result};
use crate::team::session::HostName;
use change::Change;
use ledger::Ledger;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Add,
    Remove,
}

/// With no hosts named, takes those that are installed or already set up.
pub fn run(site: &Site, named: &[HostName], direction: Direction, dry_run: bool) -> Result<Reply> {
    let present = |name: &HostName| program::on_path(name.program()).is_some() || is_set_up(site, hosts::get(*name));
    let names: Vec<HostName> =
        if named.is_empty() { HostName::ALL.iter().copied().filter(present).collect() } else { named.to_vec() };
    if names.is_empty() && direction == Direction::Add {
        let known: Vec<&str> = HostName::ALL.iter().map(|name| name.word()).collect();
        return Err(Code::NoSuchItem
            .error("no agent host is on PATH", format!("Install one, or name it: {}.", known.join(", "))));
    }
    // Every file is read before any is written, so one that cannot be parsed stops it all.
    let planned = plan(site, &names, direction)?;
    let changes: Vec<&Change> = planned.iter().filter(|change| change.alters_file()).collect();
    let otherwise = match direction {
        Direction::Add if !site.in_project => {
            "Make it writable, or set up one repository with `telepathy setup --project`."
        }
        Direction::Add | Direction::Remove => "Make it writable, and try again.",
    };
    changes.iter().try_for_each(|change| change.check_writable(otherwise))?;
    let mut left = Vec::new();
    if direction == Direction::Remove {
        left = settings_left(&planned);
        left.extend(data_left(site));
    }
    if !dry_run {
        change::apply(&planned)?;
    }
    let described = changes.iter().map(|change| format!("{} {}", change.verb(dry_run), change.path.display()));
    let mut steps = Vec::new();
    if direction == Direction::Add {
        for name in &names {
            steps.extend(hosts::get(*name).steps.iter().map(|step| format!("{name}: {step}")));
        }
    }
    let next = "Next: open telepathy-tui, and in another terminal run `telepathy launch HOST NAME`.";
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
    let sites = [false, true].into_iter().filter_map(|in_project| Site::new(location, cwd, in_project).ok());
    let edits = sites.flat_map(|site| (host.edits)(&site));
    // A host runs the hooks of both sites, so the newer one counts.
    edits.filter_map(|edit| edit.missing_hooks(host)).min_by_key(Vec::len).unwrap_or_default()
}

/// Whether a host that starts in `cwd` has something of ours, in the user's settings or the project's.
pub fn is_set_up_for(host: &Host, location: &Location, cwd: &Path) -> bool {
    let mut sites = [false, true].into_iter().filter_map(|in_project| Site::new(location, cwd, in_project).ok());
    sites.any(|site| is_set_up(&site, host))
}

fn plan(site: &Site, names: &[HostName], direction: Direction) -> Result<Vec<Change>> {
    let ledger = Ledger::load();
    // Hosts share the skill, in a project some share their list of servers, and links may join any two files.
    let mut taken: Vec<PathBuf> = Vec::new();
    if direction == Direction::Remove {
        for host in hosts::ALL.into_iter().filter(|host| !names.contains(&host.name) && is_set_up(site, host)) {
            let is_recorded = own_edits(site, host).iter().any(|edit| ledger.find(&edit.path).is_some());
            if is_recorded || has_unrecorded_setup(site, host, &ledger) {
                taken.extend((host.edits)(site).iter().map(|edit| files::target(&edit.path)));
            }
        }
    }
    let mut changes = Vec::new();
    for host in names.iter().map(|name| hosts::get(*name)) {
        let edits = (host.edits)(site);
        // Every `setup` wrote the skill. Without it, hooks like ours may be the user's own, which are to come back.
        let has_skill = edits.iter().any(|edit| edit.is_unrecorded_whole_file(&ledger));
        let unrecorded = has_unrecorded_setup(site, host, &ledger) && (has_skill || direction == Direction::Remove);
        for edit in edits {
            let target = files::target(&edit.path);
            if !taken.contains(&target) {
                changes.push(edit.change(direction, &ledger, unrecorded || edit.is_unrecorded_whole_file(&ledger))?);
                taken.push(target);
            }
        }
    }
    Ok(changes)
}

/// Those of files that are the host's alone.
fn own_edits(site: &Site, host: &Host) -> Vec<Edit> {
    let others: Vec<Edit> =
        hosts::ALL.iter().filter(|other| other.name != host.name).flat_map(|other| (other.edits)(site)).collect();
    (host.edits)(site).into_iter().filter(|edit| others.iter().all(|other| other.path != edit.path)).collect()
}

fn is_set_up(site: &Site, host: &Host) -> bool {
    own_edits(site, host).iter().any(Edit::has_ours)
}

/// For a host without hooks, only the shared skill can tell.
fn has_unrecorded_setup(site: &Site, host: &Host, ledger: &Ledger) -> bool {
    let edits = if host.events.is_empty() { (host.edits)(site) } else { own_edits(site, host) };
    edits.iter().any(|edit| edit.shows_unrecorded_setup(ledger))
}

/// The files that `setup` wrote and that these changes do not put back, each with the reason.
fn settings_left(changes: &[Change]) -> Vec<(&'static str, PathBuf)> {
    let mut left = Vec::new();
    for record in Ledger::load().records.into_iter().filter(|record| record.path.exists()) {
        match changes.iter().find(|change| change.old_record.as_ref() == Some(&record)) {
            Some(change) if change.new_record.is_none() => {}
            Some(_) => left.push(("a file that you edited", record.path)),
            None => left.push(("set up for another host or project", record.path)),
        }
    }
    left.sort();
    left
}

/// What is telepathy's but no host's setting, each with its place.
fn data_left(site: &Site) -> Vec<(&'static str, PathBuf)> {
    let mut mailboxes: Vec<PathBuf> = teams::known().into_iter().map(|team| team.mailbox).collect();
    mailboxes.extend(site.mailbox.canonicalize().ok().filter(|own| !mailboxes.contains(own)));
    let worktrees =
        mailboxes.iter().filter_map(|mailbox| Some(worktrees::home(&Repository::around(mailbox)?.work_tree)));
    let mut left: Vec<_> = worktrees.map(|folder| ("worktrees, which may hold work", folder)).collect();
    left.extend(mailboxes.into_iter().map(|mailbox| ("a team's mailbox", mailbox)));
    left.push(("your console settings", locate::config_folder()));
    left.extend(locate::state_file("").map(|folder| ("drafts, and records of teams and sessions", folder)));
    left.retain(|(_, path)| path.exists());
    left
}

fn unparsable(cause: impl std::fmt::Display) -> Error {
    Code::BadInput.error(cause.to_string(), "No file was changed. Repair that one, then run setup again.")
}
