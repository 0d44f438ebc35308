//! The person's config and themes. A mistake in either is reported, and the defaults are used.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml_edit::{DocumentMut, Item, TomlError, Value};

use super::key::Key;
use super::keymap::{Action, Keymap};
use super::theme::{self, Background, Theme};
use crate::services::alerts::Alerts;
use crate::services::files;
use crate::services::launch::defaults;
use crate::services::locate::{config_folder, state_file};
use crate::system::env;
use crate::team::error::{Code, Context, Error};
use crate::text::decode;

/// A file that exists while diffs show side by side. A key toggles that, and keys never write to the person's config.
const SIDE_BY_SIDE: &str = "side-by-side";

/// Everything that the config and the environment decide.
#[derive(Clone, Debug)]
pub struct Preferences {
    pub theme: Theme,
    pub keymap: Keymap,
    pub ascii: bool,
    pub mouse: bool,
    /// The user's other teams are watched.
    pub watch: bool,
    pub side_by_side: bool,
    pub alerts: Alerts,
    /// Names the file, the line and the fix.
    pub error: Option<String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            theme: Theme::default(),
            keymap: Keymap::default(),
            ascii: false,
            mouse: true,
            watch: true,
            side_by_side: false,
            alerts: Alerts::default(),
            error: None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    theme: Option<Spanned<String>>,
    ascii: bool,
    mouse: Option<bool>,
    watch: Option<bool>,
    alerts: Alerts,
    keys: BTreeMap<Action, Spanned<Keys>>,
    /// Launches read it. It is here so that a mistake in it is reported.
    #[serde(rename = "hosts")]
    _hosts: defaults::Hosts,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a key such as \"ctrl+a\", or a list of keys")]
enum Keys {
    One(String),
    Several(Vec<String>),
}

/// Where the preferences come from, and when those files were last read.
pub struct ConfigLoader {
    folder: PathBuf,
    /// From `--theme` or `:theme`, over the config's.
    pub theme: Option<String>,
    ascii: bool,
    /// `None` if the terminal did not say.
    pub background: Option<Background>,
    read: Vec<(PathBuf, Option<SystemTime>)>,
}

struct TomlFile {
    path: PathBuf,
    text: String,
}

impl ConfigLoader {
    pub fn new(theme: Option<String>, ascii: bool) -> Self {
        Self { folder: config_folder(), theme, ascii, background: None, read: Vec::new() }
    }

    pub fn has_changed(&self) -> bool {
        self.read.iter().any(|(path, read_at)| modified(path) != *read_at)
    }

    pub fn load(&mut self) -> Preferences {
        self.read.clear();
        let mut preferences =
            self.try_load().unwrap_or_else(|error| Preferences { error: Some(error), ..Preferences::default() });
        preferences.ascii |= self.ascii;
        preferences.side_by_side = state_file(SIDE_BY_SIDE).is_some_and(|file| file.exists());
        if env("NO_COLOR").is_some() {
            preferences.theme = Theme::default().without_colour();
        }
        preferences
    }

    /// Writes a theme into the config, with all else there left as it is, and returns the file's path.
    pub fn keep_theme(&mut self, name: Option<String>) -> Result<PathBuf, Error> {
        let refuse = |cause: String| Code::BadInput.error(cause, "The config is unchanged.");
        let Some(name) = name.or_else(|| self.theme.clone()) else {
            return Err(Code::BadInput.error("no theme has been chosen", "Name one: :theme NAME keep"));
        };
        if self.load_theme(&name).map_err(refuse)?.is_none() {
            return Err(refuse(self.no_theme(&name)));
        }
        let file = self.open(self.folder.join("config.toml")).map_err(refuse)?;
        let mut config: DocumentMut = file
            .text
            .parse()
            .map_err(|cause: TomlError| refuse(file.error(cause.span().unwrap_or_default(), cause.message())))?;
        let mut value = Value::from(name);
        // Keeps any comment beside the old name.
        if let Some(old) = config.get("theme").and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        config["theme"] = Item::Value(value);
        files::replace(&file.path, |out| write!(out, "{config}"))?;
        self.theme = None;
        Ok(file.path)
    }

