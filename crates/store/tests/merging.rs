//! Merging any histories of runs and labels.

use std::ops::ControlFlow;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use runsayer_store::*;
use runsayer_trace::{Behaviour, Exit, Output, Provenance, Repetition, Run, TestOutcome, Trace};
use tempfile::{TempDir, tempdir};

struct Scratch(Store, #[expect(dead_code)] TempDir);

impl Scratch {
    fn new() -> Self {
        let folder = tempdir().unwrap();
        Self(Store::open_or_create(folder.path()).unwrap(), folder)
    }

    fn record(&self, names: &[&str], stdout: &str) {
        let scrub = vec![r"\d".into()];
        let recording = self.0.add_recording(&Recording { scrub, ..Recording::default() }).unwrap();
        for &name in names {
            let (stdout, exit) = (Output::of(stdout.as_bytes()), Exit::Test(TestOutcome::Passed));
            let run = Run {
                name: name.into(),
                input: Vec::new(),
                behaviour: Behaviour { stdout, file: None, result: None, exit },
                stderr: Output::default(),
                complete: true,
                trace: Trace::default(),
                aliases: Vec::new(),
                is_split: false,
                provenance: name.split_once('#').map_or(Provenance::Given, |(original, _)| {
                    Provenance::Repeated(Repetition::Attempt, original.into())
                }),
            };
            self.0.add_run(recording, &run, None).unwrap();
        }
    }

    fn label(&self, name: &str, mark: Mark, origin: Origin, given: i64) {
        if let Some(entry) = self.0.entry(name).unwrap() {
            let label = Label { given, ..Label::new(entry.subject(), mark, origin) };
            self.0.add_labels([(name, &label)]).unwrap();
        }
    }

    fn merge(&self, other: &Self) -> MergeCounts {
        self.0.merge(&other.0, &other.0.entries().unwrap(), |_| ControlFlow::Continue(())).unwrap()
    }

    fn of(others: &[&Self]) -> Self {
        let merged = Self::new();
        others.iter().for_each(|other| drop(merged.merge(other)));
        merged
    }

    /// Each name with its output and the label that counts.
    fn view(&self) -> Vec<(String, String, Option<Mark>)> {
        let row = |entry: Entry| {
            let stdout = self.0.behaviour(&entry).unwrap().stdout.text().into();
            (entry.name, stdout, entry.label.current().map(|label| label.mark))
        };
        self.0.entries().unwrap().into_iter().map(row).collect()
    }
}

#[test]
fn a_label_of_an_earlier_run_comes_along_with_what_it_judged() {
    let [old, new] = [Scratch::new(), Scratch::new()];
    old.record(&["a"], "took 1");
    old.label("a", Mark::Fail, Origin::Person, 1);
    new.record(&["a"], "took 2");
    for stores in [[&old, &new], [&new, &old]] {
        let merged = Scratch::of(&stores);
        merged.0.sweep(None).unwrap();
        assert_eq!(merged.view(), [("a".into(), "took 2".into(), Some(Mark::Fail))]);
    }
}

#[test]
fn the_attempts_of_an_earlier_recording_stay_behind() {
    let [old, new] = [Scratch::new(), Scratch::new()];
    old.record(&["t", "t#2", "t#3"], "old");
    new.record(&["t", "t#2"], "new");
    assert_eq!(
        [[&old, &new], [&new, &old]].map(|order| Scratch::of(&order).view()),
        [new.view(), new.view()]
    );
}

#[derive(Clone, Debug)]
enum Step {
    Record(&'static str),
    Label(Mark, Origin),
}

fn step() -> impl Strategy<Value = (usize, &'static str, Step)> {
    let marks = select(&[Mark::Pass, Mark::Fail, Mark::Skip, Mark::Removed][..]);
    let label = (marks, select(&[Origin::Person, Origin::Reference][..]));
    let step = prop_oneof![
        select(&["x1", "x2", "y"][..]).prop_map(Step::Record),
        label.prop_map(|(mark, origin)| Step::Label(mark, origin)),
    ];
    (0..3usize, select(&["a", "b"][..]), step)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn neither_order_nor_repetition_makes_a_difference(steps in vec(step(), 10..40)) {
        let stores = [(); 3].map(|()| Scratch::new());
        for ((at, name, step), time) in steps.into_iter().zip(0..) {
            match step {
                Step::Record(stdout) => stores[at].record(&[name], stdout),
                Step::Label(mark, origin) => stores[at].label(name, mark, origin, time),
            }
        }
        let [a, b, c] = &stores;
        prop_assert_eq!(Scratch::of(&[a]).view(), a.view());
        let merged = Scratch::of(&[a, b, c]);
        prop_assert_eq!(Scratch::of(&[c, &Scratch::of(&[b, a])]).view(), merged.view());
        for again in stores.iter().map(|store| merged.merge(store)) {
            prop_assert_eq!((again.runs, again.labels), (0, 0));
        }
        b.merge(c);
        b.merge(a);
        prop_assert_eq!(b.view(), merged.view());
    }
}
