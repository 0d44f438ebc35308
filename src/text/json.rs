//! Parses a host's JSON within a bounded amount of memory. A parsed value takes some 70 bytes, however short its
//! text, so a tool's output of a million numbers would take far more than its size.

use std::cell::Cell;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::mend_surrogates;

const MOST_VALUES: usize = 100_000;
/// The outer fields say who calls and which file is edited. This many are kept even when they come after the rest.
const SPARE_FIELDS: usize = 1000;
/// The input itself, and a tool's arguments.
const OUTER_LEVELS: usize = 2;

/// The value, and whether it is whole.
pub fn parse_bounded(json: &[u8]) -> serde_json::Result<(Value, bool)> {
    let json = mend_surrogates(json);
    let count = Cell::new(0);
    let mut parser = serde_json::Deserializer::from_slice(&json);
    let value = Bounded { count: &count, depth: 0 }.deserialize(&mut parser)?;
    parser.end()?;
    Ok((value, count.get() < MOST_VALUES))
}

#[derive(Clone, Copy)]
struct Bounded<'a> {
    count: &'a Cell<usize>,
    depth: usize,
}

impl Bounded<'_> {
    const fn inner(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.count.set(self.count.get() + 1);
        parser.deserialize_any(self)
    }
}

macro_rules! keep_as_they_are {
    ($($visit:ident: $type:ty),+) => {$(
        fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )+};
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON")
    }

    keep_as_they_are!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while self.count.get() < MOST_VALUES {
            let Some(item) = items.next_element_seed(self.inner())? else { return Ok(kept.into()) };
            kept.push(item);
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let most = if self.depth < OUTER_LEVELS { MOST_VALUES + SPARE_FIELDS } else { MOST_VALUES };
        let mut kept = Map::new();
        while let Some(name) = fields.next_key()? {
            if self.count.get() < most {
                kept.insert(name, fields.next_value_seed(self.inner())?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(kept.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ordinary_input_is_whole_and_a_flood_leaves_the_outer_fields() {
        let parse = |value: &Value| parse_bounded(value.to_string().as_bytes()).unwrap();
        let ordinary = json!({"a": [1, -2, 0.5, true, null, "\n", {}], "b": {"c": {"d": []}}});
        assert_eq!(parse(&ordinary), (ordinary, true));

        let (flood, is_whole) = parse(&json!({"output": vec![0; 2 * MOST_VALUES], "input": {"path": "a.rs"}}));
        assert!(!is_whole && flood["output"].as_array().unwrap().len() < MOST_VALUES);
        assert_eq!(flood["input"]["path"], "a.rs");
    }
}
