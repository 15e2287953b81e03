//! Any bytes are refused, or give a class with probes that can be read again, and graphs.

#![no_main]

use runsayer_classfile::{
    ClassFile, ClassOptions, HookSet, ProbedClass, add_hooks, graphs, instrument,
};
use runsayer_trace::{Digest, Mutation, Operator, Unit, UnitId};

const SOURCE: &str = include_str!("../../testdata/jvm/expected_events/Decisions.java");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for graph in graphs([bytes]).methods {
        assert!(graph.edges.iter().all(|&(from, to)| from.max(to) < graph.labels.len()));
    }
    let Ok(class) = ClassFile::read(bytes) else { return };
    let _ = (class.source_file(), class.refers_to("org/junit"), add_hooks(&class, HookSet::Tests));

    // Taking the options from the length keeps every seed a plain class file.
    let is_set = |bit: usize| bytes.len() >> bit & 1 == 1;
    let options = ClassOptions {
        source: if is_set(0) { SOURCE } else { "" },
        traces: &|_| true,
        splits_at: &|_| is_set(3),
        ignores_assertions: is_set(1),
        traces_initialisers: is_set(2),
        fault: None,
    };
    let Ok(probed) = instrument(&class, &options) else { return };
    if let Some(fault) = fault(&probed, bytes.len()) {
        check(instrument(&class, &ClassOptions { fault: Some(&fault), ..options }).unwrap());
    }
    check(probed);
});

fn fault(probed: &ProbedClass, choice: usize) -> Option<Mutation> {
    let operator = probed.operators.get(choice.checked_rem(probed.operators.len())?)?;
    let replacement = Operator::faults(&operator.symbol)?.1.pop()?;
    Some(Mutation { unit: UnitId(Digest(0)), operator: operator.number, replacement })
}

fn check(probed: ProbedClass) {
    ClassFile::read(&probed.placed_at(16)).expect("what is written can be read");
    assert_eq!(probed.traits.len(), probed.sites.len());
    let ProbedClass { functions, sites, constants, .. } = probed;
    let (id, [path, qualifier, source]) = (UnitId(Digest(0)), Default::default());
    assert!(Unit { id, path, qualifier, source, functions, sites, constants }.is_consistent());
}
