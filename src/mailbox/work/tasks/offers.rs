//! A ready task with no owner wakes one idle member that suits it, and another only if that one does not take it.

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, TaskId};
use crate::team::mail::message::Kind;
use crate::team::members::member::{Member, role_key};
use crate::team::members::presence::PresenceState;
use crate::team::next_step::NextStep;
use crate::team::requests::RequestKind;
use crate::team::work::task::{OFFER_GRACE, is_free_for_work};

impl Mailbox {
    fn has_unowned_task(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM tasks WHERE state = 'ready' AND owner IS NULL)", ())
    }

    pub(in crate::mailbox) fn due_offer(&self, roster: &[Member]) -> Result<Option<(MemberId, TaskId)>> {
        if !self.has_unowned_task()? {
            return Ok(None);
        }
        // Work in review may come back, so its author takes the next task only once it is accepted.
        let occupied: Vec<MemberId> = self.values(
            "SELECT value FROM json_each(?1)
             WHERE EXISTS (SELECT 1 FROM tasks WHERE owner = value AND state IN ('ready', 'doing', 'in_review'))
             UNION SELECT member FROM task_offers
             UNION SELECT member FROM runs WHERE state != 'ended' AND member NOT NULL
             UNION SELECT author FROM requests WHERE state = 'open' AND kind IN (SELECT value FROM json_each(?2))",
            (
                Json(Vec::from_iter(roster.iter().map(|member| member.id.0))),
                Json(RequestKind::with_policy(|policy| policy.occupies_author)),
            ),
        )?;
        let mut members = Vec::from_iter(roster);
        members.retain(|member| is_free_for_work(member) && !occupied.contains(&member.id));
        // Members in a wait come first: they are awake already, and may be waiting for a task.
        members.sort_by_key(|member| member.presence.state != PresenceState::Waiting);
        for member in members {
            // The lead coordinates, so it is woken only for a task that asks for it.
            let task = self.maybe(
                "SELECT id FROM tasks WHERE state = 'ready' AND owner IS NULL AND (role = ? OR (role IS NULL AND NOT ?))
                 AND id NOT IN (SELECT task FROM task_offers WHERE at > ?) ORDER BY position LIMIT 1",
                (role_key(&member.role), member.is_lead(), self.now() - OFFER_GRACE),
            )?;
            if let Some(task) = task {
                return Ok(Some((member.id, task)));
            }
        }
        Ok(None)
    }
}

impl Tx<'_> {
    pub fn offer_tasks(&self) -> Result<()> {
        if !self.has_unowned_task()? {
            return Ok(());
        }
        let roster = self.roster()?;
        while let Some((member, task)) = self.due_offer(&roster)? {
            let label = self.task(task)?.label();
            let text = format!("A task is ready: {label}");
            let did = format!("offered {label} to {}", self.who(member)?);
            let message = self.post(
                Post::direct(Kind::Notice, MemberId::TELEPATHY, member, &text)
                    .then(NextStep::TakeTask(task))
                    .done_as(did, None)
                    .step_of(task),
            )?;
            self.run("INSERT INTO task_offers VALUES (?, ?, ?, ?)", (member, task, self.now, message))?;
        }
        Ok(())
    }

    pub(super) fn withdraw_offers(&self, task: TaskId) -> Result<()> {
        let members = self.values("SELECT member FROM task_offers WHERE task = ?", [task])?;
        members.into_iter().try_for_each(|member| self.withdraw_offer_to(member))
    }

    /// If the member has not read the offer, it never will, and so is not woken for nothing.
    pub(super) fn withdraw_offer_to(&self, member: MemberId) -> Result<()> {
        self.run(
            "DELETE FROM deliveries WHERE member = ?1 AND state = 'queued'
             AND message = (SELECT message FROM task_offers WHERE member = ?1)",
            [member],
        )?;
        self.run("DELETE FROM task_offers WHERE member = ?", [member]).map(drop)
    }
}
