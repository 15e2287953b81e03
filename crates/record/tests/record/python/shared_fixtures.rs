//! Work that tests share is in the run of each.

use runsayer_test_support::default_python;
use runsayer_trace::TestOutcome::{Crashed, Failed, Passed, Skipped};
use runsayer_trace::{Exit, SiteKind};

use super::frameworks::{PYTEST, assert_outcomes};
use crate::support::{Project, Recording, on_oldest_and_newest_python};

/// The argument of each call of `total`, in order.
#[track_caller]
pub fn quantities(recording: &Recording, name: &str) -> Vec<i32> {
    let argument = |call: &String| {
        call.strip_prefix("shop.total(")?.split_once(')').map(|(number, _)| number.parse().unwrap())
    };
    recording.calls(name).iter().filter_map(argument).collect()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_shared_pytest_fixture_is_in_each_run_that_uses_it_and_its_teardown_in_none() {
    on_oldest_and_newest_python("shared_fixtures", |project| {
        for options in ["", "-p xdist -n 2"] {
            let command = format!("{PYTEST} {options} test_pytest.py -k 'not fatal and not large'");
            let recording = project.record(&command).clean();
            for (test, outcome, expected) in [
                ("first[2]", Passed, &[1, 2, 0][..]),
                ("first[3]", Passed, &[1, 3, 0]),
                ("second[2]", Passed, &[1, 2, 4, 0, 5]),
                ("second[3]", Passed, &[1, 3, 4, 0, 5]),
                ("late[1]", Passed, &[6, 0, 1]),
                ("late[2]", Passed, &[6, 0, 2]),
                ("broken[1]", Failed, &[7]),
                ("broken[2]", Failed, &[7]),
                ("forked", Passed, &[6, 0]),
                ("alone", Passed, &[0]),
            ] {
                let name = format!("test_pytest.py::test_{test}");
                assert_eq!(quantities(&recording, &name), expected, "{name}");
                assert_eq!(recording.run(&name).behaviour.exit, Exit::Test(outcome), "{name}");
                assert!(!recording.run(&name).stderr.text().contains("_runsayer"), "{name}");
            }
            assert_eq!(recording.runs.len(), 10);
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_that_forks_or_dies_in_a_fixture_has_the_shared_work_too() {
    let project = Project::new("shared_fixtures", default_python());
    let tests = "-k 'late or forked or fatal' test_pytest.py";
    let recording = project.record(&format!("{PYTEST} -p pytest_forked {tests}")).clean();
    let outcomes =
        [("late[1]", Passed), ("late[2]", Passed), ("forked", Passed), ("fatal", Crashed)];
    assert_outcomes(&recording, "test_pytest.py::test_", &outcomes);
    assert_eq!(quantities(&recording, "test_pytest.py::test_forked"), [6, 0]);
    assert_eq!(quantities(&recording, "test_pytest.py::test_fatal"), [6, 8]);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn large_shared_work_keeps_exact_counts_and_its_result_but_not_all_of_its_sample() {
    let mut project = Project::new("shared_fixtures", default_python());
    let command = format!("{PYTEST} test_pytest.py -k large");
    let recording = project.record(&command).clean();
    let [first, second] = [1, 2].map(|turn| format!("test_pytest.py::test_large[{turn}]"));
    let (trace, calls) = (&recording.run(&second).trace, recording.calls(&second));
    assert_eq!(&recording.run(&first).trace, trace);
    assert!((2_000..2_020).contains(&trace.events.len()), "{}", trace.events.len());
    let last = ["shop.grand_total(3000) = 40486555", "shop.total(-5) = -50"];
    assert_eq!(calls[calls.len() - 2..], last);
    let quantity = recording.summary(&second, SiteKind::Argument, "quantity");
    let range = quantity.numbers.unwrap();
    assert_eq!((quantity.total(), range.min, range.max), (3001, -5.0, 2999.0));
    assert!(quantity.sampled_from.is_some_and(|gap| gap <= 2_000));

    project.setup.capture.exact = true;
    assert_eq!(quantities(&project.record(&command).clean(), &second).len(), 3001);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn what_collecting_a_module_runs_is_in_its_tests_when_imports_are_wanted() {
    let mut project = Project::new("shared_fixtures", default_python());
    project.setup.capture.imports = true;
    let recording = project.record(&format!("{PYTEST} test_pytest.py -k alone")).clean();
    assert_eq!(quantities(&recording, "test_pytest.py::test_alone"), [99, 0]);
    assert_eq!(recording.runs.len(), 1);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn the_set_up_of_a_unittest_class_and_module_is_in_each_of_their_runs() {
    on_oldest_and_newest_python("shared_fixtures", |project| {
        for runner in ["unittest", "nose2"] {
            let recording = project.record(&format!("python -m {runner} test_unittest")).clean();
            let expected = [
                ("test_unittest.Base.test_first", Passed, &[1, 2, 0][..]),
                ("test_unittest.Base.test_second", Passed, &[1, 2]),
                ("test_unittest.Heir.test_first", Passed, &[1, 11, 0]),
                ("test_unittest.Heir.test_second", Failed, &[1, 11]),
                ("setUpClass (test_unittest.Broken)", Failed, &[1, 3]),
                ("setUpClass (test_unittest.Absent)", Skipped, &[1]),
            ];
            assert_outcomes(&recording, "", &expected.map(|(name, outcome, _)| (name, outcome)));
            for (name, _, expected) in expected {
                assert_eq!(quantities(&recording, name), expected, "{name}");
            }
            let said = |at: usize| recording.run(expected[at].0).stderr.text();
            assert!(said(3).contains("99 != 110") && said(4).contains("ValueError: no use for 30"));
        }
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn the_processes_of_fixtures_are_recorded_and_each_example_has_the_work_of_its_fixtures() {
    let project = Project::new("shared_fixtures", default_python());
    let recording = project.record(&format!("{PYTEST} test_more.py")).clean();
    let each = recording.runs.keys().map(|name| quantities(&recording, name));
    assert_eq!(each.collect::<Vec<_>>(), [[1, 2, 3], [1, 2, 5], [1, 2, 4]]);
}
