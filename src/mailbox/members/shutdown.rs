//! Final checks, shutdowns and emergency stops, with their roll calls.

use std::time::Duration;

use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::who;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::Member;
use crate::team::members::shutdown::{Announcement, RollAnswer, RollEntry, Shutdown, TeamState};
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::{Answer, Request, RequestState, Subject, Verdict};
use crate::text::headline;

/// A member that had been offline for this long at the announcement is not on its roll call.
const LONG_GONE: Duration = Duration::from_mins(10);

struct LatestAnnouncement {
    id: i64,
    message: MessageId,
    superseded: bool,
    shutdown: Shutdown,
}

impl Mailbox {
    /// The team's state, as it applies to `member`. Once someone has joined after a shutdown,
    /// only those still bound by it see it.
    pub fn shutdown(&self, member: Option<MemberId>) -> Result<Shutdown> {
        self.read_transaction(|| match self.announcement_for(member)? {
            Some(latest) => Ok(Shutdown { roll_call: self.roll_call(&latest)?, ..latest.shutdown }),
            None => Ok(Shutdown::RUNNING),
        })
    }

    pub fn announced_state(&self) -> Result<TeamState> {
        Ok(self.latest_announcement()?.map_or(TeamState::Running, |latest| latest.shutdown.state))
    }

    pub(in crate::mailbox) fn has_ended(&self) -> Result<bool> {
        Ok(self.announcement_for(None)?.is_some_and(|latest| latest.shutdown.end))
    }

    fn announcement_for(&self, member: Option<MemberId>) -> Result<Option<LatestAnnouncement>> {
        let bound = match member {
            Some(member) => self.restrictions(member)?.has_team_stop(),
            None => false,
        };
        Ok(self.latest_announcement()?.filter(|latest| bound || !latest.superseded))
    }

    /// For the console: also a shutdown that someone has joined since, while it still binds
    /// members who are here and have not confirmed.
    pub fn shutdown_to_watch(&self) -> Result<Shutdown> {
        let Some(latest) = self.latest_announcement()? else { return Ok(Shutdown::RUNNING) };
        let mut roll_call = self.roll_call(&latest)?;
        if latest.superseded {
            let bound: Vec<MemberId> = self.values(
                "SELECT id FROM roll_calls JOIN members ON id = member WHERE shutdown = ? AND shut_down",
                [latest.id],
            )?;
            roll_call.retain(|entry| bound.contains(&entry.member.id));

            if latest.shutdown.end || roll_call.iter().all(RollEntry::is_accounted_for) {
                return Ok(Shutdown::RUNNING);
            }
        }
        Ok(Shutdown { roll_call, ..latest.shutdown })
    }

    fn latest_announcement(&self) -> Result<Option<LatestAnnouncement>> {
        let latest = self.row(
            "SELECT s.id, message, superseded, state, reason, name, at, is_end
             FROM shutdowns s JOIN members m ON m.id = by ORDER BY s.id DESC LIMIT 1",
            (),
            |row| {
                let shutdown = Shutdown {
                    state: row.get("state")?,
                    reason: row.get("reason")?,
                    by: row.get("name")?,
                    at: row.get("at")?,
                    end: row.get("is_end")?,
                    roll_call: Vec::new(),
                };
                Ok(LatestAnnouncement {
                    id: row.get("id")?,
                    message: row.get("message")?,
                    superseded: row.get("superseded")?,
                    shutdown,
                })
            },
        )?;
        Ok(latest.filter(|latest| latest.shutdown.state != TeamState::Running))
    }

