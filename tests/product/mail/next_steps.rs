//! Mail that telepathy writes names the next step in the terms of whoever reads it.

use crate::support::*;

#[test]
fn a_step_is_a_command_in_a_shell_and_a_tool_in_mcp() {
    let team = Team::of(&["ren", "sora"]);
    let mut mika = Mcp::joined(&team, "mika");
    team.ok("join aoi --role leader");
    team.ok("shutdown check --as aoi");

    team.ok("read --as ren").has("\nRun `telepathy shutdown confirm`, or `telepathy shutdown refuse REASON`.");
    mika.ok("read", json!({})).has("`telepathy_shutdown action=confirm`").lacks("telepathy shutdown");
    let message = &team.json("read --as sora")["messages"][0];
    message["next"].to_string().has("telepathy shutdown confirm");
    message["text"].to_string().has("Final check").lacks("telepathy");
    team.ok("history --as aoi").has("Final check").lacks("shutdown confirm");
}

#[test]
fn the_steps_that_mail_has_stored_can_still_be_read() {
    let team = Team::of(&["mika", "ren"]);
    let id = team.json("send --as ren --to mika hello")["message"]["id"].clone();
    let cases = [
        (r#""confirm_shutdown""#, "shutdown confirm"),
        (r#""confirm_or_refuse""#, "shutdown refuse"),
        (r#""next_task""#, "task next"),
        (r#""read_brief""#, "brief"),
        (r#""update_item""#, "mem update"),
        (r#"{"take_task":"tsk-002"}"#, "task take tsk-002"),
        (r#"{"hand_off":"hnd-001"}"#, "handoff done --request hnd-001"),
    ];
    for (stored, command) in cases {
        team.database().execute("UPDATE messages SET next = ?", [stored]).unwrap();
        team.ok(&format!("show {id} --as mika")).has(&format!("`telepathy {command}"));
    }
}
