//! The one table of keys. Dispatch, the footer, the palette and help all read it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::team::words;

/// Where a key applies. A view's own keys come before those of `Anywhere`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Anywhere,
    Home,
    Needs,
    Board,
    Memory,
    Health,
    /// A text field, which takes every key not listed for it.
    Field,
    Shutdown,
    Confirm,
    /// A scrolling page over the view.
    Pager,
}

impl Context {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::Home => "Home",
            Self::Needs => "Needs you",
            Self::Board => "Board",
            Self::Memory => "Memory",
            Self::Health => "Health",
            Self::Field => "While typing",
            Self::Shutdown => "Shutdown dialog",
            Self::Confirm => "Confirming",
            Self::Pager => "Reading",
        }
    }
}

words! {
    Action {
        Home = "home",
        Needs = "needs-you",
        Board = "board",
        Memory = "memory",
        Health = "health",
        AddItem = "add-item",
        EditItem = "edit-item",
        CloseItem = "close-item",
        PurgeItem = "purge-item",
        Promote = "promote",
        HandOver = "hand-over",
        HandoffAll = "handoff-all",
        Enlist = "enlist-guest",
        Jump = "go-to-pane",
        Change = "change",
        Decide = "new-decision",
        Pause = "pause-pair",
        Up = "up",
        Down = "down",
        Left = "left",
        Right = "right",
        PageUp = "page-up",
        PageDown = "page-down",
        Top = "top",
        Bottom = "bottom",
        NextPane = "next-pane",
        Open = "open",
        Back = "back",
        Review = "review",
        Write = "write",
        Reply = "reply",
        NextUnread = "next-unread",
        MarkAllRead = "mark-all-read",
        Approve = "approve",
        ApproveWithNote = "approve-with-note",
        RequestChanges = "request-changes",
        Reject = "reject",
        Shutdown = "shutdown",
        FinalCheck = "final-check",
        ShutDown = "shut-down",
        Emergency = "emergency",
        Resume = "resume-team",
        Search = "search",
        Copy = "copy",
        Diff = "toggle-diff",
        Editor = "open-editor",
        Suspend = "suspend",
        Palette = "palette",
        Help = "help",
        Quit = "quit",
        Submit = "submit",
        NewLine = "new-line",
        Complete = "complete",
        Previous = "previous",
        Next = "next",
        Undo = "undo",
        Redo = "redo",
        Leave = "leave-field",
        Yes = "yes",
        Close = "close",
    }
}

