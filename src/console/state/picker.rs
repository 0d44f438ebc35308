//! A list in which the person picks lines, and then confirms them together.

use crate::console::workers::{Command, TaskChange};
use crate::services::worktrees::Finished;
use crate::team::work::import::{Candidate, ImportPreview};
use crate::team::work::removal::Removal;
use crate::text::counted;

pub struct Picker {
    pub title: &'static str,
    /// Said above the lines, after how many are picked.
    pub note: String,
    pub lines: Vec<PickerLine>,
    /// Among [`Self::rows`].
    pub cursor: usize,
    pub subject: PickerSubject,
}

pub struct PickerLine {
    pub text: String,
    /// Shown at the right.
    pub facts: String,
    /// Shown under it. The cursor stops on each, so that any number can be read.
    pub details: Vec<String>,
    pub is_picked: bool,
}

/// What the lines stand for, in their order.
pub enum PickerSubject {
    Import(ImportPreview),
    Clean(Vec<Removal>),
}

impl Picker {
    pub fn import(backlog: ImportPreview) -> Self {
        let imported = backlog.imported.len();
        let left_out =
            (imported > 0).then(|| format!("{} from an earlier import not listed", counted(imported, "task")));
        let note = Vec::from_iter(backlog.origin.limit_note().into_iter().chain(left_out)).join(" · ");
        let lines = backlog.candidates.iter().map(task_line).collect();
        Self { title: "Import tasks", note, lines, cursor: 0, subject: PickerSubject::Import(backlog) }
    }

    pub fn clean(found: Vec<Finished>) -> Self {
        let (lines, removals) = found.into_iter().map(removal_line).unzip();
        let note = "those picked are deleted for good".to_owned();
        Self { title: "Remove finished work", note, lines, cursor: 0, subject: PickerSubject::Clean(removals) }
    }

    /// The index of each line, alone and then with each of its details.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Option<&String>)> {
        self.lines.iter().enumerate().flat_map(|(index, line)| {
            std::iter::once(None).chain(line.details.iter().map(Some)).map(move |detail| (index, detail))
        })
    }

    /// Moves on, so that a run of lines takes one key each.
    pub fn toggle(&mut self) {
        let Some((current, _)) = self.rows().nth(self.cursor) else { return };
        self.lines[current].is_picked ^= true;
        let next = self.rows().position(|(index, _)| index > current);
        self.cursor = next.unwrap_or(self.cursor);
    }

    pub fn toggle_all(&mut self) {
        let is_picked = self.picked_count() < self.lines.len();
        self.lines.iter_mut().for_each(|line| line.is_picked = is_picked);
    }

    pub fn picked_count(&self) -> usize {
        self.lines.iter().filter(|line| line.is_picked).count()
    }

    pub fn command(&self) -> Command {
        match &self.subject {
            PickerSubject::Clean(removals) => Command::Clean(self.picked(removals)),
            PickerSubject::Import(backlog) => Command::Task(TaskChange::Import(ImportPreview {
                candidates: self.picked(&backlog.candidates),
                imported: backlog.imported.clone(),
                next_id: backlog.next_id,
                origin: backlog.origin,
            })),
        }
    }

    fn picked<T: Clone>(&self, items: &[T]) -> Vec<T> {
        items.iter().zip(&self.lines).filter(|(_, line)| line.is_picked).map(|(item, _)| item.clone()).collect()
    }
}

fn task_line(Candidate { entry, id }: &Candidate) -> PickerLine {
    let spec = &entry.spec;
    let facts = [
        entry.owner.as_ref().map(|owner| format!("for {owner}")),
        spec.role.as_ref().map(|role| format!("role {role}")),
        (!spec.after.is_empty()).then(|| format!("after {}", crate::text::first_few(&spec.after, 2))),
        match &entry.issue {
            Some(issue) => Some(format!("by {}", issue.author)),
            None => (!spec.details.is_empty()).then(|| "details".to_owned()),
        },
        Some(entry.place.clone()),
    ];
    let unquoted = entry.issue.as_ref().and_then(|issue| issue.unquoted(&spec.title));
    PickerLine {
        text: format!("{id} {}", unquoted.as_ref().unwrap_or(&spec.title)),
        facts: Vec::from_iter(facts.into_iter().flatten()).join(" · "),
        details: Vec::new(),
        is_picked: true,
    }
}

fn removal_line(Finished { removal, size, ignored }: Finished) -> (PickerLine, Removal) {
    let details = ignored.iter().map(|entry| format!("deletes ignored {entry}")).collect();
    (PickerLine { text: removal.to_string(), facts: size, details, is_picked: false }, removal)
}
