//! Answers a JVM that is about to load a class: with probes in it, if it is traced.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use runsayer_classfile::{
    ClassFile, ClassOptions, ProbeDetail, ProbedClass, add_hooks, has_coverage, has_hooks,
    hook_test_initialiser, instrument_into, is_covered_copy,
};
use runsayer_trace::{Digest, Unit, UnitId};
use rustc_hash::FxHashMap;

use super::archive::Archives;
use super::class_service::sized;
use super::class_sources::ClassSources;
use super::diagnosis;
use super::origins::{Origin, Origins};
use crate::cache;
use crate::catalogue::Catalogue;
use crate::probes::Brief;
use crate::recorded::Warning;
use crate::selection::Selection;
use crate::sources::Place;
use crate::unbuilt::CompiledSource;

/// A unit's slots start at a multiple of this, as `Unit.java` expects.
const PAGE_SLOTS: usize = 16;
/// As in `HotSites.java`.
const MAX_SLOTS: usize = 1 << 22;
/// Where JaCoCo's Maven plugin keeps the classes that it rewrites on disk, from their own folder.
const JACOCO_BACKUPS: &str = "../generated-classes/jacoco";

pub struct Classes {
    catalogue: Arc<Catalogue>,
    selection: Arc<Selection>,
    cache: PathBuf,
    splits_tests: bool,
    traces_initialisers: bool,
    state: Mutex<State>,
}

struct State {
    origins: Origins,
    class_sources: ClassSources,
    archives: Archives,
    /// By location and content.
    answers: FxHashMap<Digest, Arc<Answer>>,
    next_slot: usize,
    has_seen_a_jvm: bool,
    has_warned_of_age: bool,
    /// A folder that classes were loaded from, to show the user what could have been named.
    example: Option<PathBuf>,
}

/// Both parts are empty for a class that stays as it is.
#[derive(Default)]
pub struct Answer {
    pub class: Vec<u8>,
    /// As `Unit.java` reads it.
    pub sites: Vec<u8>,
}

