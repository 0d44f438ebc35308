//! Mistakes in coordination, found in the team's recent record. A healthy team has none.

use std::time::Duration;

use serde::Serialize;

use super::enforcement::EnforcementGap;
use super::member::{Member, WaitReason, Who};
use super::name;
use super::presence::PresenceState;
use crate::team::id::{MemberId, MessageId};
use crate::team::job::StoredJob;
use crate::team::mail::message::DeliveryState;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::{Request, Subject};
use crate::team::time::Time;
use crate::team::work::board::Blocker;
use crate::text::normalize;

const UNANSWERED_AFTER: Duration = Duration::from_mins(5);
const FLOOD_WINDOW: Duration = Duration::from_mins(5);
const FLOOD_BROADCASTS: usize = 6;
const SILENT_AFTER: Duration = Duration::from_mins(15);
/// Last words after a shutdown are expected. More than this many are activity.
const LAST_WORDS: usize = 3;
/// Three round trips.
pub const MOST_EXCHANGES: u32 = 6;

word_enum! {
    /// Most serious first.
    Symptom {
        JobFailed = "job_failed",
        BrokenCheck = "broken_check",
        Unenforced = "unenforced",
        AfterShutdown = "after_shutdown",
        Unapproved = "unapproved_work",
        Failed = "failed",
        Paused = "paused",
        Looping = "looping",
        Deadlock = "deadlock",
        Unanswered = "unanswered",
        Flood = "flood",
        Silent = "silent",
    }
}