    fn roll_call(&self, latest: &LatestAnnouncement) -> Result<Vec<RollEntry>> {
        let called = self.values("SELECT member FROM roll_calls WHERE shutdown = ?", [latest.id])?;
        let members = self.members_among(called)?;
        let mut entries = self.rows(
            "SELECT r.member, name, answer, reason, coalesce(d.state != 'queued', 0)
             FROM roll_calls r JOIN members m ON m.id = r.member
             LEFT JOIN deliveries d ON d.message = ?2 AND d.member = r.member
             WHERE shutdown = ?1 AND folded IS NOT NULL",
            (latest.id, latest.message),
            |row| {
                let member = who(row, 0)?;
                let record = members.iter().find(|record| record.id == member.id);
                let is_offline = record.is_some_and(|record| record.presence.offline_since.is_some());
                let answer = match row.get(2)? {
                    RollAnswer::Pending if is_offline => RollAnswer::Offline,
                    RollAnswer::Pending if row.get(4)? => RollAnswer::Seen,
                    answer => answer,
                };
                let finished = record.is_some_and(|record| record.status.done);
                let cannot_hear =
                    if answer == RollAnswer::Pending { record.and_then(Member::why_it_cannot_hear) } else { None };
                Ok(RollEntry { member, answer, reason: row.get(3)?, finished, cannot_hear })
            },
        )?;
        // They stay enrolled, so that one that comes back is asked too.
        let announced_at = latest.shutdown.at.unwrap_or_else(|| self.now());
        let was_long_gone =
            |id| members.iter().any(|member| member.id == id && member.presence.offline_for(LONG_GONE, announced_at));
        entries.retain(|entry| entry.answer != RollAnswer::Offline || !was_long_gone(entry.member.id));
        Ok(entries)
    }
}

impl Person<'_> {
    pub fn announce(&self, announcement: Announcement, reason: Option<&str>) -> Result<()> {
        self.write(|tx| tx.announce(MemberId::PERSON, announcement, reason))
    }

    /// Lifts whatever was announced, for everyone.
    pub fn resume(&self) -> Result<()> {
        self.write(|tx| {
            if tx.latest_announcement()?.is_none() {
                return Err(
                    Code::WrongState.error("the team is already running", "To let one member go on, give its name.")
                );
            }
            tx.run("UPDATE members SET shut_down = 0", ())?;
            tx.keep_windows()?;
            let text = "Resumed. Work may go on; a plan approved before a stop needs a new approval.";
            tx.record_announcement(MemberId::PERSON, &Shutdown::RUNNING, text.into()).map(drop)
        })
    }
}

impl Agent<'_> {
    pub fn confirm_shutdown(&self) -> Result<()> {
        self.write(|tx| {
            let latest = tx.answer_roll_call(self.id, RollAnswer::Confirmed, None)?;
            if latest.shutdown.state == TeamState::ShutDown {
                tx.end_claims_of(self.id)?;
            }
            tx.close_confirmed_windows()?;
            let text = format!("confirmed: {}", latest.shutdown.headline());
            tx.post(Post::new(Kind::Shutdown, self.id, Audience::Nobody, &text)).map(drop)
        })
    }

    pub fn refuse_shutdown(&self, reason: &str) -> Result<()> {
        limits::body("the reason", reason)?;
        self.write(|tx| {
            let latest = tx.answer_roll_call(self.id, RollAnswer::Refused, Some(&headline(reason)))?;
            if latest.shutdown.state == TeamState::Emergency {
                let hint = "Stop now. You can still send a message.";
                return Err(Code::NotAllowed
                    .error("an emergency stop cannot be refused", hint)
                    .then(NextStep::ConfirmShutdown));
            }
            let text = format!("refuses ({}): {reason}", latest.shutdown.headline());
            tx.post(Post::new(Kind::Shutdown, self.id, tx.leadership()?, &text)).map(drop)
        })
    }

    /// Asks the leader for an emergency stop.
    pub fn request_emergency(&self, reason: &str) -> Result<RequestId> {
        limits::body("the reason", reason)?;
        self.write(|tx| {
            tx.check_no_emergency()?;
            let request = tx.ask(&NewRequest::for_person(Subject::Emergency, self.id, &headline(reason), reason))?;
            let text = format!("asks for an emergency stop: {reason}");
            tx.post(Post::new(Kind::Shutdown, self.id, tx.leadership()?, &text).about(request))?;
            Ok(request)
        })
    }
}

