//! Shows what a session is doing, and tells the person when it cannot go on.

use serde_json::Value;

use super::{Hook, shell};
use crate::hosts::HookEvent;
use crate::services::handover;
use crate::system::process;
use crate::team::error::Result;
use crate::team::members::command::RunningCommand;
use crate::team::members::failure::Failure;
use crate::team::members::session::{Activity, SessionState, SubagentId};
use crate::team::members::tool_call::tool_name;

impl Hook<'_> {
    /// Shows one step of a turn on the roster.
    pub(super) fn show(&self, state: SessionState) {
        self.show_for(self.input.subagent_id().map(SubagentId::new), state);
    }

    fn show_for(&self, subagent: Option<SubagentId>, state: SessionState) {
        let earlier = self.agent.activity().filter(|earlier| earlier.state != SessionState::Ended);
        let own_state = match earlier.as_ref().map(|earlier| earlier.state) {
            // A subagent says nothing about whether its parent is at rest or at a dialog.
            Some(own) if subagent.is_some() => own,
            None if subagent.is_some() => SessionState::Working,
            // Being idle after an interrupt or a failure must not hide that it happened.
            Some(own) if own.is_at_rest() && state == SessionState::Idle => own,
            _ => state,
        };
        let mut activity = self.activity(own_state);
        if let Some(earlier) = &earlier {
            activity.subagents = earlier.subagents.clone();
            activity.tool = earlier.tool.clone();
            activity.command = earlier.command.clone();
            if earlier.state == own_state {
                activity.since = earlier.since.or(activity.since);
                activity.failure = earlier.failure.clone();
            }
        }
        if !self.input.tool_name.is_empty() {
            activity.tool = Some(tool_name(&self.input.tool_name));
            activity.subagents.calling = subagent;
        }
        if !matches!(own_state, SessionState::Working | SessionState::Prompting) {
            activity.tool = None;
            activity.command = None;
        }
        if let Some(subagent) = subagent {
            activity.subagents.set_prompting(subagent, state == SessionState::Prompting);
        } else if let Some(finished) = self.input.raw["tool_response"]["agentId"].as_str() {
            activity.subagents.set_prompting(SubagentId::new(finished), false);
        }
        self.replace(earlier.as_ref(), &activity);
    }

    /// Shows that a shell command begins or has ended. telepathy's own commands are left out, as a stop ends them anyway.
    pub(super) fn show_command(&self, event: HookEvent) {
        let Some(command) = self.input.shell_command(self.host) else { return };
        let Some(activity) = self.agent.activity().filter(|activity| !activity.state.is_at_rest()) else { return };
        let begins = event == HookEvent::BeforeTool && shell::lone_telepathy_command(command).is_none();
        let turn = self.input.raw["turn_id"].as_str();
        let command = begins.then(process::own).flatten().map(|own| RunningCommand::new(command, own.start, turn));
        self.agent.show_activity(&Activity { command, ..activity });
    }

    /// Shows a state and forgets the last one, as when a conversation begins.
    pub(super) fn show_afresh(&self, state: SessionState) {
        self.replace(self.agent.activity().as_ref(), &self.activity(state));
    }

    /// Shows the start or the end of one of the session's own turns. Its dialogs end there, and its subagents' do not.
    pub(super) fn turn_edge(&self, mut activity: Activity) -> Result<()> {
        let subagent_waits = self.agent.as_system().close_own_dialogs(self.session.id)?;
        let in_background = self.input.raw["background_tasks"].as_array().is_some_and(|tasks| !tasks.is_empty());
        let earlier = self.agent.activity();
        if let Some(earlier) = &earlier
            && (subagent_waits || in_background)
        {
            activity.subagents = earlier.subagents.clone();
        }
        self.replace(earlier.as_ref(), &activity);
        Ok(())
    }

    pub(super) fn interrupted(&self) -> Result<()> {
        self.show_afresh(SessionState::Interrupted);
        self.agent.as_system().close_dialogs(self.session.id, None)
    }

    pub(super) fn failed(&self, failure: &Failure) -> Result<()> {
        self.turn_edge(Activity { failure: Some(failure.kind.clone()), ..self.activity(SessionState::Failed) })?;
        self.agent.fail(failure, &handover::other_hosts(&self.agent, self.host.name, &self.input.cwd))
    }

    /// What the hook's own input says went wrong.
    pub(super) fn reported_failure(&self) -> Failure {
        let field = |name: &str| self.input.raw[name].as_str().filter(|text| !text.is_empty());
        let words = field("last_assistant_message").or(field("error_details"));
        let failure = Failure::new(self.host.name, field("error").unwrap_or_default(), words.unwrap_or_default());
        Failure { resets_at: (self.host.quirks.limit_reset)(&self.input.raw), ..failure }
    }

    pub(super) fn notified(&self) -> Result<()> {
        let message = self.input.raw["message"].as_str().unwrap_or_default();
        // Not every host says what kind of notification it is.
        let kind = if self.input.notification_type.is_empty() { message } else { &self.input.notification_type };
        let kind = kind.to_lowercase();
        let dialog = format!("{message}\n{}", self.input.raw["details"]["command"].as_str().unwrap_or_default());
        if kind.contains("permission") || (kind.contains("elicitation") && kind.contains("dialog")) {
            let activity = self.agent.activity();
            // It comes after the hook that knew which call it is about.
            if kind.contains("permission") && self.agent.has_open_dialog(self.session.id)? {
                return Ok(());
            }
            // It does not say whose dialog it is, so that is taken to be whoever called last.
            self.show_for(activity.and_then(|activity| activity.subagents.calling), SessionState::Prompting);
            return self.point_to_terminal(&dialog);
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
        if self.agent.activity().is_none_or(|activity| !activity.is_prompting()) {
            return Ok(());
        }
        let dialog = if dialog.trim().is_empty() { "a prompt" } else { dialog.trim() };
        self.agent.ask_in_terminal(self.session.id, dialog)
    }

    pub(super) fn activity(&self, state: SessionState) -> Activity {
        Activity::new(self.host.name, &self.session, state, self.agent.now())
    }

    fn replace(&self, earlier: Option<&Activity>, activity: &Activity) {
        self.agent.show_activity(activity);
        if earlier.is_some_and(Activity::is_prompting) && !activity.is_prompting() {
            // This withdraws a request that points to the dialog. Failing that, the console does.
            let _ = self.agent.as_system().run_due_timers();
        }
    }
}