impl Symptom {
    /// A member is going against what the person decided, nothing would stop it, or some work cannot go on.
    pub const fn is_serious(self) -> bool {
        match self {
            Self::JobFailed
            | Self::BrokenCheck
            | Self::Unenforced
            | Self::AfterShutdown
            | Self::Unapproved
            | Self::Failed => true,
            Self::Paused | Self::Looping | Self::Deadlock | Self::Unanswered | Self::Flood | Self::Silent => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub symptom: Symptom,
    pub member: Who,
    /// Other members with the same finding. The evidence is that of `member`.
    pub alike: Vec<Who>,
    pub other: Option<Who>,
    pub evidence: Option<MessageId>,
    pub gap: Option<EnforcementGap>,
    pub job: Option<StoredJob>,
}

/// What Health looks at.
pub struct HealthFacts {
    pub now: Time,
    pub roster: Vec<Member>,
    /// Recent chat, newest first.
    pub chat: Vec<ChatMessage>,
    pub conversations: Vec<Conversation>,
    pub blockers: Vec<Blocker>,
    pub open_requests: Vec<Request>,
    /// The announcement that stopped members are bound by.
    pub stop: Option<MessageId>,
    /// With the gate on, the members that have no plan in force.
    pub unplanned: Vec<MemberId>,
    pub failed_jobs: Vec<StoredJob>,
    /// Accepted work waits for a base on which the check passes.
    pub is_queue_held: bool,
}

/// A chat message, and the recipients that have yet to answer it.
pub struct ChatMessage {
    pub id: MessageId,
    pub from: MemberId,
    pub at: Time,
    pub direct: bool,
    pub wants_ack: bool,
    /// It reads as a question.
    pub asks: bool,
    pub open: Vec<(MemberId, DeliveryState)>,
}

pub struct Conversation {
    pub pair: [MemberId; 2],
    pub exchanges: u32,
    pub message: MessageId,
    pub paused: bool,
}

impl Conversation {
    const fn symptom(&self) -> Option<Symptom> {
        if self.paused {
            Some(Symptom::Paused)
        } else if self.exchanges > MOST_EXCHANGES {
            Some(Symptom::Looping)
        } else {
            None
        }
    }
}

impl ChatMessage {
    fn awaits(&self, member: MemberId) -> bool {
        self.open.iter().any(|&(recipient, progress)| {
            recipient == member && (self.wants_ack || (self.direct && (self.asks || progress == DeliveryState::Queued)))
        })
    }
}

impl HealthFacts {
    /// Most serious first.
    pub fn findings(&self) -> Vec<Finding> {
        Symptom::ALL.iter().flat_map(|symptom| self.find(*symptom)).collect()
    }

    fn find(&self, symptom: Symptom) -> Vec<Finding> {
        let finding = |member: &Member, evidence| Finding::new(symptom, member.who(), evidence);
        let shown_by = |evidence: fn(&Self, &Member) -> Option<MessageId>| {
            move |member| evidence(self, member).map(|message| finding(member, Some(message)))
        };
        let stopped = self.roster.iter().filter(|member| member.is_shut_down());
        match symptom {
            Symptom::JobFailed => {
                self.failed_jobs.iter().map(|job| Finding::of_telepathy(symptom, Some(job.clone()))).collect()
            }
            Symptom::BrokenCheck => {
                let is_asked = self.open_requests.iter().any(|request| request.subject == Subject::Check);
                Vec::from_iter((self.is_queue_held && !is_asked).then(|| Finding::of_telepathy(symptom, None)))
            }
            Symptom::Unenforced => {
                let unenforced = self.roster.iter().filter(|member| member.presence.unenforced.is_some());
                unenforced
                    .map(|member| Finding { gap: member.presence.unenforced.clone(), ..finding(member, None) })
                    .collect()
            }
            Symptom::AfterShutdown => stopped.filter_map(shown_by(Self::after_shutdown)).collect(),
            Symptom::Unapproved => self.running().filter_map(shown_by(Self::unapproved)).collect(),
            Symptom::Paused | Symptom::Looping => self
                .conversations
                .iter()
                .filter_map(|conversation| self.in_conversation(conversation, symptom))
                .collect(),
            Symptom::Failed => {
                let failed = self.running().filter(|member| member.presence.state == PresenceState::Failed);
                failed.map(|member| finding(member, None)).collect()
            }
            Symptom::Deadlock => self.deadlocks(),
            Symptom::Unanswered => self.running().filter_map(shown_by(Self::unanswered)).collect(),
            Symptom::Flood => self.running().filter_map(shown_by(Self::flood)).collect(),
            Symptom::Silent => {
                let silent = self.running().filter(|member| self.is_silent(member));
                silent.map(|member| finding(member, member.worked)).collect()
            }
        }
    }

    /// Whether a symptom's rule may need the rest of the roster, or the chat among them, to judge `member`.
    pub fn needs_roster(&self, member: &Member) -> bool {
        Symptom::ALL.iter().any(|&symptom| match symptom {
            Symptom::Paused | Symptom::Looping => {
                self.conversations.iter().any(|each| each.pair.contains(&member.id) && each.symptom() == Some(symptom))
            }
            Symptom::Deadlock => self.may_be_waiting(member),
            Symptom::JobFailed
            | Symptom::BrokenCheck
            | Symptom::Unenforced
            | Symptom::AfterShutdown
            | Symptom::Unapproved
            | Symptom::Failed
            | Symptom::Unanswered
            | Symptom::Flood
            | Symptom::Silent => false,
        })
    }

    /// The members that no shutdown has stopped.
    fn running(&self) -> impl Iterator<Item = &Member> {
        self.roster.iter().filter(|member| !member.is_shut_down())
    }

    fn unapproved(&self, member: &Member) -> Option<MessageId> {
        if self.unplanned.contains(&member.id) && !member.left { member.worked } else { None }
    }

    fn deadlocks(&self) -> Vec<Finding> {
        let waiting: Vec<&Member> = self.running().filter(|member| self.may_be_waiting(member)).collect();
        let mut findings = Vec::new();
        for member in &waiting {
            for other in &waiting {
                if member.id < other.id && self.waits_on(member, other) && self.waits_on(other, member) {
                    let evidence = self.sent_by(member).next().map(|chat| chat.id).or(member.worked);
                    findings.push(Finding::of_pair(Symptom::Deadlock, member, other, evidence));
                }
            }
        }
        findings
    }

    fn may_be_waiting(&self, member: &Member) -> bool {
        rests_without_mail(member) || self.blockers.iter().any(|blocker| blocker.member.id == member.id)
    }

    fn sent_by(&self, member: &Member) -> impl Iterator<Item = &ChatMessage> {
        self.chat.iter().filter(move |chat| chat.from == member.id)
    }

    fn after_shutdown(&self, member: &Member) -> Option<MessageId> {
        let stop = self.stop?;
        let talk = self.sent_by(member).nth(LAST_WORDS).map(|chat| chat.id);
        member.worked.into_iter().chain(talk).find(|id| *id > stop)
    }

    fn unanswered(&self, member: &Member) -> Option<MessageId> {
        // It cannot answer, and the roster or Needs you says why.
        let is_waiting =
            matches!(member.presence.state, PresenceState::Prompting | PresenceState::Failed | PresenceState::Starting);
        if is_waiting || member.is_suspended() {
            return None;
        }
        let mut overdue = self.chat.iter().rev().filter(|chat| self.now.since(chat.at) >= UNANSWERED_AFTER);
        overdue.find(|chat| chat.awaits(member.id)).map(|chat| chat.id)
    }

    fn flood(&self, member: &Member) -> Option<MessageId> {
        let mut recent = self.sent_by(member).filter(|chat| !chat.direct && self.now.since(chat.at) < FLOOD_WINDOW);
        recent.nth(FLOOD_BROADCASTS - 1).map(|chat| chat.id)
    }

    fn is_silent(&self, member: &Member) -> bool {
        let at_work = !member.status.done && (member.status.current.is_some() || member.status.assignment.is_some());
        let expected = !member.left && !member.is_suspended() && !is_resting(member);
        let waiting = member.wait_reason == Some(WaitReason::EarlierTask)
            || self.open_requests.iter().any(|request| request.author.id == member.id);
        at_work && expected && !waiting && self.now.since(member.presence.last_seen) >= SILENT_AFTER
    }

    fn waits_on(&self, member: &Member, other: &Member) -> bool {
        let mut blockers = self.blockers.iter().filter(|blocker| blocker.member.id == member.id);
        if blockers.any(|blocker| name::occurs(&normalize(&blocker.text), &normalize(&other.name))) {
            return true;
        }
        let asked = |request: &Request| request.author.id == member.id && request.addressee.id == other.id;
        let last_word = self.sent_by(member).next().filter(|chat| chat.direct && (chat.wants_ack || chat.asks));
        rests_without_mail(member)
            && (self.open_requests.iter().any(asked) || last_word.is_some_and(|chat| chat.awaits(other.id)))
    }

    fn in_conversation(&self, conversation: &Conversation, symptom: Symptom) -> Option<Finding> {
        if conversation.symptom() != Some(symptom) {
            return None;
        }
        let [member, other] = conversation.pair.map(|id| self.roster.iter().find(|member| member.id == id));
        let (member, other) = (member?, other?);
        if member.is_shut_down() && !conversation.paused {
            return None;
        }
        Some(Finding::of_pair(symptom, member, other, Some(conversation.message)))
    }
}

const fn is_resting(member: &Member) -> bool {
    matches!(member.presence.state, PresenceState::Waiting | PresenceState::Idle)
}

const fn rests_without_mail(member: &Member) -> bool {
    is_resting(member) && member.unread == 0
}

impl Finding {
    const fn new(symptom: Symptom, member: Who, evidence: Option<MessageId>) -> Self {
        Self { symptom, member, alike: Vec::new(), other: None, evidence, gap: None, job: None }
    }

    fn of_pair(symptom: Symptom, member: &Member, other: &Member, evidence: Option<MessageId>) -> Self {
        Self { other: Some(other.who()), ..Self::new(symptom, member.who(), evidence) }
    }

    fn of_telepathy(symptom: Symptom, job: Option<StoredJob>) -> Self {
        let member = Who { id: MemberId::TELEPATHY, name: "telepathy".to_owned() };
        Self { job, ..Self::new(symptom, member, None) }
    }

    /// For the person: findings that would differ only in their member's name become one.
    pub fn grouped(findings: Vec<Self>) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for finding in findings {
            let reads_alike = |group: &&mut Self| {
                finding.other.is_none()
                    && (group.symptom, &group.gap, &group.job) == (finding.symptom, &finding.gap, &finding.job)
            };
            match groups.iter_mut().find(reads_alike) {
                Some(group) => group.alike.push(finding.member),
                None => groups.push(finding),
            }
        }
        groups
    }

    /// Whether both are about one thing, whatever the newest evidence is.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let shares_a_member = self.members().any(|member| other.members().any(|each| each.id == member.id));
        let partner = |finding: &Self| finding.other.as_ref().map(|other| other.id);
        self.symptom == other.symptom && shares_a_member && partner(self) == partner(other) && self.job == other.job
    }

