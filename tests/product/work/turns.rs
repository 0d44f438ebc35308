//! `turn`, by which members that share a checkout commit one at a time.

use std::process::Stdio;

use crate::support::*;

#[test]
fn a_turn_warns_of_claimed_files_tells_the_team_and_passes_on_the_exit_code() {
    let team = Team::of(&[]);
    team.repository("shop");
    for line in ["join mika", "join ren", "claim --as ren 認証.rs"] {
        team.ok_in("shop", line);
    }
    team.write("shop/認証.rs", "");
    team.git("-C shop add .");
    team.run_in("shop", "turn --as mika -- sh -c 'echo committed; exit 7'")
        .exits(7)
        .says("committed")
        .says("認証.rs is staged, but ren");
    team.run("read --as ren").says("exited 7");
    team.run_in("shop", "turn --as mika -- no-such-program").exits(2);
}

#[test]
fn one_turn_runs_at_a_time_and_a_killed_one_is_free() {
    let team = Team::of(&["mika", "ren"]);
    let mut holder = Running::start(team.command("turn --as mika -- sh -c 'echo started; cat'").stdin(Stdio::piped()));
    holder.prints("started");
    team.run("turn --as ren --timeout 0.05 -- echo ran").exits(3);
    let queued = team.start("turn --as ren -- echo ran");
    holder.child.kill().unwrap();
    queued.finish().exits(0).says("ran");
}

#[test]
fn a_turn_that_is_told_to_end_takes_its_command_with_it() {
    let team = Team::of(&["mika"]);
    let turn = Running::start(team.command("turn --as mika -- sh -c 'echo started; exec cat'").stdin(Stdio::piped()));
    turn.prints("started");
    signal(turn.child.id(), rustix::process::Signal::TERM);
    turn.finish().exits(143);
}
