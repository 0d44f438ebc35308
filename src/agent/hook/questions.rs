//! Reads the questions that an agent asks with its host's own tool.

use serde_json::Value;

use super::Hook;
use crate::hosts::QuestionDialog;
use crate::team::requests::{Form, FormOption, FormQuestion};

/// The host's question dialog, if this tool call is it.
pub fn dialog(hook: &Hook<'_>) -> Option<&'static QuestionDialog> {
    hook.host.quirks.question_dialog.as_ref().filter(|dialog| dialog.tool == hook.input.tool_name)
}

/// `None` also if the questions are in a shape that we do not know.
pub fn form(hook: &Hook<'_>) -> Option<Form> {
    let dialog = dialog(hook)?;
    let asked = hook.input.tool_input["questions"].as_array().filter(|asked| !asked.is_empty())?;
    asked.iter().map(|each| question(dialog, each)).collect::<Option<_>>().map(Form)
}

fn question(dialog: &QuestionDialog, asked: &Value) -> Option<FormQuestion> {
    Some(FormQuestion {
        header: asked["header"].as_str().unwrap_or_default().to_owned(),
        text: asked["question"].as_str().filter(|text| !text.trim().is_empty())?.to_owned(),
        options: asked["options"].as_array().into_iter().flatten().map(option).collect::<Option<_>>()?,
        multiple: asked[dialog.multiple_flag] == true,
    })
}

fn option(offered: &Value) -> Option<FormOption> {
    let about: Vec<&str> = ["description", "preview"].iter().filter_map(|name| offered[name].as_str()).collect();
    Some(FormOption { label: offered["label"].as_str()?.to_owned(), description: about.join("\n") })
}
