//! The console's `:launch` and `:up` as jobs. What can be refused quickly is refused before a job is stored.

use std::path::Path;

use super::{LaunchSpec, Relaunch, arguments, new_launch};
use crate::mailbox::{Mailbox, Person};
use crate::team::error::{Code, Result};
use crate::team::job::Job;
use crate::team::members::launch::{Launch, LaunchJob};
use crate::text::{mask_arguments, normalize};

pub fn queue_launch(person: Person<'_>, spec: &LaunchSpec, folder: &Path) -> Result<()> {
    super::check(spec, folder, person.path())?;
    let new = new_launch(spec, folder);
    person.check_launch(&new)?;
    for stored in person.jobs()? {
        if matches!(&stored.job, Job::Launch(other) if normalize(&other.name) == normalize(&new.name)) {
            if stored.is_unfinished() {
                let message = format!("{} is already being launched", new.name);
                return Err(Code::NameTaken.error(message, "Choose another name."));
            }
            person.dismiss_failed_job(stored.id)?;
        }
    }
    let earlier_launch = last_launch(&person, &new.name)?.map(|launch| launch.at.0);
    let file = arguments::save_if_secret(&new.arguments, person.path())?;
    let job = Job::Launch(Box::new(LaunchJob {
        name: new.name,
        host: new.host,
        folder: new.folder,
        role: new.role,
        task: new.task,
        worktree: spec.worktree.is_some(),
        branch: spec.worktree.clone().flatten(),
        arguments: mask_arguments(&new.arguments),
        arguments_file: file.and_then(|file| Some(file.file_name()?.to_string_lossy().into_owned())),
        earlier_launch,
    }));
    person.queue_job(&job).inspect_err(|_| remove_secrets(&person, &job))
}

pub fn queue_relaunch(person: Person<'_>, names: &[String]) -> Result<()> {
    for name in names {
        person.find_agent(name)?;
    }
    person.queue_job(&Job::Relaunch(names.to_vec()))
}

/// Returns what to tell the person.
pub fn launch(mailbox: &Mailbox, job: &LaunchJob) -> Result<String> {
    // A run that was cut off may have got as far as recording the launch.
    if let Some(launch) = last_launch(mailbox, &job.name)?
        && Some(launch.at.0) != job.earlier_launch
        && !mailbox.as_system().abandon_launch(launch.member)?
    {
        return Ok(format!("{} has been started already.", job.name));
    }
    let launched = super::launch(mailbox, &spec_of(mailbox, job)?, Path::new(&job.folder), |_| ())?;
    let name = &launched.member;
    let mut news = vec![format!("Started {name} in a new tmux window.")];
    news.extend_from_slice(&launched.worktree_notes);
    if let Some(work_tree) = &launched.former_work_tree {
        news.push(format!("{name} last worked in {work_tree}. :up would have resumed it there."));
    }
    news.extend(launched.attach_command().map(|command| format!("To see it, run: {command}")));
    Ok(news.join(" "))
}

/// Returns what to tell the person. Those whom an earlier run has started are no longer offline, and so are left alone.
pub fn relaunch(mailbox: &Mailbox, names: &[String]) -> Result<String> {
    let relaunches = super::relaunch(mailbox, names)?;
    if relaunches.is_empty() {
        return Ok("Nobody with a known host is offline, so nothing was started.".to_owned());
    }
    let mut news: Vec<String> = relaunches.iter().map(|each| each.describe(|error| error.hint.clone())).collect();
    let attach = relaunches.iter().find_map(Relaunch::attach_command);
    news.extend(attach.map(|command| format!("To see them, run: {command}")));
    Ok(news.join(" "))
}

/// For a job that will not run again, however it ended.
pub fn remove_secrets(mailbox: &Mailbox, job: &Job) {
    if let Job::Launch(launch) = job
        && let Some(file) = &launch.arguments_file
    {
        arguments::remove(&mailbox.path().join(file));
    }
}

fn last_launch(mailbox: &Mailbox, name: &str) -> Result<Option<Launch>> {
    mailbox.find_agent(name).map_or(Ok(None), |member| mailbox.launch_of(member))
}

fn spec_of(mailbox: &Mailbox, job: &LaunchJob) -> Result<LaunchSpec> {
    Ok(LaunchSpec {
        host: job.host,
        name: job.name.clone(),
        role: job.role.clone(),
        worktree: job.worktree.then(|| job.branch.clone()),
        task: job.task,
        window: true,
        arguments: match &job.arguments_file {
            Some(file) => arguments::load(&mailbox.path().join(file))?,
            None => job.arguments.clone(),
        },
    })
}
