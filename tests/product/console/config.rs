//! Keys and themes in the config file.

use vt100::Color;

use crate::support::*;

fn background_colour(console: &Console) -> Color {
    console.look(|screen| screen.cell(10, 60).unwrap().bgcolor())
}

#[test]
fn rebound_keys_work_and_show_in_the_footer_and_help() {
    let team = Team::of(&["mika"]);
    team.write_config("\u{feff}[keys]\r\nwrite = [\"m\", \"f2\"]\r\n");
    team.console().sees("m write").keys("?").sees_row(&["m  F2", "write a message"]).keys("qimhello").sees("┃ hello");
}

#[test]
fn a_users_binding_wins_over_any_default() {
    let team = Team::of(&["mika"]);
    team.write_config("[keys]\nwrite = \"q\"");
    let mut console = team.console();
    console.sees("q write").keys("qhello").sees("┃ hello").escape().command("quit");
    assert_eq!(console.exit_code(), 0);
}

#[test]
fn a_mistake_names_the_file_line_and_fix_and_the_defaults_stand() {
    let team = Team::of(&["mika"]);
    let console = Console::open(&team, &[TUI], (250, 30), &[]);
    for (text, fix) in [
        ("\n\nthem = \"dark\"", "line 3: unknown field `them`, expected one of `theme`"),
        ("[keys]\nwrite = \"w\"\nquit = \"w\"", "line 2: w is bound to both write and quit"),
        ("[keys]\n\nwrite = \"hyper+m\"", "line 3: \"hyper+m\" is not a key"),
        ("theme = \"neon\"", "line 1: there is no theme \"neon\"; use terminal"),
    ] {
        team.write_config(text);
        console.sees(&format!("config.toml {fix}")).sees("i write");
    }
    team.write_config("");
    console.stops_seeing("config.toml");
}

#[test]
fn a_users_theme_lists_only_changes_and_reloads_on_save() {
    let team = Team::of(&["mika"]);
    team.write_config("theme = \"mine\"");
    team.write(".config/telepathy/themes/mine.toml", "base = \"light\"");
    let console = team.console();
    let becomes =
        |colour| eventually(|| background_colour(&console) == colour, || format!("{:?}", background_colour(&console)));
    becomes(Color::Rgb(0xfb, 0xfa, 0xf7));
    team.write(".config/telepathy/themes/mine.toml", "base = \"light\"\n[styles]\ntext = \"black on #010203\"");
    becomes(Color::Rgb(1, 2, 3));
    console.command("theme high-contrast");
    becomes(Color::Rgb(0, 0, 0));
}

#[test]
fn without_colour_the_selection_and_a_blocker_still_show() {
    let team = Team::of(&["mika"]);
    team.ok("blockers --as mika CI");
    let console = Console::open(&team, &[TUI, "--theme", "dark"], (140, 40), &[("NO_COLOR", "1")]);
    console.sees("▲ mika CI").keys("\tj").sees("▸● mika");
    console.raw().lacks("[38;2;").lacks("[38;5;").lacks("48;2;");
    assert!(console.look(|screen| screen.cell(4, 5).unwrap().inverse()));
}

#[test]
fn a_kept_theme_changes_only_its_own_line_of_the_config() {
    let team = Team::of(&[]);
    let config = |theme: &str| format!("# mine\ntheme = \"{theme}\"  # eyes\n\n[alerts]\nbell = false\n");
    let file = team.write_config(config("dark"));
    let console = team.console();
    console.sees("online").command("theme neon keep").sees("there is no theme \"neon\"");
    console.command("theme light").sees("until you quit").command("theme keep").sees("Kept in");
    assert_eq!(std::fs::read_to_string(file).unwrap(), config("light"));
}

#[test]
fn a_config_keeps_the_keys_that_newer_actions_default_to() {
    let team = Team::of(&["mika"]);
    team.write_config("[keys]\nwrite = [\"w\", \"c\"]\n");
    team.ok("plan submit --as mika 'Drop the table'");
    let console = team.console();
    console.sees("w write").sees(":next-request   w write").command("next-request").sees("has waited");
    console.keys("chello").sees("┃ hello");
}
