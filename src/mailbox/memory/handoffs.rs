//! Handoffs and their proposals. Each proposal is a request, and once the member is done one more
//! stands for them all.

use rusqlite::Params;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::{Json, checkout, json, who};
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{HandoffId, ItemId, MemberId, RequestId};
use crate::team::mail::message::Kind;
use crate::team::members::member::Member;
use crate::team::memory::handoff::{HANDOFF_TIME, Handoff, describe};
use crate::team::memory::item::{Change, ItemKind, Mode};
use crate::team::next_step::NextStep;
use crate::team::requests::{Answer, Request, RequestState, Subject, Verdict};
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::text::counted;

const MOST_PROPOSALS: usize = 50;

impl Mailbox {
    /// Those that a member has yet to finish.
    pub fn live_handoffs(&self) -> Result<Vec<Handoff>> {
        self.handoffs_where("NOT ended", ())
    }

    /// Why a proposal could not be approved as things stand.
    pub fn proposal_conflict(&self, proposal: &Request) -> Result<Option<Error>> {
        Ok(match self.proposal(proposal.id)? {
            Some((_, Change::Update { id, version, .. } | Change::Close { id, version, .. })) => {
                self.item(id).and_then(|item| item.check_changeable(proposal.author.id, version)).err()
            }
            _ => None,
        })
    }

    fn handoff(&self, id: HandoffId) -> Result<Handoff> {
        let missing =
            || Code::NoSuchItem.error(format!("there is no handoff {id}"), "Use the request= of the person's message.");
        self.handoffs_where("h.id = ?", [id])?.pop().ok_or_else(missing)
    }

    fn handoffs_where(&self, condition: &str, params: impl Params) -> Result<Vec<Handoff>> {
        let query = format!(
            "SELECT h.id, member, name, deadline, ended, session FROM handoffs h JOIN members m ON m.id = member WHERE {condition}"
        );
        self.rows(&query, params, |row| {
            Ok(Handoff {
                id: row.get("id")?,
                member: who(row, 1)?,
                deadline: row.get("deadline")?,
                ended: row.get("ended")?,
                session: row.get("session")?,
            })
        })
    }

    fn proposal(&self, request: RequestId) -> Result<Option<(Checkout, Change)>> {
        let query = "SELECT repository, work_tree, branch, change FROM proposals JOIN checkouts ON id = checkout WHERE request = ?";
        self.row(query, [request], |row| Ok((checkout(row, 0)?, json(row, 3)?)))
    }

    /// How many of the proposals that `request` stands for did not fit, and so still wait after its answer.
    pub fn proposals_left_open(&self, request: &Request) -> Result<usize> {
        let Subject::Handoff(handoff) = request.subject else { return Ok(0) };
        Ok(self.open_proposals(handoff)?.len())
    }

    fn open_proposals(&self, handoff: HandoffId) -> Result<Vec<Request>> {
        let query =
            "SELECT id FROM proposals JOIN requests ON id = request WHERE handoff = ? AND state = 'open' ORDER BY id";
        self.values(query, [handoff])?.into_iter().map(|id| self.request(id)).collect()
    }

    /// A handoff tells one session from the next by when each joined.
    fn session_start(&self, member: MemberId) -> Result<Time> {
        self.value("SELECT joined_at FROM members WHERE id = ?", [member])
    }
}

impl Person<'_> {
    /// Asks one member, or all who are there. Asking again gives more time.
    pub fn request_handoff(&self, name: Option<&str>) -> Result<Vec<Handoff>> {
        self.write(|tx| {
            let has_memory = |member: &Member| tx.check_memory_mode(member.checkout.branch.as_deref(), &[Mode::On]);
            let can_answer = |member: &&Member| {
                member.presence.offline_since.is_none() && member.pane.is_none() && has_memory(member).is_ok()
            };
            let members: Vec<MemberId> = match name {
                Some(name) => {
                    let member = tx.member(tx.find_agent(name)?)?;
                    has_memory(&member)?;
                    vec![member.id]
                }
                None => tx.roster()?.iter().filter(can_answer).map(|member| member.id).collect(),
            };
            if members.is_empty() {
                return Err(Code::NoSuchMember.error("nobody with memory on is here to hand off", "Nothing was sent."));
            }
            members.into_iter().map(|member| tx.request_handoff(member)).collect()
        })
    }
}

