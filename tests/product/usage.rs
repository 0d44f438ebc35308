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
        session.hook(events(session.host)[3], input);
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
    let now = usage(&team);
    assert_eq!((&now["tokens"]["input"], &now["context"]["percent"]), (&json!(900), &json!(18)));
    assert_eq!(now["quota"][0]["percent"], 62.5);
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
    console.answer("85% of its context", "x\r").stops_seeing("needs you");
    transcript.line(claude_reply("c", 900, 10));
    assert_eq!(usage(&team)["context"]["percent"], 92);
    team.ok("list --oneline").lacks("need");

    mika.id = "cleared".into();
    mika.hook("SessionStart", json!({"source": "clear"}));
    assert_eq!(usage(&team), Value::Null);
    Transcript::of(&mika).line(claude_reply("d", 860, 10));
    console.answer("88% of its context", "a").stops_seeing("needs you");
    mika.after_a_tool().has("handoff");
}

#[test]
fn the_offer_is_withdrawn_when_the_host_compacts() {
    let team = Team::in_repository(&[]);
    let transcript = Transcript::of(&Session::joined(&team, "claude", "mika"));
    let console = team.console();
    transcript.line(claude_reply("a", 900, 10));
    console.sees("1 needs you");
    transcript.line(json!({"type": "system", "subtype": "compact_boundary"}));
    console.stops_seeing("needs you");
}
