//! Help and shell completions.

use crate::support::*;

/// Checks the command `path` and all below it, and returns how many that is.
fn assert_has_examples(team: &Team, path: &str) -> usize {
    let help = team.ok(&format!("{path} --help"));
    let (_, examples) = help.split_once("Example:").unwrap_or_else(|| panic!("no example for `{path}`:\n{help}"));
    examples.has("telepathy ").has(path.rsplit(' ').next().unwrap());
    let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let names = listed.lines().filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    1 + names.map(|name| assert_has_examples(team, &format!("{path} {name}"))).sum::<usize>()
}

#[test]
fn every_commands_help_has_an_example() {
    let team = Team::of(&[]);
    assert!(assert_has_examples(&team, "") > 70);
    team.program(TUI).arg("--help").run().exits(0).says("Example:");
}

#[test]
fn bash_completes_commands_and_flags() {
    let team = Team::of(&[]);
    team.write("completions", team.ok("completions bash"));
    let complete = |line: &str| {
        let script = format!(
            ". ./completions; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _telepathy telepathy \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        team.program("bash").args(["-c", &script]).run().exits(0).out
    };
    assert_eq!(complete("telepathy pane att"), "attach\n");
    assert_eq!(complete("telepathy send --rep"), "--reply-to\n");
    for shell in ["zsh", "fish"] {
        team.ok(&format!("completions {shell}")).has("reply-to");
    }
}
