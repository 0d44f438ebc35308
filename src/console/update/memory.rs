//! Acting on the selected item of Memory.

use super::{Effects, actions, command};
use crate::console::keymap::Action;
use crate::console::state::{Overlay, PromptKind, State};
use crate::console::workers::Command;
use crate::team::memory::item::{Item, scope_name};
use crate::text::headline;

pub fn act(state: &mut State, action: Action) -> Effects {
    if action == Action::AddItem {
        actions::prompt(state, "Add: kind: text // close-when (a note, if you give no kind)", "", PromptKind::AddItem);
    }
    let Some(Item { id, version, author, content, checkout, .. }) = state.selected_item().cloned() else {
        return Vec::new();
    };
    match action {
        Action::Promote => return command(Command::Promote(id)),
        Action::EditItem => {
            let condition = content.close_when.map(|condition| format!(" // {condition}")).unwrap_or_default();
            actions::prompt(
                state,
                &format!("Edit {id}: text // close-when"),
                &(content.text + &condition),
                PromptKind::EditItem(id, version),
            );
        }
        Action::CloseItem => actions::prompt(
            state,
            &format!("Close {id}, with a reason if you like"),
            "",
            PromptKind::CloseItem(id, version),
        ),
        Action::HandOver => {
            let title = format!("Give {author}'s items on {} to", scope_name(checkout.branch.as_deref()));
            actions::prompt(state, &title, "", PromptKind::HandOver(id));
        }
        Action::PurgeItem => {
            let question =
                format!("Erase {id} for good? It cannot be brought back. It says: {}", headline(&content.text));
            state.overlay = Some(Overlay::Confirm { question, command: Command::Purge(id) });
        }
        _ => {}
    }
    Vec::new()
}
