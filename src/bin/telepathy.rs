//! The agents' program: CLI, MCP server and hooks.

fn main() -> std::process::ExitCode {
    telepathy_tui::run_cli()
}
