//! The views, in the order of their tabs. A view's place in that order is also its default key.

use super::Pane;
use crate::console::keymap::{Action, Context};
use crate::team::word_enum;

word_enum! {
    /// Each is listed with its title.
    View {
        Home = "Home",
        Needs = "Needs you",
        Board = "Board",
        Memory = "Memory",
        Health = "Health",
        Team = "Team",
    }
}

impl View {
    pub const fn title(self) -> &'static str {
        self.word()
    }

    /// The action that shows this view, which is what the config rebinds.
    pub const fn action(self) -> Action {
        match self {
            Self::Home => Action::Home,
            Self::Needs => Action::Needs,
            Self::Board => Action::Board,
            Self::Memory => Action::Memory,
            Self::Health => Action::Health,
            Self::Team => Action::Team,
        }
    }

    pub fn shown_by(action: Action) -> Option<Self> {
        Self::ALL.iter().copied().find(|view| view.action() == action)
    }

    /// The pane that has the focus when the view opens.
    pub const fn initial_pane(self) -> Pane {
        match self {
            Self::Home => Pane::Main,
            Self::Needs | Self::Board | Self::Memory | Self::Health | Self::Team => Pane::List,
        }
    }

    pub const fn contexts(self) -> [Context; 2] {
        [Context::View(self), Context::Anywhere]
    }
}
