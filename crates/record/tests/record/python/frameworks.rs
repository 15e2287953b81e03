//! One run for each test, under pytest and unittest.

use std::collections::BTreeSet;
use std::time::Duration;

use runsayer_test_support::default_python;
use runsayer_trace::Exit;
use runsayer_trace::TestOutcome::{self, Crashed, Failed, Passed, Skipped};

use crate::support::{Project, Recording, on_oldest_and_newest_python};

/// Loading only the plugins that a test needs halves pytest's time to start.
pub const PYTEST: &str = "env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest";

/// `expected` has every run, by its name after `prefix`.
#[track_caller]
pub fn assert_outcomes(recording: &Recording, prefix: &str, expected: &[(&str, TestOutcome)]) {
    for (name, outcome) in expected {
        let run = recording.run(&format!("{prefix}{name}"));
        assert_eq!(run.behaviour.exit, Exit::Test(*outcome), "{name}: {}", run.stderr.text());
        assert_eq!(run.complete, *outcome != Crashed, "{name}");
    }
    assert_eq!(recording.runs.len(), expected.len(), "{:?}", recording.runs.keys());
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn each_pytest_test_is_a_run_with_its_own_outcome_calls_and_output() {
    on_oldest_and_newest_python("test_suites", |project| {
        let recording = project.record(&format!("{PYTEST} test_pytest.py")).clean();
        let outcomes = [
            ("empty", Passed),
            ("fails", Failed),
            ("fills_the_stack", Passed),
            ("needs_the_test_before", Passed),
            ("each[1]", Passed),
            ("each[2]", Failed),
            ("skipped", Skipped),
            ("known_to_fail", Skipped),
            ("teardown_fails", Failed),
            ("in_other_processes", Passed),
        ];
        assert_outcomes(&recording, "test_pytest.py::test_", &outcomes);
        let name = |test| format!("test_pytest.py::test_{test}");
        assert!(recording.run(&name("empty")).trace.is_empty());
        assert_eq!(recording.calls(&name("each[2]")), ["stack.double(2) = 4"]);
        assert_eq!(recording.calls(&name("needs_the_test_before")), ["stack.pop() = 5"]);
        let calls = recording.calls(&name("in_other_processes"));
        assert_eq!(calls, ["stack.double(7) = 14", "stack.double(8) = 16"]);
        assert_eq!(recording.stdout(&name("fails")), "about to fail\n");
        assert!(recording.run(&name("fails")).stderr.text().contains("assert 4 == 5"));
        assert!(recording.units.iter().all(|unit| unit.path == "stack.py"));
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn each_unittest_test_is_a_run_under_either_runner() {
    let outcomes = [
        ("passes", Passed),
        ("fails", Failed),
        ("raises", Failed),
        ("skipped", Skipped),
        ("known_to_fail", Skipped),
        ("passes_unexpectedly", Failed),
        ("subtests_pass", Passed),
        ("one_subtest_fails", Failed),
        ("cleanup_fails", Failed),
    ];
    on_oldest_and_newest_python("test_suites", |project| {
        for (command, prefix) in [
            ("python -m unittest --buffer test_unittest", "test_unittest.Stack.test_"),
            ("python test_unittest.py --buffer", "__main__.Stack.test_"),
            (&format!("{PYTEST} test_unittest.py"), "test_unittest.py::Stack::test_"),
        ] {
            let recording = project.record(command).clean();
            assert_outcomes(&recording, prefix, &outcomes);
            let name = |test| format!("{prefix}{test}");
            assert_eq!(recording.calls(&name("subtests_pass")).len(), 2);
            assert_eq!(recording.stdout(&name("fails")), "about to fail\n");
            assert!(recording.run(&name("fails")).stderr.text().contains("4 != 5"), "{command}");
        }
    });
}

#[test]
fn a_result_that_overrides_how_failures_are_kept_still_gives_their_outcome() {
    on_oldest_and_newest_python("test_suites", |project| {
        let recording = project.record("python test_with_own_result.py").clean();
        assert_outcomes(&recording, "test_unittest.Stack.test_", &[("fails", Failed)]);
        assert!(recording.run("test_unittest.Stack.test_fails").stderr.text().contains("4 != 5"));
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_that_kills_its_xdist_worker_is_marked_and_the_others_are_whole() {
    on_oldest_and_newest_python("test_suites", |project| {
        let recording = project.record(&format!("{PYTEST} -p xdist -n 2 test_fatal.py")).clean();
        let outcomes = [("1]", Passed), ("2]", Crashed), ("3]", Passed), ("4]", Passed)];
        assert_outcomes(&recording, "test_fatal.py::test_dies_at_two[", &outcomes);
        for n in 1..=4 {
            let calls = recording.calls(&format!("test_fatal.py::test_dies_at_two[{n}]"));
            assert_eq!(calls, [format!("stack.double({n}) = {}", 2 * n)]);
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn coverage_and_hypothesis_work_beside_the_recorder() {
    on_oldest_and_newest_python("test_suites", |project| {
        let plugins = "-p pytest_cov -p hypothesispytest --cov=stack --cov-branch";
        let command = format!("{PYTEST} {plugins} --cov-report=json test_property.py");
        let recording = project.record(&command).clean();
        let name = "test_property.py::test_doubles_are_small";
        assert_eq!(recording.run(name).behaviour.exit, Exit::Test(Failed));
        assert!(recording.run(name).stderr.text().contains("number=50,"));
        assert_eq!(recording.run(name).input, br#"{"number": 50}"#);
        assert_eq!(recording.calls(name), ["stack.double(50) = 100"]);
        let mut numbers = BTreeSet::new();
        for (name, run) in &recording.runs {
            let input: serde_json::Value = serde_json::from_slice(&run.input).unwrap();
            let number = input["number"].as_i64().unwrap();
            assert!(numbers.insert(number), "{number} was kept twice");
            assert_eq!(recording.calls(name), [format!("stack.double({number}) = {}", 2 * number)]);
            assert_eq!(run.behaviour.exit, Exit::Test(if number < 50 { Passed } else { Failed }));
        }
        assert!((8..25).contains(&numbers.len()), "{numbers:?}");

        let coverage = || {
            let report: serde_json::Value = project.read("coverage.json").parse().unwrap();
            std::fs::remove_file(project.path("coverage.json")).unwrap();
            report["files"]["stack.py"].clone()
        };
        let recorded = coverage();
        assert_ne!(recorded["missing_lines"].as_array().unwrap().len(), 0);
        project.run_unrecorded(&command);
        assert_eq!(recorded, coverage());
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn an_example_has_its_generated_arguments_as_input_and_a_discarded_one_is_no_run() {
    let project = Project::new("test_suites", default_python());
    let recording = project.record(&format!("{PYTEST} test_arguments.py")).clean();
    let inputs: Vec<_> =
        recording.runs.values().map(|run| String::from_utf8_lossy(&run.input)).collect();
    for wanted in [r#"{"sizes": ["SMALL"], "sent": "2024-02-29"}"#, r#"{"1": ["ÿ", "nan"]}"#] {
        assert!(inputs.contains(&format!(r#"{{"value": {wanted}}}"#).into()), "{inputs:?}");
    }
    assert!(inputs.len() > 5 && !inputs.contains(&r#"{"value": 0}"#.into()), "{inputs:?}");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn each_rerun_of_a_test_is_an_attempt_with_its_own_outcome_calls_and_output() {
    on_oldest_and_newest_python("test_suites", |project| {
        let command = format!("{PYTEST} -p pytest_rerunfailures --reruns 5 test_rerun.py");
        let (recording, name) =
            (project.record(&command).clean(), "test_rerun.py::test_passes_later");
        assert_outcomes(&recording, name, &[("", Failed), ("#2", Failed), ("#3", Passed)]);
        assert_eq!(recording.calls(&format!("{name}#2")), ["stack.double(1) = 2"]);
        assert_eq!(recording.run(&format!("{name}#3")).behaviour.stdout.text(), "attempt 3\n");
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_package_that_is_a_pytest_plugin_is_traced() {
    on_oldest_and_newest_python("pytest_plugin", |project| {
        let recording = project.record("python -m pytest -p no:hypothesispytest").clean();
        let calls = recording.calls("test_answer.py::test_answer");
        assert_eq!(calls, ["answers.compute() = 42", "answers.plugin.answer() = 42"]);
    });
}

#[test]
fn a_test_that_hangs_times_out_and_those_before_it_are_kept() {
    let mut project = Project::new("test_suites", default_python());
    project.setup.timeout = Some(Duration::from_secs(3));
    let recording = project.record("python -m unittest test_hanging").clean();
    assert_eq!(recording.run("test_hanging.Slow.test_a").behaviour.exit, Exit::Test(Passed));
    assert_eq!(recording.run("test_hanging.Slow.test_b").behaviour.exit, Exit::TimedOut);
    assert_eq!(recording.calls("test_hanging.Slow.test_b"), ["stack.double(2) = 4"]);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn what_a_framework_does_to_describe_a_failure_is_no_part_of_the_run() {
    on_oldest_and_newest_python("described_failures", |project| {
        for (command, count) in [
            (&*format!("{PYTEST} -vv --showlocals test_pytest.py"), 6),
            ("python -m unittest -v --locals test_unittest", 8),
        ] {
            let recording = project.record(command).clean();
            let mut failing = recording.runs.iter().collect::<Vec<_>>();
            failing.retain(|(_, run)| run.behaviour.exit == Exit::Test(Failed));
            assert_eq!(failing.len(), count, "{:?}", recording.runs.keys());
            for (name, run) in failing {
                let calls = recording.calls(name);
                let count = |function| calls.iter().filter(|call| call.contains(function)).count();
                let counts = ["__repr__", "__str__", "__iter__", "__ne__"].map(count);
                assert_eq!(
                    counts,
                    [usize::from(name.ends_with("itself")), 0, 0, 0],
                    "{name}: {calls:?}"
                );
                let compares = ["compares", "equal", "lists", ".test_shows_it_itself"];
                let comparisons = compares.iter().filter(|end| name.ends_with(*end)).count();
                assert_eq!(count("same("), comparisons, "{name}: {calls:?}");
                let failure = run.stderr.text();
                assert!(failure.contains("Box(1)") || failure.contains("a bad box"), "{failure}");
                assert!(!failure.contains("describing.py"), "{failure}");
            }
        }
    });
}
