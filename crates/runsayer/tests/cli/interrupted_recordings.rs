//! Runs and recordings that are cut short.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::Project;

fn project(orders: [&str; 2]) -> Project {
    let project = Project::python("waits_on_demand");
    project.write("cases/a", orders[0]);
    project.write("cases/b", orders[1]);
    project
}

/// A recording that has stored `a` and is waiting in `b`.
fn halfway(project: &Project) -> Child {
    let mut command = project.command("record --jobs 1 --inputs cases -- python3 wait.py");
    let recorder = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    while project.run("show a").code != Some(0) {
        assert!(started.elapsed() < Duration::from_secs(25), "the first run never arrived");
        sleep(Duration::from_millis(50));
    }
    recorder
}

#[test]
fn ctrl_c_exits_130_and_the_next_recording_goes_on_from_there() {
    let project = project(["go", "wait"]);
    let mut recorder = halfway(&project);
    let interrupt = format!("kill -INT {}", recorder.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(recorder.wait().unwrap().code(), Some(130));
    project.write("cases/b", "go");
    assert_eq!(project.json("record --inputs cases -- python3 wait.py")["reused"], 1);
}

#[test]
fn finished_runs_outlive_a_killed_recorder() {
    let project = project(["go", "wait"]);
    let mut recorder = halfway(&project);
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    assert_eq!(project.json("show a")["stdout"], "go\n");
}

#[test]
fn a_run_that_timed_out_is_tried_again_only_with_more_time() {
    let project = project(["die", "wait"]);
    let record = |seconds| format!("record --timeout {seconds} --inputs cases -- python3 wait.py");
    project.ok(&record(2.0)).said("warning[runs-timed-out]");
    let ending = |name| {
        let run = project.json(&format!("show {name}"));
        json!([run["exit"], run["ended"], run["complete"]])
    };
    assert_eq!(ending("a"), json!([-9, "killed by signal 9", false]));
    assert_eq!(ending("b"), json!([null, "timed out", false]));
    assert_eq!(project.json(&record(2.0))["reused"], 2);
    assert_eq!(project.json(&record(2.1))["reused"], 1);
}
