//! The system's process table, read through sysinfo.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{Ancestor, platform};
use crate::team::members::session::Process;

struct Table {
    system: System,
    /// What start times count from. It is read together with `system`, so that both saw the same clock.
    epoch: u64,
}

impl Table {
    fn open() -> Option<Self> {
        Some(Self { system: System::new().ok()?, epoch: platform::start_epoch() })
    }
}

/// Shared, since opening it costs more than reading a process.
static TABLE: LazyLock<Option<Mutex<Table>>> = LazyLock::new(|| Table::open().map(Mutex::new));
/// sysinfo keeps a process, and a descriptor for it, until it is asked about again after its end.
const MOST_KEPT: usize = 128;

/// `None` once it has ended, even if its parent has not yet waited for it.
pub fn find(pid: i32) -> Option<Ancestor> {
    read(pid, ProcessRefreshKind::nothing(), |entry, epoch| {
        if entry.status() == ProcessStatus::Zombie {
            return None;
        }
        let start = entry.start_time().saturating_sub(epoch) * Process::TICKS_PER_SECOND;
        Some(Ancestor {
            process: Process { pid, start, namespace: platform::own_namespace() },
            name: entry.name().to_string_lossy().into_owned(),
            parent: entry.parent().map(|parent| parent.as_u32().cast_signed()),
        })
    })
}

pub fn is_listed(pid: i32) -> bool {
    read(pid, ProcessRefreshKind::nothing(), |_, _| Some(())).is_some()
}

pub fn is_stopped(pid: i32) -> bool {
    read(pid, ProcessRefreshKind::nothing(), |entry, _| Some(entry.status())) == Some(ProcessStatus::Stop)
}

/// The path of its executable, and its arguments.
pub fn command_line(pid: i32) -> Option<(String, Vec<String>)> {
    let details = ProcessRefreshKind::nothing().with_exe(UpdateKind::Always).with_cmd(UpdateKind::Always);
    read(pid, details, |entry, _| {
        let arguments = entry.cmd().iter().skip(1).map(|word| word.to_string_lossy().into_owned());
        Some((entry.exe()?.to_string_lossy().into_owned(), arguments.collect()))
    })
}

pub fn working_folder(pid: i32) -> Option<PathBuf> {
    read(pid, ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always), |entry, _| entry.cwd().map(Path::to_owned))
}

/// Where every process that can be seen is working, but for this one's own git commands.
pub fn working_folders() -> Vec<PathBuf> {
    let Some(system) = read_all(ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always)) else { return Vec::new() };
    let own = Some(Pid::from_u32(std::process::id()));
    let others = system.processes().values().filter(|entry| entry.parent() != own || entry.name() != "git");
    others.filter_map(|entry| entry.cwd().map(Path::to_owned)).collect()
}

/// The variables that it was started with.
pub fn environment(pid: i32) -> Option<Vec<(String, String)>> {
    read(pid, ProcessRefreshKind::nothing().with_environ(UpdateKind::Always), |entry, _| {
        let pairs = entry.environ().iter().filter_map(|pair| pair.to_str()?.split_once('='));
        Some(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    })
}

/// Those that were started with this `NAME=VALUE`. This reads every process.
pub fn with_variable(pair: &str) -> Vec<i32> {
    let Some(system) = read_all(ProcessRefreshKind::nothing().with_environ(UpdateKind::Always)) else {
        return Vec::new();
    };
    let found = system.processes().values().filter(|entry| entry.environ().iter().any(|each| each == pair));
    found.map(|entry| entry.pid().as_u32().cast_signed()).collect()
}

/// This reads every process.
pub fn named(name: &str) -> Vec<i32> {
    let Some(system) = read_all(ProcessRefreshKind::nothing()) else { return Vec::new() };
    system.processes_by_exact_name(name.as_ref()).map(|entry| entry.pid().as_u32().cast_signed()).collect()
}

/// This reads every process.
pub fn children(pid: i32) -> Vec<i32> {
    parents().into_iter().filter(|(_, parent)| *parent == pid).map(|(child, _)| child).collect()
}

/// Every process, with its parent.
pub fn parents() -> Vec<(i32, i32)> {
    let Some(system) = read_all(ProcessRefreshKind::nothing()) else { return Vec::new() };
    let number = |pid: Pid| pid.as_u32().cast_signed();
    system.processes().values().filter_map(|entry| Some((number(entry.pid()), number(entry.parent()?)))).collect()
}

/// The processes in the session of `leader` whose parents are not. This reads every process.
pub fn orphans_in_session(leader: i32) -> Vec<i32> {
    let session = |pid| read(pid, ProcessRefreshKind::nothing(), |entry, _| entry.session_id());
    let is_inside = |pid| session(pid).is_some_and(|id| id.as_u32().cast_signed() == leader);
    let orphans = parents().into_iter().filter(|&(pid, parent)| pid != leader && is_inside(pid) && !is_inside(parent));
    orphans.map(|(pid, _)| pid).collect()
}

fn read_all(details: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details.without_tasks());
    Some(system)
}

fn read<T>(
    pid: i32,
    details: ProcessRefreshKind,
    extract: impl FnOnce(&sysinfo::Process, u64) -> Option<T>,
) -> Option<T> {
    let pid = Pid::from_u32(pid.try_into().ok()?);
    let mut table = TABLE.as_ref()?.lock().ok()?;
    // On macOS, sysinfo keeps the status that a process had when it was first seen.
    if cfg!(target_os = "macos") || table.system.processes().len() > MOST_KEPT {
        *table = Table::open()?;
    }
    table.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, details.without_tasks());
    extract(table.system.process(pid)?, table.epoch)
}
