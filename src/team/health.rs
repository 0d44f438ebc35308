//! Mistakes in coordination, found in the team's recent record. A healthy team has none.

use std::time::Duration;

use serde::Serialize;

use super::board::Blocker;
use super::id::{MemberId, MessageId};
use super::member::{Member, Who};
use super::message::Progress;
use super::name;
use super::presence::MemberState;
use super::request::Request;
use super::time::Time;
use crate::text::normalize;

pub const UNANSWERED_AFTER: Duration = Duration::from_mins(5);
const FLOOD_WINDOW: Duration = Duration::from_mins(5);
pub const FLOOD_BROADCASTS: usize = 6;
const SILENT_AFTER: Duration = Duration::from_mins(15);
/// Last words after a shutdown are expected. More than this many are activity.
const LAST_WORDS: usize = 3;
/// Three round trips.
pub const MOST_EXCHANGES: u32 = 6;

words! {
    Symptom {
        AfterShutdown = "after_shutdown",
        Unapproved = "unapproved_work",
        Paused = "paused",
        Looping = "looping",
        Deadlock = "deadlock",
        Unanswered = "unanswered",
        Flood = "flood",
        Silent = "silent",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub symptom: Symptom,
    pub member: Who,
    pub other: Option<Who>,
    pub evidence: Option<MessageId>,
}

/// What Health looks at.
pub struct Record {
    pub now: Time,
    pub roster: Vec<Member>,
    /// Recent chat, newest first.
    pub chat: Vec<Said>,
    pub conversations: Vec<Conversation>,
    pub blockers: Vec<Blocker>,
    pub open_requests: Vec<Request>,
    /// The announcement that stopped members are bound by.
    pub stop: Option<MessageId>,
    /// With the gate on, the members that have no plan in force.
    pub unplanned: Vec<MemberId>,
}

/// A chat message, and what each recipient still owes it.
pub struct Said {
    pub id: MessageId,
    pub from: MemberId,
    pub at: Time,
    pub direct: bool,
    pub wants_ack: bool,
    /// It reads as a question.
    pub asks: bool,
    pub open: Vec<(MemberId, Progress)>,
}

pub struct Conversation {
    pub pair: [MemberId; 2],
    pub exchanges: u32,
    pub message: MessageId,
    pub paused: bool,
}

impl Said {
    fn awaits(&self, member: MemberId) -> bool {
        self.open.iter().any(|&(recipient, progress)| {
            recipient == member && (self.wants_ack || (self.direct && (self.asks || progress == Progress::Queued)))
        })
    }
}

impl Record {
    /// Most serious first.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = self.roster.iter().flat_map(|member| self.about(member)).collect();
        findings.extend(self.conversations.iter().filter_map(|conversation| self.looping(conversation)));
        findings.sort_by_key(|finding| finding.symptom);
        findings
    }

    fn about(&self, member: &Member) -> Vec<Finding> {
        let finding = |symptom, evidence| Finding { symptom, member: member.who(), other: None, evidence };
        if member.stopped {
            return self
                .after_shutdown(member)
                .map(|id| finding(Symptom::AfterShutdown, Some(id)))
                .into_iter()
                .collect();
        }
        let unapproved = member.worked.filter(|_| self.unplanned.contains(&member.id) && !member.left);
        let evidence = [
            (Symptom::Unapproved, unapproved),
            (Symptom::Unanswered, self.unanswered(member)),
            (Symptom::Flood, self.flood(member)),
        ];
        let mut findings: Vec<_> =
            evidence.into_iter().filter_map(|(symptom, id)| Some(finding(symptom, Some(id?)))).collect();
        findings.extend(self.is_silent(member).then(|| finding(Symptom::Silent, member.worked)));
        let may_wait = is_resting(member) || self.blockers.iter().any(|blocker| blocker.member.id == member.id);
        let partners = self.roster.iter().filter(|other| may_wait && other.id > member.id && !other.stopped);
        findings.extend(partners.filter(|other| self.waits_on(member, other) && self.waits_on(other, member)).map(
            |other| {
                let evidence = self.said_by(member).next().map(|said| said.id).or(member.worked);
                Finding { other: Some(other.who()), ..finding(Symptom::Deadlock, evidence) }
            },
        ));
        findings
    }

    fn said_by(&self, member: &Member) -> impl Iterator<Item = &Said> {
        self.chat.iter().filter(move |said| said.from == member.id)
    }

    fn after_shutdown(&self, member: &Member) -> Option<MessageId> {
        let stop = self.stop?;
        let talk = self.said_by(member).nth(LAST_WORDS).map(|said| said.id);
        member.worked.into_iter().chain(talk).find(|id| *id > stop)
    }

    fn unanswered(&self, member: &Member) -> Option<MessageId> {
        let mut overdue = self.chat.iter().rev().filter(|said| self.now.since(said.at) >= UNANSWERED_AFTER);
        overdue.find(|said| said.awaits(member.id)).map(|said| said.id)
    }

    fn flood(&self, member: &Member) -> Option<MessageId> {
        let mut recent = self.said_by(member).filter(|said| !said.direct && self.now.since(said.at) < FLOOD_WINDOW);
        recent.nth(FLOOD_BROADCASTS - 1).map(|said| said.id)
    }

    fn is_silent(&self, member: &Member) -> bool {
        let at_work = !member.status.done && (member.status.current.is_some() || member.status.assignment.is_some());
        let expected = !member.left && !is_resting(member);
        let held_up = self.open_requests.iter().any(|request| request.author.id == member.id);
        at_work && expected && !held_up && self.now.since(member.presence.last_seen) >= SILENT_AFTER
    }

    fn waits_on(&self, member: &Member, other: &Member) -> bool {
        let mut blockers = self.blockers.iter().filter(|blocker| blocker.member.id == member.id);
        if blockers.any(|blocker| name::occurs(&normalize(&blocker.text), &normalize(&other.name))) {
            return true;
        }
        let asked = |request: &Request| request.author.id == member.id && request.addressee.id == other.id;
        let last_word = self.said_by(member).next().filter(|said| said.direct && (said.wants_ack || said.asks));
        is_resting(member)
            && member.unread == 0
            && (self.open_requests.iter().any(asked) || last_word.is_some_and(|said| said.awaits(other.id)))
    }

    fn looping(&self, conversation: &Conversation) -> Option<Finding> {
        let [member, other] = conversation.pair.map(|id| self.roster.iter().find(|member| member.id == id));
        let symptom = if conversation.paused { Symptom::Paused } else { Symptom::Looping };
        let finding =
            Finding { symptom, member: member?.who(), other: Some(other?.who()), evidence: Some(conversation.message) };
        (conversation.paused || (conversation.exchanges > MOST_EXCHANGES && !member?.stopped)).then_some(finding)
    }
}

