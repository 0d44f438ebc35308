//! A scripted team for `--demo`. It runs on a thread, through the operations that real agents use.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::mailbox::{Agent, Mailbox, PresenceKind};
use crate::team::board::{NewDecision, Project, ProjectStatus, Report};
use crate::team::claim::{NewClaim, Workplace};
use crate::team::condition::Condition;
use crate::team::error::{Context, Result};
use crate::team::id::{MemberId, PlanId};
use crate::team::member::{JoinParams, LEAD_ROLE, MEMBER_ROLE, StatusChange};
use crate::team::memory::{Change, Content, ItemKind};
use crate::team::message::{Budget, Draft, Kind};
use crate::team::plan::Submission;
use crate::team::request::Subject;
use crate::team::request::{Question, Request, Verdict};
use crate::team::shutdown::TeamState;

const CAST: [(&str, &str); 4] = [("Aoi", LEAD_ROLE), ("Ren", MEMBER_ROLE), ("Mika", MEMBER_ROLE), ("Sora", "reviewer")];

const PLAN: &str = include_str!("../../assets/demo/plan.md");

type Scene = fn(Agent<'_>) -> Result<()>;

/// Seconds after the start, who acts, and what they do.
const SCRIPT: &[(u64, &str, Scene)] = &[
    (0, "Aoi", |aoi| say(aoi, &[], "Today: refresh tokens. Ren takes rotation, Mika the migration, Sora reviews.")),
    (0, "Aoi", |aoi| working_on(aoi, "coordinating the auth work")),
    (0, "Aoi", |aoi| {
        let name = Some("shop-api".into());
        let branch = Some("feat/auth".into());
        aoi.init_project(Project { name, branch, status: Some(ProjectStatus::Implementation), ..Project::default() })
    }),
    (0, "Mika", |mika| mika.claim(&NewClaim { paths: vec!["migrations".into()], ..NewClaim::default() }).map(drop)),
    (0, "Mika", |mika| working_on(mika, "sessions テーブルの移行")),
    (0, "Sora", |sora| working_on(sora, "reviewing PR 41")),
    (0, "Ren", |ren| decide(ren, "token lifetime", "15 min", "limits the damage of a leak")),
    (0, "Mika", |mika| say(mika, &["Ren"], "`expires_at` の型を `TIMESTAMPTZ` に変えます。影響はありますか？")),
    (0, "Mika", |mika| remember(mika, ItemKind::Now, "sessions テーブルの移行を書いている", None)),
    (0, "Mika", |mika| {
        remember(mika, ItemKind::Note, "Staging has rows with a null expiry; backfill them first", None)
    }),
    (0, "Ren", |ren| ren.submit_plan(&Submission { text: PLAN.to_owned(), ..Submission::default() }).map(drop)),
    (0, "Ren", |ren| remember(ren, ItemKind::Waiting, "The verdict on rotation", Some(Condition::Plan(PlanId(1))))),
    (2, "Ren", |ren| say(ren, &["Mika"], "問題ありません。こちらは **UTC** で比較しています。")),
    (4, "Mika", |mika| {
        mika.report(&Report { blockers: Some(vec!["staging database is down".into()]), ..Report::default() })
    }),
    (6, "Sora", |sora| {
        say(
            sora,
            &["user"],
            "PR 41 looks good. One nit:\n```diff\n-if token.expired {\n+if token.expires_at <= now {\n```",
        )
    }),
    (9, "Mika", |mika| {
        let options = vec!["1週間残す".into(), "すぐ削除する".into()];
        mika.ask(&Question {
            text: "古い `expires` カラムはどうしますか？".into(), options, escalate: true
        })
        .map(drop)
    }),
    (12, "Mika", |mika| {
        set_status(mika, StatusChange { stuck: Some(vec!["ロールバックの型エラー".into()]), ..StatusChange::default() })
    }),
    (18, "Sora", |sora| say(sora, &["Mika"], "Cast the column first: `USING expires_at AT TIME ZONE 'UTC'`.")),
    (22, "Mika", |mika| set_status(mika, StatusChange { stuck: Some(Vec::new()), ..StatusChange::default() })),
];

/// The demo's temporary folder, removed when any copy of this is dropped.
#[derive(Clone)]
pub struct TempFolder(PathBuf);

impl TempFolder {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("telepathy-demo-").tempdir().context("make a temporary folder")?;
        Ok(Self(folder.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    /// Moved aside first, so that threads which are still running cannot add to it.
    fn drop(&mut self) {
        let aside = self.0.with_extension("gone");
        let _ = fs::rename(&self.0, &aside).and_then(|()| fs::remove_dir_all(aside));
    }
}

pub fn start(mailbox: Mailbox) -> Result<()> {
    for (name, role) in CAST {
        mailbox.upkeep().join(
            &JoinParams { name: name.to_owned(), role: Some(role.to_owned()), place: place(), ..JoinParams::default() },
            None,
        )?;
    }
    // The play ends with the process, or when its mailbox is removed on the way out.
    std::thread::Builder::new().name("demo".into()).spawn(move || play(&mailbox)).map(drop).context("start the demo")
}

fn play(mailbox: &Mailbox) -> Result<()> {
    let cast = mailbox.members()?.iter().map(|member| mailbox.agent(member.id)).collect::<Result<Vec<_>>>()?;
    let _present = cast.iter().map(|agent| agent.hold(PresenceKind::Attending)).collect::<Result<Vec<_>>>()?;
    let (ring, rung) = mpsc::sync_channel(1);
    let bell = mailbox.listen(move || {
        let _ = ring.try_send(());
    });
    let began = Instant::now();
    let mut script = SCRIPT.iter().peekable();
    loop {
        mailbox.check_in_place()?;
        while let Some((_, name, scene)) = script.next_if(|(second, ..)| began.elapsed().as_secs() >= *second) {
            // The person may have renamed, removed or stopped the actor.
            if let Ok(actor) = mailbox.agent_named(name)
                && mailbox.stop_order(actor.id())?.is_none()
            {
                let _ = scene(actor);
            }
        }
        for agent in &cast {
            let _ = read_mail(*agent);
        }
        let _ = rung.recv_timeout(bell.poll_interval());
    }
}

fn read_mail(agent: Agent<'_>) -> Result<()> {
    let batch = agent.collect(Budget::CALL)?;
    let messages = batch.messages.clone();
    agent.mark_read(batch)?;
    for message in messages.iter().filter(|message| message.from.id == MemberId::PERSON) {
        // Long enough to watch the ticks and the roll call change.
        std::thread::sleep(Duration::from_millis(450));
        match (message.kind, message.request) {
            (Kind::Answer, Some(request)) => hear_answer(agent, &agent.request(request)?)?,
            (Kind::Shutdown, _) if agent.shutdown(Some(agent.id()))?.state != TeamState::Running => {
                agent.confirm_shutdown()?
            }
            (Kind::Notice, _) => {
                for handoff in agent.live_handoffs()?.iter().filter(|handoff| handoff.member.id == agent.id()) {
                    let next = Content::saying(
                        format!("Go on with: {}", agent.me()?.status.current.unwrap_or("the plan".into())),
                        Some(Condition::Manual),
                    );
                    agent.propose(handoff.id, &place(), &Change::add(ItemKind::Next, next))?;
                    agent.finish_handoff(handoff.id, &place())?;
                }
            }
            (Kind::Chat, _) if !message.to.is_empty() || agent.me()?.is_lead() => {
                let text = if message.text.is_ascii() {
                    "Understood. I'll take that into account."
                } else {
                    "了解しました。対応します。"
                };
                agent.send(&Draft {
                    to: vec!["user".into()],
                    text: text.into(),
                    reply_to: Some(message.id),
                    ..Draft::default()
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn hear_answer(agent: Agent<'_>, request: &Request) -> Result<()> {
    let answer = request.answer.as_ref().and_then(|answer| answer.note.as_deref()).unwrap_or_default();
    match (request.subject, request.verdict()) {
        (Subject::Plan(_), Some(Verdict::Approved)) => {
            working_on(agent, "rotating refresh tokens")?;
            say(agent, &[], &format!("{} is approved. Starting on `src/auth/`.", request.label()))
        }
        (Subject::Plan(plan), Some(Verdict::Replied)) => {
            let text =
                format!("{}\n- [ ] From your feedback: {}\n", request.text.trim_end(), crate::text::one_line(answer));
            agent.submit_plan(&Submission { text, revises: Some(plan), title: None, scope: None, task: None }).map(drop)
        }
        _ => say(agent, &["user"], "Understood."),
    }
}

fn say(agent: Agent<'_>, to: &[&str], text: &str) -> Result<()> {
    agent
        .send(&Draft {
            to: to.iter().map(|name| (*name).to_owned()).collect(),
            text: text.to_owned(),
            ..Draft::default()
        })
        .map(drop)
}

fn remember(agent: Agent<'_>, kind: ItemKind, text: &str, close_when: Option<Condition>) -> Result<()> {
    agent.change_memory(&place(), &Change::add(kind, Content::saying(text, close_when))).map(drop)
}

fn place() -> Workplace {
    Workplace { branch: Some("feat/auth".into()), ..Workplace::default() }
}

fn set_status(agent: Agent<'_>, change: StatusChange) -> Result<()> {
    agent.report(&Report { status: Some(change), ..Report::default() })
}

fn working_on(agent: Agent<'_>, task: &str) -> Result<()> {
    set_status(agent, StatusChange { current: Some(task.to_owned()), ..StatusChange::default() })
}

fn decide(agent: Agent<'_>, what: &str, value: &str, why: &str) -> Result<()> {
    let new_decision = NewDecision { what: what.to_owned(), value: value.to_owned(), why: Some(why.to_owned()) };
    agent.report(&Report { decisions: vec![new_decision], ..Report::default() })
}
