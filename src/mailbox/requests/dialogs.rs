//! A host's own dialogs as requests, so that the person has one place to answer.
//!
//! No event reports an answer given in the host, so such a request ends when its hook dies, its
//! tool call completes or its session moves on.
//!
//! The database gets a permission prompt masked, so no log, free page or backup ever has its secrets. While it is open,
//! its whole text is in the file that its hook has locked.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::queue::NewRequest;
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::lock::Lock;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, System, Tx};
use crate::team::error::{Context, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::session::SessionId;
use crate::team::requests::plan::{NewPlan, Plan, PlanState};
use crate::team::requests::{Answer, Dialog, DialogKind, NewAnswer, Request, RequestState, Revision, Subject, Verdict};
use crate::text::mask_secrets;

/// Starts from the open requests, since a session keeps every dialog that it has had.
const OPEN_DIALOGS: &str = "SELECT request FROM requests r CROSS JOIN dialogs ON request = r.id WHERE state = 'open'";

impl Mailbox {
    /// Open requests whose hook no longer waits.
    pub fn abandoned_dialogs(&self) -> Result<Vec<RequestId>> {
        let mut open = self.values(OPEN_DIALOGS, ())?;
        open.retain(|request| !Lock::is_held(&self.dialog_lock(*request)));
        Ok(open)
    }

    pub(super) fn dialogs_of(&self, session: SessionId, call: Option<&str>) -> Result<Vec<RequestId>> {
        if let Some(call) = call
            && !self.has_had_dialog(session, call)?
        {
            return Ok(Vec::new());
        }
        self.values(&format!("{OPEN_DIALOGS} AND session = ?1 AND (?2 IS NULL OR call = ?2)"), (session, call))
    }

    /// Hooks ask around every tool call, and few have one, so this goes before the queries that join its request.
    pub(super) fn has_had_dialog(&self, session: SessionId, call: &str) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM dialogs WHERE session = ? AND call = ?)", (session, call))
    }

    /// Gives an open permission prompt its whole text. Without its file it is abandoned, and takes no answer.
    pub(super) fn unmask_prompt(&self, request: &mut Request) -> Result<()> {
        if request.is_open() && request.subject == Subject::Permission {
            match fs::read_to_string(self.dialog_lock(request.id)) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                text => request.text = text.context(format_args!("read {}", request.id))?,
            }
        }
        Ok(())
    }

    pub(super) fn remove_dialog_file(&self, request: RequestId) {
        let _ = fs::remove_file(self.dialog_lock(request));
    }

    fn dialog_lock(&self, request: RequestId) -> PathBuf {
        self.folder.lock_file(&request.to_string())
    }
}

impl System<'_> {
    /// For a request that is closed.
    pub fn remove_dialog_lock(&self, request: RequestId) {
        self.remove_dialog_file(request);
    }

    /// Removes the lock files of hooks that were killed after their answer.
    pub(in crate::mailbox) fn sweep_dialog_locks(&self) -> Result<()> {
        // Within a write, so that no dialog opens meanwhile.
        self.write(|tx| {
            let open: Vec<RequestId> = tx.values(OPEN_DIALOGS, ())?;
            let files = fs::read_dir(self.folder.lock_file("")).into_iter().flatten().flatten();
            for request in files.filter_map(|file| file.file_name().to_str()?.parse().ok()) {
                if !open.contains(&request) {
                    self.remove_dialog_lock(request);
                }
            }
            Ok(())
        })
    }

    /// Ends a session's requests except its subagents', and says whether any of those is left.
    pub fn close_own_dialogs(&self, session: SessionId) -> Result<bool> {
        let own = || self.values(&format!("{OPEN_DIALOGS} AND session = ? AND NOT of_subagent"), [session]);
        if !own()?.is_empty() {
            self.write(|tx| own()?.into_iter().try_for_each(|request| tx.expire_dialog(request)))?;
        }
        Ok(self.dialogs_of(session, None)?.into_iter().any(|request| Lock::is_held(&self.dialog_lock(request))))
    }

    /// Ends a session's requests: the one for `call`, or all. Writes only if there is one.
    pub fn close_dialogs(&self, session: SessionId, call: Option<&str>) -> Result<()> {
        if self.dialogs_of(session, call)?.is_empty() {
            Ok(())
        } else {
            self.write(|tx| tx.close_dialogs(session, call))
        }
    }
}

