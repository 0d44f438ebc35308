//! Rules that have to hold whatever the order of operations, on a real mailbox.

#![expect(clippy::disallowed_methods, reason = "these tests play the person too")]

use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::team::error::Result;
use crate::team::id::{PlanId, RequestId};
use crate::team::mail::message::{Budget, Draft};
use crate::team::members::member::{JoinParams, LEAD_ROLE, MEMBER_ROLE};
use crate::team::members::shutdown::Announcement;
use crate::team::requests::plan::{NewPlan, PlanState};
use crate::team::requests::{NewAnswer, Revision, Verdict};
use crate::team::rules::{AfterTimeout, Approvals, RuleChange};
use crate::team::work::claim::NewClaim;

const NAMES: [&str; 3] = ["aoi", "ren", "mika"];
const PATHS: [&str; 6] = [".", "src", "src/a.rs", "src/b", "src/b/c.rs", "srcs"];

#[derive(Clone, Debug)]
enum Step {
    Join { leads: bool },
    Leave,
    Submit { revises: Option<i64> },
    Withdraw(i64),
    Finish(i64),
    Review(i64, Verdict),
    SayApproved,
    AnswerAsQuestion(i64),
    Claim { path: usize, for_member: Option<usize> },
    Release,
    Announce(Announcement),
    PersonAnswers { plan: i64, revision: u32, verdict: Verdict },
    Revoke(i64),
    Approvals(Approvals),
    Appoint,
    Reassign(usize),
    Remove,
    Resume,
    PassTime,
}

fn step() -> impl Strategy<Value = Step> {
    let (plan, path, verdict) = (|| 1..5_i64, || 0..PATHS.len(), || prop::sample::select(Verdict::ALL));
    let announcement =
        prop::sample::select(&[Announcement::FinalCheck, Announcement::ShutDown, Announcement::Emergency][..]);
    prop_oneof![
        4 => any::<bool>().prop_map(|leads| Step::Join { leads }),
        1 => Just(Step::Leave),
        6 => prop::option::of(plan()).prop_map(|revises| Step::Submit { revises }),
        1 => plan().prop_map(Step::Withdraw),
        1 => plan().prop_map(Step::Finish),
        8 => (plan(), verdict()).prop_map(|(plan, verdict)| Step::Review(plan, verdict)),
        1 => Just(Step::SayApproved),
        2 => plan().prop_map(Step::AnswerAsQuestion),
        8 => (path(), prop::option::of(0..NAMES.len())).prop_map(|(path, for_member)| Step::Claim { path, for_member }),
        2 => Just(Step::Release),
        1 => announcement.prop_map(Step::Announce),
        6 => (plan(), 1..3_u32, verdict()).prop_map(|(plan, revision, verdict)| Step::PersonAnswers { plan, revision, verdict }),
        1 => plan().prop_map(Step::Revoke),
        3 => prop::sample::select(Approvals::ALL).prop_map(Step::Approvals),
        2 => Just(Step::Appoint),
        2 => path().prop_map(Step::Reassign),
        1 => Just(Step::Remove),
        2 => Just(Step::Resume),
        1 => Just(Step::PassTime),
    ]
}

fn join<'m>(mailbox: &'m Mailbox, name: &str, role: &str) -> Result<Agent<'m>> {
    let params = JoinParams { name: name.into(), role: Some(role.into()), ..JoinParams::default() };
    Ok(mailbox.as_system().join(&params, None)?.agent)
}