const fn is_resting(member: &Member) -> bool {
    matches!(member.presence.state, MemberState::Waiting | MemberState::Idle)
}

impl Finding {
    /// For the person.
    pub fn summary(&self) -> String {
        let (member, other) = (&self.member, self.other.as_ref().map_or("", |other| &other.name));
        match self.symptom {
            Symptom::AfterShutdown => format!("{member} is still active after the shutdown"),
            Symptom::Unapproved => format!("{member} is working without an approved plan"),
            Symptom::Paused => format!("{member} and {other} are paused, and their mail to each other is held"),
            Symptom::Looping => format!("{member} and {other} are past three round trips with no other progress"),
            Symptom::Deadlock => format!("{member} and {other} are waiting on each other"),
            Symptom::Unanswered => format!("{member} has left a message unanswered"),
            Symptom::Flood => format!("{member} is flooding the team with broadcasts"),
            Symptom::Silent => format!("{member} has work in hand and has been silent for 15 minutes"),
        }
    }

    /// For `reader`, if it is concerned.
    pub fn hint(&self, reader: MemberId) -> Option<String> {
        let partner = match &self.other {
            other if self.member.id == reader => other.as_ref().map_or("", |other| &other.name),
            Some(other) if other.id == reader => &self.member.name,
            _ => return None,
        };
        let id = self.evidence.map_or(0, |id| id.0);
        Some(match self.symptom {
            Symptom::AfterShutdown => "The team has been shut down. Stop working.".into(),
            Symptom::Unapproved => {
                "You have no approved plan. Run `telepathy plan submit --wait` before you work.".into()
            }
            Symptom::Paused => format!("Your mail with {partner} is held until the person lets it continue."),
            Symptom::Looping => format!("You and {partner} are past three round trips. Decide, or `telepathy ask`."),
            Symptom::Deadlock => format!("You and {partner} are waiting on each other. Make the next move."),
            Symptom::Unanswered => format!("Message #{id} still waits for you. Reply to it, or `telepathy ack {id}`."),
            Symptom::Flood => "You are broadcasting a lot. Write only to those concerned, with --to.".into(),
            Symptom::Silent => "You have been silent for a while. Say where you are: `telepathy status`.".into(),
        })
    }
}
