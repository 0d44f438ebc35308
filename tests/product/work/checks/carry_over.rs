//! An acceptance stands for a repair that only keeps both sides of a conflict in prose.

use super::*;

const CHANGELOG: &str = "CHANGELOG.md";
const BOTH: &str = "# Changes\n\n- Mika\n- Ren\n- First\n";

/// mika's work has landed. ren's was accepted, came back for a conflict, and has had main merged into it.
fn after_conflict(mika: &[(&str, &str)], ren: &[(&str, &str)]) -> Shop {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[&[(CHANGELOG, "# Changes\n\n- Mika\n- First\n")], mika].concat());
    shop.begin_and_hand_in("ren", &[&[(CHANGELOG, "# Changes\n\n- Ren\n- First\n"), ("b.sh", "b\n")], ren].concat());
    shop.tick();
    shop.approve("rev-001");
    shop.approve("rev-002");
    shop.read_mail("ren").has("conflicts with main in CHANGELOG.md");
    shop.merge_main("ren");
    shop
}

#[track_caller]
fn assert_reviewed_again(shop: &Shop) {
    shop.tick();
    assert_eq!(shop.request_labels(), ["rev-002"]);
    assert!(!shop.main_has("b.sh"));
}

#[test]
fn keeping_both_entries_is_checked_and_lands_with_no_second_answer() {
    let shop = after_conflict(&[], &[]);
    let runs = shop.check_runs();
    shop.hand_in("ren", &[(CHANGELOG, BOTH)]);
    shop.tick();
    assert_eq!(shop.request_labels(), [""; 0]);
    assert_eq!(shop.git("-C shop show main:CHANGELOG.md"), BOTH);
    assert_eq!(shop.git("-C shop log -1 --format=%s main"), "Work of ren\n");
    assert_eq!(shop.check_runs(), runs + 1);
}

#[test]
fn any_other_edit_goes_to_the_person() {
    for files in
        [[(CHANGELOG, BOTH), ("b.sh", "changed\n")], [(CHANGELOG, "# Changes\n\n- Ren\n- First\n"), ("b.sh", "b\n")]]
    {
        let shop = after_conflict(&[], &[]);
        shop.hand_in("ren", &files);
        assert_reviewed_again(&shop);
    }
}

#[test]
fn a_conflict_in_code_goes_to_the_person_whatever_the_authors_attributes_say() {
    let lib = |name| format!("price() {{ echo 100; }}\n{name}() {{ :; }}\n");
    let shop = after_conflict(&[("lib.sh", &lib("mika"))], &[("lib.sh", &lib("ren"))]);
    shop.write("shop/.git/info/exclude", ".gitattributes\n");
    let both = format!("{}ren() {{ :; }}\n", lib("mika"));
    shop.hand_in("ren", &[(CHANGELOG, BOTH), ("lib.sh", &both), (".gitattributes", "*.sh merge=union\n")]);
    assert_reviewed_again(&shop);
}

#[test]
fn an_acceptance_does_not_outlast_a_request_for_changes() {
    let shop = after_conflict(&[], &[]);
    shop.hand_in("ren", &[(CHANGELOG, BOTH), ("b.sh", "changed\n")]);
    shop.send_back("rev-002", "Think again");
    shop.hand_in("ren", &[("b.sh", "b\n")]);
    assert_reviewed_again(&shop);
}

#[test]
fn an_acceptance_that_never_reached_the_queue_lands_nothing() {
    for is_by_lead in [true, false] {
        let shop = Shop::new();
        shop.person(if is_by_lead { "approvals leader" } else { "landing ask" });
        shop.ok("join aoi --role leader");
        shop.begin_and_hand_in("ren", &[(CHANGELOG, "# Changes\n\n- Ren\n- First\n"), ("b.sh", "b\n")]);
        shop.tick();
        if is_by_lead {
            shop.ok("review accept 1 --as aoi");
        } else {
            shop.approve("rev-001");
        }
        shop.write("shop/CHANGELOG.md", "# Changes\n\n- Mika\n- First\n");
        shop.commit_all("shop");
        // Telepathy sends this round back, as it does an entry of the queue.
        shop.hand_in("ren", &[("c.sh", "c\n")]).says("conflicts with main");
        shop.remove_file("ren/c.sh");
        shop.merge_main("ren");
        shop.hand_in("ren", &[(CHANGELOG, BOTH)]);
        assert_eq!(shop.request_labels(), ["rev-001"]);
        assert_eq!((shop.review(1)["state"].take(), shop.main_has("b.sh")), (json!("pending"), false));
    }
}
