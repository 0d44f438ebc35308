//! The changes that the person can make, as data that `update` returns and the writer carries out.

use std::path::Path;

use super::TaskChange;
use crate::console::labels::Labels;
use crate::mailbox::Person;
use crate::services::launch::LaunchSpec;
use crate::services::panes::{self, ProfileChoice};
use crate::services::{launch, locate, reviews, workplace, worktrees};
use crate::team::board::NewDecision;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::{ItemId, MemberId, MessageId, PlanId, RequestId, ReviewId};
use crate::team::member::{JoinParams, Member};
use crate::team::memory::{Change, Mode, scope_name};
use crate::team::message::{Draft, Message};
use crate::team::presence::MemberState;
use crate::team::protocol::RuleChange;
use crate::team::request::{ChoiceKey, Comment, NewAnswer, Request, Revision, Subject, Verdict};
use crate::team::shutdown::Announcement;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Send(Draft),
    Answer(Revision, NewAnswer),
    SaveComment(RequestId, Comment),
    /// A file of a review, as its path and a version.
    MarkViewed(RequestId, String, String),
    MarkSeen(Vec<MessageId>),
    MarkAllSeen(MessageId),
    Announce(Announcement, Option<String>),
    Resume,
    /// One member, and why.
    Stop(String, Option<String>),
    ResumeMember(String),
    RunDueTimers,
    /// A guest, and the name that it is to have.
    Enlist(String, String),
    Launch(LaunchSpec),
    /// These members, or all who are offline.
    Up(Vec<String>),
    CloseWindow(MemberId),
    ChangeRule(RuleChange),
    Revoke(PlanId),
    /// The id of a review, or of its task.
    Land(String),
    Appoint(String),
    Rename(String, String),
    Remove(String),
    /// A session that is still bound, by its label or the name that it had.
    Free(String),
    SetGroup(String, Vec<String>),
    Task(TaskChange),
    Decide(NewDecision),
    ClearBlocker(i64, String),
    /// A claimed path, and who gets it.
    Reassign(String, Option<String>),
    SetPaused([String; 2], bool),
    /// For a branch, or else for the console's own.
    SetMode(Mode, Option<String>),
    ChangeMemory(Box<Change>, Option<String>),
    Purge(ItemId),
    Promote(ItemId),
    HandOver(ItemId, String),
    /// One member, or everyone.
    Handoff(Option<String>),
    /// Of the tmux session that is named, if one is.
    ListPanes(Option<String>),
    /// A name, a pane and a profile.
    Attach(String, String, Option<String>),
    Detach(String),
    Jump(String),
}

impl Command {
    /// Returns what to tell the person, which is empty when the screen will say enough.
    pub fn execute(&self, person: Person<'_>) -> Result<String> {
        let done = |news: &str| news.to_owned();
        match self {
            Self::Send(draft) => sent(person, &person.send(draft)?.message),
            Self::Answer(seen, answer) => give_answer(person, *seen, answer),
            Self::Land(id) => {
                land(person, id.parse().or_else(|error| person.review_of_task(id.parse().or(Err(error))?))?)
            }
            Self::SaveComment(request, comment) => person.save_comment(*request, comment).map(|()| String::new()),
            Self::MarkViewed(request, path, version) => {
                person.mark_viewed(*request, path, version).map(|()| String::new())
            }
            Self::MarkSeen(messages) => person.mark_seen(messages).map(|()| String::new()),
            Self::MarkAllSeen(up_to) => person.mark_all_seen(*up_to).map(|()| done("Marked everything as read")),
            Self::Announce(what, reason) => person.announce(*what, reason.as_deref()).map(|()| String::new()),
            Self::Enlist(guest, name) => {
                person.enlist(guest, name).map(|()| format!("Enlisted {name}; it hears so at its next step"))
            }
            Self::CloseWindow(member) => close_window(person, *member),
            Self::Launch(spec) => launch::in_new_window(person.path(), spec),
            Self::Up(names) => launch::bring_back(person.path(), names),
            Self::Stop(name, reason) => stop(person, name, reason.as_deref()),
            Self::ResumeMember(name) => person.resume_member(name).map(|()| format!("Resumed {name}")),
            Self::RunDueTimers => person.upkeep().run_due_timers().map(|()| String::new()),
            Self::ChangeRule(change) => person.change_rule(*change).map(|()| change.news()),
            Self::Revoke(plan) => person.revoke_plan(*plan).map(|()| format!("Revoked {plan}")),
            Self::Appoint(name) => person.appoint(name).map(|()| format!("The lead is now {name}")),
            Self::Rename(old, new) => person.rename(old, new).map(|()| format!("Renamed {old} to {new}")),
            Self::Remove(name) => person.remove(name).map(|()| format!("Removed {name}")),
            Self::Free(name) => person.free(name).map(|()| format!("Freed {name}: it is a guest now")),
            Self::SetGroup(name, members) => person.set_group(name, members).map(|()| format!("Saved group {name}")),
            Self::Task(change) => change.execute(person),
            Self::Decide(new_decision) => person.decide(new_decision).map(|()| done("Decided, and everyone is told")),
            Self::ClearBlocker(id, reply) => person.clear_blocker(*id, reply).map(|()| done("Cleared the blocker")),
            Self::Reassign(path, to) => {
                person.reassign(path, to.as_deref()).map(|()| format!("Changed the claim on {path}"))
            }
            Self::SetPaused([one, other], paused) => {
                let news = if *paused { "Paused: their mail is held" } else { "Their held mail is on its way" };
                person.set_paused([one, other], *paused).map(|()| done(news))
            }
            Self::SetMode(mode, branch) => {
                let branch = memory_place(person, branch.as_deref())?.branch;
                person
                    .set_memory_mode(branch.as_deref(), *mode)
                    .map(|()| format!("Memory is {mode} for {}", scope_name(branch.as_deref())))
            }
            Self::ChangeMemory(change, branch) => {
                let place = change
                    .item()
                    .map_or_else(|| memory_place(person, branch.as_deref()), |id| Ok(person.item(id)?.place))?;
                person.change_memory(&place, change).map(|written| format!("Saved {}", written.item.id))
            }
            Self::Purge(item) => person.purge(*item).map(|()| format!("Purged {item}")),
            Self::Promote(item) => person.promote(*item).map(|()| format!("Promoted {item}")),
            Self::HandOver(item, heir) => {
                person.hand_over(*item, heir).map(|count| format!("Gave {} to {heir}", counted(count, "item")))
            }
            Self::Handoff(name) => person.request_handoff(name.as_deref()).map(|asked| {
                let names: Vec<&str> = asked.iter().map(|handoff| handoff.member.name.as_str()).collect();
                format!("Asked {} for a handoff. Asking again gives 5 more minutes", names.join(", "))
            }),
            Self::ListPanes(session) => list_panes(person, session.as_deref()),
            Self::Attach(name, pane, kind) => attach(person, name, pane, kind.clone()),
            Self::Detach(name) => {
                person.upkeep().detach(person.pane_named(name)?.member.id).map(|()| format!("Detached {name}"))
            }
            Self::Jump(name) => panes::jump(&person, name),
            Self::Resume => person.resume().map(|()| done("Resumed: the team may work again")),
        }
    }
}

