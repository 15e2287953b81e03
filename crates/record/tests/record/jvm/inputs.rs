//! Many inputs, in a JVM each or in one that is kept alive.

use std::collections::BTreeSet;

use runsayer_record::Error;
use runsayer_trace::StartMode;

use crate::support::{Project, default_jdk, on_oldest_and_newest_jdk};

const INPUTS: [&str; 8] = ["1", "2", "throw", "3", "exit", "4", "daemon", "20000"];

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jvm_that_is_kept_alive_gives_the_runs_of_fresh_ones() {
    on_oldest_and_newest_jdk("many_inputs", |mut project| {
        project.setup.start_mode = StartMode::Fresh;
        let command = "java -cp classes Till word";
        let fresh = project.record_inputs(command, &INPUTS).clean();
        project.setup.start_mode = StartMode::KeptAlive;
        let kept = project.record_inputs(command, &INPUTS).clean();
        for input in INPUTS {
            assert_eq!(kept.run(input), fresh.run(input), "{input}");
        }
        assert_eq!(kept.stdout("3"), "word 1 null 3\n");
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn one_jvm_serves_the_inputs_until_one_ends_it_and_a_jar_works_too() {
    let mut project = Project::compiled("many_inputs", default_jdk());
    project.prepare("jar cfe till.jar Till -C classes .");
    project.setup.start_mode = StartMode::KeptAlive;
    project
        .record_inputs("java -jar till.jar word", &["1", "2", "3", "4", "5", "exit", "6", "7"])
        .clean();
    let log = project.read("processes.log");
    let processes = |inputs: &[&str]| {
        let lines = log.lines().filter_map(|line| line.split_once(' '));
        lines
            .filter(|line| inputs.contains(&line.0))
            .map(|line| line.1)
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!([&["4", "5", "exit"][..], &["6", "7"], &["5", "6"]].map(processes), [1, 1, 2]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_program_that_notices_being_kept_alive_gets_a_jvm_for_each_input() {
    let mut project = Project::compiled("many_inputs", default_jdk());
    project.setup.start_mode = StartMode::KeptAlive;
    let recording = project.record_inputs("java -cp classes Till word", &["hook", "1"]);
    assert!(recording.warning().ends_with("hook behaved differently when kept alive"));
    assert_eq!(recording.stdout("hook"), "goodbye\n");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn keeping_alive_is_refused_for_a_command_that_is_not_java() {
    let mut project = Project::new("many_inputs", default_jdk());
    project.setup.start_mode = StartMode::KeptAlive;
    let error = project.record_inputs("sh -c true", &["1"]).error.unwrap();
    assert!(matches!(error, Error::BadCommand { cause } if cause.contains("--keep-alive needs")));
}
