//! Programs that start other processes, die, or have to be stopped.

use std::fs;
use std::sync::atomic::Ordering;
use std::thread::{scope, sleep};
use std::time::Duration;

use runsayer_record::Error;
use runsayer_test_support::{Python, default_python};
use runsayer_trace::{Exit, StartMode};

use crate::support::{Project, on_oldest_and_newest_python};

#[test]
fn calls_in_other_processes_belong_to_the_run_that_started_them() {
    on_oldest_and_newest_python("child_processes", |project| {
        let ways = ["fork", "subprocess", "pool fork", "pool spawn", "orphan"];
        let recording = project.record_inputs("python family.py", &ways).clean();
        for way in ways {
            let mut calls = recording.calls(way);
            calls.retain(|call| call.starts_with("work."));
            calls.sort();
            let expected = ["work.square(1) = 1", "work.square(2) = 4", "work.square(3) = 9"];
            assert_eq!(calls, expected, "{way}");
            assert_eq!(recording.run(way).stderr.text(), "");
            assert!(recording.run(way).complete);
        }
    });
}

#[test]
fn workers_that_import_the_main_script_again_are_traced_in_it() {
    on_oldest_and_newest_python("child_processes", |project| {
        for way in ["own_workers.py spawn", "own_workers.py forkserver", "-m own_workers spawn"] {
            let mut calls = project.record(&format!("python {way}")).clean().calls("main");
            calls.sort();
            let cubes = [1, 2, 3].map(|x: u32| format!("own_workers.cube({x}) = {}", x.pow(3)));
            assert_eq!(calls, cubes, "{way}");
        }
    });
}

#[test]
fn a_worker_that_outlives_a_test_gives_its_calls_to_the_running_one() {
    on_oldest_and_newest_python("outliving_workers", |project| {
        let recording = project.record("python -m unittest").clean();
        for (test, first) in [("test_a", 1), ("test_b", 4)] {
            let mut calls = recording.calls(&format!("test_workers.Workers.{test}"));
            calls.sort();
            let squares = [first, first + 1, first + 2];
            assert_eq!(calls, squares.map(|x| format!("work.square({x}) = {}", x * x)));
        }
    });
}

#[test]
fn what_a_killed_program_did_is_kept_and_marked_incomplete() {
    on_oldest_and_newest_python("child_processes", |mut project| {
        for start_mode in [StartMode::Forked, StartMode::Fresh] {
            project.setup.start_mode = start_mode;
            let endings = [("SIGTERM", 15), ("SIGKILL", 9), ("segfault", 11)];
            let recording =
                project.record_inputs("python die.py", &endings.map(|(how, _)| how)).clean();
            for (way, signal) in endings {
                let run = recording.run(way);
                assert_eq!((run.behaviour.exit, run.complete), (Exit::Signal(signal), false));
                let unfinished = format!("die.die({way:?}) unfinished");
                assert_eq!(recording.calls(way), ["work.square(2) = 4", &unfinished]);
            }
        }
    });
}

/// `stubborn.py` writes this file once all of its processes ignore SIGTERM.
const IDS: &str = "process-ids";

#[track_caller]
fn assert_no_process_is_left(project: &Project<Python>) {
    let ids = project.read(IDS);
    assert_eq!(ids.split(' ').count(), 3);
    for id in ids.split(' ') {
        let status = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        assert!(status.is_empty() || status.contains(") Z "), "still there: {status}");
    }
}

#[test]
fn a_timeout_leaves_no_process_even_if_it_ignores_sigterm() {
    for start_mode in [StartMode::Forked, StartMode::Fresh] {
        let mut project = Project::new("child_processes", default_python());
        (project.setup.timeout, project.setup.start_mode) =
            (Some(Duration::from_secs(3)), start_mode);
        let recording = project.record_inputs("python stubborn.py", &["hang", "go"]).clean();
        assert_eq!(recording.run("hang").behaviour.exit, Exit::TimedOut);
        assert!(!recording.run("hang").complete);
        assert!(recording.calls("hang").contains(&"work.square(2) = 4".into()));
        assert_eq!(recording.run("go").behaviour.exit, Exit::Code(0));
        assert_no_process_is_left(&project);
    }
}

#[test]
fn an_interruption_leaves_no_process_and_keeps_the_finished_runs() {
    on_oldest_and_newest_python("child_processes", |project| {
        let recording = scope(|scope| {
            let inputs = &["go", "hang", "never"];
            let recorder = scope.spawn(|| project.record_inputs("python stubborn.py", inputs));
            while !project.path(IDS).exists() && !recorder.is_finished() {
                sleep(Duration::from_millis(10));
            }
            project.stop.store(true, Ordering::Relaxed);
            recorder.join().unwrap()
        });
        assert!(matches!(recording.error, Some(Error::Interrupted)));
        assert_eq!(recording.runs.keys().collect::<Vec<_>>(), ["go"]);
        assert_no_process_is_left(&project);
    });
}
