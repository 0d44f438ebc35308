//! Requests that stand for a member that cannot go on: its model's API has refused it, or its host shows
//! a dialog that only its own terminal can answer. Both close by themselves once it does go on.

use super::queue::NewRequest;
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::{Json, json};
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::mail::message::Kind;
use crate::team::members::failure::Failure;
use crate::team::members::member::Who;
use crate::team::members::presence::PresenceState;
use crate::team::members::session::{HostName, SessionId};
use crate::team::requests::{Answer, Choice, ChoiceKey, Request, RequestKind, RequestState, Subject, Verdict};
use crate::team::time::Time;
use crate::team::work::handover::Successor;
use crate::text::{Masked, fenced, headline};

const MOST_BYTES: usize = 4000;
const RETRY: &str = "Your last turn failed at the model's API. Try again from where you were.";

/// One of the members that a request stands for.
struct Failed {
    member: Who,
    cause: String,
    words: String,
    resets_at: Option<Time>,
    other_hosts: Vec<HostName>,
}

impl Mailbox {
    /// Members that failed and have since gone, so that there is nothing left to retry.
    pub(in crate::mailbox) fn gone_after_failing(&self) -> Result<Vec<MemberId>> {
        let mut failed: Vec<MemberId> = self.values("SELECT member FROM failures", ())?;
        failed.retain(|id| !self.member(*id).is_ok_and(|member| member.presence.offline_since.is_none()));
        Ok(failed)
    }

    /// Members whose retry was put off until a limit's reset, which has now come.
    pub(in crate::mailbox) fn due_retries(&self) -> Result<Vec<MemberId>> {
        self.values("SELECT member FROM failures WHERE retry NOT NULL AND resets_at <= ?", [self.now()])
    }

    fn failed_under(&self, request: RequestId) -> Result<Vec<Failed>> {
        self.rows("SELECT f.*, name FROM failures f JOIN members ON id = member WHERE request = ?", [request], |row| {
            Ok(Failed {
                member: Who { id: row.get("member")?, name: row.get("name")? },
                cause: row.get("cause")?,
                words: row.get("words")?,
                resets_at: row.get("resets_at")?,
                other_hosts: json(row, "other_hosts")?,
            })
        })
    }

    fn failure_choices(&self, failed: &[Failed]) -> Result<Vec<Choice>> {
        let mut choices = vec![Choice::new(ChoiceKey::Retry, "Retry now")];
        if let Some(reset) = failed.iter().filter_map(|each| each.resets_at).max() {
            let local = reset.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system());
            let label = format!("Retry when the limit resets, {}", local.strftime("%a %H:%M"));
            choices.push(Choice::new(ChoiceKey::RetryAtReset, label));
        }
        let with_work: Vec<_> =
            failed.iter().filter_map(|each| Some((each, self.workload(&each.member, None).ok()?))).collect();
        let limited = self.limited_hosts()?;
        for &host in HostName::ALL {
            let can_start = !with_work.is_empty() && with_work.iter().all(|(each, _)| each.other_hosts.contains(&host));
            if can_start && limited.iter().all(|(other, _)| *other != host) {
                choices.push(Choice::new(ChoiceKey::HandOverTo(host), format!("Hand over to a new {host}")));
            }
        }
        // One member cannot go on in several checkouts at once.
        if let [(only, work)] = &with_work[..] {
            for successor in self.possible_successors(&only.member, work)? {
                choices.push(Choice::new(ChoiceKey::GiveTo(successor.id), format!("Hand over to {successor}")));
            }
        }
        Ok(if choices.len() > 1 { choices } else { Vec::new() })
    }

    /// Whether the dialog that a request points to has gone from its terminal.
    pub(in crate::mailbox) fn is_terminal_dialog_stale(&self, request: &Request) -> bool {
        !self.member(request.author.id).is_ok_and(|member| member.presence.state == PresenceState::Prompting)
    }

    fn terminal_request(&self, member: MemberId) -> Result<Option<RequestId>> {
        let query = "SELECT id FROM requests WHERE state = 'open' AND kind = ? AND author = ?";
        self.maybe(query, (RequestKind::Terminal, member))
    }

    fn failure_request(&self, member: MemberId) -> Result<Option<RequestId>> {
        self.maybe("SELECT request FROM failures WHERE member = ?", [member])
    }
}

