//! The variables that a shell line gets. They are listed by name, since any other may hold a key.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// Who the user is, where programs and toolchains are, and which certificates to trust.
const INHERITED: &str = "
    PATH HOME USER LOGNAME SHELL TMPDIR TZ LANG LANGUAGE LOCALE_ARCHIVE
    LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
    SSL_CERT_DIR SSL_CERT_FILE NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
    CC CXX CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH DEVELOPER_DIR SDKROOT
    CARGO_HOME RUSTUP_HOME GOROOT GOPATH GOCACHE GOMODCACHE
    PYENV_ROOT CONDA_PREFIX UV_CACHE_DIR UV_PYTHON_INSTALL_DIR
    NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR
    JAVA_HOME GRADLE_USER_HOME MAVEN_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_ROOT
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";

/// Cargo's settings for where it builds, and the variables that override them.
const CARGO_FOLDERS: [(&str, &str); 2] = [("target-dir", "CARGO_TARGET_DIR"), ("build-dir", "CARGO_BUILD_BUILD_DIR")];

/// For a line that runs in `folder`. `own` reads one of our variables.
pub fn variables(folder: &Path, own: impl Fn(&'static str) -> Option<OsString>) -> BTreeMap<&'static str, OsString> {
    let mut variables: BTreeMap<_, _> =
        INHERITED.split_whitespace().filter_map(|name| Some((name, own(name)?))).collect();
    variables.extend([("CI", "true".into()), ("TERM", "dumb".into())]);

    // In a build folder that worktrees share, cargo takes one's test programs for another's.
    let cargo_home = own("CARGO_HOME").map(PathBuf::from).or_else(|| Some(Path::new(&own("HOME")?).join(".cargo")));
    let config_folders: Vec<_> = folder.ancestors().map(|above| above.join(".cargo")).chain(cargo_home).collect();
    let is_inside =
        |path: &Path| path.starts_with(folder) && path.components().all(|part| part != Component::ParentDir);
    for (setting, variable) in CARGO_FOLDERS {
        let configured = config_folders.iter().find_map(|config_folder| cargo_folder(config_folder, setting));
        if configured.is_some_and(|path| !is_inside(&path)) {
            variables.insert(variable, folder.join("target").into());
        }
    }
    variables
}

fn cargo_folder(config_folder: &Path, setting: &str) -> Option<PathBuf> {
    let config = ["config", "config.toml"].iter().find_map(|name| fs::read_to_string(config_folder.join(name)).ok())?;
    let config: toml::Table = config.parse().ok()?;
    Some(config_folder.parent()?.join(config.get("build")?.get(setting)?.as_str()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_the_ways_to_other_things_are_left_out() {
        let variables = variables(Path::new("/nowhere"), |_| Some("/nowhere".into()));
        for name in ["PATH", "HOME", "LC_ALL", "TMPDIR", "RUSTUP_HOME", "CI"] {
            assert!(variables.contains_key(name), "{name}");
        }
        for part in ["TELEPATHY", "GIT", "SSH", "TMUX", "TOKEN", "KEY", "PROXY", "TARGET", "VIRTUAL_ENV"] {
            assert!(variables.keys().all(|name| !name.contains(part)), "{part}");
        }
    }

    #[test]
    fn a_cargo_build_folder_outside_the_worktree_is_overridden() {
        for (config_in, setting, overridden) in [
            ("home", "jobs = 2", None),
            ("home", "target-dir = '/shared'", Some("CARGO_TARGET_DIR")),
            ("home", "build-dir = 'builds'", Some("CARGO_BUILD_BUILD_DIR")),
            ("above", "target-dir = 'out'", Some("CARGO_TARGET_DIR")),
            ("above/worktree", "target-dir = '../out'", Some("CARGO_TARGET_DIR")),
            ("above/worktree", "target-dir = 'out'", None),
        ] {
            let root = tempfile::tempdir().unwrap();
            let config_folder = root.path().join(config_in).join(".cargo");
            fs::create_dir_all(&config_folder).unwrap();
            fs::write(config_folder.join("config.toml"), format!("[build]\n{setting}\n")).unwrap();
            let folder = root.path().join("above/worktree");
            let mut variables = variables(&folder, |name| (name == "HOME").then(|| root.path().join("home").into()));
            variables.retain(|name, _| name.starts_with("CARGO"));
            let expected = overridden.map(|name| (name, folder.join("target").into()));
            assert_eq!(variables, expected.into_iter().collect(), "{setting} in {config_in}");
        }
    }
}
