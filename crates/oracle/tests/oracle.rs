//! Reading, writing and applying an oracle file. `format-1.toml` must open in every later release.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runsayer_learn::{Code, Cut, Description, FactKey, Leaf, Literal, Sentence, Tree};
use runsayer_oracle::{BadOracle, Doubt, Model, Oracle, Ruling};
use runsayer_trace::*;

const FILE: &str = include_str!("format-1.toml");

/// A run of the file's function `total`.
struct Scenario {
    path: &'static str,
    fingerprint: u64,
    calls: u64,
    bulk: u64,
    complete: bool,
    capture: Capture,
}

const FAILING: Scenario = Scenario {
    path: "shop/pricing.py",
    fingerprint: 0xf1,
    calls: 3,
    bulk: 1,
    complete: true,
    capture: Capture { exact: false, imports: false },
};

fn ruling(oracle: &Oracle, scenario: Scenario) -> Ruling {
    let site = |kind, tokens| Site {
        kind,
        function: 0,
        line: 99,
        text: String::new(),
        tokens: Digest(tokens),
        ordinal: 0,
        parent: None,
        literal: false,
        leads_to: Vec::new(),
        uses: Vec::new(),
    };
    let (unit, fingerprint) = (UnitId(Digest(5)), Digest(scenario.fingerprint));
    let mut units = Units::default();
    units.insert(Arc::new(Unit {
        id: unit,
        path: scenario.path.to_owned(),
        qualifier: String::new(),
        source: String::new(),
        functions: vec![Function { name: "total".to_owned(), line: 90, fingerprint }],
        sites: vec![site(SiteKind::Function, 2), site(SiteKind::Branch, 1)],
    }));
    let summary = |index, counts| Summary { counts, ..Summary::new(SiteRef { unit, index }) };
    let summaries = vec![summary(0, [scenario.calls, 0, 0]), summary(1, [1, scenario.bulk, 0])];
    let exit = Exit::Code(0);
    let run = Run {
        name: "main".to_owned(),
        input: Vec::new(),
        behaviour: Behaviour { stdout: Output::default(), file: None, result: None, exit },
        stderr: Output::default(),
        complete: scenario.complete,
        trace: Trace { summaries, ..Trace::default() },
    };
    oracle.judge(&run, scenario.capture, &Code::new(&units), |_| None).ruling
}

fn judged(scenario: Scenario) -> Ruling {
    ruling(&Oracle::from_text(FILE).unwrap(), scenario)
}

fn refusal(old: &str, new: &str) -> String {
    assert!(FILE.contains(old));
    Oracle::from_text(&FILE.replacen(old, new, 1)).unwrap_err().to_string()
}

#[test]
fn a_file_judges_runs_whose_lines_have_moved() {
    assert_eq!(judged(FAILING), Ruling::Sure(Verdict::Fail));
    assert_eq!(judged(Scenario { bulk: 0, ..FAILING }), Ruling::Sure(Verdict::Pass));
}

#[test]
fn each_reason_for_doubt_withholds_the_verdict() {
    let slug = |scenario| match judged(scenario) {
        Ruling::Unsure(doubt) => Doubt::slug(&doubt),
        Ruling::Sure(_) => "sure",
    };
    assert_eq!(slug(Scenario { calls: 2, ..FAILING }), "mixed-labels");
    assert_eq!(slug(Scenario { path: "other.py", ..FAILING }), "other-code");
    assert_eq!(slug(Scenario { fingerprint: 0xf2, ..FAILING }), "changed-function");
    assert_eq!(slug(Scenario { bulk: 0, complete: false, ..FAILING }), "incomplete");
    let capture = Capture { exact: false, imports: true };
    assert_eq!(slug(Scenario { capture, ..FAILING }), "other-capture");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    assert_eq!(Oracle::from_text(&saved).unwrap(), Oracle::from_text(FILE).unwrap());
}

#[test]
fn a_refusal_names_its_cause() {
    assert!(refusal("oracle = 1\nfiles", "oracle = 2\nnew").contains("format 2, which is newer"));
    assert!(refusal("runsayer_oracle", "name").contains("is not an oracle"));
    assert!(refusal("\"hits\"", "\"moon\"").contains("family \"moon\""));
    let later = Oracle::from_text(&FILE.replace("model.tree", "model.forest"));
    assert!(matches!(later, Err(BadOracle::UnknownModel)));
    assert!(refusal("failing = 4", "failing = -4").contains("line 11"));
    assert!(refusal("[capture]", "<<<<<<< HEAD").contains("line 5"));
    assert!(refusal("[\"not bulk\"]", "[\"bulk\"]").contains("one whole tree"));
    assert!(refusal("[\"not bulk\"]", "[\"not bulky\"]").contains("names no fact"));
    assert!(refusal("> 2.5", "> NaN").contains("no number"));
    assert!(refusal("example = ", "otherwise = ").contains("threshold"));
}

#[test]
fn files_past_the_limits_of_size_and_nesting_are_refused() {
    let large = " ".repeat((Oracle::MAX_MEGABYTES << 20) as usize + 1);
    assert!(matches!(Oracle::from_text(&large), Err(BadOracle::TooLarge)));
    assert!(refusal("[\"not bulk\"]", &"[".repeat(100_000)).contains("is damaged"));
    let deep = format!("[{}]", "\"not bulk\",".repeat(100_000));
    assert!(refusal("[\"not bulk\"]", &deep).contains("one whole tree"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_words_and_thresholds_survive_the_file(
        [says, path, predicate, file] in prop::array::uniform4("(?s).{0,12}"),
        example in prop::option::of("(?s).{0,12}"),
        bound: f64,
        failing: u32,
    ) {
        let key = FactKey { family: "hits".to_owned(), sites: Vec::new(), path, predicate };
        let literal = Literal { fact: key.id(), cut: Some(Cut::Below(bound)), negated: false };
        let leaves = [literal, literal.opposite()].map(|it| Leaf { when: vec![it], failing, passing: 1 });
        let model = Model::Tree(Tree::from_leaves(leaves.into()).unwrap());
        let fact = Description { key, sentence: Sentence::Quantity(says), example };
        let oracle = Oracle::new(model, vec![fact], Capture::default(), [file].into()).unwrap();
        prop_assert_eq!(Oracle::from_text(&oracle.to_text().unwrap()).unwrap(), oracle);
    }

    #[test]
    fn an_edited_file_is_refused_or_works(
        edits in prop::collection::vec((0..60_usize, 0..60_usize, 0..3_u8), 1..3),
    ) {
        let mut lines: Vec<_> = FILE.lines().collect();
        for (from, to, how) in edits {
            let (from, to) = (from % lines.len(), to % lines.len());
            match how {
                0 => lines.swap(from, to),
                1 => lines[to] = lines[from],
                _ => lines[to] = &lines[to][..from.min(lines[to].len())],
            }
        }
        if let Ok(oracle) = Oracle::from_text(&lines.join("\n")) {
            let again = Oracle::from_text(&oracle.to_text().unwrap()).unwrap();
            prop_assert_eq!(ruling(&again, FAILING), ruling(&oracle, FAILING));
            prop_assert_eq!(again, oracle);
        }
    }
}