impl Agent<'_> {
    pub fn propose(&self, handoff: HandoffId, checkout: &Checkout, change: &Change) -> Result<Request> {
        self.write(|tx| {
            tx.check_memory_mode(checkout.branch.as_deref(), &[Mode::On])?;
            let before = change.item().map(|id| tx.item(id)).transpose()?;
            let rewords_a_decision =
                matches!((change, &before), (Change::Update { .. }, Some(item)) if item.kind == ItemKind::Decision);
            if rewords_a_decision || matches!(change, Change::Add { kind: ItemKind::Decision, .. }) {
                let hint = "Tell the person in one line that it is not recorded.";
                return Err(Code::BadInput.error("a decision cannot be proposed", hint));
            }
            tx.handoff(handoff)?.check_open_to(self.id, tx.session_start(self.id)?, tx.now)?;
            if matches!(change, Change::Update { version: None, .. } | Change::Close { version: None, .. }) {
                return Err(Code::BadInput.error("the proposal names no version", "Give the one that you read."));
            }
            tx.check_change(self.id, checkout, change)?;
            let (title, text) = describe(change, before.as_ref());
            let open = tx.open_proposals(handoff)?;
            if let Some(repeated) = open.iter().find(|proposal| proposal.text == text) {
                return Ok(repeated.clone());
            }
            if open.len() >= MOST_PROPOSALS {
                return Err(Code::TooManyItems.with_step(
                    format!("{handoff} has {MOST_PROPOSALS} proposals already"),
                    NextStep::FinishHandoff(handoff),
                ));
            }
            let request = tx.ask(&NewRequest::for_person(Subject::Proposal(handoff), self.id, &title, &text))?;
            tx.run(
                "INSERT INTO proposals (request, handoff, item, branch, checkout, change) VALUES (?, ?, ?, ?, ?, ?)",
                (request, handoff, change.item(), &checkout.branch, tx.checkout_id(checkout)?, Json(change)),
            )?;
            tx.request(request)
        })
    }

    /// Returns how many proposals wait for the person.
    pub fn finish_handoff(&self, id: HandoffId, checkout: &Checkout) -> Result<usize> {
        self.write(|tx| {
            tx.check_memory_mode(checkout.branch.as_deref(), &[Mode::On])?;
            let handoff = tx.handoff(id)?;
            handoff.check_open_to(self.id, tx.session_start(self.id)?, tx.now)?;
            tx.run("UPDATE handoffs SET done = 1 WHERE id = ?", [id])?;
            tx.end_handoff(&handoff, "is done")
        })
    }
}

