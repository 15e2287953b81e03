//! The store, through its public functions and on a real disk.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use proptest::prelude::*;
use runsayer_store::*;
use runsayer_trace::{Behaviour, Digest, Exit, Output, Run, SiteRef, Summary, Trace, UnitId};
use runsayer_trace::{TestAlias, Value, Verdict};
use tempfile::{TempDir, tempdir};

fn run(name: &str, input: &str, stdout: &str) -> Run {
    let stdout = Output::of(stdout.as_bytes());
    Run {
        name: name.into(),
        input: input.into(),
        behaviour: Behaviour { stdout, file: None, result: None, exit: Exit::Code(0) },
        stderr: Output::default(),
        complete: true,
        trace: Trace::default(),
        provenance: Default::default(),
        aliases: Vec::new(),
        is_split: false,
    }
}

struct Bench {
    folder: TempDir,
    store: Store,
    recording: RecordingId,
}

impl Bench {
    fn new(scrub: &[&str]) -> Self {
        let folder = tempdir().unwrap();
        let store = Store::open_or_create(folder.path()).unwrap();
        let scrub = scrub.iter().map(|pattern| pattern.to_string()).collect();
        let recording = store.add_recording(&Recording { scrub, ..Recording::default() }).unwrap();
        Self { folder, store, recording }
    }

    /// Records the run `a`.
    fn record(&self, input: &str, stdout: &str, outcome: Option<Verdict>) -> Entry {
        self.store.add_run(self.recording, &run("a", input, stdout), outcome).unwrap();
        self.store.entry("a").unwrap().unwrap()
    }

    fn label(&self, mark: Mark, origin: Origin) -> Entry {
        let subject = self.store.entry("a").unwrap().unwrap().subject();
        self.store.add_labels([("a", &Label::new(subject, mark, origin))]).unwrap();
        self.store.entry("a").unwrap().unwrap()
    }
}

fn tamper(folder: &Path, sql: &str) {
    rusqlite::Connection::open(folder.join("store.sqlite")).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn aliases_stay_with_their_run_when_stores_are_merged_adopted_and_swept() {
    let [first, merged, adopted] = [(); 3].map(|()| Bench::new(&[]));
    let aliases = vec![TestAlias { class: "Cart".into(), name: "adds up".into() }];
    let test = Run { aliases: aliases.clone(), ..run("a", "", "") };
    first.store.add_run(first.recording, &test, None).unwrap();
    let entries = first.store.entries().unwrap();
    merged.store.merge(&first.store, &entries, |_| std::ops::ControlFlow::Continue(())).unwrap();
    adopted.store.adopt(&first.store, &entries).unwrap();
    for bench in [&first, &merged, &adopted] {
        bench.store.sweep(None).unwrap();
        assert_eq!(bench.store.entries().unwrap()[0].aliases, aliases);
    }
    // The next run gets the id of the one that is swept.
    first.store.sweep(Some(std::time::Duration::ZERO)).unwrap();
    let recording = first.store.add_recording(&Recording::default()).unwrap();
    assert_eq!(Bench { recording, ..first }.record("", "", None).aliases, []);
}

#[test]
fn a_cached_value_is_found_only_under_its_key_and_damage_only_loses_it() {
    let Bench { folder, store, .. } = Bench::new(&[]);
    let cached = |key| store.cached::<String>("slow", Digest(key));
    assert_eq!(cached(1), None);
    store.cache("slow", Digest(1), &"kept");
    assert_eq!((cached(1), cached(2)), (Some("kept".into()), None));
    tamper(folder.path(), "UPDATE cache SET value = x'00ff'");
    assert_eq!(cached(1), None);
    tamper(folder.path(), "DROP TABLE cache; CREATE TABLE cache (other)");
    store.cache("slow", Digest(1), &"lost");
    assert_eq!(cached(1), None);
}

#[test]
fn a_rerun_is_never_a_run_and_goes_with_the_run_that_it_repeats() {
    let bench = Bench::new(&[]);
    let (entry, rerun) = (bench.record("in", "first", None), run("a", "in", "second"));
    bench.store.add_rerun(bench.recording, &rerun).unwrap();
    let entries = bench.store.entries().unwrap();
    assert_eq!(entries, [entry]);
    let twins = |entries: &[Entry]| bench.store.twins(entries, &Default::default());
    assert_eq!(twins(&entries), [[run("a", "in", "first"), rerun]]);
    assert!(twins(&[bench.record("in", "third", None)]).is_empty());
}

#[test]
fn opening_creates_nothing_and_a_new_store_is_private_and_ignored_by_git() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("deep/store");
    assert!(matches!(Store::open(&folder), Err(Error::Missing { .. })));
    assert!(!parent.path().join("deep").exists());
    Store::open_or_create(&folder).unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(fs::read_to_string(folder.join(".gitignore")).unwrap(), "*\n");
}

#[test]
fn a_folder_with_other_files_gets_a_store_inside_and_keeps_what_it_had() {
    let folder = tempdir().unwrap();
    assert_eq!(Store::locate(folder.path()), folder.path());
    fs::write(folder.path().join("mine.txt"), "").unwrap();
    let inside = Store::locate(folder.path());
    assert_eq!(inside, folder.path().join(".runsayer"));
    Store::open_or_create(&inside).unwrap();
    assert!(!folder.path().join(".gitignore").exists() && inside.join(".gitignore").exists());
    fs::write(inside.join("notes.txt"), "").unwrap();
    Store::delete(&inside).unwrap();
    assert_eq!(fs::read_dir(&inside).unwrap().count(), 1);
}

