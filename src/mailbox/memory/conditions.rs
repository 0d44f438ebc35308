//! Closing items whose conditions are met, and the runs of `telepathy verify` that some wait for.

use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Mailbox, System, Tx};
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::members::member::Who;
use crate::team::memory::condition::{Condition, ConditionState};
use crate::team::memory::item::{Item, Mode, Verification};
use crate::team::work::oid::Oid;
use crate::text::Masked;

/// What was found out about one item's condition.
pub struct ConditionCheck {
    pub item: Item,
    pub condition_state: ConditionState,
    pub unmerged_tip: Option<Oid>,
    pub refs_stamp: Option<String>,
    pub unknown_because: Option<String>,
}

impl ConditionCheck {
    pub fn new(item: &Item, condition_state: ConditionState) -> Self {
        Self { item: item.clone(), condition_state, unmerged_tip: None, refs_stamp: None, unknown_because: None }
    }
}

/// Open items whose condition starts with the word `?1`. It is a range, so that an index serves it.
const OF_KIND: &str = "state != 'closed' AND content ->> 'closeWhen' BETWEEN ?1 || ':' AND ?1 || ';'";

impl Mailbox {
    pub fn awaiting_on(&self, branch: Option<&str>) -> Result<Vec<Item>> {
        self.awaiting_among(self.items_on(branch)?)
    }

    /// On every branch. `word` is what their conditions start with.
    pub fn awaiting_kind(&self, word: &str) -> Result<Vec<Item>> {
        self.awaiting_among(self.items_where(OF_KIND, [word])?)
    }

    /// The repositories in which items wait for a branch, each with whether git has yet to be asked about one.
    pub fn repositories_awaited(&self) -> Result<Vec<(String, bool)>> {
        let query = format!(
            "SELECT DISTINCT repository FROM checkouts WHERE id IN (SELECT checkout FROM memory WHERE {OF_KIND})"
        );
        let unasked =
            self.awaiting_among(self.items_where(&format!("{OF_KIND} AND refs_stamp IS NULL"), ["branch"])?)?;
        self.rows(&query, ["branch"], |row| {
            let repository: String = row.get(0)?;
            let has_unasked = unasked.iter().any(|item| item.checkout.repository == repository);
            Ok((repository, has_unasked))
        })
    }

    /// Those that a condition could close now. A branch whose memory is not on is left as it is.
    pub(super) fn awaiting_among(&self, items: Vec<Item>) -> Result<Vec<Item>> {
        let mut awaiting = Vec::new();
        for item in items.into_iter().filter(|item| item.awaited().is_some()) {
            if self.memory_mode(item.checkout.branch.as_deref())? == Mode::On {
                awaiting.push(item);
            }
        }
        Ok(awaiting)
    }

    /// What has changed among the conditions that the mailbox itself can judge.
    pub fn check_own_conditions(&self, awaiting: &[Item]) -> Result<Vec<ConditionCheck>> {
        let mut checks = Vec::new();
        for item in awaiting {
            let condition_state = ConditionState::from(match item.awaited() {
                Some(Condition::Verify(number)) => Some(self.verification_has_ended(*number)?),
                Some(Condition::Plan(plan)) => self.maybe(
                    "SELECT verdict NOT NULL FROM plans p JOIN requests r ON r.id = request WHERE p.id = ?",
                    [plan],
                )?,
                Some(Condition::Reply(message)) => self.maybe(
                    "SELECT EXISTS (SELECT 1 FROM messages WHERE reply_to = m.id AND sender != m.sender)
                         OR EXISTS (SELECT 1 FROM requests WHERE id = m.request AND state = 'answered')
                     FROM messages m WHERE id = ?",
                    [message],
                )?,
                _ => continue,
            });
            if item.condition != Some(condition_state) {
                checks.push(ConditionCheck::new(item, condition_state));
            }
        }
        Ok(checks)
    }

    /// Newest first.
    pub fn verifications(&self, limit: usize) -> Result<Vec<Verification>> {
        self.rows(
            "SELECT v.id, member, name, command, exit_code, at FROM verifications v JOIN members m ON m.id = member
             ORDER BY v.id DESC LIMIT ?",
            [limit],
            |row| {
                Ok(Verification {
                    number: row.get("id")?,
                    member: Who { id: row.get("member")?, name: row.get("name")? },
                    command: row.get("command")?,
                    exit_code: row.get("exit_code")?,
                    at: row.get("at")?,
                })
            },
        )
    }

