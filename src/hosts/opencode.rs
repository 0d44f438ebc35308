//! OpenCode. It has no command hooks, so a small plugin calls ours.

use std::path::Path;

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SCRIPT_MARK, SetupTarget};
use super::{Approval, CommandEnd, HookEvent, Host, QuestionDialog, Quirks, Response, Resume, TurnEnd, Wake};
use crate::team::members::session::HostName;
use crate::team::members::usage::{ContextUse, Tokens, Usage};
use crate::team::requests::ChoiceKey;
use crate::team::time::Time;

const PLUGIN: &str = include_str!("../../assets/hosts/opencode-plugin.js");
/// The most that OpenCode lets a reply take, in tokens.
const LONGEST_REPLY: u64 = 32_000;
/// The most that it keeps free, by default, below a model's limit on input.
const INPUT_RESERVE: u64 = 20_000;

pub const HOST: Host = Host {
    name: HostName::OpenCode,
    // Our plugin sets it.
    session_variable: Some("TELEPATHY_OPENCODE_SESSION"),
    settings_variable: None,
    events: &[
        ("session.created", HookEvent::Start),
        ("chat.message", HookEvent::Prompt),
        ("tool.execute.before", HookEvent::BeforeTool),
        ("tool.execute.after", HookEvent::AfterTool),
        ("permission.asked", HookEvent::Dialog),
        ("question.asked", HookEvent::Dialog),
        ("session.compacted", HookEvent::Compacting),
        ("session.idle", HookEvent::Stop),
        ("session.aborted", HookEvent::Interrupt),
        ("session.error", HookEvent::Failure),
        ("session.deleted", HookEvent::End),
    ],
    shell_tool: "bash",
    edit_tools: &["write", "edit", "multiedit", "patch", "apply_patch"],
    context_bytes: 9500,
    wake: Wake::OnExit,
    reply,
    prompt_flag: Some("--prompt"),
    resume: Some(Resume {
        word: "--session",
        conflicting_flags: &[
            ("--session", true),
            ("-s", true),
            ("--continue", false),
            ("-c", false),
            ("--fork", false),
        ],
    }),
    edits,
    steps: &[],
    quirks: Quirks {
        reported_usage,
        marker_variable: Some("OPENCODE_PID"),
        keeps_plans_at,
        question_dialog: Some(QuestionDialog {
            tool: "question",
            multiple_flag: "multiple",
            answer: |_, answers| json!({"behavior": "allow", "answers": answers}),
        }),
        standing_rule,
        reason_for_asking,
        approve,
        turn_end: TurnEnd::ByReply(|denial, _| denial["halt"] = true.into()),
        command_end: CommandEnd::OnExit,
        // Our plugin passes on when a retry is due that the API has put off.
        limit_reset: |input| input["retry_at"].as_f64().map(|millis| Time(millis as i64)),
        ..Quirks::NONE
    },
};

/// In the project, or outside git in its own data folder.
fn keeps_plans_at(file: &Path, _cwd: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with(".opencode/plans") || folder.ends_with("opencode/plans"))
}

/// A permission with one of its lists of patterns, such as `bash: git push *`.
fn rule(input: &Value, list: &str) -> Option<String> {
    let asked = &input["asked"];
    let patterns: Vec<&str> = asked[list].as_array()?.iter().filter_map(Value::as_str).collect();
    let permission = asked["permission"].as_str()?;
    (!patterns.is_empty()).then(|| format!("{permission}: {}", patterns.join(", ")))
}

fn standing_rule(input: &Value) -> Option<String> {
    rule(input, "always").map(|rule| format!("{rule} (until OpenCode exits)"))
}

fn reason_for_asking(input: &Value, _arguments: &Value) -> Option<String> {
    rule(input, "patterns").map(|rule| format!("Its settings ask before {rule}"))
}

fn approve(approval: Approval<'_>) -> Value {
    json!({"behavior": "allow", "always": approval.choice == Some(ChoiceKey::Always)})
}

/// Our plugin passes on the session's totals, the tokens of the last reply and the model's limit.
fn reported_usage(input: &Value) -> Option<Usage> {
    let usage = input.get("usage")?;
    let tokens = |counts: &Value| {
        let plus = |main: &Value, more: &[&Value]| {
            Some(more.iter().filter_map(|count| count.as_u64()).fold(main.as_u64()?, u64::saturating_add))
        };
        let input = plus(&counts["input"], &[&counts["cache"]["read"], &counts["cache"]["write"]])?;
        Some(Tokens { input, output: plus(&counts["output"], &[&counts["reasoning"]])? })
    };
    let context = tokens(&usage["last"]).and_then(|last| ContextUse::new(last.total(), usage["window"].as_u64()));
    Some(Usage {
        context: context.map(|context| ContextUse { compacts_at: compacts_at(usage), ..context }),
        tokens: tokens(&usage["total"]).filter(|total| total.total() > 0),
        // A model with no price costs 0.
        cost: usage["cost"].as_f64().filter(|&cost| cost > 0.0),
        quota: Vec::new(),
    })
}

/// OpenCode compacts as soon as a reply might not fit, which for some models is far below the window.
fn compacts_at(usage: &Value) -> Option<u64> {
    let (limits, settings) = (usage.get("limits")?, &usage["compaction"]);
    if settings["auto"] == false {
        return None;
    }
    let limit = |name: &str| limits[name].as_u64().filter(|&tokens| tokens > 0);
    let window = limit("context")?;
    let reply = limit("output").map_or(LONGEST_REPLY, |output| output.min(LONGEST_REPLY));
    let room = match limit("input") {
        Some(input) => input.saturating_sub(settings["reserved"].as_u64().unwrap_or(reply.min(INPUT_RESERVE))),
        None => window.saturating_sub(reply),
    };
    (room > 0).then_some(room)
}

fn reply(event: &str, response: Response<'_>) -> Option<Value> {
    match response {
        Response::Context(text) if event != "session.created" => Some(json!({"context": text})),
        Response::Deny(reason) => Some(json!({"deny": reason})),
        _ => None,
    }
}

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let (folder, plugins) = if target.in_project {
        (target.root.clone(), target.root.join(".opencode/plugins"))
    } else {
        let folder = target.folder("XDG_CONFIG_HOME", ".config").join("opencode");
        (folder.clone(), folder.join("plugins"))
    };
    let (plain, with_comments) = (folder.join("opencode.json"), folder.join("opencode.jsonc"));
    let (used, unused) = if with_comments.exists() { (with_comments, plain) } else { (plain, with_comments) };
    let command = [target.program.as_slice(), &["mcp".to_owned()]].concat();
    let server = || vec![Entry::value(&["mcp", "telepathy"], json!({"type": "local", "command": command}))];
    let plugin = PLUGIN.replace(r#"["telepathy"]"#, &json!(target.program).to_string());
    vec![
        Edit::json(used, server()),
        Edit::json(unused, server()).obsolete(),
        Edit::whole(plugins.join("telepathy.js"), plugin, SCRIPT_MARK),
        target.shared_skill(),
    ]
}
