//! Code and its changes: a [`Patch`] is laid out once, and the rows on screen get their colours as they are drawn.

mod folds;
mod layout;
mod paint;
mod patch;
mod syntax;
mod words;

pub use folds::Folds;
pub use layout::{Layout, code_rows};
pub use paint::{Excerpt, paint};
pub use patch::{Arrangement, LineKind, Patch, PatchLine};
pub use syntax::{Colours, Highlighter, Syntaxes};
