//! Pieces that the views are built from. They know styles and cells, and nothing of the team.

mod field;
mod rows;
mod typesetter;

pub use field::FieldRows;
pub use rows::{Row, fit, hang, row_width, spread};
pub use typesetter::Typesetter;
