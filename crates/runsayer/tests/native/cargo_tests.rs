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
#[ignore = "slow; run scripts/test"]
fn each_doctest_is_a_run_with_its_outcome_and_its_calls() {
    for (edition, options) in [("2021", "-q"), ("2024", "-- --nocapture --test-threads 4")] {
        let project = Project::new("doctests", &Cargo);
        project.write("Cargo.toml", project.read("Cargo.toml").replace("2021", edition));
        let recording = project.record(&format!("cargo test {options}")).clean();
        let expected = [
            "src/lib.rs - first Passed shop::first(array[7, 8]) = 7",
            "src/lib.rs - total Passed shop::total(2) = 20",
            "src/lib.rs - total (2) Failed shop::total(11) = 99",
            "src/lib.rs - total (3) Passed shop::total(3) = 30",
            "src/lib.rs - total (4) Passed",
            "src/lib.rs - total (5) Skipped",
            "src/lib.rs - total (6) Failed",
        ];
        assert_eq!(outcomes(&recording), expected);
        assert!(recording.run("src/lib.rs - total (2)").stderr.text().contains("left: 99"));
        for file in &recording.code_files {
            assert!(file.is_unchanged(), "{}", file.path.display());
        }
    }
}

#[test]
fn a_doctest_keeps_its_name_when_it_moves_and_when_others_are_left_out() {
    let project = Project::new("doctests", &Cargo);
    let above = "//! ```\n//! shop::total(9);\n//! ```\n\n";
    project.write("src/lib.rs", above.to_owned() + &project.read("src/lib.rs"));
    let recording =
        project.record("cargo test --doc -- --skip 5) --skip 10) --skip 2 --skip first");
    let expected = [
        "src/lib.rs - crate Passed shop::total(9) = 90",
        "src/lib.rs - total (3) Passed shop::total(3) = 30",
        "src/lib.rs - total (4) Passed",
    ];
    assert_eq!(outcomes(&recording.clean()), expected);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_ignored_test_is_a_skipped_run_if_the_harness_says_so() {
    let project = Project::new("program_and_library", &Cargo);
    project.write(
        "tests/some.rs",
        r#"#[test] fn quick() { shop::total(1); }
           #[test] #[ignore] fn slow() { shop::total(2); }
           #[test] #[ignore = "why"] #[should_panic] fn slower() { panic!("{}", shop::total(3)) }"#,
    );
    let outcomes_with = |options| {
        outcomes(&project.record(&format!("cargo test --test some -- {options}")).clean())
    };
    let [quick, slow, slower] =
        ["quick Passed shop::total(1) = 10", "slow Skipped", "slower Skipped"]
            .map(|line| format!("shop::some::{line}"));
    assert_eq!(outcomes_with("--test-threads 2"), [&*quick, &slow, &slower]);
    assert_eq!(outcomes_with("--exact quick slow"), [&*quick, &slow]);
    assert_eq!(outcomes_with("--skip slo"), [&*quick]);
    assert_eq!(
        outcomes_with("--ignored slower"),
        ["shop::some::slower Passed shop::total(3) = 30"]
    );
}

#[test]
fn a_macro_that_only_the_compiler_runs_is_named_as_the_reason_for_an_empty_recording() {
    let project = Project::new("doctests", &Cargo);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[lib]\nproc-macro = true\n");
    project.write(
        "src/lib.rs",
        "use proc_macro::TokenStream;
         #[proc_macro] pub fn same(code: TokenStream) -> TokenStream { code }",
    );
    project.write("tests/uses.rs", "#[test] fn one() { assert_eq!(shop::same!(1), 1); }");
    project.record("cargo test").assert_traced_nothing_because("is a procedural macro");
}

#[test]
#[ignore = "slow; run scripts/test"]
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
