//! The report of what landed and what waits. Token counts and costs are tested with the transcripts.

use super::*;

#[test]
fn the_report_says_what_landed_who_accepted_it_and_what_waits() {
    let shop = Shop::new();
    shop.commit_file("feat", "a.txt", "draft\n");
    shop.ok_in("feat", "task done 1 --as mika");
    shop.ok("report").has("waits for a review").has("waits for tsk-001");
    shop.send_back("rev-001", "Not yet");
    shop.ok("report").has("was sent back to mika");
    let shop = shop.accepted();
    shop.ok("report").has("waits for the word to land");
    shop.land();
    shop.person("task a | <b>");

    let report = shop.json("report");
    let landed = &report["done"][0];
    assert_eq!(landed["status"], "landed, accepted by the person");
    assert_eq!((&landed["effort"]["rounds"], &landed["effort"]["tokens"]), (&json!(2), &Value::Null));
    assert_eq!(column(&report["waiting"], "task"), ["tsk-002", "tsk-003"]);
    shop.ok("report --format markdown").has(r"| tsk-003 a \| \<b\> |").has("| 2 | ? | ? |").has("cost unknown");
    assert_eq!(shop.json("report --since 2999-01-01")["done"], json!([]));
    shop.fails("report --since soon", 2);

    let console = shop.console();
    console.command("report").sees_row(&["tsk-001 Rotate", "landed"]).keys("\r").stops_seeing("In all");
    console.sees("rev-001").sees("a.txt");
    console.resize(80, 24);
    console.command("report").sees_settled("landed, accepted by the person");
}

#[test]
fn the_report_of_a_long_queue_fits_on_a_page() {
    let team = Team::of(&["mika"]);
    team.ok("report").has("nothing waits");
    for number in 0..20 {
        team.ok(&format!("task add --as mika job-{number}"));
    }
    team.ok("report").has("Waiting (20)").has("job-14").lacks("job-15").has("5 more").has("nothing was begun");
}
