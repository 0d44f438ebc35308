//! Tools for the roster, the project and ending the work.

use super::{LIST, START, Tool};
use crate::agent::commands::{board, members, shutdown};
use crate::agent::mcp::schema::Shape::*;
use crate::agent::mcp::schema::{Argument, Arguments, TEXTS, optional, required};
use crate::team::board::Project;
use crate::team::error::Result;
use crate::team::member::JoinParams;
use crate::team::shutdown::Announcement;

const PROFILE: &[Argument] = &[
    optional("competence", TEXTS, ""),
    optional("personality", Text, ""),
    optional("strengths", TEXTS, ""),
    optional(
        "behavior",
        Object(&[optional("style", Text, ""), optional("communication", Text, ""), optional("focus", Text, "")]),
        "",
    ),
];
const STATUSES: &[&str] =
    &["planning", "investigation", "implementation", "review", "retrospective", "blocked", "on-hold", "completed"];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: START,
        description: "Join the team, or take back the member that had this name. Returns the roster and context.",
        arguments: &[
            required("name", Text, ""),
            optional("role", Text, "leader, member or any word"),
            optional("preferredSkills", TEXTS, ""),
            optional("profile", Object(PROFILE), ""),
            optional("takeover", Flag, "Replace a live session"),
        ],
        commands: &["join"],
        run: |call, arguments| Ok(members::join(call, params(arguments)?)?.0.into()),
    },
    Tool {
        name: LIST,
        description: "Who is on the team and what they are doing. Works before telepathy_start.",
        arguments: &[],
        commands: &["list"],
        run: |call, _| Ok(members::list(call)?.into()),
    },
    Tool {
        name: "telepathy_group",
        description: "List groups. As the lead, define one; no members removes it.",
        arguments: &[optional("name", Text, ""), optional("members", TEXTS, "")],
        commands: &["group"],
        run: |call, arguments| match arguments.text("name") {
            Some(name) => Ok(members::set_group(call, &name, &arguments.texts("members").unwrap_or_default())?.into()),
            None => Ok(members::groups(call)?.into()),
        },
    },
    Tool {
        name: "telepathy_project_init",
        description: "Start the team's project.",
        arguments: &[
            required("branch", Text, ""),
            optional("name", Text, ""),
            optional("pr", Text, ""),
            optional("repository", Text, ""),
            optional("status", OneOf(STATUSES), ""),
        ],
        commands: &["project init"],
        run: |call, arguments| Ok(board::init_project(call, project(arguments)?)?.into()),
    },
    Tool {
        name: "telepathy_project_update",
        description: "Change the given fields of the project.",
        arguments: &[
            optional("status", OneOf(STATUSES), ""),
            optional("pr", Text, ""),
            optional("branch", Text, ""),
            optional("name", Text, ""),
            optional("repository", Text, ""),
        ],
        commands: &["project update"],
        run: |call, arguments| Ok(board::update_project(call, project(arguments)?)?.into()),
    },
    Tool {
        name: "telepathy_project_status",
        description: "The project, milestone, blockers and decisions.",
        arguments: &[],
        commands: &["project status"],
        run: |call, _| Ok(board::project_status(call)?.into()),
    },
    Tool {
        name: "telepathy_shutdown",
        description: "Confirm or refuse a final check or shutdown, request an emergency stop, or leave the team. \
                      The lead may also check, announce, emergency and end.",
        arguments: &[
            required(
                "action",
                OneOf(&["status", "confirm", "refuse", "request", "leave", "check", "announce", "emergency", "end"]),
                "",
            ),
            optional("reason", Text, ""),
        ],
        commands: &["shutdown", "end", "leave"],
        run: |call, arguments| {
            let announce = |what| shutdown::announce(call, what, arguments.text("reason").as_deref());
            let reply = match arguments.needed("action")?.as_str() {
                "confirm" => shutdown::confirm(call),
                "refuse" => shutdown::refuse(call, &arguments.needed("reason")?),
                "request" => shutdown::request(call, &arguments.needed("reason")?),
                "leave" => members::leave(call),
                "check" => announce(Announcement::FinalCheck),
                "announce" => announce(Announcement::ShutDown),
                "emergency" => announce(Announcement::Emergency),
                "end" => announce(Announcement::End),
                _ => shutdown::status(call),
            };
            Ok(reply?.into())
        },
    },
];

pub fn params(arguments: &Arguments) -> Result<JoinParams> {
    let params = JoinParams {
        name: arguments.needed("name")?,
        role: arguments.text("role"),
        preferred_skills: arguments.texts("preferredSkills").unwrap_or_default(),
        profile: arguments.get("profile")?.unwrap_or_default(),
        takeover: arguments.flag("takeover"),
        ..JoinParams::default()
    };
    params.check().map(|()| params)
}

fn project(arguments: &Arguments) -> Result<Project> {
    let [name, branch, pr, repository] = ["name", "branch", "pr", "repository"].map(|field| arguments.text(field));
    Ok(Project { name, branch, pr, repository, status: arguments.parsed("status")? })
}
