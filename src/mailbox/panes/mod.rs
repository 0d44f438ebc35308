//! Members that live in a terminal pane, and their mail.

pub mod attachments;
pub mod mail;
