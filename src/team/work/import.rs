//! Tasks from elsewhere, on their way to the Board.

use super::issue::{Issue, MOST_ISSUES};
use super::task::{TaskSpec, listed};
use crate::team::id::TaskId;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq)]
pub struct ImportEntry {
    /// Stays the same from one import to the next. No two tasks have the same.
    pub source: String,
    /// For messages, such as `line 12`.
    pub place: String,
    pub spec: TaskSpec,
    /// The entries of its own list that it comes after. A preview adds their ids to `spec`.
    pub after_sources: Vec<String>,
    pub owner: Option<String>,
    pub issue: Option<Issue>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImportOrigin {
    Checklist,
    Issues { has_labels: bool, is_cut_short: bool },
}

impl ImportOrigin {
    /// What to say if the source had more than could be read.
    pub fn limit_note(self) -> Option<String> {
        matches!(self, Self::Issues { is_cut_short: true, .. })
            .then(|| format!("stopped at {MOST_ISSUES} issues: narrow them with a label"))
    }

    const fn nothing_found(self) -> &'static str {
        match self {
            Self::Checklist => "There is no open box to add, such as `- [ ] Rotate keys`",
            Self::Issues { has_labels: false, .. } => "There is no open issue",
            Self::Issues { has_labels: true, .. } => {
                "No open issue has every label given. Quote a label that has spaces"
            }
        }
    }
}

/// What an import would add, given the tasks that are on the Board now.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportPreview {
    pub origin: ImportOrigin,
    /// An `after` of this id or higher means a candidate, and is renumbered with it if other tasks are added first.
    pub next_id: TaskId,
    /// The entries that no earlier import has added.
    pub candidates: Vec<Candidate>,
    /// The tasks that earlier imports made of the other entries.
    pub imported: Vec<TaskId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub entry: ImportEntry,
    /// The id that it gets if the list is added as it is.
    pub id: TaskId,
}

impl ImportPreview {
    /// Sums up the import, once it has `added` these tasks.
    pub fn outcome(&self, added: &[TaskId]) -> String {
        let before = match self.imported.len() {
            0 if self.candidates.is_empty() => return self.origin.nothing_found().to_owned(),
            0 => String::new(),
            1 => "; 1 was imported before".to_owned(),
            count => format!("; {count} were imported before"),
        };
        let limit = self.origin.limit_note().map(|note| format!("; {note}")).unwrap_or_default();
        match added {
            [] => format!("Added nothing{before}{limit}"),
            _ => format!("Added {}: {}{before}{limit}", counted(added.len(), "task"), listed(added)),
        }
    }
}
