//! Who is in the demo, what they say, and the work that they hand in.

use super::actor::Actor;
use super::shop::MAIN;
use crate::team::error::Result;
use crate::team::id::{PlanId, TaskId};
use crate::team::members::member::{LEAD_ROLE, MEMBER_ROLE, StatusChange};
use crate::team::members::session::HostName;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::ItemKind;
use crate::team::requests::Question;
use crate::team::work::board::{NewDecision, Project, ProjectStatus, Report};
use crate::team::work::task::TaskSpec;

pub struct Part {
    pub name: &'static str,
    pub role: &'static str,
    pub host: HostName,
    pub branch: &'static str,
}

pub static CAST: [Part; 4] = [
    Part { name: "Aoi", role: LEAD_ROLE, host: HostName::Claude, branch: MAIN },
    Part { name: "Ren", role: MEMBER_ROLE, host: HostName::Claude, branch: "feat/rotation" },
    Part { name: "Mika", role: MEMBER_ROLE, host: HostName::Codex, branch: "feat/sessions" },
    Part { name: "Sora", role: "writer", host: HostName::Claude, branch: "docs/tokens" },
];

/// A task, and what its owner hands in for it.
pub struct Job {
    pub task: TaskId,
    title: &'static str,
    owner: &'static str,
    after: &'static [TaskId],
    /// Its text, and the paths that it names.
    pub plan: Option<(&'static str, &'static [&'static str])>,
    pub files: &'static [(&'static str, &'static str)],
    /// If its files fail the check, what its owner writes when telepathy sends them back.
    pub repair: &'static [(&'static str, &'static str)],
    pub summary: &'static str,
}

pub static JOBS: [Job; 3] = [
    Job {
        task: TaskId(1),
        title: "sessions テーブルの移行",
        owner: "Mika",
        after: &[],
        plan: None,
        files: &[("migrations/002_sessions.sql", include_str!("../../../assets/demo/sessions.sql"))],
        repair: &[("migrations/002_sessions.sql", include_str!("../../../assets/demo/sessions-repaired.sql"))],
        summary: "`family` と `used_at` を追加し、`expires_at` を `TIMESTAMPTZ` にしました。",
    },
    Job {
        task: TaskId(2),
        title: "Rotate refresh tokens",
        owner: "Ren",
        after: &[],
        plan: Some((include_str!("../../../assets/demo/plan.md"), &["src/auth"])),
        files: &[
            ("src/auth/token.rs", include_str!("../../../assets/demo/token-rotated.rs.txt")),
            ("src/auth/refresh.rs", include_str!("../../../assets/demo/refresh.rs.txt")),
            // Outside the plan, for the review to point out.
            ("config/default.toml", "[auth]\ntoken_minutes = 15\n"),
        ],
        repair: &[],
        summary: "A refresh token now works once, and a second use revokes its family.",
    },
    Job {
        task: TaskId(3),
        title: "Document the token flow",
        owner: "Sora",
        after: &[TaskId(1), TaskId(2)],
        plan: None,
        files: &[(
            "README.md",
            "# shop-api\n\nA refresh token works once. Store the new one that each refresh returns.\n",
        )],
        repair: &[],
        summary: "The README tells clients to store each new token.",
    },
];

type Scene = fn(&Actor<'_>) -> Result<()>;

/// Seconds after the start, who acts, and what they do.
pub const SCRIPT: &[(u64, &str, Scene)] = &[
    (0, "Aoi", set_out_the_work),
    (0, "Aoi", |aoi| aoi.say(&[], "Today: refresh tokens. Ren takes rotation, Mika the migration, Sora the docs.")),
    (0, "Ren", |ren| {
        let why = Some("limits the damage of a leak".into());
        let decision = NewDecision { what: "token lifetime".into(), value: "15 min".into(), why };
        ren.agent.report(&Report { decisions: vec![decision], ..Report::default() })
    }),
    (0, "Mika", |mika| mika.say(&["Ren"], "`expires_at` の型を `TIMESTAMPTZ` に変えます。影響はありますか？")),
    (0, "Mika", |mika| mika.remember(ItemKind::Now, "sessions テーブルの移行を書いている", None)),
    (0, "Mika", |mika| mika.remember(ItemKind::Note, "Staging has rows with a null expiry; backfill them first", None)),
    (2, "Ren", |ren| ren.remember(ItemKind::Waiting, "The verdict on rotation", Some(Condition::Plan(PlanId(1))))),
    (2, "Ren", |ren| ren.say(&["Mika"], "問題ありません。こちらは **UTC** で比較しています。")),
    (4, "Aoi", |aoi| {
        aoi.agent.report(&Report { blockers: Some(vec!["staging database is down".into()]), ..Report::default() })
    }),
    (6, "Sora", |sora| {
        sora.say(
            &["user"],
            "The docs will show this check:\n```diff\n-if token.expired {\n+if token.expires_at <= now {\n```",
        )
    }),
    (20, "Mika", |mika| {
        let options = vec!["1週間残す".into(), "すぐ削除する".into()];
        mika.agent
            .ask(&Question {
                text: "古い `expires` カラムはどうしますか？".into(), options, escalate: true
            })
            .map(drop)
    }),
];

fn set_out_the_work(lead: &Actor<'_>) -> Result<()> {
    let status = Some(ProjectStatus::Implementation);
    lead.agent.init_project(Project {
        name: Some("shop-api".into()),
        branch: Some(MAIN.into()),
        status,
        ..Project::default()
    })?;
    for job in &JOBS {
        let spec = TaskSpec { title: job.title.into(), after: job.after.to_vec(), ..TaskSpec::default() };
        lead.agent.add_task(&spec, Some(job.owner))?;
    }
    let status = Some(StatusChange { current: Some("coordinating the auth work".into()), ..StatusChange::default() });
    lead.agent.report(&Report { status, ..Report::default() })
}
