//! Context, tokens, cost and quota, from transcripts that the tests write as a host would.

use std::io::Write;
use std::path::PathBuf;

use crate::support::*;

struct Transcript(PathBuf);

impl Transcript {
    /// An empty one, which the session's next hook names.
    fn of(session: &Session<'_>) -> Self {
        let path = session.team.write(&format!("{}.jsonl", session.id), "");
        let input = json!({"transcript_path": path, "context_window": {"context_window_size": 1000}});
        session.hook(events(session.host).after_tool, input);
        Self(path)
    }

    fn add(&self, text: impl std::fmt::Display) -> &Self {
        write!(std::fs::File::options().append(true).open(&self.0).unwrap(), "{text}").unwrap();
        self
    }

    fn line(&self, record: Value) -> &Self {
        self.add(format!("{record}\n"))
    }
}

fn claude_reply(id: &str, cached: u64, output: u64) -> Value {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": cached, "output_tokens": output});
    json!({"type": "assistant", "message": {"id": id, "usage": usage}})
}

fn usage(team: &Team) -> Value {
    team.member("mika")["usage"].take()
}

#[test]
fn claudes_replies_count_once_each_and_a_subagents_are_not_in_its_context() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    assert_eq!(usage(&team), Value::Null);

    transcript.line(claude_reply("a", 90, 1)).line(claude_reply("a", 90, 20));
    assert_eq!(usage(&team)["tokens"], json!({"input": 100, "output": 20}));
    let mut subagents = claude_reply("c", 790, 5);
    subagents["isSidechain"] = true.into();
    let error = json!({"type": "assistant", "message": {"usage": {"input_tokens": 0, "output_tokens": 0}}});
    transcript.line(claude_reply("a", 90, 20)).line(claude_reply("b", 390, 10)).line(subagents).line(error);
    let context = json!({"tokens": 410, "window": 1000, "percent": 41});
    let expected = json!({"context": context, "tokens": {"input": 1300, "output": 35}, "cost": null, "quota": []});
    assert_eq!(usage(&team), expected);

    transcript.line(json!({"type": "system", "subtype": "compact_boundary"}));
    transcript.line(json!({"type": "cost-state", "totalCostUSD": 0.25}));
    assert_eq!((&usage(&team)["context"], &usage(&team)["cost"]), (&Value::Null, &json!(0.25)));
}

#[test]
fn subagents_own_transcripts_count_once_and_leave_the_context_and_cost_alone() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    transcript.line(claude_reply("a", 90, 1)).line(json!({"type": "cost-state", "totalCostUSD": 0.25}));
    let folder = transcript.0.with_extension("").join("subagents");
    std::fs::create_dir_all(folder.join("workflows")).unwrap();
    let [one, other] = ["agent-1.jsonl", "workflows/agent-2.jsonl"].map(|name| {
        std::fs::write(folder.join(name), "").unwrap();
        Transcript(folder.join(name))
    });
    one.line(claude_reply("b", 490, 2));
    assert_eq!(usage(&team)["tokens"], json!({"input": 600, "output": 3}));

    one.line(claude_reply("b", 490, 20));
    other.line(claude_reply("c", 290, 4));
    let now = usage(&team);
    assert_eq!(now["tokens"], json!({"input": 900, "output": 25}));
    assert_eq!((&now["context"]["tokens"], &now["cost"]), (&json!(101), &json!(0.25)));
}

#[test]
fn the_context_of_a_reply_in_several_passes_is_that_of_its_last() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    let pass = |kind: &str, cached: u64| json!({"type": kind, "input_tokens": 5, "cache_read_input_tokens": cached, "output_tokens": 5});
    let mut reply = claude_reply("a", 870, 10);
    reply["message"]["usage"]["iterations"] =
        json!([pass("message", 430), pass("message", 440), pass("advisor_message", 700)]);
    transcript.line(reply);
    let now = usage(&team);
    assert_eq!((&now["context"]["percent"], &now["tokens"]["input"]), (&json!(45), &json!(880)));
}

