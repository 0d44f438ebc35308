//! What there is to read of one file's change, whatever its bytes are.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::Repo;
use super::attributes::Attributes;
use crate::system::program;
use crate::team::error::{Code, Context, Result};
use crate::team::work::oid::Oid;
use crate::team::work::review::{FileDiff, FileKind, HUGE_BYTES, Remark, ReviewFile};
use crate::text::{Decoded, one_line};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// The most that is read of a file, for a textconv to shorten.
const MOST_BYTES: u64 = 64 * HUGE_BYTES;
const TEXTCONV_TIMEOUT: Duration = Duration::from_secs(20);
/// Past this, a coarser diff will do.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);

/// Which unchanged lines a patch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextLines {
    Usual,
    WholeFile,
}

impl ContextLines {
    const fn count(self) -> usize {
        match self {
            Self::Usual => 3,
            Self::WholeFile => 100_000_000,
        }
    }
}

impl Repo {
    /// Each file's change, read as the attributes in `start` say. Blobs are compared, so a name in any encoding works.
    pub fn patches(&self, start: &Oid, files: &[&ReviewFile], context: ContextLines) -> Result<Vec<FileDiff>> {
        let attributes = self.attributes(start, &Vec::from_iter(files.iter().map(|file| file.path.as_str())))?;
        let ids = Vec::from_iter(files.iter().flat_map(|file| [&file.old_blob, &file.blob]).flatten().cloned());
        let blobs = ids.iter().zip(self.blobs(&ids, HUGE_BYTES, MOST_BYTES)?);
        let small = HashMap::from_iter(blobs.filter_map(|(id, bytes)| Some((id.as_str(), bytes?))));
        files.iter().zip(attributes).map(|(file, attributes)| self.patch(file, &attributes, &small, context)).collect()
    }

    /// `known` has the blobs that have been read already.
    fn patch(
        &self,
        file: &ReviewFile,
        attributes: &Attributes,
        known: &HashMap<&str, Vec<u8>>,
        context: ContextLines,
    ) -> Result<FileDiff> {
        if file.kind == FileKind::Submodule {
            return self.submodule_commits(file);
        }
        if file.old_blob == file.blob {
            return Ok(FileDiff::default());
        }
        let content = |blob: &Option<String>| match blob.as_deref().and_then(|id| known.get(id)) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.content(blob.as_deref()),
        };
        let (Some(old), Some(new)) = (content(&file.old_blob)?, content(&file.blob)?) else {
            return Ok(FileDiff { remarks: vec![Remark::Binary], ..FileDiff::default() });
        };
        let mut remarks = Vec::new();
        let mut converted = None;
        if [&old, &new].iter().any(|bytes| bytes.starts_with(LFS_POINTER)) {
            remarks.push(Remark::LfsPointer);
        } else if let Some(command) = self.textconv(attributes)? {
            match [&old, &new].map(|bytes| convert(&command, &file.path, bytes)) {
                [Err(error), _] | [_, Err(error)] => remarks.push(Remark::TextconvFailed(error.message)),
                // It would hide the change.
                [Ok(old), Ok(new)] if old == new => {}
                [Ok(old), Ok(new)] => {
                    remarks.push(Remark::Converted(command));
                    converted = Some([old, new]);
                }
            }
        }
        let sides = match &converted {
            Some([old, new]) => Decoded::pair([old, new], None),
            None => Decoded::pair([&old, &new], attributes.encoding.as_deref()),
        };
        let is_unreadable = |side: &Decoded| side.is_binary || side.text.len() as u64 > 4 * HUGE_BYTES;
        if (file.kind == FileKind::Binary || converted.is_some()) && sides.iter().any(is_unreadable) {
            remarks.push(Remark::Binary);
            return Ok(FileDiff { remarks, ..FileDiff::default() });
        }
        let [before, after] = &sides;
        remarks.extend(Remark::on_decoding(file, before, after));
        let hunks = match (&file.old_blob, &file.blob) {
            (Some(from), Some(to)) if before.text.as_bytes() == old && after.text.as_bytes() == new => {
                self.hunks_of_blobs(&from.parse()?, &to.parse()?, context)?
            }
            // Not through git, which would have to store what a textconv may have decrypted.
            _ => hunks_of_texts(&before.text, &after.text, context),
        };
        Ok(FileDiff { hunks, remarks })
    }

    /// Empty for a side that the change lacks, and `None` if it is too large.
    fn content(&self, blob: Option<&str>) -> Result<Option<Vec<u8>>> {
        let Some(blob) = blob else { return Ok(Some(Vec::new())) };
        match self.blobs(&[blob.to_owned()], MOST_BYTES, MOST_BYTES)?.pop().flatten() {
            Some(bytes) => Ok(Some(bytes)),
            // One that is missing is an error.
            None => self.git(["cat-file", "-s", blob]).run().map(|()| None),
        }
    }

    /// An attribute only names a driver. Its command comes from git's config, which no commit can change.
    fn textconv(&self, attributes: &Attributes) -> Result<Option<String>> {
        let Some(driver) = &attributes.diff_driver else { return Ok(None) };
        Self::open(&self.common_dir).git(["config", "--get", &format!("diff.{driver}.textconv")]).found()
    }

    fn hunks_of_blobs(&self, old: &Oid, new: &Oid, context: ContextLines) -> Result<String> {
        let lines = format!("--unified={}", context.count());
        let diff = self.git(["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", &lines]);
        let patch = diff.config("diff.suppressBlankEmpty=false").args([old.as_str(), new.as_str()]).text()?;
        Ok(patch.find("\n@@ ").map(|at| patch[at + 1..].to_owned()).unwrap_or_default())
    }
}

