//! An oracle file with a tree.

use proptest::prelude::*;
use runsayer_analysis::learners::tree::TreeModel;
use runsayer_analysis::oracle::from_text;
use runsayer_learn::{
    Cut, DecisionTree, FactDescription, FactKey, FactSentence, Literal, TreeLeaf,
};
use runsayer_oracle::{BadOracle, Doubt, MAX_MEGABYTES, Oracle, Ruling};
use runsayer_trace::*;

use crate::scenario::{FAILING, Scenario, assert_refused_or_working, edited, ruling};

const FILE: &str = include_str!("format-1.toml");

fn judged(scenario: Scenario) -> Ruling {
    ruling(&from_text(FILE).unwrap(), scenario)
}

fn refusal(old: &str, new: &str) -> String {
    assert!(FILE.contains(old));
    from_text(&FILE.replacen(old, new, 1)).unwrap_err().to_string()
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
    assert_eq!(slug(Scenario { path: "moved.py", ..FAILING }), "sure");
    assert_eq!(slug(Scenario { path: "other.py", fingerprint: 0xf2, ..FAILING }), "other-code");
    assert_eq!(slug(Scenario { fingerprint: 0xf2, ..FAILING }), "changed-function");
    assert_eq!(slug(Scenario { bulk: 0, complete: false, ..FAILING }), "incomplete");
    let capture = &Capture { imports: true, ..Capture::default() };
    assert_eq!(slug(Scenario { capture, ..FAILING }), "other-capture");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    assert_eq!(from_text(&saved).unwrap(), from_text(FILE).unwrap());
}

#[test]
fn a_refusal_names_its_cause() {
    assert!(refusal("oracle = 1\nfiles", "oracle = 2\nnew").contains("format 2, which is newer"));
    assert!(refusal("runsayer_oracle", "name").contains("is not an oracle"));
    assert!(refusal("\"hits\"", "\"moon\"").contains("family \"moon\""));
    let later = from_text(&FILE.replace("model.tree", "model.forest"));
    assert!(matches!(later, Err(BadOracle::UnknownModel)));
    assert!(refusal("failing = 4", "failing = -4").contains("line 23"));
    assert!(refusal("[capture]", "<<<<<<< HEAD").contains("line 5"));
    assert!(refusal("[\"not bulk\"]", "[\"bulk\"]").contains("one whole tree"));
    assert!(refusal("[\"not bulk\"]", "[\"not bulky\"]").contains("names no fact"));
    assert!(refusal("> 2.5", "> NaN").contains("no number"));
    assert!(refusal("example = ", "otherwise = ").contains("threshold"));
}

#[test]
fn files_past_the_limits_of_size_and_nesting_are_refused() {
    let large = " ".repeat((MAX_MEGABYTES << 20) as usize + 1);
    assert!(matches!(from_text(&large), Err(BadOracle::TooLarge)));
    assert!(refusal("[\"not bulk\"]", &"[".repeat(100_000)).contains("is damaged"));
    let deep = format!("[{}]", "\"not bulk\",".repeat(100_000));
    assert!(refusal("[\"not bulk\"]", &deep).contains("one whole tree"));
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_words_and_thresholds_survive_the_file(
        [says, path, predicate, file] in prop::array::uniform4("(?s).{0,12}"),
        example in prop::option::of("(?s).{0,12}"),
        bound: f64,
        failing: u32,
    ) {
        let key = FactKey { family: "hits".to_owned(), sites: Vec::new(), path, predicate };
        let literal = Literal { fact: key.id(), cut: Some(Cut::Below(bound)), negated: false };
        let leaves = [literal, literal.opposite()].map(|side| TreeLeaf { when: vec![side], failing, passing: 1 });
        let model = TreeModel(DecisionTree::from_leaves(leaves.into()).unwrap());
        let fact = FactDescription { key, sentence: FactSentence::Quantity(says), example };
        let oracle = Oracle::new("tree", model, vec![fact], Capture::default(), [file].into()).unwrap();
        prop_assert_eq!(from_text(&oracle.to_text().unwrap()).unwrap(), oracle);
    }

    #[test]
    fn an_edited_file_is_refused_or_works(text in edited(FILE)) {
        assert_refused_or_working(&text);
    }
}
