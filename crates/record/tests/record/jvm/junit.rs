//! One run for each JUnit test.

use std::fs;

use runsayer_test_support::jars;
use runsayer_trace::{Exit, Outcome, SiteKind, TestOutcome};

use crate::support::{Jdk, Project, Recording, default_jdk, jdks, newest_jdk, oldest_jdk};

pub const CONSOLE: &str = "org.junit.platform.console.ConsoleLauncher execute --disable-banner";

fn project(jdk: &'static Jdk) -> (Project<Jdk>, String) {
    let project = Project::new("test_suites", jdk);
    let class_path = format!("classes:{}", jars("junit"));
    let tests = ["Four", "Five", "Three", "Parallel"]
        .map(|class| format!("src/test/java/shop/{class}Test.java"));
    project
        .compile(&format!("-g -cp {class_path} src/main/java/shop/Cart.java {}", tests.join(" ")));
    (project, format!("java -cp {class_path}"))
}

/// Each test with its outcome and its calls.
pub fn summary(recording: &Recording, class: &str) -> Vec<String> {
    let describe = |(name, run): (&String, &runsayer_trace::Run)| {
        let Exit::Test(outcome) = run.behaviour.exit else { panic!("{name} is no test: {run:?}") };
        let calls = recording.calls(name).join("; ").replace("shop.Cart.", "");
        let calls = calls.replace(" IllegalArgumentException{message=\"negative\"}", "");
        Some(format!("{} {outcome:?} {calls}", name.strip_prefix(class)?).trim_end().to_owned())
    };
    recording.runs.iter().filter_map(describe).collect()
}

