//! Rust's doctests, and the tests that are hard to tell apart or to find.

use runsayer_trace::Exit;

use crate::support::{Project, Recording};
use crate::toolchains::Cargo;

/// A line for each run: its name, its outcome and its calls.
fn outcomes(recording: &Recording) -> Vec<String> {
    let line = |name: &String| {
        let Exit::Test(outcome) = recording.run(name).behaviour.exit else { panic!("{name}") };
        let calls = recording.calls(name).join(" ");
        format!("{name} {outcome:?} {calls}").trim_end().to_owned()
    };
    recording.runs.keys().map(line).collect()
}

#[test]
fn each_doctest_is_a_run_with_its_outcome_and_its_calls() {
    for (edition, options) in [("2021", "-q"), ("2024", "-- --nocapture --test-threads 4")] {
        let project = Project::new("doctests", &Cargo);
        project.write("Cargo.toml", project.read("Cargo.toml").replace("2021", edition));
        let recording = project.record(&format!("cargo test {options}")).clean();
        let expected = [
            "src/lib.rs - first (line 30) Passed shop::first(array[7, 8]) = 7",
            "src/lib.rs - total (line 1) Passed shop::total(2) = 20",
            "src/lib.rs - total (line 10) Passed shop::total(3) = 30",
            "src/lib.rs - total (line 14) Passed",
            "src/lib.rs - total (line 18) Skipped",
            "src/lib.rs - total (line 22) Failed",
            "src/lib.rs - total (line 6) Failed shop::total(11) = 99",
        ];
        assert_eq!(outcomes(&recording), expected);
        assert!(recording.run("src/lib.rs - total (line 6)").stderr.text().contains("left: 99"));
    }
}

#[test]
fn tests_of_the_same_name_are_runs_of_their_own_and_so_is_a_program_without_a_harness() {
    let project = Project::new("program_and_library", &Cargo);
    let targets =
        ["passes", "fails"].map(|name| format!("[[test]]\nname = '{name}'\nharness = false\n"));
    project.write("Cargo.toml", project.read("Cargo.toml") + &targets.concat());
    project.write("tests/passes.rs", "fn main() { shop::total(5); }");
    project.write("tests/fails.rs", "fn main() { std::process::exit(shop::total(6)) }");
    project.write(
        "tests/shop.rs",
        "#[test] fn small() { shop::total(7); }
         mod tests { #[test] fn small() { shop::total(8); } }",
    );
    let recording = project.record("cargo test --no-fail-fast -- --test-threads=4").clean();
    let expected = [
        "shop::bin/shop::tests::small Passed shop::total(3) = 30",
        "shop::fails Failed shop::total(6) = 60",
        "shop::passes Passed shop::total(5) = 50",
        "shop::shop::tests::small Passed shop::total(8) = 80",
        "shop::small Passed shop::total(7) = 70",
        "shop::tests::only_here Passed shop::total(4) = 40",
        "shop::tests::r#match Passed shop::total(2) = 20",
        "shop::tests::small Passed shop::total(1) = 10",
    ];
    assert_eq!(outcomes(&recording), expected);
}

#[test]
fn a_test_may_expect_the_end_of_a_long_message() {
    let project = Project::new("program_and_library", &Cargo);
    project.write(
        "tests/long.rs",
        r#"#[test] #[should_panic(expected = "10")] fn ends() { panic!("{:9000}", shop::total(1)) }"#,
    );
    let recording = project.record("cargo test --test long").clean();
    assert_eq!(outcomes(&recording), ["shop::long::ends Passed shop::total(1) = 10"]);
}
