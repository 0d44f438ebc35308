//! What can be selected on the Board.

use super::{State, View};
use crate::console::workers::{Snapshot, TaskGroup};
use crate::team::memory::item::Item;
use crate::team::work::board::{Blocker, Decision};
use crate::team::work::claim::Claim;
use crate::team::work::landing::QueueEntry;
use crate::team::work::task::Task;

#[derive(Clone, Copy)]
pub enum BoardRow<'a> {
    Queued(&'a QueueEntry),
    Task(&'a Task),
    /// Stands for the tasks of a group that are not loaded.
    MoreTasks(&'a TaskGroup),
    Blocker(&'a Blocker),
    /// One of the person's decisions, as memory has it.
    Remembered(&'a Item),
    Decision(&'a Decision),
    /// Stands for the decisions that are not loaded.
    OlderDecisions,
    Claim(&'a Claim),
}

impl<'a> BoardRow<'a> {
    pub fn all(snapshot: &'a Snapshot) -> Vec<Self> {
        let mut rows = Vec::from_iter(snapshot.tasks.landing_queue.iter().map(Self::Queued));
        for group in &snapshot.tasks.groups {
            rows.extend(group.tasks.iter().map(Self::Task));
            if group.count > group.tasks.len() {
                rows.push(Self::MoreTasks(group));
            }
        }
        rows.extend(snapshot.board.blockers.iter().map(Self::Blocker));
        rows.extend(snapshot.remembered_decisions().map(Self::Remembered));
        rows.extend(snapshot.board.decisions.iter().map(Self::Decision));
        rows.extend(snapshot.has_older_decisions.then_some(Self::OlderDecisions));
        rows.extend(snapshot.claims.iter().map(Self::Claim));
        rows
    }

    /// Whether both are rows for the same thing, in two snapshots.
    pub fn is_same_as(self, other: BoardRow<'_>) -> bool {
        match (self, other) {
            (Self::Queued(one), BoardRow::Queued(other)) => one.review == other.review,
            (Self::Task(one), BoardRow::Task(other)) => one.id == other.id,
            (Self::MoreTasks(one), BoardRow::MoreTasks(other)) => {
                (one.state, one.tasks.len()) == (other.state, other.tasks.len())
            }
            (Self::Blocker(one), BoardRow::Blocker(other)) => one.id == other.id,
            (Self::Remembered(one), BoardRow::Remembered(other)) => one.id == other.id,
            (Self::Decision(one), BoardRow::Decision(other)) => one.what == other.what,
            (Self::Claim(one), BoardRow::Claim(other)) => (&one.path, &one.checkout) == (&other.path, &other.checkout),
            _ => false,
        }
    }
}

impl State {
    pub fn board_rows(&self) -> Vec<BoardRow<'_>> {
        BoardRow::all(&self.snapshot)
    }

    pub fn selected_board_row(&self) -> Option<BoardRow<'_>> {
        if self.view != View::Board {
            return None;
        }
        self.board_rows().get(self.selection.row).copied()
    }

    pub fn selected_task(&self) -> Option<&Task> {
        match self.selected_board_row()? {
            BoardRow::Task(task) => Some(task),
            _ => None,
        }
    }
}
