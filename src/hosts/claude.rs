//! Claude Code.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SetupTarget};
use super::transcript::{TranscriptFormat, add_reply, last_records, tokens};
use super::{
    Approval, CommandEnd, HookEvent, Host, PlanDialog, QuestionDialog, Quirks, Response, Resume, TurnEnd,
    WAKER_SECONDS, Wake, do_not_continue, is_under_variable, nested_reply,
};
use crate::system::{disk, env};
use crate::team::members::session::HostName;
use crate::team::members::transcript::Reading;
use crate::team::members::usage::{ContextUse, Tokens};
use crate::team::requests::ChoiceKey;
use crate::team::time::Time;
use crate::text::decode;

const SETTINGS_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// How long the transcript may take to get a record that a hook has been told of.
const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

pub const HOST: Host = Host {
    name: HostName::Claude,
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    settings_variable: Some(SETTINGS_VARIABLE),
    events: &[
        ("SessionStart", HookEvent::Start),
        ("UserPromptSubmit", HookEvent::Prompt),
        ("PreToolUse", HookEvent::BeforeTool),
        ("PostToolUse", HookEvent::AfterTool),
        ("PostToolUseFailure", HookEvent::AfterTool),
        ("PermissionRequest", HookEvent::Dialog),
        ("Notification", HookEvent::Notification),
        ("Stop", HookEvent::Stop),
        ("Interrupt", HookEvent::Interrupt),
        ("StopFailure", HookEvent::Failure),
        ("SessionEnd", HookEvent::End),
    ],
    shell_tool: "Bash",
    edit_tools: &["Write", "Edit", "MultiEdit", "NotebookEdit"],
    context_bytes: 9500,
    wake: Wake::OnExit,
    reply,
    prompt_flag: None,
    resume: Some(Resume {
        word: "--resume",
        conflicting_flags: &[
            ("--resume", true),
            ("-r", true),
            ("--session-id", true),
            ("--continue", false),
            ("-c", false),
            ("--fork-session", false),
        ],
    }),
    edits,
    steps: &["Sessions that are already open need a restart."],
    quirks: Quirks {
        transcript: Some(TRANSCRIPT),
        subagent_transcripts: |transcript| Some(transcript.with_extension("").join("subagents")),
        project_variable: Some("CLAUDE_PROJECT_DIR"),
        // As after /clear.
        server_id_goes_stale: true,
        is_foreign_input,
        is_headless,
        distrusts_wakes: true,
        tool_search: Some("ToolSearch"),
        keeps_plans_at,
        question_dialog: Some(QuestionDialog { tool: "AskUserQuestion", multiple_flag: "multiSelect", answer }),
        plan_dialog: Some(PlanDialog { tool: "ExitPlanMode", argument: "plan", approved_at: "/tool_response/plan" }),
        can_accept_edits,
        standing_rule,
        runs_commands_after: Some("eval"),
        reason_for_asking,
        approve,
        turn_end: TurnEnd::ByReply(end_turn),
        command_end: CommandEnd::ByWaker,
        limit_reset,
        ..Quirks::NONE
    },
};

/// Copilot and Cursor also run the hooks in Claude's settings, and ignore most replies.
fn is_foreign_input(input: &Value) -> bool {
    let is_copilot = input.get("timestamp").is_some() && input.get("permission_mode").is_none();
    let is_cursor = input.get("conversation_id").is_some();
    is_copilot || is_cursor
}

/// The hook has the time only in words. The transcript's record of the error has the number.
fn limit_reset(input: &Value) -> Option<Time> {
    let transcript = Path::new(input["transcript_path"].as_str().filter(|_| input["error"] == "rate_limit")?);
    let began = Instant::now();
    while began.elapsed() < TRANSCRIPT_LAG {
        let latest = last_records(transcript).into_iter().find(|record| record.get("message").is_some());
        if let Some(error) = latest.filter(|record| record["isApiErrorMessage"] == true) {
            return error["quotaLimits"]["resetsAt"].as_i64().map(Time::from_seconds);
        }
        std::thread::sleep(TRANSCRIPT_LAG / 40);
    }
    None
}

