//! Taking a landing back. The reverse of its change is the person's own piece of work, and goes through the same queue.

use super::attempts::UNFINISHED;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, ReviewId, TaskId};
use crate::team::requests::{Choice, ChoiceKey, Subject};
use crate::team::work::landing::{Defect, Landing};
use crate::team::work::lifecycle::Event;
use crate::team::work::review::{Changes, Review, ReviewFile};
use crate::text::fenced;

impl Mailbox {
    /// The titles of the later work that depends on a landing: tasks that come after its task and are begun, work that is
    /// built on it, and later landings that changed the same files.
    pub fn depending_on(&self, id: ReviewId) -> Result<Vec<String>> {
        let review = self.revertible(id)?;
        let paths = Vec::from_iter(review.changes.authors_files().flat_map(ReviewFile::paths));
        self.values(
            "WITH RECURSIVE later (id) AS (
                 SELECT task FROM task_links WHERE after = ?1 UNION SELECT task FROM later JOIN task_links ON after = later.id
             )
             SELECT format('tsk-%03d %s', id, title) FROM tasks
             WHERE state != 'dropped' AND (id IN later OR id IN (SELECT task FROM attempts WHERE parent = ?2))
             UNION SELECT r.title FROM landings l JOIN rounds n ON n.id = l.round JOIN reviews v ON v.id = n.review
                 JOIN requests r ON r.id = v.request JOIN attempts a ON a.id = v.attempt, json_each(n.files) file
             WHERE l.landed_at >= (SELECT landed_at FROM landings WHERE round = ?3) AND l.round != ?3 AND a.stage = 'done'
             AND file.value ->> 'path' IN (SELECT value FROM json_each(?4))",
            (review.task, review.attempt, review.round_id, Json(paths)),
        )
    }

    /// The task's last landing that was taken back.
    pub fn reverted_work(&self, task: TaskId) -> Result<Option<Review>> {
        let query = "SELECT a.review FROM attempts a JOIN rounds n ON n.review = a.review JOIN landings ON round = n.id
                     WHERE task = ? AND +stage = 'dropped' AND landed_at NOT NULL ORDER BY a.id DESC LIMIT 1";
        self.maybe(query, [task])?.map(|id| self.review(id)).transpose()
    }

    fn revertible(&self, id: ReviewId) -> Result<Review> {
        let review = self.review(id)?;
        if !review.landed {
            return Err(
                Code::WrongState.error(format!("{id} is not a landing that stands"), "Only a landing is taken back.")
            );
        }
        let query = format!("SELECT review FROM attempts WHERE {UNFINISHED} AND reverts = ?");
        match self.maybe::<ReviewId>(&query, [review.attempt])? {
            Some(revert) => {
                Err(Code::WrongState.error(format!("{revert} is taking {id} back already"), "Nothing changed."))
            }
            None => Ok(review),
        }
    }
}

impl Person<'_> {
    /// Returns the review that stands for the revert.
    pub fn revert(&self, id: ReviewId) -> Result<ReviewId> {
        self.write(|tx| {
            let landed = tx.revertible(id)?;
            let attempt = tx.add_attempt(None, None, MemberId::PERSON, &landed.changes.checkout)?;
            let update = "UPDATE attempts SET reverts = ?, parent = NULL, is_pending = 0 WHERE id = ?";
            tx.run(update, (landed.attempt, attempt))?;
            let summary = format!("Takes {id} back out of its base branch.");
            let revert = tx.add_round(&tx.attempt(attempt)?, None, &reversed(landed), Some(&summary))?;
            tx.apply_to_review(revert, MemberId::PERSON, Event::RevertAsked, None)?;
            Ok(revert)
        })
    }
}

impl Tx<'_> {
    /// For a revert that `event` has kept from landing.
    pub(super) fn ask_about_revert(&self, revert: &Review, event: &Event) -> Result<()> {
        let base = revert.changes.base_branch.as_deref().unwrap_or_default();
        let mut choices = vec![
            Choice::new(ChoiceKey::CancelRevert, "Cancel the revert"),
            Choice::new(ChoiceKey::Merge, "Try it again"),
        ];
        let (what, why) = match event {
            Event::Unrepaired(defect @ Defect::Conflicts(_)) => ("conflicts with later work", defect.cause(base)),
            Event::Unrepaired(defect @ Defect::CheckFailed { .. }) => {
                choices.push(Choice::new(ChoiceKey::LandUnchecked, "Revert although the check fails"));
                ("fails the check", defect.explain(base))
            }
            Event::Unrepaired(defect) => ("was refused", defect.explain(base)),
            Event::Obstructed(obstacle) => ("cannot land now", obstacle.to_string()),
            _ => ("waits for your word", revert.summary.clone()),
        };
        choices.push(Choice::new(ChoiceKey::AlreadyLanded, "Change nothing: I have reverted it myself"));
        let text = format!("The revert {what}, and has not changed {base}:\n\n{}", fenced("", &why));
        let request = NewRequest::for_person(Subject::Landing(revert.id), MemberId::TELEPATHY, &revert.title, &text);
        self.ask(&NewRequest { choices: &choices, ..request }).map(drop)
    }
}

/// From the commit that landed if there is one, since the change may have been merged into other names and lines.
fn reversed(Review { id, changes, landing, .. }: Review) -> Changes {
    let subject = changes.message.lines().next().unwrap_or_default();
    let (start, tree, what) = match landing {
        Some(Landing { commit: Some(new), from: Some(old), .. }) => (new.clone(), old, format!("commit {new}")),
        _ => (changes.tree.clone(), changes.start.clone(), id.to_string()),
    };
    let reverse = |file: &ReviewFile| ReviewFile {
        path: file.old_path.clone().unwrap_or_else(|| file.path.clone()),
        old_path: file.old_path.as_ref().map(|_| file.path.clone()),
        added: file.removed,
        removed: file.added,
        old_blob: file.blob.clone(),
        blob: file.old_blob.clone(),
        mode_change: None,
        in_plan: true,
        ..file.clone()
    };
    Changes {
        message: format!("Revert \"{subject}\"\n\nThis reverts {what}."),
        files: changes.authors_files().map(reverse).collect(),
        snapshot: tree.clone(),
        start,
        tree,
        head: None,
        is_from_base: false,
        untouched: Vec::new(),
        unshown: Vec::new(),
        test_changes: None,
        ..changes
    }
}