    fn members(&self) -> impl Iterator<Item = &Who> {
        [&self.member].into_iter().chain(&self.alike)
    }

    /// For the person.
    pub fn summary(&self) -> Guidance {
        let names = Vec::from_iter(self.members().map(|who| who.name.as_str()));
        let member = names.join(", ");
        let [is, has, its, each] =
            if self.alike.is_empty() { ["is", "has", "its", ":"] } else { ["are", "have", "their", ". For each,"] };
        let other = self.other.as_ref().map_or("", |other| &other.name);
        let text = match self.symptom {
            Symptom::JobFailed => {
                self.job.iter().map(|failed| format!("Failed {}: {}", failed.job, failed.news)).collect()
            }
            Symptom::BrokenCheck => {
                "Accepted work waits, since the check does not pass on its base. Mend the base, or set the check again"
                    .to_owned()
            }
            Symptom::Unenforced if let Some(EnforcementGap { cause, fix, next }) = &self.gap => {
                let text = format!("Rules are not enforced for {member}{each} {cause}. {fix}");
                return Guidance { text, next: next.clone() };
            }
            Symptom::Unenforced => format!("Rules are not enforced for {member}"),
            Symptom::AfterShutdown => format!("{member} {is} still active after the shutdown"),
            Symptom::Unapproved => format!("{member} {is} working without an approved plan"),
            Symptom::Failed => format!("{member} cannot work: the model's API refused {its} last turn"),
            Symptom::Paused => format!("{member} and {other} are paused, and their mail to each other is held"),
            Symptom::Looping => format!("{member} and {other} are past three round trips with no other progress"),
            Symptom::Deadlock => format!("{member} and {other} are waiting on each other"),
            Symptom::Unanswered => format!("{member} {has} left a message unanswered"),
            Symptom::Flood => format!("{member} {is} flooding the team with broadcasts"),
            Symptom::Silent => format!("{member} {has} work in hand and {has} been silent for 15 minutes"),
        };
        text.into()
    }

