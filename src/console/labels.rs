//! What the console calls a member's state, each kind of request, and the ways to answer it.

use crate::console::theme::Role;
use crate::team::id::MemberId;
use crate::team::members::restriction::{Restriction, RestrictionKind};
use crate::team::members::state::MemberState;
use crate::team::requests::{Answer, ChoiceKey, Request, RequestKind, Verdict};
use crate::team::time::Time;

/// A word or three, and their colour.
pub fn member_state(state: MemberState<'_>) -> (Role, String) {
    let (role, words) = match state {
        MemberState::AwaitingAnswer(from) if from.id == MemberId::PERSON => (Role::Request, "waiting for you"),
        MemberState::AwaitingAnswer(from) if from.id == MemberId::TELEPATHY => (Role::Dim, "being checked"),
        MemberState::AwaitingAnswer(from) => return (Role::Dim, format!("waiting for {from}")),
        MemberState::Stopped(_) => (Role::Warning, "stopped"),
        MemberState::Stopping => (Role::Warning, "stopping"),
        MemberState::Starting => (Role::Dim, "starting"),
        MemberState::Offline => (Role::Dim, "offline"),
        MemberState::Failed(_) => (Role::Blocker, "failed"),
        MemberState::Interrupted => (Role::Warning, "interrupted"),
        MemberState::Prompting => (Role::Warning, "prompting"),
        MemberState::Done => (Role::Success, "done"),
        MemberState::Blocked => (Role::Blocker, "blocked"),
        MemberState::AwaitingTask => (Role::Dim, "blocked"),
        MemberState::NoSign(_) => (Role::Warning, "no sign"),
        MemberState::Idle => (Role::Online, "idle"),
        MemberState::WaitingForMail => (Role::Online, "waiting"),
        MemberState::Working => (Role::Online, "working"),
        MemberState::Online => (Role::Online, "online"),
    };
    (role, words.to_owned())
}

/// The same with its cause or its age, where there is room for that.
pub fn member_state_in_full(state: MemberState<'_>, now: Time) -> String {
    match state {
        MemberState::Stopped(Restriction { kind: RestrictionKind::Suspended, reason, .. }) => match reason {
            Some(reason) => format!("stopped by you: {reason}"),
            None => "stopped by you".to_owned(),
        },
        MemberState::Stopping => "its command still runs".to_owned(),
        MemberState::Failed(Some(kind)) => format!("failed: {kind}"),
        MemberState::Interrupted => "idle, interrupted".to_owned(),
        MemberState::Prompting => "at a prompt in its terminal".to_owned(),
        MemberState::NoSign(since) => format!("no sign for {}", now.age_of(since)),
        _ => member_state(state).1,
    }
}

