//! `up` and `:up`, with a script in the place of the host.

use super::install_claude;
use crate::support::*;

/// Resumes only the conversations that have a file.
const HOST: &str = r#"echo "$TELEPATHY_NAME $(basename "$PWD") $*" >> "$HOME/started"
[ -e "$HOME/broken" ] && exit 1
id=new-$$ source=startup
if [ "$1" = --resume ]; then id=$2 source=resume; [ -e "$HOME/$id" ] || exit 1; fi
echo "{\"session_id\": \"$id\", \"source\": \"$source\"}" | "$TELEPATHY" hook claude SessionStart
exec sleep 600"#;

/// A member whose session ran in a worktree of its own, and has ended.
fn add_offline_member(team: &Team, name: &'static str) {
    team.git(&format!("worktree add -q trees/{name} -b {name}"));
    let session = Session { team, host: "claude", id: format!("talk-{name}"), name: Some(name) };
    let cwd = team.home().join("trees").join(name);
    session.hook("SessionStart", json!({"source": "startup", "cwd": cwd}));
    session.hook("SessionEnd", json!({"reason": "other", "cwd": cwd}));
}

#[test]
#[ignore = "needs tmux"]
fn each_comes_back_once_in_its_own_folder_or_is_reported() {
    let tmux = Tmux::with(&["aoi"]);
    tmux.repository(".");
    install_claude(&tmux, HOST);
    for name in ["mika", "ren", "sora", "kai"] {
        add_offline_member(&tmux, name);
    }
    tmux.write("talk-mika", "");
    tmux.git("-C trees/ren switch -qc other");
    // What is left of this worktree is an ordinary folder of the main one.
    std::fs::remove_file(tmux.home().join("trees/sora/.git")).unwrap();
    tmux.ok("leave --as kai");

    // Neither a launch elsewhere nor an `up` changes what is remembered, if its host never joins.
    let broken = tmux.write("broken", "");
    tmux.ok("launch claude mika --window -- --typo").has("mika last worked in");
    eventually(|| tmux.member("mika")["state"] == "offline", || "the host to exit".into());
    tmux.run("up ren").exits(1).says("exited before it joined");
    std::fs::remove_file(broken).unwrap();
    tmux.write("started", "");

    let up = tmux.run("--json up").exits(1).json();
    assert_eq!(column(&up["members"], "name"), ["mika", "ren", "sora"]);
    assert_eq!(column(&up["members"], "outcome"), ["resumed", "afresh", "failed"]);
    column(&up["members"], "text")[2].has("trees/sora is gone");
    let started = || tmux.read_file("started");
    let first = started();
    first.has("mika mika --resume talk-mika").has("ren ren --resume talk-ren").has("ren ren Join").lacks("sora");
    first.lacks("--typo");
    assert_eq!(tmux.run_tmux("list-windows -a -F #W").lines().filter(|name| ["mika", "ren"].contains(name)).count(), 2);

    let console = tmux.console();
    console.sees("afresh").sees("was not started");
    column(&up["members"], "text")[1].has("It last joined on ren");
    console.command("up mika").sees("mika is already running");
    tmux.run("up kai aoi").exits(1).says("it has left").says("its host is not known");
    assert_eq!(started(), first);
}

#[test]
#[ignore = "needs tmux"]
fn an_up_that_is_cut_off_goes_on_with_the_rest_and_holds_up_no_launch() {
    let tmux = Tmux::with(&["aoi"]);
    tmux.repository(".");
    install_claude(&tmux, HOST);
    for name in ["mika", "ren"] {
        add_offline_member(&tmux, name);
        tmux.write(&format!("talk-{name}"), "");
    }
    tmux.pause_next_window(Pause::AfterOpening);
    let first = tmux.console();
    first.command("up").sees_row(&["bringing the team back", "online"]);
    tmux.until_paused();
    first.command("launch claude sora").sees("Started sora");
    first.keys("q").sees("This is unfinished");
    drop(first);

    tmux.console().sees("ren is back");
    tmux.unpause();
    let hosts = || {
        let started = tmux.read_file("started");
        ["mika ", "ren ", "sora "].map(|name| started.lines().filter(|line| line.starts_with(name)).count())
    };
    eventually(|| !hosts().contains(&0), || "each host to start".into());
    assert_eq!(hosts(), [1, 1, 1]);
}
