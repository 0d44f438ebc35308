//! What a call answers, in words and as JSON, before any of it is written out.

use serde::Serialize;
use serde_json::{Map, Value};

use super::wording;
use crate::mailbox::{Agent, Mailbox, UnreadBatch};
use crate::services::phrasing::Phrasing;
use crate::team::error::{Error, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::{Budget, Message};
use crate::team::next_step::Guidance;
use crate::text::{clip_bytes, defuse};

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
    /// Messages that the reply gives in words of its own. They were read in the same transaction as those words.
    Messages(MemberId, Vec<MessageId>),
}

/// Part of a reply, which is put into words only once the front end is known.
enum Line {
    Guidance(Guidance),
    /// `message` has only as much of its text as can be printed, and `whole_bytes` is how much there was.
    Message {
        message: Box<Message>,
        whole_bytes: usize,
        reader: Option<MemberId>,
        max_bytes: usize,
    },
}

#[derive(Default)]
pub struct Reply {
    lines: Vec<Line>,
    fields: Map<String, Value>,
    pub outcome: Outcome,
    pub receipt: Option<Receipt>,
}

/// An agent may start on its work the moment that it hears of it, so how its checkout stands is recorded first.
pub fn before_answering(mailbox: &Mailbox) {
    // What the call did is done, and must be said. A start that stays pending is tried at the next call.
    let _ = crate::services::work::record_starts(mailbox);
}

impl Reply {
    pub fn new(line: impl Into<Guidance>) -> Self {
        Self::default().line(line)
    }

    /// Starts a reply that gives a verdict, with the unread `answers` about it, which would otherwise come later and
    /// seem to undo it. The newest is left out if the rest of the reply `restates_newest`.
    pub fn after_answers(reader: MemberId, answers: &[Message], restates_newest: bool) -> Self {
        let printed = match answers.split_last() {
            Some((_, earlier)) if restates_newest => earlier,
            _ => answers,
        };
        let max_bytes = Budget::CALL.bytes / printed.len().max(1);
        let reply = Self::default().messages(printed, Some(reader), max_bytes).receipt(Receipt::of(reader, answers));
        if printed.is_empty() { reply } else { reply.with("messages", wording::messages_json(printed, Some(reader))) }
    }

    /// An empty line is left out.
    pub fn line(mut self, line: impl Into<Guidance>) -> Self {
        let line = line.into();
        if line != Guidance::default() {
            self.lines.push(Line::Guidance(line));
        }
        self
    }

    pub fn lines(self, lines: impl IntoIterator<Item = impl Into<Guidance>>) -> Self {
        lines.into_iter().fold(self, Self::line)
    }

    /// Adds messages for `reader`, each cut to about `max_bytes`.
    pub fn messages(mut self, messages: &[Message], reader: Option<MemberId>, max_bytes: usize) -> Self {
        for message in messages {
            let head = Message { text: clip_bytes(&message.text, max_bytes).to_owned(), ..message.clone() };
            self.lines.push(Line::Message {
                message: Box::new(head),
                whole_bytes: message.text.len(),
                reader,
                max_bytes,
            });
        }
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
    pub fn notes(mut self, notes: impl IntoIterator<Item = impl Into<Guidance>>) -> Self {
        let notes: Vec<Guidance> = notes.into_iter().map(Into::into).collect();
        if let Value::Array(field) = self.fields.entry("notes").or_insert_with(|| Value::Array(Vec::new())) {
            // Only the CLI prints JSON.
            let worded = notes.iter().map(|note| Phrasing::Commands.guidance(note));
            field.extend(worded.filter(|note| !note.is_empty()).map(Value::from));
        }
        self.lines(notes)
    }

    /// Adds Health's hint for the caller, if it has one.
    pub fn hinted(self, agent: Agent<'_>) -> Self {
        // What the call did is done, so a failure to look must not fail it.
        let hint = agent.hint().ok().flatten();
        self.notes(hint.map(|hint| Guidance { text: format!("Hint: {}", hint.text), ..hint }))
    }

    pub fn outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub fn receipt(self, receipt: Receipt) -> Self {
        Self { receipt: Some(receipt), ..self }
    }

    /// The messages that this reply hands over.
    pub fn delivered(&self) -> Vec<MessageId> {
        match &self.receipt {
            Some(Receipt::Mail(_, batch)) => batch.messages.iter().map(|message| message.id).collect(),
            Some(Receipt::Messages(_, messages)) => messages.clone(),
            None => Vec::new(),
        }
    }

    /// This reply, followed by another's lines and fields.
    pub fn and(mut self, mut other: Self) -> Self {
        if let (Some(Value::Array(notes)), Some(Value::Array(more))) =
            (self.fields.get_mut("notes"), other.fields.get_mut("notes"))
        {
            more.splice(..0, notes.drain(..));
        }
        self.fields.extend(other.fields);
        self.lines.extend(other.lines);
        self
    }

    pub fn text(&self, phrasing: Phrasing) -> String {
        let lines = self.lines.iter().map(|line| match line {
            Line::Guidance(guidance) => phrasing.guidance(guidance),
            Line::Message { message, whole_bytes, reader, max_bytes } => {
                wording::message_head(message, *whole_bytes, *reader, *max_bytes, phrasing)
            }
        });
        defuse(&lines.collect::<Vec<_>>().join("\n")).into_owned()
    }

    pub fn json(&self) -> Value {
        Value::Object([("ok".to_owned(), true.into())].into_iter().chain(self.fields.clone()).collect())
    }
}

impl Receipt {
    pub fn of(member: MemberId, messages: &[Message]) -> Self {
        Self::Messages(member, messages.iter().map(|message| message.id).collect())
    }

    pub fn confirm(self, mailbox: &Mailbox) -> Result<()> {
        match self {
            Self::Mail(member, batch) => mailbox.agent(member)?.mark_read(batch),
            Self::Messages(member, messages) => mailbox.agent(member)?.mark_messages_read(&messages),
        }
    }
}

pub fn failure_json(error: &Error) -> Value {
    let reply = Reply::default()
        .with("ok", false)
        .with("code", error.code)
        .with("message", &error.message)
        .with("hint", Phrasing::Commands.hint(error));
    match &error.item {
        Some(item) => reply.with("item", item).json(),
        None => reply.json(),
    }
}

pub fn failure_text(error: &Error, phrasing: Phrasing) -> String {
    format!("error: {}\n{}", crate::text::one_line(&error.message), defuse(&phrasing.hint(error)))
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
