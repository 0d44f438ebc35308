//! Times, names and ids in the forms that people type them, and common mistakes in arguments.

use crate::support::*;

#[test]
fn a_time_is_understood_as_people_write_it_unless_it_is_ambiguous() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika --to ren early");
    team.pass_minutes(100 * 24 * 60);
    let has_it = |since: &str| team.ok(&format!("history --as ren --since '{since}'")).contains("early");
    for (since, expected) in [("3mo", false), ("4mo", true), ("1y", true), ("１ｙ", true)] {
        assert_eq!(has_it(since), expected, "{since}");
    }
    for since in ["2001/12/01", "2001/1/2 9:05", "2001年12月1日"] {
        assert!(has_it(since) && !has_it(&since.replace("2001", "2999")), "{since}");
    }
    for (before, cause) in [("09:00:00", "ambiguous"), ("9:00", "ambiguous"), ("12/01/26", "not a time")] {
        team.fails(&format!("prune --before {before}"), 2).to_string().has(cause);
    }
}

#[test]
fn unquoted_text_and_a_misspelt_option_send_nothing_and_name_the_cause() {
    let team = Team::of(&["mika", "ren"]);
    for line in ["send --as mika tests pass", "send --as mika --urgnet hello"] {
        team.run(line).exits(2).says("Put text in quotes").says("spelling of the options");
    }
    assert!(team.read_mail("ren").is_empty());
}

#[test]
fn names_and_ids_work_as_an_input_method_types_them() {
    let team = Team::of(&["mika", "太郎"]);
    team.ok("send --as mika --to ＠太郎 お願いします");
    assert_eq!(team.read_mail("太郎"), ["お願いします"]);
    team.ok("plan submit --as mika Rotate");
    team.run("wait --as mika --for PLN-001 --timeout 0").exits(3).says("pln-001");
}
