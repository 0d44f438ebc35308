//! The form that starts an agent.

use super::Field;
use crate::services::launch::{LaunchSpec, split_words};
use crate::team::error::Result;
use crate::team::members::session::HostName;
use crate::team::word_enum;
use crate::text::normalize;

word_enum! {
    /// The form's lines, each with its label.
    LaunchLine {
        Host = "Host",
        Name = "Name",
        Role = "Role",
        Worktree = "Worktree",
        Branch = "Branch",
        Task = "Task",
        Arguments = "Arguments",
    }
}

pub struct LaunchForm {
    pub focus: LaunchLine,
    pub host: HostName,
    pub in_worktree: bool,
    /// By line. The host and the worktree are picked, and leave theirs empty.
    fields: [Field; LaunchLine::ALL.len()],
}

impl LaunchForm {
    pub fn new(host: HostName) -> Self {
        Self { focus: LaunchLine::Name, host, in_worktree: false, fields: Default::default() }
    }

    pub const fn field(&self, line: LaunchLine) -> Option<&Field> {
        match line {
            LaunchLine::Host | LaunchLine::Worktree => None,
            _ => Some(&self.fields[line as usize]),
        }
    }

    pub fn focused_field(&mut self) -> Option<&mut Field> {
        self.field(self.focus)?;
        Some(&mut self.fields[self.focus as usize])
    }

    /// Naming a branch asks for a worktree too.
    pub fn wants_worktree(&self) -> bool {
        self.in_worktree || self.text(LaunchLine::Branch).is_some()
    }

    pub fn move_focus(&mut self, step: isize) {
        self.focus = neighbour(LaunchLine::ALL, self.focus, step);
    }

    /// Changes the choice that has the focus.
    pub fn pick(&mut self, step: isize) {
        match self.focus {
            LaunchLine::Host => self.host = neighbour(HostName::ALL, self.host, step),
            LaunchLine::Worktree => {
                self.in_worktree = !self.wants_worktree();
                self.fields[LaunchLine::Branch as usize].replace("");
            }
            _ => {}
        }
    }

    pub fn spec(&self) -> Result<LaunchSpec> {
        let name = self.text(LaunchLine::Name).unwrap_or_default();
        crate::team::members::name::check(&name)?;
        Ok(LaunchSpec {
            host: self.host,
            name,
            role: self.text(LaunchLine::Role),
            worktree: self.wants_worktree().then(|| self.text(LaunchLine::Branch)),
            task: self.text(LaunchLine::Task).map(|id| normalize(&id).parse()).transpose()?,
            window: true,
            arguments: split_words(&self.text(LaunchLine::Arguments).unwrap_or_default())?,
        })
    }

    fn text(&self, line: LaunchLine) -> Option<String> {
        let text = self.field(line)?.text().trim().to_owned();
        (!text.is_empty()).then_some(text)
    }
}

/// Goes round at either end.
fn neighbour<T: Copy + PartialEq>(all: &[T], current: T, step: isize) -> T {
    let index = all.iter().position(|each| *each == current).unwrap_or_default();
    all[(index + all.len()).saturating_add_signed(step) % all.len()]
}