#[test]
fn opencodes_handoff_is_offered_before_it_compacts() {
    let team = Team::in_repository(&[]);
    let mika = Session::joined(&team, "opencode", "mika");
    let report = |limits: Value, compaction: Value| {
        let last = json!({"input": 150_000, "output": 0});
        let reported = json!({"last": last, "window": 200_000, "limits": limits, "compaction": compaction});
        mika.hook("tool.execute.after", json!({"usage": reported}));
        usage(&team)["context"]["compactsAt"].take()
    };
    let limits = json!({"context": 200_000, "output": 64_000});
    assert_eq!(report(limits.clone(), json!({"auto": false})), Value::Null);
    assert_eq!(report(json!({"context": 200_000, "input": 199_000}), Value::Null), 179_000);
    team.ok("list --oneline").lacks("need");
    assert_eq!(report(limits, Value::Null), 168_000);
    team.console().answer("75% of its context", "a").sees_no_request();
}

#[test]
fn reading_goes_on_from_its_offset_and_waits_for_a_whole_line() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    let (first, second) = (claude_reply("a", 90, 1).to_string(), claude_reply("b", 90, 2).to_string());
    transcript.add(format!("not JSON \"assistant\"\n{first}\n{}", &second[..20]));
    assert_eq!(usage(&team)["tokens"]["output"], 1);

    let read = std::fs::read_to_string(&transcript.0).unwrap();
    std::fs::write(&transcript.0, read.replace(&first, &" ".repeat(first.len()))).unwrap();
    transcript.add(format!("{}\n", &second[20..]));
    assert_eq!(usage(&team)["tokens"]["output"], 3);
}

#[test]
fn a_changed_shortened_or_missing_transcript_is_unknown_and_never_zero() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    transcript.line(claude_reply("a", 90, 1));
    assert_eq!(usage(&team)["context"]["percent"], 10);
    transcript.line(json!({"type": "assistant", "message": {"id": "b", "usage": {"in": 5}}}));
    assert_eq!(usage(&team), Value::Null);

    std::fs::write(&transcript.0, format!("{}\n", claude_reply("c", 0, 7))).unwrap();
    assert_eq!(usage(&team)["tokens"], json!({"input": 10, "output": 7}));
    std::fs::remove_file(&transcript.0).unwrap();
    assert_eq!(usage(&team), Value::Null);
    team.program("mkfifo").arg(&transcript.0).run().exits(0);
    assert_eq!(usage(&team), Value::Null);
}

#[test]
fn codexs_totals_are_taken_as_they_are_and_its_quota_ends_when_it_resets() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "codex", "mika");
    let transcript = Transcript(team.write("rollout.jsonl", ""));
    mika.hook("PostToolUse", json!({"transcript_path": transcript.0}));
    let count =
        |info: Value, limits: Value| json!({"payload": {"type": "token_count", "info": info, "rate_limits": limits}});
    for input in [300, 900] {
        let total = json!({"input_tokens": input, "output_tokens": 40});
        let last = json!({"total_tokens": 360});
        let info = json!({"total_token_usage": total, "last_token_usage": last, "model_context_window": 2000});
        transcript.line(count(info, Value::Null));
    }
    let soon = jiff::Timestamp::now().as_second() + 600;
    transcript.line(count(Value::Null, json!({"primary": {"used_percent": 62.5, "resets_at": soon}})));
    let other = json!({"limit_id": "spark", "primary": {"used_percent": 2.0, "resets_at": soon}});
    transcript.line(count(Value::Null, other));
    let now = usage(&team);
    assert_eq!((&now["tokens"]["input"], &now["context"]["percent"]), (&json!(900), &json!(18)));
    assert_eq!(now["quota"][0]["percent"], 62.5);
    assert_eq!((&now["quota"][1]["limit"], &now["quota"][1]["percent"]), (&json!("spark"), &json!(2.0)));
    team.pass_minutes(11);
    assert_eq!(usage(&team)["quota"], json!([]));
}

