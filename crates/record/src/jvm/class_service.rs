//! Answers a JVM that is about to load a class: with probes in it, if it is traced.
//!
//! This is the recorder's side of `RecorderPipe.java`: a doorbell, and then a pair of named pipes for each JVM.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use runsayer_classfile::{
    ClassFile, ClassOptions, HookSet, ProbeDetail, ProbedClass, add_hooks, add_noting,
    add_search_checks, has_coverage, has_hooks, hook_test_initialiser, instrument_into,
    is_covered_copy,
};
use runsayer_trace::{Digest, Split, Unit, UnitId};
use rustc_hash::FxHashMap;
use rustix::fs::{CWD, Mode};
use tracing::{debug, trace};

use super::agent;
use super::archive::Archives;
use super::source_index::ClassSources;
use super::traced_classes::{TracedClass, TracedClasses};
use crate::cache;
use crate::code_registry::CodeRegistry;
use crate::language::{CARVE_VARIABLE, CompiledSource, ProbeContext};
use crate::paths::has_extension;
use crate::recorded::RecorderWarning;
use crate::setup::variable;
use crate::sources::SourcePlace;

const GREETING: u8 = 0;
const PING: u8 = 0;
const PACKAGE: u8 = 1;
const LONGEST_PART: u32 = 1 << 28;
/// A unit's slots start at a multiple of this, as `TracedClass.java` expects.
const PAGE_SLOTS: usize = 16;
/// As in `HotSites.java`.
const MAX_SLOTS: usize = 1 << 22;
/// Where JaCoCo's Maven plugin keeps the classes that it rewrites on disk, from their own folder.
const JACOCO_BACKUPS: &str = "../generated-classes/jacoco";

pub struct ClassService {
    doorbell: File,
}

impl ClassService {
    pub fn start(folder: &Path, classes: &Arc<ClassRewriter>) -> io::Result<Self> {
        fs::create_dir(folder)?;
        let doorbell = open_pipe(&folder.join("doorbell"))?;
        let (rings, folder) = (BufReader::new(doorbell.try_clone()?), folder.to_owned());
        // These threads may wait for a JVM that outlives the recording, so nobody waits for them.
        let classes = Arc::downgrade(classes);
        std::thread::spawn(move || {
            for name in rings.lines().map_while(Result::ok).take_while(|name| !name.is_empty()) {
                let (stem, classes) = (folder.join(name), classes.clone());
                // A JVM that has gone needs no answer.
                std::thread::spawn(move || _ = serve(&stem, &classes));
            }
        });
        Ok(Self { doorbell })
    }
}

impl Drop for ClassService {
    fn drop(&mut self) {
        // An empty name ends the thread.
        let _ = self.doorbell.write_all(b"\n");
    }
}

/// Makes a named pipe and holds both of its ends, so that opening it never waits.
pub fn open_pipe(path: &Path) -> io::Result<File> {
    rustix::fs::mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?;
    File::options().read(true).write(true).open(path)
}

fn serve(stem: &Path, classes: &Weak<ClassRewriter>) -> io::Result<()> {
    let [questions, answers] = ["questions", "answers"].map(|end| stem.with_extension(end));
    rustix::fs::mkfifoat(CWD, &questions, Mode::RUSR | Mode::WUSR)?;
    rustix::fs::mkfifoat(CWD, &answers, Mode::RUSR | Mode::WUSR)?;
    let mut questions = BufReader::new(File::open(questions)?);
    let mut answers = File::options().write(true).open(answers)?;
    answers.write_all(&[GREETING])?;
    trace!("a JVM has loaded the agent");
    classes.upgrade().inspect(|classes| classes.state().has_seen_a_jvm = true);
    loop {
        let [kind] = read_array(&mut questions)?;
        let Some(classes) = classes.upgrade() else { return Ok(()) };
        if kind == PING {
            continue;
        }
        let location =
            PathBuf::from(String::from_utf8_lossy(&read_sized(&mut questions)?).as_ref());
        let location = location.canonicalize().unwrap_or(location);
        let subject = read_sized(&mut questions)?;
        if kind == PACKAGE {
            let is_wanted = classes.wants(&location, &String::from_utf8_lossy(&subject));
            answers.write_all(&[is_wanted.into()])?;
        } else {
            let answer = classes.answer(&location, &subject);
            answers.write_all(&[sized(&answer.class), sized(&answer.sites)].concat())?;
        }
    }
}