/// The console's own place. Outside git, that is where the members work, if they all agree.
fn memory_place(person: Person<'_>, branch: Option<&str>) -> Result<Workplace> {
    let cwd = locate::cwd();
    let members = person.roster()?;
    if let Some(Member { place: first, .. }) = members.first()
        && !first.work_tree.is_empty()
        && members.iter().all(|member| member.place.work_tree == first.work_tree)
        && workplace::around(&cwd).repository.is_empty()
    {
        return workplace::for_memory(Path::new(&first.work_tree), branch);
    }
    workplace::for_memory(&cwd, branch)
}

fn stop(person: Person<'_>, name: &str, reason: Option<&str>) -> Result<String> {
    person.stop_member(name, reason)?;
    let id = person.find_agent(name)?;
    let member = person.members_among([id])?.pop();
    Ok(match member.and_then(|member| member.presence.unenforced) {
        Some(lapse) => format!("Told {name} to stop, but nothing enforces that: {}", lapse.cause),
        None => format!("Stopped {name}, from its next tool call on"),
    })
}

fn close_window(person: Person<'_>, member: MemberId) -> Result<String> {
    let name = person.who(member)?;
    let was_ours = launch::close_window(&launch::recorded(&person, member)?)?;
    Ok(if was_ours {
        format!("Closed the window of {name}")
    } else {
        format!("{name} no longer runs in the window that we opened")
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
        return Some(if presence.state == MemberState::Away {
            format!("{name} has given no sign lately")
        } else {
            format!("{name} is {}", presence.state)
        });
    }
    presence.cannot_be_woken.map(|reason| format!("{name} cannot be woken ({reason})"))
}

fn give_answer(person: Person<'_>, seen: Revision, answer: &NewAnswer) -> Result<String> {
    let request = person.request(seen.request)?;
    match (answer.verdict, request.subject) {
        (Verdict::Approved, Subject::Plan(plan)) => reviews::before_approval(&person, plan),
        (Verdict::Approved, Subject::Worktree(review)) => {
            return worktrees::remove(person, review, seen, answer).map(|folder| format!("Removed {folder}"));
        }
        (Verdict::Approved, Subject::Landing(review)) if answer.choice == Some(ChoiceKey::Merge) => {
            request.check_answerable(seen)?;
            return land(person, review);
        }
        _ => {}
    }
    answered(person, &person.answer(seen, answer)?)
}

fn land(person: Person<'_>, review: ReviewId) -> Result<String> {
    reviews::land(person, review).map(|base| format!("Landed {review} in {base}"))
}

fn answered(person: Person<'_>, request: &Request) -> Result<String> {
    let verb = Labels::of(request).gave(request.verdict().unwrap_or(Verdict::Replied));
    let Subject::Handoff(handoff) = request.subject else {
        return Ok(format!("{verb} {} from {}", Labels::noun(request), request.author));
    };
    let is_left = |open: &&Request| open.subject == Subject::Proposal(handoff);
    Ok(match person.open_requests()?.iter().filter(is_left).count() {
        0 => format!("{verb} the proposals from {}", request.author),
        left => format!("{verb} the proposals from {}, except {left} in conflict", request.author),
    })
}
