//! Recording through tox, and through other wrappers that change the environment.

use runsayer_record::Confinement;
use runsayer_test_support::default_python;
use runsayer_trace::TestOutcome::{Failed, Passed};

use super::frameworks::assert_outcomes;
use crate::support::{Project, on_oldest_and_newest_python};

const TEST: &str = "test_shop.Shop.test_total";

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn each_environment_of_tox_has_runs_of_its_own() {
    let project = Project::new("task_runners", default_python());
    // Where `CI` is set, tox would list the packages with pip, which these environments lack.
    let command = "env VIRTUALENV_NO_SEED=1 python -m tox --no-list-dependencies";
    let recording = project.record(command).clean();
    assert_outcomes(&recording, TEST, &[("", Passed), (" (large)", Failed)]);
    assert_eq!(recording.calls(&format!("{TEST} (large)")), ["src.shop.total(11) = 99"]);
}

#[test]
fn a_wrapper_may_replace_or_remove_pythonpath() {
    on_oldest_and_newest_python("task_runners", |mut project| {
        for (wrapper, confinement) in [
            ("env PYTHONPATH=src:elsewhere", Confinement::default()),
            ("env PYTHONPATH=", Confinement::default()),
            ("env -u PYTHONPATH", Confinement::default()),
            ("env PYTHONPATH=src", Confinement::All),
        ] {
            project.setup.confinement = confinement;
            let command = format!("{wrapper} python -B show_path.py");
            let recording = project.record(&command).clean();
            let mut calls = recording.calls("main");
            calls.sort();
            assert_eq!(calls, ["src.shop.total(1) = 10", "src.shop.total(2) = 20"], "{command}");
            project.assert_as_unrecorded(&command, recording.run("main"));
        }
    });
}

#[test]
fn an_installed_copy_is_the_source_while_it_has_the_same_content() {
    let mut project = Project::new("task_runners", default_python());
    let (copy, source) = (".venv/site-packages/shop/__init__.py", "src/shop/__init__.py");
    project.write(copy, project.read(source));
    let command = "env PYTHONPATH=.venv/site-packages python -m unittest";
    for (root, name) in [("src/shop", "__init__.py"), ("src", "shop/__init__.py"), (".", source)] {
        project.setup.sources = vec![project.path(root)];
        let recording = project.record(command).clean();
        assert!(recording.calls(TEST)[0].ends_with("shop.total(1) = 10"));
        assert_eq!(recording.units.iter().map(|unit| &unit.path).collect::<Vec<_>>(), [name]);
    }
    project.write(source, project.read(source) + "# An edit.\n");
    let warnings = project.record(command).warnings;
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(warning.to_string().contains(&format!("{copy} runs untraced: it differs from")));
}

#[test]
fn code_that_runs_without_the_probe_is_named_and_code_that_is_only_read_is_not() {
    let project = Project::new("task_runners", default_python());
    let after_tests = |command: &str| {
        let script = format!(r#"PYTHONPATH=src "$0" -m unittest; {command}"#);
        project.record(&format!("sh -c '{script}' python"))
    };
    let isolated = after_tests(r#""$0" -I src/shop/__init__.py"#).warning();
    assert!(isolated.contains("src/shop/__init__.py runs untraced: Python's -I"), "{isolated}");
    let emptied = after_tests(r#"env -i PYTHONPATH=src "$0" -c "import shop""#).warning();
    assert!(emptied.contains("src/shop/__init__.py runs untraced: a Python"), "{emptied}");
    after_tests(r#""$0" -I -m ast src/shop/__init__.py"#).clean();
}
