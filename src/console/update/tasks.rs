//! Acting on the Board's tasks.

use super::{Effects, actions, command, navigation};
use crate::console::keymap::Action;
use crate::console::state::{BoardRow, Overlay, Pane, Picker, PromptKind, State};
use crate::console::workers::{Command, TaskChange};
use crate::team::error::{Code, Result};
use crate::team::id::TaskId;
use crate::team::work::import::ImportPreview;
use crate::team::work::task::{Direction, Task};
use crate::team::work::task_syntax;

pub fn act(state: &mut State, action: Action) -> Effects {
    if action == Action::AddTask {
        let title = format!("Add a task: {}; details on later lines", task_syntax::SYNTAX);
        actions::prompt(state, &title, "", PromptKind::AddTask);
        return Vec::new();
    }
    let Some(task) = changeable(state) else { return Vec::new() };
    match action {
        Action::AssignTask => {
            let title = format!("Give {} to (no name puts it back in the queue)", task.id);
            actions::prompt(state, &title, "", PromptKind::AssignTask(task.id));
        }
        Action::DropTask => {
            let owner = task.owner.as_ref().map(|owner| format!(" {owner} is told.")).unwrap_or_default();
            let question =
                format!("Drop {}?{owner} If other tasks wait for it, you are asked about them.", task.label());
            state.overlay = Some(Overlay::Confirm { question, command: Command::Task(TaskChange::Drop(task.id)) });
        }
        Action::TaskEarlier => return command(Command::Task(TaskChange::Move(task.id, Direction::Earlier))),
        Action::TaskLater => {
            // Loads more of the group, so that the task stays in the list after the move.
            if let Some(BoardRow::MoreTasks(_)) = state.board_rows().get(state.selection.row + 1) {
                state.task_limits.raise(task.state);
            }
            return command(Command::Task(TaskChange::Move(task.id, Direction::Later)));
        }
        _ => {}
    }
    Vec::new()
}

pub fn edit(state: &mut State) {
    let Some(task) = changeable(state) else { return };
    let title = format!("Edit {}: title // role ROLE, after IDS; details on later lines", task.id);
    actions::prompt(state, &title, &task_syntax::write(&task), PromptKind::EditTask(task.id));
}

/// Goes to the request that the task waits for, or else to its details.
pub fn open(state: &mut State) {
    let request = state.selected_task().and_then(|task| state.snapshot.request_blocking(task));
    if let Some(request) = request.map(|request| request.id) {
        navigation::show_request(state, request);
    }
    state.pane = Pane::Main;
}

pub fn preview_import(state: &mut State, backlog: ImportPreview) {
    if backlog.candidates.is_empty() {
        state.toast_info(backlog.outcome(&[]));
    } else if state.is_busy() {
        state.toast_info("Nothing was imported, since you had gone on to something else");
    } else {
        state.overlay = Some(Overlay::Pick(Picker::import(backlog)));
    }
}

pub fn edited(id: TaskId, text: &str) -> Result<Command> {
    match task_syntax::parse(text)? {
        (spec, None) => Ok(Command::Task(TaskChange::Edit(id, spec))),
        (_, Some(_)) => {
            Err(Code::BadInput.error("an edit does not change the owner", "Leave it out, and assign the task."))
        }
    }
}

fn changeable(state: &mut State) -> Option<Task> {
    match state.selected_task().cloned() {
        Some(task) if !task.state.is_finished() => return Some(task),
        Some(task) => state.toast_info(format!("{} is {}", task.id, task.state.label())),
        None => state.toast_info("Select a task first"),
    }
    None
}
