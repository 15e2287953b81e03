//! Programs that end badly, or do too much.

use std::process::{Command, Stdio};
use std::time::Duration;

use runsayer_trace::{Exit, Flags, Output, SiteKind};

use crate::support::Project;
use crate::toolchains::{NEWEST, OLDEST, RUNSAYER};

#[test]
#[ignore = "needs clang; run scripts/test"]
fn what_a_program_did_is_kept_however_it_ends() {
    let project = Project::built("ways_to_end", &OLDEST);
    let endings = [("term", 15), ("kill", 9), ("segv", 11), ("abort", 6)]
        .map(|(how, signal)| (how, Exit::Signal(signal)));
    let endings = [&endings[..], &[("exit", Exit::Code(3))]].concat();
    let inputs: Vec<_> = endings.iter().map(|(how, _)| *how).collect();
    let recording = project.record_inputs("./program", &inputs).clean();
    for (how, exit) in endings {
        let run = recording.run(how);
        assert_eq!((run.behaviour.exit, run.complete), (exit, how == "exit"));
        let unfinished = format!("end({how:?}) unfinished");
        assert_eq!(recording.calls(how), ["begin(1) = 2", &unfinished, "main() unfinished"]);
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_timeout_leaves_no_process_and_cuts_endless_output() {
    let mut project = Project::built("ways_to_end", &NEWEST);
    project.setup.timeout = Some(Duration::from_secs(4));
    let recording = project.record_inputs("./program", &["hang", "flood"]).clean();
    assert!(recording.runs.values().all(|run| run.behaviour.exit == Exit::TimedOut));
    let child = std::fs::read_to_string(format!("/proc/{}/stat", recording.stdout("hang").trim()));
    assert!(child.as_ref().map_or(true, |state| state.contains(") Z ")), "{child:?}");
    let flood = &recording.run("flood").behaviour.stdout;
    assert!(flood.is_cut() && flood.start.len() == Output::LIMIT);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn fifty_million_calls_are_counted_exactly_and_sampled() {
    let recording = Project::built("high_volume", &NEWEST).record("./program 50000000").clean();
    let calls = recording.summary("main", SiteKind::Function, "step");
    assert_eq!(calls.counts, [50_000_000, 50_000_000, 0]);
    assert!(calls.sampled_from.is_some() && recording.run("main").trace.events.len() < 20_000);
    let trace = &recording.run("main").trace;
    let mut results = trace
        .summaries
        .iter()
        .filter(|summary| recording.units.site(summary.site).kind == SiteKind::Return);
    assert!(results.any(|summary| summary.flags.has_any(Flags::NEGATIVE)));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_program_goes_on_when_its_recorder_and_the_watchdog_are_both_killed() {
    let project = Project::built("high_volume", &OLDEST);
    // Without its limit on locks, the watchdog does not know it. It can open no file afterwards.
    let script = "ulimit -w unlimited; ./program 1 && echo > began && ./program 3000000 > total";
    let mut recorder = Command::new(RUNSAYER);
    recorder
        .args(["record", "--exact", "--", "sh", "-c", script])
        .current_dir(&project.setup.folder);
    let mut recorder = recorder.stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let wait_for = |file: &str| {
        let mut checks = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        assert!(
            checks.any(|_| project.path(file).metadata().is_ok_and(|about| about.len() > 0)),
            "no {file}"
        );
    };
    wait_for("began");
    std::thread::sleep(Duration::from_millis(100));
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    wait_for("total");
    assert_eq!(
        project.read("total").as_bytes(),
        project.run_unrecorded("./program 3000000").stdout
    );
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_programs_that_a_command_starts_belong_to_its_run() {
    let project = Project::built("high_volume", &OLDEST);
    let recording = project.record("sh -c './program 1; ./program 2'").clean();
    let steps = recording.calls("main").into_iter().filter(|call| call.starts_with("step"));
    assert_eq!(steps.collect::<Vec<_>>(), ["step(0) = 0", "step(0) = 0", "step(1) = 1"]);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn code_that_a_process_runs_after_its_test_has_ended_is_named() {
    let project = Project::built("outliving_server", &NEWEST);
    let warning = project.record("python3 -m unittest test_server").warning();
    assert!(warning.starts_with("file-not-traced: main.c runs untraced: a process"), "{warning}");
    project.record("python3 -m unittest test_server -k starts").clean();
}
