//! A team of nine, in two scripts, at the sizes that people use.

use serde_json::json;

use super::{Harness, JAPANESE, MEMBER_ROLE, MORNING};
use crate::team::members::session::{Activity, Subagents};
use crate::team::members::tool_call::ToolCall;
use crate::team::requests::Question;

const SIZES: [(u16, u16); 4] = [(200, 50), (120, 35), (80, 24), (60, 40)];
const OTHERS: [(&str, &str); 7] = [
    ("mika", "working"),
    ("太郎", "working"),
    ("sora", "idle"),
    ("kai", "failed"),
    ("星加", "working"),
    ("reviewer-2", "idle"),
    ("yui", "working"),
];

fn nine(columns: u16, rows: u16) -> Harness {
    let harness = Harness::busy(columns, rows, JAPANESE);
    for (name, state) in OTHERS {
        let agent = harness.join(name, MEMBER_ROLE);
        agent.record_tool_call(&ToolCall::new(MORNING, "Edit", "src/認証/token.rs"));
        let activity = serde_json::from_value(json!({"host": "claude", "wake": "waker", "stance": state, "tool": "Edit", "subagents": Subagents::default()})).unwrap();
        agent.show_activity(&Activity { since: Some(MORNING), ..activity });
    }
    let question =
        Question { text: "古いカラムは消しますか？".into(), options: Vec::new(), escalate: true };
    harness.agent("星加").ask(&question).unwrap();
    harness
}

#[test]
fn nine_members() {
    let mut screens = Vec::new();
    for (columns, rows) in SIZES {
        let mut harness = nine(columns, rows);
        let home = harness.screen();
        for wanted in OTHERS.map(|(name, _)| name).iter().chain(&["Needs you ─", "Memory", "Health"]) {
            assert!(home.contains(wanted), "{wanted} at {columns} × {rows}:\n{home}");
        }
        screens.extend([home, harness.keys("6").screen()]);
    }
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!(screens.join("\n\n")) });
}