/// Context, keys, action, and what help calls it.
#[rustfmt::skip]
const TABLE: &[(Context, &str, Action, &str)] = {
    use {Action as A, Context::*};
    &[
        (Anywhere, "a",             A::Review,          "review the next request"),
        (Anywhere, "i",             A::Write,           "write a message"),
        (Anywhere, "/",             A::Search,          "search all history"),
        (Anywhere, "n",             A::NextUnread,      "go to the next unread message"),
        (Anywhere, "N",             A::MarkAllRead,     "mark everything as read"),
        (Anywhere, "S",             A::Shutdown,        "final check, shutdown or emergency stop"),
        (Anywhere, "1",             A::Home,            "show Home"),
        (Anywhere, "2",             A::Needs,           "show Needs you"),
        (Anywhere, "3",             A::Board,           "show Board"),
        (Anywhere, "4",             A::Memory,          "show Memory"),
        (Anywhere, "5",             A::Health,          "show Health"),
        (Anywhere, "k up",          A::Up,              "move up"),
        (Anywhere, "j down",        A::Down,            "move down"),
        (Anywhere, "h left",        A::Left,            "left pane, or previous option"),
        (Anywhere, "l right",       A::Right,           "right pane, or next option"),
        (Anywhere, "pgup ctrl+u",   A::PageUp,          "page up"),
        (Anywhere, "pgdn ctrl+d space", A::PageDown,    "page down"),
        (Anywhere, "g home",        A::Top,             "go to the top"),
        (Anywhere, "G end",         A::Bottom,          "go to the bottom"),
        (Anywhere, "tab backtab",   A::NextPane,        "switch pane"),
        (Anywhere, "enter",         A::Open,            "open the selection"),
        (Anywhere, "esc",           A::Back,            "go back"),
        (Anywhere, "y",             A::Copy,            "copy the selected message or request"),
        (Anywhere, "ctrl+z",        A::Suspend,         "suspend"),
        (Anywhere, ":",             A::Palette,         "commands"),
        (Anywhere, "?",             A::Help,            "help"),
        (Anywhere, "q ctrl+c",      A::Quit,            "quit"),
        (Home,     "r",             A::Reply,           "reply to the selected message"),
        (Home,     "e",             A::Enlist,          "bring the selected guest into the team"),
        (Home,     "o",             A::Jump,            "go to the selected member's pane"),
        (Needs,    "a",             A::Approve,         "approve, or pick the marked option"),
        (Needs,    "A",             A::ApproveWithNote, "approve with a note"),
        (Needs,    "r",             A::RequestChanges,  "request changes, or reply"),
        (Needs,    "x",             A::Reject,          "reject"),
        (Needs,    "d",             A::Diff,            "switch between a revision's changes and its text"),
        (Board,    "r",             A::Change,          "clear the blocker, overrule the decision or reassign the claim"),
        (Board,    "d",             A::Decide,          "record a decision"),
        (Memory,   "A",             A::AddItem,         "add an item"),
        (Memory,   "r",             A::EditItem,        "edit the item"),
        (Memory,   "x",             A::CloseItem,       "close the item"),
        (Memory,   "X",             A::PurgeItem,       "erase the item for good"),
        (Memory,   "p",             A::Promote,         "say that the source of truth has the decision"),
        (Memory,   "H",             A::HandOver,        "give its author's items on the branch to another member"),
        (Health,   "p",             A::Pause,           "pause the pair, or let it continue"),
        (Field,    "enter",         A::Submit,          "send"),
        (Field,    "ctrl+j alt+enter shift+enter", A::NewLine, "new line"),
        (Field,    "tab",           A::Complete,        "complete"),
        (Field,    "up ctrl+p",     A::Previous,        "line above, or earlier entry"),
        (Field,    "down ctrl+n",   A::Next,            "line below, or later entry"),
        (Field,    "ctrl+_",        A::Undo,            "undo"),
        (Field,    "ctrl+r",        A::Redo,            "redo"),
        (Field,    "ctrl+g",        A::Editor,          "edit in $EDITOR"),
        (Field,    "ctrl+z",        A::Suspend,         "suspend"),
        (Field,    "esc ctrl+c",    A::Leave,           "leave, keeping the draft"),
        (Shutdown, "f",             A::FinalCheck,      "final check"),
        (Shutdown, "s",             A::ShutDown,        "shut down"),
        (Shutdown, "e",             A::Emergency,       "emergency stop"),
        (Shutdown, "h",             A::HandoffAll,      "ask everyone for a handoff"),
        (Shutdown, "R",             A::Resume,          "resume"),
        (Shutdown, "esc q ctrl+c",  A::Close,           "close"),
        (Confirm,  "y",             A::Yes,             "yes"),
        (Confirm,  "n esc ctrl+c",  A::Close,           "no"),
        (Pager,    "esc q enter ?", A::Close,           "close"),
    ]
};

#[derive(Clone, Debug)]
pub struct Binding {
    pub context: Context,
    pub keys: Vec<Key>,
    pub action: Action,
    pub label: &'static str,
}

#[derive(Clone, Debug)]
pub struct Keymap(Vec<Binding>);

impl Default for Keymap {
    fn default() -> Self {
        let binding = |&(context, keys, action, label): &(Context, &str, Action, &'static str)| Binding {
            context,
            keys: keys.split(' ').flat_map(str::parse).collect(),
            action,
            label,
        };
        Self(TABLE.iter().map(binding).collect())
    }
}

impl Keymap {
    pub fn bindings(&self) -> &[Binding] {
        &self.0
    }

    /// What `key` does in the first of `contexts` that has it.
    pub fn action(&self, contexts: &[Context], key: Key) -> Option<Action> {
        let in_context =
            |context: &Context| self.0.iter().find(|each| each.context == *context && each.keys.contains(&key));
        contexts.iter().find_map(in_context).map(|binding| binding.action)
    }

    pub fn rebind(&mut self, action: Action, keys: &[Key]) {
        self.0.iter_mut().filter(|binding| binding.action == action).for_each(|binding| binding.keys = keys.to_vec());
    }

