//! One run for each test of GoogleTest and of cargo.

use runsayer_trace::Exit;

use crate::support::{Project, Recording};
use crate::toolchains::{Cargo, NEWEST, OLDEST};

/// A line for each run: its name, its outcome and its calls.
fn overview(recording: &Recording) -> Vec<String> {
    let line = |name: &String| {
        let Exit::Test(outcome) = recording.run(name).behaviour.exit else { panic!("{name}") };
        format!("{name} {outcome:?} {}", recording.calls(name).join(" ")).trim_end().to_owned()
    };
    recording.runs.keys().map(line).collect()
}

#[test]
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
        format!("shop::checks::panics Passed {}", panic(-1)),
        "shop::checks::panics_not Failed shop::total(4) = 40".into(),
        format!("shop::checks::panics_with_another Failed {}", panic(-3)),
        format!("shop::checks::panics_with_its_message Passed {}", panic(-2)),
        "shop::outside::in_a_thread Passed shop::total(5) = 50".to_owned(),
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
