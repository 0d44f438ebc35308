//! What happened while the person was away, apart from the requests that came to wait for them.

use super::search::Place;
use crate::team::members::member::Who;
use crate::team::time::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Digest {
    pub wrote: Vec<DigestEntry>,
    pub finished: Vec<DigestEntry>,
    pub failed: Vec<DigestEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DigestEntry {
    pub who: Option<Who>,
    pub text: String,
    pub at: Time,
    pub place: Place,
}
