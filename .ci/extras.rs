//! Writes what a release archive has beside the programs and the manual: completions, man pages and notices.
//! `.ci/archive` runs it with the archive's folder and target.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap_complete::Shell;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const NOTICE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

fn main() -> Result<()> {
    let [folder, target]: [String; 2] =
        Vec::from_iter(std::env::args().skip(1)).try_into().map_err(|_| "usage: archive-extras FOLDER TARGET")?;
    let [completions, man, notices] = ["completions", "man", "notices"].map(|name| Path::new(&folder).join(name));
    [&completions, &man, &notices].into_iter().try_for_each(fs::create_dir_all)?;

    for mut parser in [telepathy_tui::cli_parser(), telepathy_tui::console_parser()] {
        let name = parser.get_name().to_owned();
        // First, since completing adds a `help` to every command, and each would get a page.
        clap_mangen::generate_to(parser.clone(), &man)?;
        for shell in [Shell::Bash, Shell::Fish, Shell::Zsh] {
            clap_complete::generate_to(shell, &mut parser, &name, &completions)?;
        }
    }

    fs::write(notices.join("crates.txt"), crate_notices(&target)?)?;
    fs::write(notices.join("grammars.md"), two_face::acknowledgement::listing().to_md())?;
    let standard_library = Path::new(run("rustc", &["--print", "sysroot"])?.trim()).join("share/doc/rust");
    fs::copy(standard_library.join("COPYRIGHT-library.html"), notices.join("rust.html"))?;
    Ok(())
}

/// The licence of each crate that the programs depend on, with the texts that it ships.
fn crate_notices(target: &str) -> Result<String> {
    let tree =
        run("cargo", &["tree", "--locked", "--target", target, "--edges=normal,no-proc-macro", "--prefix=none"])?;
    let linked: BTreeSet<Vec<&str>> = tree.lines().skip(1).map(|line| line.split(' ').take(2).collect()).collect();
    let metadata = run("cargo", &["metadata", "--locked", "--format-version=1", "--filter-platform", target])?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut notices = String::new();
    for package in metadata["packages"].as_array().ok_or("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        if !linked.contains(&vec![field("name"), &format!("v{}", field("version"))]) {
            continue;
        }
        writeln!(
            notices,
            "==== {} {} ({}) {}\n",
            field("name"),
            field("version"),
            field("license"),
            field("repository")
        )?;
        let root = Path::new(field("manifest_path")).with_file_name("");
        for file in notice_files(&root)? {
            let text = fs::read(&file)?;
            writeln!(notices, "---- {}\n\n{}", file.strip_prefix(&root)?.display(), String::from_utf8_lossy(&text))?;
        }
    }
    Ok(notices)
}

/// Searches subfolders too, since a crate may bundle a C library such as Oniguruma.
fn notice_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type()?.is_dir() {
            files.extend(notice_files(&entry.path())?);
        } else if NOTICE_NAMES.iter().any(|notice| name.starts_with(notice)) {
            files.insert(entry.path());
        }
    }
    Ok(files)
}

fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).output()?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
