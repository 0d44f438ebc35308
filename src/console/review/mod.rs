//! The one surface on which every kind of request is read and answered.
//!
//! `draw` lays a request out and reports the [`Page`] that it showed. The keys act on that report,
//! so an answer can depend on what was really on screen.

pub mod answers;
pub mod comments;
mod draw;
pub mod form;
mod heading;
mod held_key;
mod page;
mod queue;
mod scope;
pub mod selection;

pub use draw::{draw, hints};
pub use held_key::HeldKey;
pub use page::{Page, Position};
pub use queue::Queue;

use super::state::{State, View};
use super::workers::Detail;

/// The selected request, once it has loaded.
pub fn on_screen(state: &State) -> Option<&Detail> {
    let detail = state.snapshot.detail.as_ref()?;
    (state.view == View::Needs && Some(detail.request.id) == state.queue.selected).then_some(detail)
}