/// `claude -p` waits for even a background hook.
fn is_headless() -> bool {
    env("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.starts_with("sdk-"))
}

fn keeps_plans_at(file: &Path, cwd: &Path) -> bool {
    let Some(folder) = file.parent() else { return false };
    folder.ends_with(".claude/plans")
        || is_under_variable(file, SETTINGS_VARIABLE, "plans")
        || chosen_plans_folder(cwd).is_some_and(|chosen| chosen == folder)
}

/// `plansDirectory`, from the most specific settings that have it. It is relative to the project.
fn chosen_plans_folder(cwd: &Path) -> Option<PathBuf> {
    let project = env("CLAUDE_PROJECT_DIR").map_or_else(|| cwd.to_owned(), PathBuf::from);
    let user = env(SETTINGS_VARIABLE).map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".claude")))?;
    let files = [
        project.join(".claude/settings.local.json"),
        project.join(".claude/settings.json"),
        user.join("settings.json"),
    ];
    files.iter().find_map(|file| {
        let settings: Value = serde_json::from_str(&decode(&std::fs::read(file).ok()?)?).ok()?;
        Some(disk::resolved(&project.join(settings["plansDirectory"].as_str()?)))
    })
}

fn can_accept_edits(input: &Value) -> bool {
    let Some(suggestions) = input["permission_suggestions"].as_array() else { return false };
    suggestions.iter().any(|suggestion| suggestion["mode"] == "acceptEdits")
}

/// Claude Code sends no reason, but what it suggests to allow tells what stood in the way.
fn reason_for_asking(input: &Value, _arguments: &Value) -> Option<String> {
    let mut reasons = Vec::new();
    for suggestion in input["permission_suggestions"].as_array()? {
        let items = |name: &str| suggestion[name].as_array().into_iter().flatten();
        match suggestion["type"].as_str() {
            Some("addDirectories") => {
                let folders: Vec<&str> = items("directories").filter_map(Value::as_str).collect();
                reasons.push(format!("It reaches outside the session's folders, into {}.", folders.join(", ")));
            }
            Some("addRules") => reasons.push("No rule allows it.".to_owned()),
            Some("setMode") if suggestion["mode"] == "acceptEdits" => {
                reasons.push("This session asks before it changes files.".to_owned());
            }
            _ => {}
        }
    }
    reasons.dedup();
    (!reasons.is_empty()).then(|| reasons.join(" "))
}

/// As the settings spell it, such as `Bash(cargo test:*)`.
fn rule_name(rule: &Value) -> Option<String> {
    let tool = rule["toolName"].as_str()?;
    Some(rule["ruleContent"].as_str().map_or_else(|| tool.to_owned(), |content| format!("{tool}({content})")))
}

/// The rules behind its own "don't ask again".
fn suggested_rules(input: &Value) -> impl Iterator<Item = &Value> {
    let suggestions = input["permission_suggestions"].as_array().into_iter().flatten();
    let allowing = suggestions.filter(|each| each["type"] == "addRules" && each["behavior"] == "allow");
    allowing.filter_map(|each| each["rules"].as_array()).flatten()
}

fn standing_rule(input: &Value) -> Option<String> {
    let names: Vec<String> = suggested_rules(input).map(rule_name).collect::<Option<_>>()?;
    (!names.is_empty()).then(|| names.join(", "))
}

/// The answer to a dialog has a field of its own for this.
fn end_turn(denial: &mut Value, reason: &str) {
    match denial.pointer_mut("/hookSpecificOutput/decision") {
        Some(decision) => decision["interrupt"] = true.into(),
        None => do_not_continue(denial, reason),
    }
}

fn approve(approval: Approval<'_>) -> Value {
    let mut decision = json!({"behavior": "allow"});
    // A bare allow is ignored for a plan. Given no mode, Claude Code returns to the one that it had.
    if approval.is_plan {
        // The person was shown the plan alone, so no other argument goes back with the approval.
        let mut shown = approval.tool_input.as_object().cloned().unwrap_or_default();
        shown.retain(|name, _| name == "plan" || name == "planFilePath");
        decision["updatedInput"] = shown.into();
    }
    let mut change = match approval.choice {
        Some(ChoiceKey::AcceptEdits) => json!({"type": "setMode", "mode": "acceptEdits"}),
        Some(ChoiceKey::Always) => {
            let rules: Vec<&Value> = suggested_rules(approval.input).collect();
            json!({"type": "addRules", "behavior": "allow", "rules": rules})
        }
        _ => return decision,
    };
    change["destination"] = "session".into();
    decision["updatedPermissions"] = json!([change]);
    decision
}

