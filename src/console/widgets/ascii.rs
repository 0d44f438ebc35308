//! For terminals and fonts that lack our symbols. Letters of any script are left alone.

use ratatui::buffer::Buffer;

const REPLACEMENTS: &[(&str, &str)] = &[
    ("─", "-"),
    ("━", "="),
    ("│┃▎", "|"),
    ("╭╮╰╯┏┓┗┛┼", "+"),
    ("▸▌→↳", ">"),
    ("▾✓", "v"),
    ("●•", "*"),
    ("◉", "+"),
    ("◐…⋯", "~"),
    ("○", "o"),
    ("◌·", "."),
    ("◆■", "#"),
    ("▲", "!"),
    ("✗", "x"),
];

pub fn to_ascii(buffer: &mut Buffer) {
    for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
        if let Some((_, replacement)) = REPLACEMENTS.iter().find(|(symbols, _)| symbols.contains(cell.symbol())) {
            cell.set_symbol(replacement);
        }
    }
}
