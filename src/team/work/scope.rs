//! What a plan says that it will touch.

use std::collections::BTreeSet;

use serde::Serialize;

use super::checkout::{Case, Checkout};
use super::claim::{Claim, overlap_advice};
use crate::team::id::PlanId;
use crate::team::members::member::Who;
use crate::team::requests::plan::Plan;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scope {
    /// Files and folders, from the work tree's root. With none, the plan sets no limit.
    pub paths: Vec<String>,
    /// Where the paths were given. They apply in every work tree of that repository.
    #[serde(skip)]
    pub checkout: Checkout,
    /// Not stored: the disk is asked when the plan is read.
    #[serde(skip)]
    pub case: Case,
}

impl Scope {
    pub fn covers(&self, path: &str) -> bool {
        self.paths.iter().any(|planned| self.case.covers(planned, path))
    }

    /// The rule for other paths, as the guard applies it. `None` if the plan sets no limit.
    pub const fn rule_for_other_paths(&self, gate: bool) -> Option<&'static str> {
        match (self.paths.is_empty(), gate) {
            (true, _) => None,
            (false, true) => {
                Some("The gate is on, so a path outside the plan needs a revision that lists all its paths.")
            }
            (false, false) => Some("A path outside the plan needs no claim or revision: name it in your summary."),
        }
    }

    fn overlaps(&self, repository: &str, path: &str) -> bool {
        self.checkout.repository == repository && self.paths.iter().any(|own| self.case.overlaps(own, path))
    }
}

/// A path of somebody else's that a plan runs into.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    pub path: String,
    pub member: Who,
    /// The plan that lists it, if it is not claimed.
    pub plan: Option<PlanId>,
    /// Both would edit the very same files. In two work trees they only have to merge later.
    pub shares_checkout: bool,
}

impl Overlap {
    /// Claims come first, and a plan's path that its author has claimed is not listed twice.
    pub fn all(plan: &Plan, claims: &[Claim], live_plans: &[Plan]) -> Vec<Self> {
        let mut found = Vec::new();
        for claim in claims.iter().filter(|claim| claim.member.id != plan.author.id) {
            if plan.scope.overlaps(&claim.checkout.repository, &claim.path) {
                found.push(Self::of_claim(claim, &plan.scope.checkout));
            }
        }
        for other in live_plans.iter().filter(|other| other.author.id != plan.author.id) {
            for path in &other.scope.paths {
                let is_listed =
                    found.iter().any(|each| each.member == other.author && other.scope.case.covers(&each.path, path));
                if !is_listed && plan.scope.overlaps(&other.scope.checkout.repository, path) {
                    let shares_checkout = other.scope.checkout.work_tree == plan.scope.checkout.work_tree;
                    found.push(Self {
                        path: path.clone(),
                        member: other.author.clone(),
                        plan: Some(other.id),
                        shares_checkout,
                    });
                }
            }
        }
        found
    }

    /// For a plan with no paths: others' claims on those that its text names. `place` is where its author works.
    pub fn in_text(plan: &Plan, checkout: &Checkout, claims: &[Claim]) -> Vec<Self> {
        let paths: Vec<&str> = plan
            .text
            .split(|c: char| c.is_whitespace() || "`'\"()[]|,:;*、。「」（）".contains(c))
            .filter(|word| word.contains(['/', '.']))
            .map(|word| word.trim_start_matches("./").trim_end_matches(['.', '/']))
            .filter(|path| !path.is_empty())
            .collect();
        let is_named = |claim: &Claim| paths.iter().any(|path| claim.overlaps(&claim.checkout.repository, path));
        let named = claims.iter().filter(|claim| claim.member.id != plan.author.id && is_named(claim));
        named.map(|claim| Self::of_claim(claim, checkout)).collect()
    }

    fn of_claim(claim: &Claim, checkout: &Checkout) -> Self {
        let shares_checkout = claim.checkout.work_tree == checkout.work_tree;
        Self { path: claim.path.clone(), member: claim.member.clone(), plan: None, shares_checkout }
    }

    /// For the plan's author: a sentence for those in its checkout, and one for the others.
    pub fn advice(overlaps: &[Self]) -> Vec<String> {
        let advise = |shares_checkout| {
            let alike = overlaps.iter().filter(|overlap| overlap.shares_checkout == shares_checkout);
            let names = Vec::from_iter(BTreeSet::from_iter(alike.map(|overlap| overlap.member.name.as_str())));
            (!names.is_empty()).then(|| overlap_advice(&names.join(", "), shares_checkout))
        };
        [true, false].into_iter().filter_map(advise).collect()
    }
}

impl std::fmt::Display for Overlap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.plan {
            None => write!(f, "{}, claimed by {}", self.path, self.member),
            Some(plan) => write!(f, "{}, planned by {} in {plan}", self.path, self.member),
        }
    }
}
