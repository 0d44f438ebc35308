//! What people and agents type at the command line.

mod help;
mod input;
mod ordinary_input;
