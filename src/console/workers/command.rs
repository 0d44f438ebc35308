//! The changes that the person can make, as data that `update` returns and the writer carries out.

use std::path::Path;

use super::TaskChange;
use crate::console::labels;
use crate::console::settings::Setting;
use crate::mailbox::Person;
use crate::services::launch::LaunchSpec;
use crate::services::panes::{self, ProfileChoice};
use crate::services::{autopilot, checkout, handover, launch, locate};
use crate::team::error::{Code, Result};
use crate::team::id::{ItemId, JobId, MemberId, MessageId, PlanId, RequestId, ReviewId};
use crate::team::job::Job;
use crate::team::mail::message::{Draft, Message};
use crate::team::members::member::{JoinParams, Member};
use crate::team::members::presence::PresenceState;
use crate::team::members::shutdown::Announcement;
use crate::team::memory::item::{Change, Mode, scope_name};
use crate::team::requests::{Comment, NewAnswer, Request, Revision};
use crate::team::rules::RuleChange;
use crate::team::work::autopilot::AutopilotOptions;
use crate::team::work::board::NewDecision;
use crate::team::work::checkout::Checkout;
use crate::team::work::removal::Removal;
use crate::team::work::settings::SettingChange;
use crate::text::{counted, first_few};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Send(Draft),
    Answer(Revision, NewAnswer),
    SaveComment(RequestId, Comment),
    /// A file of a review, as its path and a version.
    MarkViewed(RequestId, String, String),
    SetCommitMessage(ReviewId, String),
    MarkSeen(Vec<MessageId>),
    MarkAllSeen(MessageId),
    Announce(Announcement, Option<String>),
    Resume,
    /// One member, and why.
    Stop(String, Option<String>),
    /// A member, and the host or the member that goes on with its work.
    HandOverWork(String, String),
    ResumeMember(String),
    DismissJob(JobId),
    /// A guest, and the name that it is to have.
    Enlist(String, String),
    Launch(LaunchSpec),
    /// These members, or all who are offline.
    Relaunch(Vec<String>),
    /// With these options, or else the last ones.
    StartAutopilot(Option<AutopilotOptions>),
    StopAutopilot,
    ShowAutopilot,
    Kill(String),
    /// Changes nothing, and says what to ask before that kill.
    PreviewKill(String),
    /// The members whose windows are to close once they confirm a shutdown.
    SetClosingWindows(Option<Vec<MemberId>>),
    ChangeRule(RuleChange),
    ShowPlansRule,
    Revoke(PlanId),
    /// The id of a review, or of its task.
    Land(String),
    Revert(String),
    /// Changes nothing, and says what to ask before that revert.
    PreviewRevert(String),
    Clean(Vec<Removal>),
    ShowSetting(Setting),
    ChangeSetting(SettingChange),
    AppointLead(String),
    Rename(String, String),
    Remove(String),
    /// A session that is still bound, by its label or the name that it had.
    Free(String),
    SetGroup(String, Vec<String>),
    Task(TaskChange),
    Decide(NewDecision),
    ClearBlocker(i64, String),
    /// A claimed path, and who gets it.
    ReassignClaim(String, Option<String>),
    SetPaused([String; 2], bool),
    /// For a branch, or else for the console's own.
    SetMemoryMode(Mode, Option<String>),
    ChangeMemory(Box<Change>, Option<String>),
    Purge(ItemId),
    Promote(ItemId),
    ReassignItems(ItemId, String),
    /// One member, or everyone.
    Handoff(Option<String>),
    /// Of the tmux session that is named, if one is.
    ListPanes(Option<String>),
    /// A name, a pane and a profile.
    Attach(String, String, Option<String>),
    Detach(String),
    Jump(String),
}

/// What a command has to tell the person.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandOutput {
    /// Empty when the screen will say enough.
    Line(String),
    Page(String),
}

impl CommandOutput {
    pub fn text(&self) -> &str {
        let (Self::Line(text) | Self::Page(text)) = self;
        text
    }
}

