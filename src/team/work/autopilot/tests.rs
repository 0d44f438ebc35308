use HostName::{Claude, Codex, Gemini};

use super::*;

#[test]
fn options_are_read_as_people_type_them() {
    for (line, expected) in [
        ("claude", Ok((vec![Claude], 2, 4))),
        ("claude codex 3", Ok((vec![Claude, Codex], 3, 6))),
        ("Claude, codex claude 3 3", Ok((vec![Claude, Codex], 3, 3))),
        ("ｃｌａｕｄｅ　１　５", Ok((vec![Claude], 1, 5))),
        ("3", Err("no host")),
        ("clod 3", Err("clod")),
        ("claude 0", Err("\"0\" is not a count")),
        ("claude -1", Err("\"-1\" is not a count")),
        ("claude 3 codex", Err("\"codex\" is not a count")),
        ("claude 3 2", Err("only 2 open")),
        ("claude 1 2 3", Err("two numbers")),
        ("claude 18446744073709551615", Err("at most 50")),
    ] {
        match (line.parse::<AutopilotOptions>(), expected) {
            (Ok(options), Ok(expected)) => {
                assert_eq!((options.hosts, options.working, options.open), expected, "{line}")
            }
            (Err(error), Err(cause)) => assert!(error.message.contains(cause), "{line}: {}", error.message),
            (read, _) => panic!("{line}: {read:?}"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Fact {
    Paused(Pause),
    Agent(RunStatus),
    /// Beside the tasks of its own agents.
    Open(usize),
    Only(NextTask),
    Last(HostName),
    Limited(HostName, i64),
}

const TASK: TaskId = TaskId(7);

fn facts(given: &[Fact]) -> Facts {
    let mut facts = Facts {
        now: Time(100),
        pause: None,
        runs: Vec::new(),
        open: 0,
        next_task: NextTask::Ready(TASK),
        last_host: None,
        limited: Vec::new(),
    };
    for (number, fact) in (0..).zip(given) {
        match *fact {
            Fact::Paused(pause) => facts.pause = Some(pause),
            Fact::Agent(status) => {
                facts.runs.push((RunId(number), status));
                facts.open += usize::from(status != RunStatus::Finished);
            }
            Fact::Open(count) => facts.open += count,
            Fact::Only(next_task) => facts.next_task = next_task,
            Fact::Last(host) => facts.last_host = Some(host),
            Fact::Limited(host, reset) => facts.limited.push((host, Time(reset))),
        }
    }
    facts
}

#[test]
fn it_starts_ends_or_waits_and_says_why() {
    use Decision::{End, Start, Wait};
    use Fact::*;
    use RunStatus::*;
    use WaitReason as Why;

    let options = AutopilotOptions { hosts: vec![Claude, Codex], working: 2, open: 4 };
    let cases = [
        (vec![], Start(TASK, Claude)),
        (vec![Last(Claude)], Start(TASK, Codex)),
        (vec![Last(Codex)], Start(TASK, Claude)),
        (vec![Last(Gemini)], Start(TASK, Claude)),
        (vec![Agent(AtWork), Agent(Waiting), Agent(Waiting)], Start(TASK, Claude)),
        (vec![Agent(AtWork), Agent(AtWork)], Wait(Why::AllAtWork)),
        (vec![Agent(AtWork), Agent(Waiting), Open(2)], Wait(Why::TooManyOpen(3))),
        (vec![Open(9)], Wait(Why::TooManyOpen(9))),
        (vec![Open(9), Only(NextTask::Empty)], Wait(Why::NoTaskReady)),
        (vec![Only(NextTask::OfferedToMember)], Wait(Why::OfferedToMember)),
        (vec![Only(NextTask::AddedByMembers)], Wait(Why::AddedByMembers)),
        (vec![Only(NextTask::LeftAlone)], Wait(Why::LeftAlone)),
        (vec![Limited(Claude, 500)], Start(TASK, Codex)),
        (vec![Limited(Codex, 500), Last(Claude)], Start(TASK, Claude)),
        (vec![Limited(Claude, 100)], Start(TASK, Claude)),
        (vec![Limited(Claude, 500), Limited(Codex, 300), Limited(Gemini, 200)], Wait(Why::HostsAtLimit(300))),
        (vec![Limited(Claude, 500), Limited(Codex, 300), Limited(Codex, 900)], Wait(Why::HostsAtLimit(500))),
        (vec![Agent(AtWork), Agent(Finished)], End(RunId(1), EndReason::Finished)),
        (vec![Agent(NeverJoined)], End(RunId(0), EndReason::NeverJoined)),
        (vec![Paused(Pause::Off)], Wait(Why::Paused(Pause::Off))),
        (vec![Paused(Pause::ConsoleClosed)], Wait(Why::Paused(Pause::ConsoleClosed))),
        (vec![Agent(Finished), Paused(Pause::Off)], End(RunId(0), EndReason::Finished)),
        (vec![Agent(Finished), Paused(Pause::ConsoleClosed)], End(RunId(0), EndReason::Finished)),
        (vec![Agent(Finished), Paused(Pause::Shutdown)], Wait(Why::Paused(Pause::Shutdown))),
        (vec![Agent(Finished), Paused(Pause::Emergency)], Wait(Why::Paused(Pause::Emergency))),
    ];
    for (given, expected) in cases {
        assert_eq!(decide(&options, &facts(&given)), expected, "{given:?}");
    }
}
