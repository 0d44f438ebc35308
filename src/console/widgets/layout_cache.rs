//! Lays out long texts, and remembers the result for as long as it stays on screen.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{Row, hang, markdown};
use crate::console::theme::{Role, Theme};
use crate::text::defuse;

const CONTEXT_LINES: usize = 3;
/// Past this, a coarser diff will do.
const DIFF_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct LayoutCache {
    this_frame: HashMap<u64, Rc<[Row]>>,
    last_frame: HashMap<u64, Rc<[Row]>>,
    hasher: std::hash::RandomState,
}

impl LayoutCache {
    pub fn next_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    pub fn markdown(&mut self, text: &str, cells: usize, theme: &Theme) -> Rc<[Row]> {
        self.cached((text, cells, theme), || {
            // A bare carriage return would end a line for the parser, and should show instead.
            markdown::render(&defuse(&text.replace("\r\n", "\n")), cells, theme)
        })
    }

    /// The changes from `old` to `new`, line by line.
    pub fn diff(&mut self, old: &str, new: &str, cells: usize, theme: &Theme) -> Rc<[Row]> {
        self.cached((old, new, cells, theme), || {
            let [old, new] = [old, new].map(|text| format!("{}\n", defuse(text.trim_end())));
            let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&old, &new);
            let mut rows = Vec::new();
            for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
                if index > 0 {
                    rows.push(vec![theme.span(Role::Dim, "…")]);
                }
                for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                    let (role, mark) = match change.tag() {
                        ChangeTag::Insert => (Role::Added, "+ "),
                        ChangeTag::Delete => (Role::Removed, "- "),
                        ChangeTag::Equal => (Role::Dim, "  "),
                    };
                    let mark = [theme.span(role, mark)];
                    rows.extend(hang(&mark, &mark, &[theme.span(role, change.value().trim_end())], cells));
                }
            }
            rows
        })
    }

    fn cached(&mut self, inputs: impl Hash, lay_out: impl FnOnce() -> Vec<Row>) -> Rc<[Row]> {
        let key = self.hasher.hash_one(inputs);
        let rows = self
            .this_frame
            .entry(key)
            .or_insert_with(|| self.last_frame.remove(&key).unwrap_or_else(|| lay_out().into()));
        Rc::clone(rows)
    }
}
