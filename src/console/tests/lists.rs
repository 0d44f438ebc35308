//! Selecting and scrolling in lists that are longer than their panel.

use ratatui::layout::Rect;

use super::{Harness, MEMBER_ROLE};
use crate::console::state::Target;
use crate::services::{checkout, work};
use crate::team::id::TaskId;
use crate::team::work::attempt::Work;
use crate::team::work::board::{BoardUpdate, NewDecision};
use crate::team::work::task::TaskSpec;

fn members_and_files(harness: &mut Harness) -> Vec<(Rect, Target)> {
    harness.refresh();
    let targets = harness.state.drawn.targets.iter().copied();
    targets.filter(|(_, target)| matches!(target, Target::Member(_) | Target::ReviewFile(_))).collect()
}

#[track_caller]
fn assert_scrolls_only_as_needed(harness: &mut Harness, down: &str, up: &str) {
    let at_the_top = members_and_files(harness);
    let scrolled = members_and_files(harness.keys(&down.repeat(30)));
    assert_ne!(scrolled, at_the_top);

    assert_eq!(members_and_files(harness.keys(up)), scrolled);
    let (top_row, _) = scrolled[0];
    harness.click(top_row.x, top_row.y);
    assert_eq!(members_and_files(harness), scrolled);
    assert_eq!(harness.buffer[(top_row.x - 1, top_row.y)].symbol(), "▸");
    assert_eq!(members_and_files(harness.keys("??")), scrolled, "after a popup");
    assert_eq!(members_and_files(harness.keys(&up.repeat(30))), at_the_top);
}

#[test]
fn the_roster_scrolls_only_as_needed() {
    let mut harness = Harness::empty(80, 16);
    for number in 0..60 {
        harness.join(&format!("m{number:02}"), MEMBER_ROLE);
    }
    assert_scrolls_only_as_needed(harness.keys("\t"), "j", "k");
}

#[test]
fn the_files_of_a_review_scroll_only_as_needed() {
    let mut harness = Harness::empty(100, 20);
    let (repo, shop) = harness.init_shop();
    std::fs::write(shop.join("README.md"), "Shop\n").unwrap();
    repo.commit_all("Start").unwrap();
    harness.start_task("mika", &shop);
    for number in 0..60 {
        crate::system::private::write_with_folders(&shop.join(format!("src/f{number:02}.rs")), "new\n").unwrap();
    }
    work::submit(harness.agent("mika"), Work::Task(TaskId(1)), &checkout::discover(&shop), Some("Done")).unwrap();
    assert_scrolls_only_as_needed(harness.keys("w"), "]", "[");
}

#[test]
fn an_entry_that_is_taller_than_its_list_shows_from_its_top() {
    let mut harness = Harness::empty(80, 14);
    let decisions = vec![NewDecision { what: "store".into(), value: "many words ".repeat(80), why: None }];
    harness.join("mika", MEMBER_ROLE).report(&BoardUpdate { decisions, ..BoardUpdate::default() }).unwrap();
    let screen = harness.keys("3G").screen();
    assert!(screen.lines().any(|line| line.contains('▸') && line.contains("store")), "{screen}");
}

#[test]
fn clicking_another_row_shows_its_details_from_their_top() {
    let mut harness = Harness::empty(100, 24);
    for title in ["First", "Second"] {
        let spec = TaskSpec { title: title.into(), details: "- a line\n".repeat(60), ..TaskSpec::default() };
        harness.mailbox.as_person().add_task(&spec, None).unwrap();
    }
    assert!(!harness.keys("3 ").screen().contains("added by"));
    let (area, _) = *harness.state.drawn.targets.iter().find(|(_, target)| *target == Target::Row(1)).unwrap();
    harness.click(area.x, area.y);
    assert!(harness.screen().contains("added by"));
}

#[test]
fn the_roster_shows_its_selection_in_a_team_that_is_taller_than_the_screen() {
    let mut harness = Harness::empty(80, 16);
    for number in 0..30 {
        harness.join(&format!("m{number:02}"), MEMBER_ROLE);
    }
    harness.keys("\t");
    for number in 0..30 {
        let screen = harness.keys("j").screen();
        let selected = screen.lines().find(|line| line.starts_with("┃▸")).unwrap();
        assert!(selected.contains(&format!("m{number:02}")), "{screen}");
        assert_eq!(screen.contains("▾ more"), number < 29, "{screen}");
    }
}
