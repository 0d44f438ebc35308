//! Whether an acceptance stands for a round that only resolves a conflict. It does if the conflicts were all in prose,
//! both sides only added lines there, and both blocks are kept. Anything in doubt goes to the person.

use std::path::Path;

use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, EarlierRound, FileKind, Review, ReviewFile};

const PROSE_EXTENSIONS: [&str; 3] = ["md", "markdown", "rst"];
const CHANGELOG_NAMES: [&str; 6] = ["changelog", "changes", "history", "news", "release-notes", "release_notes"];

/// `changes` are to be the next round of `review`.
pub(super) fn carries_over(mailbox: &Mailbox, review: &Review, changes: &Changes) -> Result<bool> {
    let Some(accepted) = mailbox.accepted_before_conflict(review.id)? else { return Ok(false) };
    // Nothing is pushed that the person has not seen.
    if mailbox.goes_by_pull_request(review.attempt)? {
        return Ok(false);
    }
    let is_dirty_submodule = |file: &ReviewFile| file.kind == FileKind::Submodule && file.blob == file.old_blob;
    let is_all_in_the_tree = changes.unshown.is_empty() && !changes.files.iter().any(is_dirty_submodule);
    if !is_all_in_the_tree || !changes.needs_landing || changes.base_branch != review.changes.base_branch {
        return Ok(false);
    }
    // With no work tree, since attributes in the author's could make a conflict in code merge cleanly.
    let repo = Repo::open(Path::new(&changes.checkout.repository)).with_store(mailbox.objects());
    // If git cannot tell, as when the accepted round's snapshot is gone, the work is still handed in.
    Ok(only_keeps_both_sides(&repo, &accepted, &changes.start, &changes.tree).unwrap_or(false))
}

fn only_keeps_both_sides(repo: &Repo, accepted: &EarlierRound, start: &Oid, tree: &Oid) -> Result<bool> {
    let conflicts = repo.merge_trees(&accepted.start, start, &accepted.tree)?.conflicts;
    if conflicts.is_empty() || !conflicts.iter().all(|path| is_prose(path)) {
        return Ok(false);
    }
    for path in &conflicts {
        let versions = repo.versions_of(path, [&accepted.start, start, &accepted.tree, tree])?;
        let Some([base, ours, theirs, resolved]) = versions else { return Ok(false) };
        if !repo.unions(&base, &ours, &theirs)?.iter().any(|union| adds_only_blank_lines(union, &resolved)) {
            return Ok(false);
        }
    }
    // The rest is merged on its own, since a conflict may name no file.
    let files = repo.changed_files(&accepted.start, &accepted.tree)?;
    let conflicting = files.iter().filter(|file| conflicts.contains(&file.path));
    let rest = repo.with_files_of(&accepted.tree, &accepted.start, conflicting.flat_map(ReviewFile::paths))?;
    let Some(expected) = repo.apply(&accepted.start, &rest, start)? else { return Ok(false) };
    Ok(repo.differing_paths(&expected, tree)?.iter().all(|path| conflicts.contains(path)))
}

/// In code, two blocks that are each right can be wrong together, as two functions of one name are.
fn is_prose(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    PROSE_EXTENSIONS.contains(&extension) || (extension == "txt" && CHANGELOG_NAMES.contains(&stem))
}

