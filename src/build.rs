//! Links the `telepathy` command statically, where the machine has a static glibc.
//!
//! It runs at each of an agent's tool calls, and loading shared libraries is a sixth of its time.
//! `-C target-feature=+crt-static` would do this, but Cargo has no stable way to give that flag to
//! one binary, or to give it at all under `cargo install`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

/// The libraries that rustc asks for, as linker scripts that lead to the archives instead.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -lgcc_eh -lgcc)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-lgcc_eh)"),
];

fn main() {
    println!("cargo::rerun-if-env-changed=TELEPATHY_DYNAMIC");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_native_glibc = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    // Whoever sets flags or a linker has their own plans for linking.
    let is_customised =
        ["TELEPATHY_DYNAMIC", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"].iter().any(|name| !variable(name).is_empty());
    let folder = variable("OUT_DIR");
    let arguments = [format!("-L{folder}"), "-static".into(), "-no-pie".into()];
    if is_native_glibc && !is_customised && works(&variable("RUSTC"), Path::new(&folder), &arguments).unwrap_or(false) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bin=telepathy={argument}"));
    }
}

/// Whether a program that is linked with these arguments runs.
fn works(rustc: &str, folder: &Path, arguments: &[String]) -> std::io::Result<bool> {
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    fs::write(folder.join("probe.rs"), "fn main() { std::thread::spawn(|| 1f64.ln()).join().unwrap(); }")?;
    let mut build = Command::new(rustc);
    build.current_dir(folder).arg("probe.rs").args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(build.stderr(Stdio::null()).status()?.success() && Command::new(folder.join("probe")).status()?.success())
}
