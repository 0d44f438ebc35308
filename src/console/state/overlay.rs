//! What can be open over a view: dialogs, pagers and prompts.

use std::path::PathBuf;

use super::{DigestKey, Field, LaunchForm, Picker};
use crate::console::workers::Command;
use crate::team::id::{ItemId, MemberId, MessageId, RequestId, ReviewId, TaskId};
use crate::team::requests::{ChoiceKey, Comment, Revision, Verdict};
use crate::team::time::Time;

pub enum Overlay {
    Prompt(Prompt),
    Palette {
        field: Box<Field>,
        selected: usize,
    },
    Search {
        field: Box<Field>,
        selected: usize,
        /// Enter was pressed on this text.
        is_submitted: bool,
    },
    Launch(Box<LaunchForm>),
    /// With the line that the person has moved to.
    Digest(Option<DigestKey>),
    Report {
        since: Time,
        selected: usize,
    },
    HelpSearch {
        field: Box<Field>,
        scroll: usize,
    },
    /// The known teams, and the mailbox of the one that the person has moved to.
    Teams(Option<PathBuf>),
    Shutdown,
    Confirm {
        question: String,
        command: Command,
    },
    /// A confirmation with options, which takes the marked one.
    Choose {
        title: &'static str,
        question: String,
        choices: Vec<Choice>,
        marked: usize,
    },
    Pick(Picker),
    /// With the question, which says what is unfinished.
    ConfirmQuit(String),
    Pager {
        content: PagerContent,
        scroll: usize,
    },
}

pub struct Choice {
    pub label: &'static str,
    pub command: Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PagerContent {
    Help,
    Message(MessageId),
    Member(MemberId),
    Steps(TaskId),
    Panes,
    Autopilot,
    CheckOutput(ReviewId),
}

/// One question to the person, answered in a text field.
pub struct Prompt {
    pub title: String,
    pub field: Box<Field>,
    pub kind: PromptKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PromptKind {
    Answer(Revision, Verdict, Option<ChoiceKey>),
    Comment(RequestId, Comment),
    /// For the form's question at this index.
    FormWords(Revision, usize),
    CommitMessage(ReviewId),
    SearchReview,
    Emergency,
    Stop(String),
    ClearBlocker(i64),
    Decide,
    Reassign(String),
    AddTask,
    EditTask(TaskId),
    AssignTask(TaskId),
    AddItem,
    /// An item, and its version when it was on screen.
    EditItem(ItemId, u32),
    CloseItem(ItemId, u32),
    HandOver(ItemId),
}
