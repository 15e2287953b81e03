//! Other tools that rewrite the same classes.

use std::fs;

use runsayer_test_support::jars;
use runsayer_trace::Summary;

use crate::support::{Jdk, Project, Recording, default_jdk, newest_jdk, oldest_jdk};

fn jar(name: &str) -> String {
    jars("agents").replace('*', &format!("{name}.jar"))
}

/// Values may be addresses, so only counts are compared.
fn counts(recording: &Recording) -> Vec<String> {
    let describe = |summary: &Summary| format!("{:?} {:?}", summary.site, summary.counts);
    recording.run("main").trace.summaries.iter().map(describe).collect()
}

/// JaCoCo's file, from the first class on. Before that is the time of the session.
fn coverage(project: &Project<Jdk>) -> Vec<u8> {
    const HEADER_AND_SESSION: usize = 5 + (1 + 2 + "s".len() + 16);
    fs::read(project.path("jacoco.exec")).unwrap().split_off(HEADER_AND_SESSION)
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn jacoco_measures_what_it_would_alone_and_the_sites_are_those_without_it() {
    let jacoco = format!("-javaagent:{}=append=false,sessionid=s", jar("org.jacoco.agent-runtime"));
    // JaCoCo starts a method in another way from Java 11 on.
    for (jdk, programs) in [(oldest_jdk(), "Calls Decisions"), (newest_jdk(), "Loops Modern")] {
        let project = Project::compiled("expected_events", jdk);
        for name in programs.split(' ') {
            let without = project.record(&format!("java -cp classes {name}")).clean();
            let command = format!("java {jacoco},includes={name}* -cp classes {name}");
            let with = project.record(&command).clean();
            let recorded = coverage(&project);
            project.assert_as_unrecorded(&command, with.run("main"));
            assert!(!recorded.is_empty() && recorded == coverage(&project), "{name}");
            assert_eq!(counts(&with), counts(&without), "{name}");
        }
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_class_that_mockito_retransforms_is_still_traced_and_its_mock_is_not() {
    let project = Project::new("other_agents", default_jdk());
    project.compile(&format!("-g -cp {} Cart.java Mocking.java", jars("agents")));
    let command = format!(
        "java -javaagent:{} -Xshare:off -cp classes:{} Mocking",
        jar("mockito-core"),
        jars("agents")
    );
    let recording = project.record(&command).clean();
    project.assert_as_unrecorded(&command, recording.run("main"));
    let mut calls = recording.calls("main");
    calls.retain(|call| call.starts_with("Cart.total"));
    assert_eq!(calls, ["Cart.total(1) = 10", "Cart.total(3) = 30", "Cart.total(4) = 40"]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_weaver_does_not_see_the_probes() {
    let (project, weaver) = (Project::new("other_agents", oldest_jdk()), jar("aspectjweaver"));
    project.compile(&format!("-g -cp {weaver} Cart.java Weaving.java"));
    let command = format!("java -javaagent:{weaver} -cp classes:. Weaving");
    let recording = project.record(&command).clean();
    project.assert_as_unrecorded(&command, recording.run("main"));
    assert!(recording.stdout("main").starts_with("call(int Cart.total(int))\n"));
    assert!(recording.calls("main").contains(&"Cart.total(1) = 10".to_owned()));
}
