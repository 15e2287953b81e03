//! A class that is damaged is refused or rewritten, but never brings the rewriter down.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use runsayer_classfile::{Class, Error, Instrumented, Options, instrument};

static CLASSES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut javac = Command::new("javac");
    javac.args(["-g", "Calls.java", "Decisions.java", "Loops.java", "-d"]).arg(folder.path());
    assert!(javac.current_dir("../../testdata/jvm/expected_events").status().unwrap().success());
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| fs::read(file).unwrap()).collect()
});

fn rewrite(bytes: &[u8]) -> Result<Instrumented, Error> {
    let traces = &|_: &str| true;
    let options = Options {
        source: "",
        traces,
        ignores_assertions: true,
        traces_initialisers: true,
        fault: None,
    };
    instrument(&Class::read(bytes)?, &options)
}

#[test]
fn what_is_written_can_be_read_and_rewritten_again() {
    for class in CLASSES.iter() {
        let once = rewrite(class).unwrap();
        let twice = rewrite(&once.placed_at(16)).unwrap();
        assert!(!once.sites.is_empty() && twice.sites.len() >= once.sites.len());
        assert_eq!(twice.functions.len(), once.functions.len());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn changed_bytes_give_an_error_or_a_class(which: Index, changes: [(Index, u8); 2]) {
        let mut class = which.get(&CLASSES).clone();
        for (at, byte) in changes {
            *at.get_mut(&mut class) = byte;
        }
        if let Ok(rewritten) = rewrite(&class) {
            prop_assert!(Class::read(&rewritten.placed_at(0)).is_ok());
        }
    }

    #[test]
    fn a_class_that_is_cut_short_is_refused(which: Index, length: Index) {
        let class = which.get(&CLASSES);
        prop_assert_eq!(rewrite(&class[..length.index(class.len())]).err(), Some(Error::Malformed));
    }
}
