//! Who is working on which files.

use serde::Serialize;

use super::checkout::{Case, Checkout};
use crate::team::members::member::Who;
use crate::team::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// From the work tree's root, with `/` between its parts.
    pub path: String,
    pub member: Who,
    #[serde(flatten)]
    pub checkout: Checkout,
    pub issue: Option<String>,
    pub since: Time,
    #[serde(skip)]
    pub case: Case,
}

impl Claim {
    pub fn overlaps(&self, repository: &str, path: &str) -> bool {
        self.checkout.repository == repository && self.case.overlaps(&self.path, path)
    }
}

/// What an agent is to do about paths that `others` have too. Hooks deny an edit only in the checkout of a claim.
pub fn overlap_advice(others: &str, shares_checkout: bool) -> String {
    if shares_checkout {
        format!("You share a checkout with {others}: agree with them before you edit what overlaps.")
    } else {
        format!("The overlap with {others} is between work trees, so it only means a merge later.")
    }
}

#[derive(Clone, Debug, Default)]
pub struct NewClaim {
    pub paths: Vec<String>,
    pub checkout: Checkout,
    pub issue: Option<String>,
    /// The leader claims for someone else, taking the paths from whoever has them.
    pub for_member: Option<String>,
}
