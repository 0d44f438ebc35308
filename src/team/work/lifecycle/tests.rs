use super::*;

/// A row for each event and a column for each stage. `.` is a refusal, and a letter the next stage.
const STAGES: &str = "WCIBRAQLPDFX";

fn table() -> [(Event, &'static str); 26] {
    let commit: Oid = "a1".repeat(20).parse().unwrap();
    [
        // Working, Checking, In review, sent Back, Rejected, Accepted, Queued, Landing, Pull request, Done, released (Free), dropped (X)
        (Event::Resumed, "..........W."),
        (Event::Submitted, "CCCCCCC.C..."),
        (Event::HandedIn, "IIIIIII.I..."),
        (Event::HandedInUnreviewed, "AAAAAAA.A..."),
        (Event::Finished(Finish::Unchanged), "DDDDD......."),
        (Event::Answered(Verdict::Approved), ".AAAAAA.A..."),
        (Event::Answered(Verdict::Replied), ".BBBBBB.B..."),
        (Event::Answered(Verdict::Rejected), ".RRRRRR.R..."),
        (Event::CarriedOver, "QQQQQQQ.Q..."),
        (Event::RevertAsked, "Q..........."),
        (Event::LandingAsked, ".....QQ.P..."),
        (Event::LandingDeclined, ".....A..P..."),
        (Event::Obstructed(Obstacle::LooksMerged), ".....AAAA..."),
        (Event::Returned(Defect::Conflicts(Vec::new())), ".B....B.B..."),
        (Event::Unrepaired(Defect::Conflicts(Vec::new())), ".I....A.P..."),
        (Event::LandingBegan, "......L....."),
        (Event::LandingRetried, ".......Q...."),
        (Event::Landed(commit), ".......D...."),
        (Event::Merged, ".....DD....."),
        (Event::Published(1), ".......P...."),
        (Event::Commented(1), "........P..."),
        (Event::MergedOnGitHub(None), ".DDDDDD.D..."),
        (Event::EarlierRoundMerged, "DDDDDDD.D.D."),
        (Event::Reverted, ".........X.."),
        (Event::Released, "FFFFFFF.F..."),
        (Event::Dropped, "XXXXXXX.X.X."),
    ]
}

const ON_A_BRANCH: WorkState =
    WorkState { stage: Stage::Working, needs_landing: true, has_owner: true, lands_at_once: false };

fn row(event: &Event, work: WorkState) -> String {
    let letter = |next: Transition| Stage::ALL.iter().zip(STAGES.chars()).find(|(stage, _)| **stage == next.stage);
    let next = |stage: &Stage| step(WorkState { stage: *stage, ..work }, event);
    Stage::ALL.iter().map(|stage| next(stage).and_then(letter).map_or('.', |(_, letter)| letter)).collect()
}

#[test]
fn every_event_at_every_stage() {
    for (event, expected) in table() {
        assert_eq!(row(&event, ON_A_BRANCH), expected, "{event:?}");
        let with_no_owner = expected.replace(['B', 'R'], "F");
        assert_eq!(
            row(&event, WorkState { has_owner: false, ..ON_A_BRANCH }),
            with_no_owner,
            "{event:?} with no owner"
        );
        let accepts = matches!(event, Event::HandedInUnreviewed | Event::Answered(Verdict::Approved));
        let at_once = if accepts { expected.replace('A', "Q") } else { expected.to_owned() };
        assert_eq!(
            row(&event, WorkState { lands_at_once: true, ..ON_A_BRANCH }),
            at_once,
            "{event:?} that lands at once"
        );
        let in_place = match event {
            Event::HandedInUnreviewed => "DDDDDDD.D...",
            Event::Answered(Verdict::Approved) => ".DDDDDD.DD..",
            Event::Answered(Verdict::Replied) => ".BBBBBB.BB..",
            Event::Answered(Verdict::Rejected) => ".RRRRRR.RR..",
            _ => expected,
        };
        assert_eq!(
            row(&event, WorkState { needs_landing: false, ..ON_A_BRANCH }),
            in_place,
            "{event:?} in the base's checkout"
        );
    }
}

#[test]
fn the_task_the_plan_and_the_requests_follow_the_stage() {
    let states = Stage::ALL.iter().flat_map(|&stage| {
        [(true, true), (true, false), (false, true), (false, false)].map(|(needs_landing, has_owner)| WorkState {
            stage,
            needs_landing,
            has_owner,
            ..ON_A_BRANCH
        })
    });
    for work in states {
        for (event, _) in table() {
            let Some(Transition { stage, effects }) = step(work, &event) else { continue };
            let case = format!("{event:?} at {work:?}");
            let has = |effect| effects.contains(&effect);
            // Giving work up, dropping it and taking it up again begin with the task.
            if stage.task_state() != work.stage.task_state()
                && ![Event::Released, Event::Dropped, Event::Resumed].contains(&event)
            {
                assert!(has(Effect::UpdateTask) || has(Effect::ReleaseTask), "{case}");
            }
            assert_eq!(has(Effect::RestorePlan), stage == Stage::SentBack, "{case}");
            assert!(has(Effect::WakeQueue) || !stage.is_finished(), "{case}");
            assert_eq!(has(Effect::AskToLand), stage == Stage::Accepted && event != Event::LandingDeclined, "{case}");
            if matches!(work.stage, Stage::Accepted | Stage::PullRequest) && stage != work.stage {
                assert!(has(Effect::CloseLandingRequest), "{case}");
            }
            if work.needs_landing
                && stage == Stage::Done
                && !matches!(event, Event::Finished(_) | Event::EarlierRoundMerged)
            {
                assert!(has(Effect::RecordLanding), "{case}");
            }
        }
    }
}
