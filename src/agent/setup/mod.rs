//! Adds telepathy to hosts' settings, and takes it out again, leaving all else as it was.

pub mod doctor;
mod edit;
mod json;
mod site;
mod toml;

use std::path::Path;

pub use edit::{Edit, Entry};
pub use site::Site;

use super::hosts::{self, Host};
use super::reply::Reply;
use crate::services::locate::Location;
use crate::system::program;
use crate::team::error::{Code, Error, Result};
use crate::team::session::HostName;
use edit::Change;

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
    let changes = plan(site, &names, direction)?;
    if !dry_run {
        changes.iter().try_for_each(Change::apply)?;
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
        .line(if direction == Direction::Add && !dry_run { next } else { "" })
        .with("hosts", &names)
        .with("changed", changes.iter().map(|change| change.path.to_string_lossy()).collect::<Vec<_>>())
        .with("steps", steps)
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
    let others = hosts::ALL
        .iter()
        .filter(|host| direction == Direction::Remove && !names.contains(&host.name) && is_set_up(site, host));
    let still_needed: Vec<Edit> = others.flat_map(|host| (host.edits)(site)).collect();
    let mut changes: Vec<Change> = Vec::new();
    for edit in names.iter().flat_map(|name| (hosts::get(*name).edits)(site)) {
        // Hosts share the skill, and in a project some share their list of servers.
        let shared = still_needed.iter().any(|other| other.path == edit.path)
            || changes.iter().any(|change| change.path == edit.path);
        if !shared {
            changes.extend(edit.change(direction)?);
        }
    }
    Ok(changes)
}

/// Whether any file that is the host's alone has something of ours.
fn is_set_up(site: &Site, host: &Host) -> bool {
    let others: Vec<Edit> =
        hosts::ALL.iter().filter(|other| other.name != host.name).flat_map(|other| (other.edits)(site)).collect();
    let mut own = (host.edits)(site).into_iter().filter(|edit| others.iter().all(|other| other.path != edit.path));
    own.any(|edit| matches!(edit.change(Direction::Remove), Ok(Some(_))))
}

fn unparsable(cause: impl std::fmt::Display) -> Error {
    Code::BadInput.error(cause.to_string(), "No file was changed. Repair that one, then run setup again.")
}