/// As `RecorderPipe.readSized` reads it.
pub fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

fn read_sized(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = u32::from_be_bytes(read_array(from)?);
    if length > LONGEST_PART {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length as usize];
    from.read_exact(&mut bytes).map(|()| bytes)
}

pub struct ClassRewriter {
    pub registry: Arc<CodeRegistry>,
    cache: PathBuf,
    splits_tests: bool,
    hooks: Option<HookSet>,
    traces_initialisers: bool,
    /// Classes get no probes, and pass their calls on for a search to start from.
    notes_calls: bool,
    is_for_a_search: bool,
    state: Mutex<RewriterState>,
}

struct RewriterState {
    traced_classes: TracedClasses,
    class_sources: ClassSources,
    archives: Archives,
    /// By location and content.
    answers: FxHashMap<Digest, Arc<ClassReply>>,
    next_slot: usize,
    has_seen_a_jvm: bool,
    has_warned_of_age: bool,
    /// A folder that classes were loaded from, to show the user what could have been named.
    example: Option<PathBuf>,
}

/// Both parts are empty for a class that stays as it is.
#[derive(Default)]
struct ClassReply {
    class: Vec<u8>,
    /// As `TracedClass.java` reads it, or `NotedClass.java`.
    sites: Vec<u8>,
}

impl ClassRewriter {
    pub fn new(context: &ProbeContext, traced_classes: TracedClasses, cache: PathBuf) -> Self {
        Self {
            registry: Arc::clone(context.registry),
            cache,
            splits_tests: context.splits_tests,
            hooks: match context.setup.capture.split {
                Some(Split::Requests) => Some(HookSet::Requests),
                _ => context.splits_tests.then_some(HookSet::Tests),
            },
            traces_initialisers: context.setup.capture.imports,
            notes_calls: variable(&context.setup.environment, CARVE_VARIABLE).is_some(),
            is_for_a_search: context.setup.capture.split == Some(Split::Searched),
            state: Mutex::new(RewriterState {
                class_sources: traced_classes.class_sources(),
                traced_classes,
                archives: Archives::default(),
                answers: FxHashMap::default(),
                next_slot: 0,
                has_seen_a_jvm: false,
                has_warned_of_age: false,
                example: None,
            }),
        }
    }