impl Tx<'_> {
    pub fn announce(&self, by: MemberId, announcement: Announcement, reason: Option<&str>) -> Result<()> {
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        let state = announcement.state();
        if state == TeamState::Emergency || reason.is_some() {
            limits::body("the reason", reason.unwrap_or_default())?;
        }
        if state != TeamState::Emergency {
            self.check_no_emergency()?;
        }
        if state == TeamState::FinalCheck && self.shutdown(None)?.state == TeamState::ShutDown {
            return Err(Code::WrongState.with_step("the team is already shut down", NextStep::Resume));
        }
        let end = announcement == Announcement::End;
        let shutdown = Shutdown { state, end, reason: reason.map(str::to_owned), ..Shutdown::RUNNING };
        let id = self.record_announcement(by, &shutdown, announcement.mail(reason))?;
        let called = if state == TeamState::Emergency { self.members()? } else { self.roster()? };
        for member in called {
            if !member.left && !member.presence.is_retired(self.now) {
                let answer = if member.id == by { RollAnswer::Confirmed } else { RollAnswer::Pending };
                self.run(
                    "INSERT INTO roll_calls (shutdown, member, answer) VALUES (?, ?, ?)",
                    (id, member.id, answer),
                )?;
            }
            if state != TeamState::FinalCheck {
                self.run("UPDATE members SET shut_down = 1 WHERE id = ?", [member.id])?;
                self.end_plans_of(member.id)?;
            }
            if end || (member.id == by && state == TeamState::ShutDown) {
                self.end_claims_of(member.id)?;
            }
        }
        self.close_requests(RequestState::Expired, |request| request.policy().ends_at == Some(state))
    }

    fn record_announcement(&self, by: MemberId, shutdown: &Shutdown, mail: Guidance) -> Result<i64> {
        let message = self.post(
            Post::new(Kind::Shutdown, by, Audience::Everyone, &mail.text)
                .then(mail.next)
                .done_as(shutdown.event(), shutdown.reason.as_deref()),
        )?;
        self.insert(
            "INSERT INTO shutdowns (state, is_end, reason, by, at, message) VALUES (?, ?, ?, ?, ?, ?)",
            (shutdown.state, shutdown.end, &shutdown.reason, by, self.now, message),
        )
    }

    pub fn apply_emergency_answer(&self, request: &Request, answer: &Answer) -> Result<()> {
        let by = answer.by.id;
        if answer.verdict == Verdict::Approved {
            return self.announce(by, Announcement::Emergency, Some(&request.text));
        }
        let text = answer.appended_to("There will be no emergency stop.");
        self.post(
            Post::direct(Kind::Answer, by, request.author.id, &text)
                .done_as(format!("declined {}'s emergency stop", request.author), answer.note.as_deref())
                .about(request.id),
        )
        .map(drop)
    }

    /// Joining frees a member from a shutdown, but not from an emergency.
    pub fn release_from_shutdown(&self, member: MemberId) -> Result<()> {
        let Some(latest) = self.latest_announcement()? else { return Ok(()) };
        if latest.shutdown.state == TeamState::Emergency {
            let enrol = "INSERT OR IGNORE INTO roll_calls (shutdown, member) VALUES (?, ?)";
            return self.run(enrol, (latest.id, member)).map(drop);
        }
        if self.run("UPDATE members SET shut_down = 0 WHERE id = ? AND shut_down", [member])? > 0 {
            // An unread order to stop would mislead the session that has just been freed from it.
            let orders = self.values("SELECT message FROM shutdowns", ())?;
            orders.into_iter().try_for_each(|order| self.mark_read(member, order))?;
        }
        if latest.shutdown.state == TeamState::ShutDown && !latest.superseded {
            self.run("UPDATE shutdowns SET superseded = 1 WHERE id = ?", [latest.id])?;
            self.set_work_begun(false)?;
        }
        Ok(())
    }

    pub fn check_no_emergency(&self) -> Result<()> {
        if self.latest_announcement()?.is_some_and(|latest| latest.shutdown.state == TeamState::Emergency) {
            return Err(Code::WrongState.with_step("an emergency stop is already in force", NextStep::Resume));
        }
        Ok(())
    }

    fn answer_roll_call(
        &self,
        member: MemberId,
        answer: RollAnswer,
        reason: Option<&str>,
    ) -> Result<LatestAnnouncement> {
        let latest = self.announcement_for(Some(member))?.ok_or_else(|| {
            Code::WrongState.error("there is no shutdown or final check to answer", "Go on with your work.")
        })?;
        self.run("REPLACE INTO roll_calls VALUES (?, ?, ?, ?)", (latest.id, member, answer, reason))?;
        self.acknowledge(member, latest.message)?;
        Ok(latest)
    }
}
