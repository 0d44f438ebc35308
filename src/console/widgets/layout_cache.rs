//! Lays out long texts, and remembers the result for as long as it stays on screen.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::diff::{Folds, Layout, Patch};
use super::line::{Line, source_lines};
use super::markdown;
use crate::console::theme::Theme;
use crate::text::reveal;

#[derive(Default)]
pub struct LayoutCache {
    this_frame: HashMap<u64, Rc<[Line]>>,
    last_frame: HashMap<u64, Rc<[Line]>>,
    hasher: std::hash::RandomState,
}

impl LayoutCache {
    pub fn next_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    pub fn markdown(&mut self, text: &str, cells: usize, theme: &Theme) -> Rc<[Line]> {
        self.cached(("markdown", text, cells, theme), || markdown::render(&visible(text), cells, theme))
    }

    /// The text as it was typed.
    pub fn source(&mut self, text: &str, cells: usize, theme: &Theme) -> Rc<[Line]> {
        self.cached(("source", text, cells, theme), || {
            source_lines(&Vec::from_iter(visible(text).lines()), 0, cells, theme)
        })
    }

    /// The changes from `old` to `new`, among the lines that stayed.
    pub fn revision(&mut self, old: &str, new: &str, folds: &Folds, cells: usize, theme: &Theme) -> Rc<[Line]> {
        self.cached(("revision", old, new, folds, cells, theme), || {
            let patch = &Patch::between("markdown", &visible(old), &visible(new)).into();
            Layout { patch, folds, is_prose: true, cells, theme }.lines()
        })
    }

    pub fn file(&mut self, patch: &Arc<Patch>, folds: &Folds, cells: usize, theme: &Theme) -> Rc<[Line]> {
        let layout = Layout { patch, folds, is_prose: false, cells, theme };
        self.cached(("file", patch.fingerprint, folds, cells, theme), || layout.lines())
    }

    /// `inputs` is all that the layout depends on.
    fn cached(&mut self, inputs: impl Hash, lay_out: impl FnOnce() -> Vec<Line>) -> Rc<[Line]> {
        let key = self.hasher.hash_one(inputs);
        let rows = self
            .this_frame
            .entry(key)
            .or_insert_with(|| self.last_frame.remove(&key).unwrap_or_else(|| lay_out().into()));
        Rc::clone(rows)
    }
}

/// A bare carriage return would end a line for the parser, and should show instead.
fn visible(text: &str) -> String {
    reveal(&text.replace("\r\n", "\n")).into_owned()
}