    /// A run that was killed has ended too.
    fn verification_has_ended(&self, number: u32) -> Result<bool> {
        let finished: Option<bool> =
            self.maybe("SELECT exit_code NOT NULL FROM verifications WHERE id = ?", [number])?;
        Ok(finished.is_some_and(|finished| finished || !Lock::is_held(&self.verification_lock(number))))
    }

    fn verification_lock(&self, number: u32) -> std::path::PathBuf {
        self.folder.lock_file(&format!("verify-{number}"))
    }
}

impl System<'_> {
    /// Writes nothing, and takes no lock, when there are none.
    pub fn record_conditions(&self, checks: &[ConditionCheck]) -> Result<()> {
        if checks.is_empty() { Ok(()) } else { self.write(|tx| tx.record_conditions(checks)) }
    }
}

impl Agent<'_> {
    /// Numbers a run, which counts as under way for as long as the lock is held.
    pub fn begin_verification(&self, command: &Masked, tree: Option<&Oid>) -> Result<(Verification, Option<Lock>)> {
        self.write(|tx| {
            tx.check_no_emergency()?;
            let insert = "INSERT INTO verifications (member, at, command, tree) VALUES (?, ?, ?, ?) RETURNING id";
            let number = tx.value(insert, (self.id, tx.now, &**command, tree))?;
            let run = Verification {
                number,
                member: tx.who(self.id)?,
                command: command.to_string(),
                exit_code: None,
                at: tx.now,
            };
            Ok((run, Lock::attempt(&tx.verification_lock(number))?))
        })
    }

    pub fn end_verification(&self, run: Verification, exit_code: u8, output: &Masked) -> Result<Verification> {
        self.write(|tx| {
            let ended = Verification { exit_code: Some(exit_code), ..run };
            let message = tx.post_step(self.id, &ended.summary())?;
            tx.run(
                "UPDATE verifications SET exit_code = ?, message = ?, output = ? WHERE id = ?",
                (exit_code, message, &**output, ended.number),
            )?;
            tx.made_progress(self.id)?;
            let _ = std::fs::remove_file(tx.verification_lock(ended.number));
            tx.close_items_on(&Condition::Verify(ended.number))?;
            Ok(ended)
        })
    }
}

impl Tx<'_> {
    pub fn close_met_items(&self, awaiting: &[Item]) -> Result<()> {
        self.record_conditions(&self.check_own_conditions(awaiting)?)
    }

    pub fn close_items_on(&self, condition: &Condition) -> Result<()> {
        let items = self.items_where("state != 'closed' AND content ->> 'closeWhen' = ?", [condition.to_string()])?;
        self.close_met_items(&self.awaiting_among(items)?)
    }

    /// For a request that has just been answered.
    pub fn close_items_awaiting(&self, request: RequestId) -> Result<()> {
        let plans = self.values("SELECT id FROM plans WHERE request = ?", [request])?;
        let messages = self.values("SELECT id FROM messages WHERE request = ?", [request])?;
        let mut conditions = plans.into_iter().map(Condition::Plan).chain(messages.into_iter().map(Condition::Reply));
        conditions.try_for_each(|condition| self.close_items_on(&condition))
    }

    fn record_conditions(&self, checks: &[ConditionCheck]) -> Result<()> {
        for ConditionCheck { item, condition_state, unmerged_tip, refs_stamp, unknown_because } in checks {
            // The item may have changed while git or gh was being asked.
            let current = self.run(
                "UPDATE memory SET truth = ?, unknown_because = ?, checked_at = ?, refs_stamp = ?,
                     unmerged_tip = coalesce(?, unmerged_tip)
                 WHERE id = ? AND version = ?",
                (condition_state, unknown_because, self.now, refs_stamp, unmerged_tip, item.id, item.version),
            )? > 0;
            if current
                && *condition_state == ConditionState::Met
                && let Some(condition) = item.awaited()
            {
                self.close_item(item.id, &format!("{condition} was met"))?;
                if let Condition::Reply(asked) = condition {
                    self.run(
                        "UPDATE deliveries SET closes = ?1 WHERE member = ?2 AND message = (
                             SELECT max(id) FROM messages WHERE id > ?3
                             AND (reply_to = ?3 OR request = (SELECT request FROM messages WHERE id = ?3)))",
                        (item.id, item.author.id, asked),
                    )?;
                }
            }
        }
        Ok(())
    }
}
