//! The next step as a command or a tool: for agents, for panes, and for what the person does in a shell.

use crate::team::error::Error;
use crate::team::next_step::{Guidance, NextStep};

/// How a step is named: as a command by the CLI and hooks, and as a tool by MCP.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phrasing {
    Commands,
    Tools,
}

impl Phrasing {
    pub const TOOL_PREFIX: &str = "telepathy_";

    /// An error's advice, followed by its next step.
    pub fn hint(self, error: &Error) -> String {
        error.hint_with(error.next.as_ref().map(|step| self.step(step)).as_deref())
    }

    pub fn guidance(self, guidance: &Guidance) -> String {
        match &guidance.next {
            None => guidance.text.clone(),
            Some(step) if guidance.text.is_empty() => self.step(step),
            Some(step) => format!("{} {}", guidance.text, self.step(step)),
        }
    }

    pub fn step(self, step: &NextStep) -> String {
        match step {
            NextStep::Join => self.say("", "join NAME", "start", " joins the team."),
            NextStep::JoinAsMember => self.either("Join with --role member.", "Join with role=member."),
            NextStep::Rejoin(name) => {
                self.say("", &format!("join {name}"), &format!("start name={name}"), " brings you back.")
            }
            NextStep::TakeOver => self.either(
                "Add --takeover if you replace that session.",
                "Add takeover=true if you replace that session.",
            ),
            NextStep::Identify => self.either(
                "Add --as NAME or set TELEPATHY_NAME. New here? `telepathy join NAME` comes first.",
                "Call telepathy_start with a name first.",
            ),
            NextStep::ListMembers => self.say("", "list", "list", " shows the team."),
            NextStep::ListGroups => self.say("", "group list", "group", " lists them."),
            NextStep::Free(name) => format!("Only the person lets it go on, with :free {name} in the console."),

            NextStep::Send => self.say("", "send", "send_to", " sends a message."),
            NextStep::SendDirect => self.either(
                "Write only to those concerned, with --to.",
                "Write only to those concerned, with telepathy_send_to.",
            ),
            NextStep::Wait => self.say("Next: ", "wait", "wait", "."),
            NextStep::WaitAs(name) => {
                format!("Next: `telepathy wait --as {name}`. Setting TELEPATHY_NAME={name} saves the --as.")
            }
            NextStep::WaitInBackground => "Start `telepathy wait --idle` as an async shell command and end your turn: \
                                           it exits when there is mail for you."
                .into(),
            NextStep::Read => self.say("", "read", "read", " gets the mail and marks it as read."),
            NextStep::ReadAs(name) => format!("Next: `telepathy read --as {name}`."),
            NextStep::Acknowledge(id) => self.either(
                &format!("Reply with --reply-to {0}, or `telepathy ack {0}`.", id.0),
                &format!("Reply with replyTo={0}, or `telepathy_ack ids={0}`.", id.0),
            ),
            NextStep::ShowMessage(id) => {
                self.say("", &format!("show {}", id.0), &format!("history id={}", id.0), " has all of it.")
            }
            NextStep::ListMessages => self.say("", "history", "history", " lists messages."),
            NextStep::ListMessagesBefore(id) => self.either(
                &format!("For older ones, add --before {}.", id.0),
                &format!("For older ones, add before={}.", id.0),
            ),

            NextStep::SetStatus => self.say("", "status --current TEXT", "status", " says where you are."),
            NextStep::RecordAssignment => {
                self.say("Record it with ", "status --assignment TEXT", "status myStatus.assignment=TEXT", ".")
            }
            NextStep::ReportDone => {
                self.say("", "status --done", "status myStatus.done=true", " when you have no work left.")
            }
            NextStep::ClearBlockers => self.say("", "blockers --clear", "status teamUpdate.blockers=[]", " ends them."),
            NextStep::StartProject => self.say("", "project init --branch B", "project_init", " starts one."),

            NextStep::AddTask => self.say("", "task add TITLE", "task action=add", " adds one."),
            NextStep::ListTasks => self.say("", "task list", "task action=list", " lists them."),
            NextStep::NextTask => {
                self.say("", "task next", "task action=next", " takes the next that is ready for you.")
            }
            NextStep::CatchUp => self.say(
                "",
                "task catch-up",
                "task action=catch-up",
                " merges the base into your files, with no commit.",
            ),
            NextStep::TakeTask(id) => {
                self.say("", &format!("task take {id}"), &format!("task action=take id={id}"), " takes it.")
            }
            NextStep::PlanTask(id) => self.say(
                "",
                &format!("plan submit --task {id} --path PATH --wait -"),
                &format!("plan action=submit task={id} paths=[PATH] wait=true"),
                " submits one.",
            ),
            NextStep::FinishTask(id) => self.say(
                "When it is finished: ",
                &format!("task done {id} --wait -"),
                &format!("task action=done id={id} wait=true"),
                ".",
            ),

            NextStep::SubmitPlan => self.say("", "plan submit --wait", "plan action=submit wait=true", " submits one."),
            NextStep::WaitForPlan(id) => {
                self.say("", &format!("plan wait {id}"), &format!("wait for={id}"), " waits for the answer.")
            }
            NextStep::RevisePlan(id) => self.say(
                "Revise it: ",
                &format!("plan submit --revises {id} --wait -"),
                &format!("plan action=submit id={id} wait=true"),
                ".",
            ),
            NextStep::FinishPlan(id) => self.say(
                "When it is finished: ",
                &format!("plan done {id} --wait -"),
                &format!("plan action=done id={id} wait=true"),
                ".",
            ),
            NextStep::ReviewPlan => {
                self.say("", "plan show ID", "plan action=show", ", then approve or request-changes.")
            }
            NextStep::ShowRevision(id, number) => self.say(
                "",
                &format!("plan show {id} --revision {number}"),
                &format!("plan action=show id={id} revision={number}"),
                " prints one whole.",
            ),
            NextStep::ListPlans => self.say("", "plan list", "plan action=list", " shows every plan and its state."),
            NextStep::Ask => self.say("", "ask", "ask", " puts a question to the leader."),
            NextStep::AskPerson => self.say("", "ask --escalate", "ask escalate=true", " asks the person."),
            NextStep::WaitForAnswer(id) => {
                self.say("The answer comes as mail, or ", &format!("wait --for {id}"), &format!("wait for={id}"), ".")
            }
            NextStep::Answer(id) => {
                self.say("", &format!("answer {id} TEXT"), &format!("answer id={id}"), " answers it.")
            }
            NextStep::LetLeadApprove => "They can allow the lead to, with :approvals leader.".into(),

            NextStep::WaitForReview(id) => {
                self.say("", &format!("review wait {id}"), &format!("wait for={id}"), " waits for the answer.")
            }
            NextStep::TakeCommits(then) => {
                let take = self.say(
                    "Others have pushed to its pull request. First, ",
                    "task catch-up",
                    "task action=catch-up",
                    " merges their commits into your files.",
                );
                format!("{take} {}", self.step(then))
            }
            NextStep::Repair(hand_in) => {
                let [catch_up, hand_in, ask] =
                    [&NextStep::CatchUp, hand_in, &NextStep::AskPerson].map(|step| self.step(step));
                format!("{catch_up} {hand_in} If the fault is not in your work, {ask}")
            }
            NextStep::ReviewWork => self.say(
                "",
                "review show ID --format diff",
                "review action=show format=diff",
                ", then accept or request-changes.",
            ),
            NextStep::ListReviews => self.say("", "review list", "review action=list", " lists them."),

            NextStep::Claim => self.say("", "claim PATH", "claim action=claim", " claims."),
            NextStep::Release => self.say("When finished: ", "release", "claim action=release", "."),
            NextStep::ListClaims => self.say("", "claims", "claim action=list", " lists them."),

            NextStep::ReadBrief => self.say("", "brief", "brief", " has what earlier sessions left."),
            NextStep::ListMemory => self.say("", "mem list", "mem action=list", " lists them."),
            NextStep::CheckMemory => self.say("At a break: ", "mem check --suggest", "mem action=check", "."),
            NextStep::SetNow => self.say("", "mem now TEXT", "mem action=now", " sets it."),
            NextStep::UpdateItem => self.say("Change it with ", "mem update ID", "mem action=update", "."),
            NextStep::GiveQuoteTime => self.either("Give --quote with --quote-at.", "Give quote with quoteAt."),
            NextStep::SetDestination => self.either("Add --promote-to.", "Add promoteTo."),
            NextStep::HandOff(id) => {
                let propose = self.either(
                    &format!(
                        "`telepathy handoff propose --request {id} add --kind next --text TEXT --close-when manual` \
                         proposes one (or `update ID` or `close ID`, with --base-version from `telepathy mem list`)."
                    ),
                    &format!(
                        "`telepathy_mem action=add request={id}` proposes one, as do action=update and action=close."
                    ),
                );
                format!("{propose} {}", self.step(&NextStep::FinishHandoff(*id)))
            }
            NextStep::CloseItem => self.say("", "mem close ID", "mem action=close", " closes an item of yours."),
            NextStep::FinishHandoff(id) => self.say(
                "Finish with ",
                &format!("handoff done --request {id}"),
                &format!("mem action=done request={id}"),
                ".",
            ),

            NextStep::ListPanes => "`telepathy pane list` shows those here.".into(),
            NextStep::AttachPane => "`telepathy pane attach NAME PANE` attaches one.".into(),

            NextStep::RequestEmergency => {
                self.say("", "shutdown request REASON", "shutdown action=request", " asks for an emergency stop.")
            }
            NextStep::ConfirmShutdown => self.say("Run ", "shutdown confirm", "shutdown action=confirm", "."),
            NextStep::ConfirmOrRefuse => {
                let refuse = self.say(", or ", "shutdown refuse REASON", "shutdown action=refuse", ".");
                self.say("Run ", "shutdown confirm", "shutdown action=confirm", &refuse)
            }
            NextStep::ShowRollCall => {
                self.say("", "shutdown status", "shutdown action=status", " shows who has confirmed.")
            }
            NextStep::FinalCheck => self.say(
                "",
                "shutdown check",
                "shutdown action=check",
                " asks everyone to confirm, before you end the work.",
            ),
            NextStep::EndWork => self.say("", "end", "shutdown action=end", " ends the work."),
            NextStep::Resume => "Only the person lifts it, with :resume in the console.".into(),

            NextStep::InstallHooks(host) => format!("Run `telepathy setup {host}`, and restart the host."),
            NextStep::Diagnose => "`telepathy doctor` says more.".into(),
            NextStep::Launch => "`telepathy launch` starts one.".into(),

            NextStep::CreateMailbox => self.either(
                "Create it with `telepathy join NAME` or by opening telepathy-tui, or name another with --mailbox.",
                "telepathy_start creates it.",
            ),
            NextStep::NameMailbox => "Name another with --mailbox DIR or --team NAME.".into(),
            NextStep::SetUp => {
                "In a sandbox, use the telepathy MCP tools or have the person run `telepathy setup`.".into()
            }
        }
    }

    /// A sentence around a command, or around the tool that does the same.
    fn say(self, before: &str, command: &str, tool: &str, after: &str) -> String {
        match self {
            Self::Commands => format!("{before}`telepathy {command}`{after}"),
            Self::Tools => format!("{before}`{}{tool}`{after}", Self::TOOL_PREFIX),
        }
    }

    fn either(self, with_commands: &str, with_tools: &str) -> String {
        match self {
            Self::Commands => with_commands.to_owned(),
            Self::Tools => with_tools.to_owned(),
        }
    }
}
