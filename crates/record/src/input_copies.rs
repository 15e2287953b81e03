//! Private copies of inputs, so that a program which rewrites or deletes its input harms nothing.
//!
//! A copy lies in a tree that mirrors the input's folders, with a link for every other file in
//! them. So the program finds the same name, the same neighbours and the same settings above.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use rustc_hash::FxHashSet;
use rustix::fs::{StatVfsMountFlags, statvfs};

use crate::error::{IoContext, Result};
use crate::process::shared_memory_folder;
use crate::scratch::{self, ScratchFolder};

const MIRROR: &str = "mirror-";
/// With less than this, the copies go to the disk.
const ROOM_IN_MEMORY: u64 = 2 << 30;

#[derive(Debug)]
pub struct InputCopies {
    scratch: ScratchFolder,
    /// Runs of one input at the same time each need a mirror of their own.
    mirrors: Mutex<Vec<MirrorTree>>,
}

/// Its paths are those of the originals.
#[derive(Debug, Default)]
struct MirrorTree {
    folders: FxHashSet<PathBuf>,
    in_use: FxHashSet<PathBuf>,
}

/// When it is dropped, a link to the original takes its place.
pub struct InputCopy<'c> {
    copies: &'c InputCopies,
    mirror: usize,
    original: PathBuf,
    pub path: PathBuf,
}

impl InputCopies {
    pub fn new() -> Result<Self> {
        let memory = shared_memory_folder();
        let fits = statvfs(&memory).is_ok_and(|about| {
            about.f_bavail * about.f_frsize >= ROOM_IN_MEMORY
                && !about.f_flag.contains(StatVfsMountFlags::NOEXEC)
        });
        let scratch = if fits { ScratchFolder::new(&memory) } else { ScratchFolder::on_disk() }?;
        Ok(Self { scratch, mirrors: Mutex::default() })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// `original` is absolute, and need not exist any more.
    pub fn copy(&self, original: &Path, input: &[u8]) -> Result<InputCopy<'_>> {
        let original = plain(original);
        let make = || -> io::Result<_> {
            let mut mirrors = self.mirrors();
            let free = mirrors.iter().position(|mirror| !mirror.in_use.contains(&original));
            let mirror = free.unwrap_or_else(|| {
                mirrors.push(MirrorTree::default());
                mirrors.len() - 1
            });
            let root = self.root(mirror);
            mirrors[mirror].add_folder(&root, original.parent().unwrap_or(&original))?;
            mirrors[mirror].in_use.insert(original.clone());
            drop(mirrors);
            let copy = InputCopy { copies: self, mirror, path: within(&root, &original), original };
            copy.put(|draft| {
                let mut file = File::create(draft)?;
                file.write_all(input)?;
                if let Ok(about) = copy.original.metadata() {
                    file.set_permissions(about.permissions())?;
                    file.set_modified(about.modified()?)?;
                }
                Ok(())
            })?;
            Ok(copy)
        };
        make().during("copy an input to a temporary folder")
    }

    fn root(&self, mirror: usize) -> PathBuf {
        self.folder().join(format!("{MIRROR}{mirror}"))
    }

    fn mirrors(&self) -> MutexGuard<'_, Vec<MirrorTree>> {
        self.mirrors.lock().expect("no thread panics while it has the mirrors")
    }
}

impl MirrorTree {
    fn add_folder(&mut self, root: &Path, folder: &Path) -> io::Result<()> {
        let mirrored = within(root, folder);
        // A program may have removed it, or put a link in its place.
        if self.folders.contains(folder)
            && mirrored.symlink_metadata().is_ok_and(|about| about.is_dir())
        {
            return Ok(());
        }
        folder.parent().map(|parent| self.add_folder(root, parent)).transpose()?;
        let _ = fs::remove_file(&mirrored);
        fs::create_dir(&mirrored)?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            symlink(entry.path(), mirrored.join(entry.file_name()))?;
        }
        self.folders.insert(folder.to_owned());
        Ok(())
    }
}

impl InputCopy<'_> {
    /// Texts that a program may print of this path, each with what it would have printed of
    /// `written`, which is the original's path from `working_folder`.
    pub fn spellings(&self, written: &Path, working_folder: &Path) -> [[PathBuf; 2]; 3] {
        let [folder, written] =
            [&self.path, written].map(|path| path.parent().unwrap_or(path).to_owned());
        let shared = folder.iter().zip(working_folder).take_while(|(a, b)| a == b).count();
        let up = working_folder.iter().skip(shared).map(|_| "..".as_ref());
        let relative = up.chain(folder.iter().skip(shared)).collect();
        let mut spellings = [[relative, written.clone()], [folder, written]];
        // One of the two may be the end of the other.
        spellings.sort_by_key(|[text, _]: &[PathBuf; 2]| std::cmp::Reverse(text.as_os_str().len()));
        let [longer, shorter] = spellings;
        [longer, shorter, [self.copies.root(self.mirror), PathBuf::new()]]
    }

    /// In one step, since another run may be reading this name as a neighbour of its input.
    fn put(&self, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let draft = self.copies.folder().join(format!("draft-{}", rustix::thread::gettid()));
        make(&draft)?;
        fs::rename(&draft, &self.path).inspect_err(|_| _ = fs::remove_file(&draft))
    }
}

impl Drop for InputCopy<'_> {
    fn drop(&mut self) {
        // If the program has removed its folder, the next copy makes that again.
        let _ = match self.original.exists() {
            true => self.put(|draft| symlink(&self.original, draft)),
            false => fs::remove_file(&self.path),
        };
        self.copies.mirrors()[self.mirror].in_use.remove(&self.original);
    }
}

/// The file that a path in a mirror stands for.
pub fn original_of(path: &Path) -> Option<PathBuf> {
    let mut parts = scratch::below(path)?.iter();
    parts.next().filter(|name| name.as_encoded_bytes().starts_with(MIRROR.as_bytes()))?;
    Some(Path::new("/").join(parts.as_path()))
}

fn within(root: &Path, path: &Path) -> PathBuf {
    root.iter().chain(path.iter().skip(1)).collect()
}

/// Without `.` and `..`, which would lead out of a mirror.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain = plain.canonicalize().unwrap_or(plain);
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