    /// For `reader`, if it is concerned.
    pub fn hint(&self, reader: MemberId) -> Option<Guidance> {
        let partner = match &self.other {
            other if self.member.id == reader => other.as_ref().map_or("", |other| &other.name),
            Some(other) if other.id == reader => &self.member.name,
            _ => return None,
        };
        let id = self.evidence.unwrap_or(MessageId(0));
        Some(match self.symptom {
            // Only the person can mend it.
            Symptom::JobFailed | Symptom::BrokenCheck | Symptom::Unenforced | Symptom::Failed => return None,
            Symptom::AfterShutdown => "The team has been shut down. Stop working.".into(),
            Symptom::Unapproved => {
                Guidance::new("You have no approved plan, and need one before you work.", NextStep::SubmitPlan)
            }
            Symptom::Paused => format!("Your mail with {partner} is held until the person lets it continue.").into(),
            Symptom::Looping => {
                Guidance::new(format!("You and {partner} are past three round trips. Decide, or ask."), NextStep::Ask)
            }
            Symptom::Deadlock => format!("You and {partner} are waiting on each other. Make the next move.").into(),
            Symptom::Unanswered => {
                Guidance::new(format!("Message {id} still waits for you."), NextStep::Acknowledge(id))
            }
            Symptom::Flood => Guidance::new("You are broadcasting a lot.", NextStep::SendDirect),
            Symptom::Silent => Guidance::new("You have been silent for a while.", NextStep::SetStatus),
        })
    }
}
