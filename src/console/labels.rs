//! What the console calls each kind of request, and the ways to answer it.

use crate::team::request::{Request, RequestKind, Verdict};

pub struct Labels {
    /// Its name in the queue.
    pub name: String,
    /// The key hints for approving and for replying.
    pub approve: &'static str,
    pub reply: &'static str,
    /// The title of the field for a reply.
    pub reply_title: &'static str,
    /// What the person is told that they did.
    approved: &'static str,
    replied: &'static str,
}

impl Labels {
    pub fn of(request: &Request) -> Self {
        let has_choices = !request.choices.is_empty();
        let id = request.label();
        let usual = |approve, reply| Self {
            name: request.kind().to_string(),
            approve,
            reply,
            reply_title: "Reply",
            approved: if has_choices { "Answered" } else { "Approved" },
            replied: "Answered",
        };
        match request.kind() {
            RequestKind::Emergency => usual("STOP EVERYONE", "reply"),
            RequestKind::Permission => usual("allow", "deny with a reply"),
            RequestKind::Form => {
                Self { name: "question".to_owned(), approved: "Answered", ..usual("send", "own words") }
            }
            RequestKind::Failure => Self { approved: "Asked for a retry after", ..usual("retry", "retry with a note") },
            RequestKind::Terminal => {
                Self { name: "in its terminal".to_owned(), ..usual("go to its terminal", "reply") }
            }
            RequestKind::Lead => Self { reply_title: "Name the new lead", ..usual("pick", "name a member") },
            RequestKind::Question if has_choices => usual("pick", "answer in words"),
            RequestKind::Question => usual("answer", "reply"),
            RequestKind::AbsentOwner | RequestKind::DroppedTask => {
                Self { name: "tasks".to_owned(), ..usual("pick", "reply") }
            }
            RequestKind::Conversation => usual("let them continue", "write to both"),
            RequestKind::Plan => Self {
                name: format!("{id} r{}", request.revision),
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
                reply_title: "Send back",
                approved: "Landed",
                replied: "Sent back",
                ..usual("land", "send back")
            },
            RequestKind::Worktree => usual("remove it", "keep it, with a note"),
            RequestKind::Handoff => usual("approve them all", "decline with a reply"),
            RequestKind::Proposal => usual("approve", "decline with a reply"),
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
    pub fn noun(request: &Request) -> String {
        let (name, id) = (Self::of(request).name, request.label());
        match request.kind() {
            _ if name.contains(&id) => id,
            RequestKind::Permission => "the permission prompt".to_owned(),
            RequestKind::Question | RequestKind::Form => "the question".to_owned(),
            RequestKind::Failure => "the failure".to_owned(),
            RequestKind::Proposal => "the proposal".to_owned(),
            _ => "the request".to_owned(),
        }
    }

    /// The verb for having given `verdict`.
    pub const fn gave(&self, verdict: Verdict) -> &'static str {
        match verdict {
            Verdict::Approved => self.approved,
            Verdict::Replied => self.replied,
            Verdict::Rejected => "Rejected",
        }
    }
}
