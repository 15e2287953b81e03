//! Each script in `transparency` prints something that a careless tracer would change.

use runsayer_test_support::{default_python, oldest_python};

use crate::support::{Project, on_every_python};

#[test]
fn stdout_stderr_and_exit_are_those_of_an_unrecorded_run() {
    let mut differences = Vec::new();
    on_every_python("transparency", |project| {
        for script in project.scripts() {
            let command = format!("python {script}");
            let recording = project.record(&command).clean();
            // A script that broke down early would be the same without showing anything.
            assert!(
                recording.stdout("main").contains("done\n"),
                "{:?}",
                recording.run("main").stderr.text()
            );
            differences.extend(project.difference_from_unrecorded(&command, recording.run("main")));
        }
    });
    assert!(differences.is_empty(), "{}", differences.concat());
}

#[test]
fn the_interpreters_own_modes_work_as_ever() {
    on_every_python("transparency", |project| {
        for flags in ["-OO", "-X dev -W error", "-u -B -s"] {
            let command = format!("python {flags} introspection.py");
            project.assert_as_unrecorded(&command, project.record(&command).clean().run("main"));
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn code_that_a_recorded_program_saves_loads_without_the_recorder() {
    // dill cannot save code on the newest Python.
    [default_python(), oldest_python()].into_iter().for_each(|python| {
        let project = Project::new("saved_code", python);
        let recording = project.record("python save.py").clean();
        let mut calls = recording.calls("main");
        calls.sort();
        // The first is called in joblib's worker, and the second is a copy.
        let sent_by_value = ["save.scaled(2) = list[3]", "save.scaled(4) = list[3, 6, 9]"];
        assert_eq!(calls[1..], sent_by_value);
        let loaded = project.run_unrecorded("python load.py");
        assert_eq!(String::from_utf8_lossy(&loaded.stderr), "");
        assert_eq!(String::from_utf8_lossy(&loaded.stdout), "[3] [3, 6]\n[3] [3, 6]\n[3]\n[3]\n");
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn numba_compiles_traced_functions_and_its_cache_serves_a_plain_run() {
    // It is installed for the oldest Python alone, since it is slow to support a new one.
    let project = Project::new("compiled_by_numba", oldest_python());
    let recording = project.record("python main.py");
    assert_eq!(recording.stdout("main"), "5 2 3 0\n");
    assert_eq!(recording.calls("main"), ["main.successor(2) = 3"]);
    assert_eq!(project.run_unrecorded("python main.py").stdout, b"5 2 3 1\n");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_coverage_report_is_that_of_an_unrecorded_run() {
    on_every_python("loaders", |project| {
        let both =
            r#""$0" -m coverage run --branch tests/hooks.py plain && "$0" -m coverage report -m"#;
        let command = format!("sh -c '{both}' python");
        project.assert_as_unrecorded(&command, project.record(&command).clean().run("main"));
    });
}
