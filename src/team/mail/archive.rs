//! A message as a line of an export, read back for an import.

use serde::Deserialize;

use super::message::Kind;
use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::team::members::name::{self, Reserved};
use crate::team::time::Time;
use crate::text::{clip_bytes, truncate};

/// JSON may spend six bytes on each byte of a text.
pub const LINE_BYTES: usize = 16 * limits::BODY_BYTES;
/// Larger ids would not survive a JSON parser that reads numbers as floats.
const MAX_ID: i64 = 1 << 52;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a JSON object")]
pub struct Archived {
    pub id: Option<i64>,
    pub kind: Option<Kind>,
    pub from: String,
    #[serde(default)]
    pub to: Vec<String>,
    pub text: String,
    pub at: Time,
    pub reply_to: Option<i64>,
}

impl Archived {
    pub fn parse(line: &str) -> Result<Self> {
        let bad = |what: String| Code::BadInput.error(what, "Each line is a message as an export has it.");
        let mut message: Self = serde_json::from_str(line).map_err(|cause| {
            // serde's line number is always 1, since it is given one line at a time.
            let cause = cause.to_string();
            let what = cause.rsplit_once(" at line").map_or(cause.as_str(), |(what, _)| what);
            bad(truncate(what, 200).into())
        })?;
        // What telepathy adds around a plan or a question may take it past the limit.
        let is_framed =
            message.kind.is_some_and(|kind| kind != Kind::Chat) && message.text.len() <= 2 * limits::BODY_BYTES;
        let checked = if is_framed { clip_bytes(&message.text, limits::BODY_BYTES) } else { &message.text };
        limits::body("the text", checked)?;
        if message.id.is_some_and(|id| !(1..=MAX_ID).contains(&id)) {
            return Err(bad(format!("the id is not between 1 and {MAX_ID}")));
        }
        if message.to.iter().any(|name| name::reserved(name) == Some(Reserved::Everyone)) {
            message.to.clear();
        }
        for name in message.to.iter().chain([&message.from]) {
            if !matches!(name::reserved(name), Some(Reserved::Person | Reserved::Telepathy)) {
                name::check(name)?;
            }
        }
        Ok(message)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{Strategy, any, prop, prop_assert, prop_assert_eq, prop_oneof, proptest};

    use super::Archived;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn a_line_is_a_valid_message_or_refused_as_input(
            fields in prop::collection::vec(
                (
                    prop::sample::select(vec!["id", "kind", "from", "to", "text", "at", "replyTo", "other"]),
                    prop_oneof![
                        prop::sample::select(vec!["-1", "7", "1e99", "null", r#"["all","a b"]"#, r#""leader""#, r#""\u0000""#])
                            .prop_map(str::to_owned),
                        any::<String>().prop_map(|text| serde_json::json!(text).to_string()),
                    ],
                ),
                0..3,
            ),
            cut in prop::option::weighted(0.2, 0..80usize),
        ) {
            let mut object = serde_json::json!({"from": "mika", "text": "hi", "at": "2026-12-25T09:00:00Z"});
            for (name, value) in fields {
                object[name] = serde_json::from_str(&value).unwrap();
            }
            let line = object.to_string();
            match Archived::parse(crate::text::clip_bytes(&line, cut.unwrap_or(usize::MAX))) {
                Ok(message) => prop_assert!(!message.from.contains(' ') && !message.text.trim().is_empty()),
                Err(error) => prop_assert_eq!(error.code.exit(), 2),
            }
        }
    }
}
