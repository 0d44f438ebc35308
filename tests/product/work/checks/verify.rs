//! `verify`, which records an author's own runs for its review.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

#[test]
fn a_review_has_the_latest_run_of_each_command_with_the_masked_end_of_its_output() {
    let shop = Shop::without_check();
    shop.begin("mika");
    shop.write("mika/run", "echo first; exit 1");
    shop.run_as("mika", "verify -- sh run").exits(1).says("first");
    shop.run_as("mika", "verify -- echo 'two words'").exits(0);
    shop.write("mika/run", "seq 100000; printf '\\033[31mPASSWORD=sesame1234\\033[0m\\n'; exit 4");
    shop.run_as("mika", "verify -- sh run").exits(4).says("1\n2\n3\n").says("sesame1234");
    shop.hand_in("mika", &[]);

    let checks = shop.json("review show 1")["review"]["checks"].take();
    let [echo, run] = &checks.as_array().unwrap()[..] else { panic!("{checks}") };
    assert_eq!((&echo["command"], &echo["output"]), (&json!("echo 'two words'"), &json!("two words")));
    let output = run["output"].as_str().unwrap();
    assert!(output.len() <= 2000 && output.ends_with("100000\nPASSWORD=[secret]"), "{output}");
    shop.ok("review show 1").has("exit 4 on this code: sh run").has("100000").lacks("first").lacks("sesame");
}

#[test]
fn verify_passes_output_on_as_it_comes_and_leaves_a_background_child_running() {
    let shop = Shop::without_check();
    shop.join("mika");
    let wait = |file: &str| format!("until [ -e ~/{file} ] || [ ! -d ~ ]; do sleep 0.05; done");
    shop.write("run", format!("({}; echo late) &\necho begun; {}; exit 5", wait("later"), wait("seen")));
    let mut command = shop.command("verify --as mika -- sh -c 'sh ~/run'");
    let mut verify = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(verify.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "begun");
    shop.write("seen", "");
    assert_eq!(verify.wait().unwrap().code(), Some(5));
    shop.write("later", "");
    assert_eq!(lines.last().unwrap(), "late");
}

#[test]
fn the_authors_own_runs_are_called_its_claim() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.run_as("mika", "verify -- true").exits(0);
    shop.hand_in("mika", &[("a.sh", "a\n")]);
    shop.ok("review show 1").has("What the author claims to have run");
}

#[test]
fn verify_mentions_memory_only_where_there_is_some() {
    let team = Team::in_repository(&["mika"]);
    assert_eq!(team.run("verify --as mika -- true").exits(0).err, "");
    team.ok("mem now --as mika 'Rotating keys'");
    team.run("verify --as mika -- true").exits(0).says("--close-when session:verify:2");
}
