//! Makes JUnit 3, 4 and 5 tell the probe when a test starts and ends, whichever tool runs them,
//! and pause it while they describe a failure.

use crate::format::{Additions, Class, Code, Result, Type};
use crate::probes::{Snippet, pausing};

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

/// These call the program's `toString` or `getMessage` in failing tests alone, which would make
/// those the rule. No version has all of them.
const DESCRIBERS: [(&str, &[&str]); 10] = [
    ("junit/framework/Assert", &["format", "failSame", "failNotSame"]),
    ("org/junit/Assert", &["format", "failEquals", "failNotNull", "failSame", "failNotSame"]),
    ("org/junit/jupiter/api/AssertionFailureBuilder", &["build"]),
    ("org/junit/jupiter/api/AssertionUtils", &["formatValues", "toString"]),
    ("org/junit/jupiter/api/AssertDoesNotThrow", &["createAssertionFailedError"]),
    ("org/junit/jupiter/api/AssertNotEquals", &["failEqual"]),
    ("org/junit/jupiter/api/AssertNotSame", &["failSame"]),
    ("org/junit/jupiter/api/AssertNull", &["failNotNull"]),
    ("org/opentest4j/ValueWrapper", &["create"]),
    ("org/hamcrest/BaseDescription", &["appendValue"]),
];

/// Whether a package, such as `org/junit/runner`, has a class for [`hook_junit`].
pub fn has_junit_hooks(package: &str) -> bool {
    let mut classes = NOTIFIERS.iter().chain(&DESCRIBERS);
    classes.any(|(class, _)| class.rsplit_once('/').is_some_and(|(own, _)| own == package))
}

/// None for any other class.
pub fn hook_junit(class: &Class) -> Result<Option<Vec<u8>>> {
    let is_it = |(name, _): &&(&str, &[&str])| *name == class.name();
    let notifier = NOTIFIERS.iter().find(is_it);
    let Some((_, hooked)) = notifier.or_else(|| DESCRIBERS.iter().find(is_it)) else {
        return Ok(None);
    };
    let mut additions = Additions::to(&class.pool);
    let mut codes = Vec::new();
    for method in &class.methods {
        let code = Code::of(class, method)?.filter(|_| hooked.contains(&method.name.as_str()));
        codes.push(code.map(|code| hook(&code, notifier.is_some(), &mut additions)).transpose()?);
    }
    Ok(Some(class.write(&additions, &codes).0))
}

/// A notifier is paused too, since its listeners print failures. Before that, it calls the probe's
/// method of the same name with the same arguments.
fn hook(code: &Code, is_notifier: bool, additions: &mut Additions) -> Result<Vec<u8>> {
    let mut edits = pausing(code, additions);
    if is_notifier {
        let count = code.signature.parameters.len();
        let descriptor = format!("({})V", "Ljava/lang/Object;".repeat(count));
        let mirror = additions.method("java/runsayer/JUnit", &code.method.name, &descriptor);
        let arguments = (1..=count as u16)
            .fold(Snippet::default(), |snippet, local| snippet.load(Type::Object, local));
        edits.prologue.splice(..0, arguments.invoke(mirror).0);
    }
    edits.apply(code, additions)
}
