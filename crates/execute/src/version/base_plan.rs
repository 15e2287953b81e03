//! Turns a plan for the working tree into the same plan for a checkout.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_record::{
    CheckoutRedirect, CodeVariable, Environment, Program, code_variable, has_extension,
    is_installed, module_systems,
};
use walkdir::WalkDir;

use super::additions::Additions;
use super::checkout::{Checkout, normalised};
use super::drivers::Drivers;
use super::file_kinds::{is_build_folder, is_compiled, is_library_jar, is_script, needs_compiling};
use super::mirror::MirrorEntry;
use crate::RecordingPlan;

/// These are about the user and the shell, even when they lead into the working tree.
const UNMOVED_VARIABLES: [&str; 5] = ["_", "OLDPWD", "HOME", "TMPDIR", "XDG_CACHE_HOME"];

/// What a plan needed of its checkout.
pub(super) struct BaseFiles {
    pub additions: Additions,
    /// What the command names in the checkout, from its top.
    pub named: BTreeSet<PathBuf>,
}

/// Where a path is written.
#[derive(Clone, Copy, PartialEq)]
enum PathRole {
    Program,
    Argument,
    SearchPath,
    OtherVariable,
}

/// Turns the paths in a command and its environment to the checkout, and notes what that lacks.
struct PathRewriter<'t> {
    checkout: &'t Checkout,
    /// Where relative paths start.
    folder: &'t Path,
    is_black_box: bool,
    additions: Additions,
    drivers: Drivers<'t>,
    named: BTreeSet<PathBuf>,
}

/// Also makes the checkout ready for it.
pub(super) fn plan(
    own: &RecordingPlan,
    checkout: &Checkout,
) -> Result<(RecordingPlan, BaseFiles), Error> {
    let (mut plan, folder) = (own.clone(), own.setup.folder.as_path());
    let (setup, mut rewriter) = (&mut plan.setup, PathRewriter::new(own, checkout)?);
    setup.folder = checkout.counterpart(folder).unwrap_or(checkout.tree.clone());
    match &mut setup.program {
        Program::Command(words) => {
            for (index, word) in words.iter_mut().enumerate() {
                *word = match index {
                    0 => rewriter.program(word)?,
                    _ => rewriter.word(word, PathRole::Argument)?,
                };
            }
        }
        Program::Call(call) if call.is_compiled() => {
            for entry in &mut call.class_path {
                *entry = rewriter.word(entry.as_os_str(), PathRole::Argument)?.into();
            }
        }
        Program::Call(call) => call.interpreter = rewriter.program(&call.interpreter)?,
    }
    setup.environment.extend(rewriter.environment()?);

    let PathRewriter { mut additions, drivers, named, .. } = rewriter;
    drivers.add_to(&mut additions)?;
    checkout.restore(&additions.listing)?;
    // The working tree's sources stay, so that a run which strays there is recorded and found out.
    let counterparts = own.setup.sources.iter().filter_map(|source| checkout.counterpart(source));
    setup.sources.splice(..0, counterparts.filter(|source| source.exists()));
    locate_method(&mut plan, own, checkout)?;

    Ok((plan, BaseFiles { additions, named }))
}

/// The base has its own classes, and may have other dependencies.
fn locate_method(
    plan: &mut RecordingPlan,
    own: &RecordingPlan,
    checkout: &Checkout,
) -> Result<(), Error> {
    let Program::Call(call) = &mut plan.setup.program else { return Ok(()) };
    let Some(ours) = call.compiled_code().map(Vec::from) else { return Ok(()) };
    let theirs = |source: &PathBuf| {
        checkout.counterpart(source).filter(|_| source.is_absolute()).unwrap_or(source.clone())
    };
    let sources: Vec<_> = own.setup.sources.iter().map(theirs).collect();
    let is_library = |jar: &&PathBuf| {
        jar.starts_with(&checkout.root)
            && is_library_jar(jar, &checkout.revision.files)
            && checkout.counterpart(jar).is_some_and(|theirs| !theirs.exists())
    };
    // Both versions share the jars that git ignores.
    call.class_path.extend(ours.iter().filter(is_library).cloned());
    let located = call.locate(&plan.setup.folder, &sources, &plan.setup.environment);
    let cause = match located {
        Ok(()) if call.is_compiled() => return Ok(()),
        Ok(()) => "it has no such class".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::CannotCompare(format!(
        "the base could not be recorded: {cause}; if it needs building, give --build"
    )))
}