impl Command {
    /// Whether it runs the tmux or herdr that this console is in. It cannot be stored as a job then, since any console
    /// may take a job, at any time.
    pub const fn needs_this_terminal(&self) -> bool {
        matches!(self, Self::ListPanes(_) | Self::Attach(..) | Self::Jump(_))
    }

    pub fn execute(&self, person: Person<'_>) -> Result<CommandOutput> {
        let silent = |()| String::new();
        let line = match self {
            Self::Send(draft) => sent(person, &person.send(draft)?.message),
            Self::Answer(seen, answer) => answered(person, &person.answer(*seen, answer)?),
            Self::Land(id) => person.land(review_named(person, id)?).map(silent),
            Self::Revert(id) => {
                person.revert(review_named(person, id)?).map(|revert| format!("The revert is queued as {revert}"))
            }
            Self::ChangeSetting(change) => {
                person.change_setting(change)?;
                Ok(Setting::of(change).describe(&person.work_settings()?))
            }
            Self::Clean(picked) => {
                picked.iter().try_for_each(|each| person.queue_job(&Job::Remove(each.clone()))).map(silent)
            }
            Self::ShowSetting(setting) => show_setting(person, *setting),
            Self::PreviewRevert(id) => revert_question(person, review_named(person, id)?),
            Self::SaveComment(request, comment) => person.save_comment(*request, comment).map(silent),
            Self::MarkViewed(request, path, version) => person.mark_viewed(*request, path, version).map(silent),
            Self::SetCommitMessage(review, message) => {
                person.set_commit_message(*review, message).map(|()| format!("Saved the commit message of {review}"))
            }
            Self::MarkSeen(messages) => person.mark_seen(messages).map(silent),
            Self::MarkAllSeen(up_to) => person.mark_all_seen(*up_to).map(|()| "Marked everything as read".into()),
            Self::Announce(what, reason) => person.announce(*what, reason.as_deref()).map(silent),
            Self::Enlist(guest, name) => {
                person.enlist(guest, name).map(|()| format!("Enlisted {name}; it hears so at its next step"))
            }
            Self::SetClosingWindows(members) => person.set_closing_windows(members.as_deref()).map(silent),
            Self::Launch(spec) => launch::jobs::queue_launch(person, spec, &locate::cwd()).map(silent),
            Self::Relaunch(names) => launch::jobs::queue_relaunch(person, names).map(silent),
            Self::StartAutopilot(options) => {
                autopilot::turn_on(person, options.as_ref(), &locate::cwd())?;
                return show_autopilot(person);
            }
            Self::StopAutopilot => return person.turn_autopilot_off().and_then(|()| show_autopilot(person)),
            Self::ShowAutopilot => return show_autopilot(person),
            Self::Kill(name) => launch::kill::queue(person, name).map(silent),
            Self::PreviewKill(name) => launch::kill::question(&person, name),
            Self::Stop(name, reason) => stop(person, name, reason.as_deref()),
            Self::HandOverWork(name, to) => handover::ask(person, name, to).map(silent),
            Self::ResumeMember(name) => person.resume_member(name).map(|()| format!("Resumed {name}")),
            Self::DismissJob(job) => person.dismiss_failed_job(*job).map(silent),
            Self::ChangeRule(change) => {
                person.change_rule(*change)?;
                Ok(change.news(person.rules()?))
            }
            Self::ShowPlansRule => Ok(person.rules()?.describe_plans().into()),
            Self::Revoke(plan) => person.revoke_plan(*plan).map(|()| format!("Revoked {plan}")),
            Self::AppointLead(name) => person.appoint(name).map(|()| format!("The lead is now {name}")),
            Self::Rename(old, new) => person.rename(old, new).map(|()| format!("Renamed {old} to {new}")),
            Self::Remove(name) => person.remove(name).map(|()| format!("Removed {name}")),
            Self::Free(name) => person.free(name).map(|()| format!("Freed {name}: it is a guest now")),
            Self::SetGroup(name, members) => person.set_group(name, members).map(|()| format!("Saved group {name}")),
            Self::Task(change) => change.execute(person),
            Self::Decide(new_decision) => person.decide(new_decision).map(|()| "Decided, and everyone is told".into()),
            Self::ClearBlocker(id, reply) => person.clear_blocker(*id, reply).map(|()| "Cleared the blocker".into()),
            Self::ReassignClaim(path, to) => {
                person.reassign_claim(path, to.as_deref()).map(|()| format!("Changed the claim on {path}"))
            }
            Self::SetPaused([one, other], paused) => {
                let news = if *paused { "Paused: their mail is held" } else { "Their held mail is on its way" };
                person.set_paused([one, other], *paused).map(|()| news.into())
            }
            Self::SetMemoryMode(mode, branch) => {
                let branch = memory_checkout(person, branch.as_deref())?.branch;
                person
                    .set_memory_mode(branch.as_deref(), *mode)
                    .map(|()| format!("Memory is {mode} for {}", scope_name(branch.as_deref())))
            }
            Self::ChangeMemory(change, branch) => {
                let checkout = change
                    .item()
                    .map_or_else(|| memory_checkout(person, branch.as_deref()), |id| Ok(person.item(id)?.checkout))?;
                person.change_memory(&checkout, change).map(|written| format!("Saved {}", written.item.id))
            }
            Self::Purge(item) => person.purge(*item).map(|()| format!("Purged {item}")),
            Self::Promote(item) => person.promote(*item).map(|()| format!("Promoted {item}")),
            Self::ReassignItems(item, successor) => person
                .reassign_items(*item, successor)
                .map(|count| format!("Gave {} to {successor}", counted(count, "item"))),
            Self::Handoff(name) => person.request_handoff(name.as_deref()).map(|asked| {
                let names: Vec<&str> = asked.iter().map(|handoff| handoff.member.name.as_str()).collect();
                format!("Asked {} for a handoff. Asking again gives 5 more minutes", names.join(", "))
            }),
            Self::ListPanes(session) => return list_panes(person, session.as_deref()).map(CommandOutput::Page),
            Self::Attach(name, pane, kind) => attach(person, name, pane, kind.clone()),
            Self::Detach(name) => {
                person.as_system().detach(person.pane_named(name)?.member.id).map(|()| format!("Detached {name}"))
            }
            Self::Jump(name) => panes::jump(&person, name),
            Self::Resume => person.resume().map(|()| "Resumed: the team may work again".into()),
        };
        line.map(CommandOutput::Line)
    }
}

