//! Reads files out of jars.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

/// An entry that unpacks to more is no source file.
const LARGEST_ENTRY: u64 = 64 << 20;

/// Each jar is opened once.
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
}