impl<'t> PathRewriter<'t> {
    fn new(own: &'t RecordingPlan, checkout: &'t Checkout) -> Result<Self, Error> {
        let folder = own.setup.folder.as_path();
        let below = |path: &Path| checkout.below_root(&folder.join(path));
        let inputs = own.inputs.as_ref().and_then(|inputs| below(inputs.path()));
        let inputs = inputs.filter(|path| *path != Path::new(""));
        let mut additions = Additions::of_ignored_files(checkout, inputs.as_deref())?;
        let working_folder = below(folder).unwrap_or_default();
        additions.insert(checkout, &working_folder, MirrorEntry::Folder);

        let mut folders = vec![folder.to_owned()];
        folders
            .extend(module_systems().flat_map(|system| system.search_folders(&own.setup.sources)));
        // Where an editable install usually points.
        folders.extend([folder.join("src"), checkout.root.join("src"), checkout.root.clone()]);
        let modules = module_systems().flat_map(|system| system.entry_points(&own.setup.program));
        let drivers = Drivers {
            checkout,
            folder: working_folder,
            search_folders: folders.iter().filter_map(|folder| below(folder)).collect(),
            scripts: Vec::new(),
            modules: modules.collect(),
        };
        let is_black_box = own.setup.capture.black_box;
        Ok(Self { checkout, folder, is_black_box, additions, drivers, named: BTreeSet::new() })
    }

    /// The variables that differ for the base.
    fn environment(&mut self) -> Result<Environment, Error> {
        let mut moved = Vec::new();
        for (name, ours) in env::vars_os() {
            let text = name.to_str().unwrap_or_default();
            let role = match code_variable(text) {
                Some(CodeVariable::ProgramParts) => PathRole::Argument,
                Some(CodeVariable::SearchPath) => PathRole::SearchPath,
                None if UNMOVED_VARIABLES.contains(&text) || text.starts_with("RUNSAYER") => {
                    continue;
                }
                None => PathRole::OtherVariable,
            };
            let theirs = self.word(&ours, role)?;
            moved.extend((theirs != ours).then_some((name, theirs)));
        }
        let (is_traced, log) = (!self.is_black_box, self.checkout.load_log());
        let load_log = self.is_black_box.then_some(log.as_path());
        let redirect = CheckoutRedirect { is_traced, load_log, ..self.checkout.redirect() };
        let mut moved = redirect.environment(moved)?;
        moved.sort();
        Ok(moved)
    }

    /// One on `PATH` may be the project's own, or a link to it.
    fn program(&mut self, word: &OsStr) -> Result<OsString, Error> {
        if word.as_bytes().contains(&b'/') {
            return self.path(Path::new(word), PathRole::Program);
        }
        let candidates = env::var_os("PATH").unwrap_or_default();
        let mut files =
            env::split_paths(&candidates).map(|folder| self.folder.join(folder).join(word));
        let file = files.find(|file| file.is_file()).and_then(|file| file.canonicalize().ok());
        match file.filter(|file| self.own_path(file).is_some()) {
            Some(file) => self.path(&file, PathRole::Program),
            None => Ok(word.to_owned()),
        }
    }

    /// It may be a path, a list of paths, an option with either after its `=`, or a shell's
    /// command.
    fn word(&mut self, word: &OsStr, role: PathRole) -> Result<OsString, Error> {
        self.pieces(word, b":=", &mut |this, piece| {
            if !piece.as_bytes().contains(&b' ') || this.folder.join(piece).exists() {
                return this.path(Path::new(piece), role);
            }
            this.pieces(piece, b" \n'\";<>", &mut |this, piece| {
                let is_like_path = piece.as_bytes().iter().any(|byte| b"./".contains(byte));
                if is_like_path { this.path(Path::new(piece), role) } else { Ok(piece.to_owned()) }
            })
        })
    }

    fn pieces(
        &mut self,
        text: &OsStr,
        separators: &[u8],
        moved: &mut dyn FnMut(&mut Self, &OsStr) -> Result<OsString, Error>,
    ) -> Result<OsString, Error> {
        let mut joined = Vec::new();
        for piece in text.as_bytes().split_inclusive(|byte| separators.contains(byte)) {
            let is_separated = piece.last().is_some_and(|last| separators.contains(last));
            let (piece, separator) = piece.split_at(piece.len() - usize::from(is_separated));
            joined.extend(moved(self, OsStr::from_bytes(piece))?.as_bytes());
            joined.extend(separator);
        }
        Ok(OsString::from_vec(joined))
    }

