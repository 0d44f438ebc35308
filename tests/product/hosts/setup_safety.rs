//! `setup` keeps the user's own settings, and `setup --remove` restores them byte for byte.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::ALL_HOSTS;
use crate::support::*;

const OWN_RULE: &str = "{\"permissions\":{\"allow\":[\"Bash(telepathy list:*)\"]}}";
const DROID_HOOKS: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}"#;

/// Every file and folder of the home that is not telepathy's own.
fn home_contents(team: &Team) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    fn add(folder: &Path, found: &mut BTreeMap<PathBuf, Option<Vec<u8>>>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if !path.ends_with("mailbox") && !path.ends_with(".local") {
                found.insert(path.clone(), fs::read(&path).ok());
                if path.is_dir() {
                    add(&path, found);
                }
            }
        }
    }
    let mut found = BTreeMap::new();
    add(team.home(), &mut found);
    found
}

#[test]
fn setup_and_remove_leave_every_file_and_folder_as_it_was() {
    let team = Team::of(&[]);
    for (path, text) in [
        (".claude/settings.json", OWN_RULE),
        (".claude.json", r#"{"mcpServers":{"telepathy":{"command":"ssh","args":["box","telepathy","mcp"]}}}"#),
        (".claude/skills/telepathy/SKILL.md", "---\nname: telepathy\ndescription: My own notes\n---\n"),
        (".copilot/hooks/telepathy.json", "{\n  \"version\": 1,\n  \"hooks\": {\n  }\n}\n"),
        (".codex/config.toml", "model='big'\r\n[mcp_servers]\n[sandbox_workspace_write]\nwritable_roots=[ ]"),
        (".codex/hooks.json", ""),
        (".gemini/settings.json", "\u{feff}{ \"hooks\" : { \"AfterAgent\": [ ] , } , }"),
        (".gemini/commands/telepathy.toml", "prompt = 'mine'"),
        (".factory/settings.json", DROID_HOOKS),
        ("dotfiles/mcp.json", "{}\n\n"),
    ] {
        team.write(path, text);
    }
    fs::create_dir(team.home().join(".cursor")).unwrap();
    symlink(team.home().join("dotfiles/mcp.json"), team.home().join(".cursor/mcp.json")).unwrap();
    let before = home_contents(&team);
    team.ok("setup --remove").has("Nothing to change");

    team.ok(&format!("setup {ALL_HOSTS}"));
    team.ok(&format!("--team other setup {ALL_HOSTS}"));
    team.ok("setup --remove").has("a team's mailbox").has("teams/other");
    assert_eq!(home_contents(&team), before);
}

#[test]
fn what_the_user_had_and_has_since_changed_both_stay() {
    let team = Team::of(&[]);
    team.write(".claude/settings.json", OWN_RULE);
    team.write(".codex/config.toml", "[mcp_servers.telepathy]\ncommand = 'ssh'\n");
    team.ok("setup claude codex");
    team.write(
        ".claude/settings.json",
        team.read_file(".claude/settings.json").replacen('{', "{\"model\": \"big\",", 1),
    );
    team.write(".codex/config.toml", format!("model = 'big'\n{}", team.read_file(".codex/config.toml")));
    team.ok("setup --remove");
    let settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    assert_eq!(settings, json!({"model": "big", "permissions": {"allow": ["Bash(telepathy list:*)"]}}));
    assert_eq!(team.read_file(".codex/config.toml"), "model = 'big'\n[mcp_servers.telepathy]\ncommand = 'ssh'\n");
}

#[test]
fn files_come_back_however_they_were_saved() {
    let json = ["", " \n", "{}", "{\n}\n", "// none", "\u{feff}{}\r\n", "{\r\n\t\"a\": 1.50 /* a hook of mine */\r\n}"];
    let toml =
        ["", "\n\n", "# none", "mcp_servers = {}", "\u{feff}a = 1\r\n", "a = 1\r\nb = 2\n", "mcp_servers.x.url='y'"];
    for (json, toml) in json.into_iter().zip(toml) {
        let team = Team::of(&[]);
        let private = team.write(".claude/settings.json", json);
        fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
        team.write(".codex/config.toml", toml);
        let before = home_contents(&team);
        team.ok("setup claude codex");
        team.read_file(".claude/settings.json").has("hook claude Stop");
        team.ok("setup claude codex").has("Nothing to change");
        team.ok("setup --remove");
        assert_eq!(home_contents(&team), before, "{json:?} {toml:?}");
        assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn links_stay_links_and_may_join_two_hosts_files() {
    let team = Team::of(&[]);
    for folder in [".claude", ".agents/skills", "dotfiles"] {
        fs::create_dir_all(team.home().join(folder)).unwrap();
    }
    symlink("../.agents/skills", team.home().join(".claude/skills")).unwrap();
    symlink("../dotfiles/not-yet.json", team.home().join(".claude/settings.json")).unwrap();
    let before = home_contents(&team);
    team.ok("setup codex");
    team.ok("setup claude");
    team.read_file("dotfiles/not-yet.json").has("hook claude");
    team.ok("setup codex --remove").has("another host or project").has(".claude.json");
    team.read_file(".claude/skills/telepathy/SKILL.md").has("name: telepathy");
    team.ok("setup --remove").lacks("another host or project");
    assert_eq!(home_contents(&team), before);
}

#[test]
fn the_users_rule_stays_in_a_file_that_has_moved_into_dotfiles() {
    let team = Team::of(&[]);
    let original = format!("// no hook yet\n{OWN_RULE}");
    let settings = team.write(".claude/settings.json", &original);
    team.ok("setup claude");
    fs::rename(&settings, team.home().join("moved.json")).unwrap();
    symlink("../moved.json", &settings).unwrap();
    team.ok("setup --remove");
    team.ok("setup --remove").has("Nothing to change");
    assert_eq!(team.read_file("moved.json"), original);
}

#[test]
fn hooks_and_skill_text_that_the_user_added_to_ours_stay() {
    let team = Team::of(&[]);
    team.ok("setup claude");
    let own = json!({"type": "command", "command": "telepathy send --to ren the hook has run"});
    let mut settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(own.clone());
    settings["hooks"]["SessionEnd"].as_array_mut().unwrap().push(json!({"hooks": [own]}));
    team.write(".claude/settings.json", settings.to_string());
    let skill = ".claude/skills/telepathy/SKILL.md";
    team.write(skill, team.read_file(skill) + "Answer in French.\n");

    for _ in 0..2 {
        team.ok("setup --remove").has("a file that you edited").has(skill);
    }
    let settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    assert_eq!(settings, json!({"hooks": {"Stop": [{"hooks": [own]}], "SessionEnd": [{"hooks": [own]}]}}));
    team.read_file(skill).has("Answer in French.");
}

#[test]
fn a_hook_like_ours_that_the_user_wrote_comes_back() {
    let own = json!({"hooks": {"Stop": [{"hooks": [{"command": "nice telepathy hook claude Stop"}]}]}});
    for added in ["", "// mine\n"] {
        let team = Team::of(&[]);
        team.write(".claude/settings.json", own.to_string());
        team.ok("setup claude");
        team.write(".claude/settings.json", team.read_file(".claude/settings.json") + added);
        team.ok("setup --remove");
        let settings = team.read_file(".claude/settings.json");
        assert_eq!(serde_json::from_str::<Value>(settings.strip_suffix(added).unwrap()).unwrap(), own);
    }
}

/// Without its copies of the original files, `setup --remove` has to recognise its own entries.
fn delete_setup_record(team: &Team) {
    fs::remove_dir_all(team.home().join(".local/state/telepathy/setup")).unwrap();
}

/// The first release kept no originals, gave Gemini CLI a command, and wrote all of Droid's hooks in one file.
fn set_up_as_first_released(team: &Team) {
    team.ok(&format!("--team shop setup {ALL_HOSTS}"));
    delete_setup_record(team);
    team.write(".gemini/commands/telepathy.toml", "# Written by `telepathy setup`.\nprompt = ''\n");
    team.write(".factory/settings.json", DROID_HOOKS);
}

#[test]
fn the_first_releases_setup_is_taken_out_whether_or_not_it_was_renewed() {
    for renewed in ["", "codex", ALL_HOSTS] {
        let team = Team::of(&[]);
        set_up_as_first_released(&team);
        if !renewed.is_empty() {
            team.ok(&format!("setup {renewed}"));
        }
        assert_eq!(team.home().join(".gemini/commands/telepathy.toml").exists(), renewed != ALL_HOSTS);
        team.ok("setup --remove");
        let files: Vec<_> = home_contents(&team).into_values().flatten().collect();
        assert_eq!(files, [DROID_HOOKS.as_bytes()], "{renewed}");
        assert!(!team.home().join(".agents/skills/telepathy").exists());
    }
}

#[test]
fn without_a_record_an_entry_that_does_not_name_telepathy_stays_and_is_listed() {
    let team = Team::of(&[]);
    let folder = team.write("shared/mailbox.db", "").with_file_name("");
    let config = format!("[sandbox_workspace_write]\nwritable_roots = ['{}']\n", folder.display());
    team.write(".codex/config.toml", &config);
    team.ok("--team shop setup codex").has(":import").has(":auto");
    delete_setup_record(&team);
    team.ok("setup --remove").has("may be your own: ");
    assert_eq!(team.read_file(".codex/config.toml"), config);
}

#[test]
fn setup_names_the_users_own_entries_that_it_replaces() {
    let team = Team::of(&[]);
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"command": "ssh box telepathy hook claude Stop"}]}]}});
    let replaced = [
        team.write(".claude.json", r#"{"mcpServers":{"telepathy":{"command":"ssh"}}}"#),
        team.write(".claude/settings.json", hooks.to_string()),
        team.write(".claude/skills/telepathy/SKILL.md", "My own notes"),
        team.write(".codex/config.toml", "[mcp_servers.telepathy]\ncommand = 'ssh'\n"),
    ];
    team.write(".copilot/mcp-config.json", r#"{"mcpServers":{"other":{"command":"ssh"}}}"#);
    let reply = team.ok("setup claude codex copilot");
    let named = Vec::from_iter(reply.lines().filter(|line| line.contains("replaces your own")));
    assert_eq!(named.len(), replaced.len(), "{reply}");
    assert!(replaced.iter().all(|file| named.iter().any(|line| line.contains(file.to_str().unwrap()))), "{reply}");
    assert!(!team.ok("setup claude codex copilot").contains("replaces"));
}

#[test]
fn without_a_record_only_what_setup_writes_goes() {
    let team = Team::of(&[]);
    team.ok("--team shop setup claude codex copilot");
    delete_setup_record(&team);
    let own_hooks = ["ssh box telepathy hook claude Stop", "/opt/telepathy-log hook claude Stop"];
    let own_hooks = json!({"hooks": own_hooks.map(|command| json!({"command": command}))});
    let folder = team.write("src/telepathy/box/mailbox.db", "").with_file_name("");
    let mut settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(own_hooks.clone());
    settings["sandbox"]["filesystem"]["allowWrite"].as_array_mut().unwrap().push(json!(folder));
    team.write(".claude/settings.json", settings.to_string());
    let skill = ".claude/skills/telepathy/SKILL.md";
    let own_files = [
        (".claude.json", r#"{"mcpServers":{"telepathy":{"command":"ssh","args":["box","telepathy","mcp"]}}}"#.into()),
        (".codex/config.toml", "[mcp_servers.telepathy]\ncommand = 'telepathy'\nargs = ['mcp']\nenv.A = 'b'\n".into()),
        (
            ".copilot/hooks/telepathy.json",
            team.read_file(".copilot/hooks/telepathy.json").replace(CLI, "ssh box telepathy"),
        ),
        (skill, team.read_file(skill) + "Answer in French.\n"),
    ];
    for (path, text) in &own_files {
        team.write(path, text);
    }

    let reply = team.ok("setup --remove");
    for (path, text) in &own_files {
        assert_eq!(team.read_file(path), *text);
        assert!(reply.lines().any(|line| line.contains("may be your own") && line.ends_with(path)), "{reply}");
    }
    let settings: Value = serde_json::from_str(&team.read_file(".claude/settings.json")).unwrap();
    assert_eq!(settings, json!({"hooks": {"Stop": [own_hooks]}, "sandbox": {"filesystem": {"allowWrite": [folder]}}}));
    for ours in [".codex/hooks.json", ".copilot/mcp-config.json", ".agents/skills/telepathy"] {
        assert!(!team.home().join(ours).exists(), "{ours}");
    }
}

#[test]
fn droids_hooks_go_where_they_hide_none_of_the_users() {
    let team = Team::of(&[]);
    set_up_as_first_released(&team);
    team.ok("setup droid");
    team.read_file(".factory/settings.json").has("say done").has("hook droid Stop").lacks("SessionStart");
    team.read_file(".factory/hooks.json").has("hook droid SessionStart").lacks("Stop");

    team.write(".factory/hooks/hooks.json", r#"{"Stop": [{"hooks": [{"command": "say bye"}]}]}"#);
    team.ok("setup droid");
    team.read_file(".factory/hooks/hooks.json").has("say bye").has("hook droid Stop").has("hook droid SessionStart");
    assert!(!team.home().join(".factory/hooks.json").exists());
    assert_eq!(team.read_file(".factory/settings.json"), DROID_HOOKS);
    team.ok("setup droid").has("Nothing to change");
}

#[test]
fn a_write_that_fails_takes_back_those_before_it() {
    let team = Team::of(&[]);
    team.write(".claude/settings.json", OWN_RULE);
    symlink("unmounted/codex", team.home().join(".codex")).unwrap();
    let before = home_contents(&team);
    team.run("setup claude codex").exits(1).says(".codex/config.toml");
    assert_eq!(home_contents(&team), before);
}

#[test]
fn one_read_only_file_stops_it_all() {
    let team = Team::of(&[]);
    let locked = team.write("store/config.toml", "model = 'big'\n");
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();
    fs::create_dir(team.home().join(".codex")).unwrap();
    symlink(locked, team.home().join(".codex/config.toml")).unwrap();
    let before = home_contents(&team);
    team.run("setup claude codex").exits(1).says("config.toml is read-only").says("--project");
    assert_eq!(home_contents(&team), before);
}

#[test]
fn hooks_name_the_link_that_an_upgrade_keeps() {
    let team = Team::of(&[]);
    let link = team.home().join("bin/telepathy");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(CLI, &link).unwrap();
    team.ok("setup claude");
    team.read_file(".claude/settings.json").has(&format!("{} hook claude", link.display())).lacks(CLI);
    team.read_file(".claude.json").lacks(CLI);
}

#[test]
fn a_hosts_own_home_variable_is_followed() {
    for (host, variable, file) in [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("droid", "FACTORY_HOME_OVERRIDE", ".factory/hooks.json"),
    ] {
        let team = Team::of(&[]);
        team.command(&format!("setup {host}")).env(variable, team.home().join("other")).run().exits(0);
        team.read_file(&format!("other/{file}")).has("telepathy");
        team.read_file("other/.agents/skills/telepathy/SKILL.md").has("name: telepathy");
        assert!(home_contents(&team).keys().all(|path| path.starts_with(team.home().join("other"))));
    }
}
