//! Maven and Gradle, on a build that knows nothing of the recorder.

use runsayer_test_support::jars;
use runsayer_trace::Exit;
use runsayer_trace::TestOutcome::{Failed, Passed};

use super::junit::{
    FIVE, FOUR, assert_each_case_is_an_alias, assert_parallel_tests_are_apart, summary,
};
use super::testng::PLAIN;
use crate::support::{Project, default_jdk};

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn maven_is_recorded_in_two_forks_despite_a_literal_arg_line() {
    let project = Project::new("test_suites", default_jdk());
    project.hasten_build_tools();
    assert!(project.read("pom.xml").contains("<argLine>-Xmx256m</argLine>"));
    let recording =
        project.record("mvn -B -q test -DforkCount=2 -Dtest=F*Test,jupiter/*Test").clean();
    assert_each_case_is_an_alias(&project, "target/surefire-reports", &recording);
    assert_eq!(summary(&recording, "shop.FourTest."), FOUR);
    assert_eq!(summary(&recording, "shop.FiveTest."), FIVE);
    let paths: Vec<_> = recording.units.iter().map(|unit| unit.path.as_str()).collect();
    assert_eq!(paths, ["src/main/java/shop/Cart.java"]);

    let provider = "-Pjunit4-only -Dparallel=methods -DthreadCount=2";
    let recording =
        project.record(&format!("mvn -B -q test {provider} -Dtest=ParallelTest")).clean();
    assert_parallel_tests_are_apart(&recording);

    let reruns = "-Dsurefire.rerunFailingTestsCount=5";
    let recording = project.record(&format!("mvn -B -q test {reruns} -Dtest=RerunTest")).clean();
    let ending =
        |attempt| recording.run(&format!("shop.RerunTest.passesLater{attempt}")).behaviour.exit;
    assert_eq!(["", "#2", "#3"].map(ending), [Failed, Failed, Passed].map(Exit::Test));

    project.write("src/main/java/shop/Broken.java", "class Broken {");
    project.record("mvn -B test").assert_traced_nothing_because("Broken.java:[1,");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn gradle_is_recorded_even_when_it_takes_its_tests_to_be_up_to_date() {
    let project = Project::new("test_suites", default_jdk());
    project.hasten_build_tools();
    let jars = jars("junit").replace("/*", "");
    let command = format!(
        "gradle --no-daemon --offline -q -g .home -Pjars={jars} test --tests shop.F* --tests jupiter.*"
    );
    project.prepare(&command);
    let recording = project.record(&command).clean();
    assert_eq!(summary(&recording, "shop.FourTest."), FOUR);
    assert_eq!(summary(&recording, "shop.FiveTest."), FIVE);
    assert_each_case_is_an_alias(&project, "build/test-results/test", &recording);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_test_in_another_module_or_execution_is_no_further_attempt() {
    let project = Project::new("testng_suites", default_jdk());
    project.hasten_build_tools();
    let command = "mvn -B -q test -Dtest=PlainTest -Dmaven.test.failure.ignore";
    let recording = project.record(command).clean();
    let (others, first): (Vec<_>, Vec<_>) = summary(&recording, "shop.PlainTest.")
        .into_iter()
        .partition(|run| run.contains(" (wholesale)"));
    assert_eq!(first, PLAIN);
    assert_eq!(others.len(), 2 * PLAIN.len());
    for name in ["fails (wholesale)", "fails (wholesale) (2)", "passesLater (wholesale)#2"] {
        recording.run(&format!("shop.PlainTest.{name}"));
    }
    assert_each_case_is_an_alias(&project, "retail/target/surefire-reports", &recording);
}
