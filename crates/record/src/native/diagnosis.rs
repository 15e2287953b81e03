//! Says why a compiled program was not traced.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::build::CARGO_FOLDER;
use super::packages::is_in_a_macro;
use crate::catalogue::Catalogue;
use crate::sources::{Place, is_compiled};

pub fn why_no_function_ran(catalogue: &Catalogue, has_failed: bool) -> String {
    let sources = &catalogue.sources;
    let first = |wanted: fn(&Place) -> bool| {
        catalogue.with_loaded(|loaded| loaded.iter().find(|it| wanted(it.1)).map(|it| it.0.clone()))
    };
    let is_macro = catalogue.with_loaded(|loaded| {
        let traced = loaded.iter().filter(|(_, place)| matches!(place, Place::Traced { .. }));
        let mut traced = traced.peekable();
        traced.peek().is_some() && traced.all(|(file, _)| is_in_a_macro(file))
    });
    if is_macro {
        format!(
            "--source {sources} is a procedural macro, which runs in the compiler and is not traced \
             there; record tests or a program that call its functions"
        )
    } else if catalogue.has_traced_a_file() {
        let advice = if has_failed {
            "it ended with an error; correct the command"
        } else {
            "check that it gets that far"
        };
        format!("the program has code from --source {sources}, but none of that ran; {advice}")
    } else if let Some(package) = catalogue.missing_package().filter(|_| sources.roots().is_empty())
    {
        format!(
            "no part of the program that has probes is from a crate named {package}; check the name, \
             and if you build first, use `runsayer build --source {package} -- cargo build`"
        )
    } else if let Some(file) = first(|place| matches!(place, Place::LeftOut)) {
        format!(
            "the program has no code from --source {sources} but tests and dependencies, such as \
             {}; name such a file itself to trace it, or build the rest with runsayer too",
            file.display()
        )
    } else {
        let example = first(|_| true).map(|file| format!(", such as {}", file.display()));
        format!(
            "no part of the program that was built with runsayer is from --source {sources}; name \
             the files that it was compiled from{}",
            example.unwrap_or_default()
        )
    }
}

/// None unless the sources are of a compiled language, and nothing else was loaded.
pub fn why_no_module_loaded(catalogue: &Catalogue, program: &Path) -> Option<String> {
    let is_silent = catalogue.with_loaded(|loaded| loaded.is_empty());
    (is_silent && catalogue.sources.files().any(|file| is_compiled(&file))).then_some(())?;
    Some(match instrumented_twin(program) {
        Some(twin) => format!(
            "that program is from an ordinary build; the one that `runsayer build` made is {}",
            twin.display()
        ),
        None => "the command ran no program that was built with runsayer; build it afresh with \
                 `runsayer build -- make` (or cmake, or cargo build) or `runsayer cc`, and keep \
                 its environment; if the command builds it, first remove an ordinary build \
                 (`make clean`); record any other program with --black-box"
            .to_owned(),
    })
}

/// Whether a program in cargo's usual folder is a link to the one with probes.
pub fn is_lent(program: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|about| (about.dev(), about.ino()));
    instrumented_twin(program).is_some_and(|twin| identity(&twin) == identity(program))
}

/// `target/runsayer/debug/shop` for `target/debug/shop`.
fn instrumented_twin(program: &Path) -> Option<PathBuf> {
    let twin =
        |folder: &Path| Some(folder.join(CARGO_FOLDER).join(program.strip_prefix(folder).ok()?));
    program.ancestors().skip(2).take(3).filter_map(twin).find(|twin| twin.is_file())
}
