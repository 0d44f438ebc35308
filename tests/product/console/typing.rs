//! The composer, the palette and other fields.

use crate::support::*;

const LEFT: &str = "\x1b[D";

/// Waits until the terminal's own cursor is `cells` to the right of where `text` starts.
#[track_caller]
fn caret_is(console: &Console, text: &str, cells: u16) {
    let found = |screen: &vt100::Screen| {
        let (row, column) = screen.cursor_position();
        let from = column.checked_sub(cells).and_then(|start| screen.rows(start, u16::MAX - start).nth(row.into()));
        !screen.hide_cursor() && from.is_some_and(|from| from.starts_with(text))
    };
    eventually(|| console.look(found), || format!("the caret {cells} cells into {text}:\n{}", console.screen()));
}

#[test]
fn the_real_cursor_sits_at_the_caret_in_every_field() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'A plan'");
    let console = team.console();
    for opening in ["/", ":", "i"] {
        caret_is(console.keys(&format!("{opening}了解ok{LEFT}{LEFT}")), "了解ok", 4);
        console.escape();
    }
    console.keys("i\x05\x15");
    // The field is 71 cells wide here, and keeps its last for the caret.
    caret_is(console.keys(&"了".repeat(35)), "了了", 70);
    caret_is(console.keys("解"), "解", 2);
    console.escape();
    caret_is(console.answer("A plan", &format!("x了解ok{LEFT}{LEFT}")), "了解ok", 4);
}

#[test]
fn a_paste_is_one_draft_and_only_enter_sends() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.paste("手順:\r\n1. build\r\n2. test\r\n").sees("2. test").keys("a\nb\x1b\rc").sees("┃ c");
    assert!(team.read_mail("mika").is_empty());
    console.keys("\r").sees("you → all");
    assert_eq!(team.read_mail("mika"), ["手順:\n1. build\n2. test\na\nb\nc"]);
}

#[test]
fn the_composer_completes_names_and_has_history_and_undo() {
    let team = Team::of(&["mika", "ムッタ"]);
    let console = team.console();
    console.keys("i@ﾑ\t").sees("To ムッタ").keys("hellox\x1f\r").sees("you → ムッタ");
    assert_eq!(team.read_mail("ムッタ"), ["hello"]);
    console.sees("no ack").keys("draft\x1b[A").sees("┃ @ムッタ hello").keys("\x1b[B").sees("┃ draft");
}

#[test]
fn the_composer_opens_the_editor() {
    let team = Team::of(&["mika"]);
    team.script("edit", r#"echo " $1 $(cat "$2")" >> "$2""#);
    let console = Console::open(&team, &[TUI], (100, 30), &[("EDITOR", "edit --wait")]);
    console.sees("online").keys("i$(short)\x07").sees("┃ $(short) --wait $(short)").sees("Timeline").keys("!\r");
    team.run("wait --as mika").says("--wait $(short)!");
}

#[test]
fn full_width_text_in_place_of_a_key_gets_a_hint() {
    Team::of(&[]).console().keys("あ").sees("input method is on");
}

#[test]
fn the_palette_finds_actions_loosely_and_runs_commands_only_in_full() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.keys(":hlth").sees_row(&["health", "5"]).keys("\r").sees("The team is healthy");
    console.keys(":en\r").sees(":end").escape();
    assert_eq!(team.json("shutdown status")["state"], "running");
    console.command("gate maybe").sees("not one of: on, off");
}

#[test]
fn a_japanese_message_needs_no_space_after_its_recipient_and_one_with_no_text_is_kept() {
    let team = Team::of(&["太郎", "ren"]);
    let console = team.console();
    console.keys("i@太郎、お願いします").sees("To 太郎").keys("\r");
    team.run("wait --as 太郎").says("│ お願いします");
    assert!(team.read_mail("ren").is_empty());
    console.keys("@次郎お願い\r").sees("no text after").escape().sees("i write").sees("@次郎お願い");
}

#[test]
fn the_palette_runs_no_action_that_only_its_help_matches() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.keys(":stop\r").sees("usage: :stop NAME").escape().sees("i write");
    // The help of the shutdown dialog has this word.
    console.keys(":emergency\r").sees(":shutdown").does_not_see("final check  ");
}

#[test]
fn ctrl_c_while_the_editor_waits_comes_back_to_the_draft() {
    let team = Team::of(&["mika"]);
    team.script("edit", "echo waiting-for-you; exec sleep 600");
    let console = Console::open(&team, &[TUI], (100, 30), &[("EDITOR", "edit")]);
    console.sees("online").keys("imy draft\x07").sees("waiting-for-you").keys("\x03");
    console.sees("editor was interrupted").keys("!\r");
    team.run("wait --as mika").says("my draft!");
}

#[test]
fn a_key_of_another_layout_gets_a_hint_about_the_layout() {
    Team::of(&[]).console().keys("ф").sees("keyboard layout").does_not_see("input method");
}

#[test]
fn two_consoles_each_keep_their_own_draft() {
    let team = Team::of(&["mika"]);
    let [first, second] = [team.console(), team.console()];
    // A draft is saved after the frame that shows it, so each waits for one more frame.
    first.keys("ithe first's draft").sees("the first's draft").escape();
    second.keys("ifrom the second\r");
    team.run("wait --as mika").says("from the second");
    second.keys("the second's draft").sees("the second's draft").escape();
    drop([first, second]);
    let [first, second] = [team.console(), team.console()];
    first.sees("the first's draft");
    second.sees("the second's draft");
}

#[test]
fn full_width_signs_and_digits_are_keys_and_caps_lock_gets_a_hint() {
    let team = Team::of(&["太郎"]);
    let console = team.console();
    console.keys("W").sees("Caps Lock");
    console.keys("：ｔａｓｋ　検索　／／　ｆｏｒ　太郎\r");
    eventually(|| team.ok("task list").contains("検索"), || "the task".into());
    team.ok("task list").has("太郎").lacks("／／");
}

#[test]
fn the_person_writes_broadcasts_and_keeps_a_draft_that_failed() {
    let team = Team::of(&["mika", "ren"]);
    let console = team.console();
    console.keys("i").sees("To everyone (2)").keys("おはようございます\r").sees("you → all");
    assert_eq!(team.read_mail("mika"), ["おはようございます"]);
    console.keys("@mkia hello\r").sees("Did you mean mika?").sees("@mkia hello");
    console.quit();
    team.console().sees("@mkia hello");
}
