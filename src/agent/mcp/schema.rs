//! A tool's arguments as clients see them, and the check of a call against that.
//!
//! Every agent pays for the schemas in every request, and several hosts refuse `oneOf` and lists of
//! types. So a derived schema is cut down to a [`Shape`], where an enum of actions is one flat object.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::agent::commands::operation::{Tool, bad_arguments};
use crate::team::error::{Error, Result};

enum Shape {
    Text,
    Number,
    Flag,
    OneOf(Vec<String>),
    List(Box<Shape>),
    Object(Arguments),
}

struct Argument {
    name: String,
    shape: Shape,
    help: Option<String>,
    required: bool,
}

pub struct Arguments(Vec<Argument>);

impl Arguments {
    pub fn of(tool: &Tool) -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Self::read((tool.schema)(&mut settings.into_generator()).as_value())
    }

    fn read(schema: &Value) -> Self {
        let mut actions = items(&schema["oneOf"]).iter().map(Self::read);
        let mut arguments = actions.next().unwrap_or(Self(Vec::new()));
        for action in actions {
            arguments.merge(action);
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            arguments.0.push(Argument {
                name: name.clone(),
                shape: Shape::read(property),
                help: property["description"].as_str().map(str::to_owned),
                required: items(&schema["required"]).iter().any(|required| required == name),
            });
        }
        arguments
    }

    /// Adds another action's arguments. Only what every action needs stays required.
    fn merge(&mut self, other: Self) {
        for argument in &mut self.0 {
            argument.required &= other.0.iter().any(|theirs| theirs.name == argument.name && theirs.required);
        }
        for theirs in other.0 {
            let Some(ours) = self.0.iter_mut().find(|ours| ours.name == theirs.name) else {
                self.0.push(Argument { required: false, ..theirs });
                continue;
            };
            ours.help = ours.help.take().or(theirs.help);
            if let (Shape::OneOf(words), Shape::OneOf(mut more)) = (&mut ours.shape, theirs.shape) {
                more.retain(|word| !words.contains(word));
                words.append(&mut more);
            }
        }
    }

    pub fn schema(&self) -> Map<String, Value> {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for argument in &self.0 {
            let mut schema = argument.shape.schema();
            if let Some(help) = &argument.help {
                schema["description"] = help.as_str().into();
            }
            properties.insert(argument.name.clone(), schema);
            if argument.required {
                required.push(argument.name.as_str());
            }
        }
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties.into());
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }

    /// An unknown argument is refused: an ignored `to` would make a private message a broadcast.
    pub fn fit(&self, given: Map<String, Value>) -> Result<Value> {
        let mut fitted = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(argument) = self.0.iter().find(|argument| argument.name == name) else {
                let known: Vec<&str> = self.0.iter().map(|argument| argument.name.as_str()).collect();
                return Err(bad_arguments(format!("there is no argument {name}; there are: {}", known.join(", "))));
            };
            fitted.insert(name, argument.shape.fit(&argument.name, value)?);
        }
        match self.0.iter().find(|argument| argument.required && !fitted.contains_key(&argument.name)) {
            Some(absent) => Err(bad_arguments(format!("{} is missing", absent.name))),
            None => Ok(fitted.into()),
        }
    }
}

impl Shape {
    fn read(schema: &Value) -> Self {
        let words = items(&schema["enum"]).iter().chain([&schema["const"]]);
        let words: Vec<String> = words.filter_map(Value::as_str).map(str::to_owned).collect();
        if !words.is_empty() {
            return Self::OneOf(words);
        }
        // An optional argument's type is a list of its own type and "null".
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("integer" | "number") => Self::Number,
            Some("boolean") => Self::Flag,
            Some("array") => Self::List(Box::new(Self::read(&schema["items"]))),
            Some("object") => Self::Object(Arguments::read(schema)),
            _ => Self::Text,
        }
    }

    fn schema(&self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Number => json!({"type": "number"}),
            Self::Flag => json!({"type": "boolean"}),
            Self::OneOf(words) => json!({"type": "string", "enum": words}),
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            Self::Object(arguments) => arguments.schema().into(),
        }
    }

    /// Forgives what models often do and can mean only one thing: `41` for `"41"`, or one item for a list.
    fn fit(&self, name: &str, value: Value) -> Result<Value> {
        Ok(match (self, value) {
            (Self::Text, Value::Number(number)) => number.to_string().into(),
            (Self::OneOf(words), Value::String(word)) if !words.contains(&word) => {
                return Err(Error::not_one_of(&word, &words.iter().map(String::as_str).collect::<Vec<_>>()));
            }
            (Self::Text | Self::OneOf(_), value @ Value::String(_))
            | (Self::Number, value @ Value::Number(_))
            | (Self::Flag, value @ Value::Bool(_)) => value,
            (Self::List(item), Value::Array(items)) => {
                items.into_iter().map(|each| item.fit(name, each)).collect::<Result<_>>()?
            }
            (Self::List(item), one) => vec![item.fit(name, one)?].into(),
            (Self::Object(arguments), Value::Object(fields)) => arguments.fit(fields)?,
            _ => return Err(bad_arguments(format!("{name} has to be of type {}", self.schema()["type"]))),
        })
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