/// Runs in an empty folder: in the work tree, a command such as `sh tools/show` would run the author's version.
fn convert(command: &str, path: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir().context("make a temporary folder")?;
    let extension = Path::new(path).extension().unwrap_or(OsStr::new(""));
    let input = folder.path().join("input").with_extension(extension);
    std::fs::write(&input, bytes).context("write a temporary file")?;
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} \"$@\""), "textconv"]).arg(&input).current_dir(folder.path());
    let program::Ended { output, timed_out } = program::run(&mut shell, &[], TEXTCONV_TIMEOUT)?;
    if output.status.success() && !timed_out {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let reason = match said.lines().next() {
        _ if timed_out => format!("no answer in {} s", TEXTCONV_TIMEOUT.as_secs()),
        Some(line) => one_line(line).to_string(),
        None => output.status.to_string(),
    };
    Err(Code::System.error(reason, "Check the textconv in git's config."))
}

/// The lines of both texts, and the steps from one to the other.
fn compare<'a>(old: &'a str, new: &'a str) -> ([Vec<&'a str>; 2], Vec<DiffOp>) {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIMEOUT));
    ([old, new], steps)
}

/// How many lines were added, and how many removed.
pub(super) fn count_lines(old: &str, new: &str) -> (u64, u64) {
    let changed = compare(old, new).1.into_iter().filter(|step| step.tag() != DiffTag::Equal);
    changed.fold((0, 0), |(added, removed), step| {
        (added + step.new_range().len() as u64, removed + step.old_range().len() as u64)
    })
}

fn hunks_of_texts(old: &str, new: &str, context: ContextLines) -> String {
    let ([old, new], steps) = compare(old, new);
    let mut hunks = String::new();
    for hunk in group_diff_ops(steps, context.count()) {
        hunks += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for step in hunk {
            let (before, after) = (&old[step.old_range()], &new[step.new_range()]);
            let runs =
                if step.tag() == DiffTag::Equal { [(" ", before), (" ", &[])] } else { [("-", before), ("+", after)] };
            for (sign, line) in runs.into_iter().flat_map(|(sign, lines)| lines.iter().map(move |line| (sign, *line))) {
                hunks.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
            }
        }
    }
    hunks
}
