//! The person without a terminal, for tests and benchmarks. `cargo install` does not build it.

fn main() -> std::process::ExitCode {
    telepathy_tui::run_headless()
}
