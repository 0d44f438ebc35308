//! Everything the views show, read in one transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::tasks::{TaskLimits, Tasks};
use crate::console::requests::review::sort_for_reading;
use crate::mailbox::{Person, TimelineEntry, TimelinePage, TimelineWindow, UnseenCounts};
use crate::services::checkout;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, MessageId, RequestId, ReviewId, TaskId};
use crate::team::job::StoredJob;
use crate::team::mail::digest::Digest;
use crate::team::mail::message::Message;
use crate::team::members::health::Finding;
use crate::team::members::member::{Member, Who};
use crate::team::members::session::Session;
use crate::team::members::shutdown::{Shutdown, TeamState};
use crate::team::members::tool_call::ToolCall;
use crate::team::memory::handoff::Handoff;
use crate::team::memory::item::{Item, ItemKind, Mode};
use crate::team::requests::plan::{EarlierRevision, Plan, PlanState, PlanTopics};
use crate::team::requests::{Answer, Comment, Form, FormReply, Request, Subject};
use crate::team::rules::{Group, Rules};
use crate::team::time::Time;
use crate::team::work::autopilot;
use crate::team::work::board::Board;
use crate::team::work::check::MergeCheck;
use crate::team::work::claim::Claim;
use crate::team::work::report::Report;
use crate::team::work::review::Review;
use crate::team::work::scope::Overlap;
use crate::team::work::settings::WorkSettings;
use crate::team::work::task::Task;

const ANSWERED_SHOWN: usize = 50;

/// The parts of a snapshot that depend on where the person is looking.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SnapshotQuery {
    pub window: TimelineWindow,
    pub request: Option<RequestId>,
    pub message: Option<MessageId>,
    /// The task whose steps are shown.
    pub steps: Option<TaskId>,
    /// All of memory, and not just its decisions.
    pub memory: bool,
    /// When the person left.
    pub digest_since: Option<Time>,
    pub report_since: Option<Time>,
    /// Whether to find those whom `:up` would start.
    pub to_relaunch: bool,
    pub tasks: TaskLimits,
    /// How many of the newest decisions to load, of the team's and of the person's.
    pub decisions: usize,
    /// The member whose last tool calls and words are shown.
    pub member: Option<MemberId>,
    /// The review whose check's output is shown.
    pub check: Option<ReviewId>,
    /// The commands that the palette offers as the check.
    pub verified_commands: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub members: Vec<Member>,
    /// How many have been offline for a day, and so are left out of `members`.
    pub long_offline: usize,
    /// Those whom `:up` would start, if the query asks. The reader adds those that `members` leaves out.
    pub to_relaunch: Vec<Who>,
    /// Sessions that are no member: those that the rules still bind, then the rest.
    pub guests: Vec<Session>,
    /// The members whose session would stay bound if they were removed.
    pub would_be_detached: Vec<MemberId>,
    /// The last tool calls of the member that the Team view has selected.
    pub calls: Option<(MemberId, Vec<ToolCall>)>,
    /// Loaded for the Team view.
    pub last_words: HashMap<MemberId, (Time, String)>,
    pub timeline: TimelinePage,
    pub newest: Option<MessageId>,
    pub unseen: HashMap<MemberId, UnseenCounts>,
    pub oldest_unseen: Option<(MessageId, Time)>,
    /// When a console other than this one was last open.
    pub last_other_console: Option<Time>,
    pub latest_for_person: Option<Message>,
    /// Open ones in the order to take them, then closed ones, newest first.
    pub requests: Vec<Request>,
    pub detail: Option<RequestDetail>,
    pub message: Option<Message>,
    /// The thread that `message` is part of.
    pub thread: Vec<Message>,
    pub steps: Option<(Task, Vec<TimelineEntry>)>,
    pub tasks: Tasks,
    pub board: Board,
    /// The decisions reached the query's limit, so there may be more.
    pub has_older_decisions: bool,
    pub claims: Vec<Claim>,
    pub plans: Vec<Plan>,
    /// By branch, kind and member.
    pub items: Vec<Item>,
    pub modes: BTreeMap<Option<String>, Mode>,
    pub handoffs: Vec<Handoff>,
    pub groups: Vec<Group>,
    pub rules: Rules,
    pub settings: WorkSettings,
    /// `None` while it is off.
    pub autopilot: Option<autopilot::AutopilotStatus>,
    pub verified_commands: Vec<String>,
    /// Of the review that the query names.
    pub check: Option<(ReviewId, Option<MergeCheck>)>,
    pub digest: Digest,
    pub report: Option<Report>,
    pub findings: Vec<Finding>,
    pub jobs: Vec<StoredJob>,
    pub shutdown: Option<Shutdown>,
    /// The members that run in a window that we opened.
    pub windows: Vec<MemberId>,
    pub is_closing_windows: bool,
}