#[test]
fn another_programs_database_is_left_alone() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("store.sqlite");
    rusqlite::Connection::open(&file).unwrap().execute_batch("CREATE TABLE orders (id)").unwrap();
    let before = fs::read(&file).unwrap();
    assert!(
        Store::open_or_create(folder.path()).unwrap_err().to_string().contains("another program's")
    );
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_newer_format_is_refused() {
    let bench = Bench::new(&[]);
    tamper(bench.folder.path(), "PRAGMA user_version = 99");
    assert!(matches!(Store::open(bench.folder.path()), Err(Error::TooNew { found: 99, .. })));
}

#[test]
fn writers_that_start_together_all_get_their_runs_in() {
    let folder = tempdir().unwrap();
    thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            scope.spawn(|| {
                let store = Store::open_or_create(folder.path()).unwrap();
                let recording = store.add_recording(&Recording::default()).unwrap();
                store.add_run(recording, &run(name, "", ""), None).unwrap();
            });
        }
    });
    assert_eq!(Store::open(folder.path()).unwrap().entries().unwrap().len(), 4);
}

#[test]
fn settings_and_the_oracle_read_back() {
    let Bench { store, folder: _folder, .. } = Bench::new(&[]);
    let recording = Recording {
        program: "python3 x.py".into(),
        folder: "/project".into(),
        sources: vec!["/project/a".into(), "/project/b".into()],
        inputs: Some(InputSource::Rows("rows.csv".into())),
        scrub: vec![r"\d+".into()],
        tolerance: 1e-9,
        timeout: Some(Duration::from_millis(1500)),
        fingerprint: Digest(u64::MAX),
        ..Recording::default()
    };
    assert_eq!(store.recording(store.add_recording(&recording).unwrap()).unwrap(), recording);
    assert_eq!(store.oracle().unwrap(), None);
    store.set_oracle(b"first").unwrap();
    store.set_oracle(b"second").unwrap();
    assert_eq!(store.oracle().unwrap().unwrap(), b"second");
}

#[test]
fn a_label_goes_stale_with_the_behaviour_or_input_and_comes_back_with_them() {
    let bench = Bench::new(&[r"\d\d:\d\d"]);
    bench.record("in", "10:00 total 3", None);
    bench.label(Mark::Fail, Origin::Person);
    assert_eq!(bench.record("in", "11:30 total 3", None).verdict(), Some(Verdict::Fail));
    let changed = bench.record("in", "11:30 total 4", None);
    assert_eq!((changed.verdict(), changed.label.stale().unwrap().mark), (None, Mark::Fail));
    assert_eq!(bench.record("other", "10:00 total 3", None).verdict(), None);
    assert_eq!(bench.record("in", "12:00 total 3", None).verdict(), Some(Verdict::Fail));
}

#[test]
fn a_person_outranks_a_reference_which_outranks_a_framework() {
    let bench = Bench::new(&[]);
    bench.record("", "", Some(Verdict::Pass));
    bench.label(Mark::Fail, Origin::Reference);
    assert_eq!(bench.record("", "", Some(Verdict::Pass)).verdict(), Some(Verdict::Fail));
    bench.label(Mark::Skip, Origin::Person);
    assert_eq!(bench.label(Mark::Pass, Origin::Checker).label.current().unwrap().mark, Mark::Skip);
}

#[test]
fn a_removed_label_stays_in_the_history_and_a_repeated_one_is_there_once() {
    let bench = Bench::new(&[]);
    bench.record("", "", Some(Verdict::Pass));
    bench.record("", "", Some(Verdict::Pass));
    assert_eq!(bench.label(Mark::Removed, Origin::Person).label, EffectiveLabel::Unlabelled);
    let marks: Vec<_> = bench.store.history("a").unwrap().iter().map(|label| label.mark).collect();
    assert_eq!(marks, [Mark::Pass, Mark::Removed]);
}

#[test]
fn a_damaged_run_fails_alone() {
    let bench = Bench::new(&[]);
    let mut dangling = run("dangling", "", "");
    dangling.trace.summaries.push(Summary::new(SiteRef { unit: UnitId(Digest(1)), index: 0 }));
    for run in [run("cut", "", ""), dangling, run("whole", "", "")] {
        bench.store.add_run(bench.recording, &run, None).unwrap();
    }
    tamper(bench.folder.path(), "UPDATE contents SET trace = substr(trace, 1, 9) WHERE run = 1");
    let entries = bench.store.entries().unwrap();
    let units = bench.store.units(&entries).unwrap();
    let runs = entries.iter().map(|entry| bench.store.packed(entry).unwrap().unpack(&units));
    let damaged: Vec<_> = runs.map(|run| matches!(run, Err(Error::Damaged { .. }))).collect();
    assert_eq!(damaged, [true, true, false]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn each_name_reads_back_as_its_latest_run(
        runs in prop::collection::vec(("[aB\0é]{0,2}", any::<Vec<u8>>(), any::<i64>()), 0..12),
    ) {
        let bench = Bench::new(&[]);
        let mut latest = std::collections::BTreeMap::new();
        for (name, input, number) in runs {
            let trace = Trace { values: vec![Value::Int(number)], ..Trace::default() };
            let run = Run { input, trace, complete: number > 0, ..run(&name, "", "out") };
            bench.store.add_run(bench.recording, &run, None).unwrap();
            latest.insert(name, run);
        }
        let unpack = |entry| bench.store.packed(&entry).unwrap().unpack(&Default::default()).unwrap();
        let read: Vec<_> = bench.store.entries().unwrap().into_iter().map(unpack).collect();
        prop_assert_eq!(read, latest.into_values().collect::<Vec<_>>());
    }
}
