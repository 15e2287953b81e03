//! Reads files out of jars and folders of classes.

use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::paths::{has_extension, is_newer, paths_of};

/// An entry that unpacks to more is no source file, class or library.
const LARGEST_ENTRY: u64 = 64 << 20;
/// Where a jar may keep its own classes: at the top, as Spring Boot does, or as a war does.
const CLASS_FOLDERS: [&str; 3] = ["", "BOOT-INF/classes/", "WEB-INF/classes/"];

/// Reads from jars and folders of classes. Each jar is opened once.
#[derive(Default)]
pub struct Archives(FxHashMap<PathBuf, Option<ZipArchive<BufReader<File>>>>);

impl Archives {
    fn open(&mut self, jar: &Path) -> Option<&mut ZipArchive<BufReader<File>>> {
        let open = || ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok();
        self.0.entry(jar.to_owned()).or_insert_with(open).as_mut()
    }

    pub fn has(&mut self, jar: &Path, entry: &str) -> bool {
        self.open(jar).is_some_and(|archive| archive.index_for_name(entry).is_some())
    }

    pub fn read(&mut self, jar: &Path, entry: &str) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        self.open(jar)?.by_name(entry).ok()?.take(LARGEST_ENTRY).read_to_end(&mut content).ok()?;
        Some(content)
    }

    /// `location` is a jar or a folder, and `class` is written like `shop/Cart`.
    pub fn has_class(&mut self, location: &Path, class: &str) -> bool {
        match location.is_dir() {
            true => location.join(format!("{class}.class")).is_file(),
            false => CLASS_FOLDERS
                .iter()
                .any(|folder| self.has(location, &format!("{folder}{class}.class"))),
        }
    }

    /// Whether a source was edited after this class file or jar was built.
    ///
    /// For a reproducible build, Spring Boot sets the time of the jar itself back to that of its
    /// entries. Then only the time at which that was done tells when it was built.
    pub fn is_older(&mut self, built: &Path, source: &Path) -> bool {
        let (Ok(file), Ok(edited)) = (fs::metadata(built), fs::metadata(source)) else {
            return false;
        };
        let is_backdated = file.mtime_nsec() == 0
            && (edited.mtime(), edited.mtime_nsec()) <= (file.ctime(), file.ctime_nsec());
        is_newer(source, built) && !(is_backdated && self.has_one_time(built))
    }

    fn has_one_time(&mut self, jar: &Path) -> bool {
        // Looking at an entry takes a read from the file.
        const MOST_ENTRIES: usize = 16;
        let Some(archive) = self.open(jar) else { return false };
        let sample = (0..archive.len()).step_by(archive.len() / MOST_ENTRIES + 1);
        let mut times = sample.map(|at| archive.by_index_raw(at).ok()?.last_modified());
        times.next().is_some_and(|first| times.all(|time| time == first))
    }

    pub fn read_class(&mut self, location: &Path, class: &str) -> Option<Vec<u8>> {
        match location.is_dir() {
            true => fs::read(location.join(format!("{class}.class"))).ok(),
            false => CLASS_FOLDERS
                .iter()
                .find_map(|folder| self.read(location, &format!("{folder}{class}.class"))),
        }
    }

    /// The classes in a folder of a jar or folder, and in those below it up to this depth.
    pub fn classes(&mut self, location: &Path, package: &str, depth: usize) -> Vec<String> {
        let entries = if location.is_dir() {
            let files = WalkDir::new(location.join(package)).max_depth(depth).sort_by_file_name();
            let below =
                |file: PathBuf| Some(file.strip_prefix(location).ok()?.to_str()?.to_owned());
            paths_of(files).filter_map(below).collect()
        } else {
            self.entries(location)
        };
        let is_wanted = |class: &&str| {
            let below = Path::new(class).strip_prefix(package);
            below.is_ok_and(|below| below.iter().count() <= depth)
        };
        let classes = entries.iter().filter_map(|entry| entry.strip_suffix(".class"));
        classes.filter(is_wanted).map(str::to_owned).collect()
    }

    pub fn entries(&mut self, jar: &Path) -> Vec<String> {
        self.open(jar).map(|archive| entries_of(archive)).unwrap_or_default()
    }

    /// Those of a jar that is itself an entry of `jar`.
    pub fn entries_within(&mut self, jar: &Path, entry: &str) -> Vec<String> {
        let inner =
            self.read(jar, entry).and_then(|bytes| ZipArchive::new(Cursor::new(bytes)).ok());
        inner.map(|archive| entries_of(&archive)).unwrap_or_default()
    }
}

fn entries_of(archive: &ZipArchive<impl Read + Seek>) -> Vec<String> {
    archive.file_names().flatten().map(Into::into).collect()
}

pub fn is_jar(path: &Path) -> bool {
    has_extension(path, &["jar"])
}

/// The jars with classes in a folder, in a fixed order.
pub fn jars_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let files = paths_of(WalkDir::new(folder).max_depth(depth).sort_by_file_name());
    files.filter(|file| has_classes(file)).collect()
}

/// By its name.
pub fn has_classes(jar: &Path) -> bool {
    let name = jar.to_string_lossy();
    is_jar(jar) && !name.ends_with("-sources.jar") && !name.ends_with("-javadoc.jar")
}
