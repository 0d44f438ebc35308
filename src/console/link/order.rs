//! The changes that the person can make, as data that `update` returns and the writer carries out.

use crate::mailbox::Person;
use crate::team::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Send(Draft),
    Answer(Revision, Answer),
    MarkSeen(Vec<MessageId>),
    MarkAllSeen(MessageId),
    Announce(Announcement, Option<String>),
    Resume,
}

impl Order {
    /// Returns what to tell the person, which is empty when the screen will say enough.
    pub fn carry_out(&self, person: Person<'_>) -> Result<String> {
        let done = |news: &str| news.to_owned();
        match self {
            Self::Send(draft) => sent(person, &person.send(draft)?.message),
            Self::Answer(seen, answer) => person.answer(*seen, answer).map(|request| answered(&request)),
            Self::MarkSeen(messages) => person.mark_seen(messages).map(|()| String::new()),
            Self::MarkAllSeen(up_to) => person.mark_all_seen(*up_to).map(|()| done("Marked everything as read")),
            Self::Announce(what, reason) => person.announce(*what, reason.as_deref()).map(|()| String::new()),
            Self::Resume => person.resume().map(|()| done("Resumed: the team may work again")),
        }
    }
}

fn sent(person: Person<'_>, message: &Message) -> Result<String> {
    let mut absent = person.members()?;
    absent.retain(|member| !member.presence.online && message.to.iter().any(|who| who.id == member.id));
    let absent: Vec<String> =
        absent.iter().map(|member| format!("{} is {}", member.name, member.presence.state)).collect();
    Ok(if absent.is_empty() { String::new() } else { format!("{}; the message is kept", absent.join(", ")) })
}

fn answered(request: &Request) -> String {
    let verb = match (request.kind, request.verdict) {
        (RequestKind::Plan, Some(Verdict::Replied)) => "Asked for changes to",
        (_, Some(Verdict::Rejected)) => "Rejected",
        (_, Some(Verdict::Approved)) if request.options.is_empty() => "Approved",
        _ => "Answered",
    };
    format!("{verb} {} from {}", request.label(), request.author)
}
