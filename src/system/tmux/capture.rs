//! Turns what `capture-pane -e -J` prints into a screen.

use crate::system::ansi::Styled;
use crate::team::panes::screen::Screen;
use crate::text::width;

pub const GEOMETRY: &str = "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{alternate_on}";

pub fn screen(geometry: &str, capture: &str) -> Option<Screen> {
    let numbers: Vec<usize> = geometry.split(' ').filter_map(|number| number.parse().ok()).collect();
    let [columns, rows, x, y, alternate] = numbers[..] else { return None };
    let mut lines = Styled::lines(capture);
    let full_screen = alternate == 1;
    // Joined lines take several rows each, so rows are counted up from the bottom.
    let line_at = |lines: &[Styled], row: usize| {
        let mut left = rows.saturating_sub(row);
        lines.iter().rposition(|line| {
            left = left.saturating_sub(width(line.text.trim_end()).div_ceil(columns.max(1)).max(1));
            left == 0
        })
    };
    if full_screen {
        // The scrollback is the shell's, from before the program started.
        lines.drain(..line_at(&lines, 0).unwrap_or(0));
    }
    let cursor = line_at(&lines, y);
    if let Some(line) = cursor.and_then(|cursor| lines.get_mut(cursor)) {
        line.drop_suggestion(x);
    }
    Some(Screen {
        lines: lines.into_iter().map(|line| line.text).collect(),
        cursor,
        width: Some(columns),
        full_screen,
        ..Screen::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dim_placeholder_is_not_input_but_coloured_text_is() {
        let line = |capture| screen("20 1 2 0 0", capture).unwrap().lines.remove(0);
        assert_eq!(line("❯ \x1b[7mT\x1b[0;2mry this\x1b[0m"), "❯ ");
        assert_eq!(line("❯ \x1b[38;2;2;2;2mtyped"), "❯ typed");
        assert_eq!(line("❯ \x1b[7mx\x1b[0m"), "❯ x");
    }

    #[test]
    fn the_cursor_is_found_among_joined_lines() {
        assert_eq!(screen("4 4 0 1 0", "old\n> \n> abcdef\n\n").unwrap().cursor, Some(2));
    }
}
