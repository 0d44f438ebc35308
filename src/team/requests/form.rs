//! A host's own questions, which it asks several at a time. Their JSON is part of the mailbox's format.

use serde::{Deserialize, Serialize};

use crate::team::error::{Code, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form(pub Vec<FormQuestion>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormQuestion {
    pub header: String,
    pub text: String,
    pub options: Vec<FormOption>,
    /// Any number of options may be picked.
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormOption {
    pub label: String,
    pub description: String,
}

/// The answer to one question. It starts empty, since no option is a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormReply {
    /// Indexes of options, in order.
    pub picked: Vec<usize>,
    pub words: String,
}

impl FormReply {
    pub const fn is_empty(&self) -> bool {
        self.picked.is_empty() && self.words.is_empty()
    }

    /// Picks an option, or drops it again where several may be picked.
    pub fn pick(&mut self, question: &FormQuestion, option: usize) {
        if !question.multiple {
            *self = Self::default();
        }
        match self.picked.binary_search(&option) {
            Ok(at) => drop(self.picked.remove(at)),
            Err(at) => self.picked.insert(at, option),
        }
    }

    /// Words take the place of a single choice, and add to a multiple one.
    pub fn write(&mut self, question: &FormQuestion, words: &str) {
        words.trim().clone_into(&mut self.words);
        if !question.multiple && !self.words.is_empty() {
            self.picked.clear();
        }
    }
}

impl Form {
    /// For each question, the labels that were picked and then the person's own words.
    pub fn answers(&self, replies: &[FormReply]) -> Result<Vec<Vec<String>>> {
        let mut answers = Vec::new();
        for (index, question) in self.0.iter().enumerate() {
            let reply = replies.get(index).cloned().unwrap_or_default();
            let picked = reply.picked.iter().filter_map(|&option| question.options.get(option));
            let mut answer: Vec<String> = picked.map(|option| option.label.clone()).collect();
            if !reply.words.is_empty() {
                answer.push(reply.words);
            }
            if answer.is_empty() {
                let message = format!("question {} has no answer", index + 1);
                return Err(Code::BadInput.error(message, "Pick an option, or answer it in words."));
            }
            answers.push(answer);
        }
        Ok(answers)
    }

    /// Each question followed by its answer, a line to each.
    pub fn summary(&self, replies: &[FormReply]) -> Result<String> {
        let answered = self.0.iter().zip(self.answers(replies)?);
        let lines = answered.map(|(question, answer)| format!("{} {}", question.text, answer.join(", ")));
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    /// The questions as Markdown, for the timeline, the export and the clipboard.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for question in &self.0 {
            text += &format!("{}\n", question.text);
            for FormOption { label, description } in &question.options {
                text += &if description.is_empty() {
                    format!("- {label}\n")
                } else {
                    format!("- {label}: {description}\n")
                };
            }
            text.push('\n');
        }
        text.trim_end().to_owned()
    }
}