fn adds_only_blank_lines(from: &[u8], to: &[u8]) -> bool {
    let is_newline = |byte: &u8| *byte == b'\n';
    let mut wanted = from.split_inclusive(is_newline).peekable();
    let is_allowed = |line: &[u8]| wanted.next_if_eq(&line).is_some() || matches!(line, b"\n" | b"\r\n");
    to.split_inclusive(is_newline).all(is_allowed) && wanted.next().is_none()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A file as the work began on it, as the base has it now, as it was accepted, and as it is handed in again. Each
    /// `/` ends a line, and an empty text is no file.
    type Versions<'a> = (&'a str, [&'a str; 4]);

    const LOG: Versions = ("CHANGELOG.md", ["old/", "base/old/", "work/old/", "base/work/old/"]);

    fn carries(files: &[Versions]) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let mailbox = tempfile::tempdir().unwrap();
        let root = folder.path().join("repo");
        let repo = Repo::init(&root, "main").unwrap().with_store(folder.path().join("store"));
        let [old_start, start, old_tree, tree] = [0, 1, 2, 3].map(|version| {
            for (path, versions) in files {
                let path = root.join(path);
                let _ = fs::remove_file(&path);
                if !versions[version].is_empty() {
                    fs::create_dir_all(path.parent().unwrap()).unwrap();
                    fs::write(path, versions[version].replace('/', "\n")).unwrap();
                }
            }
            repo.snapshot(mailbox.path()).unwrap().tree
        });
        let accepted = EarlierRound { number: 1, start: old_start, tree: old_tree, feedback: None };
        only_keeps_both_sides(&repo, &accepted, &start, &tree).unwrap()
    }

    #[test]
    fn prose_is_known_by_its_name() {
        for path in ["CHANGELOG", "debian/changelog", "CHANGES.txt", "NEWS", "docs/手順.md", "a.b/Guide.RST"] {
            assert!(is_prose(path), "{path}");
        }
        for path in ["changelog.py", "CHANGELOG.json", "news/Makefile", "requirements.txt", "page.mdx", "a.md/b", "md"]
        {
            assert!(!is_prose(path), "{path}");
        }
    }

    #[test]
    fn both_blocks_have_to_be_kept_as_they_were() {
        let added = |resolved| ["top/end/", "top/a/b/end/", "top/x/y/end/", resolved];
        let headed = |resolved| ["top/", "top/New/a/", "top/New/x/", resolved];
        let underlined = format!("{}/", "=".repeat(41));
        for (case, versions, expected) in [
            ("the base's first", added("top/a/b/x/y/end/"), true),
            ("the author's first", added("top/x/y/a/b/end/"), true),
            ("a blank line between", added("top/a/b//x/y/end/"), true),
            ("a shared heading once", headed("top/New/a/x/"), true),
            ("a shared heading twice", headed("top/New/a/New/x/"), true),
            ("CRLF", ["t\r/", "t\r/a\r/", "t\r/x\r/", "t\r/a\r/\r/x\r/"], true),
            ("an edit elsewhere", ["1/2/3/", "one/2/3/a/", "1/2/3/x/", "one/2/3/a/x/"], true),
            ("that edit undone", ["1/2/3/", "one/2/3/a/", "1/2/3/x/", "1/2/3/a/x/"], false),
            ("the base's block dropped", added("top/x/y/end/"), false),
            ("the author's block dropped", added("top/a/b/end/"), false),
            ("the end dropped", added("top/a/b/x/y/"), false),
            ("reordered", added("top/b/a/x/y/end/"), false),
            ("interleaved", added("top/a/x/b/y/end/"), false),
            ("a new line", added("top/a/b/x/y/z/end/"), false),
            ("indented", added("top/a/b/ x/y/end/"), false),
            ("markers left", added("top/<<<<<<< a/a/b/=======/x/y/>>>>>>> b/end/"), false),
            ("a blank line removed", ["t//e/", "t//a/e/", "t//x/e/", "t/a/x/e/"], false),
            ("one line changed by both", ["limit=1/", "limit=3/", "limit=2/", "limit=3/limit=2/"], false),
            ("a line that the base deleted", ["t/old/", "t/", "t/old/x/", "t/old/x/"], false),
            ("a line like a marker changed by both", [&underlined, "a/", "x/", "a/x/"], false),
            ("added by both", ["", "a/", "x/", "a/x/"], false),
            ("deleted by the base", ["t/", "", "t/x/", "t/x/"], false),
            ("deleted by the repair", added(""), false),
            ("binary", ["\0/", "\0/a/", "\0/x/", "\0/a/x/"], false),
            ("no conflict", ["t/", "t/", "t/x/", "t/x/"], false),
        ] {
            assert_eq!(carries(&[("notes.md", versions)]), expected, "{case}");
        }
    }

    #[test]
    fn the_other_files_have_to_be_as_git_merges_them() {
        let guarded = ["top/", "top/@guard/def a/", "top/@guard/def b/", "top/@guard/def a/def b/"];
        let split_folder: &[Versions] = &[
            ("lib/x", ["x/", "", "x/", ""]),
            ("lib/y", ["y/", "", "y/", ""]),
            ("left/x", ["", "x/", "", "x/"]),
            ("right/y", ["", "y/", "", "y/"]),
            ("lib/z", ["", "", "z/", "z/"]),
        ];
        let cases: [(&str, &[Versions], bool); 8] = [
            ("merged code", &[("a.py", ["1/2/3/", "one/2/3/", "1/2/three/", "one/2/three/"])], true),
            ("more prose", &[("docs/[a] 手順.rst", LOG.1)], true),
            ("edited code", &[("a.py", ["1/", "1/", "2/", "3/"])], false),
            ("edited prose", &[("README.md", ["1/", "1/", "1/", "1/2/"])], false),
            ("a new file", &[("b.py", ["", "", "", "1/"])], false),
            ("the base's change undone", &[("a.py", ["1/", "2/", "1/", "1/"])], false),
            ("both sides kept in code", &[("a.py", guarded)], false),
            ("a conflict that names no file", split_folder, false),
        ];
        for (case, others, expected) in cases {
            assert_eq!(carries(&[&[LOG], others].concat()), expected, "{case}");
        }
    }
}
