//! What landing costs: one landing against git's own squash, and `task list` while accepted work waits.

use std::time::Duration;

use crate::console::Console;
use crate::shop::Shop;
use crate::{median, sizes, time};

const FILES: [usize; 2] = [1000, 100_000];
const TRIES: usize = 9;
const ACCEPTED: usize = 30;

pub fn against_git() {
    println!("\n| Files | A landing, ms | `git merge --squash` and `git commit`, ms | |\n|---|---|---|---|");
    // In a whole run, the numbers are those of messages.
    let is_alone = std::env::args().any(|argument| argument == "landing");
    for files in if is_alone { sizes(&FILES) } else { FILES.to_vec() } {
        let shop = Shop::with_files(files);
        let mut console = Console::open(&shop.stage);
        console.shows("online");
        // In turns, since the machine's speed drifts.
        let (landings, squashes): (Vec<_>, Vec<_>) =
            (1..=TRIES).map(|number| (land(&shop, &mut console, number), squash(&shop, number))).unzip();
        let (landing, squash) = (median(landings), median(squashes));
        println!("| {files} | {landing:.1} | {squash:.1} | {:.2} × |", landing / squash);
    }
}

pub fn listing() {
    let shops = [0, ACCEPTED].map(|accepted| {
        let shop = Shop::with_files(FILES[0]);
        (1..=accepted).for_each(|number| shop.accept_task(number));
        (accepted..ACCEPTED).for_each(|_| shop.cli("shop", &["task", "add", "--as", "lead", "Work"]));
        // The first look at newly accepted work is not what a commit costs.
        shop.stage.run(&["task", "list"]);
        shop
    });
    let list = |shop: &Shop, number| {
        shop.commit("shop", &format!("main{number}"));
        time(|| shop.stage.run(&["task", "list"]))
    };
    let (none, many): (Vec<_>, Vec<_>) =
        (0..TRIES).map(|number| shops.each_ref().map(|shop| list(shop, number)).into()).unzip();
    assert_eq!(shops[1].stage.run(&["task", "list"]).matches("(accepted").count(), ACCEPTED);
    let (none, many) = (median(none), median(many));
    println!("\n| ms | No accepted task | {ACCEPTED} accepted tasks | |\n|---|---|---|---|");
    println!("| `task list` after a commit on main | {none:.1} | {many:.1} | {:.2} × |", many / none);
}

/// From the key to the word that it has landed, with the base a commit ahead of the work.
fn land(shop: &Shop, console: &mut Console, number: usize) -> Duration {
    shop.accept_task(number);
    shop.commit("shop", &format!("before-landing{number}"));
    let review = format!("rev-{number:03}");
    console.press(&format!(":land {review}"));
    // The console looks for work that was merged by hand.
    console.rest(2000);
    let pressed = console.press("\r");
    let landing = console.shows(&format!("Landed {review} in main")) - pressed;
    shop.wait_for_jobs(console);
    landing
}

fn squash(shop: &Shop, number: usize) -> Duration {
    let branch = format!("plain{number}");
    shop.git("work", &["switch", "--quiet", "--create", &branch, "main"]);
    shop.commit("work", &branch);
    shop.commit("shop", &format!("before-squash{number}"));
    // As long as before a landing, since git reads files again that are as new as its index.
    std::thread::sleep(Duration::from_secs(2));
    time(|| {
        shop.git("shop", &["merge", "--quiet", "--squash", &branch]);
        shop.git("shop", &["commit", "--quiet", "--message", "Squashed"]);
    })
}