/// A request whole, with what the person needs in order to judge it.
#[derive(Clone, Debug, PartialEq)]
pub struct RequestDetail {
    pub request: Request,
    pub plan_state: Option<PlanState>,
    /// The last revision that the person answered, which changes are shown from.
    pub base: Option<EarlierRevision>,
    /// The revision before this one, whoever answered it.
    pub previous: Option<EarlierRevision>,
    pub comments: Vec<Comment>,
    pub form: Option<Form>,
    /// To the form's questions, once it is answered.
    pub replies: Vec<FormReply>,
    /// Other permission prompts that wait with the very same text.
    pub identical: Vec<Request>,
    pub checklist: Option<PlanTopics>,
    /// What a plan will touch, and what of that is somebody else's.
    pub paths: Vec<String>,
    pub overlaps: Vec<Overlap>,
    /// Why approving a proposal would fail.
    pub conflict: Option<Error>,
    pub review: Option<ReviewDetail>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewDetail {
    pub review: Review,
    pub plan: Option<Plan>,
    /// The files that the person has viewed, each as its path and a version.
    pub viewed: HashSet<(String, String)>,
}

impl Snapshot {
    pub fn load(person: Person<'_>, query: &SnapshotQuery) -> Result<Self> {
        person.read_transaction(|| {
            let mut members = person.roster()?;
            let to_relaunch = if query.to_relaunch && person.shutdown(None)?.state == TeamState::Running {
                person.to_relaunch(&members)?
            } else {
                Vec::new()
            };
            checkout::refresh_branches(&mut members);
            let mut requests = person.request_queue()?;
            requests.extend(person.closed_requests(ANSWERED_SHOWN)?);
            let message = query.message.map(|id| person.message_for(id, Some(MemberId::PERSON)));
            let board = person.board_with_newest_decisions(query.decisions)?;
            let mut items =
                if query.memory { person.live_items()? } else { person.newest_decision_items(query.decisions)? };
            let has_older_decisions = board.decisions.len() == query.decisions || items.len() == query.decisions;
            items.sort_by(|one, other| {
                (&one.checkout.branch, one.kind, one.author.id).cmp(&(
                    &other.checkout.branch,
                    other.kind,
                    other.author.id,
                ))
            });
            let modes = if query.memory { memory_modes(person, &items, &members)? } else { BTreeMap::new() };
            let last_words = if query.member.is_some() { last_words(person, &members)? } else { HashMap::new() };
            let shutdown = person.shutdown_to_watch()?;
            let mut windows = person.members_in_own_windows()?;
            windows
                .retain(|id| members.iter().any(|member| member.id == *id && member.presence.offline_since.is_none()));
            Ok(Self {
                windows,
                modes,
                items,
                handoffs: person.live_handoffs()?,
                findings: person.findings(members.clone())?,
                long_offline: person.member_count()? - members.len(),
                members,
                to_relaunch,
                guests: [person.detached_sessions()?, person.guests()?].concat(),
                would_be_detached: person.sessions_to_detach()?.iter().filter_map(|session| session.member).collect(),
                calls: query.member.map(|member| (member, person.tool_calls(member))),
                last_words,
                timeline: person.timeline_page(query.window)?,
                newest: Some(person.newest_message()?),
                unseen: person.unseen()?,
                oldest_unseen: person.oldest_unseen(query.window.member)?,
                last_other_console: person.last_other_console(),
                requests,
                detail: unless_gone(query.request.map(|id| RequestDetail::load(person, id)))?,
                message: unless_gone(message)?,
                thread: query.message.map(|id| person.thread(id)).transpose()?.unwrap_or_default(),
                steps: unless_gone(query.steps.map(|task| person.steps(task)))?,
                latest_for_person: person.latest_for_person()?,
                tasks: Tasks::load(person, &query.tasks)?,
                board,
                has_older_decisions,
                claims: person.claims()?,
                plans: person.plan_outlines()?,
                groups: person.groups()?,
                rules: person.rules()?,
                settings: person.work_settings()?,
                autopilot: person.autopilot_status()?,
                verified_commands: if query.verified_commands { person.verified_commands()? } else { Vec::new() },
                check: unless_gone(query.check.map(|id| Ok((id, person.review(id)?.merge_check))))?,
                digest: query.digest_since.map(|since| person.digest(since)).transpose()?.unwrap_or_default(),
                report: query.report_since.map(|since| person.work_report(since)).transpose()?,
                jobs: person.jobs()?,
                is_closing_windows: person.closing_windows()?.is_some(),
                shutdown: if shutdown.state == TeamState::Running { None } else { Some(shutdown) },
            })
        })
    }