impl Tx<'_> {
    pub(super) fn request_handoff(&self, member: MemberId) -> Result<Handoff> {
        let session = self.session_start(member)?;
        let id = match self.handoffs_where("NOT ended AND member = ?", [member])?.pop() {
            Some(live) if live.session == session => live.id,
            earlier => {
                if let Some(earlier) = earlier {
                    self.end_handoff(&earlier, "was cut short by a restart")?;
                }
                let insert = "INSERT INTO handoffs (member, session, deadline) VALUES (?, ?, 0)";
                HandoffId(self.insert(insert, (member, session))?)
            }
        };
        let more = Time(0) + HANDOFF_TIME;
        self.run("UPDATE handoffs SET deadline = max(deadline, ?) + ? WHERE id = ?", (self.now, more, id))?;
        let handoff = self.handoff(id)?;
        self.post(
            Post::direct(Kind::Notice, MemberId::PERSON, member, &handoff.mail())
                .then(NextStep::HandOff(id))
                .done_as(format!("asked {} for a handoff", handoff.member), None),
        )?;
        Ok(handoff)
    }

    pub fn end_handoff(&self, handoff: &Handoff, how: &str) -> Result<usize> {
        self.run("UPDATE handoffs SET ended = 1 WHERE id = ?", [handoff.id])?;
        let waiting = self.update_summary_request(handoff.id)?;
        let news = format!("{}'s handoff {how}. {} left for you.", handoff.member, counted(waiting, "proposal"));
        self.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, &news))?;
        Ok(waiting)
    }

    pub fn apply_proposal_answer(&self, handoff: HandoffId, proposal: &Request, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Approved {
            self.apply_proposal(proposal)?;
        }
        self.tell_proposer(proposal, answer)?;
        if self.handoff(handoff)?.ended {
            self.update_summary_request(handoff)?;
        }
        Ok(())
    }

    pub fn apply_proposals_answer(&self, handoff: HandoffId, request: &Request, answer: &Answer) -> Result<()> {
        for proposal in self.open_proposals(handoff)? {
            if answer.verdict == Verdict::Approved
                && let Err(failure) = self.apply_proposal(&proposal)
            {
                if failure.code.is_system_failure() {
                    return Err(failure);
                }
                // One that no longer fits stays open, to be looked at by itself.
                continue;
            }
            self.record_answer(proposal.id, answer)?;
            self.close_items_awaiting(proposal.id)?;
        }
        self.tell_proposer(request, answer)
    }

    fn tell_proposer(&self, request: &Request, answer: &Answer) -> Result<()> {
        if answer.note.is_none() && answer.verdict != Verdict::Rejected {
            return Ok(());
        }
        let words = answer.note.as_deref().unwrap_or(&request.title);
        let text = format!("On your handoff proposal ({}):\n{words}", answer.verdict);
        self.post(
            Post::direct(Kind::Answer, MemberId::PERSON, request.author.id, &text)
                .done_as(format!("answered {}'s proposal", request.author), answer.note.as_deref()),
        )
        .map(drop)
    }

    /// Changes nothing unless the whole change fits.
    fn apply_proposal(&self, request: &Request) -> Result<()> {
        let Some((checkout, change)) = self.proposal(request.id)? else { return Ok(()) };
        let written = self.change_memory(request.author.id, &checkout, &change)?;
        self.run("UPDATE proposals SET item = ? WHERE request = ?", (written.item.id, request.id)).map(drop)
    }

    /// Replaces the one request that stands for all of a handoff's open proposals, and returns how many there are.
    fn update_summary_request(&self, handoff: HandoffId) -> Result<usize> {
        self.close_requests(RequestState::Withdrawn, |request| request.subject == Subject::Handoff(handoff))?;
        let open = self.open_proposals(handoff)?;
        if let [first, _, ..] = open.as_slice() {
            let title = format!("All {} proposals at once", open.len());
            let text: String = open.iter().map(|proposal| proposal.text.as_str()).collect();
            self.ask(&NewRequest::for_person(Subject::Handoff(handoff), first.author.id, &title, &text))?;
        }
        Ok(open.len())
    }

    /// Forgets the proposals about an item, and returns the requests that showed them.
    pub fn erase_proposals_about(&self, item: ItemId) -> Result<Vec<RequestId>> {
        let erased: Vec<(RequestId, HandoffId)> =
            self.rows("DELETE FROM proposals WHERE item = ? RETURNING request, handoff", [item], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?;
        let mut requests = Vec::new();
        for (request, handoff) in erased {
            self.close_request(request, RequestState::Withdrawn)?;
            requests.extend(
                self.values::<RequestId>("SELECT id FROM requests WHERE kind = 'handoff' AND subject = ?", [handoff])?,
            );
            requests.push(request);
            if self.handoff(handoff)?.ended {
                self.update_summary_request(handoff)?;
            }
        }
        Ok(requests)
    }
}
