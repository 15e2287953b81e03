//! Says why a JVM program cannot be, or was not, traced.

use std::path::Path;

use crate::catalogue::Catalogue;
use crate::error::Error;
use crate::sources::Sources;

pub fn no_jvm_code(sources: &Sources) -> Error {
    let cause = format!(
        "--source {sources} holds no JVM code; name a folder of source files or of classes, or a jar"
    );
    Error::NothingTraced { cause }
}

/// `example` is a folder that classes were loaded from.
pub fn why_nothing_was_traced(
    catalogue: &Catalogue,
    example: Option<&Path>,
    has_failed: bool,
) -> String {
    if has_failed {
        "the program ended with an error, and no code in --source ran; correct the command, or \
         else --source"
            .to_owned()
    } else if catalogue.has_traced_a_file() {
        "classes in --source were loaded, but none of their methods ran; check that the program \
         gets that far, or add --imports to record static initialisers"
            .to_owned()
    } else {
        format!(
            "no class of --source {} was loaded, tests aside; check that the command runs that \
             code, or name where its classes are{}",
            catalogue.sources,
            example.map(|it| format!(", such as {}", it.display())).unwrap_or_default()
        )
    }
}
