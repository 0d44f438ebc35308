//! A pane's lines with their escape sequences read, to tell what is typed from what is only suggested.

use crate::text::width;

/// A captured line without its escape sequences.
pub struct Styled {
    pub text: String,
    /// Where the last of its text that is not dim ends.
    solid: usize,
    /// The same, without a last character that is inverted, as a program draws its own cursor.
    before_cursor: usize,
}

#[derive(Clone, Copy, Default)]
struct Style {
    dim: bool,
    inverted: bool,
}

impl Styled {
    pub fn lines(capture: &str) -> Vec<Self> {
        let mut style = Style::default();
        capture.lines().map(|line| Self::read(line, &mut style)).collect()
    }

    /// Where the dim text that the line ends in starts, counting a cursor on its first character.
    pub fn dim_tail(&self) -> Option<usize> {
        if self.text[self.solid..].trim().is_empty() { None } else { Some(self.before_cursor) }
    }

    fn read(line: &str, style: &mut Style) -> Self {
        let mut styled = Self { text: String::new(), solid: 0, before_cursor: 0 };
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                '\x1b' => match chars.next() {
                    Some('[') => style.apply(&chars.by_ref().take_while(|c| *c != 'm').collect::<String>()),
                    // A hyperlink, which the next escape ends.
                    Some(']') => {
                        chars.find(|c| *c == '\x1b');
                        chars.next();
                    }
                    _ => {}
                },
                _ if c.is_control() && c != '\t' => {}
                _ => {
                    styled.text.push(c);
                    if !style.dim && !c.is_whitespace() {
                        styled.before_cursor = if style.inverted { styled.solid } else { styled.text.len() };
                        styled.solid = styled.text.len();
                    }
                }
            }
        }
        styled
    }

    /// Dim text after the cursor is a placeholder or a suggestion, and not something typed.
    pub fn drop_suggestion(&mut self, column: usize) {
        let mut from_cursor =
            self.text.char_indices().map(|(at, _)| at).skip_while(|at| width(&self.text[..*at]) < column);
        // The character under the cursor is drawn inverted instead.
        if let (Some(cursor), Some(next)) = (from_cursor.next(), from_cursor.next())
            && self.solid <= next
            && !self.text[next..].trim().is_empty()
        {
            self.text.truncate(cursor);
        }
    }
}

impl Style {
    fn apply(&mut self, codes: &str) {
        let mut codes = codes.split(';');
        while let Some(code) = codes.next() {
            match code {
                "" | "0" => *self = Self::default(),
                "2" | "22" => self.dim = code == "2",
                "7" | "27" => self.inverted = code == "7",
                // A colour's numbers are not codes.
                "38" | "48" | "58" => {
                    let numbers = if codes.next() == Some("2") { 3 } else { 1 };
                    codes.nth(numbers - 1);
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Styled;

    #[test]
    fn only_dim_text_and_the_cursor_on_it_are_a_suggestion() {
        for (line, typed) in [
            ("> \x1b[2mTry this", Some(">")),
            ("> \x1b[7mT\x1b[0;2mry this", Some(">")),
            ("> t\x1b[2mry this", Some("> t")),
            ("> \x1b[7mt\x1b[27m ", None),
            ("> \x1b[38;5;2mgreen", None),
        ] {
            let styled = Styled::lines(line).remove(0);
            assert_eq!(styled.dim_tail().map(|start| &styled.text[..start]), typed, "{line:?}");
        }
    }
}