fn show_autopilot(person: Person<'_>) -> Result<CommandOutput> {
    Ok(match autopilot::summary(&person)? {
        autopilot::Summary::Off(line) => CommandOutput::Line(line),
        autopilot::Summary::On(page) => CommandOutput::Page(page),
    })
}

/// By its own id, or by its task's.
fn review_named(person: Person<'_>, id: &str) -> Result<ReviewId> {
    id.parse().or_else(|error| person.review_of_task(id.parse().or(Err(error))?))
}

fn show_setting(person: Person<'_>, setting: Setting) -> Result<String> {
    let settings = person.work_settings()?;
    let value = setting.describe(&settings);
    if setting != Setting::Check || settings.check.is_some() {
        return Ok(value);
    }
    let verified = person.verified_commands()?;
    let offer = if verified.is_empty() { String::new() } else { format!(". Agents ran: {}", verified.join(" · ")) };
    Ok(format!("{value}. :check COMMAND sets one{offer}"))
}

fn revert_question(person: Person<'_>, id: ReviewId) -> Result<String> {
    const NAMED: usize = 6;
    let later = match &person.depending_on(id)?[..] {
        [] => "No later work is known to depend on it.".to_owned(),
        titles => format!("Later work depends on it: {}.", first_few(titles, NAMED)),
    };
    let review = person.review(id)?;
    let base = review.changes.base_branch.as_deref().unwrap_or("its base branch");
    let task = review.task.map(|task| format!(", and reopen {task}")).unwrap_or_default();
    Ok(format!("{id} landed {}.\n\n{later}\n\nTake it out of {base} with a new commit{task}?", review.title))
}

