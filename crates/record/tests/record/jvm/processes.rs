//! Programs that start other processes, die, or have to be stopped.

use std::fs;
use std::time::Duration;

use runsayer_trace::{Exit, Outcome, SiteKind, StartMode};

use crate::support::{Project, default_jdk, on_oldest_and_newest_jdk};

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn what_a_killed_program_did_is_kept_to_the_last_call_and_marked_incomplete() {
    on_oldest_and_newest_jdk("ways_to_end", |mut project| {
        project.setup.start_mode = StartMode::Fresh;
        // The JVM turns SIGTERM into an exit, and a segfault into an abort.
        for (way, exit) in
            [("TERM", Exit::Code(143)), ("KILL", Exit::Signal(9)), ("SEGV", Exit::Signal(6))]
        {
            let recording = project
                .record(&format!("java -XX:+SuppressFatalErrorMessage -cp classes End {way}"))
                .clean();
            let run = recording.run("main");
            assert_eq!((run.behaviour.exit, run.complete), (exit, false), "{way}");
            let step = recording.summary("main", SiteKind::Function, "step");
            assert_eq!(step.count(Outcome::CALLED), 100_003);
            assert!(recording.calls("main").last().unwrap().ends_with("unfinished"));
        }
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn calls_in_a_child_jvm_belong_to_the_run() {
    let project = Project::compiled("ways_to_end", default_jdk());
    let recording = project.record("java -cp classes End child").clean();
    assert_eq!(
        recording.summary("main", SiteKind::Function, "step").count(Outcome::CALLED),
        200_006
    );
    project.assert_as_unrecorded("java -cp classes End child", recording.run("main"));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_timeout_leaves_no_process_even_if_it_ignores_sigterm() {
    for start_mode in [StartMode::Fresh, StartMode::KeptAlive] {
        let mut project = Project::compiled("ways_to_end", default_jdk());
        (project.setup.timeout, project.setup.start_mode) =
            (Some(Duration::from_secs(6)), start_mode);
        let recording = project.record_inputs("java -cp classes End", &["hang", "go"]).clean();
        assert_eq!(recording.run("hang").behaviour.exit, Exit::TimedOut);
        assert!(!recording.run("hang").complete);
        assert_eq!(recording.run("go").behaviour.exit, Exit::Code(0));
        for id in project.read("process-ids").split_whitespace() {
            let status = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
            assert!(status.is_empty() || status.contains(") Z "), "still there: {status}");
        }
    }
}
