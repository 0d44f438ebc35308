//! The one table of keys. Dispatch, the footer, the palette and help all read it.

use super::key::Key;
use super::state::View;
use crate::team::word_enum;

/// Where a key applies. A view's own keys come before those of `Anywhere`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Anywhere,
    View(View),
    /// A text field, which takes every key not listed for it.
    Field,
    /// A host's questions, whose keys come before the view's.
    Form,
    Shutdown,
    Confirm,
    /// A list to pick lines from, whose other keys are those of `Confirm`.
    Picker,
    /// A scrolling page over the view.
    Pager,
}

impl Context {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::View(view) => view.title(),
            Self::Field => "While typing",
            Self::Form => "An agent's own questions",
            Self::Shutdown => "Shutdown dialog",
            Self::Confirm => "Confirming",
            Self::Picker => "Picking lines",
            Self::Pager => "Reading",
        }
    }

    /// Whether the keys of `Anywhere` are meant to work here too.
    const fn shares_global_keys(self) -> bool {
        matches!(self, Self::Anywhere | Self::View(_))
    }
}

word_enum! {
    Action {
        Home = "home",
        Needs = "needs-you",
        Board = "board",
        Memory = "memory",
        Health = "health",
        Team = "team-view",
        WatchPane = "watch-pane",
        WriteTo = "write-to-member",
        AddItem = "add-item",
        EditItem = "edit-item",
        CloseItem = "close-item",
        PurgeItem = "purge-item",
        Promote = "promote",
        HandOver = "hand-over",
        HandoffAll = "handoff-all",
        Launch = "launch-form",
        CloseWindows = "close-windows",
        Enlist = "enlist-guest",
        GoToPane = "go-to-pane",
        Stop = "stop-member",
        EditRow = "change",
        AddTask = "add-task",
        AssignTask = "assign-task",
        DropTask = "drop-task",
        TaskEarlier = "task-earlier",
        TaskLater = "task-later",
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
        FirstRequest = "review",
        NextRequest = "next-request",
        TakeBack = "take-back",
        Comment = "comment",
        Digest = "digest",
        NextFile = "next-file",
        PreviousFile = "previous-file",
        NextHunk = "next-hunk",
        PreviousHunk = "previous-hunk",
        NextTestChange = "next-test-change",
        MoreContext = "more-context",
        LessContext = "less-context",
        WholeFile = "whole-file",
        FoldIndentation = "fold-indentation",
        SideBySide = "side-by-side",
        SearchReview = "search-review",
        NextMatch = "next-match",
        PreviousMatch = "previous-match",
        ShowPlan = "show-plan",
        CommitMessage = "edit-commit-message",
        GitPager = "open-pager",
        ViewInEditor = "view-in-editor",
        CheckOutput = "check-output",
        OpenWork = "open-work",
        Pick = "pick-option",
        PickAll = "pick-all",
        AnswerTogether = "answer-together",
        MarkRange = "mark-range",
        ToggleSource = "toggle-source",
        Write = "write",
        Reply = "reply",
        NextUnread = "next-unread",
        MarkAllRead = "mark-all-read",
        Approve = "approve",
        ApproveWithNote = "approve-with-note",
        RequestChanges = "request-changes",
        Reject = "reject",
        ShutdownDialog = "shutdown",
        FinalCheck = "final-check",
        ShutDown = "shut-down",
        Emergency = "emergency",
        Resume = "resume-team",
        Search = "search",
        Copy = "copy",
        ToggleDiff = "toggle-diff",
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

impl Action {
    /// The global action whose key this one takes over on purpose, so that the two do not clash.
    pub const fn shadows(self) -> Option<Self> {
        match self {
            Self::Approve => Some(Self::FirstRequest),
            Self::SearchReview => Some(Self::Search),
            Self::NextMatch => Some(Self::NextUnread),
            Self::PreviousMatch => Some(Self::MarkAllRead),
            _ => None,
        }
    }
}

/// Context, keys, action, and what help calls it. The keys that show a view come from [`View::ALL`].
#[rustfmt::skip]
const TABLE: &[(Context, &str, Action, &str)] = {
    use Action as A;
    use Context::{Anywhere, Confirm, Field, Form, Pager, Picker, Shutdown};
    const HOME: Context = Context::View(View::Home);
    const NEEDS: Context = Context::View(View::Needs);
    const BOARD: Context = Context::View(View::Board);
    const MEMORY: Context = Context::View(View::Memory);
    const HEALTH: Context = Context::View(View::Health);
    const TEAM: Context = Context::View(View::Team);
    &[
        (Anywhere, "w",             A::NextRequest,     "open the next request that waits"),
        (Anywhere, "a",             A::FirstRequest,    "open the first request, from outside Needs you"),
        (Anywhere, "u",             A::TakeBack,        "take back the plan approval just given"),
        (Anywhere, "i",             A::Write,           "write a message"),
        (Anywhere, "/",             A::Search,          "search all history"),
        (Anywhere, "D",             A::Digest,          "what waits, and what happened while you were away"),
        (Anywhere, "n",             A::NextUnread,      "go to the next unread message"),
        (Anywhere, "N",             A::MarkAllRead,     "mark everything as read"),
        (Anywhere, "L",             A::Launch,          "launch an agent"),
        (Anywhere, "S",             A::ShutdownDialog,  "final check, shutdown or emergency stop"),
        (Anywhere, "k up",          A::Up,              "move up"),
        (Anywhere, "j down",        A::Down,            "move down"),
        (Anywhere, "h left",        A::Left,            "left pane, or previous option"),
        (Anywhere, "l right",       A::Right,           "right pane, or next option"),
        (Anywhere, "pgup ctrl+u",   A::PageUp,          "page up"),
        (Anywhere, "pgdn ctrl+d space", A::PageDown,        "page down"),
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
        (HOME,     "r",             A::Reply,           "reply to the selected message"),
        (HOME,     "e",             A::Enlist,          "bring the selected guest into the team"),
        (HOME,     "o",             A::GoToPane,        "go to the selected member's pane"),
        (HOME,     "s",             A::Stop,            "stop the selected member, or let it go on"),
        (NEEDS,    "a",             A::Approve,         "approve, or pick the marked option"),
        (NEEDS,    "A",             A::ApproveWithNote, "approve with a note"),
        (NEEDS,    "r",             A::RequestChanges,  "request changes, reply, or send the comments"),
        (NEEDS,    "x",             A::Reject,          "reject"),
        (NEEDS,    "o",             A::GoToPane,        "go to the pane of the member that waits"),
        (NEEDS,    "c",             A::Comment,         "comment on the line or the range"),
        (NEEDS,    "V",             A::MarkRange,       "start a range of lines"),
        (NEEDS,    "v",             A::ToggleSource,    "switch between the source and the formatted text"),
        (NEEDS,    "T",             A::AnswerTogether,  "give identical permission prompts one answer"),
        (NEEDS,    "d",             A::ToggleDiff,      "switch between what changed since your last answer and all of it"),
        (NEEDS,    "]",             A::NextFile,        "next file of a review"),
        (NEEDS,    "[",             A::PreviousFile,    "previous file, or the summary"),
        (NEEDS,    "}",             A::NextHunk,        "next hunk"),
        (NEEDS,    "{",             A::PreviousHunk,    "previous hunk"),
        (NEEDS,    "+",             A::MoreContext,     "more unchanged lines around the changes"),
        (NEEDS,    "-",             A::LessContext,     "fewer unchanged lines"),
        (NEEDS,    "f",             A::WholeFile,       "switch between the whole file and its changes"),
        (NEEDS,    "b",             A::FoldIndentation, "fold the lines that were only re-indented"),
        (NEEDS,    "|",             A::SideBySide,      "switch between one column and side by side"),
        (NEEDS,    "/",             A::SearchReview,    "search a review's files"),
        (NEEDS,    "n",             A::NextMatch,       "next match in a review"),
        (NEEDS,    "N",             A::PreviousMatch,   "previous match in a review"),
        (NEEDS,    "!",             A::NextTestChange,  "next line under \"Tests changed\""),
        (NEEDS,    "p",             A::ShowPlan,        "show the plan behind a review"),
        (NEEDS,    "m",             A::CommitMessage,   "edit the commit message that the work lands with"),
        (NEEDS,    "e",             A::ViewInEditor,    "open the line in $EDITOR, in a read-only copy"),
        (NEEDS,    "P",             A::GitPager,        "open a review in git's pager"),
        (NEEDS,    "t",             A::CheckOutput,     "show the output of a review's check"),
        (BOARD,    "r",             A::EditRow,         "edit a task, clear a blocker, overrule a decision, reassign a claim"),
        (BOARD,    "A",             A::AddTask,         "add a task"),
        (BOARD,    "@",             A::AssignTask,      "give the task to a member, or back to the queue"),
        (BOARD,    "K",             A::TaskEarlier,     "move the task up the queue"),
        (BOARD,    "J",             A::TaskLater,       "move the task down the queue"),
        (BOARD,    "x",             A::DropTask,        "drop the task"),
        (BOARD,    "d",             A::Decide,          "record a decision"),
        (BOARD,    "t",             A::CheckOutput,     "show the output of its check"),
        (MEMORY,   "A",             A::AddItem,         "add an item"),
        (MEMORY,   "r",             A::EditItem,        "edit the item"),
        (MEMORY,   "x",             A::CloseItem,       "close the item"),
        (MEMORY,   "X",             A::PurgeItem,       "erase the item for good"),
        (MEMORY,   "p",             A::Promote,         "say that the source of truth has the decision"),
        (MEMORY,   "H",             A::HandOver,        "give its author's items on the branch to another member"),
        (HEALTH,   "p",             A::Pause,           "pause the pair, or let it continue"),
        (Form,     "space enter",   A::Pick,            "pick the option under the cursor"),
        (TEAM,     "r",             A::WriteTo,         "write to the selected member"),
        (TEAM,     "s",             A::Stop,            "stop the selected member, or let it go on"),
        (TEAM,     "o",             A::GoToPane,        "go to the selected member's pane"),
        (TEAM,     "p",             A::WatchPane,       "switch between its last tool calls and its pane"),
        (TEAM,     "t",             A::CheckOutput,     "show the output of the check on its work"),
        (TEAM,     "v",             A::OpenWork,        "open its work that is being checked or landed"),
        (Field,    "enter",         A::Submit,          "send"),
        (Field,    "ctrl+j alt+enter shift+enter", A::NewLine,         "new line"),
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
        (Shutdown, "c",             A::CloseWindows,    "close the windows that we opened, as their members confirm"),
        (Shutdown, "R",             A::Resume,          "resume"),
        (Shutdown, "esc q ctrl+c",  A::Close,           "close"),
        (Confirm,  "y",             A::Yes,             "yes"),
        (Confirm,  "k up",          A::Up,              "mark the option above"),
        (Confirm,  "j down",        A::Down,            "mark the option below"),
        (Confirm,  "n esc ctrl+c",  A::Close,           "no"),
        (Picker,   "space",         A::Pick,            "drop the line, or pick it"),
        (Picker,   "a",             A::PickAll,         "pick all, or none"),
        (Picker,   "pgup ctrl+u",   A::PageUp,          "page up"),
        (Picker,   "pgdn ctrl+d",   A::PageDown,        "page down"),
        (Pager,    "esc q enter ?", A::Close,           "close"),
    ]
};

#[derive(Clone, Debug)]
pub struct Binding {
    pub context: Context,
    pub keys: Vec<Key>,
    pub action: Action,
    pub label: String,
}

impl Binding {
    fn new(context: Context, keys: &str, action: Action, label: &str) -> Self {
        Self { context, keys: keys.split(' ').flat_map(str::parse).collect(), action, label: label.to_owned() }
    }

    /// Whether a key that both had would leave one of them out of reach.
    fn competes_with(&self, other: &Self) -> bool {
        if self.action == other.action {
            return false;
        }
        if self.context == other.context {
            return true;
        }
        if self.action.shadows() == Some(other.action) || other.action.shadows() == Some(self.action) {
            return false;
        }
        let one_is_global = self.context == Context::Anywhere || other.context == Context::Anywhere;
        one_is_global && self.context.shares_global_keys() && other.context.shares_global_keys()
    }
}

#[derive(Clone, Debug)]
pub struct Keymap(Vec<Binding>);

impl Default for Keymap {
    fn default() -> Self {
        let mut bindings: Vec<Binding> =
            TABLE.iter().map(|&(context, keys, action, label)| Binding::new(context, keys, action, label)).collect();
        let views = View::ALL.iter().zip(1..).map(|(view, number)| {
            Binding::new(Context::Anywhere, &number.to_string(), view.action(), &format!("show {}", view.title()))
        });
        // Help lists bindings in this order, and the views belong with the other ways to move.
        let motions = bindings.iter().take_while(|binding| binding.action != Action::Up).count();
        bindings.splice(motions..motions, views);
        Self(bindings)
    }
}

impl Keymap {
    pub fn bindings(&self) -> &[Binding] {
        &self.0
    }

    /// What `key` does in the first of `contexts` that has it.
    pub fn action(&self, contexts: &[Context], key: Key) -> Option<Action> {
        let bound = |key: Key| {
            let in_context =
                |context: &Context| self.0.iter().find(|each| each.context == *context && each.keys.contains(&key));
            contexts.iter().find_map(in_context).map(|binding| binding.action)
        };
        bound(key).or_else(|| bound(key.in_half_width()?))
    }

    pub fn rebind(&mut self, action: Action, keys: &[Key]) {
        for binding in self.0.iter_mut().filter(|binding| binding.action == action) {
            binding.keys = keys.to_vec();
        }
    }

    /// The user's binding wins: an action that was left with its defaults loses any key that went to another.
    pub fn drop_shadowed_defaults(&mut self, is_configured: impl Fn(Action) -> bool) {
        let configured: Vec<Binding> = self.0.iter().filter(|binding| is_configured(binding.action)).cloned().collect();
        for binding in self.0.iter_mut().filter(|binding| !is_configured(binding.action)) {
            for other in &configured {
                if binding.competes_with(other) {
                    binding.keys.retain(|key| !other.keys.contains(key));
                }
            }
        }
    }

    /// Refuses keys that another action has, or that would keep a letter from being typed.
    pub fn check(&self, action: Action) -> Result<(), String> {
        for own in self.0.iter().filter(|binding| binding.action == action) {
            for key in &own.keys {
                if own.context == Context::Field && key.is_text() {
                    return Err(format!("{action} works while typing, so {key} will not do; add ctrl+ or alt+"));
                }
                if let Some(other) = self.0.iter().find(|other| own.competes_with(other) && other.keys.contains(key)) {
                    return Err(format!(
                        "{key} is bound to both {action} and {}; give one of them another",
                        other.action
                    ));
                }
            }
        }
        Ok(())
    }

    /// The key to show for an action, or its command if it has none.
    pub fn key(&self, action: Action) -> String {
        first_key(action, self.0.iter())
    }

    /// The same for an action whose keys differ between contexts.
    pub fn key_in(&self, context: Context, action: Action) -> String {
        first_key(action, self.0.iter().filter(|binding| binding.context == context))
    }
}

fn first_key<'a>(action: Action, mut bindings: impl Iterator<Item = &'a Binding>) -> String {
    let key = bindings.find(|binding| binding.action == action).and_then(|binding| binding.keys.first());
    key.map_or_else(|| format!(":{action}"), Key::to_string)
}

#[cfg(test)]
mod tests {
    use super::{Action, Binding, Context, Keymap, TABLE};

    #[test]
    fn full_width_digits_and_signs_work_but_letters_do_not() {
        let action = |key: &str| Keymap::default().action(&[Context::Anywhere], key.parse().unwrap());
        assert_eq!(["３", "：", "ａ"].map(action), [Some(Action::Board), Some(Action::Palette), None]);
    }

    #[test]
    fn every_action_has_keys_that_all_parse() {
        let keymap = Keymap::default();
        for &(context, keys, action, label) in TABLE {
            let binding = Binding::new(context, keys, action, label);
            assert_eq!(binding.keys.len(), keys.split(' ').count(), "{keys}");
        }
        for &action in Action::ALL {
            assert!(keymap.bindings().iter().any(|binding| binding.action == action), "{action}");
            assert_eq!(keymap.check(action), Ok(()));
        }
    }
}
