//! Each test is one run with its real outcome, whatever runs it and wherever it is reported.

use runsayer_test_support::default_python;
use runsayer_trace::Exit;
use runsayer_trace::TestOutcome::{Failed, Passed, Skipped};

use super::frameworks::{PYTEST, assert_outcomes};
use super::shared_fixtures::quantities;
use crate::support::{Project, on_oldest_and_newest_python};

const DJANGO: &str = "python -m django test --settings settings --parallel 2";

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_in_a_django_worker_is_one_run_though_its_result_is_replayed() {
    let project = Project::new("test_runners", default_python());
    for method in ["fork", "spawn"] {
        let command = format!("env START_METHOD={method} {DJANGO} --buffer test_django");
        let recording = project.record(&command).clean();
        let outcomes = [
            ("WithData.test_passes", Passed),
            ("WithData.test_fails", Failed),
            ("Simple.test_subtests", Failed),
        ];
        assert_outcomes(&recording, "test_django.", &outcomes);
        assert_eq!(quantities(&recording, "test_django.WithData.test_passes"), [11, 1]);
        assert_eq!(quantities(&recording, "test_django.Simple.test_subtests"), [12, 2]);
        let failing = "test_django.WithData.test_fails";
        assert_eq!(recording.stdout(failing), "about to fail\n");
        assert!(recording.run(failing).stderr.text().contains("99 != 110"));
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_that_failfast_cuts_off_is_no_crash() {
    let project = Project::new("test_runners", default_python());
    let command = format!("env START_METHOD=fork {DJANGO} --failfast test_failfast");
    let recording = project.record(&command).clean();
    assert_outcomes(&recording, "test_failfast.", &[("Quick.test_fails", Failed)]);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn different_tests_of_one_id_are_no_attempts_and_a_placeholder_is_no_run() {
    on_oldest_and_newest_python("test_runners", |project| {
        let recording = project.record("python -m unittest test_namesakes").clean();
        let outcomes = [
            ("test_namesakes.Priced.runTest", Passed),
            ("test_namesakes.Priced.runTest (2)", Failed),
            ("scenario 1", Passed),
            ("scenario 11", Failed),
            ("test_namesakes.WithDetails.runTest", Failed),
            ("test_namesakes.Retried.runTest", Failed),
            ("test_namesakes.Retried.runTest#2", Passed),
            ("documented.right", Passed),
            ("documented.right#2", Passed),
            ("documented.wrong", Failed),
            ("documented.wrong#2", Failed),
        ];
        assert_outcomes(&recording, "", &outcomes);
        assert!(recording.run(outcomes[4].0).stderr.text().contains("99 != 110"));
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn each_doctest_is_a_run_however_it_is_started() {
    on_oldest_and_newest_python("test_runners", |mut project| {
        project.setup.sources = vec![project.path("shop.py")];
        let python = "python -c 'import doctest, documented, unittest;";
        let suite = "unittest.TextTestRunner().run(doctest.DocTestSuite(documented))";
        for (command, prefix) in [
            ("python -m doctest documented.py".to_owned(), ""),
            (format!("{python} doctest.testmod(documented)'"), ""),
            (format!("{python} {suite}'"), ""),
            (format!("{PYTEST} --doctest-modules documented.py"), "documented.py::"),
        ] {
            let (recording, prefix) =
                (project.record(&command).clean(), format!("{prefix}documented."));
            assert_outcomes(&recording, &prefix, &[("right", Passed), ("wrong", Failed)]);
            assert_eq!(quantities(&recording, &format!("{prefix}wrong")), [11]);
            let said = recording.run(&format!("{prefix}wrong")).stderr.text();
            assert!(said.contains("Got:") && said.contains("99"), "{command}: {said}");
        }
    });
}

#[test]
fn a_program_that_runs_its_doctests_keeps_its_other_work() {
    on_oldest_and_newest_python("test_runners", |project| {
        let checks = "import doctest\nclass Doubler:\n    factor = 2\n\
                      def double(n):\n    '>>> double(2)\\n4'\n    return Doubler.factor * n\n\
                      doctest.testmod()\n";
        project.write("checks.py", checks);
        assert_outcomes(
            &project.record("python checks.py").clean(),
            "__main__.",
            &[("double", Passed)],
        );

        project.write("works.py", format!("{checks}print(double(21))\n"));
        let recording = project.record("python works.py").clean();
        assert_eq!(recording.run("__main__.double").behaviour.exit, Exit::Test(Passed));
        assert_eq!(recording.stdout("main"), "42\n");
        assert!(!recording.run("main").trace.is_empty());
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn subtests_and_inner_sessions_are_part_of_their_test() {
    on_oldest_and_newest_python("test_runners", |project| {
        let command = format!("{PYTEST} -p pytester -p subtests test_sessions.py");
        let recording = project.record(&command).clean();
        let prefix = "test_sessions.py::test_";
        assert_outcomes(&recording, prefix, &[("subtests", Failed), ("sessions", Passed)]);
        assert_eq!(quantities(&recording, &format!("{prefix}subtests")), [11, 1]);
        assert_eq!(recording.stdout(&format!("{prefix}subtests")), "11\n1\n");
        assert_eq!(quantities(&recording, &format!("{prefix}sessions")), [2]);
    });
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_file_that_cannot_be_collected_is_one_run_under_xdist_too() {
    let project = Project::new("test_runners", default_python());
    for options in ["", "-p xdist -n 2"] {
        let files = "test_unimportable.py test_optional.py --doctest-modules documented.py";
        let command = format!("{PYTEST} {options} --continue-on-collection-errors {files}");
        let recording = project.record(&command).clean();
        let errors = recording.runs.keys().filter(|name| name.starts_with("test_"));
        assert_eq!(errors.collect::<Vec<_>>(), ["test_optional.py", "test_unimportable.py"]);
        let exit = |name| recording.run(name).behaviour.exit;
        assert_eq!(exit("test_optional.py"), Exit::Test(Skipped));
        assert_eq!(exit("test_unimportable.py"), Exit::Test(Failed));
        let said = recording.run("test_unimportable.py").stderr.text();
        assert!(said.contains("No module named 'no_such_module'"), "{said}");
    }
}
