//! Passes on what a hook's input says about the conversation: where its transcript is, and its last words.

use std::path::PathBuf;

use super::Hook;
use crate::hosts::HookEvent;
use crate::services::usage;
use crate::team::error::Result;
use crate::team::members::transcript::{Source, Transcript};

/// Writes a small file if anything has changed, and opens the transcript only for last words that nobody has read.
pub fn note_source(hook: &Hook<'_>, event: HookEvent) {
    let input = hook.input;
    if input.is_subagent {
        return;
    }
    let before = hook.agent.source(hook.agent.id()).unwrap_or_default();
    if event == HookEvent::Prompt || before.conversation != input.session_id {
        // Like usage, they are no reason to hold up the hook's other work.
        let _ = usage::save_last_words(&hook.agent, hook.agent.id(), &before);
    }
    let mut source = if before.conversation == input.session_id {
        before.clone()
    } else {
        Source { conversation: input.session_id.clone(), ..Source::default() }
    };
    // Not every event has every field.
    if hook.host.quirks.transcript.is_some()
        && let Some(path) = input.raw["transcript_path"].as_str().map(PathBuf::from)
        && path.is_absolute()
    {
        source.transcript = Some(Transcript { host: hook.host.name, path });
    }
    source.window = input.raw["context_window"]["context_window_size"].as_u64().or(source.window);
    source.reported = (hook.host.quirks.reported_usage)(&input.raw).or(source.reported);
    match event {
        HookEvent::Stop if hook.host.quirks.last_words_field.is_none() => source.ended_turn = Some(hook.agent.now().0),
        HookEvent::Prompt | HookEvent::BeforeTool => source.ended_turn = None,
        _ => {}
    }
    if source != before && (source.transcript.is_some() || source.reported.is_some() || before != Source::default()) {
        // Usage that stays unknown is no reason to hold up the hook's other work.
        let _ = hook.agent.set_source(&source);
    }
}

pub fn record_last_words(hook: &Hook<'_>, goes_idle: bool) -> Result<()> {
    let words = hook.host.quirks.last_words_field.and_then(|field| hook.input.raw[field].as_str());
    hook.agent.as_system().record_last_words(hook.agent.id(), words.unwrap_or_default(), goes_idle)
}
