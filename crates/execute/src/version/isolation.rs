//! Checks that the base's runs were those of the base's code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use runsayer_job::each_run::recordings;
use runsayer_job::{Error, runs};
use runsayer_record::{
    Program, RecordingSetup, has_extension, is_installed, is_module, module_systems,
};
use runsayer_trace::{Digest, Exit};

use super::additions::Additions;
use super::base_plan::BaseFiles;
use super::checkout::Checkout;
use super::file_kinds::{is_library_jar, is_script, paths_in, text_of};
use super::git;
use super::mirror::have_same_content;
use crate::side_store::VersionRuns;

/// These find the project by their working folder, so a command need name none of its files.
const PROJECT_RUNNERS: [&str; 16] = [
    "make", "just", "npm", "npx", "yarn", "pnpm", "bun", "deno", "cargo", "go", "mvn", "gradle",
    "dotnet", "bundle", "mix", "stack",
];
/// How shells, loaders and interpreters say that they miss a file.
const NOT_FOUND: [&str; 5] =
    ["No such file", "not found", "No module named", "cannot import name", "Cannot find module"];
/// How many failed runs are searched for that.
const MOST_SEARCHED: usize = 20;

/// Why the runs do not show what the base does, if they do not.
pub(super) fn problem(
    setup: &RecordingSetup,
    inputs: Option<&Path>,
    files: &BaseFiles,
    checkout: &Checkout,
    version: &VersionRuns,
) -> Result<Option<String>, Error> {
    let is_black_box = setup.capture.black_box;
    let log = load_log(checkout, version);
    let mut loaded: BTreeSet<_> =
        git::records(log.as_deref().unwrap_or_default()).map(git::path_of).collect();
    // The files that the runs opened, started or looked at, where they were watched.
    let mut read = BTreeSet::new();
    for &id in recordings(&version.store, &version.recorded.runs)?.keys() {
        if !is_black_box {
            loaded.extend(version.store.code_files(id)?.into_iter().map(|(path, _)| path));
        }
        let paths =
            version.store.dependencies(id)?.into_iter().map(|file| file.path.canonicalize());
        read.extend(paths.flatten().filter(|path| path.is_file()));
    }
    // The inputs are always the working tree's. An import looks at a module before it is turned to
    // the checkout.
    let is_meant_to_be_read =
        |file: &Path| inputs.is_some_and(|inputs| file.starts_with(inputs)) || is_module(file);
    let mut strays = read.iter().filter(|file| !is_meant_to_be_read(file));
    if let Some(file) = strays.find_map(|file| changed_in_working_tree(file, checkout)) {
        return Ok(Some(format!(
            "the base's run read {} from the working tree, where it is not as in the base; \
             read it by a path relative to the project",
            file.display()
        )));
    }
    let loaded: Vec<_> =
        loaded.into_iter().map(|path| path.canonicalize().unwrap_or(path)).collect();
    if let Some(file) = loaded.iter().find_map(|file| in_working_tree(file, setup, checkout)) {
        return Ok(Some(format!(
            "the base's run loaded {} from the working tree, so both sides would run the new \
             code; for compiled code give --build, and otherwise load it by a path relative to \
             the project",
            file.display()
        )));
    }
    if let Some(path) = missed(&files.additions, &checkout.root, version)? {
        return Ok(Some(format!(
            "the base needs {}, which git ignores and which is compiled or too large to copy; \
             make it with --build",
            path.display()
        )));
    }

    let all = loaded.iter().chain(read.iter().filter(|_| is_black_box && log.is_none()));
    let mut used: BTreeSet<_> = all.flat_map(|file| file.strip_prefix(&checkout.tree)).collect();
    let mut is_known_to_run_the_base = used.iter().any(|file| checkout.has(file));
    if is_black_box {
        let program = program_name(&setup.program);
        let cause = module_systems().find_map(|system| system.why_not_redirected(&program));
        if let Some(cause) = cause.filter(|_| log.is_none()) {
            return Ok(Some(cause.to_owned()));
        }
        let drivers = files.named.iter().filter(|path| !checkout.has(path) && log.is_none());
        let texts: Vec<_> = drivers.map(|path| text_of(&checkout.tree.join(path))).collect();
        let mentioned = texts.iter().flat_map(|text| paths_in(text));
        let mut mentioned = mentioned.map(|path| setup.folder.join(path.trim_start_matches('/')));
        let has =
            |path: &Path, ending| checkout.has(path) || checkout.has(&path.with_extension(ending));
        is_known_to_run_the_base |= files.named.iter().any(|path| has(path, "class"))
            || PROJECT_RUNNERS.contains(&&*program)
            || mentioned
                .any(|path| path.strip_prefix(&checkout.tree).is_ok_and(|path| has(path, "js")));
        // The load log has only modules.
        let others = files.additions.generated.iter().filter(|file| !is_module(file));
        let scripts = others.filter(|file| is_script(&checkout.tree.join(file)));
        used.extend(scripts.map(PathBuf::as_path));
    }
    used.extend(files.named.iter().map(PathBuf::as_path));
    let is_data = |file: &&Path| files.additions.generated.contains(*file) && !is_module(file);
    used.extend(read.iter().flat_map(|file| file.strip_prefix(&checkout.tree)).filter(is_data));
    used.extend(data_named_in(&used, &files.additions, checkout));
    if let Some((file, source)) = generated_from_new_code(&used, &files.additions, checkout) {
        return Ok(Some(format!(
            "the base would use the working tree's {}, which git ignores and which seems to be \
             made from the changed {}; make the base's own with --build",
            file.display(),
            source.display()
        )));
    }
    Ok((!is_known_to_run_the_base).then(|| {
        "the base's run loaded no code from its checkout, so both sides would run the same; \
         run the repository's code and not an installed copy, or use --base-command"
            .to_owned()
    }))
}

