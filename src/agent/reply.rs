//! What a call answers, in words and as JSON, before any of it is written out.

use serde::Serialize;
use serde_json::{Map, Value};

use super::next_step;
use crate::mailbox::{Agent, Mailbox, UnreadBatch};
use crate::team::error::{Error, Result};
use crate::team::id::{MemberId, MessageId, RequestId};
use crate::team::plan::Plan;
use crate::text::defuse;

/// Ways for a call to end with a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Done,
    /// A check found something wrong.
    Failed,
    TimedOut,
    NotApproved,
    Stop,
    Suggestions,
    /// The exit code of a command that the call ran.
    Child(u8),
}

impl Outcome {
    pub const fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::TimedOut => 3,
            Self::NotApproved => 4,
            Self::Stop => 5,
            Self::Suggestions => 57,
            Self::Child(code) => code,
        }
    }
}

/// What may be marked as read once the reply has been written out.
pub enum Receipt {
    Mail(MemberId, UnreadBatch),
    Message(MemberId, MessageId),
    Answer(MemberId, RequestId),
    Plan(MemberId, Box<Plan>),
}

#[derive(Default)]
pub struct Reply {
    lines: Vec<String>,
    fields: Map<String, Value>,
    pub outcome: Outcome,
    pub receipt: Option<Receipt>,
}

impl Reply {
    pub fn new(line: impl Into<String>) -> Self {
        Self::default().line(line)
    }

    pub fn line(self, line: impl Into<String>) -> Self {
        self.lines([line.into()])
    }

    pub fn lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.lines.extend(lines.into_iter().filter(|line| !line.is_empty()));
        self
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Adds each field of a struct.
    pub fn with_all(mut self, value: impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(value) {
            self.fields.extend(fields);
        }
        self
    }

    /// Lines that JSON callers need too, as `notes`.
    pub fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        let before = self.lines.len();
        self = self.lines(notes);
        if let Value::Array(notes) = self.fields.entry("notes").or_insert_with(|| Value::Array(Vec::new())) {
            notes.extend(self.lines[before..].iter().cloned().map(Value::from));
        }
        self
    }

    /// Adds Health's hint for the caller, if it has one.
    pub fn hinted(self, agent: Agent<'_>) -> Self {
        // What the call did is done, so a failure to look must not fail it.
        self.notes(agent.hint().ok().flatten().map(|hint| format!("Hint: {hint}")))
    }

    pub fn outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub fn receipt(self, receipt: Receipt) -> Self {
        Self { receipt: Some(receipt), ..self }
    }

    /// The newest message that this reply hands over.
    pub fn newest_delivered(&self) -> Option<MessageId> {
        let Some(Receipt::Mail(_, batch)) = &self.receipt else { return None };
        batch.messages.last().map(|message| message.id)
    }

    /// This reply, followed by another's lines and fields.
    pub fn and(mut self, mut other: Self) -> Self {
        if let (Some(Value::Array(notes)), Some(Value::Array(more))) =
            (self.fields.get_mut("notes"), other.fields.get_mut("notes"))
        {
            more.splice(..0, notes.drain(..));
        }
        self.fields.extend(other.fields);
        self.lines(other.lines)
    }

    pub fn text(&self) -> String {
        defuse(&self.lines.join("\n")).into_owned()
    }

    pub fn json(&self) -> Value {
        Value::Object([("ok".to_owned(), true.into())].into_iter().chain(self.fields.clone()).collect())
    }
}

impl Receipt {
    pub fn confirm(self, mailbox: &Mailbox) -> Result<()> {
        match self {
            Self::Mail(member, batch) => mailbox.agent(member)?.mark_read(batch),
            Self::Message(member, message) => mailbox.agent(member)?.mark_message_read(message),
            Self::Plan(member, plan) => mailbox.agent(member)?.mark_plan_read(&plan),
            Self::Answer(member, request) => mailbox.agent(member)?.mark_answer_read(request),
        }
    }
}

pub fn failure_json(error: &Error) -> Value {
    let reply = Reply::default()
        .with("ok", false)
        .with("code", error.code)
        .with("message", &error.message)
        .with("hint", next_step::hint(error));
    match &error.item {
        Some(item) => reply.with("item", item).json(),
        None => reply.json(),
    }
}

pub fn failure_text(error: &Error) -> String {
    format!("error: {}\n{}", crate::text::one_line(&error.message), defuse(&next_step::hint(error)))
}

/// JSON lets some control codes through raw, and a terminal would act on them.
pub fn terminal_safe(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    escaped
}
