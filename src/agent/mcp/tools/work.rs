//! Tools for plans, questions and claims.

use super::Tool;
use crate::agent::commands::{claims, plans, questions};
use crate::agent::mcp::schema::Shape::*;
use crate::agent::mcp::schema::{Argument, TEXTS, optional, required};
use crate::team::plan::Submission;
use crate::team::request::{NewAnswer, Question, Verdict};

const WAIT: Argument = optional("wait", Flag, "Block until it is answered");
const TIMEOUT: Argument = optional("timeout", Number, "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "telepathy_plan",
        description: "Get a plan approved before you carry it out. Submitting with an id revises that plan. \
                      approve and request-changes are for the lead.",
        arguments: &[
            required(
                "action",
                OneOf(&["submit", "wait", "show", "list", "withdraw", "done", "approve", "request-changes"]),
                "",
            ),
            optional("id", Text, ""),
            optional("title", Text, ""),
            optional("text", Text, "The plan in Markdown, or feedback"),
            optional("revision", Number, "The one you reviewed"),
            WAIT,
            TIMEOUT,
        ],
        commands: &["plan"],
        run: |call, arguments| {
            let (id, timeout) = (|| arguments.parsed_needed("id"), arguments.timeout()?);
            let review = |verdict| {
                plans::review(
                    call,
                    id()?,
                    arguments.get("revision")?,
                    &NewAnswer { verdict, choice: None, note: arguments.text("text") },
                )
            };
            let reply = match arguments.needed("action")?.as_str() {
                "submit" => {
                    let submission = Submission {
                        title: arguments.text("title"),
                        text: arguments.needed("text")?,
                        revises: arguments.parsed("id")?,
                    };
                    return plans::submit(call, &submission, arguments.flag("wait").then_some(timeout));
                }
                "wait" => return Ok(plans::wait(call, id()?, timeout)?.into()),
                "show" => plans::show(call, id()?),
                "withdraw" => plans::withdraw(call, id()?),
                "done" => plans::done(call, id()?),
                "approve" => review(Verdict::Approved),
                "request-changes" => review(Verdict::Replied),
                _ => plans::list(call),
            };
            Ok(reply?.into())
        },
    },
    Tool {
        name: "telepathy_ask",
        description: "Ask the lead agent, or the person if there is none.",
        arguments: &[
            required("text", Text, ""),
            optional("options", TEXTS, ""),
            optional("escalate", Flag, "Straight to the person"),
            WAIT,
            TIMEOUT,
        ],
        commands: &["ask"],
        run: |call, arguments| {
            let options = arguments.texts("options").unwrap_or_default();
            let question = Question { text: arguments.needed("text")?, options, escalate: arguments.flag("escalate") };
            questions::ask(call, &question, arguments.flag("wait").then_some(arguments.timeout()?))
        },
    },
    Tool {
        name: "telepathy_answer",
        description: "As the lead, answer a question.",
        arguments: &[required("id", Text, ""), required("text", Text, "")],
        commands: &["answer"],
        run: |call, arguments| {
            Ok(questions::answer(call, arguments.parsed_needed("id")?, &arguments.needed("text")?)?.into())
        },
    },
    Tool {
        name: "telepathy_claim",
        description: "Claim files or folders before you edit them; the first claim wins.",
        arguments: &[
            required("action", OneOf(&["claim", "release", "list"]), ""),
            optional("paths", TEXTS, "Absolute, if you have changed folder"),
            optional("issue", Text, ""),
            optional("for", Text, "As the lead: the member to get them"),
            optional("pr", Text, "On release: announce this URL"),
        ],
        commands: &["claim", "release"],
        run: |call, arguments| {
            let paths = arguments.texts("paths").unwrap_or_default();
            let reply = match arguments.needed("action")?.as_str() {
                "claim" => claims::claim(call, &paths, arguments.text("issue"), arguments.text("for")),
                "release" => claims::release(call, &paths, arguments.text("pr").as_deref()),
                _ => claims::list(call),
            };
            Ok(reply?.into())
        },
    },
];
