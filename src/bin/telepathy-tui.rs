//! The person's console.

fn main() -> std::process::ExitCode {
    telepathy_tui::run_console()
}
