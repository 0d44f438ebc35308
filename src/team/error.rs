//! What can go wrong: a stable code, what happened, and the next step.

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// The memory item as it is now, after a version conflict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Box<super::memory::Item>>,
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
            NameTaken | KeyTaken | LeadTaken | ClaimTaken => 54,
            NotAllowed | WrongState | Unattended | RequestClosed | SessionChanged | VerbatimForward => 55,
            TooManyItems => 56,
        }
    }

    /// Every error names its next step, so there is no way to make one without a hint.
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: hint.into(), item: None }
    }
}

impl Error {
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
