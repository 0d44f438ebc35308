//! Recognises a shell command that runs `telepathy` and nothing else. In doubt, it is not one.
//! Also finds the calls of `telepathy` in any command.

/// The subcommand is among the first words, and a huge command has millions.
const MOST_WORDS: usize = 64;

/// The subcommand, if the whole of `command` is one call of telepathy, with at most a quoted
/// here-document after it.
pub fn lone_telepathy_command(command: &str) -> Option<String> {
    let (words, rest) = words(command.trim())?;
    if !rest.is_empty() && !is_quoted_here_document(rest) {
        return None;
    }
    let mut words = words.into_iter().filter(|word| !word.is_empty());
    let program = words.next()?;
    // With `=`, the word sets a variable and the next one is the program.
    if program.rsplit('/').next() != Some("telepathy") || program.contains('=') {
        return None;
    }
    crate::agent::commands::subcommand(words)
}

/// The subcommand of each call of telepathy in `command`, however it is chained, quoted or wrapped.
pub fn telepathy_commands(command: &str) -> impl Iterator<Item = String> {
    let calls = command.split([';', '&', '|', '(', ')', '`', '\n']).filter_map(|simple| {
        let mut words = simple.split_whitespace().map(|word| word.trim_matches(['\'', '"']).to_owned());
        words.find(|word| word.rsplit('/').next() == Some("telepathy"))?;
        crate::agent::commands::subcommand(words)
    });
    calls.filter(|name| crate::agent::commands::all().any(|known| known.name == name))
}

/// Plain and quoted words, up to the end or a `<<`. `None` if the shell would do more with them.
/// Those past [`MOST_WORDS`] stay joined as one.
fn words(command: &str) -> Option<(Vec<String>, &str)> {
    let mut words = vec![String::new()];
    let mut quote = None;
    for (at, c) in command.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '$' | '`' | '\\') => return None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '<') if command[at..].starts_with("<<") => return Some((words, &command[at..])),
            (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\n' | '#') => return None,
            (None, ' ' | '\t') if words.last()?.is_empty() => {}
            (None, ' ' | '\t') if words.len() < MOST_WORDS => words.push(String::new()),
            _ => words.last_mut()?.push(c),
        }
    }
    quote.is_none().then_some((words, ""))
}

fn is_quoted_here_document(rest: &str) -> bool {
    let mut lines = rest.split('\n');
    let opening = lines.next().and_then(|line| line.strip_prefix("<<")).unwrap_or_default().trim();
    let Some(delimiter) = opening.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) else { return false };
    let is_plain = !delimiter.is_empty() && delimiter.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_plain && lines.any(|line| line == delimiter) && lines.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::lone_telepathy_command as called;

    #[test]
    fn plain_calls_are_recognised() {
        assert_eq!(called("telepathy shutdown confirm").as_deref(), Some("shutdown"));
        assert_eq!(called("'/my tools/telepathy' --as turn --json send \"a; b\" '$(c)'").as_deref(), Some("send"));
        assert_eq!(called("telepathy send - <<'EOF'\n`x`; y\nEOF\n").as_deref(), Some("send"));
    }

    #[test]
    fn a_call_of_very_many_words_is_read_to_its_end() {
        let long = format!("telepathy send{}", " word".repeat(1000));
        assert_eq!(called(&long).as_deref(), Some("send"));
        assert_eq!(called(&format!("{long}; make")), None);
    }

    #[test]
    fn anything_more_is_not() {
        for command in [
            "telepathy read; make",
            "telepathy read && make",
            "telepathy read\nmake",
            "telepathy read > notes.txt",
            "telepathy send \"$(make)\"",
            "telepathy send `make`",
            "telepathy read # '\nmake # '",
            "telepathy send - <<EOF\n$(make)\nEOF",
            "telepathy send - <<'EOF'\nEOF\nmake\nEOF",
            "telepathy send - <<'EOF'; make\nEOF",
            "X=/telepathy read",
            "echo telepathy send",
        ] {
            assert_eq!(called(command), None, "{command}");
        }
    }
}
