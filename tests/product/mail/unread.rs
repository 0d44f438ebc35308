//! Every reply counts the unread mail, and a wait for a verdict delivers mail that names the member.

use crate::support::*;

const ONE_UNREAD: &str = "📬 1 unread message(s) from: ren\n";

#[test]
fn replies_and_failures_count_what_stays_unread() {
    let team = Team::in_repository(&["mika", "ren"]);
    team.ok("status --as mika").lacks("📬");
    assert_eq!(team.json("status --as mika")["unread"], 0);
    team.ok("send --as ren --to mika 'I renamed price'");
    for line in ["list", "task list", "claim a.rs", "send --to ren hi", "history", "verify -- true", "unread"] {
        assert!(team.ok(&format!("--as mika {line}")).ends_with(ONE_UNREAD), "{line}");
        assert_eq!(team.json(&format!("--as mika {line}"))["unread"], 1, "{line}");
    }
    assert!(team.run("task take 9 --as mika").exits(52).err.ends_with(ONE_UNREAD));
    assert_eq!(team.fails("task take 9 --as mika", 52)["unread"], 1);
    assert_eq!(team.json("task list").get("unread"), None);

    for line in ["brief", "report --format markdown", "turn -- echo made"] {
        let piped = team.run(&format!("--as mika {line}")).exits(0);
        piped.out.lacks("📬");
        piped.err.has(ONE_UNREAD);
    }
    team.ok("send --as ren --to mika again");
    team.ok("read --as mika --limit 1").has("renamed").has(ONE_UNREAD);
    assert_eq!(team.json("read --as mika")["unread"], 0);
}

#[test]
fn a_backlog_is_counted_whole() {
    let team = Team::of(&["mika", "ren"]);
    for n in 0..55 {
        team.ok(&format!("send --as ren {n}"));
    }
    team.ok("status --as mika").has("📬 55 unread message(s) from: ren, …");
    assert_eq!(team.json("read --as mika --limit 2")["unread"], 53);
}

#[test]
fn each_wait_for_a_verdict_delivers_direct_mail_and_keeps_its_exit_codes() {
    let cases = [
        ("plan submit --wait Rotate", "plan wait pln-001", "pln-001"),
        ("task done 1 --wait", "review wait rev-001", "rev-001"),
        ("ask --wait 'Which port?'", "wait --for req-001", "req-001"),
    ];
    for (begin, again, request) in cases {
        let team = Team::of(&[]);
        team.repository("shop");
        for line in ["join mika", "join ren", "task add --as mika Rotate", "task next --as mika"] {
            team.run_in("shop", line).exits(0);
        }
        team.write("shop/a.txt", "new\n");
        team.ok("send --as ren 'for everyone'");

        let waiting = Running::start(team.command(&format!("{begin} --as mika")).current_dir(team.home().join("shop")));
        eventually(|| team.member("mika")["state"] == "waiting", || waiting.output());
        team.ok("send --as ren --to mika 'I renamed price'");
        let reply = waiting.finish().exits(3).out;
        reply.has("│ I renamed price").has(&format!("`telepathy {again}`")).has(ONE_UNREAD).lacks("for everyone");

        team.ok("send --as ren 'and cost, @mika'");
        let reply = team.run(&format!("{again} --as mika --json")).exits(3).json();
        assert_eq!(column(&reply["messages"], "text"), ["and cost, @mika"]);
        assert_eq!((&reply["timedOut"], &reply["unread"]), (&json!(false), &json!(1)));

        team.ok("send --as ren --to mika 'and total'");
        team.send_back(request, "8080");
        let exit = if request == "req-001" { 0 } else { 4 };
        team.run(&format!("{again} --as mika")).exits(exit).says("│ and total").says("8080");
        assert_eq!(team.read_mail("mika"), ["for everyone"]);
    }
}

#[test]
fn mail_that_a_wait_could_not_write_stays_unread() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.ok("plan", json!({"action": "submit", "text": "Rotate"}));
    team.ok("send --as ren --to mika 'I renamed price'");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_ne!(team.command("plan wait pln-001 --as mika").stdout(writer).run().code, Some(3));
    assert_eq!(team.member("mika")["unread"], 1);

    let reply = mika.ok("wait", json!({"for": "pln-001"}));
    reply.has("│ I renamed price").has("`telepathy_wait for=pln-001`").lacks("📬");
    eventually(|| team.member("mika")["unread"] == 0, || "the mail to be marked".into());
}