/// Its path from the top, if it is a committed file of the working tree that the base has
/// otherwise.
fn changed_in_working_tree<'f>(file: &'f Path, checkout: &Checkout) -> Option<&'f Path> {
    let below = file.strip_prefix(&checkout.root).ok()?;
    let is_same = || have_same_content(&checkout.pristine.join(below), file).unwrap_or(true);
    (checkout.revision.files.contains(below) && !is_same()).then_some(below)
}

/// What a black box's interpreters ran, in reused runs too. None if there was no such process.
fn load_log(checkout: &Checkout, version: &VersionRuns) -> Option<Vec<u8>> {
    const CACHE: &str = "loaded";
    let earlier: Option<Vec<u8>> = version.store.cached(CACHE, Digest::default());
    let Ok(latest) = fs::read(checkout.load_log()) else { return earlier };
    let earlier = earlier.unwrap_or_default();
    let paths: BTreeSet<_> = git::records(&earlier).chain(git::records(&latest)).collect();
    let log = Vec::from_iter(paths).join(&0);
    version.store.cache(CACHE, Digest::default(), &log);
    Some(log)
}

/// Its path from the top, if it is the working tree's own code.
fn in_working_tree<'f>(
    file: &'f Path,
    setup: &RecordingSetup,
    checkout: &Checkout,
) -> Option<&'f Path> {
    let below = file.strip_prefix(&checkout.root).ok()?;
    let is_traced = setup.sources.iter().any(|source| source == file);
    let is_shared = file.starts_with(&checkout.cache)
        || below.starts_with(".git")
        || is_installed(file, &checkout.root)
        || !is_traced
            && is_library_jar(file, &checkout.revision.files)
            && checkout.is_ignored(below);
    (!is_shared).then_some(below)
}

/// The first word that is neither `env` nor one of its assignments.
fn program_name(program: &Program) -> String {
    let words = match program {
        Program::Command(words) => words.as_slice(),
        Program::Call(call) if call.is_compiled() => &[],
        Program::Call(call) => std::slice::from_ref(&call.interpreter),
    };
    let mut words = words.iter().map(|word| word.to_string_lossy());
    let program = words.find(|word| word != "env" && !word.contains('=')).unwrap_or_default();
    program.rsplit('/').next().unwrap_or_default().to_owned()
}

