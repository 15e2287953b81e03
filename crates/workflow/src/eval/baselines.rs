//! The simpler judges that a learner must beat.

use runsayer_learn::{Confusion, Label, Metrics, Table, Tree};
use runsayer_trace::{Exit, Verdict};

use super::corpus::Example;
use super::split::Split;

pub(super) fn tree(split: &Split, labels: &[Label], seed: u64) -> Metrics {
    let mut table = Table::default();
    labels.iter().for_each(|it| table.push(&split.example(it.row).tree_facts, it.verdict));
    let tree = Tree::grow(&table, seed);
    split.score(|_, run| {
        let leaf = tree.leaf_of(&run.tree_facts);
        (leaf.p_fail(), leaf.verdict())
    })
}

/// A test's outcome is its label, so no test counts as crashed.
pub(super) fn crashed(split: &Split) -> Metrics {
    flatly(split, |run| !matches!(run.exit, Exit::Code(0) | Exit::Test(_)))
}

/// Blames the inputs above one size, or the others: whichever has the best MCC on the labels.
pub(super) fn input_size(split: &Split, labels: &[Label]) -> Metrics {
    let size = |label: &Label| split.example(label.row).input_size;
    let mcc = |(bound, larger): (usize, bool)| {
        let mut confusion = Confusion::default();
        labels
            .iter()
            .for_each(|it| confusion.add(it.verdict, verdict((size(it) > bound) == larger)));
        confusion.mcc()
    };
    let rules = labels.iter().flat_map(|label| [true, false].map(|larger| (size(label), larger)));
    let best = rules.map(|rule| (mcc(rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, (bound, larger)) = best.unwrap_or_default();
    flatly(split, |run| (run.input_size > bound) == larger)
}

fn flatly(split: &Split, fails: impl Fn(&Example) -> bool) -> Metrics {
    split.score(|_, run| (f64::from(fails(run)), Some(verdict(fails(run)))))
}

fn verdict(fails: bool) -> Verdict {
    if fails { Verdict::Fail } else { Verdict::Pass }
}
