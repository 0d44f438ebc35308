//! The files that decide what the check does: those that its command names, and the scripts that those run.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Versions;
use crate::team::error::Result;

/// Only its `scripts` count, since the rest changes with every dependency.
const PACKAGE_JSON: &str = "package.json";
/// Programs, and the files that they take their commands from.
const RUNNERS: &[(&[&str], &[&str])] = &[
    (&["make", "gmake"], &["Makefile", "makefile", "GNUmakefile"]),
    (&["just"], &["justfile", "Justfile", ".justfile"]),
    (&["npm", "pnpm", "yarn", "bun"], &[PACKAGE_JSON]),
    (&["task"], &["Taskfile.yml", "Taskfile.yaml"]),
    (&["tox"], &["tox.ini", "tox.toml"]),
    (&["nox"], &["noxfile.py"]),
];
/// The word after one of these is a script.
const INTERPRETERS: &[&str] = &["sh", "bash", "zsh", "source", ".", "python", "python3", "node", "tsx"];
/// The word after one of these is a folder that later paths may start from.
const FOLDER_CHANGES: &[&str] = &["cd", "-C", "--directory", "--prefix", "--dir", "--cwd"];
/// How deep calls are followed: a makefile, a script that it runs, and a script that this one runs.
const MOST_LEVELS: usize = 3;
const MOST_READ_AT_ONCE: usize = 100;

/// Paths from the top of the repository. Most of them are words that name no file.
#[derive(Debug, Default)]
pub struct Scripts(BTreeSet<String>);

impl Scripts {
    /// `read` gives the text at each of some paths, or none where there is no such file.
    pub fn of_command(command: &str, mut read: impl FnMut(&[String]) -> Result<Vec<String>>) -> Result<Self> {
        let mut known = BTreeSet::new();
        let mut next = paths_in(command, "", is_script);
        for _ in 1..MOST_LEVELS {
            let level =
                Vec::from_iter(next.into_iter().filter(|path| known.insert(path.clone())).take(MOST_READ_AT_ONCE));
            let texts = if level.is_empty() { Vec::new() } else { read(&level)? };
            next = level.iter().zip(&texts).flat_map(|(path, text)| run_by(path, text)).collect();
        }
        known.extend(next.into_iter().chain(paths_in(command, "", |_, _| true)));
        Ok(Self(known))
    }

    pub(super) fn names(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    pub(super) fn is_changed(&self, Versions { file, old, new }: &Versions<'_>) -> bool {
        let has_same_scripts = is_package(&file.path) && package_scripts(old) == package_scripts(new);
        file.paths().any(|path| self.names(path)) && !has_same_scripts
    }
}

fn is_script(before: &str, word: &str) -> bool {
    INTERPRETERS.contains(&before) || word.starts_with("./") || word.ends_with(".sh")
}

/// Among the words of a script, only those that it runs count. The others are often the project's own source.
fn run_by(path: &str, text: &str) -> BTreeSet<String> {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    if is_package(path) {
        package_scripts(text).iter().flat_map(|(_, line)| paths_in(line, folder, is_script)).collect()
    } else if super::Language::of(path).is_some() {
        BTreeSet::new()
    } else {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.flat_map(|line| paths_in(line, folder, is_script)).collect()
    }
}

/// The paths that a line may name: its runners' files, and each word that `counts` accepts given the word before it.
/// Each is tried from every folder that the line may run in.
fn paths_in(line: &str, folder: &str, counts: impl Fn(&str, &str) -> bool) -> BTreeSet<String> {
    let is_break = |c: char| c.is_whitespace() || ";&|()<>=\"'`@".contains(c);
    let mut words = Vec::from_iter(line.split(is_break).filter(|word| !word.is_empty()));
    // A name with a space in it is one word only to a shell.
    let quoted = shell_words::split(line).unwrap_or_default();
    words.extend(quoted.iter().map(String::as_str).filter(|word| word.contains(' ')));

    let mut folders = vec![String::new(), folder.to_owned()];
    let mut names = Vec::new();
    for (before, word) in std::iter::once(&"").chain(&words).zip(&words) {
        if FOLDER_CHANGES.contains(before) {
            folders.push(joined(folder, word));
        } else if counts(before, word) {
            names.push(*word);
        }
        names.extend(RUNNERS.iter().filter(|(programs, _)| programs.contains(word)).flat_map(|(_, files)| *files));
    }
    folders.iter().flat_map(|folder| names.iter().map(|name| joined(folder, name))).collect()
}

fn joined(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

fn is_package(path: &str) -> bool {
    path.rsplit('/').next() == Some(PACKAGE_JSON)
}

fn package_scripts(text: &str) -> BTreeSet<(String, String)> {
    let package: Value = serde_json::from_str(text).unwrap_or_default();
    let scripts = package["scripts"].as_object().into_iter().flatten();
    scripts.filter_map(|(name, line)| Some((name.clone(), line.as_str()?.to_owned()))).collect()
}
