//! One run for each JUnit test.

use runsayer_trace::{Exit, Outcome, SiteKind, TestOutcome};

use crate::support::{Jdk, Project, Recording, jars, jdks};

const CONSOLE: &str = "org.junit.platform.console.ConsoleLauncher execute --disable-banner";

fn project(jdk: &'static Jdk) -> (Project<Jdk>, String) {
    let project = Project::new("test_suites", jdk);
    let class_path = format!("classes:{}", jars("junit"));
    let tests =
        ["Four", "Five", "Three", "Parallel"].map(|it| format!("src/test/java/shop/{it}Test.java"));
    project
        .compile(&format!("-g -cp {class_path} src/main/java/shop/Cart.java {}", tests.join(" ")));
    (project, format!("java -cp {class_path}"))
}

/// Each test with its outcome and its calls.
pub fn summary(recording: &Recording, class: &str) -> Vec<String> {
    let describe = |(name, run): (&String, &runsayer_trace::Run)| {
        let Exit::Test(outcome) = run.behaviour.exit else { panic!("{name} is no test: {run:?}") };
        let calls = recording.calls(name).join("; ").replace("shop.Cart.", "");
        Some(format!("{} {outcome:?} {calls}", name.strip_prefix(class)?).trim_end().to_owned())
    };
    recording.runs.iter().filter_map(describe).collect()
}

pub const FOUR: [&str; 8] = [
    "a_fills Passed remember(1) = 1",
    "b_findsItFilled Passed remember(2) = 2",
    "c_empty Passed",
    "d_fails Failed total(10) = 20",
    "e_ignored Skipped",
    "f_assumes Skipped total(1) = 2",
    "g_inAnotherThread Passed total(4) = 8",
    "h_throws Failed total(-1) raised IllegalArgumentException{message=\"negative\"}",
];
pub const FIVE: [&str; 7] = [
    "disabled Skipped",
    "doubles[1] Passed total(1) = 2",
    "doubles[2] Passed total(2) = 4",
    "dynamic[1] Passed total(7) = 14",
    "empty Passed",
    "fails Failed total(10) = 20",
    "gives_up Skipped",
];

#[test]
fn junit_3_4_and_5_give_a_run_for_each_test_with_its_outcome_and_only_its_own_calls() {
    for jdk in jdks() {
        let (project, java) = project(jdk);
        let commands = [
            format!("{java} org.junit.runner.JUnitCore shop.FourTest shop.ThreeTest"),
            format!("{java} {CONSOLE} -c shop.FourTest -c shop.ThreeTest -c shop.FiveTest"),
        ];
        for command in &commands {
            let recording = project.record(command).clean();
            assert_eq!(summary(&recording, "shop.FourTest."), FOUR);
            let three = ["testFails Failed total(10) = 20", "testPasses Passed total(3) = 6"];
            assert_eq!(summary(&recording, "shop.ThreeTest."), three);
            let has_five = command.contains("Five");
            assert_eq!(summary(&recording, "shop.FiveTest."), FIVE[..if has_five { 7 } else { 0 }]);
            assert!(recording.run("shop.FourTest.c_empty").trace.is_empty());
            let failure = recording.run("shop.FourTest.d_fails").stderr.text();
            assert!(failure.contains("expected:<18> but was:<20>"), "{failure}");
        }
    }
}

pub fn assert_parallel_tests_are_apart(recording: &Recording) {
    for (test, qty) in [("first", 1.0), ("second", 2.0)] {
        let name = &format!("shop.ParallelTest.{test}");
        assert_eq!(recording.run(name).behaviour.exit, Exit::Test(TestOutcome::Passed));
        assert_eq!(
            recording.summary(name, SiteKind::Function, "total").count(Outcome::CALLED),
            20_000
        );
        let range = recording.summary(name, SiteKind::Argument, "qty").numbers.unwrap();
        assert_eq!((range.min, range.max), (qty, qty));
    }
}

#[test]
fn tests_that_run_at_once_keep_their_calls_apart() {
    let (project, java) = project(&jdks()[0]);
    let parallel = "org.junit.experimental.ParallelComputer";
    project.write("Both.java", format!(
        "class Both {{ public static void main(String[] a) {{ org.junit.runner.JUnitCore.runClasses({parallel}.methods(), shop.ParallelTest.class); }} }}"
    ));
    project.compile(&format!("-cp classes:{} Both.java", jars("junit")));
    assert_parallel_tests_are_apart(&project.record(&format!("{java} Both")).clean());
}

#[test]
fn a_test_that_ends_its_jvm_is_kept_as_crashed() {
    let (project, java) = project(&jdks()[0]);
    let recording = project
        .record(&format!("{java} -Dhalt=true org.junit.runner.JUnitCore shop.FourTest"))
        .clean();
    assert_eq!(
        summary(&recording, "shop.FourTest.").last().unwrap(),
        "d_fails Crashed total(10) = 20"
    );
    assert!(!recording.run("shop.FourTest.d_fails").complete);
}

#[test]
fn what_junit_does_to_describe_a_failure_is_no_part_of_the_run() {
    for jdk in jdks() {
        let project = Project::new("described_failures", jdk);
        let class_path = format!("-cp classes:{}", jars("junit"));
        let sources =
            "src/main/java/Box.java src/test/java/FourTest.java src/test/java/FiveTest.java";
        project.compile(&format!("-g {class_path} {sources}"));
        let recording =
            project.record(&format!("java {class_path} {CONSOLE} -c FourTest -c FiveTest")).clean();
        assert_eq!(recording.runs.len(), 14);
        for (name, run) in &recording.runs {
            assert_eq!(run.behaviour.exit, Exit::Test(TestOutcome::Failed), "{name}");
            let calls = recording.calls(name);
            let messages = calls.iter().filter(|call| call.contains("getMessage")).count();
            assert_eq!(messages, usize::from(name.ends_with("showsItItself")), "{name}: {calls:?}");
            assert!(run.stderr.text().contains("a box"), "{name}");
        }
    }
}
