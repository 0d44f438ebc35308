//! A host's arguments, which may hold a secret.
//!
//! The mailbox has them masked. Where masking loses something, the process that is to start the host gets them in a
//! private temporary file: on a command line, tmux would keep them for as long as its server runs. A stored
//! job keeps them in such a file until it ends.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::defaults::options;
use crate::team::error::{Context, Error, Result};
use crate::text::{MASK, mask_arguments};

/// `None` if they have no secret, and so the mailbox has them whole. Whoever uses the file removes it.
pub(super) fn save_if_secret(arguments: &[String], folder: &Path) -> Result<Option<PathBuf>> {
    if !mask_arguments(arguments).iter().any(|word| word.contains(MASK)) {
        return Ok(None);
    }
    let save = || -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("telepathy-launch-").tempfile_in(folder)?;
        file.write_all(&serde_json::to_vec(arguments)?)?;
        Ok(file.into_temp_path().keep()?)
    };
    save().map(Some).context("write the host's arguments to a temporary file")
}

pub(super) fn load(file: &Path) -> Result<Vec<String>> {
    fs::read(file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|cause| Error {
        hint: "They hold a secret, so the mailbox has no copy. Launch it again.".to_owned(),
        ..Error::io(format_args!("read the host's arguments from {}", file.display()), &cause)
    })
}

pub(super) fn remove(file: &Path) {
    let _ = fs::remove_file(file);
}

/// Reads the file that a launch handed to its window, and removes it.
pub fn take_arguments(file: &Path) -> Result<Vec<String>> {
    load(file).inspect(|_| remove(file))
}

/// Splits recorded arguments into those that a host can be given, and each option that has lost a value to the mask.
pub(super) fn split_off_masked(recorded: &[String]) -> (Vec<String>, Vec<String>) {
    let (masked, whole): (Vec<_>, Vec<_>) =
        options(recorded).partition(|option| option.iter().any(|word| word.contains(MASK)));
    (whole.concat(), masked.iter().map(|option| option.join(" ")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_goes_with_its_masked_value_and_the_others_stay() {
        for (given, kept, dropped) in [
            ("--model big -v", "--model big -v", ""),
            ("--api-key K --model big", "--model big", "--api-key [secret]"),
            ("-v --api-key=K", "-v", "--api-key=[secret]"),
            ("-c a=1 -c api_key=K -v", "-c a=1 -v", "-c api_key=[secret]"),
            ("--env A=1 DB_PASS=K --token -T -v", "-v", "--env A=1 DB_PASS=[secret], --token [secret]"),
        ] {
            let (whole, masked) = split_off_masked(&mask_arguments(&given.split(' ').collect::<Vec<_>>()));
            assert_eq!((whole.join(" ").as_str(), masked.join(", ").as_str()), (kept, dropped), "{given}");
        }
    }
}
