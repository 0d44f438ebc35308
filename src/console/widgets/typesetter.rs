//! Lays out long texts, and remembers the result for as long as it stays on screen.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use super::{Row, hang};
use crate::console::theme::{Role, Theme};

#[derive(Default)]
pub struct Typesetter {
    this_frame: HashMap<u64, Rc<[Row]>>,
    last_frame: HashMap<u64, Rc<[Row]>>,
    hasher: std::hash::RandomState,
}

impl Typesetter {
    pub fn next_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    pub fn prose(&mut self, text: &str, cells: usize, theme: &Theme) -> Rc<[Row]> {
        self.remembered((text, cells, theme), || {
            let lines = text.trim_end().lines().map(|line| theme.ink(Role::Text, line.replace('\t', "    ")));
            lines.flat_map(|line| hang(&[], &[], &[line], cells)).collect()
        })
    }

    fn remembered(&mut self, inputs: impl Hash, lay_out: impl FnOnce() -> Vec<Row>) -> Rc<[Row]> {
        let key = self.hasher.hash_one(inputs);
        let rows = self
            .this_frame
            .entry(key)
            .or_insert_with(|| self.last_frame.remove(&key).unwrap_or_else(|| lay_out().into()));
        Rc::clone(rows)
    }
}
