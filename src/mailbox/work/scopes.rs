//! A plan's paths: they are claimed while it is in force.

use super::attempts::UNFINISHED;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::PlanId;
use crate::team::requests::plan::Plan;
use crate::team::work::claim::Claim;
use crate::team::work::scope::{Overlap, Scope};

impl Mailbox {
    pub fn overlaps(&self, plan: &Plan) -> Result<Vec<Overlap>> {
        if plan.scope.paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut others = self.plan_outlines()?;
        // Handing in ends a plan, but other work trees have yet to merge what it changed.
        let handed_in = format!(
            "SELECT plan FROM attempts CROSS JOIN plans ON plans.id = plan
             WHERE {UNFINISHED} AND state = 'done'"
        );
        for id in self.values(&handed_in, ())? {
            let other = self.plan(id)?;
            others.extend((other.scope.checkout.work_tree != plan.scope.checkout.work_tree).then_some(other));
        }
        Ok(Overlap::all(plan, &self.claims()?, &others))
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn set_scope(&self, plan: PlanId, scope: &Scope) -> Result<()> {
        self.run(
            "UPDATE plans SET paths = ?, checkout = ?, branch = ? WHERE id = ?",
            (Json(&scope.paths), self.checkout_id(&scope.checkout)?, &scope.checkout.branch, plan),
        )?;
        Ok(())
    }

    /// Claims those of a plan's paths that are free, in place of what an earlier revision claimed.
    pub(in crate::mailbox) fn claim_scope(&self, plan: &Plan) -> Result<()> {
        self.release_scope(plan.id)?;
        if plan.scope.paths.is_empty() || self.member(plan.author.id)?.left {
            return Ok(());
        }
        // A claim that has expired is in nobody's way.
        self.run_due_timers()?;
        let checkout = &plan.scope.checkout;
        let checkout_id = self.checkout_id(checkout)?;
        let claims = self.claims()?;
        for path in &plan.scope.paths {
            let is_anothers_or_wider =
                |claim: &Claim| claim.member.id != plan.author.id || claim.case.covers(&claim.path, path);
            if !claims.iter().any(|claim| claim.overlaps(&checkout.repository, path) && is_anothers_or_wider(claim)) {
                self.run(
                    "INSERT INTO claims (checkout, path, member, branch, since, plan) VALUES (?, ?, ?, ?, ?, ?)",
                    (checkout_id, path, plan.author.id, &checkout.branch, self.now, plan.id),
                )?;
            }
        }
        Ok(())
    }

    /// What its author claimed by hand stays.
    pub(in crate::mailbox) fn release_scope(&self, plan: PlanId) -> Result<()> {
        self.run("DELETE FROM expired_claims WHERE plan = ?", [plan])?;
        self.run("DELETE FROM claims WHERE plan = ?", [plan]).map(drop)
    }
}
