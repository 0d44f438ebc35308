//! Tools for mail and status.

use super::Tool;
use crate::agent::commands::{board, mail};
use crate::agent::mcp::schema::Shape::*;
use crate::agent::mcp::schema::{Argument, Arguments, TEXTS, optional, required};
use crate::agent::session::Call;
use crate::agent::waiting::Step;
use crate::services::when;
use crate::team::board::Report;
use crate::team::error::Result;
use crate::team::member::StatusChange;
use crate::team::message::{Draft, Query};

const CONTENT: Argument = required("content", Text, "");
const REPLY_TO: Argument = optional("replyTo", Text, "Message id");
const ACK: Argument = optional("ack", Flag, "Ask for an acknowledgement");
const KEY: Argument = optional("key", Text, "Makes a retry harmless");
const MY_STATUS: Argument = optional(
    "myStatus",
    Object(&[
        optional("current", Text, ""),
        optional("assignment", Text, ""),
        optional("stuck", TEXTS, "You want help"),
        optional("nextTask", Text, ""),
        optional("done", Flag, ""),
    ]),
    "",
);
const TEAM_UPDATE: Argument = optional(
    "teamUpdate",
    Object(&[
        optional(
            "decisions",
            List(&Object(&[required("what", Text, ""), required("value", Text, ""), optional("why", Text, "")])),
            "",
        ),
        optional("blockers", TEXTS, "Outside causes; replaces your list"),
        optional("nextMilestone", Text, ""),
    ]),
    "",
);
const LIMIT: Argument = optional("limit", Number, "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "telepathy_send",
        description: "Broadcast. Only for what changes everyone's work.",
        arguments: &[CONTENT, MY_STATUS, TEAM_UPDATE, REPLY_TO, ACK, KEY],
        commands: &[],
        run: send,
    },
    Tool {
        name: "telepathy_send_to",
        description: "Send a direct message.",
        arguments: &[
            required("to", Text, "Names or groups with commas, leader, or user (the person)"),
            CONTENT,
            MY_STATUS,
            TEAM_UPDATE,
            REPLY_TO,
            ACK,
            KEY,
            optional("note", Text, "Remember this until the reply"),
        ],
        commands: &["send"],
        run: send,
    },
    Tool {
        name: "telepathy_status",
        description: "Update your status or the board without sending mail.",
        arguments: &[MY_STATUS, TEAM_UPDATE],
        commands: &["status", "blockers", "decide", "milestone"],
        run: |call, arguments| Ok(board::report(call, &report(arguments)?)?.into()),
    },
    Tool {
        name: "telepathy_wait",
        description: "Return unread mail, waiting for some if there is none.",
        arguments: &[
            optional("timeout", Number, "Seconds, at most 55"),
            optional("for", Text, "Wait for this plan's or question's answer instead"),
        ],
        commands: &["wait", "plan wait"],
        run: |call, arguments| Ok(mail::wait(call, arguments.text("for").as_deref(), arguments.timeout()?)?.into()),
    },
    Tool {
        name: "telepathy_read",
        description: "Return unread mail and mark it as read.",
        arguments: &[LIMIT],
        commands: &["read"],
        run: |call, arguments| Ok(mail::read(call, arguments.get("limit")?)?.into()),
    },
    Tool {
        name: "telepathy_unread",
        description: "Preview unread mail without marking it.",
        arguments: &[LIMIT],
        commands: &["unread"],
        run: |call, arguments| Ok(mail::unread(call, arguments.get("limit")?)?.into()),
    },
    Tool {
        name: "telepathy_ack",
        description: "Mark unread mail as read without showing it (target), or acknowledge messages (ids).",
        arguments: &[optional("target", OneOf(&["broadcast", "dm", "all"]), ""), optional("ids", TEXTS, "")],
        commands: &["ack"],
        run: |call, arguments| match arguments.texts("ids") {
            Some(ids) => {
                Ok(mail::acknowledge(call, &ids.iter().map(|id| id.parse()).collect::<Result<Vec<_>>>()?)?.into())
            }
            None => Ok(mail::discard(call, arguments.parsed_needed("target")?)?.into()),
        },
    },
    Tool {
        name: "telepathy_history",
        description: "Past messages, or one whole (id).",
        arguments: &[
            optional("search", Text, ""),
            optional("from", Text, ""),
            optional("kind", Text, ""),
            optional("since", Text, "Such as 2h"),
            optional("before", Text, "Message id"),
            LIMIT,
            optional("id", Text, ""),
        ],
        commands: &["history", "show"],
        run: |call, arguments| {
            if let Some(id) = arguments.parsed("id")? {
                return Ok(mail::show(call, id)?.into());
            }
            let query = Query {
                text: arguments.text("search").unwrap_or_default(),
                from: arguments.text("from"),
                kind: arguments.parsed("kind")?,
                since: arguments.text("since").map(|since| when::parse(&since, call.mailbox.now())).transpose()?,
                before: arguments.parsed("before")?,
                limit: arguments.get("limit")?.unwrap_or(20),
                to: None,
            };
            Ok(mail::history(call, &query)?.into())
        },
    },
];

fn send(call: Call<'_>, arguments: &Arguments) -> Result<Step> {
    let draft = Draft {
        to: arguments.text("to").iter().flat_map(|names| names.split(',')).map(str::to_owned).collect(),
        text: arguments.needed("content")?,
        reply_to: arguments.parsed("replyTo")?,
        wants_ack: arguments.flag("ack"),
        key: arguments.text("key"),
    };
    Ok(mail::send(call, &draft, report(arguments)?, arguments.text("note").as_deref())?.into())
}

fn report(arguments: &Arguments) -> Result<Report> {
    let team = arguments.nested("teamUpdate").unwrap_or_default();
    let status = arguments.nested("myStatus").map(|mine| StatusChange {
        current: mine.text("current"),
        assignment: mine.text("assignment"),
        stuck: mine.texts("stuck"),
        next: mine.text("nextTask"),
        done: mine.flag("done"),
    });
    let decisions = team.get("decisions")?.unwrap_or_default();
    Ok(Report {
        status,
        blockers: team.texts("blockers"),
        decisions,
        milestone: team.text("nextMilestone"),
        awaiting: None,
    })
}
