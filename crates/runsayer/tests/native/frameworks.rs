//! One run for each test of GoogleTest, Catch2, doctest and cargo.

use runsayer_test_support::catch2;
use runsayer_trace::Exit;
use serde_json::Value;

use crate::support::{Project, Recording};
use crate::toolchains::{Cargo, Clang, NEWEST, OLDEST};

/// A line for each run: its name, its outcome and its calls.
fn overview(recording: &Recording) -> Vec<String> {
    let line = |name: &String| {
        let Exit::Test(outcome) = recording.run(name).behaviour.exit else { panic!("{name}") };
        format!("{name} {outcome:?} {}", recording.calls(name).join(" ")).trim_end().to_owned()
    };
    recording.runs.keys().map(line).collect()
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn each_google_test_is_a_run_with_the_frameworks_outcome() {
    for (clang, level) in [(&OLDEST, "-O0"), (&NEWEST, "-O1")] {
        let project = Project::new("google_tests", clang);
        project.runsayer(&format!("c++ {level} checks.cc -lgtest -lgtest_main -o checks"));
        let expected = [
            "Cart.DependsOnOrder Passed total(10) = 100",
            "Cart.Dies Passed total(4) = 40",
            "Cart.Empty Passed",
            "Cart.Fails Failed total(11) = 99",
            "Cart.Passes Passed total(1) = 10",
            "Cart.Skips Skipped",
            "Cart.Throws Failed total(-1) raised std::invalid_argument{message=\"negative\"}",
            "Some/Till.Counts/0 Passed total(2) = 20 total(5) = 50",
            "Some/Till.Counts/1 Failed total(2) = 20 total(6) = 60",
            "The/Last.Crashes/0 Crashed total(3) = 30",
        ];
        assert_eq!(overview(&project.record("./checks").clean()), expected);
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_static_program_keeps_its_own_thread_specific_data() {
    let project = Project::new("google_tests", &NEWEST);
    // The linker warns of what a static program may load.
    let built = project.try_runsayer("c++ -static checks.cc -lgtest_main -lgtest -o checks");
    assert!(built.status.success(), "{built:?}");
    let recording = project.record("./checks --gtest_filter=Cart.Fails").clean();
    assert_eq!(overview(&recording), ["Cart.Fails Failed total(11) = 99"]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn each_rust_test_is_a_run_and_the_ordinary_build_is_left_alone() {
    let project = Project::new("test_suite", &Cargo);
    let recording = project.record("cargo test -q --no-fail-fast").clean();
    let panic =
        |count| format!("shop::total({count}) raised panic{{message=\"negative count {count}\"}}");
    let expected = [
        "shop::checks::a_passes Passed shop::total(1) = 10".into(),
        "shop::checks::b_depends_on_order Passed shop::total(10) = 100".into(),
        "shop::checks::empty Passed".into(),
        "shop::checks::fails Failed shop::total(11) = 99".into(),
        "shop::checks::gives_an_error Failed shop::total(3) = 30".into(),
        "shop::checks::ignored Skipped".into(),
        format!("shop::checks::panics Passed {}", panic(-1)),
        "shop::checks::panics_not Failed shop::total(4) = 40".into(),
        format!("shop::checks::panics_with_another Failed {}", panic(-3)),
        format!("shop::checks::panics_with_its_message Passed {}", panic(-2)),
        "shop::outside::in_a_thread Passed shop::total(5) = 50".to_owned(),
        "src/lib.rs - total Passed shop::total(2) = 20".into(),
    ];
    assert_eq!(overview(&recording), expected);
    assert!(recording.run("shop::checks::fails").stderr.text().contains("left: 99"));
    assert!(!project.path("target/debug").exists());

    let unrecorded =
        project.run_unrecorded("runsayer build -- cargo test --no-fail-fast -- --test-threads=1");
    let said = String::from_utf8(unrecorded.stdout).unwrap();
    assert!(
        said.contains("5 passed; 4 failed; 1 ignored") && said.contains("total (line 1) ... ok"),
        "{said}"
    );
}

/// For each run, its calls of `size`, which the program's printing of a value makes.
fn sizes(recording: &Recording) -> Vec<String> {
    let line = |name: &String| {
        let calls = recording.calls(name).into_iter().filter(|call| call.contains("size("));
        [name.clone()].into_iter().chain(calls).collect::<Vec<_>>().join(" ")
    };
    recording.runs.keys().map(line).collect()
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn what_google_test_prints_of_a_failure_is_no_part_of_the_run() {
    for (clang, level) in [(&OLDEST, "-O0"), (&NEWEST, "-O1")] {
        let project = Project::new("described_failures", clang);
        project
            .runsayer(&format!("c++ -std=c++20 {level} checks.cc -lgtest -lgtest_main -o checks"));
        let expected = ["Box.Compares size(4) = 4", "Box.ShowsItItself size(5) = 5"];
        assert_eq!(sizes(&project.record("./checks").clean()), expected);
    }
}

#[test]
fn what_a_rust_test_prints_of_a_failure_is_no_part_of_the_run() {
    let project = Project::new("described_failures", &Cargo);
    let recording = project.record("cargo test -q --lib").clean();
    let expected = ["compares", "gives_an_error", "shows_it_itself boxes::size(5) = 5", "unwraps"];
    assert_eq!(sizes(&recording), expected.map(|line| format!("boxes::tests::{line}")));
    assert!(recording.run("boxes::tests::compares").stderr.text().contains("right: 2"));
}

/// The labels that a command's report gives to its runs, and the warnings.
fn labels_from(project: &Project<Clang>, command: &str, report: &str) -> (Vec<String>, String) {
    let _ = std::fs::remove_dir_all(project.path(".runsayer"));
    assert!(project.try_runsayer(&format!("record --outcomes none -- {command}")).status.success());
    let labelled = project.try_runsayer(&format!("label --from {report}"));
    let said = String::from_utf8(labelled.stderr).unwrap();
    assert!(labelled.status.success(), "{said}");
    let runs: Vec<Value> = serde_json::from_str(&project.runsayer("runs --json")).unwrap();
    let line = |run: &Value| Some(format!("{} {}", run["run"].as_str()?, run["label"].as_str()?));
    (runs.iter().filter_map(line).collect(), said)
}

/// The labels that these lines of an overview should get, less the tests that are `left_out`.
fn labels_of(overview: &[String], left_out: &[&str]) -> Vec<String> {
    let label = |line: &String| {
        let with = |(outcome, label)| Some(format!("{} {label}", line.split_once(outcome)?.0));
        [(" Passed", "pass"), (" Failed", "fail")].into_iter().find_map(with)
    };
    let is_kept = |line: &&String| !left_out.iter().any(|name| line.contains(name));
    overview.iter().filter(is_kept).filter_map(label).collect()
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn google_tests_have_the_work_that_they_share_and_its_failures_and_reports_label_them() {
    let project = Project::new("google_set_up", &NEWEST);
    for build in ["cmake -G Ninja -B b", "ninja -C b"] {
        assert!(project.try_runsayer(&format!("build -- {build}")).status.success());
    }
    let expected = [
        "Stocked.First Passed count(1) = 1 count(2) = 2 count(3) = 3",
        "Stocked.Second Passed count(1) = 1 count(2) = 2 count(4) = 4",
        "Two/Values.Sign/0 Passed count(1) = 1 count(1) = 1",
        "Two/Values.Sign/1 Failed count(1) = 1 count(0) = 0",
        "Unready.Never Failed count(1) = 1 count(5) = 5",
        "Untidy.Passes Passed count(1) = 1",
        "Untidy.TearDownTestSuite Failed count(1) = 1 count(6) = 6",
    ]
    .map(str::to_owned);
    assert_eq!(overview(&project.record("b/checks").clean()), expected);
    let closed = project.record("env CLOSED=1 b/checks --gtest_filter=*First").clean();
    assert_eq!(overview(&closed), ["Stocked.First Failed count(1) = 1"]);

    // The report calls the one skipped, and does not have the other.
    let (labels, _) = labels_from(&project, "b/checks --gtest_output=xml:r.xml", "r.xml");
    assert_eq!(labels, labels_of(&expected, &["Unready", "TearDown"]));
    // A brief report does not say which test ran.
    for brief in [0, 1] {
        let ctest =
            format!("env GTEST_BRIEF={brief} ctest --test-dir b -R Two --output-junit r.xml");
        let (labels, said) = labels_from(&project, &ctest, "b/r.xml");
        assert_eq!((labels, said), (labels_of(&expected[2..4], &[]), String::new()));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn each_test_of_ctest_is_a_run_with_its_outcome_unless_a_framework_splits_it() {
    let project = Project::new("ctest_programs", &NEWEST);
    for build in ["cmake -G Ninja -B b", "ninja -C b"] {
        assert!(project.try_runsayer(&format!("build -- {build}")).status.success());
    }
    let expected = [
        "Cart.Passes Passed total(7) = 70",
        "aborts Failed total(0) = 0",
        "by_its_output Failed total(3) = 30",
        "disabled Skipped",
        "fails Failed total(11) = 99",
        "in_a_script Passed total(4) = 40 total(5) = 50",
        "passes Passed total(1) = 10",
        "should_fail Passed total(12) = 108",
        "skips Skipped total(13) = 117",
    ]
    .map(str::to_owned);
    for options in ["-j 4", "-V", "-Q --output-on-failure"] {
        let recording = project.record(&format!("ctest --test-dir b {options}")).clean();
        assert_eq!(overview(&recording), expected, "{options}");
    }
    let labels = labels_from(&project, "ctest --test-dir b --output-junit r.xml", "b/r.xml");
    assert_eq!(labels, (labels_of(&expected, &[]), String::new()));
    let again = overview(&project.record("ctest --test-dir b --rerun-failed").clean());
    assert_eq!(again, [1, 2, 4].map(|at| expected[at].clone()));

    let tests = project.read("b/CTestTestfile.cmake");
    project.write("report.py", "def double(n):\n    return 2 * n\ndouble(4)\n");
    project.write("b/CTestTestfile.cmake", tests.clone() + "add_test(script python3 ../report.py)");
    let recording = project.record("ctest --test-dir b -R script").clean();
    assert_eq!(recording.calls("main"), ["report.double(4) = 8"]);

    project
        .write("b/CTestTestfile.cmake", tests + r#"add_test(hangs sh -c "./check 6; sleep 60")"#);
    project.try_runsayer("--store late record --timeout 2 -- ctest --test-dir b");
    let hung = project.runsayer("--store late show hangs");
    assert!(hung.contains("timed out") && hung.contains("total(count=6)"), "{hung}");
}

/// The overview of the tests that the examples of Catch2 and of doctest both have, with `more`.
fn common_cases(file: &str, more: &[&str]) -> Vec<String> {
    let common = [
        "check goes on Failed total(11) = 99 total(2) = 20",
        "has a fixture Passed total(5) = 50",
        "is described Failed",
        "may fail Skipped total(11) = 99",
        "passes Passed total(1) = 10",
        "require stops Failed total(11) = 99",
        "sections Failed total(1) = 10 total(11) = 99",
        "should fail Passed total(11) = 99",
        "should fail, and does not Failed total(1) = 10",
        "throws Failed total(-1) raised std::invalid_argument{message=\"negative\"}",
    ];
    sorted(common.iter().chain(more).map(|line| format!("{file}::{line}")).collect())
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn each_test_case_of_catch2_is_a_run_and_its_report_labels_it() {
    let folder = catch2();
    let version_3 = format!(
        "-isystem {folder}/include -L{folder}/lib -Wl,-rpath,{folder}/lib -lCatch2Main -lCatch2"
    );
    let in_both = [
        "generates Passed total(3) = 30 total(4) = 40",
        "sizes - char Passed total(1) = 10",
        "sizes - short Passed total(2) = 20",
    ];
    let in_3 = ["skips Skipped", "twin Passed total(6) = 60", "twin (2) Failed total(12) = 108"];
    for (clang, options, more) in
        [(&OLDEST, "-lCatch2WithMain", &[][..]), (&NEWEST, &version_3, &in_3)]
    {
        let project = Project::new("catch2_tests", clang);
        project.runsayer(&format!("c++ -std=c++17 checks.cc {options} -o checks"));
        let expected = common_cases("checks.cc", &[&in_both, more].concat());
        assert_eq!(sorted(overview(&project.record("./checks").clean())), expected);
        let crashed = overview(&project.record("./checks crashes").clean());
        assert_eq!(crashed, ["checks.cc::crashes Crashed total(7) = 70"]);

        // The report of a test that should fail has only its assertions' outcome.
        let (labels, said) = labels_from(&project, "./checks -r junit -o r.xml", "r.xml");
        assert_eq!(sorted(labels), sorted(labels_of(&expected, &["should fail"])), "{said}");
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn each_test_case_of_a_bundled_doctest_is_a_run_and_its_report_labels_it() {
    let project = Project::new("doctest_tests", &NEWEST);
    project.write("doctest.h", std::fs::read("/usr/include/doctest/doctest.h").unwrap());
    project.runsayer("c++ cart.cc -o cart");
    let more = [
        "few::twin Passed total(6) = 60",
        "few::twin (2) Passed total(8) = 80",
        "many::twin Failed total(12) = 108",
        "sizes<char> Passed total(1) = 10",
        "sizes<short> Passed total(2) = 20",
    ];
    let expected = common_cases("cart.cc", &more);
    assert_eq!(sorted(overview(&project.record("./cart").clean())), expected);
    let crashed = overview(&project.record("./cart --no-skip -tc=crashes").clean());
    assert_eq!(crashed, ["cart.cc::crashes Crashed total(7) = 70"]);

    let (labels, said) = labels_from(&project, "./cart -r=junit -o=r.xml", "r.xml");
    assert_eq!(sorted(labels), sorted(labels_of(&expected, &["should fail"])), "{said}");
    assert!(said.contains("cart.cc::should fail, cart.cc::should fail, and does not: "), "{said}");
}
