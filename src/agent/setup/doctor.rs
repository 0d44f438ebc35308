//! Checks everything that an agent's joining depends on, and says how to fix what fails.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::{Change, missing_hooks, plan, target};
use crate::agent::reply::{Outcome, Reply};
use crate::hosts::settings::{Direction, SetupTarget};
use crate::hosts::{self, Host};
use crate::mailbox::Mailbox;
use crate::services::alerts::Alerts;
use crate::services::hook_log;
use crate::services::locate::Location;
use crate::services::phrasing::Phrasing;
use crate::system::notifications::{Support, Terminal};
use crate::system::program;
use crate::team::error::{Error, Result};
use crate::team::members::session::HostName;
use crate::team::word_enum;
use crate::text;
use crate::text::one_line;

/// An error older than this is no longer worth a warning.
const RECENT: Duration = Duration::from_hours(24);

word_enum! {
    Status {
        Ok = "ok",
        Warning = "warning",
        Failed = "failed",
    }
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
    fix: Option<String>,
}

impl Check {
    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), status: Status::Ok, detail: detail.into(), fix: None }
    }

    fn warning(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warning, fix: Some(fix.into()), ..Self::ok(name, detail) }
    }

    fn failed(name: &str, error: Error) -> Self {
        Self { status: Status::Failed, ..Self::warning(name, &error.message, Phrasing::Commands.hint(&error)) }
    }
}

pub fn run(location: &Location, cwd: &Path) -> Result<Reply> {
    let user = target(location, cwd, false)?;
    let project = target(location, cwd, true).ok();
    let mut checks = mailbox(&user.mailbox);
    checks.extend([path(), notifications()]);
    for host in HostName::ALL.iter().map(|name| hosts::get(*name)) {
        let target = [Some(&user), project.as_ref()].into_iter().flatten().find(|target| host.is_set_up(target));
        if target.is_some() || program::on_path(host.name.program()).is_some() {
            checks.push(settings(host, target.unwrap_or(&user), &missing_hooks(host, location, cwd)));
        }
        if target.is_some() && !host.events.is_empty() {
            checks.push(firing(host));
        }
        checks.extend(hook_error(host.name.word()));
    }
    checks.extend(hook_error(hook_log::UNKNOWN_HOST));
    let lines = checks.iter().map(|Check { name, status, detail, fix }| {
        let fix = fix.as_ref().map(|fix| format!("\n{:9}Fix: {fix}", "")).unwrap_or_default();
        format!("{status:8} {name}: {}{fix}", one_line(detail))
    });
    let reply = Reply::default().lines(lines).with("checks", &checks);
    Ok(match checks.iter().find(|check| check.status == Status::Failed) {
        Some(Check { detail, fix, .. }) => reply
            .with("ok", false)
            .with("code", "check_failed")
            .with("message", detail)
            .with("hint", fix)
            .outcome(Outcome::Failed),
        None => reply,
    })
}

fn mailbox(folder: &Path) -> Vec<Check> {
    let mailbox = match Mailbox::open(folder).and_then(|mailbox| mailbox.check_integrity().map(|()| mailbox)) {
        Ok(mailbox) => mailbox,
        Err(error) => return vec![Check::failed("mailbox", error)],
    };
    let wake_ups = if mailbox.bell_works() {
        Check::ok("wake-ups", "file notifications arrive")
    } else {
        Check::warning(
            "wake-ups",
            "no file notifications, so waiters poll",
            "Raise fs.inotify.max_user_instances with sysctl.",
        )
    };
    let network = mailbox.network_file_system().map(|kind| {
        let detail = format!("the mailbox is on a network file system ({kind}), where SQLite's locks are not safe");
        Check::warning("disk", detail, "Keep it on a local disk, with --team NAME or --mailbox DIR.")
    });
    [Check::ok("mailbox", folder.display().to_string()), wake_ups].into_iter().chain(network).collect()
}

fn path() -> Check {
    let own = program::telepathy();
    let fix = format!("Put {} first on PATH.", own.parent().unwrap_or(&own).display());
    match program::on_path("telepathy") {
        Some(found) if found.canonicalize().ok() == own.canonicalize().ok() => {
            Check::ok("PATH", found.display().to_string())
        }
        Some(other) => {
            Check::warning("PATH", format!("agents' shells would run another copy, {}", other.display()), fix)
        }
        None => Check::warning("PATH", "agents' shells will not find telepathy", fix),
    }
}

/// For a console in this terminal.
fn notifications() -> Check {
    const NAME: &str = "notifications";
    let alerts = Alerts::configured();
    let terminal = Terminal::of_this_process();
    let only = if alerts.bell { "only a bell" } else { "no alert at all" };
    let fix = "Set `command` or `sequence` under [alerts] in config.toml.";
    if !alerts.uses_terminal() {
        return Check::ok(NAME, "through your alert command");
    }
    if !alerts.desktop {
        return Check::ok(NAME, format!("turned off, so there will be {only}"));
    }
    match alerts.sequence.map_or(terminal.support, Support::Known) {
        Support::BellOnly => {
            Check::warning(NAME, format!("{} shows none, so there will be {only}", terminal.name), fix)
        }
        _ if terminal.is_blocked_by_tmux => Check::warning(
            NAME,
            format!("tmux does not pass them on, so there will be {only}"),
            "Put `set -g allow-passthrough on` in ~/.tmux.conf.",
        ),
        Support::Unsure(sequence) => Check::warning(
            NAME,
            format!("{} may not know {sequence}, and then there will be {only}", terminal.name),
            fix,
        ),
        Support::Known(sequence) => Check::ok(NAME, format!("through the terminal, with {sequence}")),
    }
}

fn settings(host: &Host, target: &SetupTarget, missing_hooks: &[&str]) -> Check {
    let name = host.name.word();
    let fix = format!("Run `telepathy setup {name}{}`.", if target.in_project { " --project" } else { "" });
    let planned = plan(target, &[host.name], Direction::Add);
    match planned.map(|changes| changes.into_iter().filter(Change::alters_file).collect::<Vec<_>>()) {
        Ok(changes) if changes.is_empty() => Check::ok(name, "set up"),
        Ok(_) if !host.is_set_up(target) => Check::warning(name, "installed, but not set up", fix),
        Ok(_) if !missing_hooks.is_empty() => {
            let detail = format!("from an older setup; a new one adds hooks for {}", missing_hooks.join(", "));
            Check::warning(name, detail, format!("{fix} Then restart its sessions."))
        }
        Ok(changes) => {
            let files: Vec<_> = changes.iter().map(|change| change.path.display().to_string()).collect();
            Check::warning(name, format!("out of date for this mailbox: {}", files.join(", ")), fix)
        }
        Err(error) => Check::failed(name, error),
    }
}

fn firing(host: &Host) -> Check {
    let name = format!("{} hooks", host.name);
    match hook_log::last_fired(host.name) {
        Some(age) => Check::ok(&name, format!("last fired {} ago", text::age(age))),
        None => {
            Check::warning(&name, "have never fired", format!("They fire in a new session. {}", host.steps.join(" ")))
        }
    }
}

fn hook_error(host: &str) -> Option<Check> {
    let (error, age) = hook_log::last_error(host).filter(|(_, age)| *age < RECENT)?;
    let fix = "Deal with that error; `telepathy setup` repairs the hooks' own settings.";
    Some(Check::warning(&format!("{host} error"), format!("{} ago: {error}", text::age(age)), fix))
}
