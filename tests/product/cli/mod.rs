//! What people and agents type at the command line.

mod arguments;
mod help;
mod input;
