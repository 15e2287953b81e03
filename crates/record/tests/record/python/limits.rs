//! However much a program does, its run stays small, and says what was cut.

use std::time::Duration;

use runsayer_test_support::default_python;
use runsayer_trace::{Exit, Flags, Outcome, Output, SiteKind};

use crate::support::{Project, on_oldest_and_newest_python};

#[test]
fn a_number_that_is_negative_only_at_the_millionth_call_is_seen() {
    on_oldest_and_newest_python("high_volume", |project| {
        let recording = project.record("python late_negative.py").clean();
        for name in ["whole", "real", "exact"] {
            let flags = recording.summary("main", SiteKind::Argument, name).flags;
            assert!(flags.has_any(Flags::NEGATIVE), "{name}");
        }
        let whole = recording.summary("main", SiteKind::Argument, "whole");
        assert_eq!(whole.numbers.map(|range| (range.min, range.max)), Some((-3.0, 1.0)));
        let call = "late_negative.take(-3, -3.0, decimal -3) = null";
        assert!(recording.calls("main").contains(&call.into()));
    });
}

#[test]
#[ignore = "slow; run scripts/test"]
fn fifty_million_calls_are_counted_exactly_and_sampled_thinly() {
    let project = Project::new("high_volume", default_python());
    let recording = project.record("python many_calls.py 50000000").clean();
    let function = recording.summary("main", SiteKind::Function, "step");
    assert_eq!(function.count(Outcome::CALLED), 50_000_000);
    assert!(function.sampled_from.is_some());
    let argument = recording.summary("main", SiteKind::Argument, "number");
    assert_eq!(argument.numbers.unwrap().max, 49_999_999.0);
    let run = recording.run("main");
    assert!(run.complete);
    assert!(postcard::to_stdvec(run).unwrap().len() < 500_000);
}

#[test]
fn an_exact_recording_keeps_every_call() {
    on_oldest_and_newest_python("high_volume", |mut project| {
        project.setup.capture.exact = true;
        // Enough to fill the buffer between the processes, so that the program has to wait.
        let recording = project.record("python many_calls.py 30000").clean();
        let trace = &recording.run("main").trace;
        assert_eq!(trace.calls(&recording.units).len(), 30_001);
        assert!(trace.summaries.iter().all(|summary| summary.sampled_from.is_none()));
    });
}

#[test]
#[ignore = "slow; run scripts/test"]
fn endless_output_is_cut_and_the_timeout_still_comes() {
    let mut project = Project::new("high_volume", default_python());
    // Output is cut only past 64 MiB, which takes a busy machine some seconds to write.
    project.setup.timeout = Some(Duration::from_secs(6));
    let recording = project.record("python endless_output.py").clean();
    let run = recording.run("main");
    assert_eq!(run.behaviour.exit, Exit::TimedOut);
    for output in [&run.behaviour.stdout, &run.stderr] {
        assert!(output.is_cut());
        assert_eq!(output.start.len(), Output::LIMIT);
    }
}