    /// From the top of the working tree. None outside it, and for installed packages.
    fn own_path(&self, ours: &Path) -> Option<PathBuf> {
        let Checkout { root, revision, .. } = self.checkout;
        let below = self.checkout.below_root(ours)?;
        (revision.files.contains(&below) || !is_installed(&root.join(&below), root))
            .then_some(below)
    }

    fn path(&mut self, written: &Path, role: PathRole) -> Result<OsString, Error> {
        let (checkout, ours) = (self.checkout, self.folder.join(written));
        if written.as_os_str().is_empty()
            || role == PathRole::OtherVariable && written.is_relative()
        {
            return Ok(written.into());
        }
        // The JVM reads `lib/*` as every jar in `lib`.
        if let Some(folder) = written.parent().filter(|_| written.ends_with("*")) {
            return Ok(Path::new(&self.path(folder, role)?).join("*").into());
        }
        let shared = || if ours.exists() { ours.as_path() } else { written }.into();
        let real = ours.canonicalize().unwrap_or(ours.clone());
        let (as_written, resolved) = (self.own_path(&ours), self.own_path(&real));
        let in_base = as_written.filter(|path| checkout.pristine.join(path).exists());
        let Some(path) = in_base.or(resolved) else { return Ok(shared()) };
        if !checkout.has(&path) && real.exists() && !self.provide(&path, role)? {
            return Ok(shared());
        }
        if matches!(role, PathRole::Program | PathRole::Argument) {
            self.named.insert(path.clone());
        }
        let from_top = |folder: PathBuf| normalised(&folder.join(written));
        if checkout.below_root(self.folder).and_then(from_top).as_ref() == Some(&path) {
            return Ok(written.into());
        }
        let mut theirs = checkout.tree.join(path).components().collect::<PathBuf>();
        theirs.extend(written.as_os_str().as_bytes().ends_with(b"/").then_some(""));
        Ok(theirs.into())
    }

    /// Decides on a path that the base lacks. False if both versions share the working tree's.
    fn provide(&mut self, path: &Path, role: PathRole) -> Result<bool, Error> {
        let (checkout, ours) = (self.checkout, self.checkout.root.join(path));
        let files = || {
            let entries =
                WalkDir::new(&ours).into_iter().flatten().map(walkdir::DirEntry::into_path);
            entries.filter(|file| file.is_file() && !has_extension(file, &["pyc"]))
        };
        let sources = &checkout.revision.files;
        match role {
            PathRole::OtherVariable => return Ok(self.additions.listing.contains_key(path)),
            PathRole::SearchPath => {
                let compiled: Vec<_> = files().filter(|file| is_compiled(file)).collect();
                if !compiled.is_empty() && !sources.iter().any(|file| needs_compiling(file)) {
                    return Ok(false);
                }
                let compiled = compiled.iter().filter_map(|file| checkout.below_root(file));
                self.additions.withheld.extend(compiled);
                return Ok(true);
            }
            PathRole::Program | PathRole::Argument => {}
        }
        let is_build_output =
            |folder: &Path| is_build_folder(folder) && checkout.is_ignored(folder);
        let is_ignored = checkout.is_ignored(path);
        let is_in_build = path.ancestors().any(is_build_output);
        let is_built = |file: &PathBuf| {
            is_compiled(file) && !(is_ignored && is_library_jar(file, sources))
                || is_in_build && is_script(file)
        };
        if let Some(built) = files().find(is_built) {
            if ours.is_dir() && !files().any(|file| has_extension(&file, &["class", "jar"])) {
                // It may be only a folder for output, or a word such as `build`.
                self.additions.withheld.insert(path.to_owned());
                self.additions.insert(checkout, path, MirrorEntry::Folder);
                return Ok(true);
            }
            // A traced run shows whether an interpreter or a class is the project's own.
            let is_checked_later = !self.is_black_box
                && (role == PathRole::Program && is_compiled(&built)
                    || has_extension(&built, &["class"]));
            return match is_checked_later {
                true => Ok(false),
                false => Err(Error::CannotCompare(format!(
                    "the base has no {}, so it would run the working tree's; make it with --build",
                    path.display()
                ))),
            };
        }
        if files().any(|file| has_extension(&file, &["jar"])) {
            return Ok(false);
        }
        let Some(added) = self.additions.add_all(checkout, path) else { return Ok(false) };
        // Named by the command, it is no cache for having that word in its name.
        if !is_ignored || ours.is_dir() {
            self.additions.add(checkout, path);
        }
        let scripts = added.into_iter().filter(|file| is_script(&checkout.root.join(file)));
        self.drivers.scripts.extend(scripts);
        Ok(true)
    }
}
