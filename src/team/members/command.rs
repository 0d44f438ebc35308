//! A shell command that a session is running, and how to recognise its process.

use serde::{Deserialize, Serialize};

use crate::text::fingerprint;

const COMPARED_LETTERS: usize = 64;
/// A longer id is left out, since an `Activity` has to fit in a record of fixed size.
const TURN_BYTES: usize = 40;

/// It has none of the command's text, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningCommand {
    /// The start of the hook that announced it, in ticks. Its process is no older.
    pub start: u64,
    /// The host's id for the turn, where it gives one.
    pub turn: Option<String>,
    letters: usize,
    hash: u32,
}

impl RunningCommand {
    pub fn new(command: &str, start: u64, turn: Option<&str>) -> Self {
        let head: Vec<char> = letters(command).take(COMPARED_LETTERS).collect();
        let turn = turn.filter(|turn| turn.len() <= TURN_BYTES).map(str::to_owned);
        Self { start, turn, letters: head.len(), hash: hash(&head) }
    }

    pub fn is_run_by(&self, arguments: &[String]) -> bool {
        let all: Vec<char> = arguments.iter().flat_map(|word| letters(word)).collect();
        self.letters > 0 && all.windows(self.letters).any(|part| hash(part) == self.hash)
    }
}

/// What is left of a command however a host quotes it.
pub fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

fn hash(letters: &[char]) -> u32 {
    fingerprint(&String::from_iter(letters)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_recognised_however_it_is_quoted() {
        for (command, arguments, expected) in [
            ("make test", "make|test", true),
            ("echo 'a b' && 検索", r#"sh|-c|source x; eval 'echo '"'"'a b'"'"' && 検索' < /dev/null"#, true),
            ("make test", "make|install", false),
            (":", "sh|-c|:", false),
        ] {
            let arguments: Vec<String> = arguments.split('|').map(str::to_owned).collect();
            assert_eq!(RunningCommand::new(command, 0, None).is_run_by(&arguments), expected, "{command}");
        }
    }
}
