//! Runs, laid out by hand, of the one function that the oracle files here know.

use std::sync::Arc;

use proptest::prelude::*;
use runsayer_analysis::oracle::from_text;
use runsayer_oracle::{Oracle, Ruling};
use runsayer_trace::*;

/// A run of the file's function `total`.
pub struct Scenario<'a> {
    pub path: &'static str,
    pub fingerprint: u64,
    pub calls: u64,
    pub bulk: u64,
    pub complete: bool,
    pub capture: &'a Capture,
    pub exit: Exit,
}

pub const FAILING: Scenario = Scenario {
    path: "shop/pricing.py",
    fingerprint: 0xf1,
    calls: 3,
    bulk: 1,
    complete: true,
    exit: Exit::Code(0),
    capture: &Capture {
        exact: false,
        imports: false,
        black_box: false,
        include: Vec::new(),
        exclude: Vec::new(),
        keep: KeptKinds::ALL,
        ignore_assertions: false,
        redact: Vec::new(),
        split: None,
    },
};

pub fn ruling(oracle: &Oracle, scenario: Scenario) -> Ruling {
    let site = |kind, tokens| Site::new(kind, 0, 99, String::new(), Digest(tokens));
    let (unit, fingerprint) = (UnitId(Digest(5)), Digest(scenario.fingerprint));
    let mut units = Units::default();
    units.insert(Arc::new(Unit {
        id: unit,
        path: scenario.path.to_owned(),
        qualifier: String::new(),
        source: String::new(),
        functions: vec![Function {
            name: "total".to_owned(),
            line: 90,
            fingerprint,
            names: Vec::new(),
        }],
        constants: Vec::new(),
        sites: vec![site(SiteKind::Function, 2), site(SiteKind::Branch, 1)],
    }));
    let summary = |index, counts| Summary { counts, ..Summary::new(SiteRef { unit, index }) };
    let summaries = vec![summary(0, [scenario.calls, 0, 0]), summary(1, [1, scenario.bulk, 0])];
    let exit = scenario.exit;
    let run = Run {
        name: "main".to_owned(),
        input: Vec::new(),
        behaviour: Behaviour { stdout: Output::default(), file: None, result: None, exit },
        stderr: Output::default(),
        complete: scenario.complete,
        trace: Trace { summaries, ..Trace::default() },
        provenance: Default::default(),
        aliases: Vec::new(),
        is_split: false,
    };
    oracle.judge(&run, scenario.capture, &oracle.map_onto(&units), |_| None).ruling
}

/// The file with a line or two swapped, repeated or cut short.
pub fn edited(file: &'static str) -> impl Strategy<Value = String> {
    let count = file.lines().count();
    prop::collection::vec((0..count, 0..count, 0..3_u8), 1..3).prop_map(move |edits| {
        let mut lines: Vec<_> = file.lines().collect();
        for (from, to, how) in edits {
            match how {
                0 => lines.swap(from, to),
                1 => lines[to] = lines[from],
                _ => lines[to] = &lines[to][..from.min(lines[to].len())],
            }
        }
        lines.join("\n")
    })
}

pub fn assert_refused_or_working(text: &str) {
    if let Ok(oracle) = from_text(text) {
        let again = from_text(&oracle.to_text().unwrap()).unwrap();
        assert_eq!(ruling(&again, FAILING), ruling(&oracle, FAILING));
        assert_eq!(again, oracle);
    }
}