/// The console's own checkout. Outside git, that is where the members work, if they all agree.
fn memory_checkout(person: Person<'_>, branch: Option<&str>) -> Result<Checkout> {
    let cwd = locate::cwd();
    let members = person.roster()?;
    if let Some(Member { checkout: first, .. }) = members.first()
        && !first.work_tree.is_empty()
        && members.iter().all(|member| member.checkout.work_tree == first.work_tree)
        && checkout::discover(&cwd).repository.is_empty()
    {
        return checkout::for_memory(Path::new(&first.work_tree), branch);
    }
    checkout::for_memory(&cwd, branch)
}

fn stop(person: Person<'_>, name: &str, reason: Option<&str>) -> Result<String> {
    person.stop_member(name, reason)?;
    let id = person.find_agent(name)?;
    let member = person.members_among([id])?.pop();
    Ok(match member.map(|member| (member.presence.unenforced, member.presence.runs_command)) {
        Some((Some(gap), _)) => format!("Told {name} to stop, but nothing enforces that: {}", gap.cause),
        Some((None, true)) => format!("Stopped {name}. Its row says stopping until its command has ended"),
        Some((None, false)) | None => format!("Stopped {name}, from its next tool call on"),
    })
}

fn list_panes(person: Person<'_>, session: Option<&str>) -> Result<String> {
    let mut lines = Vec::new();
    for scope in panes::scopes_for_console(&person, session)? {
        lines.extend(panes::list(Some(&person), &scope)?.iter().map(ToString::to_string));
    }
    if lines.is_empty() {
        return Err(Code::NoSuchItem.error("no member has joined from tmux or herdr", "Name a session: :panes SESSION"));
    }
    Ok(lines.join("\n"))
}

/// A pane written like `work:1.0` names its session too.
fn attach(person: Person<'_>, name: &str, pane: &str, kind: Option<String>) -> Result<String> {
    let scopes = if let Some((session, _)) = pane.split_once(':')
        && let Ok(scopes) = panes::scopes_for_console(&person, Some(session))
    {
        scopes
    } else {
        panes::scopes_for_console(&person, None)?
    };
    let params = JoinParams { name: name.to_owned(), ..JoinParams::default() };
    let choice = ProfileChoice { kind, ..ProfileChoice::default() };
    let pane = panes::attach(&person, &scopes, pane, params, &choice)?;
    let waits = pane.block_reason.map(|block_reason| format!("; mail will wait, because {}", block_reason.reason()));
    Ok(format!("Attached {name} with the {} profile{}", pane.attachment.kind, waits.unwrap_or_default()))
}

fn sent(person: Person<'_>, message: &Message) -> Result<String> {
    let recipients = person.members_among(message.to.iter().map(|who| who.id))?;
    let delays: Vec<String> = recipients.iter().filter_map(why_delayed).collect();
    Ok(if delays.is_empty() { String::new() } else { format!("{}; the message is kept", delays.join(", ")) })
}

/// Why mail will not reach a member just now.
fn why_delayed(Member { name, presence, pane, .. }: &Member) -> Option<String> {
    if let Some(pane) = pane
        && let Some(block_reason) = pane.block_reason
    {
        return Some(format!("Not typed to {name}: {}", block_reason.reason()));
    }
    if !presence.online {
        return Some(if presence.state == PresenceState::Away {
            format!("{name} has given no sign lately")
        } else {
            format!("{name} is {}", presence.state)
        });
    }
    presence.cannot_be_woken.map(|reason| format!("{name} cannot be woken ({reason})"))
}

fn answered(person: Person<'_>, request: &Request) -> Result<String> {
    Ok(labels::answered(request, person.proposals_left_open(request)?))
}
