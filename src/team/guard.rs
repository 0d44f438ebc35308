//! Allows or denies a tool call, by the person's stops, others' claims and the gate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::team::id::{MemberId, PlanId};
use crate::team::members::restriction::Restriction;
use crate::team::rules::CLAIM_GRACE;
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::team::work::claim::Claim;
use crate::team::work::scope::Scope;

/// A tool call, as far as the guard tells calls apart.
#[derive(Clone, Debug)]
pub enum CallKind {
    /// What a stopped member still needs: mail, confirming the stop, and finding the tools for those.
    Essential,
    /// With no files if the call does not name any that we can read.
    Edit(Vec<EditedFile>),
    /// An edit of more files than can be checked.
    HugeEdit,
    Other,
}

#[derive(Clone, Debug)]
pub struct EditedFile {
    /// With links resolved. A file in a nested repository is listed once for each checkout.
    pub absolute: PathBuf,
    pub checkout: Checkout,
    /// From the root of the work tree. `None` outside it.
    pub path: Option<String>,
    /// The draft of a plan, which has to be writable before any plan is approved.
    pub is_plan: bool,
}

/// How things stand for the member that makes a call.
#[derive(Clone, Debug, Default)]
pub struct MemberFacts {
    pub restriction: Option<Restriction>,
    pub gate: bool,
    pub plan_in_force: Option<(PlanId, Scope)>,
    pub others_claims: Vec<Claim>,
    /// For those owners of claims that are offline.
    pub offline_since: BTreeMap<MemberId, Time>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardDecision<'r> {
    Allow,
    /// Allowed, though the file is claimed in another work tree.
    Warn(&'r Claim),
    Deny(Denial<'r>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial<'r> {
    Stopped(&'r Restriction),
    Claimed(&'r Claim),
    NoPlan,
    OutsidePlan(PlanId, &'r Scope),
    TooManyFiles,
}

impl MemberFacts {
    pub fn judge(&self, call: &CallKind, now: Time) -> GuardDecision<'_> {
        if let Some(restriction) = &self.restriction
            && restriction.denies_tools()
            && !matches!(call, CallKind::Essential)
        {
            return GuardDecision::Deny(Denial::Stopped(restriction));
        }
        let files = match call {
            CallKind::Edit(files) => files,
            CallKind::HugeEdit => return GuardDecision::Deny(Denial::TooManyFiles),
            CallKind::Essential | CallKind::Other => return GuardDecision::Allow,
        };
        if let Some((_, claim)) = self.claims_on(files, now).find(|(file, claim)| in_same_tree(file, claim)) {
            return GuardDecision::Deny(Denial::Claimed(claim));
        }
        if let Some(denial) = self.denial_by_gate(files) {
            return GuardDecision::Deny(denial);
        }
        self.claim_in_another_tree(files, now).map_or(GuardDecision::Allow, GuardDecision::Warn)
    }

    fn denial_by_gate(&self, files: &[EditedFile]) -> Option<Denial<'_>> {
        // An edit of unknown files counts as neither a draft nor planned.
        let all = |passes: &dyn Fn(&EditedFile) -> bool| !files.is_empty() && files.iter().all(passes);
        if !self.gate || all(&|file| file.is_plan) {
            return None;
        }
        let Some((plan, scope)) = &self.plan_in_force else { return Some(Denial::NoPlan) };
        let is_planned =
            |file: &EditedFile| files.iter().any(|alias| alias.absolute == file.absolute && in_scope(alias, scope));
        if scope.paths.is_empty() || all(&|file| file.is_plan || is_planned(file)) {
            None
        } else {
            Some(Denial::OutsidePlan(*plan, scope))
        }
    }

    /// A claim that editing `files` will conflict with when the branches merge.
    pub fn claim_in_another_tree(&self, files: &[EditedFile], now: Time) -> Option<&Claim> {
        self.claims_on(files, now).find(|(file, claim)| !in_same_tree(file, claim)).map(|(_, claim)| claim)
    }

    fn claims_on<'f>(&self, files: &'f [EditedFile], now: Time) -> impl Iterator<Item = (&'f EditedFile, &Claim)> {
        let pairs = files.iter().flat_map(|file| self.others_claims.iter().map(move |claim| (file, claim)));
        pairs.filter(move |(file, claim)| overlaps(file, claim) && !self.has_expired(claim, now))
    }

    fn has_expired(&self, claim: &Claim, now: Time) -> bool {
        self.offline_since.get(&claim.member.id).is_some_and(|since| now.since(*since) >= CLAIM_GRACE)
    }
}

fn overlaps(file: &EditedFile, claim: &Claim) -> bool {
    file.path.as_ref().is_some_and(|path| claim.overlaps(&file.checkout.repository, path))
}

fn in_scope(file: &EditedFile, scope: &Scope) -> bool {
    if scope.checkout.repository.is_empty() {
        // Outside git, a path counts from the folder that it was given in.
        return scope
            .paths
            .iter()
            .any(|path| file.absolute.starts_with(Path::new(&scope.checkout.work_tree).join(path)));
    }
    file.checkout.repository == scope.checkout.repository && file.path.as_ref().is_some_and(|path| scope.covers(path))
}

fn in_same_tree(file: &EditedFile, claim: &Claim) -> bool {
    claim.checkout.work_tree == file.checkout.work_tree
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{CallKind, Denial, EditedFile, GuardDecision, MemberFacts};
    use crate::team::id::{MemberId, PlanId};
    use crate::team::members::member::Who;
    use crate::team::members::restriction::{Restriction, RestrictionKind};
    use crate::team::rules::CLAIM_GRACE;
    use crate::team::time::Time;
    use crate::team::work::checkout::Checkout;
    use crate::team::work::claim::Claim;
    use crate::team::work::scope::Scope;

    const REN: MemberId = MemberId(7);

    fn checkout(repository: &str, work_tree: &str) -> Checkout {
        Checkout { repository: repository.to_owned(), work_tree: work_tree.to_owned(), branch: None }
    }

    fn claim(path: &str, checkout: Checkout) -> Claim {
        let member = Who { id: REN, name: "ren".to_owned() };
        Claim { path: path.to_owned(), member, checkout, issue: None, since: Time(0), case: Default::default() }
    }

    fn edit(paths: &[&str]) -> CallKind {
        let file = |path: &&str| EditedFile {
            absolute: path.into(),
            checkout: checkout("shop", "main"),
            path: if path.starts_with('/') { None } else { Some((*path).to_owned()) },
            is_plan: path.ends_with(".plan.md"),
        };
        CallKind::Edit(paths.iter().map(file).collect())
    }

    #[test]
    fn stops_come_before_claims_and_claims_before_the_gate() {
        use Denial::{Claimed, NoPlan, OutsidePlan, Stopped};
        use GuardDecision::{Allow, Deny, Warn};

        let now = Time(0) + CLAIM_GRACE;
        let here = claim("src", checkout("shop", "main"));
        let away = claim("docs", checkout("shop", "feature"));
        let restriction = |kind| Restriction { kind, since: Time(0), reason: None };
        let stop = restriction(RestrictionKind::Emergency);
        let suspension = restriction(RestrictionKind::Suspended);

        let others_claims = vec![away.clone(), here.clone(), claim(".", checkout("blog", "blog"))];
        let open = MemberFacts { others_claims, ..MemberFacts::default() };
        let gate = MemberFacts { gate: true, ..open.clone() };
        let approved = MemberFacts { plan_in_force: Some((PlanId(1), Scope::default())), ..gate.clone() };
        let scope = Scope {
            paths: vec!["lib".into(), "README.md".into()],
            checkout: checkout("shop", "feature"),
            ..Scope::default()
        };
        let scoped = MemberFacts { plan_in_force: Some((PlanId(1), scope.clone())), ..gate.clone() };
        let outside = Deny(OutsidePlan(PlanId(1), &scope));
        let emergency = MemberFacts { restriction: Some(stop.clone()), ..approved.clone() };
        let suspended = MemberFacts { restriction: Some(suspension.clone()), ..open.clone() };
        let shut_down = MemberFacts { restriction: Some(restriction(RestrictionKind::ShutDown)), ..open.clone() };
        let offline = |since| MemberFacts { offline_since: [(REN, since)].into(), ..open.clone() };
        let expired = offline(Time(0));
        let nearly_expired = offline(Time(0) + Duration::from_secs(1));

        #[rustfmt::skip]
        let cases = [
            ("a free file", &open, edit(&["README.md"]), Allow),
            ("a claimed folder", &open, edit(&["src/cart.rs"]), Deny(Claimed(&here))),
            ("a name that only starts alike", &open, edit(&["src2/cart.rs"]), Allow),
            ("a claim in another tree", &open, edit(&["docs/a.md"]), Warn(&away)),
            ("a denial beats a warning", &open, edit(&["docs/a.md", "src/a.rs"]), Deny(Claimed(&here))),
            ("outside the tree", &open, edit(&["/src/a.rs"]), Allow),
            ("an owner briefly offline", &nearly_expired, edit(&["src/a.rs"]), Deny(Claimed(&here))),
            ("an owner long offline", &expired, edit(&["src/a.rs", "docs/a.md"]), Allow),

            ("no plan", &gate, edit(&["README.md"]), Deny(NoPlan)),
            ("no plan, outside the tree", &gate, edit(&["/notes.md"]), Deny(NoPlan)),
            ("no plan, and unknown files", &gate, edit(&[]), Deny(NoPlan)),
            ("no plan, and no edit", &gate, CallKind::Other, Allow),
            ("a draft", &gate, edit(&["mika.plan.md"]), Allow),
            ("a draft and more", &gate, edit(&["mika.plan.md", "README.md"]), Deny(NoPlan)),
            ("a claim beats the gate", &gate, edit(&["src/a.rs"]), Deny(Claimed(&here))),
            ("the gate beats a warning", &gate, edit(&["docs/a.md"]), Deny(NoPlan)),
            ("a plan", &approved, edit(&["README.md"]), Allow),
            ("a plan lifts no claim", &approved, edit(&["src/a.rs"]), Deny(Claimed(&here))),

            ("planned paths", &scoped, edit(&["lib/a.rs", "README.md", "mika.plan.md"]), Allow),
            ("a planned path and more", &scoped, edit(&["lib/a.rs", "library.rs"]), outside),
            ("a scope, outside the tree", &scoped, edit(&["/lib/a.rs"]), outside),
            ("a scope, and unknown files", &scoped, edit(&[]), outside),
            ("a scope with no gate", &MemberFacts { gate: false, ..scoped.clone() }, edit(&["library.rs"]), Allow),

            ("any tool in an emergency", &emergency, CallKind::Other, Deny(Stopped(&stop))),
            ("a draft in an emergency", &emergency, edit(&["mika.plan.md"]), Deny(Stopped(&stop))),
            ("an emergency beats a claim", &emergency, edit(&["src/a.rs"]), Deny(Stopped(&stop))),
            ("mail in an emergency", &emergency, CallKind::Essential, Allow),
            ("any tool while suspended", &suspended, CallKind::Other, Deny(Stopped(&suspension))),
            ("mail while suspended", &suspended, CallKind::Essential, Allow),
            ("finishing up at a shutdown", &shut_down, edit(&["README.md"]), Allow),
        ];
        for (case, facts, call, expected) in cases {
            assert_eq!(facts.judge(&call, now), expected, "{case}");
        }
    }
}