#[test]
fn opencode_tells_its_hooks_and_a_model_with_no_price_or_limit_has_neither() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "opencode", "mika");
    let tokens = json!({"input": 50, "output": 20, "reasoning": 10, "cache": {"read": 120, "write": 0}});
    for (window, cost, percent) in [(0, None, None), (800, Some(0.5), Some(25))] {
        let reported = json!({"last": tokens, "total": tokens, "window": window, "cost": cost.unwrap_or_default()});
        mika.hook("tool.execute.after", json!({"usage": reported}));
        let now = usage(&team);
        assert_eq!((&now["context"]["percent"], &now["cost"]), (&json!(percent), &json!(cost)));
        assert_eq!(now["tokens"], json!({"input": 170, "output": 30}));
    }
}

#[test]
fn neither_noting_a_transcript_nor_reading_it_writes_sql() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let database = team.database();
    let version = || database.query_row("PRAGMA data_version", (), |row| row.get::<_, i64>(0)).unwrap();
    let before = version();
    Transcript::of(&mika).line(claude_reply("a", 90, 1));
    assert_eq!(usage(&team)["context"]["percent"], 10);
    assert_eq!(version(), before);
}

#[test]
fn at_85_percent_the_handoff_is_offered_once_in_a_conversation() {
    let team = Team::in_repository(&[]);
    let mut mika = Session::joined(&team, "claude", "mika");
    let transcript = Transcript::of(&mika);
    transcript.line(claude_reply("a", 830, 9));
    assert_eq!(usage(&team)["context"]["percent"], 84);
    team.ok("list --oneline").lacks("need");

    let console = team.console();
    transcript.line(claude_reply("b", 830, 10));
    console.answer("85% of its context", "x\r").sees_no_request();
    transcript.line(claude_reply("c", 900, 10));
    assert_eq!(usage(&team)["context"]["percent"], 92);
    team.ok("list --oneline").lacks("need");

    mika.id = "cleared".into();
    mika.hook("SessionStart", json!({"source": "clear"}));
    assert_eq!(usage(&team), Value::Null);
    Transcript::of(&mika).line(claude_reply("d", 860, 10));
    console.answer("88% of its context", "a").sees_no_request();
    mika.after_tool().has("handoff");
}

#[test]
fn the_offer_is_withdrawn_when_the_host_compacts() {
    let team = Team::in_repository(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    let console = team.console();
    transcript.line(claude_reply("a", 900, 10));
    console.sees("1 needs you");
    transcript.line(json!({"type": "system", "subtype": "compact_boundary"}));
    console.sees_no_request();
}

#[test]
fn usage_goes_to_the_task_in_hand_and_what_cannot_be_divided_stays_unknown() {
    let team = Team::of(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    let cost = |dollars: f64| json!({"type": "cost-state", "totalCostUSD": dollars});
    for title in ["One", "Two", "Three", "Four"] {
        team.ok(&format!("task add --as mika {title}"));
    }
    transcript.line(claude_reply("before", 990, 0)).line(cost(1.0));
    team.ok("task take 1 --as mika");
    transcript.line(claude_reply("a", 90, 1));
    team.tick();
    transcript.line(claude_reply("b", 90, 2));
    team.ok("task done 1 --as mika");
    transcript.line(cost(1.5));
    team.tick();

    transcript.line(claude_reply("between", 990, 0));
    team.ok("task take 2 --as mika");
    transcript.line(claude_reply("c", 40, 5)).line(cost(4.0));
    team.ok("task done 2 --as mika");

    team.ok("task take 3 --as mika");
    team.ok("task take 4 --as mika");
    transcript.line(claude_reply("both", 90, 1));

    let report = team.json("report");
    let spent = |line: &Value| json!([line["task"], line["effort"]["tokens"], line["effort"]["cost"]]);
    assert_eq!(spent(&report["done"][1]), json!(["tsk-001", {"input": 200, "output": 3}, 0.5]));
    assert_eq!(spent(&report["done"][0]), json!(["tsk-002", {"input": 50, "output": 5}, null]));
    assert_eq!(spent(&report["waiting"][0]), json!(["tsk-003", null, null]));
    team.ok("report").has("258 tokens (2 unknown) · $0.50 (3 unknown)");
}
