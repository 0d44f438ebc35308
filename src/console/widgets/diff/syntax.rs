//! Reads a patch's lines with a grammar, and gives their parts the theme's roles.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::{LineKind, Patch};
use crate::console::theme::Role;
use crate::text::clip_bytes;

/// A longer line stays plain, since some grammars take time by the square of it.
const LONGEST_LINE: usize = 1000;

/// A scope takes the role of the first of these that it starts with. One that is not listed takes that of the scope around it.
const ROLES: &[(&str, Option<Role>)] = &[
    ("comment", Some(Role::Comment)),
    ("string", Some(Role::String)),
    ("markup.raw.inline", Some(Role::String)),
    ("meta.interpolation", None),
    ("meta.template.expression", None),
    ("constant.other", None),
    ("constant", Some(Role::Constant)),
    ("variable.language", Some(Role::Constant)),
    ("keyword.operator.word", Some(Role::Keyword)),
    ("keyword.operator.logical.python", Some(Role::Keyword)),
    ("keyword.operator.expression", Some(Role::Keyword)),
    ("keyword.operator.new", Some(Role::Keyword)),
    ("keyword.operator", None),
    ("keyword", Some(Role::Keyword)),
    ("storage", Some(Role::Keyword)),
    ("markup.heading", Some(Role::Keyword)),
    ("entity.name.function", Some(Role::Function)),
    ("variable.function", Some(Role::Function)),
    ("variable.annotation", Some(Role::Function)),
    ("support.function", Some(Role::Function)),
    ("support.macro", Some(Role::Function)),
    ("entity.name.section", Some(Role::Keyword)),
    ("entity", Some(Role::Type)),
    ("support.type", Some(Role::Type)),
    ("support.class", Some(Role::Type)),
];

pub struct Syntaxes {
    set: SyntaxSet,
    roles: Vec<(Scope, Option<Role>)>,
}

impl Syntaxes {
    pub fn load() -> Self {
        let roles = ROLES.iter().filter_map(|&(name, role)| Some((Scope::new(name).ok()?, role))).collect();
        Self { set: two_face::syntax::extra_newlines(), roles }
    }

    fn find(&self, patch: &Patch) -> Option<&SyntaxReference> {
        let path = Path::new(&patch.language);
        let mut names = [path.file_name(), path.extension()].into_iter().flatten().filter_map(|name| name.to_str());
        let by_first_line = || self.set.find_syntax_by_first_line(clip_bytes(&patch.lines.first()?.text, LONGEST_LINE));
        names.find_map(|name| self.set.find_syntax_by_token(name)).or_else(by_first_line)
    }

    fn role(&self, scopes: &ScopeStack) -> Option<Role> {
        let listed = |scope: &Scope| self.roles.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        scopes.as_slice().iter().rev().find_map(listed)?.1
    }
}

/// The roles in a patch's first lines.
#[derive(Clone, Debug, Default)]
pub struct Colours {
    tokens: Vec<(Range<u16>, Role)>,
    /// Where each line's tokens end.
    ends: Vec<usize>,
}

impl Colours {
    pub const fn line_count(&self) -> usize {
        self.ends.len()
    }

    /// Bytes of the line as it is shown.
    pub fn of(&self, line: usize) -> impl Iterator<Item = (Range<usize>, Role)> {
        let start = line.checked_sub(1).and_then(|above| self.ends.get(above)).copied().unwrap_or(0);
        let tokens = self.ends.get(line).map_or(&[][..], |end| &self.tokens[start..*end]);
        tokens.iter().map(|(bytes, role)| (bytes.start.into()..bytes.end.into(), *role))
    }
}

/// Goes through a patch from its start, since what a line means depends on all above it.
pub struct Highlighter {
    patch: Arc<Patch>,
    pub colours: Colours,
    /// `None` in a language that is not known.
    new: Option<Parser>,
    /// Only while the old text is in another state than the new, which saves reading kept lines twice.
    old: Option<Parser>,
}

