//! Members that live in a terminal pane.

pub mod pane;
pub mod screen;
