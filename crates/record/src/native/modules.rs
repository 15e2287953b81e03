//! Answers a process that loads an instrumented module: which of its functions and sites to trace,
//! and in which units.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_llvm::abi::{
    Assignment, Briefing, DESCRIPTION_HEAD_BYTES, Plain, SEND_THE_REST, Signature, role,
};
use runsayer_llvm::{CompiledFile, ModuleDescription, TracedFunction};
use runsayer_trace::{Digest, KeptKinds, Mutation, Operator, Site, SiteKind, Unit, UnitId};
use rustc_hash::FxHashMap;
use tracing::debug;

use super::build::BuildNotes;
use super::packages::{CargoPackage, PackageRequest};
use super::program_sources::files_without_probes;
use crate::code_registry::CodeRegistry;
use crate::language::ProbeContext;
use crate::paths::{file_name, has_extension, project_of, read_text};
use crate::recorded::{CodeFile, RecorderWarning};
use crate::setup::MutationMode;
use crate::sources::SourcePlace;

const LONGEST_DESCRIPTION: u64 = 1 << 30;
/// The sources may be anything.
const MOST_FILES: usize = 20_000;

pub struct ModuleService {
    registry: Arc<CodeRegistry>,
    assigner: UnitAssigner,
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

impl ModuleService {
    pub fn new(context: &ProbeContext, notes: PathBuf) -> Self {
        let (registry, folder) = (Arc::clone(context.registry), context.setup.folder.clone());
        let (assigner, (answers, has_refused, programs, named)) =
            (UnitAssigner::new(context), Default::default());
        Self { registry, assigner, answers, has_refused, folder, notes, programs, named }
    }

    /// For the files that the command compiled without probes.
    pub fn build_warnings(&self) -> Vec<RecorderWarning> {
        BuildNotes::read(&self.notes).warnings(&self.folder)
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
            let answer = Arc::clone(&self.registry).rewriting(|| self.briefing(&description));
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
        let has_rust =
            self.registry.loaded(|_| true).iter().any(|file| has_extension(file, &["rs"]));
        // In a Rust program, C is a build script's. An interpreter has none of the user's files.
        let is_own = fs::canonicalize(&program).is_ok_and(|path| path.starts_with(&self.folder));
        let plain = File::open(&program).ok().filter(|_| is_own && !has_rust);
        if let Some(names) = plain.as_ref().and_then(files_without_probes) {
            warnings.extend(self.warnings_for(&names));
        }
        for warning in warnings {
            if let RecorderWarning::FileNotTraced { path, .. } = &warning
                && self.named.insert(path.file_name().unwrap_or_default().to_owned())
            {
                self.registry.warn(warning);
            }
        }
        Some(())
    }

    /// For the files among the sources that have these names.
    fn warnings_for(&self, names: &BTreeSet<String>) -> Vec<RecorderWarning> {
        let sources = &self.registry.sources;
        let is_named = |file: &PathBuf| names.contains(&*file_name(file));
        let warning = |file: PathBuf| {
            let SourcePlace::Traced { name, .. } = sources.locate(&file) else { return None };
            let cause = "the program has it without probes; build it again through runsayer, which \
                         says why if it cannot add them";
            Some(RecorderWarning::FileNotTraced { path: name.into(), cause: cause.into() })
        };
        sources.files().take(MOST_FILES).filter(is_named).filter_map(warning).collect()
    }

    fn briefing(&mut self, description: &[u8]) -> Vec<u8> {
        let mut answer = Vec::new();
        match ModuleDescription::from_bytes(description) {
            Some(ModuleDescription { files, functions, shapes }) => {
                debug!(file = ?files.first().map(|file| &file.path), functions = functions.len(), "a module with probes was loaded");
                let switch = match &self.registry.mutating {
                    MutationMode::Seed(fault) => {
                        Mutation::switch(fault.operator, &fault.replacement)
                    }
                    _ => 0,
                };
                Briefing { functions: self.assigner.assign(&files, functions), shapes, switch }
                    .write(&mut answer);
            }
            None if std::mem::replace(&mut self.has_refused, true) => {}
            None => {
                let cause = "another version of runsayer built it; build it again";
                self.registry.warn_untraced("a part of the program", cause);
            }
        }
        answer
    }
}

/// rustdoc gathers doctests in source files that it deletes, which would put their runs out of date.
fn is_written_by_rustdoc(file: &Path) -> bool {
    let is_temporary =
        file.parent().is_some_and(|folder| file_name(folder).starts_with("rustdoctest"));
    is_temporary && file_name(file).starts_with("doctest_")
}

/// Generic code of a standard library is compiled into the program, and may have any name.
fn is_of_the_toolchain(file: &Path) -> bool {
    ["/rustc", "/rust/deps", "/usr/include", "/usr/lib"].iter().any(|top| file.starts_with(top))
        || file.iter().any(|folder| folder == "rustlib")
}

/// Makes units of a module's functions: one for each source file that is traced.
///
/// A function from a header, or a generic one, is compiled into many modules. All copies count at
/// the sites of the first.
struct UnitAssigner {
    registry: Arc<CodeRegistry>,
    keep: KeptKinds,
    project: PathBuf,
    is_reference: bool,
    /// By the digest of a function's file, name and sites: its unit, its index and its first site.
    known: FxHashMap<Digest, (UnitId, u32, u32)>,
}

impl UnitAssigner {
    fn new(context: &ProbeContext) -> Self {
        let (registry, keep) = (Arc::clone(context.registry), context.setup.capture.keep);
        let project = project_of(&context.setup.folder);
        let is_reference = context.setup.compared_function.is_some();
        Self { registry, keep, project, is_reference, known: FxHashMap::default() }
    }

