//! A tool's arguments, described once: for the schema that clients get, and for checking calls.
//!
//! Every agent pays for the schemas in every request, so they are smaller than derived ones.

use std::str::FromStr;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::agent::waiting::DEFAULT_TIMEOUT;
use crate::team::error::{Code, Error, Result};

/// Hosts give up on a call after a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(55);

pub enum Shape {
    Text,
    Number,
    Flag,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    Object(&'static [Argument]),
}

pub const TEXTS: Shape = Shape::List(&Shape::Text);

pub struct Argument {
    name: &'static str,
    shape: Shape,
    help: &'static str,
    required: bool,
}

pub const fn required(name: &'static str, shape: Shape, help: &'static str) -> Argument {
    Argument { name, shape, help, required: true }
}

pub const fn optional(name: &'static str, shape: Shape, help: &'static str) -> Argument {
    Argument { name, shape, help, required: false }
}

pub fn object(arguments: &[Argument]) -> Map<String, Value> {
    let described = arguments.iter().map(|argument| {
        let mut schema = argument.shape.schema();
        if !argument.help.is_empty() {
            schema["description"] = argument.help.into();
        }
        (argument.name.to_owned(), schema)
    });
    let required: Vec<&str> =
        arguments.iter().filter(|argument| argument.required).map(|argument| argument.name).collect();
    let required = (!required.is_empty()).then(|| ("required", required.into()));
    let fields =
        [("type", "object".into()), ("properties", Value::Object(described.collect()))].into_iter().chain(required);
    fields.map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Shape {
    fn schema(&self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Number => json!({"type": "number"}),
            Self::Flag => json!({"type": "boolean"}),
            Self::OneOf(words) => json!({"type": "string", "enum": words}),
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            Self::Object(arguments) => object(arguments).into(),
        }
    }

    /// Forgives what models often do and can mean only one thing: `41` for `"41"`, or one item for a list.
    fn fit(&self, name: &str, value: Value) -> Result<Value> {
        Ok(match (self, value) {
            (Self::Text, Value::Number(number)) => number.to_string().into(),
            (Self::OneOf(words), Value::String(word)) if !words.contains(&word.as_str()) => {
                return Err(Error::not_one_of(&word, words));
            }
            (Self::Text | Self::OneOf(_), value @ Value::String(_))
            | (Self::Number, value @ Value::Number(_))
            | (Self::Flag, value @ Value::Bool(_)) => value,
            (Self::List(item), Value::Array(items)) => {
                items.into_iter().map(|each| item.fit(name, each)).collect::<Result<_>>()?
            }
            (Self::List(item), one) => vec![item.fit(name, one)?].into(),
            (Self::Object(arguments), Value::Object(fields)) => Arguments::check(arguments, fields)?.0.into(),
            _ => return Err(bad(format!("{name} has to be of type {}", self.schema()["type"]))),
        })
    }
}

/// Arguments that fit their tool's description.
#[derive(Default)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// An unknown argument is refused: an ignored `to` would make a private message a broadcast.
    pub fn check(expected: &[Argument], given: Map<String, Value>) -> Result<Self> {
        let mut fitted = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let argument = expected.iter().find(|argument| argument.name == name).ok_or_else(|| {
                let known: Vec<&str> = expected.iter().map(|argument| argument.name).collect();
                bad(format!("there is no argument {name}; there are: {}", known.join(", ")))
            })?;
            fitted.insert(name, argument.shape.fit(argument.name, value)?);
        }
        let absent = expected.iter().find(|argument| argument.required && !fitted.contains_key(argument.name));
        absent.map_or(Ok(Self(fitted)), |argument| Err(missing(argument.name)))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.0.get(name)?.as_str().map(str::to_owned)
    }

    pub fn needed(&self, name: &str) -> Result<String> {
        self.text(name).ok_or_else(|| missing(name))
    }

    pub fn texts(&self, name: &str) -> Option<Vec<String>> {
        self.get(name).ok()?
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    /// An id or a word.
    pub fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse()).transpose()
    }

    pub fn parsed_needed<T: FromStr<Err = Error>>(&self, name: &str) -> Result<T> {
        self.needed(name)?.parse()
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.0.get(name).map(|value| T::deserialize(value).map_err(|cause| bad(format!("{name}: {cause}")))).transpose()
    }

    pub fn nested(&self, name: &str) -> Option<Self> {
        self.get(name).ok()?.map(Self)
    }

    pub fn timeout(&self) -> Result<Duration> {
        let Some(seconds) = self.get::<f64>("timeout")? else { return Ok(DEFAULT_TIMEOUT) };
        Duration::try_from_secs_f64(seconds.min(LONGEST_WAIT.as_secs_f64()))
            .map_err(|_| bad("timeout has to be 0 or more".into()))
    }
}

fn missing(name: &str) -> Error {
    bad(format!("{name} is missing"))
}

fn bad(message: String) -> Error {
    Code::BadInput.error(message, "Correct the arguments and call it again.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_cut_to_what_hosts_allow() {
        let timeout = |seconds: Value| Arguments([("timeout".to_owned(), seconds)].into_iter().collect()).timeout();
        assert_eq!(timeout(json!(600)), Ok(Duration::from_secs(55)));
        assert!(timeout(json!(-1)).is_err());
    }
}