/// It finds each answer by its question's text.
fn answer(tool_input: &Value, answers: &[Vec<String>]) -> Value {
    let texts = tool_input["questions"].as_array().into_iter().flatten().filter_map(|asked| asked["question"].as_str());
    let mut input = tool_input.clone();
    input["answers"] = texts.zip(answers).map(|(text, answer)| (text, answer.join(", "))).collect();
    json!({"behavior": "allow", "updatedInput": input})
}

fn reply(event: &str, response: Response<'_>) -> Option<Value> {
    match response {
        Response::Warn(text) => nested_reply(event, Response::Context(text)),
        other => nested_reply(event, other),
    }
}

fn waker(target: &SetupTarget, event: &str) -> Value {
    let command = format!("{} --wake", target.hook_command(&HOST, event));
    json!({"type": "command", "command": command, "asyncRewake": true, "timeout": WAKER_SECONDS})
}

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let folder = target.folder(SETTINGS_VARIABLE, ".claude");
    let servers = if target.in_project {
        target.root.join(".mcp.json")
    } else {
        target.folder(SETTINGS_VARIABLE, "").join(".claude.json")
    };
    let mut settings = target.nested_hooks(&HOST, &["hooks"], |event, seconds| {
        let mut hooks = vec![target.hook(&HOST, event, seconds)];
        // A waker that starts at an interrupt wakes nothing, so one has to be there from the prompt.
        if ["SessionStart", "UserPromptSubmit", "Stop", "StopFailure"].contains(&event) {
            hooks.push(waker(target, event));
        }
        hooks
    });
    // A session that joins during a turn had no waker at its prompt.
    for entry in &mut settings {
        if let Entry::Items { at, items, .. } = entry
            && at.last() == Some(&"PostToolUse")
        {
            items.push(
                json!({"matcher": "Bash|mcp__telepathy__telepathy_start", "hooks": [waker(target, "PostToolUse")]}),
            );
        }
    }
    let allowed = target.allowed_commands.iter().map(|command| format!("Bash(telepathy {command}:*)").into());
    settings
        .push(Entry::items(&["permissions", "allow"], ["mcp__telepathy".into()].into_iter().chain(allowed).collect()));
    settings.push(target.mailbox_root(&["sandbox", "filesystem", "allowWrite"]));
    vec![
        Edit::json(servers, vec![Entry::value(&["mcpServers", "telepathy"], target.server(json!({})))]),
        Edit::json(folder.join("settings.json"), settings),
        Edit::skill(&folder),
    ]
}

const TRANSCRIPT: TranscriptFormat =
    TranscriptFormat { keywords: &["\"assistant\"", "\"compact_boundary\"", "\"cost-state\""], count, words: |_| None };

fn count(record: &Value, reading: &mut Reading) {
    match record["type"].as_str() {
        Some("assistant") => count_reply(record, reading),
        Some("system") if record["subtype"] == "compact_boundary" => reading.usage.context = None,
        Some("cost-state") => reading.usage.cost = cost(record),
        _ => {}
    }
}

fn count_reply(record: &Value, reading: &mut Reading) {
    let usage = &record["message"]["usage"];
    // The cost is written now and then, and this reply is not in it.
    reading.usage.cost = None;
    let is_subagents = record["isSidechain"] == true;
    add_reply(reading, &record["message"]["id"], tokens_with_cache(usage), is_subagents, None);

    // A reply that took several passes, as around an advisor's call, gives their sum. Each read the whole context.
    let mut passes = usage["iterations"].as_array().into_iter().flatten();
    if !is_subagents && let Some(last) = passes.rfind(|pass| pass["type"] == "message").and_then(tokens_with_cache) {
        reading.usage.context = ContextUse::new(last.total(), None).or(reading.usage.context);
    }
}

fn tokens_with_cache(usage: &Value) -> Option<Tokens> {
    let cached = ["cache_read_input_tokens", "cache_creation_input_tokens"];
    tokens(&usage["input_tokens"], &usage["output_tokens"]).map(|tokens| Tokens {
        input: cached.iter().filter_map(|name| usage[name].as_u64()).fold(tokens.input, u64::saturating_add),
        ..tokens
    })
}

fn cost(record: &Value) -> Option<f64> {
    if record["hasUnknownModelCost"] == true { None } else { record["totalCostUSD"].as_f64() }
}