impl Classes {
    pub fn new(brief: &Brief, origins: Origins, cache: PathBuf) -> Self {
        let answers = FxHashMap::default();
        Self {
            catalogue: Arc::clone(brief.catalogue),
            selection: Arc::clone(brief.selection),
            cache,
            splits_tests: brief.splits_tests,
            traces_initialisers: brief.setup.capture.imports,
            state: Mutex::new(State {
                class_sources: origins.class_sources(),
                origins,
                archives: Archives::default(),
                answers,
                next_slot: 0,
                has_seen_a_jvm: false,
                has_warned_of_age: false,
                example: None,
            }),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic in the rewriter is caught")
    }

    pub fn note_a_jvm(&self) {
        self.state().has_seen_a_jvm = true;
    }

    /// Whether the JVM should ask about each class of the package. Either way, a change to those
    /// classes makes the runs out of date.
    pub fn wants(&self, location: &Path, package: &str) -> bool {
        let in_folder = fs::read_dir(location.join(package)).into_iter().flatten().flatten();
        let classes = in_folder
            .map(|it| it.path())
            .filter(|it| it.extension().is_some_and(|it| it == "class"));
        for file in classes.chain(location.is_file().then(|| location.to_owned())) {
            self.catalogue.load(&file, || Place::Outside);
        }
        let mut state = self.state();
        if location.is_dir() {
            state.example.get_or_insert_with(|| location.to_owned());
        }
        // Classes of tests lie in folders, and may be in any package.
        state.origins.may_trace(location, package)
            || self.splits_tests && (has_hooks(package) || location.is_dir())
    }

    pub fn answer(&self, location: &Path, bytes: &[u8]) -> Arc<Answer> {
        let key = Digest::of_parts([location.as_os_str().as_encoded_bytes(), bytes]);
        let state = &mut *self.state();
        if let Some(answer) = state.answers.get(&key) {
            return Arc::clone(answer);
        }
        let rewrite = AssertUnwindSafe(|| self.rewrite(state, location, bytes));
        let answer = self.catalogue.rewriting(|| catch_unwind(rewrite));
        let answer =
            answer.unwrap_or_else(|_| Err((location.into(), "the rewriter failed".into())));
        let answer = Arc::new(answer.unwrap_or_else(|(path, cause)| {
            self.catalogue.warn(Warning::FileNotTraced { path, cause });
            Answer::default()
        }));
        state.answers.insert(key, Arc::clone(&answer));
        answer
    }

    fn rewrite(
        &self,
        state: &mut State,
        location: &Path,
        bytes: &[u8],
    ) -> Result<Answer, (PathBuf, String)> {
        // The JVM will refuse it too, in its own words.
        let Ok(class) = ClassFile::read(bytes) else { return Ok(Answer::default()) };
        let failure = |cause: String| (location.join(format!("{}.class", class.name())), cause);
        // An agent may redefine a class with bytes that it was given earlier.
        if class.refers_to("java/runsayer/") {
            return Ok(Answer::default());
        }
        let without_sites = |hooked: Result<Option<Vec<u8>>, runsayer_classfile::Error>| {
            let class = hooked.map_err(|cause| failure(cause.to_string()))?.unwrap_or_default();
            Ok(Answer { class, sites: Vec::new() })
        };
        // The JDK's classes have no location.
        if (self.splits_tests || location.as_os_str().is_empty())
            && let Some(hooked) = add_hooks(&class).transpose()
        {
            return without_sites(hooked.map(Some));
        }
        self.check_sources(state, location, &class);
        let Some(origin) = state.origins.of(location, &class) else {
            let hooked = if self.splits_tests { hook_test_initialiser(&class) } else { Ok(None) };
            return without_sites(hooked);
        };
        let package = class.name().rfind('/').map_or("", |slash| &class.name()[..=slash]);
        let qualifier = package.replace('/', ".");
        let before_jacoco = before_jacoco(&class, location, &mut state.archives);
        let covered = before_jacoco.is_some().then_some(&class);
        let compiled = before_jacoco.as_deref().unwrap_or(bytes);
        let named = ClassFile::read(compiled).map_err(|cause| failure(cause.to_string()))?;
        let named = named.with_names_from(&origin.recompiled);
        let (id, probed) =
            self.instrument(&named, compiled, covered, &origin, &qualifier).map_err(failure)?;

        let first_slot = state.next_slot;
        if first_slot + probed.sites.len() > MAX_SLOTS {
            return Err(failure(format!(
                "the classes before it have {MAX_SLOTS} sites; narrow --source"
            )));
        }
        state.next_slot = (first_slot + probed.sites.len()).next_multiple_of(PAGE_SLOTS);
        for (name, detail) in &probed.reduced {
            let function = format!("{qualifier}{name}");
            self.catalogue.warn(Warning::FunctionTooLarge { function, lost: lost(*detail) });
        }
        let first_slot = first_slot as u32;
        let answer = Answer {
            class: probed.placed_at(first_slot),
            sites: describe(id, first_slot, &probed),
        };
        let Origin { path, source, .. } = origin;
        let ProbedClass { functions, sites, constants, operators, .. } = probed;
        let unit = Unit { id, path, qualifier, source, functions, sites, constants };
        self.catalogue.add_unit(unit, operators);
        Ok(answer)
    }

    /// An edit to any of them makes the runs out of date, even before it is compiled.
    fn check_sources(&self, state: &mut State, location: &Path, class: &ClassFile) {
        for CompiledSource { path, is_unbuilt } in state.class_sources.of_class(location, class) {
            self.catalogue.load(&path, || Place::Outside);
            if is_unbuilt && !std::mem::replace(&mut state.has_warned_of_age, true) {
                let path = match self.catalogue.sources.locate(&path) {
                    Place::Traced { name, .. } => name,
                    _ => path.display().to_string(),
                };
                self.catalogue.warn(Warning::StaleClasses { path });
            }
        }
    }

    /// `covered` is JaCoCo's copy of the class. The unit is the same without it.
    fn instrument(
        &self,
        class: &ClassFile,
        bytes: &[u8],
        covered: Option<&ClassFile>,
        origin: &Origin,
        qualifier: &str,
    ) -> Result<(UnitId, ProbedClass), String> {
        let [version, selection] =
            [super::version(), self.selection.digest()].map(Digest::to_bytes);
        let settings = [&version[..], &selection, &[self.traces_initialisers.into()]];
        let content = [origin.path.as_bytes(), origin.source.as_bytes(), bytes, &origin.recompiled];
        let id = UnitId(Digest::of_parts(settings.into_iter().chain(content)));
        let traces = &|name: &str| self.selection.traces(&format!("{qualifier}{name}"));

        let copy =
            covered.map(|covered| format!("-{}", Digest::of(covered.bytes()))).unwrap_or_default();
        let file = self.cache.join(format!("{}{copy}", id.0));
        let cached =
            cache::load_code(&file).and_then(|it| postcard::from_bytes::<ProbedClass>(&it).ok());
        let fault = self.catalogue.mutating.fault_in(id);
        if let Some(probed) = cached.filter(|_| fault.is_none()) {
            // The selection must hear of every function, to know which patterns matched.
            probed.functions.iter().for_each(|function| _ = traces(&function.name));
            return Ok((id, probed));
        }
        let options = ClassOptions {
            source: &origin.source,
            traces,
            ignores_assertions: self.selection.ignores_assertions(),
            traces_initialisers: self.traces_initialisers,
            fault,
        };
        let probed =
            instrument_into(covered, class, &options).map_err(|cause| cause.to_string())?;
        if fault.is_none() {
            cache::save_code(&file, &postcard::to_stdvec(&probed).expect("plain data"));
        }
        Ok((id, probed))
    }

    pub fn is_other_code_loaded(&self) -> bool {
        self.catalogue.with_loaded(|loaded| !loaded.is_empty())
    }

    pub fn why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        let state = self.state();
        let example = state.example.as_deref();
        state
            .has_seen_a_jvm
            .then(|| diagnosis::why_nothing_was_traced(&self.catalogue, example, has_failed))
    }
}

