//! The offer to land, and each answer to it.

use super::*;

const OFFER: &str = "You accepted this work";

#[test]
fn accepted_work_is_offered_and_one_key_lands_it_beside_the_persons_own_edits() {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "b.txt", "main moved on\n");
    shop.write("shop/b.txt", "and is dirty\n");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);

    let console = shop.console();
    console.opens("Land it in main").sees("holds 1 task").keys("a").sees(LANDED);
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
    assert_eq!([shop.read_file("shop/a.txt"), shop.status()], [CHANGED, " M b.txt\n"]);
    shop.nothing_needs_the_person();
    console.command("land 1").sees("is done, and in its base branch");
}

#[test]
fn the_offer_can_send_the_work_back_or_count_it_as_landed() {
    let shop = Shop::new().accepted();
    shop.send_back(OFFER, "One more thing");
    assert_eq!(shop.json("review show 1")["review"]["state"], "changes_requested");
    assert_eq!(shop.first_two_states(), ["doing", "blocked"]);
    shop.read_mail("mika").concat().has("One more thing").lacks("is accepted");

    shop.write("feat/b.txt", "one more\n");
    shop.accept(1, 1);
    shop.choose(OFFER, "Merge nothing");
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
    assert_eq!(shop.on_main("a.txt"), LINES);
}

#[test]
fn a_note_on_the_offer_is_delivered_and_declining_leaves_the_work_accepted() {
    let shop = Shop::new().accepted();
    shop.answer(OFFER, &["approved", "--note", "Well done"]).exits(0).says(LANDED);
    shop.read_mail("mika").concat().has("Well done");

    let shop = Shop::new().accepted();
    shop.reject(OFFER, "After the release");
    shop.read_mail("mika").concat().has("stays accepted").has("After the release");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
    shop.land().has(LANDED);
}

#[test]
fn work_whose_author_is_gone_lands_or_goes_back_into_the_queue() {
    let shop = Shop::new().accepted();
    shop.person("remove mika");
    shop.land().has(LANDED);

    let shop = Shop::new().accepted();
    shop.person("remove mika");
    shop.send_back(OFFER, "Not like this");
    assert_eq!(shop.first_two_states(), ["ready", "blocked"]);
    assert_eq!(shop.read_file("feat/a.txt"), CHANGED);
}
