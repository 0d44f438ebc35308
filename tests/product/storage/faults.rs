//! Kills, held locks, full disks and other things that happen to real machines.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

/// Runs a command, and kills it at a random moment of its life or a little after.
fn run_and_kill(team: &Team, line: &str, random: &mut impl Rng, lifetime: &mut Duration) -> Outcome {
    let mut running = team.start(line);
    std::thread::sleep(lifetime.mul_f64(random.random_range(0.0..2.0)));
    running.child.kill().unwrap();
    let outcome = running.finish();
    // About half end in time, however fast the machine is.
    *lifetime = lifetime.mul_f64(if outcome.code.is_some() { 0.85 } else { 1.2 });
    outcome
}

#[test]
fn nothing_acknowledged_is_lost_or_doubled_when_everyone_is_killed_at_random() {
    let team = Team::of(&["mika", "ren", "sora"]);
    let seeded = |seed| TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let sending = AtomicBool::new(true);
    let send = |name: &str, seed| {
        let (mut random, mut lifetime) = (seeded(seed), Duration::from_millis(10));
        let outcomes = (0..80).map(|number| {
            let text = format!("<{name}-{number}>");
            let line = format!("send --as {name} --to sora --key {number} {text}");
            let outcome = run_and_kill(&team, &line, &mut random, &mut lifetime);
            assert!(matches!(outcome.code, None | Some(0)), "{outcome:?}");
            // Some senders try again, which must not make a second copy. The reply is "Sent #" or "Already sent #".
            let retried = outcome.code.is_none() && number % 2 == 0 && team.ok(&line).contains("ent #");
            (text, retried || outcome.out.contains("Sent"))
        });
        outcomes.filter_map(|(text, acknowledged)| acknowledged.then_some(text)).collect::<Vec<_>>()
    };
    let (acknowledged, written_out) = std::thread::scope(|scope| {
        let senders = [scope.spawn(|| send("mika", 1)), scope.spawn(|| send("ren", 2))];
        let reader = scope.spawn(|| {
            let (mut random, mut lifetime, mut written_out) = (seeded(3), Duration::from_millis(10), String::new());
            while sending.load(Ordering::Relaxed) {
                written_out += &run_and_kill(&team, "read --as sora --limit 3", &mut random, &mut lifetime).out;
            }
            written_out
        });
        scope.spawn(|| {
            let mut random = seeded(4);
            while sending.load(Ordering::Relaxed) {
                let console = Console::open(&team, &[TUI], (100, 30), &[]);
                console.keys("Nihello\r");
                std::thread::sleep(Duration::from_millis(random.random_range(0..400)));
            }
        });
        let acknowledged = senders.map(|sender| sender.join());
        sending.store(false, Ordering::Relaxed);
        (acknowledged.map(Result::unwrap).concat(), reader.join().unwrap())
    });

    let database = team.database();
    let mut query = database
        .prepare("SELECT text, state FROM messages LEFT JOIN deliveries ON message = id WHERE text LIKE '<%'")
        .unwrap();
    let stored: Vec<(String, String)> =
        query.query_map((), |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let texts: BTreeSet<&String> = stored.iter().map(|(text, _)| text).collect();
    assert_eq!(texts.len(), stored.len());
    assert!(acknowledged.len() > 80 && acknowledged.len() < 160, "{} acknowledged", acknowledged.len());
    assert!(acknowledged.iter().all(|text| texts.contains(text)));
    assert!(stored.iter().all(|(text, state)| state == "queued" || written_out.contains(text)));
    assert_eq!(database.query_row("PRAGMA integrity_check", (), |row| row.get::<_, String>(0)).unwrap(), "ok");
}

#[test]
fn a_stalled_lock_holder_gives_an_error_and_does_not_freeze_the_console() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    let lock = team.mailbox().join("locks/write");
    let holder = File::open(&lock).unwrap();
    holder.lock().unwrap();

    let mut sender = team.start("--json send --as mika hello");
    console.keys("ikept\r\x1b").keys("3").sees("Tasks").keys("?").sees("Help").keys("1");
    team.ok("list");
    assert!(sender.is_running());
    assert_eq!(sender.finish().exits(1).json()["code"], "mailbox_busy");
    console.sees("another process has been writing").sees("kept");
    drop(holder);
    console.keys("i\r");
    team.until("unread --as mika", "/messages/0/text", "kept");
}

#[test]
fn a_deleted_mailbox_is_reported_its_replacement_followed_and_the_draft_kept() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    let waiter = team.start_waiting("mika", "wait");
    console.keys("imy draft").sees("my draft");
    fs::rename(team.mailbox(), team.home().join("gone")).unwrap();
    waiter.finish().exits(1).says("deleted or replaced");
    console.sees("there is no mailbox").keys("\r").sees("Nothing was written").sees("my draft");
    assert!(!team.mailbox().exists());
    console.quit();

    team.ok("join ren");
    let console = team.console();
    console.sees("my draft").sees("ren joined");
    fs::remove_dir_all(team.mailbox()).unwrap();
    team.ok("join sora");
    console.sees("sora joined").stops_seeing("ren joined").keys("i\r");
    team.until("unread --as sora", "/messages/0/text", "my draft");
}

