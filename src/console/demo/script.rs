//! What the demo's agents say, and the work that they hand in.

use super::actor::Actor;
use crate::team::error::Result;
use crate::team::id::{PlanId, TaskId};
use crate::team::memory::condition::Condition;
use crate::team::memory::item::ItemKind;
use crate::team::requests::Question;
use crate::team::work::board::{BoardUpdate, NewDecision};

/// What an agent does for one task of the list.
pub struct Part {
    pub task: TaskId,
    /// Its text, and the paths that it names.
    pub plan: Option<(&'static str, &'static [&'static str])>,
    pub files: &'static [(&'static str, &'static str)],
    /// If its files fail the check, what it writes when telepathy sends them back.
    pub repair: &'static [(&'static str, &'static str)],
    pub summary: &'static str,
    /// With the seconds after the agent's start.
    pub scenes: &'static [(u64, Scene)],
}

pub type Scene = fn(&Actor<'_>) -> Result<()>;

pub static PARTS: [Part; 4] = [
    Part {
        task: TaskId(1),
        plan: None,
        files: &[("migrations/002_sessions.sql", include_str!("../../../assets/demo/sessions.sql"))],
        repair: &[("migrations/002_sessions.sql", include_str!("../../../assets/demo/sessions-repaired.sql"))],
        summary: "`family` と `used_at` を追加し、`expires_at` を `TIMESTAMPTZ` にしました。",
        scenes: &[
            (0, |me| me.remember(ItemKind::Note, "Staging has rows with a null expiry; backfill them first", None)),
            (2, |me| me.say(&["claude-t2"], "`expires_at` の型を `TIMESTAMPTZ` に変えます。影響はありますか？")),
            (20, ask_about_the_old_column),
        ],
    },
    Part {
        task: TaskId(2),
        plan: Some((include_str!("../../../assets/demo/plan.md"), &["src/auth"])),
        files: &[
            ("src/auth/token.rs", include_str!("../../../assets/demo/token-rotated.rs.txt")),
            ("src/auth/refresh.rs", include_str!("../../../assets/demo/refresh.rs.txt")),
            // Outside the plan, for the review to point out.
            ("config/default.toml", "[auth]\ntoken_minutes = 15\n"),
        ],
        repair: &[],
        summary: "A refresh token now works once, and a second use revokes its family.",
        scenes: &[
            (1, decide_on_the_lifetime),
            (1, |me| me.remember(ItemKind::Waiting, "The verdict on rotation", Some(Condition::Plan(PlanId(1))))),
            (4, |me| me.say(&["codex-t1"], "問題ありません。こちらは **UTC** で比較しています。")),
        ],
    },
    Part {
        task: TaskId(3),
        plan: None,
        files: &[("src/health.rs", include_str!("../../../assets/demo/health.rs.txt"))],
        repair: &[],
        summary: "`/health` answers 503 while the database is unreachable.",
        scenes: &[],
    },
    Part {
        task: TaskId(4),
        plan: None,
        files: &[(
            "README.md",
            "# shop-api\n\nA refresh token works once. Store the new one that each refresh returns.\n",
        )],
        repair: &[],
        summary: "The README tells clients to store each new token.",
        scenes: &[],
    },
];

/// `None` for a task that the person has made up.
pub fn part_for(task: TaskId) -> Option<&'static Part> {
    PARTS.iter().find(|part| part.task == task)
}

fn decide_on_the_lifetime(actor: &Actor<'_>) -> Result<()> {
    let why = Some("limits the damage of a leak".into());
    let decision = NewDecision { what: "token lifetime".into(), value: "15 min".into(), why };
    actor.agent.report(&BoardUpdate { decisions: vec![decision], ..BoardUpdate::default() })
}

fn ask_about_the_old_column(actor: &Actor<'_>) -> Result<()> {
    let text = "古い `expires` カラムはどうしますか？".into();
    let options = vec!["1週間残す".into(), "すぐ削除する".into()];
    actor.agent.ask(&Question { text, options, escalate: true }).map(drop)
}
