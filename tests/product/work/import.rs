//! Importing a checklist.

use crate::support::*;

const LIST: &str = "\
# Shop

- [x] Set up
- [ ] Cart
  - keep it for a week
- [ ] 検索　／／　for　太郎
- [ ] Pay // after 1-3, role qa
- [x] Later
  - [ ] Cart
";

fn titles(team: &Team) -> Vec<String> {
    column(&team.json("task list --all")["tasks"], "title")
}

#[test]
fn a_checklist_is_imported_once_however_it_is_saved_or_given() {
    let team = Team::of(&["太郎"]);
    team.write("todo.md", LIST);
    team.ok("task import todo.md --as 太郎").has("Added 4 tasks");
    let tasks = team.json("task list")["tasks"].take();
    assert_eq!(column(&tasks, "state"), ["ready", "ready", "blocked", "ready"]);
    assert_eq!((&tasks[0]["details"], &tasks[1]["owner"]), (&json!("- keep it for a week"), &json!("太郎")));
    assert_eq!((&tasks[2]["after"], &tasks[2]["role"]), (&json!(["tsk-001", "tsk-002"]), &json!("qa")));

    team.ok("task drop 1 --as 太郎");
    let as_on_windows = format!("\u{feff}{}", LIST.replace('\n', "\r\n"));
    let utf16: Vec<u8> = as_on_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    team.pipe("task import - --as 太郎", utf16).exits(0).says("4 were imported before");
    let longer = format!("- [ ] Ship // after 5\n{LIST}");
    Mcp::joined(&team, "ren").ok("task", json!({"action": "import", "text": longer})).has("Added 1 task");
    assert_eq!(titles(&team), ["Cart", "検索", "Pay", "Cart", "Ship"]);
}

#[test]
fn a_number_means_the_lists_own_box_on_a_used_board() {
    let team = Team::of(&["mika"]);
    team.ok("task add Old --as mika");
    let after = |id: u32| team.json(&format!("task show {id}"))["task"]["after"].take();
    team.pipe("task import - --as mika", "- [ ] A\n- [ ] B // after 1").exits(0);
    assert_eq!(after(3), json!(["tsk-002"]));
    let ticked = "- [x] A\n- [ ] B // after 1\n- [ ] C // after 1-2\n- [ ] D // after tsk-1";
    team.pipe("task import - --as mika", ticked).exits(0).says("Added 2 tasks");
    assert_eq!([3, 4, 5].map(after), [json!(["tsk-002"]), json!(["tsk-003"]), json!(["tsk-001"])]);
}

#[test]
fn one_bad_line_adds_nothing_and_wakes_nobody() {
    let team = Team::of(&["mika", "ren"]);
    for (options, message) in [
        ("for nobody", "nobody"),
        ("after 1", "cycle"),
        ("after 9", "no box 9"),
        ("after 0", "no box 0"),
        ("after tsk-3", "no tsk-003"),
    ] {
        let list = format!("- [ ] a // for ren, after 2\n- [ ] b // {options}\n- [ ] c");
        let refused = team.pipe("--json task import - --as mika", list).json();
        refused.to_string().has("line 2: ").has(message);
    }
    team.pipe("task import - --as mika", "- no box").exits(0).says("no open box");
    assert_eq!((titles(&team).len(), team.read_mail("ren").len()), (0, 0));
}

#[test]
fn a_waiting_member_gets_no_task_that_a_later_line_blocks() {
    let team = Team::of(&["mika"]);
    let waiting = team.start_waiting("mika", "task next --wait");
    team.write("todo.md", "- [ ] Second // after 2\n- [ ] First");
    team.person("import ~/todo.md");
    waiting.finish().exits(0).says("First");
}

#[test]
fn the_preview_drops_lines_and_keeps_what_the_rest_come_after() {
    let team = Team::of(&["mika"]);
    team.write("todo.md", "- [ ] Skip\n- [ ] Build\n- [ ] Ship // after 1-2");
    let console = team.console();
    console.command("import todo.md").sees("3 of 3").keys("n").stops_seeing("3 of 3");
    console.command("import todo.md").sees("3 of 3").keys(" ").sees("2 of 3");
    team.ok("task add --as mika Meanwhile");
    console.keys("y").sees("Added 2 tasks");
    assert_eq!(titles(&team), ["Meanwhile", "Build", "Ship"]);
    assert_eq!(team.json("task show 3")["task"]["after"], json!(["tsk-002"]));

    console.keys("3").paste("- [ ] Build\r- [ ] Lost // for nobody\r- [ ] Pasted").sees("2 of 2");
    console.keys("y").sees("line 2: ").sees("2 of 2").keys(" y").sees("Added 1 task");
    assert_eq!(titles(&team)[3..], ["Pasted"]);
}

#[test]
fn autopilot_may_take_what_the_person_or_the_lead_added_or_imported() {
    let team = Team::of(&["mika"]);
    team.ok("join aoi --role leader");
    team.write("todo.md", "- [ ] Person's list");
    team.person("import ~/todo.md");
    team.person("task Person's own");
    for name in ["mika", "aoi"] {
        team.pipe(&format!("task import - --as {name}"), format!("- [ ] List of {name}")).exits(0);
        team.ok(&format!("task add Own --as {name}"));
    }
    assert_eq!(team.endorsed_tasks(), [1, 2, 5, 6]);
}
