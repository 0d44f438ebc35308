//! Claims on files and folders, and the lock on committing.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::system::disk;
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::work::checkout::{Case, Checkout};
use crate::team::work::claim::{Claim, NewClaim, overlap_advice};

impl Mailbox {
    pub fn claims(&self) -> Result<Vec<Claim>> {
        let mut cases = HashMap::new();
        self.rows(
            "SELECT path, member, name, repository, work_tree, claims.branch, issue, since
             FROM claims JOIN members m ON m.id = member JOIN checkouts c ON c.id = claims.checkout ORDER BY member, path",
            (),
            |row| {
                let checkout = Checkout {
                    repository: row.get("repository")?,
                    work_tree: row.get("work_tree")?,
                    branch: row.get("branch")?,
                };
                Ok(Claim {
                    case: *cases.entry(checkout.repository.clone()).or_insert_with(|| case_in(&checkout)),
                    path: row.get("path")?,
                    member: Who { id: row.get("member")?, name: row.get("name")? },
                    checkout,
                    issue: row.get("issue")?,
                    since: row.get("since")?,
                })
            },
        )
    }

    pub fn claims_of(&self, member: MemberId) -> Result<Vec<Claim>> {
        Ok(self.claims()?.into_iter().filter(|claim| claim.member.id == member).collect())
    }
}

impl Agent<'_> {
    /// Returns the member that now holds the paths.
    pub fn claim(&self, new_claim: &NewClaim) -> Result<MemberId> {
        if new_claim.for_member.is_some() {
            self.check_own_powers()?;
        }
        self.write(|tx| tx.claim(self.id, new_claim))
    }

    /// Ends the claims on or under `paths`, or all with none, and returns those that ended.
    pub fn release(&self, paths: &[String], pr: Option<&str>) -> Result<Vec<Claim>> {
        if let Some(pr) = pr {
            limits::line("the PR", pr)?;
        }
        self.write(|tx| {
            tx.restore_claims(self.id)?;
            let mut claims = tx.claims_of(self.id)?;
            if let Some(stray) =
                paths.iter().find(|path| !claims.iter().any(|claim| claim.case.covers(path, &claim.path)))
            {
                return Err(Code::NoSuchItem.with_step(format!("you have no claim on {stray}"), NextStep::ListClaims));
            }
            claims.retain(|claim| paths.is_empty() || paths.iter().any(|path| claim.case.covers(path, &claim.path)));
            claims.iter().try_for_each(|claim| tx.end_claim(claim))?;
            let listed = claims.iter().map(|claim| claim.path.as_str()).collect::<Vec<_>>().join(", ");
            if let Some(pr) = pr {
                let issue = claims.iter().find_map(|claim| claim.issue.as_ref()).map(|issue| format!(" {issue}"));
                let text = format!("Finished{}: {pr}\n{listed}", issue.unwrap_or_default());
                tx.post(Post::new(Kind::Notice, self.id, Audience::Everyone, text.trim_end()))?;
            } else if !claims.is_empty() {
                tx.post_step(self.id, &format!("released {listed}"))?;
            }
            tx.made_progress(self.id)?;
            Ok(claims)
        })
    }

    /// Waits for a work tree's commit lock. It is free again once dropped, or on death.
    pub fn lock_commits(&self, work_tree: &str, timeout: Duration) -> Result<Option<Lock>> {
        let lock = Lock::wait_up_to(&self.folder.lock_file_for("turn", work_tree), timeout)?;
        if lock.is_some() {
            self.write(|tx| {
                tx.check_no_emergency()?;
                tx.worked(self.id, "has the turn to commit")
            })?;
        }
        Ok(lock)
    }

    /// Quiet mail for those who share the work tree, and a line of the timeline for everyone else.
    pub fn report_commit(&self, work_tree: &str, text: &str) -> Result<()> {
        self.write(|tx| {
            let query = "SELECT m.id FROM members m JOIN checkouts c ON c.id = m.checkout
                         WHERE work_tree = ? AND m.id != ? AND left_at IS NULL AND NOT shut_down";
            let mut sharing = BTreeSet::from_iter(tx.values(query, (work_tree, self.id))?);
            let roster = tx.roster()?;
            sharing.retain(|id| roster.iter().any(|member| member.id == *id));
            // Nobody has to be woken: a member that waits to commit is waiting on the lock.
            let notice =
                Post { quiet: true, ..Post::new(Kind::Notice, self.id, Audience::Only(sharing.clone()), text) };
            if sharing.is_empty() { tx.post_step(self.id, text) } else { tx.post(notice) }.map(drop)
        })
    }
}

