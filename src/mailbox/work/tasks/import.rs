//! Adds a backlog in one transaction, so that nobody is offered a task until the whole list is in.

use std::collections::HashMap;

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, TaskId};
use crate::team::work::import::{Candidate, ImportEntry, ImportOrigin, ImportPreview};
use crate::team::work::task::{Task, listed};
use crate::text::counted;

impl Mailbox {
    /// Changes nothing.
    pub fn preview_import(&self, origin: ImportOrigin, entries: Vec<ImportEntry>) -> Result<ImportPreview> {
        self.read_transaction(|| {
            let next_id: TaskId = self.value("SELECT coalesce(max(id), 0) + 1 FROM tasks", ())?;
            let mut backlog = ImportPreview { origin, next_id, candidates: Vec::new(), imported: Vec::new() };
            let mut end = next_id;
            let mut ids = HashMap::new();
            for entry in entries {
                if let Some(task) = self.task_from(&entry)? {
                    ids.insert(entry.source, task);
                    backlog.imported.push(task);
                } else {
                    ids.insert(entry.source.clone(), end);
                    backlog.candidates.push(Candidate { entry, id: end });
                    end.0 += 1;
                }
            }
            for Candidate { entry, .. } in &mut backlog.candidates {
                if let Some(missing) = entry.spec.after.iter().find(|id| **id >= next_id) {
                    let hint =
                        "Use the id of a task on the Board. In a checklist, a bare number means one of its boxes.";
                    return Err(Code::NoSuchItem.error(format!("there is no {missing}"), hint).at(&entry.place));
                }
                entry.spec.after.extend(entry.after_sources.iter().filter_map(|source| ids.get(source)));
                entry.spec.check().map_err(|error| error.at(&entry.place))?;
            }
            Ok(backlog)
        })
    }

    /// What an entry has become, by this import or an earlier one.
    pub fn imported_task(&self, entry: &ImportEntry) -> Result<Task> {
        self.task(self.value("SELECT id FROM tasks WHERE source = ?", [&entry.source])?)
    }

    fn task_from(&self, entry: &ImportEntry) -> Result<Option<TaskId>> {
        self.maybe("SELECT id FROM tasks WHERE source = ?", [&entry.source])
    }
}

impl Agent<'_> {
    pub fn import_tasks(&self, backlog: &ImportPreview) -> Result<Vec<TaskId>> {
        self.write(|tx| {
            tx.check_not_stopped(self.id, "new tasks are refused")?;
            // Anyone can write an issue, so only the person puts one before autopilot.
            let is_endorsed = backlog.origin == ImportOrigin::Checklist && self.may_endorse()?;
            tx.import_tasks(self.id, backlog, is_endorsed)
        })
    }
}

impl Person<'_> {
    pub fn import_tasks(&self, backlog: &ImportPreview) -> Result<Vec<TaskId>> {
        self.write(|tx| tx.import_tasks(MemberId::PERSON, backlog, true))
    }
}

impl Tx<'_> {
    /// Returns the tasks that it added.
    fn import_tasks(&self, by: MemberId, backlog: &ImportPreview, is_endorsed: bool) -> Result<Vec<TaskId>> {
        let mut added = Vec::new();
        let mut real_ids = HashMap::new();
        for Candidate { entry, id: previewed } in &backlog.candidates {
            // Someone else may have imported it since the preview.
            let id = match self.task_from(entry)? {
                Some(id) => id,
                None => {
                    let id = self.insert_task(by, &entry.spec, is_endorsed)?;
                    let issue = entry.issue.as_ref().map(Json);
                    self.run("UPDATE tasks SET source = ?, issue = ? WHERE id = ?", (&entry.source, issue, id))?;
                    added.push((id, entry));
                    id
                }
            };
            real_ids.insert(*previewed, id);
        }
        if added.is_empty() {
            return Ok(Vec::new());
        }
        // Nothing waits for an entry that was left out.
        let real_id = |id: &TaskId| if *id < backlog.next_id { Some(*id) } else { real_ids.get(id).copied() };
        let ids: Vec<TaskId> = added.iter().map(|(id, _)| *id).collect();
        self.post(Post::status(by, &format!("imported {}: {}", counted(ids.len(), "task"), listed(&ids))))?;
        for (id, entry) in added {
            let after: Vec<TaskId> = entry.spec.after.iter().filter_map(real_id).collect();
            self.queue_imported(by, id, &after, entry.owner.as_deref()).map_err(|error| error.at(&entry.place))?;
        }
        self.run_due_timers()?;
        Ok(ids)
    }

    fn queue_imported(&self, by: MemberId, id: TaskId, after: &[TaskId], owner: Option<&str>) -> Result<()> {
        self.link_task(id, after, &[])?;
        self.requeue(id)?;
        owner.map_or(Ok(()), |name| self.give_task(by, &self.task(id)?, Some(self.find_owner(name)?)))
    }
}
