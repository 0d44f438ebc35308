//! What the team is working on.

pub mod attempt;
pub mod attribution;
pub mod autopilot;
pub mod board;
pub mod check;
pub mod checklist;
pub mod checkout;
pub mod claim;
pub mod handover;
pub mod import;
pub mod issue;
pub mod landing;
pub mod lifecycle;
pub mod oid;
pub mod pull_request;
pub mod removal;
pub mod report;
pub mod review;
pub mod review_markdown;
pub mod scope;
pub mod settings;
pub mod task;
pub mod task_syntax;
pub mod test_changes;
pub mod update;
