//! What each host's transcript says about usage, and where it keeps the model's words.
//!
//! A record that should have a figure and does not makes that figure unknown.

use serde_json::Value;

use crate::team::time::Time;
use crate::team::transcript::{Format, Reading};
use crate::team::usage::{ContextUse, Quota, Tokens};

/// The records of one reply are close together.
const REPLIES_REMEMBERED: usize = 8;

/// A line with none of these is not worth parsing.
pub const fn keywords(format: Format) -> &'static [&'static str] {
    match format {
        Format::Claude => &["\"assistant\"", "\"compact_boundary\"", "\"cost-state\""],
        Format::Codex => &["\"token_count\""],
        Format::Gemini => &["\"gemini\""],
        Format::Copilot => &["\"session.usage_record\"", "\"assistant.message\""],
        Format::Droid => &["\"assistant\""],
    }
}

pub fn count(format: Format, record: &Value, reading: &mut Reading) {
    match (format, record["type"].as_str().unwrap_or_default()) {
        (Format::Claude, "assistant") => claude_reply(record, reading),
        (Format::Claude, "system") if record["subtype"] == "compact_boundary" => reading.usage.context = None,
        (Format::Claude, "cost-state") => reading.usage.cost = claude_cost(record),
        (Format::Codex, _) if record["payload"]["type"] == "token_count" => codex_count(&record["payload"], reading),
        (Format::Gemini, "gemini") if !record["tokens"].is_null() => gemini_reply(record, reading),
        (Format::Copilot, "session.usage_record") => copilot_reply(record, reading),
        _ => {}
    }
}

/// What the model said, for the hosts that do not tell their hooks.
pub fn words(format: Format, record: &Value) -> Option<String> {
    let text = match format {
        Format::Copilot if record["type"] == "assistant.message" && record["agentId"].is_null() => {
            record["data"]["content"].as_str()?.to_owned()
        }
        Format::Droid if record["message"]["role"] == "assistant" => {
            let parts = record["message"]["content"].as_array()?;
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n\n")
        }
        _ => return None,
    };
    if text.trim().is_empty() { None } else { Some(text) }
}

fn claude_reply(record: &Value, reading: &mut Reading) {
    let usage = &record["message"]["usage"];
    let cached = ["cache_read_input_tokens", "cache_creation_input_tokens"];
    let tokens = tokens(&usage["input_tokens"], &usage["output_tokens"]).map(|tokens| Tokens {
        input: cached.iter().filter_map(|name| usage[name].as_u64()).fold(tokens.input, u64::saturating_add),
        ..tokens
    });
    // The cost is written now and then, and this reply is not in it.
    reading.usage.cost = None;
    let is_subagents = record["isSidechain"] == true;
    add_reply(reading, &record["message"]["id"], tokens, is_subagents, None);
}

fn claude_cost(record: &Value) -> Option<f64> {
    if record["hasUnknownModelCost"] == true { None } else { record["totalCostUSD"].as_f64() }
}

fn gemini_reply(record: &Value, reading: &mut Reading) {
    add_reply(reading, &record["id"], tokens(&record["tokens"]["input"], &record["tokens"]["output"]), false, None);
}

fn copilot_reply(record: &Value, reading: &mut Reading) {
    let usage = &record["data"]["usage"];
    let tokens = tokens(&usage["inputTokens"], &usage["outputTokens"]);
    let is_aside = usage["interactionType"].as_str().is_some_and(|kind| kind != "conversation-agent");
    add_reply(reading, &usage["apiCallId"], tokens, is_aside, usage["maxPromptTokens"].as_u64());
}

/// Codex keeps the totals itself, so nothing is added up here.
fn codex_count(payload: &Value, reading: &mut Reading) {
    let info = &payload["info"];
    // A record with `"info": null` only has news of the limits.
    if payload.get("info") != Some(&Value::Null) {
        let total = &info["total_token_usage"];
        reading.usage.tokens = tokens(&total["input_tokens"], &total["output_tokens"]).filter(|all| all.total() > 0);
        let last = info["last_token_usage"]["total_tokens"].as_u64();
        reading.usage.context = last.and_then(|last| ContextUse::new(last, info["model_context_window"].as_u64()));
    }
    let limits = &payload["rate_limits"];
    if limits.is_object() {
        reading.usage.quota = ["primary", "secondary"].iter().filter_map(|name| codex_quota(&limits[name])).collect();
    }
}

fn codex_quota(limit: &Value) -> Option<Quota> {
    Some(Quota {
        percent: limit["used_percent"].as_f64()?,
        window_minutes: limit["window_minutes"].as_u64(),
        resets_at: limit["resets_at"].as_i64().map(|seconds| Time(seconds.saturating_mul(1000))),
    })
}

fn tokens(input: &Value, output: &Value) -> Option<Tokens> {
    Some(Tokens { input: input.as_u64()?, output: output.as_u64()? })
}

/// Counts a reply once, at the largest size that any of its records gives. One that `is_aside`, such as a
/// subagent's, costs tokens but is not in the member's context.
fn add_reply(reading: &mut Reading, id: &Value, tokens: Option<Tokens>, is_aside: bool, window: Option<u64>) {
    let Some(tokens) = tokens else {
        reading.usage.context = None;
        reading.usage.tokens = None;
        return;
    };
    // An error that the host words as a reply.
    if tokens.total() == 0 {
        return;
    }
    let known = reading.counted.iter().position(|(counted, _)| id == counted);
    let before = known.map_or_else(Tokens::default, |at| reading.counted.remove(at).1);
    let largest = Tokens { input: tokens.input.max(before.input), output: tokens.output.max(before.output) };
    reading.counted.splice(..0, id.as_str().map(|id| (id.to_owned(), largest)));
    reading.counted.truncate(REPLIES_REMEMBERED);

    let total = reading.usage.tokens.get_or_insert_default();
    total.input = total.input.saturating_add(largest.input - before.input);
    total.output = total.output.saturating_add(largest.output - before.output);
    if !is_aside {
        reading.usage.context = ContextUse::new(largest.total(), window);
    }
}
