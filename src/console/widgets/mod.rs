//! Pieces that the views are built from. They know styles and cells, and nothing of the team.

mod ascii;
mod field;
mod markdown;
mod rows;
mod table;
mod typesetter;

pub use ascii::to_ascii;
pub use field::FieldRows;
pub use rows::{Row, fit, hang, highlight, row_width, spread};
pub use typesetter::Typesetter;