/// The class as it was compiled, if JaCoCo has rewritten it since and it is still to be found.
fn before_jacoco(loaded: &ClassFile, location: &Path, archives: &mut Archives) -> Option<Vec<u8>> {
    if !has_coverage(loaded) {
        return None;
    }
    let entry = format!("{}.class", loaded.name());
    let folders = [location.to_owned(), location.join(JACOCO_BACKUPS)];
    let in_folders = folders.iter().filter_map(|folder| fs::read(folder.join(&entry)).ok());
    (archives.read(location, &entry).into_iter().chain(in_folders)).find(|bytes| {
        ClassFile::read(bytes).is_ok_and(|compiled| is_covered_copy(loaded, &compiled))
    })
}

fn lost(detail: ProbeDetail) -> &'static str {
    match detail {
        ProbeDetail::Nothing => "it runs untraced",
        ProbeDetail::Calls => "only its calls, arguments and results are recorded",
        ProbeDetail::Decisions | ProbeDetail::Values => "the values within it are not recorded",
    }
}

fn describe(id: UnitId, first_slot: u32, probed: &ProbedClass) -> Vec<u8> {
    let mut out =
        [&id.0.0.to_be_bytes()[..], &first_slot.to_be_bytes(), &sized(&probed.traits)].concat();
    out.extend((probed.methods.len() as u32).to_be_bytes());
    for method in &probed.methods {
        out.extend(sized(method.name.as_bytes()));
        let numbers = [method.function, method.entry_site, method.first_line, method.last_line];
        out.extend(numbers.into_iter().flat_map(u32::to_be_bytes));
    }
    out
}
