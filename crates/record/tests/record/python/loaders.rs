//! Code is traced whoever loads it, and named where it cannot be.

use std::collections::BTreeSet;

use runsayer_test_support::default_python;
use runsayer_trace::SiteKind;

use crate::support::{Project, Recording, on_oldest_and_newest_python};

const CHECK: &str = "shop.price.check(11) = null";
const CALLS: [&str; 3] = [CHECK, "shop.price.total(11) = 99", "other.twice(99) = 198"];

/// The key and counts of each site of `shop/price.py` that ran.
fn counts(recording: &Recording, run: &str) -> BTreeSet<String> {
    let summaries = recording.run(run).trace.summaries.iter();
    let own =
        summaries.filter(|summary| recording.units.unit(summary.site.unit).path == "shop/price.py");
    own.map(|summary| format!("{:?} {:?}", summary.site, summary.counts)).collect()
}

#[test]
fn a_file_is_traced_however_it_is_compiled_and_run() {
    on_oldest_and_newest_python("loaders", |project| {
        for way in ["run_path", "exec", "zip", "RunsTheText", "ChangesTheText"] {
            let command = format!("python tests/hooks.py {way}");
            let recording = project.record(&command).clean();
            assert_eq!(recording.calls("main"), CALLS, "{way}");
            project.assert_as_unrecorded(&command, recording.run("main"));
        }
    });
}

#[test]
fn a_hook_keeps_its_effect_also_when_its_code_is_cached() {
    on_oldest_and_newest_python("loaders", |project| {
        for _ in 0..2 {
            let recording = project.record("python tests/hooks.py ChangesTheTree").clean();
            let calls = [CHECK, "shop.price.total(11) = 88", "other.twice(88) = 176"];
            assert_eq!(recording.calls("main"), calls);
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_run_behind_typeguard_has_the_sites_and_counts_of_a_plain_one() {
    on_oldest_and_newest_python("loaders", |project| {
        let plain = project.record("python tests/hooks.py plain").clean();
        let hooked = project.record("python tests/hooks.py typeguard").clean();
        assert_eq!(hooked.calls("main"), CALLS);
        assert_eq!(counts(&hooked, "main"), counts(&plain, "main"));

        let refused = project.record("python tests/hooks.py typeguard 1.5").clean();
        assert!(refused.stdout("main").ends_with("TypeCheckError\n"));
        assert!(refused.calls("main")[3].starts_with("shop.price.total(1.5) raised"));
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_function_that_a_decorator_compiles_again_is_traced() {
    on_oldest_and_newest_python("loaders", |project| {
        let command = "python -c 'from decorated import half; half(4); half(0)'";
        let recording = project.record(command);
        let calls = recording.calls("main");
        assert_eq!(calls[0], "decorated.half(4) = 2");
        assert!(calls[1].starts_with("decorated.half(0) raised TypeCheckError"), "{calls:?}");
        project.assert_as_unrecorded(command, recording.run("main"));
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_module_whose_asserts_pytest_rewrites_is_traced_and_keeps_their_messages() {
    on_oldest_and_newest_python("loaders", |project| {
        let plain = project.record("python tests/hooks.py plain").clean();
        // The second time, pytest has its code cached.
        for _ in 0..2 {
            let command =
                "env -u PYTHONDONTWRITEBYTECODE python -m pytest -p no:hypothesispytest tests";
            let recording = project.record(command).clean();
            let many = "tests/test_price.py::test_many";
            assert_eq!(recording.calls(many), CALLS[..2]);
            assert_eq!(
                recording.summary(many, SiteKind::Branch, "quantity != 13").counts,
                plain.summary("main", SiteKind::Branch, "quantity != 13").counts
            );
            let message = recording.run("tests/test_price.py::test_unlucky").stderr.text();
            assert!(message.contains("assert 13 != 13"), "{message}");
        }
    });
}

#[test]
fn a_source_that_ran_untraced_is_named() {
    let project = Project::new("loaders", default_python());
    let warning = project.record("python tests/hooks.py ChangesTheBytecode").warning();
    assert!(warning.contains("shop/price.py runs untraced: its loader made code"), "{warning}");

    project.run_unrecorded("python -m compileall -b shop/price.py");
    std::fs::remove_file(project.path("shop/price.py")).unwrap();
    let warning = project.record("python tests/hooks.py plain").warning();
    assert!(warning.contains("shop/price.pyc runs untraced: it was loaded without"), "{warning}");

    project.write("fast.py", "");
    let module = "#include <stddef.h>\nvoid *PyModuleDef_Init(void *);\n\
                  static const void *definition[13] = {(void *)1, [5] = \"fast\"};\n\
                  void *PyInit_fast(void) { return PyModuleDef_Init(definition); }\n";
    project.write("fast.c", module);
    assert!(project.run_unrecorded("cc -shared -fPIC fast.c -o fast.so").status.success());
    let warning = project.record("python -c 'import fast, other; other.twice(1)'").warning();
    assert!(warning.contains("fast.py runs untraced: its compiled extension"), "{warning}");
}
