//! The whole job on a JVM program.

use std::process::Command;

use runsayer_test_support::{QUICK_START_JVM, jars, jvm_tools};
use serde_json::json;

use crate::support::{Project, Ran};

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn an_overflow_is_learned_explained_at_its_source_line_and_judged() {
    let project = Project::jvm("wrong_total");
    project.javac("Till.java");
    let mut labels = "run,verdict\n".to_owned();
    for qty in [2, 50, 101, 5000, 700_000, 8_000_000, 9_000_000, 20_000_000, 999_999_999] {
        project.write(&format!("cases/{qty}"), qty.to_string());
        labels += &format!("{qty},{}\n", if qty > i32::MAX / 250 { "fail" } else { "pass" });
    }
    project.write("labels.csv", labels);
    project.ok("record --keep-alive --inputs cases -- java -cp classes Till");
    project.ok("label --from labels.csv");
    project.ok("learn --learner tree");
    project
        .ok("explain")
        .printed("`qty * 250` overflowed")
        .printed("Till.java:4  return qty * 250;");

    // The first of these never enters the class that the oracle is about, though it is in its file.
    project.write("new/3", "3");
    project.write("new/30000000", "30000000");
    let verdicts =
        project.run("judge --json --inputs new -- java -cp classes Till").exited(1).json();
    assert_eq!(json!([verdicts[0]["verdict"], verdicts[1]["verdict"]]), json!(["pass", "fail"]));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jvm_waits_for_a_recorder_that_is_slow_to_answer() {
    let project = Project::jvm("wrong_total");
    project.javac("Till.java");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o", "slow.so", "slow_answers.c"]).current_dir(project.path(""));
    Ran::of(&mut cc).exited(0);
    let mut record = project.command("record -- sh -c 'echo 200 | java -cp classes Till'");
    Ran::of(record.env("LD_PRELOAD", project.path("slow.so"))).exited(0);
    assert!(project.path("held-up").exists());
    project.ok("show main").printed("total(qty=200)");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_outcomes_of_junit_tests_become_labels() {
    let project = Project::jvm("test_suites");
    let jars = jars("junit");
    project.javac(&format!(
        "-cp {jars} src/main/java/shop/Cart.java src/test/java/shop/ThreeTest.java"
    ));
    project.ok(&format!(
        "record -- java -cp classes:{jars} org.junit.runner.JUnitCore shop.ThreeTest"
    ));
    assert_eq!(project.labels(), "shop.ThreeTest.testFails=fail shop.ThreeTest.testPasses=pass");
}

/// Records the command with no labels, and takes them from the reports that it wrote.
#[track_caller]
fn assert_reports_label_every_run(command: &str, reports: &str) {
    let project = Project::jvm("display_names");
    project.write(".mvn/jvm.config", QUICK_START_JVM);
    project.write("gradle.properties", format!("org.gradle.jvmargs={QUICK_START_JVM}"));
    project.ok(&format!("record --outcomes none -- {command}"));
    assert_eq!(project.ok(&format!("label --from {reports}")).stderr, "", "{command}");
    let wanted = "CartTest$Full$Heavy.ships=fail CartTest.bulk=fail \
        CartTest.falling[1]=fail CartTest.falling[2]=pass \
        CartTest.letters[1]=pass CartTest.letters[2]=fail \
        CartTest.made[1][1]=pass CartTest.made[2]=fail CartTest.one=pass \
        CartTest.rising[1]=pass CartTest.rising[2]=fail \
        CartTest.twice[1]=pass CartTest.twice[2]=pass \
        RowsTest.row[total(1)]=pass RowsTest.row[total(3)]=fail";
    assert_eq!(project.labels().replace("shop.", ""), wanted, "{command}");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_reports_of_surefire_label_every_run_in_each_style_of_names() {
    for style in ["-Pphrased", "-Dsurefire=3.2.5", "-Dsurefire=2.22.2"] {
        let command = format!("mvn -B -q test {style}");
        assert_reports_label_every_run(&command, "target/surefire-reports");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_reports_of_gradle_label_every_run_by_its_display_name() {
    let tools = jvm_tools();
    let options = format!("--no-daemon --offline -q -g .home -Pjars={tools}/jars/junit");
    let command = format!("{tools}/newest/bin/gradle {options} test");
    assert_reports_label_every_run(&command, "build/test-results");
}
