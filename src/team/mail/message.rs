//! Entries of the timeline, and mail on its way.

use serde::Serialize;

use crate::team::id::{ItemId, MemberId, MessageId, RequestId};
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::time::Time;
use crate::team::work::update::WorkUpdate;

word_enum! {
    Kind {
        Chat = "chat",
        Plan = "plan",
        Review = "review",
        Question = "question",
        Answer = "answer",
        Status = "status",
        Shutdown = "shutdown",
        Notice = "notice",
        /// What a member said as its turn ended. Only the person sees it.
        LastWords = "last_words",
    }
}

word_enum! {
    /// How far a message has got with one recipient, in order.
    DeliveryState {
        Held = "held",
        Queued = "queued",
        Read = "read",
        Acknowledged = "acknowledged",
    }
}

impl DeliveryState {
    pub const fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::Acknowledged)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub kind: Kind,
    pub from: Who,
    /// Empty for a broadcast.
    pub to: Vec<Who>,
    pub text: String,
    pub at: Time,
    pub reply_to: Option<MessageId>,
    #[serde(rename = "ack")]
    pub wants_ack: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<RequestId>,
    pub deliveries: Vec<Delivery>,
    /// It came from a file, so nothing vouches for its sender and it binds nobody.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    #[serde(skip)]
    pub event: Option<SenderAction>,
    #[serde(skip)]
    pub work: Option<Box<WorkUpdate>>,
    /// What its recipients are to do about it.
    #[serde(skip)]
    pub next: Option<NextStep>,
}

/// What the sender did. The console shows this in place of a text that telepathy wrote for agents.
#[derive(Clone, Debug, PartialEq)]
pub struct SenderAction {
    /// Follows the sender's name, as in `approved pln-001 r1`.
    pub did: String,
    /// The sender's own words.
    pub words: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Delivery {
    #[serde(rename = "name")]
    pub to: Who,
    pub state: DeliveryState,
    /// Named as a recipient, or mentioned in a broadcast.
    #[serde(skip)]
    pub addressed: bool,
    /// The recipient's memory item that waited for this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closes: Option<ItemId>,
}

impl Message {
    /// Whether it goes out in the person's name, but in our words.
    pub fn is_worded_for_person(&self) -> bool {
        let is_ours = self.event.is_some() || self.work.is_some() || matches!(self.kind, Kind::Notice | Kind::Shutdown);
        is_ours && self.from.id == MemberId::PERSON && !self.imported
    }

    pub fn delivery_to(&self, member: MemberId) -> Option<&Delivery> {
        self.deliveries.iter().find(|delivery| delivery.to.id == member)
    }

    /// A direct message is only for its sender and recipients, and not for one while it is held.
    pub fn is_visible_to(&self, reader: Option<MemberId>) -> bool {
        if self.kind == Kind::LastWords {
            return reader == Some(MemberId::PERSON);
        }
        self.to.is_empty()
            || reader.is_some_and(|reader| {
                self.from.id == reader
                    || self.delivery_to(reader).is_some_and(|delivery| delivery.state != DeliveryState::Held)
            })
    }

    /// `ren, mika`, or `all`.
    pub fn audience(&self) -> String {
        let names: Vec<&str> = self.to.iter().map(|who| who.name.as_str()).collect();
        if names.is_empty() { "all".to_owned() } else { names.join(", ") }
    }
}

/// A chat message before it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    /// Names of members or groups. With none, it is a broadcast.
    pub to: Vec<String>,
    pub text: String,
    pub reply_to: Option<MessageId>,
    pub wants_ack: bool,
    /// Makes a retry harmless.
    pub key: Option<String>,
}

word_enum! {
    /// Which unread mail to mark without showing it.
    Discard {
        Broadcast = "broadcast",
        Direct = "dm",
        All = "all",
    }
}

/// How much mail one call may return.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub messages: usize,
    pub bytes: usize,
}

impl Budget {
    pub const CALL: Self = Self { messages: 50, bytes: 24_000 };
    /// What a message that is cut needs for its header and the pointer to the rest.
    pub const FRAME_BYTES: usize = 1000;

    /// As many messages as fit, however short they are.
    pub const fn of_bytes(bytes: usize) -> Self {
        Self { messages: bytes, bytes }
    }

    pub fn at_most(self, messages: Option<usize>) -> Self {
        Self { messages: messages.map_or(self.messages, |limit| limit.min(self.messages)), ..self }
    }
}

/// How much mail a member has yet to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnreadCount {
    pub messages: usize,
    /// Who sent the newest [`Self::LOOKED_AT`] of them, in the order that they first wrote.
    pub senders: Vec<String>,
}

impl UnreadCount {
    /// Every reply has this count, so its cost must not grow with a backlog.
    pub const LOOKED_AT: usize = 50;
}

/// Which messages to look for. Every given field must match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// Literal text, whatever its case or width.
    pub text: String,
    pub from: Option<String>,
    pub to: Option<String>,
    pub kind: Option<Kind>,
    pub since: Option<Time>,
    pub before: Option<MessageId>,
    pub limit: usize,
}