/// A file that the base was not given, and that a failed run of it complains about.
fn missed<'a>(
    additions: &'a Additions,
    root: &Path,
    version: &VersionRuns,
) -> Result<Option<&'a PathBuf>, Error> {
    let failed = version.recorded.runs.iter().filter(|run| run.exit != Exit::Code(0));
    for run in failed.filter(|_| !additions.withheld.is_empty()).take(MOST_SEARCHED) {
        let stderr = runs::details(&version.store, &run.name)?.run.stderr;
        let said = String::from_utf8_lossy(&stderr.start);
        let complaints =
            said.lines().filter(|line| NOT_FOUND.iter().any(|words| line.contains(words)));
        let pieces: Vec<_> = complaints.flat_map(paths_in).collect();
        let is_meant = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // An extension module is imported without its file's suffixes.
            let module = name.split('.').next().filter(|_| has_extension(path, &["so"]));
            pieces.iter().any(|piece| {
                let mut rest = piece.split('/').skip_while(|part| *part != name).peekable();
                rest.peek().is_some()
                    && root.join(path).with_file_name(rest.collect::<PathBuf>()).exists()
                    || module.is_some() && piece.rsplit('.').next() == module
            })
        };
        if let Some(path) = additions.withheld.iter().find(is_meant) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The copies of ignored data files whose names occur in `code`.
fn data_named_in<'a>(
    code: &BTreeSet<&Path>,
    additions: &'a Additions,
    checkout: &Checkout,
) -> Vec<&'a Path> {
    let data = additions.generated.iter().filter(|file| !is_module(file));
    let mut data: Vec<_> = data.map(PathBuf::as_path).collect();
    let code = code.iter().filter(|_| !data.is_empty());
    let texts: Vec<_> = code.map(|file| text_of(&checkout.tree.join(file))).collect();
    let paths = texts.iter().flat_map(|text| paths_in(text));
    let names: BTreeSet<_> = paths.map(|path| Path::new(path).file_name()).collect();
    data.retain(|file| names.contains(&file.file_name()));
    data
}

/// A used copy of an ignored file, and a file that it seems to be made from and that has changed.
///
/// A source has the stem of what is made from it, or is named in it. It may also be a generator or
/// a makefile that names what is made, or any other file that this one names.
fn generated_from_new_code<'a>(
    used: &BTreeSet<&'a Path>,
    additions: &Additions,
    checkout: &'a Checkout,
) -> Option<(&'a Path, &'a PathBuf)> {
    let Checkout { root, pristine, revision, .. } = checkout;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let stem = |path: &Path| name(path).split('.').next().unwrap_or_default().replace("_pb2", "");
    let is_hidden = |path: &Path| name(path).starts_with('.');
    let is_prose = |path: &Path| has_extension(path, &["md", "rst"]) || is_hidden(path);
    // Packaging writes a version file from the tags, and a person writes `.env`.
    let mut generated = (used.iter().copied())
        .filter(|file| additions.generated.contains(*file))
        .filter(|file| !stem(file).contains("version") && !is_hidden(file))
        .peekable();
    generated.peek()?;
    // What the base ran is compared already.
    let sources =
        revision.files.iter().filter(|file| !used.contains(file.as_path()) && !is_prose(file));
    let sources: Vec<_> = sources.map(|file| (file, text_of(&pristine.join(file)))).collect();
    let mut changed: Vec<_> = sources.iter().map(|(file, _)| *file).collect();
    changed
        .retain(|file| !have_same_content(&pristine.join(file), &root.join(file)).unwrap_or(true));
    generated.find_map(|file| {
        let (text, own_name) = (text_of(&root.join(file)), name(file));
        let mut names: BTreeSet<_> = paths_in(&text).map(|path| name(Path::new(path))).collect();
        let is_code = is_script(&root.join(file));
        for (maker, text) in &sources {
            // Data is also named by all that read it.
            let path = maker.to_string_lossy().to_lowercase();
            let may_make =
                is_code || ["gen", "make", "build"].iter().any(|word| path.contains(word));
            if may_make && text.contains(&own_name) {
                names.extend(paths_in(text).map(|path| name(Path::new(path))).chain([name(maker)]));
            }
        }
        let is_source = |source: &&&PathBuf| {
            stem(source) == stem(file) && (is_code || !is_script(source))
                || names.contains(&name(source))
        };
        Some((file, *changed.iter().find(is_source)?))
    })
}
