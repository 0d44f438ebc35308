//! Where a host records a member's conversation, and how far that record has been read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::session::HostName;
use super::usage::{Tokens, Usage};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript {
    #[serde(rename = "format")]
    pub host: HostName,
    pub path: PathBuf,
}

/// What a member's hooks have said about its conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    /// The host's id for it.
    pub conversation: String,
    pub transcript: Option<Transcript>,
    /// The size of the context, where the transcript does not have it.
    pub window: Option<u64>,
    /// From a host that has no transcript, and tells its hooks instead.
    pub reported: Option<Usage>,
    /// When the last turn ended, in milliseconds, if its last words are only in the transcript.
    pub ended_turn: Option<i64>,
}

/// What has been made of a [`Source`] so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reading {
    pub conversation: String,
    /// The first byte of the transcript that has not been read.
    pub offset: u64,
    pub usage: Usage,
    /// The newest replies and what each was counted as, since a host may write one reply several times.
    pub counted: Vec<(String, Tokens)>,
    /// Where the record with the model's newest words starts. The words stay in the host's file.
    pub words_at: Option<u64>,
    pub reported_turn: Option<i64>,
    pub offered_handoff: bool,
    /// Its subagents' own transcripts, by their paths within their folder.
    pub subagents: BTreeMap<String, SubagentReading>,
}

/// How far a subagent's transcript has been read. Its tokens are in the member's totals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubagentReading {
    pub offset: u64,
    pub counted: Vec<(String, Tokens)>,
}
