//! What `:auto` says: how it is set, and what will still wait for the person.

use crate::mailbox::Mailbox;
use crate::services::launch::defaults;
use crate::team::error::Result;
use crate::team::rules::{Approvals, Rules};
use crate::team::work::autopilot::{Autopilot, AutopilotOptions};
use crate::team::work::settings::{LandingMode, WorkSettings};
use crate::text::{counted, first_few, mask_arguments};

pub enum Summary {
    /// One line.
    Off(String),
    /// A page.
    On(String),
}

pub fn summary(mailbox: &Mailbox) -> Result<Summary> {
    let (Some(Autopilot { options, base, .. }), Some(status)) = (mailbox.autopilot()?, mailbox.autopilot_status()?)
    else {
        let going_on = match mailbox.live_runs()?.len() {
            0 => String::new(),
            count => format!(" Those that it started ({count}) are ended as their tasks land."),
        };
        return Ok(Summary::Off(format!("Autopilot is off.{going_on} :auto HOST… [WORKING [OPEN]] turns it on")));
    };
    let (rules, settings) = (mailbox.rules()?, mailbox.work_settings()?);
    let AutopilotOptions { hosts, working, open } = &options;
    let lines = [
        format!(
            "Autopilot is on, with {}: up to {} at work, and up to {} at work or waiting for you. Work starts from \
             {base} and lands there.",
            first_few(hosts, hosts.len()),
            counted(*working, "agent"),
            counted(*open, "task"),
        ),
        status.describe(mailbox.now()),
        String::new(),
        format!("Plans: {}", plans(rules)),
        format!("Permission prompts: {}", prompts(&options)?),
        format!("Questions: {}", questions(rules)),
        format!("Reviews: {}", reviews(rules)),
        format!("Landings: {}", landings(&settings)),
    ];
    Ok(Summary::On(lines.join("\n")))
}

const fn plans(rules: Rules) -> &'static str {
    match (rules.gate, rules.plans) {
        (true, _) => "wait for you, and the gate requires one. :gate off and :plans off change that.",
        (false, true) => "wait for you. :plans off tells agents to go ahead without one.",
        (false, false) => "do not wait, since :plans is off.",
    }
}

fn prompts(options: &AutopilotOptions) -> Result<String> {
    let mut hosts = Vec::new();
    for &host in &options.hosts {
        hosts.push(match mask_arguments(&defaults::of(host)?).join(" ") {
            none if none.is_empty() => format!("[hosts.{host}] has none"),
            arguments => format!("[hosts.{host}] has {arguments}"),
        });
    }
    let hosts = hosts.join("; ");
    Ok(format!("wait for you, unless a host's own settings or its arguments in config.toml allow the call: {hosts}."))
}

const fn questions(rules: Rules) -> &'static str {
    if rules.away { "are left for later, since :away is on." } else { "wait for you. :away on leaves them for later." }
}

const fn reviews(rules: Rules) -> &'static str {
    match (rules.reviews, rules.approvals) {
        (false, _) => "do not wait, since :reviews is off.",
        (true, Approvals::Leader) => "wait for you or the lead. :reviews off accepts work unread.",
        (true, Approvals::Person) => {
            "wait for you. :approvals leader lets the lead accept, and :reviews off skips them."
        }
    }
}

const fn landings(settings: &WorkSettings) -> &'static str {
    match (settings.landing, settings.lands_all) {
        (Some(LandingMode::Merge), true) => "do not wait for work that passes the check, with :landing merge all.",
        (Some(LandingMode::Merge), false) => {
            "wait for you, unless you accepted the work yourself. :landing merge all lands whatever passes :check."
        }
        (Some(LandingMode::PullRequest), _) => "wait for GitHub. What you accept is pushed to a pull request.",
        _ => "wait for you. :landing merge lands what you accept, and :landing merge all whatever passes :check.",
    }
}