/// Takes one step as `name`, and returns the revision that it was entitled to approve, if any.
fn take(mailbox: &mut Mailbox, name: &str, step: Step) -> Result<Option<(PlanId, u32)>> {
    let (person, agent) = (mailbox.as_person(), mailbox.agent_named(name));
    match step {
        Step::Join { leads } => drop(join(mailbox, name, if leads { LEAD_ROLE } else { MEMBER_ROLE })?),
        Step::Leave => agent?.leave()?,
        Step::Submit { revises } => drop(agent?.submit_plan(&NewPlan {
            text: "plan".into(),
            revises: revises.map(PlanId),
            title: None,
            scope: None,
            task: None,
            checkout: None,
        })?),
        Step::Withdraw(plan) => drop(agent?.withdraw_plan(PlanId(plan))?),
        Step::Finish(plan) => {
            let (agent, work) = (agent?, crate::team::work::attempt::Work::Plan(PlanId(plan)));
            if let Some(submission) = agent.prepare_submission(work, &Default::default(), None)? {
                agent.submit(&submission, None, None)?;
            }
        }
        Step::Review(plan, verdict) => {
            let (agent, plan) = (agent?, mailbox.plan(PlanId(plan))?);
            let entitled = mailbox.rules()?.approvals == Approvals::Leader
                && agent.me()?.is_lead()
                && plan.author.id != agent.id();
            agent.review_plan(plan.id, None, &NewAnswer::new(verdict, "words"))?;
            return Ok((entitled && verdict == Verdict::Approved).then_some((plan.id, plan.revision)));
        }
        Step::SayApproved => drop(agent?.send(&Draft { text: "pln-001 approved".into(), ..Draft::default() })?),
        Step::AnswerAsQuestion(request) => drop(agent?.answer_question(RequestId(request), "approved")?),
        Step::Claim { path, for_member } => {
            let for_member = for_member.map(|member| NAMES[member].into());
            agent?.claim(&NewClaim { paths: vec![PATHS[path].into()], for_member, ..NewClaim::default() })?;
        }
        Step::Release => drop(agent?.release(&[], None)?),
        Step::Announce(announcement) => agent?.announce(announcement, Some("reason"))?,
        Step::PersonAnswers { plan, revision, verdict } => {
            let plan = mailbox.plan(PlanId(plan))?;
            person.answer(Revision { request: plan.request, number: revision }, &NewAnswer::new(verdict, "words"))?;
            return Ok((verdict == Verdict::Approved).then_some((plan.id, revision)));
        }
        Step::Revoke(plan) => person.revoke_plan(PlanId(plan))?,
        Step::Approvals(approvals) => person.change_rule(RuleChange::Approvals(approvals))?,
        Step::Appoint => person.appoint(name)?,
        Step::Reassign(path) => person.reassign_claim(PATHS[path], Some(name))?,
        Step::Remove => person.remove(name)?,
        Step::Resume => person.resume()?,
        Step::PassTime => {
            mailbox.freeze_clock(mailbox.now() + Duration::from_mins(40));
            mailbox.as_system().run_due_timers()?;
        }
    }
    Ok(None)
}

proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    #[test]
    fn only_an_authorised_answer_approves_and_no_path_has_two_holders(
        steps in prop::collection::vec((prop::sample::select(&NAMES[..]), step()), 80),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let mut mailbox = Mailbox::open_or_create(folder.path()).unwrap();
        for name in NAMES {
            join(&mailbox, name, MEMBER_ROLE).unwrap();
        }
        let mut authorised = HashSet::new();
        for (name, step) in steps {
            match take(&mut mailbox, name, step) {
                Ok(approved) => authorised.extend(approved),
                Err(error) => prop_assert_ne!(error.code.exit(), 1, "{}", error),
            }
            for plan in mailbox.plans(100).unwrap().iter().filter(|plan| plan.state == PlanState::Approved) {
                prop_assert!(authorised.contains(&(plan.id, plan.revision)), "{plan:?}");
                prop_assert!(mailbox.restriction(plan.author.id).unwrap().is_none(), "{plan:?}");
            }
            let miscounted = "
                SELECT count(*) FROM members m LEFT JOIN unseen_counts c ON c.sender = m.id
                WHERE unread != (SELECT count(*) FROM deliveries WHERE member = m.id AND state = 'queued')
                   OR coalesce(c.for_person + c.talk, 0) != (
                       SELECT count(*) FROM unseen u JOIN messages ON messages.id = message
                       WHERE u.sender = m.id AND (request IS NULL OR NOT u.for_person))";
            prop_assert_eq!(mailbox.value::<usize>(miscounted, ()).unwrap(), 0);
            let claims = mailbox.claims().unwrap();
            for path in PATHS {
                let holders: HashSet<_> = claims.iter().filter(|claim| claim.case.covers(&claim.path, path)).map(|claim| claim.member.id).collect();
                prop_assert!(holders.len() <= 1, "{claims:?}");
            }
        }
    }
}

#[test]
fn mail_resets_the_count_of_timeouts_but_not_the_hour() {
    let folder = tempfile::tempdir().unwrap();
    let mailbox = Mailbox::open_or_create(folder.path()).unwrap();
    let [ren, mika] = ["ren", "mika"].map(|name| join(&mailbox, name, MEMBER_ROLE).unwrap());
    let time_out = |minutes| ren.count_timeout(Duration::from_mins(minutes)).unwrap();
    assert_eq!([time_out(20), time_out(20)], [AfterTimeout::WaitAgain; 2]);
    mika.send(&Draft { text: "hello".into(), ..Draft::default() }).unwrap();
    ren.mark_read(ren.collect(Budget::CALL).unwrap()).unwrap();
    assert_eq!([time_out(19), time_out(1)], [AfterTimeout::WaitAgain, AfterTimeout::Escalate]);

    let steps: Vec<_> = (0..60).map(|_| time_out(0)).collect();
    assert_eq!(steps.iter().filter(|step| **step == AfterTimeout::CheckIn).count(), 19);
    assert_eq!(steps.iter().position(|step| *step == AfterTimeout::Escalate), Some(59));
}