impl Highlighter {
    pub fn new(patch: Arc<Patch>, syntaxes: &Syntaxes) -> Self {
        let new =
            syntaxes.find(&patch).map(|syntax| Parser { state: ParseState::new(syntax), scopes: ScopeStack::new() });
        Self { patch, colours: Colours::default(), new, old: None }
    }

    /// Colours one more line, and says whether there was one.
    pub fn advance(&mut self, syntaxes: &Syntaxes) -> bool {
        let (Some(line), Some(new)) = (self.patch.lines.get(self.colours.line_count()), &mut self.new) else {
            return false;
        };
        if line.kind.is_changed() {
            self.old.get_or_insert_with(|| new.clone());
        }
        let tokens = match (line.kind, &mut self.old) {
            (LineKind::Removed { .. }, Some(old)) => old.read(line.shown(), syntaxes),
            (LineKind::Kept { .. }, Some(old)) => {
                old.read(line.shown(), syntaxes);
                let tokens = new.read(line.shown(), syntaxes);
                self.old.take_if(|old| old == new);
                tokens
            }
            _ => new.read(line.shown(), syntaxes),
        };
        self.colours.tokens.extend(tokens);
        self.colours.ends.push(self.colours.tokens.len());
        true
    }
}

#[derive(Clone, PartialEq)]
struct Parser {
    state: ParseState,
    scopes: ScopeStack,
}

impl Parser {
    /// A line that the grammar fails on stays plain.
    fn read(&mut self, line: &str, syntaxes: &Syntaxes) -> Vec<(Range<u16>, Role)> {
        if line.len() > LONGEST_LINE {
            return Vec::new();
        }
        let steps = self.state.parse_line(&format!("{line}\n"), &syntaxes.set).unwrap_or_default();
        let mut tokens: Vec<(Range<u16>, Role)> = Vec::new();
        let mut start = 0;
        for (end, step) in steps.iter().map(|(at, step)| (*at, Some(step))).chain([(line.len(), None)]) {
            let end = u16::try_from(end.min(line.len())).unwrap_or(start);
            match (
                Some(&self.scopes).filter(|_| start < end).and_then(|scopes| syntaxes.role(scopes)),
                tokens.last_mut(),
            ) {
                (Some(role), Some((bytes, last))) if *last == role && bytes.end == start => bytes.end = end,
                (Some(role), _) => tokens.push((start..end, role)),
                (None, _) => {}
            }
            start = end;
            if step.is_some_and(|step| self.scopes.apply(step).is_err()) {
                return Vec::new();
            }
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::widgets::diff::Arrangement;

    #[test]
    fn each_side_is_read_from_its_own_start() {
        let syntaxes = Syntaxes::load();
        let long = format!("+{}\n+1", "x".repeat(100_000));
        for (language, hunk, last_line) in [
            (
                "src/a.rs",
                "+fn total() -> u8 { 7 } // why",
                "keyword:fn function:total keyword:u8 constant:7 comment:// why",
            ),
            ("a.py", " x = \"\"\"\n doc\n+if 認証", "string:if 認証"),
            ("a.py", "+\"\"\"\n a\n-if b: pass", "keyword:if keyword:pass"),
            ("a.ts", "-/*\n a\n+const s = 'x'", "keyword:const string:'x'"),
            ("python", "+\treturn", "keyword:return"),
            ("bin/run", " #!/bin/sh\n+# note", "comment:# note"),
            ("a.js", &long, "constant:1"),
            ("a.unknown", "+fn 1", ""),
        ] {
            let patch = Arc::new(Patch::parse(language, hunk, Arrangement::default()));
            let mut highlighter = Highlighter::new(Arc::clone(&patch), &syntaxes);
            while highlighter.advance(&syntaxes) {}
            let last = patch.lines.len() - 1;
            let tokens = highlighter
                .colours
                .of(last)
                .map(|(bytes, role)| format!("{role}:{}", &patch.lines[last].shown()[bytes]));
            assert_eq!(Vec::from_iter(tokens).join(" ").replace("syntax-", ""), last_line, "{language}");
        }
    }
}
