//! Pieces that the views are built from. They know styles and cells, and nothing of the team.

mod ascii;
mod field;
mod layout_cache;
mod markdown;
mod rows;
mod table;

pub use ascii::to_ascii;
pub use field::FieldRows;
pub use layout_cache::LayoutCache;
pub use rows::{Row, fit, hang, highlight, row_width, spread};
