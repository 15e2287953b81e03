//! Makes JUnit 3, 4 and 5 tell the probe when a test starts and ends, whichever tool runs them.

use crate::format::{Additions, Class, Code, Edits, Result, Type};
use crate::probes::Snippet;

/// The classes through which all news of tests goes, and their methods that `JUnit.java` mirrors.
const NOTIFIERS: [(&str, &[&str]); 3] = [
    ("junit/framework/TestResult", &["startTest", "addError", "addFailure", "endTest"]),
    (
        "org/junit/runner/notification/RunNotifier",
        &[
            "fireTestStarted",
            "fireTestFailure",
            "fireTestAssumptionFailed",
            "fireTestIgnored",
            "fireTestFinished",
        ],
    ),
    (
        "org/junit/platform/launcher/core/ExecutionListenerAdapter",
        &["executionStarted", "executionSkipped", "executionFinished"],
    ),
];

/// Whether a package, such as `org/junit/runner`, has a class for [`hook_junit`].
pub fn has_junit_notifier(package: &str) -> bool {
    NOTIFIERS.iter().any(|it| it.0.rsplit_once('/').is_some_and(|(own, _)| own == package))
}

/// None for any other class.
pub fn hook_junit(class: &Class) -> Result<Option<Vec<u8>>> {
    let Some((_, hooked)) = NOTIFIERS.iter().find(|it| it.0 == class.name()) else {
        return Ok(None);
    };
    let mut additions = Additions::to(&class.pool);
    let mut codes = Vec::new();
    for method in &class.methods {
        let code = Code::of(class, method)?.filter(|_| hooked.contains(&method.name.as_str()));
        codes.push(code.map(|code| hook(&code, &mut additions)).transpose()?);
    }
    Ok(Some(class.write(&additions, &codes).0))
}

/// Calls the method of the same name with the same arguments first.
fn hook(code: &Code, additions: &mut Additions) -> Result<Vec<u8>> {
    let count = code.signature.parameters.len();
    let descriptor = format!("({})V", "Ljava/lang/Object;".repeat(count));
    let mirror = additions.method("java/runsayer/JUnit", &code.method.name, &descriptor);
    let arguments =
        (1..=count as u16).fold(Snippet::default(), |it, local| it.load(Type::Object, local));
    Edits { prologue: arguments.invoke(mirror).0, ..Edits::none(code) }.apply(code, additions)
}
