//! SIGKILL at random moments of each command that writes.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use runsayer_analysis::oracle;
use runsayer_store::{Entry, Mark, Store};

use crate::support::{Project, two_bugs};

const KILLS: usize = 50;
const RECORD: &str = "--source postage.py --inputs few -- python3 main.py {}";

/// Starts `command(round)` until it was killed often enough, and tells `check` whether it got to
/// its end.
fn kill_often(
    project: &Project,
    command: impl Fn(usize) -> String,
    mut check: impl FnMut(usize, bool),
) {
    let started = Instant::now();
    project.ok(&command(0));
    let (mut usual, mut random) = (started.elapsed(), fastrand::Rng::with_seed(0));
    check(0, true);
    let (mut kills, mut round) = (0, 0);
    while kills < KILLS {
        round += 1;
        let mut command = project.command(&command(round));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(usual.mul_f64(random.f64()));
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        assert!(matches!(code, None | Some(0)), "{command:?} exited {code:?}");
        // About one in six gets through, so the kills cover the whole of it, however busy the
        // machine.
        usual =
            usual.mul_f64(if code.is_some() { 0.8 } else { 1.05 }).max(Duration::from_millis(1));
        kills += usize::from(code.is_none());
        check(round, code.is_some());
    }
}

/// The runs of a store, each of which must be there whole.
fn whole_runs(project: &Project, store: &str) -> Vec<Entry> {
    let Some(store) = Store::open_if_any(&project.path(store)).unwrap() else { return Vec::new() };
    let entries = store.entries().unwrap();
    let units = store.units(&entries).unwrap();
    for entry in &entries {
        let run = store.packed(entry).unwrap().unpack(&units).unwrap();
        assert_eq!(run.input, fs::read(project.path(&format!("cases/{}", run.name))).unwrap());
        assert!(
            run.complete && !run.trace.is_empty() && run.behaviour.stdout.length > 0,
            "{run:?}"
        );
    }
    entries
}

fn failing(entries: &[Entry]) -> Vec<&str> {
    let is_failing =
        |entry: &&Entry| entry.label.current().is_some_and(|label| label.mark == Mark::Fail);
    entries.iter().filter(is_failing).map(|entry| entry.name.as_str()).collect()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_killed_record_leaves_whole_runs_and_the_next_one_goes_on() {
    let project = two_bugs::unrecorded();
    for name in (0..20).map(two_bugs::name) {
        project.write(&format!("few/{name}"), project.read(&format!("cases/{name}")));
    }
    project.ok(&format!("record {RECORD}"));
    project.ok("label p03 fail");
    // Every other round has a store to make.
    let store = |round| if round % 2 == 0 { ".runsayer".into() } else { format!("new-{round}") };
    let mut cut_short = None;
    let command = |round| format!("--store {} record --force {RECORD}", store(round));
    kill_often(&project, command, |round, _| {
        let runs = whole_runs(&project, &store(round));
        if round % 2 == 0 {
            assert_eq!((runs.len(), failing(&runs)), (20, vec!["p03"]));
        } else if runs.len() < 20 {
            cut_short = cut_short.max(Some((runs.len(), round)));
        }
    });
    let (kept, round) = cut_short.unwrap();
    let resumed = project.json(&format!("--store {} record {RECORD}", store(round)));
    assert!(resumed["reused"] == kept && resumed["recorded"] == 20 - kept, "{resumed}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_killed_label_gives_all_of_its_labels_or_none_and_loses_no_earlier_one() {
    let project = two_bugs::recorded();
    let names = |round: usize| [round % 50, 50 + round % 50].map(two_bugs::name);
    let command = |round| {
        let rows = names(round).map(|run| format!("{run},fail,round {round}\n")).concat();
        project.write("labels.csv", format!("run,verdict,note\n{rows}"));
        "label --from labels.csv".to_owned()
    };
    let mut acknowledged = Vec::new();
    kill_often(&project, command, |round, has_ended| {
        let store = Store::open(&project.path(".runsayer")).unwrap();
        let are_there = |round| {
            let note = Some(format!("round {round}"));
            names(round)
                .map(|run| store.history(&run).unwrap().iter().any(|label| label.note == note))
        };
        acknowledged.extend(has_ended.then_some(round));
        assert!(matches!(are_there(round), [true, true] | [false, false]));
        assert!(acknowledged.iter().all(|&round| are_there(round) == [true, true]));
    });
    assert_eq!(whole_runs(&project, ".runsayer").len(), two_bugs::COUNT);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_killed_learn_leaves_the_old_oracle_or_the_new() {
    let project = two_bugs::labelled(20);
    project.ok("learn");
    let command = |round: usize| {
        format!("learn --out oracle.toml --seed {round} --learner {}", ["rules", "tree"][round % 2])
    };
    kill_often(&project, command, |_, _| {
        for file in [None, Some(project.path("oracle.toml"))] {
            oracle::load(file.as_deref(), &project.path(".runsayer")).unwrap();
        }
    });
    let runs = whole_runs(&project, ".runsayer");
    assert_eq!(runs.iter().filter_map(Entry::verdict).count(), 20);
}

/// A kill seldom falls between emptying a file and filling it, so this looks for the emptying.
#[test]
fn results_take_the_place_of_older_files_and_are_never_written_into_them() {
    let project = two_bugs::labelled(20);
    let files = ["oracle.toml", "junit.xml", "summary.md", "report.html"];
    let write_all = || {
        project.ok("learn --out oracle.toml");
        project.run("judge --junit junit.xml --markdown summary.md").exited(1);
        project.ok("report --out report.html");
        files.map(|file| project.read(file))
    };
    let earlier = write_all();
    for file in files {
        fs::hard_link(project.path(file), project.path(&format!("old-{file}"))).unwrap();
    }
    project.ok("label p00 fail");
    for ((file, earlier), later) in files.iter().zip(earlier).zip(write_all()) {
        assert_eq!(project.read(&format!("old-{file}")), earlier, "{file}");
        assert_ne!(later, earlier, "{file}");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_killed_merge_leaves_whole_runs_with_their_labels_and_the_next_one_goes_on() {
    let project = two_bugs::labelled(two_bugs::COUNT);
    let (all, store) = (whole_runs(&project, ".runsayer"), |round| format!("merged-{round}"));
    let command = |round| format!("--store {} merge .runsayer", store(round));
    kill_often(&project, command, |round, has_ended| {
        let runs = whole_runs(&project, &store(round));
        assert!(runs.iter().all(|run| run.verdict().is_some()));
        assert!(!has_ended || runs.len() == all.len());
        project.ok(&command(round));
        assert_eq!(failing(&whole_runs(&project, &store(round))), failing(&all));
    });
}