    fn assign(
        &mut self,
        files: &[CompiledFile],
        functions: Vec<TracedFunction>,
    ) -> Vec<Assignment> {
        let mut assignments = vec![Assignment::default(); functions.len()];
        let mut by_file: Vec<_> = files.iter().map(|_| Vec::new()).collect();
        for (slot, traced) in functions.into_iter().enumerate() {
            by_file[traced.file].push((slot, traced));
        }
        for (file, mut functions) in files.iter().zip(by_file) {
            // A build may remove a header that it has generated.
            if functions.is_empty() && !file.path.exists() || is_written_by_rustdoc(&file.path) {
                continue;
            }
            let (name, is_source) = match self.load(file) {
                SourcePlace::Traced { name, .. } => (name, true),
                _ if self.is_reference && !is_of_the_toolchain(&file.path) => {
                    (file.path.display().to_string(), false)
                }
                _ => continue,
            };
            let split = self.split_functions(&name, &functions);
            // A reference's own copy of the function is traced wherever it was compiled from.
            if !is_source && split.is_empty() {
                continue;
            }
            functions.retain(|(slot, traced)| {
                self.registry.filter.traces(&traced.function.name) || split.contains(slot)
            });
            // The order in a module depends on the compiler.
            functions.sort_by_key(|(_, traced)| traced.function.line);
            let (mut new, mut digests) = (FxHashMap::default(), Vec::new());
            for (slot, mut traced) in functions {
                self.note_libraries(&traced);
                let assignment = &mut assignments[slot];
                let (name_of_function, parameters) = (&traced.function.name, &traced.parameters);
                assignment.split = split.contains(&slot).then(|| Signature {
                    name: format!("{name}:{name_of_function}"),
                    parameters: parameters.clone(),
                });
                assignment.roles = self.roles(&mut traced, assignment.split.as_ref());
                assignment.has_details =
                    self.keep.has(KeptKinds::BRANCHES) || self.keep.has(KeptKinds::VALUES);
                let identity = (&name, file.digest, &traced.function, &traced.sites);
                let digest = Digest::of(&postcard::to_stdvec(&identity).expect("plain data"));
                digests.push((slot, digest));
                if !self.known.contains_key(&digest) {
                    new.entry(digest).or_insert(traced);
                }
            }
            let new: Vec<_> = digests.iter().filter_map(|(_, key)| new.remove_entry(key)).collect();
            if !new.is_empty() {
                self.add_unit(name, file, new);
            }
            for (slot, digest) in digests {
                let (assignment, (unit, function, first)) =
                    (&mut assignments[slot], self.known[&digest]);
                (assignment.unit, assignment.function, assignment.first_site) =
                    (unit.0.0, function, first);
            }
        }
        assignments
    }

    /// The slots of those functions of one file whose calls become runs.
    fn split_functions(&self, file: &str, functions: &[(usize, TracedFunction)]) -> Vec<usize> {
        let filter = &self.registry.filter;
        let is_split = |name: &str| {
            if !filter.splits_at(name) && !filter.splits_at(&format!("{file}:{name}")) {
                return false;
            }
            let body = format!("{name}::<async>");
            let is_async = functions.iter().any(|(_, other)| other.function.name == body);
            if is_async {
                filter.cannot_split(format!(
                    "{name} is an async fn, whose calls cannot become runs; give --each an \
                     ordinary function that it calls"
                ));
            }
            !is_async
        };
        let split = functions.iter().filter(|(_, traced)| is_split(&traced.function.name));
        split.map(|&(slot, _)| slot).collect()
    }

