//! Shows what a session is doing, and tells the person when it cannot go on.

use serde_json::Value;

use super::Hook;
use crate::team::error::Result;
use crate::team::failure::Failure;
use crate::team::session::{Activity, SessionState};
use crate::text::{clip_bytes, one_line};

impl Hook<'_> {
    /// Shows one step of a turn on the roster.
    pub(super) fn show(&self, state: SessionState) {
        let earlier = self.agent.activity();
        let mut activity = self.activity(state);
        if let Some(earlier) = &earlier {
            // A subagent in the background says nothing about whether its parent can be woken. Nor does a host
            // that reports rest after an interrupt or a failure take those back.
            if earlier.state.is_at_rest() && (self.input.is_subagent() || state == SessionState::Idle) {
                activity = Activity { process: activity.process, daemon: activity.daemon, ..earlier.clone() };
            } else if earlier.state == state {
                activity.since = earlier.since.or(activity.since);
            }
        }
        if matches!(activity.state, SessionState::Working | SessionState::Prompting) {
            activity.tool = match clip_bytes(&one_line(&self.input.tool_name), 64) {
                "" => earlier.as_ref().and_then(|earlier| earlier.tool.clone()),
                tool => Some(tool.to_owned()),
            };
        }
        self.replace(earlier.as_ref(), &activity);
    }

    /// Shows a state that owes nothing to the last one, as when a turn or a conversation begins.
    pub(super) fn show_afresh(&self, state: SessionState) {
        self.replace(self.agent.activity().as_ref(), &self.activity(state));
    }

    pub(super) fn interrupted(&self) -> Result<()> {
        self.show_afresh(SessionState::Interrupted);
        self.agent.upkeep().close_dialogs(self.session.id, None)
    }

    pub(super) fn failed(&self, failure: &Failure) -> Result<()> {
        let activity = Activity { failure: Some(failure.kind.clone()), ..self.activity(SessionState::Failed) };
        self.replace(self.agent.activity().as_ref(), &activity);
        self.agent.upkeep().close_dialogs(self.session.id, None)?;
        self.agent.fail(failure)
    }

    /// What the hook's own input says went wrong.
    pub(super) fn reported_failure(&self) -> Failure {
        let field = |name: &str| self.input.raw[name].as_str().filter(|text| !text.is_empty());
        let words = field("last_assistant_message").or(field("error_details"));
        Failure::new(self.host.name, field("error").unwrap_or_default(), words.unwrap_or_default())
    }

    pub(super) fn notified(&self) -> Result<()> {
        let message = self.input.raw["message"].as_str().unwrap_or_default();
        // Not every host says what kind of notification it is.
        let kind = if self.input.notification_type.is_empty() { message } else { &self.input.notification_type };
        let kind = kind.to_lowercase();
        if kind.contains("permission") || (kind.contains("elicitation") && kind.contains("dialog")) {
            self.show(SessionState::Prompting);
            let command = self.input.raw["details"]["command"].as_str().unwrap_or_default();
            return self.point_to_terminal(&format!("{message}\n{command}"));
        }
        if kind.contains("idle") || kind.contains("waiting for your input") {
            self.show(SessionState::Idle);
        }
        Ok(())
    }

    /// Some tools are themselves a dialog, which the host shows once the hook has returned.
    pub(super) fn note_dialog_tool(&self) -> Result<()> {
        if !self.host.quirks.dialog_tools.contains(&self.input.tool_name.as_str()) {
            return Ok(());
        }
        self.show(SessionState::Prompting);
        self.point_to_call()
    }

    /// Points to the dialog about this tool call, if the session is still at it.
    pub(super) fn point_to_call(&self) -> Result<()> {
        let arguments = &self.input.tool_input;
        let questions = arguments["questions"].as_array().into_iter().flatten().chain([arguments]);
        let questions: Vec<&str> = questions.filter_map(|each| each["question"].as_str()).collect();
        if !questions.is_empty() {
            return self.point_to_terminal(&questions.join("\n"));
        }
        let subject =
            ["command", "file_path", "message"].iter().find_map(|name| arguments.get(name).and_then(Value::as_str));
        self.point_to_terminal(&format!("{} {}", self.input.tool_name, subject.unwrap_or_default()))
    }

    fn point_to_terminal(&self, dialog: &str) -> Result<()> {
        if self.agent.activity().is_none_or(|activity| activity.state != SessionState::Prompting) {
            return Ok(());
        }
        let dialog = if dialog.trim().is_empty() { "a prompt" } else { dialog.trim() };
        self.agent.ask_in_terminal(self.session.id, dialog)
    }

    fn activity(&self, state: SessionState) -> Activity {
        Activity::new(self.host.name, &self.session, state, self.agent.now())
    }

    fn replace(&self, earlier: Option<&Activity>, activity: &Activity) {
        self.agent.show_activity(activity);
        let was_prompting = earlier.is_some_and(|earlier| earlier.state == SessionState::Prompting);
        if was_prompting && activity.state != SessionState::Prompting {
            // This withdraws a request that points to the dialog. Failing that, the console does.
            let _ = self.agent.upkeep().run_due_timers();
        }
    }
}
