//! However much a program does, its run stays small, and says what was cut.

use std::time::Duration;

use runsayer_trace::{Exit, Flags, Outcome, Output, SiteKind};

use crate::support::{Project, default_jdk, on_oldest_and_newest_jdk};

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn fifty_million_calls_are_counted_exactly_and_sampled_thinly() {
    on_oldest_and_newest_jdk("high_volume", |project| {
        let recording = project.record("java -cp classes Volume calls 50000000").clean();
        let function = recording.summary("main", SiteKind::Function, "step");
        assert_eq!(function.counts[..2], [50_000_000; 2]);
        assert!(function.sampled_from.is_some());
        let branch = recording.summary("main", SiteKind::Branch, "number % 1000 == 7");
        assert_eq!(
            [Outcome::TRUE, Outcome::FALSE].map(|outcome| branch.count(outcome)),
            [50_000, 49_950_000]
        );
        let most = recording.summary("main", SiteKind::Argument, "number").numbers.unwrap().max;
        assert_eq!(most, 49_999_999.0);
        let run = recording.run("main");
        assert!(run.complete);
        assert!(postcard::to_stdvec(run).unwrap().len() < 500_000);
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn what_is_odd_only_at_the_millionth_call_is_seen() {
    on_oldest_and_newest_jdk("high_volume", |project| {
        let recording = project.record("java -cp classes Volume late").clean();
        let odd = [
            ("whole", Flags::NEGATIVE),
            ("signed", Flags::ZERO),
            ("real", Flags::NAN),
            ("flag", Flags::FALSE),
            ("text", Flags::NULL),
        ];
        for (name, flag) in odd {
            assert!(
                recording.summary("main", SiteKind::Argument, name).flags.has_any(flag),
                "{name}"
            );
        }
        let whole = recording.summary("main", SiteKind::Argument, "whole");
        assert_eq!(whole.numbers.map(|range| (range.min, range.max)), Some((-3.0, 1.0)));
        assert!(!whole.flags.has_any(Flags::ZERO));
        let calls = recording.run("main").trace.calls(&recording.units);
        let rare =
            calls.iter().find(|call| recording.units.function(call.callee).name == "Volume.rare");
        assert_eq!(recording.units.function(rare.unwrap().caller.unwrap()).name, "Volume.take");
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn an_exact_recording_keeps_every_call() {
    let mut project = Project::compiled("high_volume", default_jdk());
    project.setup.capture.exact = true;
    // Enough to fill the buffer between the processes, so that the program has to wait.
    let recording = project.record("java -cp classes Volume calls 30000").clean();
    let trace = &recording.run("main").trace;
    assert_eq!(trace.calls(&recording.units).len(), 30_001);
    assert!(trace.summaries.iter().all(|summary| summary.sampled_from.is_none()));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn endless_output_is_cut_and_the_timeout_still_comes() {
    let mut project = Project::compiled("high_volume", default_jdk());
    // Output is cut only past 64 MiB, which takes a busy machine some seconds to write.
    project.setup.timeout = Some(Duration::from_secs(10));
    let recording = project.record("java -cp classes Volume output").clean();
    let run = recording.run("main");
    assert_eq!(run.behaviour.exit, Exit::TimedOut);
    assert!(run.behaviour.stdout.is_cut() && run.stderr.is_cut());
    assert_eq!(run.behaviour.stdout.start.len(), Output::LIMIT);
    assert!(run.stderr.text().starts_with("more"));
}