impl Agent<'_> {
    /// The request stays open for as long as the lock is held.
    pub fn open_dialog(
        &self,
        session: SessionId,
        dialog: &Dialog,
        of_subagent: bool,
    ) -> Result<(Revision, Option<Lock>)> {
        let is_prompt = matches!(dialog.kind, DialogKind::Permission);
        if is_prompt {
            limits::body("the tool call", &dialog.text)?;
        }
        // Outside the write, since a long text takes a while.
        let masked = mask_secrets(if is_prompt { &dialog.text } else { "" });
        self.write(|tx| {
            tx.close_dialogs(session, Some(&dialog.call))?;
            let request = match &dialog.kind {
                DialogKind::Plan => tx.submit_host_plan(self.id, session, &dialog.text)?.request,
                DialogKind::Form(form) => tx.ask_form(self.id, dialog, form)?,
                DialogKind::Permission => {
                    let request =
                        tx.ask(&NewRequest::for_person(Subject::Permission, self.id, &dialog.title, &masked))?;
                    // One that is left from a deleted mailbox would pass for this prompt's.
                    tx.remove_dialog_file(request);
                    let text = format!("asks permission: {}", dialog.title);
                    tx.post(Post::direct(Kind::Question, self.id, MemberId::PERSON, &text).about(request))?;
                    request
                }
            };
            tx.run("UPDATE requests SET choices = ? WHERE id = ?", (Json(&dialog.choices), request))?;
            tx.run("REPLACE INTO dialogs VALUES (?, ?, ?, ?)", (request, session, &dialog.call, of_subagent))?;
            let lock = Lock::attempt(&tx.dialog_lock(request))?;
            if let (DialogKind::Permission, Some(lock)) = (&dialog.kind, &lock) {
                lock.file().write_all(dialog.text.as_bytes()).context("record the prompt")?;
            }
            Ok((tx.request(request)?.revision(), lock))
        })
    }

    /// Records that the person approved a plan in the host's own dialog. It is signed by
    /// telepathy, since no hook speaks as the person.
    pub fn approved_in_host(&self, session: SessionId, text: &str) -> Result<()> {
        self.write(|tx| {
            let plan = match tx.last_host_plan(session)?.filter(|plan| plan.text.trim() == text.trim()) {
                Some(plan) if plan.state == PlanState::Approved => return Ok(()),
                Some(plan) if plan.state == PlanState::Pending => plan,
                // The host went on regardless, which does not undo an answer to this very text.
                Some(plan) if plan.state.is_refusal() => {
                    let text =
                        format!("Your host left plan mode, but {} is {}. Do not carry it out.", plan.id, plan.state);
                    let did = format!(
                        "told {} not to carry out {}, though its host left plan mode",
                        tx.who(self.id)?,
                        plan.id
                    );
                    return tx
                        .post(Post::direct(Kind::Notice, MemberId::TELEPATHY, self.id, &text).done_as(did, None))
                        .map(drop);
                }
                _ => tx.submit_host_plan(self.id, session, text)?,
            };
            // Its hook may be gone, and the answer counts all the same.
            tx.run("DELETE FROM dialogs WHERE request = ?", [plan.request])?;
            let seen = Revision { request: plan.request, number: plan.revision };
            tx.answer(
                MemberId::TELEPATHY,
                seen,
                &NewAnswer::new(Verdict::Approved, "Approved in the host's own dialog."),
            )?;
            tx.mark_request_mail_read(MemberId::PERSON, plan.request)?;
            tx.mark_request_mail_read(self.id, plan.request)
        })
    }
}

impl Tx<'_> {
    pub fn close_dialogs(&self, session: SessionId, call: Option<&str>) -> Result<()> {
        self.dialogs_of(session, call)?.into_iter().try_for_each(|request| self.expire_dialog(request))
    }

    pub fn expire_dialog(&self, request: RequestId) -> Result<()> {
        self.run("UPDATE plans SET state = 'withdrawn' WHERE request = ? AND state = 'pending'", [request])?;
        self.mark_request_mail_read(MemberId::PERSON, request)?;
        self.close_request(request, RequestState::Expired)
    }

    /// The hook carries the verdict. Only a note with a permission has no other way to the agent.
    pub fn apply_permission_answer(&self, request: &Request, answer: &Answer) -> Result<()> {
        self.remove_dialog_file(request.id);
        match &answer.note {
            Some(note) if answer.verdict == Verdict::Approved => {
                self.post(Post::direct(Kind::Answer, MemberId::PERSON, request.author.id, note)).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// A session's next try after feedback is a revision, so the person sees what changed.
    fn submit_host_plan(&self, author: MemberId, session: SessionId, text: &str) -> Result<Plan> {
        let unsettled =
            |plan: &Plan| matches!(plan.state, PlanState::Pending | PlanState::ChangesRequested | PlanState::Withdrawn);
        let earlier = self.last_host_plan(session)?.filter(|plan| plan.author.id == author && unsettled(plan));
        let headline = crate::text::title_of(text);
        let title = if headline.is_empty() { None } else { Some(headline) };
        self.submit_plan(
            author,
            &NewPlan {
                title,
                text: text.to_owned(),
                revises: earlier.map(|plan| plan.id),
                scope: None,
                task: None,
                checkout: None,
            },
        )
    }

    fn last_host_plan(&self, session: SessionId) -> Result<Option<Plan>> {
        let query =
            "SELECT p.id FROM plans p JOIN dialogs USING (request) WHERE session = ? ORDER BY p.id DESC LIMIT 1";
        self.maybe(query, [session])?.map(|id| self.plan(id)).transpose()
    }
}
