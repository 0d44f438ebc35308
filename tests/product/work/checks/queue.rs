//! Accepted work is merged with the present tip, checked, and landed as exactly that.

use super::*;

#[test]
fn the_first_offer_asks_how_work_lands_from_now_on() {
    for (choice, asks_again) in [("from now on", false), ("each time", true)] {
        let shop = Shop::without_check();
        shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
        shop.begin_and_hand_in("ren", &[("b.sh", "b\n")]);
        shop.approve("rev-001");
        shop.request("rev-001")["options"][0].as_str().unwrap().has("from now on");
        shop.choose("rev-001", choice).has("Landed");
        shop.approve("rev-002");
        assert_eq!(shop.main_has("b.sh"), !asks_again);
        if asks_again {
            assert_eq!(shop.request("rev-002")["options"][0], "Land it in main");
        }
    }
}

#[test]
fn work_that_the_person_did_not_accept_asks_unless_they_chose_all_which_needs_a_check() {
    let shop = Shop::without_check();
    shop.person_fails("landing merge all", 55).has("Set a check first");
    shop.person(&format!("check {CHECK}"));
    shop.person("landing merge");
    shop.person("approvals leader");
    shop.ok("join aoi --role leader");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.tick();
    shop.ok("review accept 1 --as aoi");
    shop.request("rev-001")["text"].as_str().unwrap().has("aoi accepted this work, and you have not");

    shop.person("landing merge all");
    shop.person("reviews off");
    shop.begin_and_hand_in("ren", &[("b.sh", "b\n")]);
    shop.tick();
    assert_eq!([shop.main_has("a.sh"), shop.main_has("b.sh")], [false, true]);
}

#[test]
fn an_entry_goes_round_again_if_the_tip_moves_during_its_check() {
    let shop = Shop::new();
    let moves_main = "test -e ~/moved || { touch ~/moved; git -C ~/shop commit -q --allow-empty -m meanwhile; }\n";
    shop.as_person(&["check-after-accepting", CHECK]).exits(0);
    shop.begin_and_hand_in("mika", &[("tests/slow", moves_main)]);
    shop.approve("rev-001").has("Landed");
    assert_eq!(shop.git("-C shop log -2 --format=%s main"), "Work of mika\nmeanwhile\n");
}

#[test]
fn entries_that_conflict_go_back_one_at_a_time_while_others_go_ahead() {
    let shop = Shop::new();
    let names = ["mika", "ren", "sora"];
    for name in names {
        shop.begin_and_hand_in(name, &[("list.sh", &format!("# {name}\n"))]);
    }
    shop.begin_and_hand_in("yui", &[("plain.sh", "plain\n")]);
    for number in 1..=4 {
        shop.approve(&format!("rev-00{number}"));
    }
    let states = || Vec::from_iter((1..=4).map(|number| shop.review(number)["state"].take()));
    assert_eq!(states(), ["accepted", "changes_requested", "accepted", "accepted"]);
    assert!(shop.main_has("plain.sh"));

    for (name, review) in [("ren", "rev-002"), ("sora", "rev-003")] {
        shop.read_mail(name).has("It conflicts with main in list.sh");
        shop.merge_main(name);
        shop.hand_in(name, &[]);
        // It is code, so the person sees the repair.
        shop.approve(review).has("Landed");
    }
    assert_eq!([2, 3].map(|number| shop.review(number)["round"].take()), [2, 2]);
}

#[test]
fn an_entry_that_fails_when_its_author_is_gone_asks_the_person() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.tick();
    shop.write("shop/tests/no-a", "test ! -e a.sh\n");
    shop.commit_all("shop");
    shop.run_as("mika", "leave").exits(0);
    shop.approve("rev-001");
    shop.request("rev-001")["text"].as_str().unwrap().has("its author is not there").has("failed with exit 1");
    shop.choose("rev-001", "although").has("Landed");
}

#[test]
fn with_no_console_the_author_is_told_that_its_landing_waits_for_one() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.tick();
    shop.as_person(&["--no-tick", "answer", "rev-001", "approved"]).exits(0);
    shop.run_as("mika", "review wait 1").exits(0).says("this work waits for one");
}