    fn state(&self) -> MutexGuard<'_, RewriterState> {
        self.state.lock().expect("a panic in the rewriter is caught")
    }

    /// Whether the JVM should ask about each class of the package. Either way, a change to those
    /// classes makes the runs out of date.
    fn wants(&self, location: &Path, package: &str) -> bool {
        let in_folder = fs::read_dir(location.join(package)).into_iter().flatten().flatten();
        let classes =
            in_folder.map(|entry| entry.path()).filter(|file| has_extension(file, &["class"]));
        for file in classes.chain(location.is_file().then(|| location.to_owned())) {
            self.registry.load(&file, || SourcePlace::Outside);
        }
        let mut state = self.state();
        if location.is_dir() {
            state.example.get_or_insert_with(|| location.to_owned());
        }
        // Classes of tests lie in folders, and may be in any package.
        state.traced_classes.may_trace(location, package)
            || self.splits_tests && location.is_dir()
            || self.hooks.is_some_and(|hooks| has_hooks(package, hooks))
    }

    fn answer(&self, location: &Path, bytes: &[u8]) -> Arc<ClassReply> {
        let key = Digest::of_parts([location.as_os_str().as_encoded_bytes(), bytes]);
        let state = &mut *self.state();
        if let Some(answer) = state.answers.get(&key) {
            return Arc::clone(answer);
        }
        let rewrite = AssertUnwindSafe(|| self.rewrite(state, location, bytes));
        let answer = self.registry.rewriting(|| catch_unwind(rewrite));
        let answer =
            answer.unwrap_or_else(|_| Err((location.into(), "the rewriter failed".into())));
        let answer = Arc::new(answer.unwrap_or_else(|(path, cause)| {
            self.registry.warn_untraced(path, cause);
            ClassReply::default()
        }));
        state.answers.insert(key, Arc::clone(&answer));
        answer
    }

    fn rewrite(
        &self,
        state: &mut RewriterState,
        location: &Path,
        bytes: &[u8],
    ) -> Result<ClassReply, (PathBuf, String)> {
        // The JVM will refuse it too, in its own words.
        let Ok(class) = ClassFile::read(bytes) else { return Ok(ClassReply::default()) };
        let failure = |cause: String| (location.join(format!("{}.class", class.name())), cause);
        // An agent may redefine a class with bytes that it was given earlier.
        if class.refers_to("java/runsayer/") {
            return Ok(ClassReply::default());
        }
        let without_sites = |hooked: Result<Option<Vec<u8>>, runsayer_classfile::Error>| {
            let class = hooked.map_err(|cause| failure(cause.to_string()))?.unwrap_or_default();
            Ok(ClassReply { class, sites: Vec::new() })
        };
        // The JDK's classes have no location.
        let hooks = if location.as_os_str().is_empty() { Some(HookSet::Jdk) } else { self.hooks };
        if let Some(hooks) = hooks
            && let Some(hooked) = add_hooks(&class, hooks).transpose()
        {
            debug!(class = class.name(), "added hooks to a class of a framework or the JDK");
            return without_sites(hooked.map(Some));
        }
        self.check_sources(state, location, &class);
        let Some(origin) = state.traced_classes.of(location, &class) else {
            trace!(class = class.name(), "not of the sources, so not traced");
            let hooked = if self.splits_tests { hook_test_initialiser(&class) } else { Ok(None) };
            return without_sites(hooked);
        };
        let package = class.name().rfind('/').map_or("", |slash| &class.name()[..=slash]);
        let qualifier = package.replace('/', ".");
        if self.notes_calls {
            let has_changed =
                |name: &str| self.registry.filter.traces(&format!("{qualifier}{name}"));
            let noting = ClassFile::read(bytes).and_then(|class| {
                add_noting(&class.with_names_from(&origin.recompiled), &has_changed)
            });
            let (class, methods) = noting.map_err(|cause| failure(cause.to_string()))?;
            return Ok(ClassReply { class, sites: methods.into() });
        }
        let before_jacoco = before_jacoco(&class, location, &mut state.archives);
        let covered = before_jacoco.is_some().then_some(&class);
        let compiled = before_jacoco.as_deref().unwrap_or(bytes);
        let named = ClassFile::read(compiled).map_err(|cause| failure(cause.to_string()))?;
        let named = named.with_names_from(&origin.recompiled);
        let (id, probed) =
            self.instrument(&named, compiled, covered, &origin, &qualifier).map_err(failure)?;

        let first_slot = state.next_slot;
        if first_slot + probed.sites.len() > MAX_SLOTS {
            let cause = format!("the classes before it have {MAX_SLOTS} sites; narrow --source");
            return Err(failure(cause));
        }
        state.next_slot = (first_slot + probed.sites.len()).next_multiple_of(PAGE_SLOTS);
        for (name, detail) in &probed.reduced {
            let function = format!("{qualifier}{name}");
            self.registry.warn(RecorderWarning::FunctionTooLarge { function, lost: lost(*detail) });
        }
        let first_slot = first_slot as u32;
        let sites = describe(id, first_slot, &probed);
        let mut answer = ClassReply { class: probed.placed_at(first_slot), sites };
        if self.is_for_a_search {
            let checked =
                ClassFile::read(&answer.class).and_then(|class| add_search_checks(&class));
            answer.class = checked.map_err(|cause| failure(cause.to_string()))?;
        }
        let TracedClass { path, source, .. } = origin;
        let ProbedClass { functions, sites, constants, operators, .. } = probed;
        let unit = Unit { id, path, qualifier, source, functions, sites, constants };
        self.registry.add_unit(unit, operators);
        Ok(answer)
    }

    /// An edit to any of them makes the runs out of date, even before it is compiled.
    fn check_sources(&self, state: &mut RewriterState, location: &Path, class: &ClassFile) {
        for CompiledSource { path, is_unbuilt } in state.class_sources.of_class(location, class) {
            self.registry.load(&path, || SourcePlace::Outside);
            if is_unbuilt && !std::mem::replace(&mut state.has_warned_of_age, true) {
                let path = match self.registry.sources.locate(&path) {
                    SourcePlace::Traced { name, .. } => name,
                    _ => path.display().to_string(),
                };
                self.registry.warn(RecorderWarning::StaleClasses { path });
            }
        }
    }

    /// `covered` is JaCoCo's copy of the class. The unit is the same without it.
    fn instrument(
        &self,
        class: &ClassFile,
        bytes: &[u8],
        covered: Option<&ClassFile>,
        origin: &TracedClass,
        qualifier: &str,
    ) -> Result<(UnitId, ProbedClass), String> {
        let filter = &self.registry.filter;
        let [version, patterns] = [agent::version(), filter.digest()].map(Digest::to_bytes);
        let settings = [&version[..], &patterns, &[self.traces_initialisers.into()]];
        let content = [origin.path.as_bytes(), origin.source.as_bytes(), bytes, &origin.recompiled];
        let id = UnitId(Digest::of_parts(settings.into_iter().chain(content)));
        let traces = &|name: &str| filter.traces(&format!("{qualifier}{name}"));
        let splits_at = &|name: &str| {
            let mut names = name_in_source(name).into_iter().chain([name.to_owned()]);
            names.any(|name| filter.splits_at(&format!("{qualifier}{name}")))
        };

        let copy =
            covered.map(|covered| format!("-{}", Digest::of(covered.bytes()))).unwrap_or_default();
        let file = self.cache.join(format!("{}{copy}", id.0));
        let cached = cache::load_code(&file)
            .and_then(|code| postcard::from_bytes::<ProbedClass>(&code).ok());
        let fault = self.registry.mutating.fault_in(id);
        if let Some(probed) = cached.filter(|_| fault.is_none()) {
            // The filter must hear of every function, to know which patterns matched.
            probed
                .functions
                .iter()
                .for_each(|function| _ = splits_at(&function.name) || traces(&function.name));
            debug!(class = class.name(), "served a rewritten class from the cache");
            return Ok((id, probed));
        }
        let options = ClassOptions {
            source: &origin.source,
            traces,
            splits_at,
            ignores_assertions: filter.ignores_assertions(),
            traces_initialisers: self.traces_initialisers,
            fault,
        };
        let probed =
            instrument_into(covered, class, &options).map_err(|cause| cause.to_string())?;
        debug!(class = class.name(), source = origin.path, has_fault = fault.is_some(), "rewrote");
        if fault.is_none() {
            cache::save_code(&file, &postcard::to_stdvec(&probed).expect("plain data"));
        }
        Ok((id, probed))
    }

    /// None if no JVM was seen, so that the cause lies elsewhere.
    pub fn why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        let state = Some(self.state()).filter(|state| state.has_seen_a_jvm)?;
        Some(if has_failed {
            "the program ended with an error, and no code in --source ran; correct the command, or \
             else --source"
                .to_owned()
        } else if self.registry.has_traced_a_file() {
            "classes in --source were loaded, but none of their methods ran; check that the program \
             gets that far, or add --imports to record static initialisers"
                .to_owned()
        } else {
            let example =
                state.example.as_ref().map(|path| format!(", such as {}", path.display()));
            format!(
                "no class of --source {} was loaded, tests aside; check that the command runs that \
                 code, or name where its classes are{}",
                self.registry.sources,
                example.unwrap_or_default()
            )
        })
    }
}

/// What people call a constructor, or a function that Kotlin has moved or renamed.
fn name_in_source(function: &str) -> Option<String> {
    let (class, method) = function.split_once('.').filter(|(_, method)| !method.contains('.'))?;
    let method = match method {
        "<init>" => class.rsplit('$').next()?,
        _ if method.contains("$default") => return None,
        _ => method.split(['$', '-']).next().filter(|name| !name.is_empty())?,
    };
    let class = class.strip_suffix("$Companion").or(class.strip_suffix("Kt")).unwrap_or(class);
    Some(format!("{class}.{method}")).filter(|name| name != function)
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
