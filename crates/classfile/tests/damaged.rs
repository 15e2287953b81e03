//! A class that is damaged is refused or read, but never brings the reader down.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use runsayer_classfile::{
    ClassFile, ClassOptions, Error, ProbedClass, declared_methods, graphs, instrument,
};

static CLASSES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut javac = Command::new("javac");
    javac.args(["-g", "Calls.java", "Decisions.java", "Loops.java", "-d"]).arg(folder.path());
    assert!(javac.current_dir("../../testdata/jvm/expected_events").status().unwrap().success());
    let mut files: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| fs::read(file).unwrap()).collect()
});

fn rewrite(bytes: &[u8]) -> Result<ProbedClass, Error> {
    let traces = &|_: &str| true;
    let options = ClassOptions {
        source: "",
        traces,
        splits_at: traces,
        ignores_assertions: true,
        traces_initialisers: true,
        fault: None,
    };
    instrument(&ClassFile::read(bytes)?, &options)
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn what_is_written_can_be_read_and_rewritten_again() {
    for class in CLASSES.iter() {
        let once = rewrite(class).unwrap();
        let twice = rewrite(&once.placed_at(16)).unwrap();
        assert!(!once.sites.is_empty() && twice.sites.len() >= once.sites.len());
        assert_eq!(twice.functions.len(), once.functions.len());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6000, failure_persistence: None, ..Default::default() })]

    #[test]
    #[ignore = "needs a JDK; run scripts/test"]
    fn changed_bytes_give_an_error_or_a_class(which: Index, changes: [(Index, u8); 2]) {
        let mut class = which.get(&CLASSES).clone();
        for (at, byte) in changes {
            *at.get_mut(&mut class) = byte;
        }
        if let Ok(rewritten) = rewrite(&class) {
            prop_assert!(ClassFile::read(&rewritten.placed_at(0)).is_ok());
        }
    }

    #[test]
    #[ignore = "needs a JDK; run scripts/test"]
    fn names_from_a_changed_class_are_taken_or_left(which: Index, changes: [(Index, u8); 2]) {
        let (class, mut changed) = (which.get(&CLASSES), which.get(&CLASSES).clone());
        for (at, byte) in changes {
            *at.get_mut(&mut changed) = byte;
        }
        let plain = declared_methods(&ClassFile::read(class).unwrap(), "<init>").len();
        let named = ClassFile::read(class).unwrap().with_names_from(&changed);
        prop_assert_eq!(declared_methods(&named, "<init>").len(), plain);
    }

    #[test]
    #[ignore = "needs a JDK; run scripts/test"]
    fn changed_bytes_give_graphs_or_are_counted(which: Index, changes: [(Index, u8); 2]) {
        let mut class = which.get(&CLASSES).clone();
        for (at, byte) in changes {
            *at.get_mut(&mut class) = byte;
        }
        let found = graphs([class.as_slice()]);
        prop_assert!(found.malformed == 0 || found.methods.is_empty());
        for graph in &found.methods {
            let nodes = graph.labels.len();
            prop_assert!(graph.edges.iter().all(|&(from, to)| from < nodes && to < nodes));
            prop_assert!(graph.calls.iter().all(|key| found.methods.iter().any(|method| method.key == *key)));
        }
    }

    #[test]
    #[ignore = "needs a JDK; run scripts/test"]
    fn a_class_that_is_cut_short_is_refused(which: Index, length: Index) {
        let class = which.get(&CLASSES);
        let start = &class[..length.index(class.len())];
        prop_assert_eq!(rewrite(start).err(), Some(Error::Malformed));
        prop_assert_eq!(graphs([start, class]).malformed, 1);
    }
}
