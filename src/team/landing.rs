//! What may be merged, and why a landing is refused.

use std::collections::HashMap;

use super::error::{Code, Error};
use super::review::{Review, ReviewFile};
use crate::text::{first_few, one_line};

/// A refusal names this many files, and counts the rest.
const NAMED_FILES: usize = 5;

/// Why accepted work cannot be merged as things stand. Each has the files that it is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Changed(Vec<String>),
    Uncommitted(Vec<String>),
    /// The branch has changes that no accepted review showed, as from before the work began.
    Unaccepted(Vec<String>),
    /// The author has gone on to other work, and no commit has the accepted code without it.
    Mixed(Vec<String>),
    Conflicts(Vec<String>),
    /// Uncommitted work in the folder where the base branch is checked out.
    WouldOverwrite(String, Vec<String>),
}

impl Refusal {
    fn cause(&self, base: &str) -> String {
        match self {
            Self::Changed(files) => format!("the code has changed since it was accepted ({})", named(files)),
            Self::Uncommitted(files) => format!("the accepted code is not all committed ({})", named(files)),
            Self::Unaccepted(files) => format!("its branch has changes that nobody accepted ({})", named(files)),
            Self::Mixed(files) => format!("no commit has the accepted code without later work ({})", named(files)),
            Self::Conflicts(files) => format!("it conflicts with {base} ({})", named(files)),
            Self::WouldOverwrite(folder, files) => {
                format!("it would overwrite uncommitted work in {folder} ({})", named(files))
            }
        }
    }

    pub fn for_author(&self, review: &Review, base: &str) -> String {
        let step = match self {
            Self::Changed(_) => "Undo those changes, or commit them and hand the work in again.".to_owned(),
            Self::Uncommitted(_) => "Commit it as it is, and tell the person.".to_owned(),
            Self::Unaccepted(_) => {
                "Take off the branch what should not land, and hand the work in again: that round shows all the rest."
                    .to_owned()
            }
            Self::Mixed(_) => "Go on. Commit both, and they land together once the later work is accepted.".to_owned(),
            Self::Conflicts(_) => format!("Merge {base} into your branch, commit, and hand the work in again."),
            Self::WouldOverwrite(..) => "If that work is yours, commit or move it. If not, wait.".to_owned(),
        };
        format!("{} was not landed: {}.\n{step}", review.id, self.cause(base))
    }

    pub fn for_person(&self, review: &Review, base: &str) -> Error {
        let step = match self {
            Self::WouldOverwrite(..) => "Commit or move that work, and land again.".to_owned(),
            _ => format!("{} is told what to do.", review.author),
        };
        Code::WrongState.error(format!("{} was not landed: {}", review.id, self.cause(base)), step)
    }
}

fn named(files: &[String]) -> String {
    one_line(&first_few(files, NAMED_FILES))
}

/// The paths of `on_branch` whose change the `accepted` files, oldest first, do not add up to.
pub fn unaccepted<'a>(on_branch: &[ReviewFile], accepted: impl Iterator<Item = &'a ReviewFile>) -> Vec<String> {
    let mut shown: HashMap<&str, Vec<Step<'_>>> = HashMap::new();
    for step in accepted.flat_map(Step::all_of) {
        shown.entry(step.path).or_default().push(step);
    }
    let is_left = |step: &Step<'_>| !shown.get(step.path).is_some_and(|shown| step.is_made_of(shown));
    on_branch.iter().flat_map(Step::all_of).filter(is_left).map(|step| step.path.to_owned()).collect()
}

/// One path going from one blob to another. `None` is no file.
#[derive(Clone, Copy)]
struct Step<'a> {
    path: &'a str,
    from: Option<&'a str>,
    to: Option<&'a str>,
    mode_change: Option<&'a str>,
}

impl<'a> Step<'a> {
    /// A rename is two, since git may pair files differently from one diff to the next.
    fn all_of(file: &'a ReviewFile) -> Vec<Self> {
        let whole = Self {
            path: &file.path,
            from: file.old_blob.as_deref(),
            to: file.blob.as_deref(),
            mode_change: file.mode_change.as_deref(),
        };
        match &file.old_path {
            Some(old) => vec![Self { path: old, to: None, mode_change: None, ..whole }, Self { from: None, ..whole }],
            None => vec![whole],
        }
    }

    fn is_made_of(&self, steps: &[Self]) -> bool {
        let mut reached = vec![self.from];
        for step in steps {
            if reached.contains(&step.from) {
                reached.push(step.to);
            }
        }
        let has_mode = self.mode_change.is_none() || steps.iter().any(|step| step.mode_change == self.mode_change);
        reached.contains(&self.to) && has_mode
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::team::review::FileKind;

    /// Such as `a.rs 1 2`, `a.rs - 1`, `old.rs>new.rs 1 1` or `a.sh 1 2 +x`.
    fn files(lines: &[&str]) -> Vec<ReviewFile> {
        let file = |line: &&str| {
            let [paths, from, to, ..] = line.split(' ').collect::<Vec<_>>()[..] else { unreachable!() };
            let blob = |blob: &str| (blob != "-").then(|| blob.to_owned());
            ReviewFile {
                path: paths.rsplit('>').next().unwrap().to_owned(),
                old_path: paths.split_once('>').map(|(old, _)| old.to_owned()),
                added: 0,
                removed: 0,
                in_plan: true,
                belongs_to: None,
                kind: FileKind::Text,
                old_blob: blob(from),
                blob: blob(to),
                mode_change: line.ends_with("+x").then(|| "now executable".to_owned()),
            }
        };
        lines.iter().map(file).collect()
    }

    #[test]
    fn a_branch_may_hold_only_what_accepted_reviews_add_up_to() {
        let cases: [(&[&str], &[&str], &[&str]); 10] = [
            (&["a 1 2"], &["a 1 2"], &[]),
            (&["a 1 3"], &["a 1 2", "a 2 3"], &[]),
            (&["a>b 1 1"], &["a 1 -", "b - 1"], &[]),
            (&["a 1 2", "b - 1"], &["a 1 2"], &["b"]),
            (&["a 1 3"], &["a 2 3"], &["a"]),
            (&["a 1 3"], &["a 1 2"], &["a"]),
            (&["a 1 3"], &["a 1 2", "a 1 3"], &[]),
            (&["a 1 1 +x"], &[], &["a"]),
            (&["a 1 2 +x"], &["a 1 2"], &["a"]),
            (&["a 1 2 +x"], &["a 1 2 +x"], &[]),
        ];
        for (on_branch, accepted, left) in cases {
            assert_eq!(unaccepted(&files(on_branch), files(accepted).iter()), left, "{on_branch:?} {accepted:?}");
        }
    }
}