impl Person<'_> {
    /// Gives a claimed path to another member, or with none ends the claim.
    pub fn reassign_claim(&self, path: &str, to: Option<&str>) -> Result<()> {
        self.write(|tx| {
            let claim =
                tx.claims()?.into_iter().find(|claim| claim.case.is_same(&claim.path, path.trim_end_matches('/')));
            let claim = claim.ok_or_else(|| {
                Code::NoSuchItem.error(format!("nobody has claimed {path}"), "Board lists the claims.")
            })?;
            let Some(to) = to else { return tx.take_claim(MemberId::PERSON, &claim, "it is free") };
            let new_claim = NewClaim {
                paths: vec![claim.path],
                checkout: claim.checkout,
                issue: claim.issue,
                for_member: Some(to.into()),
            };
            tx.claim(MemberId::PERSON, &new_claim).map(drop)
        })
    }
}

impl Tx<'_> {
    fn claim(&self, by: MemberId, new_claim: &NewClaim) -> Result<MemberId> {
        let NewClaim { paths, checkout, issue, for_member } = new_claim;
        limits::lines("a path", paths)?;
        limits::optional_line("the issue", issue.as_deref())?;
        self.run_due_timers()?;
        if for_member.is_some() {
            self.check_leads(by, "claim for another member", NextStep::Send)?;
        }
        let holder = match for_member {
            Some(name) => self.member(self.find_agent(name)?)?,
            None => self.member(by)?,
        };
        self.check_not_stopped(holder.id, "new claims are refused")?;
        if holder.left {
            return Err(Code::WrongState.with_step(format!("{} has left", holder.name), NextStep::Join));
        }
        // Where the holder works is where its claim counts, whoever made it.
        let Checkout { work_tree, branch, .. } =
            if holder.id != by && !holder.checkout.work_tree.is_empty() { &holder.checkout } else { checkout };
        let checkout_id = self.checkout_id(&Checkout { work_tree: work_tree.clone(), ..checkout.clone() })?;
        for path in paths {
            for claim in self.claims()?.iter().filter(|claim| claim.overlaps(&checkout.repository, path)) {
                if claim.member.id == holder.id {
                    continue;
                }
                if for_member.is_none() {
                    return Err(taken(path, claim, work_tree));
                }
                self.take_claim(by, claim, &format!("{path} goes to {}", holder.name))?;
            }
            self.end_claim_on(&checkout.repository, path)?;
            self.run(
                "INSERT INTO claims (checkout, path, member, branch, issue, since) VALUES (?, ?, ?, ?, ?, ?)",
                (checkout_id, path, holder.id, branch, issue, self.now),
            )?;
        }
        let listed =
            format!("{}{}", paths.join(", "), issue.as_ref().map(|issue| format!(" for {issue}")).unwrap_or_default());
        if holder.id == by {
            self.worked(by, &format!("claimed {listed}"))?;
        } else {
            self.post(
                Post::direct(Kind::Notice, by, holder.id, &format!("You now hold the claim on {listed}."))
                    .done_as(format!("gave {} the claim on {listed}", holder.name), None),
            )?;
        }
        Ok(holder.id)
    }

    fn take_claim(&self, by: MemberId, claim: &Claim, because: &str) -> Result<()> {
        self.end_claim(claim)?;
        let text = format!("Your claim on {} has ended: {because}.", claim.path);
        if claim.member.id != by {
            self.post(
                Post::direct(Kind::Notice, by, claim.member.id, &text)
                    .done_as(format!("ended {}'s claim on {}", claim.member, claim.path), None),
            )?;
        }
        Ok(())
    }

    pub fn end_claims_of(&self, member: MemberId) -> Result<()> {
        self.run("DELETE FROM expired_claims WHERE member = ?", [member])?;
        self.run("DELETE FROM claims WHERE member = ?", [member]).map(drop)
    }

    fn end_claim(&self, claim: &Claim) -> Result<()> {
        self.end_claim_on(&claim.checkout.repository, &claim.path)
    }

    fn end_claim_on(&self, repository: &str, path: &str) -> Result<()> {
        let delete =
            "DELETE FROM claims WHERE path = ? AND checkout IN (SELECT id FROM checkouts WHERE repository = ?)";
        self.run(delete, (path, repository)).map(drop)
    }
}

/// How the disk that a repository, or a folder outside git, is on treats case.
pub(in crate::mailbox) fn case_in(checkout: &Checkout) -> Case {
    let folder = if checkout.repository.is_empty() { &checkout.work_tree } else { &checkout.repository };
    if disk::ignores_case(folder.as_ref()) { Case::Ignored } else { Case::Matters }
}

/// `work_tree` is where the refused claim was to count.
fn taken(path: &str, Claim { path: held, member, checkout, .. }: &Claim, work_tree: &str) -> Error {
    let shares_checkout = checkout.work_tree == work_tree;
    let refusal = Code::ClaimTaken.error(
        format!("{path} overlaps {held}, which {member} claimed first{}", checkout.on_branch()),
        format!("Nothing was claimed. {}", overlap_advice(&member.name, shares_checkout)),
    );
    if shares_checkout { refusal.then(NextStep::Send) } else { refusal }
}
