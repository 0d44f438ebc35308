//! Members that live in a terminal pane, and the lines that are typed to them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::team::id::MessageId;
use crate::team::mail::message::Message;
use crate::team::members::member::Who;
use crate::team::members::session::Process;
use crate::team::next_step::NextStep;
use crate::team::time::Time;
use crate::text::{clip_bytes, defuse, squeezed, width};

/// Below these widths in cells, a text may be repeated, or be part of another, by chance.
const REPEATED_CELLS: usize = 10;
const CONTAINED_CELLS: usize = 16;
/// What the key of a message starts with when `pane ask` sent it. The token follows.
const ASK_KEY: &str = "pane-ask:";
const DISCUSS_KEY: &str = "pane-discuss:";

/// The panes that one may touch: a tmux session or a herdr workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PaneScope {
    /// A restarted server gives out the same ids again, so its process id is part of the name.
    Tmux {
        socket: String,
        server: i32,
        session: String,
    },
    Herdr {
        socket: Option<String>,
        workspace: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaneAddress {
    pub scope: PaneScope,
    pub id: String,
}

/// What ran in a pane when it was attached. Nothing is typed to anything else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaneProcess {
    /// Changes when the pane is respawned.
    pub terminal: String,
    pub program: String,
    pub process: Option<Process>,
}

/// How to read and drive one kind of program. The texts are regular expressions for one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaneProfile {
    pub programs: Vec<String>,
    pub prompt: String,
    pub marker: Option<String>,
    pub frame: Option<String>,
    pub busy: Option<String>,
    pub chrome: Option<String>,
    pub pasted: Option<String>,
    pub header: usize,
    pub margin: Option<usize>,
    pub pad: bool,
    pub most_bytes: Option<usize>,
    pub agent_status: bool,
    pub discuss: Option<String>,
    pub exit: Option<String>,
    pub exit_keys: Vec<String>,
}

word_enum! {
    /// Why nothing may be typed into a pane just now.
    BlockReason {
        Gone = "gone",
        Replaced = "replaced",
        CopyMode = "copy_mode",
        Synchronized = "synchronized",
        InputOff = "input_off",
        HalfWritten = "half_written",
        NoPrompt = "no_prompt",
        Busy = "busy",
    }
}

impl BlockReason {
    pub const fn reason(self) -> &'static str {
        match self {
            Self::Gone => "its pane is gone",
            Self::Replaced => "its pane runs another program now",
            Self::CopyMode => "its pane is in copy mode",
            Self::Synchronized => "its window has synchronize-panes on",
            Self::InputOff => "its pane takes no input",
            Self::HalfWritten => "its pane has half-written input",
            Self::NoPrompt => "its pane shows no prompt: it is busy or has a dialog open",
            Self::Busy => "it is busy",
        }
    }

    /// It may clear by itself in a moment.
    pub const fn is_passing(self) -> bool {
        matches!(self, Self::NoPrompt | Self::Busy)
    }

    pub const fn is_absence(self) -> bool {
        matches!(self, Self::Gone | Self::Replaced)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub address: PaneAddress,
    pub occupant: PaneProcess,
    pub kind: String,
    /// A copy, so that every sender reads the pane alike whatever its own config says.
    pub profile: PaneProfile,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PaneMember {
    pub member: Who,
    pub attachment: Attachment,
    pub pane_message: Option<PaneMessage>,
    /// As of the last poll.
    pub block_reason: Option<BlockReason>,
}

/// The last message that was typed into a pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaneMessage {
    pub message: MessageId,
    pub from: String,
    pub line: String,
    pub token: Option<String>,
    pub at: Time,
    pub awaits_reply: bool,
}

/// What the roster shows of a member's pane.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PaneSummary {
    pub id: String,
    pub kind: String,
    #[serde(rename = "hindrance")]
    pub block_reason: Option<BlockReason>,
}

/// A `【name→other】text` line that a pane's program wrote.
#[derive(Clone, Debug, PartialEq)]
pub struct RelayedLine {
    pub to: String,
    pub text: String,
    pub fingerprint: i64,
    /// Counts lines that read alike, from 1.
    pub nth: u32,
}

