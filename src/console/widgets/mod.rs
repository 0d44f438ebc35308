//! Pieces that the views are built from. They know styles and cells, and nothing of the team.

mod ascii;
mod columns;
pub mod diff;
mod field;
mod layout_cache;
mod line;
mod markdown;
mod rows;

pub use ascii::to_ascii;
pub use columns::{Column, align};
pub use field::FieldRows;
pub use layout_cache::LayoutCache;
pub use line::Line;
pub use rows::{Row, fit, highlight, justify, row_width, wrap_indented, wrap_row};
