//! The built-in profiles, with the user's own laid over them.

use std::collections::BTreeMap;

use crate::services::locate::config_folder;
use crate::team::error::{Code, Error, Result};
use crate::team::panes::pane::PaneProfile;
use crate::team::panes::screen::ScreenReader;
use crate::text::decode;

const BUILT_IN: &str = include_str!("../../../assets/panes.toml");
pub const FALLBACK: &str = "plain";

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct ProfileChoice {
    /// claude, copilot, quorum, plain or a profile of your own [default: by the program's name]
    #[arg(long)]
    pub kind: Option<String>,
    /// What the program's prompt looks like
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// What its replies start with
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub marker: Option<String>,
}

impl ProfileChoice {
    /// The profile for a program that goes by one of `names`, and what that profile is called.
    pub fn resolve(&self, names: &[&str]) -> Result<(String, PaneProfile)> {
        let mut profiles = load()?;
        let knows = |profile: &PaneProfile| profile.programs.iter().any(|program| names.contains(&program.as_str()));
        let guess = profiles.iter().find(|(_, profile)| knows(profile)).map(|(kind, _)| kind.clone());
        let kind = self.kind.clone().or(guess).unwrap_or_else(|| FALLBACK.to_owned());
        let Some(mut profile) = profiles.remove(&kind) else {
            return Err(Error::not_one_of(&kind, &profiles.keys().map(String::as_str).collect::<Vec<_>>()));
        };
        profile.prompt = self.prompt.clone().unwrap_or(profile.prompt);
        profile.marker = self.marker.clone().or(profile.marker);
        // Compiling the patterns checks them.
        ScreenReader::new(&profile)?;
        Ok((kind, profile))
    }
}

fn load() -> Result<BTreeMap<String, PaneProfile>> {
    let path = config_folder().join("panes.toml");
    let mistake = |what: &dyn std::fmt::Display| {
        Code::BadInput.error(format!("{}: {}", path.display(), what.to_string().trim()), "Correct that file.")
    };
    let own = std::fs::read(&path).unwrap_or_default();
    let own = decode(&own).ok_or_else(|| mistake(&"it is neither UTF-8 nor UTF-16 with a byte order mark"))?;
    let mut profiles = BTreeMap::<String, toml::Table>::new();
    for text in [BUILT_IN, &own] {
        for (kind, fields) in toml::from_str::<BTreeMap<String, toml::Table>>(text).map_err(|cause| mistake(&cause))? {
            profiles.entry(kind).or_default().extend(fields);
        }
    }
    let typed = profiles.into_iter().map(|(kind, fields)| match fields.try_into() {
        Ok(profile) => Ok((kind, profile)),
        Err(cause) => Err(mistake(&format_args!("[{kind}] {cause}"))),
    });
    typed.collect()
}