#[test]
fn mail_keeps_its_order_and_waits_end_when_the_clock_is_set_back() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika first");
    team.ok("plan submit --as ren 'Rotate tokens'");
    team.pass_minutes(-3 * 24 * 60);
    team.ok("send --as ren --to mika second");
    assert_eq!(team.read_mail("mika"), ["first", "second"]);
    team.run("wait --as mika --timeout 0.2").exits(3);
    assert_eq!(team.member("ren")["online"], true);
    let (waiter, console) = (team.start_waiting("ren", "plan wait pln-001"), team.console());
    console.answer("Rotate tokens", "a");
    waiter.finish().exits(0);
}

#[test]
fn huge_and_deeply_nested_messages_do_not_stall_the_console() {
    const MIB: usize = 1 << 20;
    let team = Team::of(&["mika"]);
    let console = team.console();
    for (number, unit) in ["> ", "- ", "[", "*a **", "認", "|a", "a\n"].into_iter().enumerate() {
        let text = unit.repeat(MIB / unit.len() - 10) + "end";
        team.pipe("send --as mika -", &text).exits(0);
        team.pipe(&format!("plan submit --as mika --title huge{number} -"), &text).exits(0);
        console.answer(&format!("huge{number}"), "").reads_to_the_end().keys("a");
        team.until(&format!("plan show {}", number + 1), "/plan/state", "approved");
    }
}

/// A user and mount namespace of our own, in which `setup` has run.
struct Namespace<'t> {
    team: &'t Team,
    /// Keeps the namespace alive.
    process: Running,
}

impl<'t> Namespace<'t> {
    fn new(team: &'t Team, setup: &str) -> Self {
        let script = format!("{setup} && echo ready && exec sleep 600");
        let process = Running::start(team.program("unshare").args(["-Urm", "sh", "-c", &script]));
        process.prints("ready");
        Self { team, process }
    }

    fn argv(&self, program: &str) -> Vec<String> {
        split_arguments(&format!("nsenter -t {} -U -m --preserve-credentials '{program}'", self.process.child.id()))
    }

    fn start(&self, program: &str, line: &str) -> Running {
        Running::start(self.team.program("env").args(self.argv(program)).args(split_arguments(line)))
    }

    fn run(&self, program: &str, line: &str) -> Outcome {
        self.start(program, line).finish()
    }

    fn console(&self) -> Console {
        let argv = self.argv(TUI);
        let console = Console::open(self.team, &argv.iter().map(String::as_str).collect::<Vec<_>>(), (140, 40), &[]);
        console.sees("online");
        console
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn in_a_namespace_a_full_disk_is_named_and_nothing_is_lost() {
    let team = Team::of(&[]);
    let namespace = Namespace::new(&team, "mkdir mailbox && mount -t tmpfs -o size=2m none mailbox");
    let fill = || namespace.run("sh", "-c 'cat /dev/zero >$TELEPATHY_MAILBOX/filler'").exits(1);
    let free = || namespace.run("sh", "-c 'rm $TELEPATHY_MAILBOX/filler'").exits(0);
    for line in ["join mika", "join ren", "send --as ren --to mika before"] {
        namespace.run(CLI, line).exits(0);
    }
    fill();
    assert_eq!(namespace.run(CLI, "--json send --as ren lost").exits(1).json()["code"], "disk_full");
    free();

    let console = namespace.console();
    fill();
    assert_eq!(namespace.run(CLI, "--json send --as ren lost").exits(1).json()["code"], "disk_full");
    namespace.run(CLI, "read --as mika").exits(0).says("before").says("will come again");
    console.keys("imy draft\r").sees("Free some disk space").sees("my draft");
    console.quit();
    free();
    let console = namespace.console();
    console.sees("my draft").keys("i\r").sees("you → all");
    let mail = namespace.run(CLI, "--json read --as mika").json();
    assert_eq!(column(&mail["messages"], "text"), ["before", "my draft"]);
}

#[test]
#[ignore = "needs user namespaces"]
fn in_a_namespace_with_no_inotify_instance_left_everyone_polls() {
    let team = Team::of(&["mika", "ren"]);
    let namespace = Namespace::new(&team, "echo 0 >/proc/sys/user/max_inotify_instances");
    let (console, waiter) = (namespace.console(), namespace.start(CLI, "wait --as mika"));
    team.until("list", "/members/0/state", "waiting");
    team.ok("send --as ren --to mika 'still heard'");
    waiter.finish().exits(0).says("still heard");
    console.sees("still heard");
    namespace.run(CLI, "doctor").says("inotify");
}

#[test]
#[ignore = "needs user namespaces"]
fn in_a_namespace_doctor_warns_about_a_network_file_system() {
    let team = Team::of(&["mika"]);
    let home = team.home().display();
    team.write("proc/mounts", format!("/dev/a / ext4 rw 0 0\nfiles:/home {home} nfs4 rw 0 0\n"));
    let output =
        team.program("unshare").args(["-Urm", "sh", "-c", &format!("mount --bind proc /proc && {CLI} doctor")]).run();
    output.says("warning").says("nfs4");
}
