//! What `setup` writes for each host, and what `doctor` says of it.

use std::fs;

use super::ALL_HOSTS;
use crate::support::*;

const CLAUDE_SETTINGS: &str = "{\n  // mine\n  \"model\": \"big\",\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }\n    ]\n  }\n}\n";
const CODEX_CONFIG: &str = "# mine\nmodel = \"big\"\n\n[mcp_servers.other]\ncommand = \"other\" # keep\n";

#[test]
fn setup_keeps_what_is_there_is_idempotent_and_can_be_undone() {
    let team = Team::of(&[]);
    team.write(".claude/settings.json", CLAUDE_SETTINGS);
    team.write(".codex/config.toml", CODEX_CONFIG);
    team.run(&format!("setup {ALL_HOSTS} --dry-run")).exits(0).says("Would change").says("Would create");
    assert!(team.read_file(".claude/settings.json") == CLAUDE_SETTINGS && !team.mailbox().exists());

    let changed = team.json(&format!("setup {ALL_HOSTS}"))["changed"].clone();
    team.read_file(".claude/settings.json")
        .has("// mine")
        .has("say done")
        .has("asyncRewake")
        .has("mcp__telepathy")
        .lacks("telepathy turn");
    team.read_file(".codex/config.toml")
        .has(CODEX_CONFIG)
        .has("[mcp_servers.telepathy]")
        .has(team.mailbox().to_str().unwrap());
    assert!(serde_json::from_str::<Value>(&team.read_file(".factory/hooks.json")).unwrap()["Stop"].is_array());
    team.run(&format!("setup {ALL_HOSTS}")).says("Nothing to change").says("trust the new hooks");

    team.ok("setup codex --remove");
    team.read_file(".agents/skills/telepathy/SKILL.md").has("チームで作業");
    team.ok("setup --remove");
    assert_eq!(
        (team.read_file(".claude/settings.json"), team.read_file(".codex/config.toml")),
        (CLAUDE_SETTINGS.into(), CODEX_CONFIG.into())
    );
    let left = changed.as_array().unwrap().iter().filter(|path| fs::exists(path.as_str().unwrap()).unwrap());
    assert_eq!(left.count(), 2);
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_untouched() {
    let team = Team::of(&[]);
    for (path, broken) in [
        (".claude/settings.json", &CLAUDE_SETTINGS[..60]),
        (".claude/settings.json", "{\"hooks\": []}"),
        (".codex/config.toml", "model = \"bi"),
    ] {
        let file = team.write(path, broken);
        team.fails("setup claude codex", 2)["message"].to_string().has(path);
        assert!(team.read_file(path) == broken && !team.home().join(".claude.json").exists());
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn hooks_run_from_a_path_with_spaces_and_follow_a_move() {
    let team = Team::of(&[]);
    team.ok("setup claude");
    let moved = team.home().join("my tool's/telepathy");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    team.program("cp").arg(CLI).arg(&moved).run().exits(0);
    team.program(moved.to_str().unwrap()).args(["setup", "claude"]).run().exits(0);

    let settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    let [group] = settings["hooks"]["SessionStart"].as_array().unwrap().as_slice() else { panic!("{settings}") };
    let mut hook = team.program("sh");
    hook.args(["-c", group["hooks"][0]["command"].as_str().unwrap()]).env("TELEPATHY_NAME", "mika");
    hook.feed(r#"{"session_id": "s"}"#).says("You are mika");
}

#[test]
fn project_settings_go_in_the_repository_and_user_settings_do_not() {
    let team = Team::of(&[]);
    let shop = team.repository("shop");
    team.run_in(&shop, "setup claude").exits(0);
    assert_eq!(team.git("-C shop status --short"), "");
    team.run_in(&shop, "setup claude --project").exits(0);
    team.read_file("shop/.mcp.json").has("\"command\": \"telepathy\"");
    team.fails("setup claude --project", 2);
}

#[test]
fn doctor_names_the_fix_for_each_failure() {
    let team = Team::of(&[]);
    team.script("droid", "");
    team.run("doctor").exits(1).says("there is no mailbox").says("Run `telepathy setup droid`").says("first on PATH");
    team.ok("setup droid");
    team.run("doctor").exits(0).says("notifications arrive").says("droid: set up").says("never fired");
    Session::joined(&team, "droid", "mika");
    team.run("doctor").says("droid hooks: last fired");
}

#[test]
fn doctor_says_when_a_new_setup_would_add_hooks() {
    let team = Team::of(&[]);
    team.ok("setup claude");
    let mut settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("StopFailure").unwrap();
    team.write(".claude/settings.json", settings.to_string());
    team.run("doctor").says("a new one adds hooks for StopFailure\n").says("telepathy setup claude");

    team.ok("setup claude");
    team.run("doctor").says("claude: set up");
}

#[test]
fn hooks_that_name_another_copy_of_telepathy_are_not_old() {
    for (host, file) in [("claude", ".claude/settings.json"), ("opencode", ".config/opencode/plugins/telepathy.js")] {
        let team = Team::of(&[]);
        team.ok(&format!("setup {host}"));
        team.write(file, team.read_file(file).replace(CLI, "/opt/bin/telepathy"));
        team.run("doctor").says(&format!("{host}: ")).out.lacks("older setup");
    }
}
