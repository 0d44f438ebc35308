//! The one surface on which every kind of request is read and answered.
//!
//! `draw` lays a request out and reports the [`Page`] that it showed. The keys act on that report,
//! so an answer can depend on what was really on screen.

pub mod answers;
pub mod comments;
pub mod context;
mod document;
mod draw;
pub mod form;
mod heading;
mod held_key;
mod hints;
pub mod options;
mod page;
mod queue;
pub mod review;
mod scope;
pub mod selection;

pub use draw::draw;
pub use heading::text_has_title;
pub use held_key::HeldKey;
pub use hints::hints;
pub use page::{Page, Position};
pub use queue::{Part, Queue};

use super::state::{Motion, State, View};
use super::workers::RequestDetail;

/// Paging on from the end of a review's summary or file leads to the next file.
pub fn navigate(state: &mut State, motion: Motion) {
    if motion == Motion::Pages(1) && state.queue.is_at_end() && state.queue.reading.part != Part::Plan {
        review::continue_reading(state);
    } else {
        state.queue.navigate(motion);
    }
}

/// The selected request, once it has loaded.
pub fn on_screen(state: &State) -> Option<&RequestDetail> {
    let detail = state.snapshot.detail.as_ref()?;
    (state.view == View::Needs && Some(detail.request.id) == state.queue.selected).then_some(detail)
}