    /// Refuses keys that another action has, or that would keep a letter from being typed.
    pub fn check(&self, action: Action) -> Result<(), String> {
        for own in self.0.iter().filter(|binding| binding.action == action) {
            let is_view =
                |context| !matches!(context, Context::Field | Context::Shutdown | Context::Confirm | Context::Pager);
            // Approving takes the place of reviewing, where there is something to approve.
            let shadows = |other: &Binding| {
                let meant =
                    [own.action, other.action].iter().all(|action| matches!(action, Action::Approve | Action::Review));
                !meant
                    && is_view(own.context)
                    && is_view(other.context)
                    && [own.context, other.context].contains(&Context::Anywhere)
            };
            let rivals = self
                .0
                .iter()
                .filter(|other| other.action != action && (other.context == own.context || shadows(other)));
            for (key, rival) in own.keys.iter().flat_map(|key| rivals.clone().map(move |rival| (key, rival))) {
                if own.context == Context::Field && matches!(key.code, KeyCode::Char(_)) && key.modifiers.is_empty() {
                    return Err(format!("{action} works while typing, so {key} will not do; add ctrl+ or alt+"));
                }
                if rival.keys.contains(key) {
                    return Err(format!(
                        "{key} is already the key of {0}; choose another, or rebind {0} too",
                        rival.action
                    ));
                }
            }
        }
        Ok(())
    }

    /// The key to show for an action.
    pub fn key(&self, action: Action) -> String {
        let binding = self.0.iter().find(|binding| binding.action == action);
        binding.and_then(|binding| binding.keys.first()).map(Key::to_string).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

const NAMED: &[(&str, KeyCode)] = &[
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("BackTab", KeyCode::BackTab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
];
const MODIFIERS: &[(&str, KeyModifiers)] =
    &[("Ctrl+", KeyModifiers::CONTROL), ("Alt+", KeyModifiers::ALT), ("Shift+", KeyModifiers::SHIFT)];

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Self {
        match code {
            // Terminals send one byte for both.
            KeyCode::Char('7') if modifiers == KeyModifiers::CONTROL => Self { code: KeyCode::Char('_'), modifiers },
            // The character already says whether Shift was down.
            KeyCode::Char(_) | KeyCode::BackTab => Self { code, modifiers: modifiers - KeyModifiers::SHIFT },
            _ => Self { code, modifiers },
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut rest, mut modifiers) = (text, KeyModifiers::NONE);
        for (prefix, modifier) in MODIFIERS {
            if let Some((_, after)) =
                rest.split_at_checked(prefix.len()).filter(|(head, _)| head.eq_ignore_ascii_case(prefix))
            {
                (rest, modifiers) = (after, modifiers | *modifier);
            }
        }
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(rest)).map(|(_, code)| *code);
        let function = || Some(KeyCode::F(rest.strip_prefix(['f', 'F'])?.parse().ok()?));
        let code = match named.or_else(function).or_else(|| rest.parse().ok().map(KeyCode::Char)) {
            Some(KeyCode::Char(c)) if modifiers.contains(KeyModifiers::SHIFT) => KeyCode::Char(c.to_ascii_uppercase()),
            Some(KeyCode::Char(c)) if modifiers.contains(KeyModifiers::CONTROL) => {
                KeyCode::Char(c.to_ascii_lowercase())
            }
            Some(code) => code,
            None => return Err(format!("\"{text}\" is not a key; write one like a, ctrl+a, alt+enter, pgup or f2")),
        };
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut held = MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier));
        held.try_for_each(|(prefix, _)| f.write_str(prefix))?;
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(c)) if self.modifiers == KeyModifiers::CONTROL => {
                write!(f, "{}", c.to_ascii_uppercase())
            }
            (None, code) => code.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_has_keys_that_all_parse() {
        let keymap = Keymap::default();
        for (binding, (_, keys, ..)) in keymap.bindings().iter().zip(TABLE) {
            assert_eq!(binding.keys.len(), keys.split(' ').count(), "{keys}");
        }
        assert!(Action::ALL.iter().all(|action| !keymap.key(*action).is_empty() && keymap.check(*action).is_ok()));
    }
}