    fn load(&self, file: &CompiledFile) -> SourcePlace {
        let registry = &self.registry;
        let locate = || {
            let package = self.requested_package(&file.path);
            let requests = package.iter().flat_map(|package| self.requests_for(package));
            requests.for_each(|request| registry.note_package(request));
            let place = match (registry.sources.locate(&file.path), package) {
                (SourcePlace::Outside | SourcePlace::LeftOut, Some(package)) => {
                    package.locate(&file.path, &registry.sources)
                }
                (place, _) => place,
            };
            if !(CodeFile { path: file.path.clone(), digest: file.digest }).is_unchanged()
                && let Some(path) = self.name_if_own(file, &place)
            {
                registry.warn(RecorderWarning::StaleBuild { path });
            }
            place
        };
        registry.load_version(&file.path, || Some(file.digest), locate)
    }

    fn requested_package(&self, file: &Path) -> Option<CargoPackage> {
        let may_be = !self.registry.sources.packages().is_empty() && has_extension(file, &["rs"]);
        CargoPackage::of(may_be.then_some(file)?)
            .filter(|package| !self.requests_for(package).is_empty())
    }

    fn requests_for(&self, package: &CargoPackage) -> Vec<&String> {
        self.registry.sources.packages().iter().filter(|text| package.is_named_by(text)).collect()
    }

    fn note_libraries(&self, traced: &TracedFunction) {
        for library in &traced.libraries {
            let texts = self.registry.sources.packages().iter();
            let mut requests = texts.filter_map(|text| PackageRequest::parse(text));
            if !requests.any(|request| request.has_name(library)) {
                self.registry.note_library(library.clone());
            }
        }
    }

    /// A test or a header of the project need not be traced for its edit to matter.
    fn name_if_own(&self, file: &CompiledFile, place: &SourcePlace) -> Option<String> {
        if let SourcePlace::Traced { name, .. } = place {
            return Some(name.clone());
        }
        let path = file.path.canonicalize().ok()?;
        Some(path.strip_prefix(&self.project).ok()?.display().to_string())
    }

    /// Switches off what the filters leave out. A call that is a run needs its arguments and result.
    fn roles(&self, traced: &mut TracedFunction, split: Option<&Signature>) -> Vec<u32> {
        let is_ignored = |site: &Site| {
            self.registry.filter.ignores_assertions()
                && traced.assertion_lines.contains(&site.line)
                && site.kind != SiteKind::Mark
                && [KeptKinds::BRANCHES, KeptKinds::VALUES].contains(&KeptKinds::of(site.kind))
        };
        let ignored: Vec<_> = traced.sites.iter().map(is_ignored).collect();
        let sites = traced.sites.iter_mut().zip(&traced.roles).zip(&ignored);
        let role = |(number, ((site, &role), &is_ignored)): (u32, ((&mut Site, _), &bool))| {
            site.leads_to.retain(|&(_, statement)| !ignored[statement as usize]);
            let is_needed = split.is_some_and(|split| {
                matches!(site.kind, SiteKind::Function | SiteKind::Return)
                    || split.parameters.iter().any(|parameter| parameter.site == number)
            });
            let is_kept = !is_ignored && self.keep.has(KeptKinds::of(site.kind));
            if is_needed || is_kept { role } else { role::OFF }
        };
        (0..).zip(sites).map(role).collect()
    }

    fn add_unit(&mut self, path: String, file: &CompiledFile, new: Vec<(Digest, TracedFunction)>) {
        let source = read_text(&file.path);
        let digests = new.iter().map(|(digest, _)| *digest).chain([Digest::of(source.as_bytes())]);
        let id = UnitId(Digest::of_parts(digests.map(Digest::to_bytes)));
        let lines: Vec<_> = source.lines().collect();
        let (mut functions, mut sites, mut operators) = (Vec::new(), Vec::new(), Vec::new());
        for (digest, traced) in new {
            let (function, first) = (functions.len() as u32, sites.len() as u32);
            self.known.insert(digest, (id, function, first));
            functions.push(traced.function);
            operators.extend(traced.operators.into_iter().map(|own| Operator { function, ..own }));
            sites.extend(traced.sites.into_iter().map(|mut site| {
                (site.function, site.parent) = (function, site.parent.map(|parent| first + parent));
                site.leads_to.iter_mut().for_each(|(_, statement)| *statement += first);
                if site.kind == SiteKind::Statement {
                    site.text =
                        lines.get(site.line as usize - 1).map_or("", |line| line.trim()).into();
                }
                site
            }));
        }
        runsayer_trace::assign_ordinals(&mut sites, &functions);
        let (qualifier, constants) = (String::new(), Vec::new());
        let unit = Unit { id, path, qualifier, source, functions, sites, constants };
        self.registry.add_unit(unit, operators);
    }
}
