//! Answers a process that loads an instrumented module: which of its functions and sites to trace.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_llvm::ModuleDescription;
use runsayer_llvm::abi::{Briefing, DESCRIPTION_HEAD_BYTES, Plain, SEND_THE_REST};
use runsayer_trace::Mutation;
use rustc_hash::FxHashMap;

use super::build::Notes;
use super::plain_objects::files_without_probes;
use super::units::Homes;
use crate::catalogue::Catalogue;
use crate::probes::Brief;
use crate::recorded::Warning;
use crate::setup::Mutating;
use crate::sources::Place;

const LONGEST_DESCRIPTION: u64 = 1 << 30;
/// The sources may be anything.
const MOST_FILES: usize = 20_000;

pub struct Modules {
    catalogue: Arc<Catalogue>,
    homes: Homes,
    /// By the head of a description. A module that cannot be traced gets an empty answer.
    answers: FxHashMap<[u8; DESCRIPTION_HEAD_BYTES], Vec<u8>>,
    has_refused: bool,
    folder: PathBuf,
    /// The file of the compilers that the command has run.
    notes: PathBuf,
    /// Those that were searched for files without probes.
    programs: BTreeSet<PathBuf>,
    /// The names of the files that have had a warning.
    named: BTreeSet<OsString>,
}

impl Modules {
    pub fn new(brief: &Brief, notes: PathBuf) -> Self {
        let catalogue = Arc::clone(brief.catalogue);
        Self {
            catalogue,
            homes: Homes::new(brief),
            answers: FxHashMap::default(),
            has_refused: false,
            folder: brief.setup.folder.clone(),
            notes,
            programs: BTreeSet::new(),
            named: BTreeSet::new(),
        }
    }

    /// For the files that the command compiled without probes.
    pub fn build_warnings(&self) -> Vec<Warning> {
        Notes::read(&self.notes).warnings(&self.folder)
    }

    pub fn has_met_code(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn answer(&mut self, mut stream: UnixStream) -> io::Result<()> {
        let mut head = [0; DESCRIPTION_HEAD_BYTES];
        stream.read_exact(&mut head)?;
        let is_new = !self.answers.contains_key(&head);
        stream.write_all(&[if is_new { SEND_THE_REST } else { 0 }])?;
        if is_new {
            let mut description = head.to_vec();
            (&stream).take(LONGEST_DESCRIPTION).read_to_end(&mut description)?;
            let answer = Arc::clone(&self.catalogue).rewriting(|| self.brief(&description));
            self.answers.insert(head, answer);
            self.name_files_without_probes(&stream);
        }
        stream.write_all(&self.answers[&head])
    }

    /// Looks at each program once, while it waits for its answer.
    fn name_files_without_probes(&mut self, stream: &UnixStream) -> Option<()> {
        let process = rustix::net::sockopt::socket_peercred(stream).ok()?.pid.as_raw_nonzero();
        let program = format!("/proc/{process}/exe");
        self.programs.insert(fs::read_link(&program).ok()?).then_some(())?;
        let mut warnings = self.build_warnings();
        let is_rust = |file: &Path| file.extension().is_some_and(|extension| extension == "rs");
        let has_rust = self.catalogue.with_loaded(|loaded| loaded.keys().any(|file| is_rust(file)));
        // In a Rust program, C is a build script's. An interpreter has none of the user's files.
        let is_own = fs::canonicalize(&program).is_ok_and(|path| path.starts_with(&self.folder));
        let plain = File::open(&program).ok().filter(|_| is_own && !has_rust);
        if let Some(names) = plain.as_ref().and_then(files_without_probes) {
            warnings.extend(self.warnings_for(&names));
        }
        for warning in warnings {
            if let Warning::FileNotTraced { path, .. } = &warning
                && self.named.insert(path.file_name().unwrap_or_default().to_owned())
            {
                self.catalogue.warn(warning);
            }
        }
        Some(())
    }

    /// For the files among the sources that have these names.
    fn warnings_for(&self, names: &BTreeSet<String>) -> Vec<Warning> {
        let sources = &self.catalogue.sources;
        let is_named = |file: &PathBuf| {
            file.file_name().is_some_and(|name| names.contains(&*name.to_string_lossy()))
        };
        let warning = |file: PathBuf| {
            let Place::Traced { name, .. } = sources.locate(&file) else { return None };
            let cause = "the program has it without probes; build it again through runsayer, which \
                         says why if it cannot add them";
            Some(Warning::FileNotTraced { path: name.into(), cause: cause.into() })
        };
        sources.files().take(MOST_FILES).filter(is_named).filter_map(warning).collect()
    }

    fn brief(&mut self, description: &[u8]) -> Vec<u8> {
        let mut answer = Vec::new();
        match ModuleDescription::from_bytes(description) {
            Some(ModuleDescription { files, functions, shapes }) => {
                let switch = match &self.catalogue.mutating {
                    Mutating::Seed(it) => Mutation::switch(it.operator, &it.replacement),
                    _ => 0,
                };
                Briefing { functions: self.homes.assign(&files, functions), shapes, switch }
                    .write(&mut answer);
            }
            None if std::mem::replace(&mut self.has_refused, true) => {}
            None => {
                let cause = "another version of runsayer built it; build it again".into();
                self.catalogue
                    .warn(Warning::FileNotTraced { path: "a part of the program".into(), cause });
            }
        }
        answer
    }
}