pub struct RequestLabels {
    /// Its name in the queue.
    pub name: String,
    /// What stands before it in the queue while it is open.
    pub mark: (Role, &'static str),
    noun: &'static str,
    /// The key hints for the three verdicts.
    pub approve: &'static str,
    pub reply: &'static str,
    pub reject: &'static str,
    /// The titles of the fields for their words.
    pub approve_title: &'static str,
    pub reply_title: &'static str,
    pub reject_title: &'static str,
    /// What the person is told that they did.
    approved: &'static str,
    replied: &'static str,
    rejected: &'static str,
}

impl RequestLabels {
    pub fn of(request: &Request) -> Self {
        let has_choices = !request.choices.is_empty();
        let is_on_github = request.choices.iter().any(|choice| choice.key == ChoiceKey::KeepWaiting);
        let id = request.label();
        let usual = |approve, reply| Self {
            name: request.kind().to_string(),
            mark: (Role::Request, "?"),
            noun: "the request",
            approve,
            reply,
            reject: "reject",
            approve_title: "Approve with a note",
            reply_title: "Reply",
            reject_title: "Reject, with a reason if you like",
            approved: if has_choices { "Answered" } else { "Approved" },
            replied: "Answered",
            rejected: "Rejected",
        };
        match request.kind() {
            RequestKind::Emergency => Self { mark: (Role::Emergency, "!"), ..usual("STOP EVERYONE", "reply") },
            RequestKind::Permission => Self { noun: "the permission prompt", ..usual("allow", "deny with a reply") },
            RequestKind::Form => Self {
                name: "question".to_owned(),
                noun: "the question",
                approved: "Answered",
                ..usual("send", "own words")
            },
            RequestKind::Failure if has_choices => Self { noun: "the failure", ..usual("pick", "retry with a note") },
            RequestKind::Failure => {
                Self { noun: "the failure", approved: "Asked for a retry after", ..usual("retry", "retry with a note") }
            }
            RequestKind::Terminal => {
                Self { name: "in its terminal".to_owned(), reject: "dismiss", ..usual("go to its terminal", "reply") }
            }
            RequestKind::Lead => Self { reply_title: "Name the new lead", ..usual("pick", "name a member") },
            RequestKind::Question if has_choices => Self { noun: "the question", ..usual("pick", "answer in words") },
            RequestKind::Question => Self { noun: "the question", ..usual("answer", "reply") },
            RequestKind::AbsentOwner | RequestKind::DroppedTask | RequestKind::FailedStarts => {
                Self { name: "tasks".to_owned(), ..usual("pick", "reply") }
            }
            RequestKind::Check => Self {
                name: "broken check".to_owned(),
                mark: (Role::Blocker, "!"),
                reject: "leave it waiting",
                reject_title: "Leave the queue waiting",
                rejected: "Dismissed",
                ..usual("pick", "reply")
            },
            RequestKind::GitHub => Self {
                name: "GitHub".to_owned(),
                mark: (Role::Blocker, "!"),
                reject: "dismiss",
                reject_title: "Dismiss, while telepathy goes on trying",
                rejected: "Dismissed",
                ..usual("pick", "reply")
            },
            RequestKind::Conversation => usual("let them continue", "write to both"),
            RequestKind::Plan => Self {
                name: format!("{id} r{}", request.revision),
                mark: (Role::Request, "◆"),
                reply_title: "Request changes",
                replied: "Asked for changes to",
                ..usual("approve", "request changes")
            },
            RequestKind::Context => usual("ask for a handoff", "write to it instead"),
            RequestKind::Review => Self {
                name: format!("{id} round {}", request.revision),
                reply_title: "Send back",
                approved: "Accepted",
                replied: "Sent back",
                ..usual("accept", "send back")
            },
            RequestKind::Landing => Self {
                name: format!("land {id}"),
                reject: "not now",
                approve_title: "Land, with a note",
                reply_title: "Send back",
                reject_title: "Do not land it now, with a reason if you like",
                approved: match request.answer.as_ref().and_then(Answer::key) {
                    Some(ChoiceKey::AlreadyLanded) => "Marked as landed:",
                    Some(ChoiceKey::SendComments) => "Sent back",
                    Some(ChoiceKey::KeepWaiting) => "Still waits for GitHub:",
                    Some(ChoiceKey::DropTasks) => "Dropped",
                    _ => "Landing",
                },
                replied: "Sent back",
                rejected: "Not landed, and still accepted:",
                ..usual(if is_on_github { "pick" } else { "land" }, "send back")
            },
            RequestKind::Handoff => Self { noun: "the proposals", ..usual("approve them all", "decline with a reply") },
            RequestKind::Proposal => Self { noun: "the proposal", ..usual("approve", "decline with a reply") },
            RequestKind::Decision => Self {
                name: format!("decision {id}"),
                approved: "Confirmed",
                ..usual("confirm", "ask for a correction")
            },
            RequestKind::Reflection => {
                Self { name: format!("spec {id}"), ..usual("the spec has it", "not yet, with a reply") }
            }
        }
    }

    /// What a notice calls it: by its id only where the queue shows that.
    fn noun(request: &Request) -> String {
        request.subject.known_as().unwrap_or_else(|| Self::of(request).noun.to_owned())
    }

    /// The verb for having given `verdict`.
    const fn gave(&self, verdict: Verdict) -> &'static str {
        match verdict {
            Verdict::Approved => self.approved,
            Verdict::Replied => self.replied,
            Verdict::Rejected => self.rejected,
        }
    }
}

/// What the person is told once their answer is stored. `left_open` is how many of its parts could not be carried out.
pub fn answered(request: &Request, left_open: usize) -> String {
    let verb = RequestLabels::of(request).gave(request.verdict().unwrap_or(Verdict::Replied));
    let except = if left_open > 0 { format!(", except {left_open} in conflict") } else { String::new() };
    format!("{verb} {} from {}{except}", RequestLabels::noun(request), request.author)
}