    fn try_load(&mut self) -> Result<Preferences, String> {
        let file = self.open(self.folder.join("config.toml"))?;
        let config: Config = file.parse()?;
        let mut keymap = Keymap::default();
        for (action, keys) in &config.keys {
            let names = match keys.get_ref() {
                Keys::One(name) => std::slice::from_ref(name),
                Keys::Several(names) => names,
            };
            let parsed: Result<Vec<Key>, String> = names.iter().map(|name| name.parse()).collect();
            keymap.rebind(*action, &parsed.map_err(|error| file.error(keys.span(), &error))?);
        }
        keymap.drop_shadowed_defaults(|action| config.keys.contains_key(&action));
        // Checked after all are rebound, so that two actions can swap their keys.
        for (action, keys) in &config.keys {
            keymap.check(*action).map_err(|error| file.error(keys.span(), &error))?;
        }
        let theme = match (self.theme.clone(), &config.theme) {
            (Some(name), _) => self.load_theme(&name)?.ok_or_else(|| self.no_theme(&name)),
            (None, Some(name)) => {
                self.load_theme(name.get_ref())?.ok_or_else(|| file.error(name.span(), &self.no_theme(name.get_ref())))
            }
            (None, None) => Ok(Theme::for_background(self.background)),
        };
        let error = theme.clone().err();
        Ok(Preferences {
            theme: theme.unwrap_or_default(),
            keymap,
            ascii: config.ascii,
            mouse: config.mouse.unwrap_or(true),
            watch: config.watch.unwrap_or(true),
            alerts: config.alerts,
            error,
            ..Preferences::default()
        })
    }

    /// A user's file changes the built-in theme that it names as `base`, or that has its name.
    fn load_theme(&mut self, name: &str) -> Result<Option<Theme>, String> {
        let file = self.open(self.theme_file(name))?;
        if !file.path.exists() {
            return Ok(Theme::built_in(name, self.background));
        }
        let changes: theme::ThemeFile = file.parse()?;
        let base = match &changes.base {
            Some(base) => Theme::built_in(base.get_ref(), self.background)
                .ok_or_else(|| file.error(base.span(), &format!("base has to be {}", theme::names())))?,
            None => Theme::built_in(name, self.background).unwrap_or_else(|| Theme::for_background(self.background)),
        };
        Ok(Some(base.with_changes(changes)))
    }

    fn theme_file(&self, name: &str) -> PathBuf {
        self.folder.join("themes").join(format!("{name}.toml"))
    }

    fn no_theme(&self, name: &str) -> String {
        format!("there is no theme \"{name}\"; use {}, or write {}", theme::names(), self.theme_file(name).display())
    }

    /// A file that is not there reads as an empty one, and is watched all the same.
    fn open(&mut self, path: PathBuf) -> Result<TomlFile, String> {
        self.read.push((path.clone(), modified(&path)));
        let text = match fs::read(&path) {
            Ok(bytes) => decode(&bytes).ok_or_else(|| format!("{} is not text; save it as UTF-8", path.display()))?,
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => String::new(),
            Err(cause) => return Err(format!("could not read {}: {cause}", path.display())),
        };
        Ok(TomlFile { path, text })
    }
}

impl TomlFile {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        toml::from_str(&self.text).map_err(|cause| self.error(cause.span().unwrap_or_default(), cause.message()))
    }

    fn error(&self, span: Range<usize>, what: &str) -> String {
        let line = self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
        format!("{} line {line}: {what}", self.path.display())
    }
}

pub fn save_side_by_side(is_on: bool) -> Result<(), Error> {
    match state_file(SIDE_BY_SIDE) {
        Some(file) if is_on => files::replace_privately(&file, |_| Ok(())),
        Some(file) if file.exists() => fs::remove_file(file).context("keep the choice"),
        _ => Ok(()),
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
