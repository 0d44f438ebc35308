//! The Team view.

use serde_json::json;

use super::{Harness, MEMBER_ROLE, MORNING};
use crate::team::members::member::StatusChange;
use crate::team::members::session::{Activity, Subagents};
use crate::team::members::tool_call::ToolCall;
use crate::team::work::board::BoardUpdate;

fn at_work(columns: u16, rows: u16) -> Harness {
    let harness = Harness::empty(columns, rows);
    let members = [
        ("mika", "claude", "working", "Rotate the signing keys", "cargo test --workspace auth::"),
        ("蓮", "codex", "failed", "消費税の計算", "make"),
        ("sora", "opencode", "idle", "", "git status"),
    ];
    for (name, host, state, task, command) in members {
        let agent = harness.join(name, MEMBER_ROLE);
        let status = Some(StatusChange { current: Some(task.into()), ..StatusChange::default() });
        agent.report(&BoardUpdate { status, ..BoardUpdate::default() }).unwrap();
        agent.record_tool_call(&ToolCall::new(MORNING, "Edit", "src/auth.rs"));
        agent.record_tool_call(&ToolCall::new(MORNING, "Bash", command));
        let activity = serde_json::from_value(
            json!({"host": host, "wake": "waker", "stance": state, "tool": "Bash", "subagents": Subagents::default()}),
        )
        .unwrap();
        agent.show_activity(&Activity { since: Some(MORNING), ..activity });
    }
    harness.join("script", MEMBER_ROLE);
    let sora = harness.mailbox.find_agent("sora").unwrap();
    harness.mailbox.as_system().record_last_words(sora, "Should the docs go in README.md?", true).unwrap();
    harness
}

#[test]
fn team() {
    let screens = [(120, 18, "6"), (80, 14, "6jj"), (50, 15, "6")]
        .map(|(columns, rows, keys)| at_work(columns, rows).keys(keys).screen());
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!(screens.join("\n\n")) });
}
