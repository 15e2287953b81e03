//! Many inputs, and the filters.

use runsayer_trace::{KeptKinds, SiteKind, StartMode};

use crate::support::Project;
use crate::toolchains::{NEWEST, OLDEST};

#[test]
#[ignore = "needs clang; run scripts/test"]
fn inputs_are_forked_and_each_starts_afresh() {
    let mut project = Project::new("many_inputs", &OLDEST);
    project.runsayer("cc main.c price.c -o program");
    let inputs = ["1", "2", "x", "11", "99"];
    for command in ["./program @@", "./program"] {
        let forked = project.record_inputs(command, &inputs).clean();
        assert_eq!(forked.stdout("11"), "hello\n99 1\n");
        assert!(forked.stdout("99").ends_with("/program\n"), "{}", forked.stdout("99"));
        project.setup.start_mode = StartMode::Fresh;
        let fresh = project.record_inputs(command, &inputs).clean();
        assert!(!fresh.stdout("99").ends_with("/program\n"));
        for name in &inputs[..4] {
            assert_eq!(forked.run(name).behaviour, fresh.run(name).behaviour);
            assert_eq!(forked.calls(name), fresh.calls(name));
        }
        project.setup.start_mode = StartMode::Forked;
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_copies_of_a_headers_function_count_as_one() {
    let project = Project::new("many_inputs", &NEWEST);
    project.runsayer("cc main.c price.c -o program");
    let recording = project.record_inputs("./program", &["3"]).clean();
    assert_eq!(recording.summary("3", SiteKind::Function, "clamp").counts, [2, 2, 0]);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn filters_apply_when_recording_without_a_new_build() {
    let mut project = Project::built("filtered", &NEWEST);
    let lines = |project: &Project<_>| {
        let recording = project.record("./program").clean();
        let lines = recording.run("main").trace.lines(&recording.units).into_values().flatten();
        (lines.collect::<Vec<_>>(), recording.calls("main").join(" "))
    };
    let calls = "inner(1) = 2 middle(1) = 2 main() = 0".to_owned();
    assert_eq!(lines(&project), (vec![3, 6, 7, 8, 11], calls.clone()));
    project.setup.capture.ignore_assertions = true;
    assert_eq!(lines(&project), (vec![3, 7, 8, 11], calls));
    project.setup.capture.exclude = vec!["middle".into()];
    project.setup.capture.keep = KeptKinds::ARGUMENTS.with(KeptKinds::RESULTS);
    assert_eq!(lines(&project), (vec![], "inner(1) = 2 main() = 0".into()));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_recording_of_nothing_names_its_cause() {
    let mut project = Project::built("filtered", &OLDEST);
    assert!(project.run_unrecorded("clang main.c -o plain").status.success());
    project.record("./plain").assert_traced_nothing_because("runsayer build -- make");
    project.write("other/unused.c", "");
    project.setup.sources = vec![project.path("other")];
    project.record("./program").assert_traced_nothing_because("compiled from, such as");
}