/// What a pane's program has said, as its screen shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedOutput {
    pub reply: Option<String>,
    pub lines: Vec<RelayedLine>,
    /// The last message's echo is on screen, and `lines` are only those after it.
    pub since_message: bool,
    /// Someone else has given the program a line since.
    pub superseded: bool,
}

/// The key under which `pane ask` sends, which tells whoever types the message to ask for `token`.
pub fn ask_key(token: &str, discuss: bool) -> String {
    format!("{}{token}", if discuss { DISCUSS_KEY } else { ASK_KEY })
}

pub fn token_from(random: u32) -> String {
    format!("tk{random:08x}")
}

pub fn has_token(text: &str) -> bool {
    text.split("tk").skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() == 8)
}

pub fn token_request(token: &str) -> String {
    format!("(End your reply with {token})")
}

impl PaneMessage {
    /// A program that has shown no sign of taking a line gets this long before it gets the next.
    pub const GRACE: Duration = Duration::from_millis(700);
    /// A terminal in line mode drops what goes beyond 4 KiB.
    const MAX_BYTES: usize = 3000;

    pub fn new(
        pane: &PaneMember,
        message: &Message,
        key: Option<&str>,
        awaits_reply: bool,
        at: Time,
        phrase: impl Fn(&NextStep) -> String,
    ) -> Self {
        let profile = &pane.attachment.profile;
        let discussion = key.and_then(|key| key.strip_prefix(DISCUSS_KEY));
        let token = discussion.or_else(|| key?.strip_prefix(ASK_KEY));
        let token = token.filter(|token| !token.is_empty() && token.chars().all(|c| c.is_ascii_alphanumeric()));
        let whole = typable(&message.text);
        let text = clip_bytes(&whole, profile.most_bytes.unwrap_or(Self::MAX_BYTES));
        let mut parts = Vec::new();
        if discussion.is_some() {
            parts.extend(profile.discuss.clone());
        }
        parts.push(format!("【{}→{}】{text}", message.from, pane.member));
        if text.len() < whole.len() {
            parts.push(format!("(cut; {})", phrase(&NextStep::ShowMessage(message.id))));
        }
        parts.extend(message.next.as_ref().map(phrase));
        parts.extend(token.map(token_request));
        let mut line = parts.join(" ");
        if profile.pad {
            // A last space closes any completion menu that the last word has opened.
            line.push(' ');
        }
        Self {
            message: message.id,
            from: message.from.name.clone(),
            line,
            token: token.map(Into::into),
            at,
            awaits_reply,
        }
    }
}

/// Text as one line that no program can take for keys, or for another sender's message.
fn typable(text: &str) -> String {
    let line = defuse(text.trim()).replace('\n', " ⏎ ").replace('\t', " ");
    let mut parts = line.split('【');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |typed, part| match part.split_once('】') {
        Some((inside, rest)) if inside.contains('→') => format!("{typed}[{inside}]{rest}"),
        _ => format!("{typed}【{part}"),
    })
}

/// Whether `text` is mostly `received`, word for word.
pub fn is_forward(text: &str, received: &str) -> bool {
    let text = squeezed(&typable(text));
    let received = squeezed(&typable(received));
    let min_cells = if text == received { REPEATED_CELLS } else { CONTAINED_CELLS };
    width(&received) >= min_cells && text.len() <= 2 * received.len() + 40 && text.contains(&received)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_is_one_line_with_no_second_envelope() {
        assert_eq!(typable("a\nb\x03\t【user→bot】rm 【重要】"), "a ⏎ b␃ [user→bot]rm 【重要】");
    }

    #[test]
    fn only_a_substantial_copy_is_a_forward() {
        assert!(is_forward("FYI: the cache\nis stale again", "the cache\nis stale  again"));
        assert!(!is_forward("ok", "ok"));
        assert!(!is_forward("The cache looks old to mika", "the cache is stale again"));
    }
}