    /// The requests that wait for the person.
    pub fn waiting(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| request.needs_person())
    }

    /// The most urgent request whose answer the task waits for.
    pub fn request_blocking(&self, task: &Task) -> Option<&Request> {
        self.requests.iter().find(|request| request.blocked_tasks.contains(&task.id))
    }

    pub fn member(&self, id: MemberId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    pub fn remembered_decisions(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().rev().filter(|item| item.kind == ItemKind::Decision)
    }

    pub fn unseen_total(&self) -> UnseenCounts {
        self.unseen.values().copied().sum()
    }
}

impl RequestDetail {
    fn load(person: Person<'_>, id: RequestId) -> Result<Self> {
        let request = person.request(id)?;
        let conflict = if request.is_open() { person.proposal_conflict(&request)? } else { None };
        let (form, replies) = person.form(id)?.unzip();
        let is_prompt = request.is_open() && request.subject == Subject::Permission;
        let identical = if is_prompt { person.identical_requests(id)? } else { Vec::new() };
        let mut detail = Self {
            form,
            replies: replies.unwrap_or_default(),
            identical,
            request,
            plan_state: None,
            review: None,
            base: None,
            previous: None,
            comments: Vec::new(),
            checklist: None,
            paths: Vec::new(),
            overlaps: Vec::new(),
            conflict,
        };
        if let Subject::Plan(plan) = detail.request.subject {
            let whole = person.plan(plan)?;
            detail.plan_state = Some(whole.state);
            detail.base = person.last_revision_answered_by(plan, MemberId::PERSON)?;
            detail.previous = person.last_revision(plan)?;
            if detail.request.is_open() {
                detail.checklist = Some(PlanTopics::of(&whole.text));
                detail.overlaps = if whole.scope.paths.is_empty() {
                    Overlap::in_text(&whole, &person.member(whole.author.id)?.checkout, &person.claims()?)
                } else {
                    person.overlaps(&whole)?
                };
            }
            detail.paths = whole.scope.paths;
        }
        let mut last_answered = detail.base.as_ref().map(|base| base.number);
        if let Subject::Review(review) | Subject::Landing(review) = detail.request.subject {
            let mut review = person.review(review)?;
            sort_for_reading(&mut review.changes.files);
            // An offer to land shows the whole change, and not what is new since a round.
            review.previous = review.previous.filter(|_| review.request == id);
            let plan = review.plan.map(|plan| person.plan(plan)).transpose()?;
            last_answered = review.previous.as_ref().map(|round| round.number);
            let viewed = person.viewed_files(review.request)?;
            detail.review = Some(ReviewDetail { review, plan, viewed });
        }
        let answered = if detail.request.answer.as_ref().is_some_and(Answer::is_the_persons) {
            Some(detail.request.revision)
        } else {
            last_answered
        };
        detail.comments = person.comments(id, answered)?;
        Ok(detail)
    }
}

fn last_words(person: Person<'_>, members: &[Member]) -> Result<HashMap<MemberId, (Time, String)>> {
    let mut all = HashMap::new();
    for member in members {
        all.extend(person.last_words(member.id)?.map(|words| (member.id, words)));
    }
    Ok(all)
}

/// The mode of each branch that has an item or a member.
fn memory_modes(person: Person<'_>, items: &[Item], members: &[Member]) -> Result<BTreeMap<Option<String>, Mode>> {
    let checkouts = items.iter().map(|item| &item.checkout).chain(members.iter().map(|member| &member.checkout));
    let branches: BTreeSet<_> = checkouts.map(|checkout| &checkout.branch).collect();
    branches.into_iter().map(|branch| Ok((branch.clone(), person.memory_mode(branch.as_deref())?))).collect()
}

/// What the person was looking at may have been pruned, and that must not fail the whole snapshot.
fn unless_gone<T>(loaded: Option<Result<T>>) -> Result<Option<T>> {
    match loaded {
        Some(Err(error)) if error.code == Code::NoSuchItem => Ok(None),
        loaded => loaded.transpose(),
    }
}
