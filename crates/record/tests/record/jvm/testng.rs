//! One run for each TestNG test.

use runsayer_test_support::jars;

use super::junit::{CONSOLE, assert_parallel_tests_are_apart, summary};
use crate::support::{Jdk, Project, Recording, default_jdk, newest_jdk, oldest_jdk};

pub const PLAIN: [&str; 12] = [
    "depends Skipped",
    "each[1] Passed total(3) = 6; total(6) = 12",
    "each[2] Passed total(3) = 6; total(7) = 14",
    "expects Passed total(-1) raised",
    "fails Failed total(1) = 2",
    "inAnotherThread Passed total(2) = 4",
    "passesLater Failed total(1) = 2",
    "passesLater#2 Passed total(2) = 4",
    "skips Skipped",
    "thrice[1] Passed total(1) = 2",
    "thrice[2] Passed total(2) = 4",
    "thrice[3] Passed total(3) = 6",
];

fn compiled(jdk: &'static Jdk, set: &str) -> Project<Jdk> {
    let project = Project::new("testng_suites", jdk);
    let tests = "Plain Fixtures Made Parallel BadBeforeClass BadBeforeMethod BadAfterClass";
    let tests =
        Vec::from_iter(tests.split(' ').map(|name| format!("src/test/java/shop/{name}Test.java")));
    project.compile(&format!(
        "-g -cp {} src/main/java/shop/Cart.java {}",
        jars(set),
        tests.join(" ")
    ));
    project
}

fn on_each_version(test: impl Fn(&dyn Fn(&str) -> Recording)) {
    for (jdk, set) in [(oldest_jdk(), "testng6"), (newest_jdk(), "testng7")] {
        let project = compiled(jdk, set);
        let java = format!("java -cp classes:{} org.testng.TestNG", jars(set));
        test(&|options| {
            project.record(&format!("{java} -usedefaultlisteners false {options}")).clean()
        });
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn each_invocation_is_a_run_with_its_outcome_and_its_fixtures() {
    on_each_version(|record| {
        let recording = record("-testclass shop.PlainTest,shop.MadeTest");
        assert_eq!(summary(&recording, "shop.PlainTest."), PLAIN);
        let made = [1, 2, 3].map(|qty| format!("a[{qty}] Passed total({qty}) = {}", 2 * qty));
        assert_eq!(summary(&recording, "shop.MadeTest."), made);
        assert_eq!(recording.runs.len(), PLAIN.len() + made.len());
        let failure = recording.run("shop.PlainTest.passesLater").stderr.text();
        assert!(failure.contains("expected [4] but found [2]"), "{failure}");

        let bad = "shop.BadBeforeClassTest,shop.BadBeforeMethodTest,shop.BadAfterClassTest";
        let recording = record(&format!("-testclass shop.FixturesTest,{bad}"));
        let before = "total(1) = 2; total(2) = 4; total(3) = 6; total(4) = 8";
        let expected = [
            format!("a Passed {before}; total(5) = 10; total(6) = 12"),
            format!("b Passed {before}; total(6) = 12"),
        ];
        assert_eq!(summary(&recording, "shop.FixturesTest."), expected);
        let expected = [
            "AfterClassTest.a Passed total(1) = 2",
            "AfterClassTest.fixture Failed total(1) = 2; total(-3) raised",
            "BeforeClassTest.a Skipped total(1) = 2",
            "BeforeClassTest.fixture Failed total(1) = 2; total(-1) raised",
            "BeforeMethodTest.a Skipped total(1) = 2; total(-2) raised",
            "BeforeMethodTest.fixture Failed total(1) = 2; total(-2) raised",
        ];
        assert_eq!(summary(&recording, "shop.Bad"), expected);
        let failure = recording.run("shop.BadBeforeMethodTest.fixture").stderr.text();
        assert!(failure.starts_with("java.lang.IllegalArgumentException: negative"), "{failure}");

        let parallel = "-parallel methods -threadcount 2 -testclass shop.ParallelTest";
        assert_parallel_tests_are_apart(&record(parallel));

        let recording = record("testng.xml");
        let expected = ["a Passed", "a (second) Passed", "b Passed", "b (second) Passed"];
        let found = summary(&recording, "shop.FixturesTest.");
        assert_eq!(found.len(), expected.len());
        for (run, start) in found.iter().zip(expected) {
            assert!(run.starts_with(&format!("{start} {before}")), "{run}");
        }
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn on_the_junit_platform_each_test_is_still_one_run() {
    let project = compiled(default_jdk(), "testng7");
    let class_path = format!("classes:{}:{}", jars("junit"), jars("testng7"));
    let recording =
        project.record(&format!("java -cp {class_path} {CONSOLE} -c shop.PlainTest")).clean();
    assert_eq!(summary(&recording, "shop.PlainTest."), PLAIN);
    assert_eq!(recording.runs.len(), PLAIN.len());
}
