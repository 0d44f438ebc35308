//! The file system that a path is on.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use sysinfo::{DiskRefreshKind, Disks};

/// How the names of network file systems start.
const NETWORK: &[&str] = &["nfs", "cifs", "smb", "9p", "afs", "ceph", "glusterfs", "lustre", "fuse.sshfs", "virtiofs"];

/// Follows links as far as the path exists, since a file may be claimed before it is made.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        absolute.components().fold(PathBuf::new(), |mut so_far, part| {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(so_far.pop()),
                _ => so_far.push(part),
            }
            so_far.canonicalize().unwrap_or(so_far)
        })
    })
}

/// The kind of network file system that `path` is on, if it is on one.
pub fn network_file_system(path: &Path) -> Option<String> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing()).ok()?;
    let mounts = disks.iter().filter_map(|disk| Some((disk.mount_point(), disk.file_system().to_str()?)));
    network_mount(mounts, &path.canonicalize().ok()?).map(str::to_owned)
}

/// Tells a folder from every other, and stays the same when it is moved within its file system.
pub fn identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    // Inodes are reused at once. The device's number is left out, since it may change at a reboot.
    let created = metadata.created().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Some(format!("{}-{}", metadata.ino(), created.as_nanos()))
}

/// Whether the disk takes `README` and `readme` for one file, as a Mac's does by default.
/// It looks for `folder` under another spelling, so it writes nothing, and says no for a folder that is gone.
pub fn ignores_case(folder: &Path) -> bool {
    let inode = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    // A name with no letters has no other spelling, so its parent is tried.
    for folder in folder.ancestors() {
        let Some(name) = folder.file_name().and_then(|name| name.to_str()) else { continue };
        if let Some(other) = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].iter().find(|other| *other != name)
        {
            let respelled = inode(&folder.with_file_name(other));
            return respelled.is_some() && respelled == inode(folder);
        }
    }
    false
}

/// The mode counts too, since root is allowed everything. A path with nothing there is not read-only.
pub fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        metadata.permissions().readonly() || rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err()
    })
}

fn network_mount<'a>(mounts: impl Iterator<Item = (&'a Path, &'a str)>, path: &Path) -> Option<&'a str> {
    let enclosing = mounts.filter(|(point, _)| path.starts_with(point));
    let (_, kind) = enclosing.max_by_key(|(point, _)| point.as_os_str().len())?;
    NETWORK.iter().any(|network| kind.starts_with(network)).then_some(kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_mount_decides_whether_it_is_a_network_one() {
        let mounts = [("/", "ext4"), ("/my home", "nfs4"), ("/my home/local", "xfs")];
        let mounts = mounts.map(|(point, kind)| (Path::new(point), kind));
        let kinds = ["/my home/shop", "/my home/local/shop", "/srv"]
            .map(|path| network_mount(mounts.into_iter(), path.as_ref()));
        assert_eq!(kinds, [Some("nfs4"), None, None]);
    }
}