pub const FOUR: [&str; 8] = [
    "a_fills Passed total(99) = 178; remember(1) = 1",
    "b_findsItFilled Passed total(99) = 178; remember(2) = 2",
    "c_empty Passed total(99) = 178",
    "d_fails Failed total(99) = 178; total(10) = 20",
    "e_ignored Skipped total(99) = 178",
    "f_assumes Skipped total(99) = 178; total(1) = 2",
    "g_inAnotherThread Passed total(99) = 178; total(4) = 8",
    "h_throws Failed total(99) = 178; total(-1) raised",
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
#[ignore = "needs a JDK; run scripts/test"]
fn junit_3_4_and_5_give_a_run_for_each_test_with_its_outcome_and_no_other_tests_calls() {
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
            assert!(!has_five || recording.run("shop.FiveTest.empty").trace.is_empty());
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
#[ignore = "needs a JDK; run scripts/test"]
fn tests_that_run_at_once_keep_their_calls_apart() {
    let (project, java) = project(default_jdk());
    let parallel = "org.junit.experimental.ParallelComputer";
    project.write("Both.java", format!(
        "class Both {{ public static void main(String[] a) {{ org.junit.runner.JUnitCore.runClasses({parallel}.methods(), shop.ParallelTest.class); }} }}"
    ));
    project.compile(&format!("-cp classes:{} Both.java", jars("junit")));
    assert_parallel_tests_are_apart(&project.record(&format!("{java} Both")).clean());
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_test_that_ends_its_jvm_is_kept_as_crashed() {
    let (project, java) = project(default_jdk());
    let recording = project
        .record(&format!("{java} -Dhalt=true org.junit.runner.JUnitCore shop.FourTest"))
        .clean();
    assert_eq!(
        summary(&recording, "shop.FourTest.").last().unwrap(),
        "d_fails Crashed total(99) = 178; total(10) = 20"
    );
    assert!(!recording.run("shop.FourTest.d_fails").complete);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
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

fn compiled(jdk: &'static Jdk, tests: &str) -> (Project<Jdk>, String) {
    let project = Project::new("test_suites", jdk);
    let class_path = format!("-cp classes:{}", jars("junit"));
    project.compile(&format!(
        "-g {class_path} src/main/java/shop/Cart.java src/test/java/{tests}.java"
    ));
    (project, format!("java {class_path}"))
}

pub const NAMES: [&str; 15] = [
    "FewTest$Totals.linear Passed total(1) = 2",
    "FewTest.inherited Passed total(1) = 2",
    "ManyTest$Totals.linear Failed total(11) = 19",
    "ManyTest.inherited Passed total(11) = 19",
    "NamesTest$Inner.small Passed total(0) = 0",
    "NamesTest.again[1] Passed total(1) = 2",
    "NamesTest.again[2] Passed total(2) = 4",
    "NamesTest.bulk Passed total(3) = 6",
    "NamesTest.each[1] Passed total(4) = 8",
    "NamesTest.each[2] Passed total(5) = 10",
    "NamesTest.made[1][1] Passed total(6) = 12",
    "NamesTest.made[2] Passed total(7) = 14",
    "NamesTest.made[3] Passed total(8) = 16",
    "NamesTest.over Passed total(1) = 2",
    "NamesTest.over(TestInfo) Passed total(2) = 4",
];

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn inherited_overloaded_repeated_and_dynamic_tests_have_names_of_their_own() {
    let (project, java) = compiled(default_jdk(), "jupiter/NamesTest");
    let recording =
        project.record(&format!("{java} {CONSOLE} -p jupiter --reports-dir reports")).clean();
    assert_eq!(summary(&recording, "jupiter."), NAMES);
    assert_each_case_is_an_alias(&project, "reports", &recording);

    // A name does not depend on which other tests run.
    let alone = "-m jupiter.NamesTest#over(org.junit.jupiter.api.TestInfo)";
    let recording = project.record(&format!("{java} {CONSOLE} {alone}")).clean();
    assert_eq!(summary(&recording, "jupiter."), NAMES[14..]);
}

/// Of the JUnit XML files in a folder.
#[track_caller]
pub fn assert_each_case_is_an_alias(project: &Project<Jdk>, folder: &str, recording: &Recording) {
    let files = fs::read_dir(project.path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let reports = files.filter(|file| file.extension().is_some_and(|extension| extension == "xml"));
    let text = String::from_iter(reports.map(|file| fs::read_to_string(file).unwrap()));
    let cases = Vec::from_iter(text.split("<testcase").skip(1));
    assert!(!cases.is_empty());
    for case in cases {
        let [class, name] = [" classname=\"", " name=\""]
            .map(|start| case.split(start).nth(1).unwrap().split('"').next().unwrap());
        let mut aliases = recording.runs.values().flat_map(|run| &run.aliases);
        assert!(aliases.any(|alias| alias.class == class && alias.name == name), "{class} {name}");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_test_has_the_work_of_its_fixtures_and_fails_with_them() {
    let (project, java) = compiled(oldest_jdk(), "jupiter/FixturesTest");
    let parallel = "--config junit.jupiter.execution.parallel";
    for options in
        [String::new(), format!("{parallel}.enabled=true {parallel}.mode.default=concurrent")]
    {
        let recording = project.record(&format!("{java} {CONSOLE} -p jupiter {options}")).clean();
        let expected = [
            "AssumingTest.a Skipped",
            "BadAfterAllTest Failed total(-2) raised",
            "BadAfterAllTest.a Passed",
            "BadArgumentsTest.a Failed total(-5) raised",
            "BadBeforeAllTest.a Failed total(-1) raised",
            "BadBeforeAllTest.b Failed total(-1) raised",
            "BadConstructorTest.a Failed total(-3) raised",
            "BadInitialiserTest.a Failed total(-4) raised",
            "DisabledTest.a Skipped",
            "FixturesTest$Inner.d Passed total(1) = 2; total(2) = 4; total(5) = 10",
            "FixturesTest.a Passed total(1) = 2; total(2) = 4; total(3) = 6",
            "FixturesTest.b Skipped total(1) = 2; total(2) = 4",
            "FixturesTest.c[1] Passed total(1) = 2; total(4) = 8; total(2) = 4; total(8) = 16",
            "FixturesTest.c[2] Passed total(1) = 2; total(4) = 8; total(2) = 4; total(10) = 20",
            "OneInstanceTest.a Passed total(6) = 12",
            "OneInstanceTest.b Passed total(6) = 12",
            "StaticFieldTest.a Passed total(7) = 14",
            "StaticFieldTest.b Passed total(7) = 14",
        ];
        assert_eq!(summary(&recording, "jupiter."), expected);
        assert_failures_say_negative(&recording);
    }
}

fn assert_failures_say_negative(recording: &Recording) {
    for (name, run) in &recording.runs {
        let says_it = run.stderr.text().contains("IllegalArgumentException: negative");
        assert_eq!(says_it, run.behaviour.exit == Exit::Test(TestOutcome::Failed), "{name}");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn junit_4_has_its_fixtures_rows_and_failures_in_set_up_under_either_launcher() {
    let (project, java) = compiled(default_jdk(), "vintage/ShapesTest");
    for launcher in ["org.junit.runner.JUnitCore", &format!("{CONSOLE} -c")] {
        let recording = project.record(&format!("{java} {launcher} vintage.ShapesTest")).clean();
        let expected = [
            "Assuming.a Skipped",
            "BadAfterClass Failed total(-2) raised",
            "BadAfterClass.a Passed",
            "BadBeforeClass.a Failed total(-1) raised",
            "BadConstructor.a Failed total(-3) raised",
            "Fixtures.a Passed total(1) = 2; total(2) = 4; total(3) = 6; total(4) = 8",
            "Fixtures.b Passed total(1) = 2; total(2) = 4; total(3) = 6",
            "Ignored.a Skipped",
            "OwnRunner.a Passed total(7) = 14; total(8) = 16",
            "OwnRunner.b Passed total(7) = 14; total(8) = 16",
            "Rows.a[same] Passed total(5) = 10",
            "Rows.a[same] (2) Passed total(6) = 12",
        ];
        assert_eq!(summary(&recording, "vintage.ShapesTest$"), expected);
        assert_eq!(recording.runs.len(), expected.len());
        assert_failures_say_negative(&recording);
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn junit_6_has_parameterised_classes_and_a_class_in_two_suites_is_two_tests() {
    let project = Project::new("junit_6", newest_jdk());
    let class_path = format!("-cp classes:{}", jars("junit6"));
    project.compile(&format!("-g {class_path} Cart.java RowsTest.java"));
    let selected = "-c RowsTest -c FirstSuite -c SecondSuite";
    let recording = project.record(&format!("java {class_path} {CONSOLE} {selected}")).clean();
    let expected = [
        "PlainTest.a Passed Cart.total(3) = 6",
        "PlainTest.a (SecondSuite) Passed",
        "RowsTest.a[1] Passed Cart.total(10) = 20; Cart.total(1) = 2",
        "RowsTest.a[2] Passed Cart.total(20) = 40; Cart.total(2) = 4",
    ];
    assert_eq!(summary(&recording, ""), expected);
    let second = &recording.run("RowsTest.a[2]").aliases;
    assert!(second.iter().any(|alias| alias.class == "RowsTest[2]" && alias.name == "a"));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jvm_that_a_test_starts_belongs_to_it_and_announces_nothing() {
    for jdk in [oldest_jdk(), newest_jdk()] {
        let (project, java) = compiled(jdk, "shop/ChildTest");
        let recording =
            project.record(&format!("{java} org.junit.runner.JUnitCore shop.ChildTest")).clean();
        let expected = ["direct Passed total(1) = 2", "throughAShell Passed total(2) = 4"];
        assert_eq!(summary(&recording, "shop.ChildTest."), expected);
    }
}
