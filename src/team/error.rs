//! What can go wrong: a stable code, what happened, and the next step.

use serde::Serialize;

use crate::team::memory::item::Item;
use crate::team::next_step::NextStep;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Advice that holds for every front end, so it names no command, tool or key.
    pub hint: String,
    pub next: Option<NextStep>,
    /// The memory item as it is now, after a version conflict.
    pub item: Option<Box<Item>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    System,
    NoMailbox,
    MailboxTooNew,
    MailboxDamaged,
    MailboxReadOnly,
    MailboxReplaced,
    MailboxBusy,
    DiskFull,

    BadInput,
    BadName,
    EmptyText,
    TooLarge,
    BinaryData,
    NoIdentity,
    SecretLike,

    Disabled,

    VersionConflict,

    NoSuchMember,
    NoSuchItem,

    Ambiguous,

    NameTaken,
    KeyTaken,
    LeadTaken,
    ClaimTaken,
    TaskTaken,

    NotAllowed,
    WrongState,
    Unattended,
    RequestClosed,
    SessionChanged,
    VerbatimForward,
    TooManyItems,
}

impl Code {
    pub const fn exit(self) -> u8 {
        use Code::*;
        match self {
            System | NoMailbox | MailboxTooNew | MailboxDamaged | MailboxReadOnly | MailboxReplaced | MailboxBusy
            | DiskFull => 1,
            BadInput | BadName | EmptyText | TooLarge | BinaryData | NoIdentity | SecretLike => 2,
            Disabled => 50,
            VersionConflict => 51,
            NoSuchMember | NoSuchItem => 52,
            Ambiguous => 53,
            NameTaken | KeyTaken | LeadTaken | ClaimTaken | TaskTaken => 54,
            NotAllowed | WrongState | Unattended | RequestClosed | SessionChanged | VerbatimForward => 55,
            TooManyItems => 56,
        }
    }

    /// The machine or the mailbox failed, as opposed to a rule refusing what was asked.
    pub const fn is_system_failure(self) -> bool {
        self.exit() == Self::System.exit()
    }

    /// Every error says what to do, so there is no way to make one without a hint or a next step.
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: hint.into(), next: None, item: None }
    }

    pub fn with_step(self, message: impl Into<String>, next: NextStep) -> Error {
        self.error(message, "").then(next)
    }
}

impl Error {
    pub fn then(self, next: NextStep) -> Self {
        Self { next: Some(next), ..self }
    }

    /// The hint, followed by a front end's words for the next step.
    pub fn hint_with(&self, step: Option<&str>) -> String {
        format!("{} {}", self.hint, step.unwrap_or_default()).trim().to_owned()
    }

    /// Says where in a longer input the fault is.
    pub fn at(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub fn not_one_of(word: &str, known: &[&str]) -> Self {
        let word = crate::text::truncate(word, 40);
        Code::BadInput.error(format!("\"{word}\" is not one of: {}", known.join(", ")), "Use one of those words.")
    }

    /// A failed call to the operating system, while `doing` something.
    pub fn io(doing: impl std::fmt::Display, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let (code, hint) = match cause.kind() {
            StorageFull | QuotaExceeded => (Code::DiskFull, "Free some disk space and try again."),
            PermissionDenied | ReadOnlyFilesystem => (Code::System, "Check its permissions and try again."),
            _ => (Code::System, "Fix that and try again."),
        };
        code.error(format!("could not {doing}: {cause}"), hint)
    }
}

/// Says what an I/O call was for when it fails.
pub trait Context<T> {
    fn context(self, what: impl std::fmt::Display) -> Result<T>;
}

impl<T> Context<T> for std::io::Result<T> {
    fn context(self, what: impl std::fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::io(what, &cause))
    }
}
