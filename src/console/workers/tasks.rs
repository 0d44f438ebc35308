//! The tasks that the console shows, and the person's changes to them.

use std::collections::BTreeMap;

use crate::mailbox::Person;
use crate::team::error::Result;
use crate::team::id::{MemberId, TaskId};
use crate::team::work::import::ImportPreview;
use crate::team::work::landing::QueueEntry;
use crate::team::work::task::{Direction, Task, TaskSpec, TaskState};

/// The Board's order: what is nearest to done and not yet done comes first.
const STATES: [TaskState; TaskState::ALL.len()] = [
    TaskState::Accepted,
    TaskState::InReview,
    TaskState::Doing,
    TaskState::Ready,
    TaskState::Blocked,
    TaskState::Done,
    TaskState::Dropped,
];

/// How many tasks of each state to load, so that a long queue costs no more than a short one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskLimits {
    raised: BTreeMap<TaskState, usize>,
    /// A task to load wherever it is in its group.
    pub also: Option<TaskId>,
}

impl TaskLimits {
    fn of(&self, state: TaskState) -> usize {
        self.raised.get(&state).copied().unwrap_or(if state.is_finished() { 3 } else { 12 })
    }

    pub fn raise(&mut self, state: TaskState) {
        self.raised.insert(state, self.of(state).saturating_mul(4));
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tasks {
    /// The states that have a task.
    pub groups: Vec<TaskGroup>,
    pub landing_queue: Vec<QueueEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskGroup {
    pub state: TaskState,
    pub count: usize,
    /// The first of them.
    pub tasks: Vec<Task>,
}

impl Tasks {
    pub fn load(person: Person<'_>, limits: &TaskLimits) -> Result<Self> {
        let counts = person.task_counts()?;
        let also = limits.also.and_then(|id| person.task(id).ok());
        let mut loaded = Self { groups: Vec::new(), landing_queue: person.landing_queue()? };
        for state in STATES {
            if let Some(&count) = counts.get(&state) {
                let mut tasks = person.tasks_in(state, limits.of(state))?;
                if let Some(also) = &also
                    && also.state == state
                    && tasks.iter().all(|task| task.id != also.id)
                {
                    tasks.push(also.clone());
                }
                loaded.groups.push(TaskGroup { state, count, tasks });
            }
        }
        Ok(loaded)
    }

    /// The first of the member's blocked tasks that is loaded.
    pub fn blocked_of(&self, member: MemberId) -> Option<&Task> {
        let blocked = self.groups.iter().find(|group| group.state == TaskState::Blocked)?;
        blocked.tasks.iter().find(|task| task.owner_id() == Some(member))
    }

    pub fn queue_entry_of(&self, task: &Task) -> Option<&QueueEntry> {
        self.landing_queue.iter().find(|entry| Some(entry.review) == task.review)
    }

    /// The first of the member's work that is being checked or landed.
    pub fn queue_entry_by(&self, member: MemberId) -> Option<&QueueEntry> {
        self.landing_queue.iter().find(|entry| entry.author.id == member)
    }

    /// How many are done, and how many there are. A dropped task is neither.
    pub fn progress(&self) -> (usize, usize) {
        let count = |wanted: fn(TaskState) -> bool| {
            self.groups.iter().filter(|group| wanted(group.state)).map(|group| group.count).sum()
        };
        (count(|state| state == TaskState::Done), count(|state| state != TaskState::Dropped))
    }

    /// Among those that are loaded.
    pub fn find(&self, id: TaskId) -> Option<&Task> {
        self.groups.iter().flat_map(|group| &group.tasks).find(|task| task.id == id)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TaskChange {
    /// With its owner, if it has one.
    Add(TaskSpec, Option<String>),
    Import(ImportPreview),
    Edit(TaskId, TaskSpec),
    Assign(TaskId, Option<String>),
    Move(TaskId, Direction),
    Drop(TaskId),
}

impl TaskChange {
    /// Returns what to tell the person.
    pub fn execute(&self, person: Person<'_>) -> Result<String> {
        match self {
            Self::Add(spec, owner) => {
                person.add_task(spec, owner.as_deref()).map(|task| format!("Added {}", task.label()))
            }
            Self::Import(backlog) => person.import_tasks(backlog).map(|added| backlog.outcome(&added)),
            Self::Edit(id, spec) => person.edit_task(*id, spec).map(|()| format!("Saved {id}")),
            Self::Assign(id, Some(name)) => {
                // A handover is a job, which tells how it ended.
                let is_handover = person.assign_task(*id, Some(name))?;
                Ok(if is_handover { String::new() } else { format!("Gave {id} to {name}") })
            }
            Self::Assign(id, None) => person.assign_task(*id, None).map(|_| format!("Put {id} back in the queue")),
            Self::Move(id, direction) => person.move_task(*id, *direction).map(|()| String::new()),
            Self::Drop(id) => person.drop_task(*id).map(|()| format!("Dropped {id}")),
        }
    }
}
