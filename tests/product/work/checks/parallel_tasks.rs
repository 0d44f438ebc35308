//! Eight tasks from one commit cost the person at most nine answers, and main is never red.

use super::*;

const FILES: [(&str, &[(&str, &str)]); 7] = [
    ("aoi", &[("a.sh", "a\n"), ("CHANGELOG.md", "# Changes\n\n- Aoi\n- First\n")]),
    ("ren", &[("b.sh", "b\n"), ("CHANGELOG.md", "# Changes\n\n- Ren\n- First\n")]),
    ("yui", &[("c.sh", "c\n"), ("CHANGELOG.md", "# Changes\n\n- Yui\n- First\n")]),
    // These two break only together.
    ("kai", &[("lib.sh", "cost() { echo 100; }\n"), ("tests/price", ". ./lib.sh; [ \"$(cost)\" = 100 ]\n")]),
    ("mika", &[("tests/total", ". ./lib.sh; [ \"$(price)\" = 100 ]\n")]),
    ("sora", &[("tests/hidden", "echo 'one test fails'; exit 1\n")]),
    ("nao", &[("plain.sh", "plain() { echo plain; }\n")]),
];

/// Does what the mail asks, as its agent would.
fn repair(shop: &Shop, name: &str) {
    let mail = shop.read_mail(name);
    shop.merge_main(name);
    let files: &[_] = match name {
        _ if mail.contains("conflicts with main in CHANGELOG.md") => &[],
        "sora" if mail.contains("one test fails") => &[("tests/hidden", "true\n")],
        "mika" if mail.contains("its check failed") => &[("tests/total", ". ./lib.sh; [ \"$(cost)\" = 100 ]\n")],
        _ => panic!("{name} did not expect this:\n{mail}"),
    };
    shop.hand_in(name, files);
}

#[test]
fn eight_tasks_cost_at_most_nine_answers_and_main_is_never_red() {
    let shop = Shop::new();
    FILES.iter().for_each(|(name, _)| shop.begin(name));
    shop.join("haru");
    shop.run_as("haru", "task add 'Use plain' --for haru --after 7").exits(0);
    shop.write("sora/tests/hidden", "exit 1\n");
    shop.run_as("sora", "verify -- sh -c 'sh tests/hidden | tail'").exits(0);
    FILES.iter().for_each(|(name, files)| drop(shop.hand_in(name, files)));

    let mut answers = 0;
    let unfinished = || shop.json("task list")["tasks"].as_array().unwrap().clone();
    for _ in 0..10 {
        for request in shop.request_labels() {
            shop.approve(&request);
            answers += 1;
        }
        for task in unfinished() {
            let owner = task["owner"].as_str().unwrap();
            if task["state"] == "doing" {
                repair(&shop, owner);
            } else if task["state"] == "ready" {
                shop.run_as(owner, "task next").exits(0).says("main");
                shop.git("-C haru merge -q main");
                shop.hand_in(owner, &[("tests/plain", ". ./plain.sh; [ \"$(plain)\" = plain ]\n")]);
            }
        }
    }
    assert_eq!(unfinished(), [Value::Null; 0]);
    assert!(answers <= 9, "{answers} answers");
    shop.git("-C shop show main:CHANGELOG.md").has("Aoi").has("Ren").has("Yui");

    // The reflog has every commit that main has had, whether or not it is still in its history.
    let commits = shop.git("-C shop reflog show --format=%H main");
    assert_eq!(commits.lines().count(), 2 + 8);
    shop.git("clone -q shop clone");
    for commit in commits.lines().take(1 + 8) {
        shop.git(&format!("-C clone checkout -q {commit}"));
        shop.program("sh").args(["-c", CHECK]).current_dir(shop.home().join("clone")).run().exits(0);
    }
}
