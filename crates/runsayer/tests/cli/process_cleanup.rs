//! What becomes of the recorded program when the recorder ends first, or finds nothing to trace.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::Project;

#[track_caller]
fn wait_until(what: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(50), "waited in vain until {what}");
        sleep(Duration::from_millis(20));
    }
}

/// Starts a recording of one input, and waits until the program has listed its processes.
fn start(project: &Project, input: &str, options: &str) -> Child {
    project.write("cases/a", input);
    let mut command = project.command(&format!("record --inputs cases {options}"));
    let recorder = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the program is ready", || project.path("process-ids").exists());
    recorder
}

fn has_no_process_left(project: &Project) -> bool {
    project.read("process-ids").split(' ').all(|id| {
        fs::read_to_string(format!("/proc/{id}/stat"))
            .map_or(true, |status| status.contains(") Z "))
    })
}

#[test]
fn ctrl_c_leaves_no_process_even_if_it_ignores_sigterm() {
    let project = Project::python("child_processes");
    let mut recorder = start(&project, "hang", "-- python3 stubborn.py");
    let interrupt = format!("kill -INT {}", recorder.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(recorder.wait().unwrap().code(), Some(130));
    assert!(has_no_process_left(&project));
}

#[test]
fn no_process_outlives_a_recorder_that_is_killed_or_loses_its_terminal() {
    for signal in ["KILL", "HUP"] {
        let project = Project::python("child_processes");
        let mut recorder = start(&project, "hang", "-- python3 stubborn.py");
        let kill = format!("kill -{signal} {}", recorder.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        recorder.wait().unwrap();
        wait_until("every process ends", || has_no_process_left(&project));
    }
}

/// A child that the recorder has forked holds that pipe until it becomes the program.
#[test]
fn no_process_outlives_a_killed_recorder_while_another_holds_the_watchdogs_pipe() {
    let project = Project::python("child_processes");
    let mut recorder = start(&project, "hang", "-- python3 stubborn.py");
    let command_line = format!("watchdog\0{}\0", recorder.id());
    let mut processes = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
    let watchdog = processes.find(|process| {
        fs::read_to_string(process.join("cmdline"))
            .is_ok_and(|line| line.starts_with(&command_line))
    });
    let _pipe = fs::File::options().write(true).open(watchdog.unwrap().join("fd/0")).unwrap();
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    wait_until("every process ends", || has_no_process_left(&project));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jvm_ends_when_its_recorder_is_killed() {
    let project = Project::jvm("ways_to_end");
    project.javac("End.java");
    let mut recorder = start(&project, "wait", "--exact -- java -cp classes End");
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    wait_until("the JVM ends", || has_no_process_left(&project));
}

#[test]
fn a_daemon_that_has_left_its_session_and_environment_ends_with_the_recorder() {
    let project = Project::empty();
    project.write("cases/a", "");
    project
        .write("start.sh", "env -i setsid sleep 60 >/dev/null 2>&1 &\nprintf $! > process-ids\n");
    project.ok("record --black-box --inputs cases -- sh start.sh");
    assert!(has_no_process_left(&project));
}

#[test]
fn tracing_nothing_exits_3_and_names_the_cause() {
    let project = Project::python("ways_to_start");
    let unused = project.run("record --source builder.py -- python3 till.py 3");
    unused.exited(3).said("no file in --source").said("builder.py");
    project.run("record -- python3 -I till.py 3").exited(3).said("without -I");
}