impl Agent<'_> {
    /// Raises a request, or joins the one that another member raised for the same cause. `other_hosts` could take over.
    pub fn fail(&self, failure: &Failure, other_hosts: &[HostName]) -> Result<()> {
        let resets_at = failure.resets_at.filter(|at| *at > self.now());
        let cause = failure.title();
        let words = Masked::head(&failure.words, MOST_BYTES);
        self.write(|tx| {
            let query = "SELECT request FROM failures JOIN requests ON id = request WHERE cause = ? AND state = 'open'";
            let shared: Option<RequestId> = tx.maybe(query, [&cause])?;
            if shared.is_none() || shared != tx.failure_request(self.id)? {
                tx.end_failure(self.id)?;
            }
            let request = match shared {
                Some(request) => request,
                None => tx.ask(&NewRequest::for_person(Subject::Failure, self.id, &cause, &words))?,
            };
            tx.run(
                "REPLACE INTO failures (member, request, cause, words, host, resets_at, other_hosts)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                (self.id, request, &cause, &*words, failure.host, resets_at, Json(other_hosts)),
            )?;
            resets_at.map_or(Ok(()), |at| tx.record_limit(failure.host, at))?;
            tx.post(Post::status(self.id, &format!("failed: {}", headline(&words))))?;
            tx.describe_failure(request, shared.is_some())
        })
    }

    /// The model has answered again, so the limit that it had met is over. Writes only if the member had failed.
    pub fn recover(&self) -> Result<()> {
        let limited = "SELECT host FROM failures WHERE member = ? AND resets_at NOT NULL";
        if let Some(host) = self.maybe(limited, [self.id])? {
            self.write(|tx| tx.lift_limit(host))?;
        }
        self.forget_failure()
    }

    /// Ends the member's failure, but not its host's limit, which may still hold.
    pub fn forget_failure(&self) -> Result<()> {
        if self.failure_request(self.id)?.is_some() { self.write(|tx| tx.end_failure(self.id)) } else { Ok(()) }
    }

    /// Whether a request stands for a dialog of the session, be it answerable or not.
    pub fn has_open_dialog(&self, session: SessionId) -> Result<bool> {
        Ok(!self.dialogs_of(session, None)?.is_empty() || self.terminal_request(self.id)?.is_some())
    }

    /// Points the person to the dialog in the member's terminal, unless one there can be answered from the console.
    pub fn ask_in_terminal(&self, session: SessionId, dialog: &str) -> Result<()> {
        let dialog = Masked::head(dialog, MOST_BYTES);
        let title = format!("Answer in its terminal: {}", headline(&dialog));
        let text = format!("Its host shows a dialog that cannot be answered from here.\n\n{}", fenced("", &dialog));
        let request = NewRequest::for_person(Subject::Terminal, self.id, &title, &text);
        self.write(|tx| match tx.terminal_request(self.id)? {
            _ if !tx.dialogs_of(session, None)?.is_empty() => Ok(()),
            Some(open) if tx.request(open)?.text == text => Ok(()),
            Some(open) => tx.ask_again(open, &request),
            None => tx.ask(&request).map(drop),
        })
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn end_failure(&self, member: MemberId) -> Result<()> {
        let Some(request) = self.failure_request(member)? else { return Ok(()) };
        self.run("DELETE FROM failures WHERE member = ?", [member])?;
        self.describe_failure(request, true)
    }

    /// Rewrites an open request to name the members that are still failing, or withdraws it if none is.
    fn describe_failure(&self, request: RequestId, is_revision: bool) -> Result<()> {
        let failed = self.failed_under(request)?;
        let Some(first) = failed.first() else { return self.close_request(request, RequestState::Withdrawn) };
        let names: Vec<&str> = failed.iter().map(|each| each.member.name.as_str()).collect();
        let title = format!("{} failed: {}", names.join(", "), first.cause);
        let text: Vec<String> =
            failed.iter().map(|each| format!("{}:\n{}", each.member.name, fenced("", &each.words))).collect();
        self.run(
            "UPDATE requests SET author = ?, title = ?, text = ?, choices = ?, revision = revision + ?
             WHERE id = ? AND state = 'open'",
            (first.member.id, title, text.join("\n\n"), Json(self.failure_choices(&failed)?), is_revision, request),
        )?;
        Ok(())
    }

    /// A member with no work to hand over is left as it is.
    pub fn apply_failure_answer(&self, request: &Request, answer: &Answer) -> Result<()> {
        let note = answer.note.as_deref();
        for Failed { member, .. } in self.failed_under(request.id)? {
            let hand_over = |successor| match self.workload(&member, None) {
                Ok(_) => self.ask_for_handover(member.id, successor, None, note),
                Err(_) => Ok(()),
            };
            match answer.key() {
                _ if answer.verdict == Verdict::Rejected => {}
                Some(ChoiceKey::HandOverTo(host)) => hand_over(Successor::Host(host))?,
                Some(ChoiceKey::GiveTo(successor)) => hand_over(Successor::Member(successor))?,
                Some(ChoiceKey::RetryAtReset) => self.postpone_retry(&member, request.id, note)?,
                _ => self.retry(member.id, note)?,
            }
        }
        Ok(())
    }

    fn postpone_retry(&self, member: &Who, request: RequestId, note: Option<&str>) -> Result<()> {
        self.run(
            "UPDATE failures SET retry = ?, resets_at = (SELECT max(resets_at) FROM failures WHERE request = ?)
             WHERE member = ?",
            (note.unwrap_or_default(), request, member.id),
        )?;
        self.post(Post::status(MemberId::PERSON, &format!("will have {member} try again when its limit resets")))
            .map(drop)
    }

    pub(in crate::mailbox) fn retry_at_reset(&self, member: MemberId) -> Result<()> {
        let note: String = self.value("SELECT retry FROM failures WHERE member = ?", [member])?;
        self.run("UPDATE failures SET retry = NULL WHERE member = ?", [member])?;
        self.retry(member, Some(note.as_str()).filter(|note| !note.is_empty()))
    }

    /// A retry is mail from the person, which is what wakes a member that has failed.
    fn retry(&self, member: MemberId, note: Option<&str>) -> Result<()> {
        let text = note.map_or_else(|| RETRY.to_owned(), |note| format!("{RETRY}\n{note}"));
        let did = format!("asked {} to try again", self.who(member)?);
        self.post(Post::direct(Kind::Answer, MemberId::PERSON, member, &text).done_as(did, note)).map(drop)
    }
}

/// The request can only be dismissed, since no answer from here would reach the dialog.
pub fn apply_terminal_dialog_answer(request: &Request, answer: &Answer) -> Result<()> {
    if answer.verdict == Verdict::Rejected {
        return Ok(());
    }
    Err(Code::WrongState.error(format!("only the terminal of {} can answer this", request.author), "Go there."))
}
