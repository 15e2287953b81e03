//! Choosing functions, kinds of observation and assertions.

use std::collections::BTreeSet;

use runsayer_test_support::{Python, default_python};
use runsayer_trace::{Capture, KeptKinds, SiteKind};

use crate::support::{Project, Recording, on_oldest_and_newest_python};

fn choose(project: &mut Project<Python>, include: &str, exclude: &str) {
    let [include, exclude] =
        [include, exclude].map(|patterns| patterns.split_whitespace().map(String::from).collect());
    project.setup.capture = Capture { include, exclude, ..Capture::default() };
}

/// The functions that have a site, whether it ran or not.
fn probed(recording: &Recording) -> String {
    let sites =
        recording.units.iter().flat_map(|unit| unit.sites.iter().map(move |site| (unit, site)));
    let names = sites.map(|(unit, site)| unit.functions[site.function as usize].name.as_str());
    Vec::from_iter(BTreeSet::from_iter(names)).join(" ")
}

#[test]
fn only_the_chosen_functions_get_probes() {
    on_oldest_and_newest_python("filtered", |mut project| {
        for (include, exclude, expected) in [
            ("Cart", "", "Cart.__init__ Cart.total"),
            ("shop/pricing", "Cart <module>", "discount discount.tenth"),
            ("tenth log_*", "", "discount.tenth log_line"),
            ("", "shop", "<module> log_line"),
        ] {
            choose(&mut project, include, exclude);
            let recording = project.record_inputs("python main.py", &["30"]).clean();
            assert_eq!(probed(&recording), expected);
            assert_eq!(recording.stdout("30"), "54\n");
        }
    });
}

#[test]
fn a_caller_is_the_nearest_function_that_is_traced() {
    on_oldest_and_newest_python("filtered", |mut project| {
        choose(&mut project, "total tenth", "");
        let recording = project.record_inputs("python main.py", &["30"]).clean();
        let calls = recording.run("30").trace.calls(&recording.units);
        let callers = calls.iter().map(|call| Some(recording.units.qualified_name(call.caller?)));
        assert_eq!(Vec::from_iter(callers), [Some("shop.pricing.Cart.total".into()), None]);
        assert_eq!(recording.calls("30")[0], "shop.pricing.discount.tenth(60) = 6");
    });
}

#[test]
fn only_a_pattern_that_matches_nothing_is_warned_of_also_when_the_code_is_cached() {
    let mut project = Project::new("filtered", default_python());
    choose(&mut project, "Cart", "total pricing.py");
    for _ in 0..2 {
        let warning = project.record_inputs("python main.py", &["30"]).warning();
        assert!(warning.starts_with("pattern-unmatched: --exclude \"pricing.py\""), "{warning}");
    }
}

#[test]
fn a_run_may_miss_the_chosen_functions_but_some_must_be_left() {
    let mut project = Project::new("filtered", default_python());
    choose(&mut project, "discount", "");
    assert!(project.record_inputs("python main.py", &["1"]).clean().run("1").trace.is_empty());
    choose(&mut project, "Cart", "shop");
    let recording = project.record_inputs("python main.py", &["1"]);
    recording.assert_traced_nothing_because("leave no function");
}

#[test]
fn pruning_changes_nothing_that_is_kept() {
    let mut project = Project::new("filtered", default_python());
    let mut record = |keep| {
        project.setup.capture.keep = keep;
        project.record_inputs("python main.py", &["30"]).clean()
    };
    let events = |recording: &Recording, keep: KeptKinds| {
        let trace = &recording.run("30").trace;
        let events = trace.events.iter().map(|event| {
            let value = event.value.map(|id| trace.value(id).clone());
            (trace.summary(event.site).site, event.outcome, event.frame, value)
        });
        Vec::from_iter(
            events.filter(|(site, ..)| keep.has(KeptKinds::of(recording.units.site(*site).kind))),
        )
    };
    let whole = record(KeptKinds::ALL);
    let all_lines = whole.run("30").trace.lines(&whole.units);
    for keep in [
        KeptKinds::CALLS,
        KeptKinds::ARGUMENTS,
        KeptKinds::RESULTS,
        KeptKinds::BRANCHES,
        KeptKinds::VALUES,
    ] {
        let pruned = record(keep);
        assert_eq!(events(&pruned, KeptKinds::ALL), events(&whole, keep), "{keep}");
        let trace = &pruned.run("30").trace;
        let lines = if keep == KeptKinds::BRANCHES { all_lines.clone() } else { [].into() };
        assert_eq!(trace.lines(&pruned.units), lines, "{keep}");

        let with_numbers = trace.summaries.iter().filter(|summary| summary.numbers.is_some());
        let kinds = with_numbers.map(|summary| KeptKinds::of(pruned.units.site(summary.site).kind));
        assert!(kinds.into_iter().all(|kind| kind == keep), "{keep}");
        let used = BTreeSet::from_iter(trace.events.iter().filter_map(|event| event.value));
        assert_eq!(used.len(), trace.values.len(), "{keep}");
    }
}

#[test]
fn ignored_assertions_still_run_but_have_no_sites_and_raise_nothing_in_the_trace() {
    on_oldest_and_newest_python("filtered", |mut project| {
        let plain = project.record("python checks.py").clean();
        assert!(plain.calls("main").iter().any(|call| call.contains("raised AssertionError")));

        project.setup.capture.ignore_assertions = true;
        let recording = project.record("python checks.py").clean();
        project.assert_as_unrecorded("python checks.py", recording.run("main"));
        let unit = recording.units.iter().next().unwrap();
        let lines = unit.source.lines().zip(1..);
        let ignored = Vec::from_iter(lines.filter(|(text, _)| text.ends_with("# ignored")));
        assert!(!ignored.is_empty());
        for (text, line) in ignored {
            assert!(unit.sites.iter().all(|site| site.line != line), "{text}");
        }
        let calls = recording.calls("main");
        let endings = |name: &str| {
            let endings = calls.iter().filter_map(|call| call.strip_prefix(name));
            Vec::from_iter(endings).join(", ")
        };
        let failed =
            "(12) abandoned, (4) abandoned, (3) abandoned, (-2) raised ValueError{args=tuple[]}";
        assert_eq!(
            endings("checks.checked"),
            format!("{failed}, (0) = 0, (2) = 2, (12) abandoned")
        );
        assert_eq!(endings("checks.guarded"), format!("{failed}, (0) abandoned, (2) = 2"));
        assert_eq!(recording.summary("main", SiteKind::Branch, "number < 0").total(), 4);
    });
}

#[test]
fn no_script_notices_filters() {
    on_oldest_and_newest_python("expected_events", |mut project| {
        // By their letters, so that traced and untraced functions are mixed in every script.
        choose(&mut project, "", "*r");
        project.setup.capture.ignore_assertions = true;
        project.setup.capture.keep = KeptKinds::RESULTS;
        for script in project.scripts() {
            let command = format!("python {script}");
            let recording = project.record(&command);
            assert!(recording.warnings.iter().all(|warning| warning.slug() == "pattern-unmatched"));
            project.assert_as_unrecorded(&command, recording.run("main"));
        }
    });
}
