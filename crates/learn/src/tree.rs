//! BASHIRI's learner: a CART decision tree over facts.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use runsayer_trace::Verdict;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::metrics::VerdictCounts;
use crate::random::mix;
use crate::{ConfusionMatrix, FactFamily, FactId, Literal, RunFacts};

const FOLDS: usize = 5;

/// A row for each labelled run, in the order of [`TrainingTable::push`], and a column of bits for
/// each fact.
#[derive(Debug, Default)]
pub struct TrainingTable {
    labels: Vec<Verdict>,
    /// Each ends with its last set bit, so equal columns compare and hash alike.
    columns: IndexMap<FactId, FixedBitSet, FxBuildHasher>,
}

impl TrainingTable {
    pub fn push(&mut self, facts: &RunFacts, label: Verdict) {
        for fact in facts.holding() {
            self.columns.entry(fact).or_default().grow_and_insert(self.labels.len());
        }
        self.labels.push(label);
    }

    pub fn labels(&self) -> &[Verdict] {
        &self.labels
    }

    fn has(&self, row: usize, fact: FactId) -> bool {
        self.columns.get(&fact).is_some_and(|rows| rows.contains(row))
    }

    /// A row to take a fact's words from: a failing one, if any has the fact.
    pub fn example_row(&self, fact: FactId) -> Option<usize> {
        self.columns.get(&fact)?.ones().min_by_key(|&row| self.labels[row] != Verdict::Fail)
    }

    /// One fact for each distinct column. Facts with the same column first occur in the same run,
    /// so the one that is kept is the one emitted first: the most telling.
    pub fn distinct(&self) -> Vec<(FactId, &FixedBitSet)> {
        let mut seen = FxHashSet::default();
        let columns = self.columns.iter().filter(|(_, rows)| seen.insert(*rows));
        columns.map(|(&fact, rows)| (fact, rows)).collect()
    }
}

/// A tree, kept as the paths to its leaves. Every run takes exactly one.
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionTree {
    leaves: Vec<TreeLeaf>,
}

/// A leaf, with the path to it.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeLeaf {
    /// From the root down.
    pub when: Vec<Literal>,
    /// The labels of the runs that got here.
    pub failing: u32,
    pub passing: u32,
}

impl DecisionTree {
    pub const MAX_DEPTH: usize = 64;

    /// CART with Gini impurity, grown until no fact splits a mixed leaf.
    pub fn grow(table: &TrainingTable, seed: u64) -> Self {
        grow(table, &table.distinct(), 0..table.labels().len(), seed)
    }

    /// None unless the leaves are those of one tree, from left to right.
    pub fn from_leaves(leaves: Vec<TreeLeaf>) -> Option<Self> {
        is_subtree(&leaves, 0).then_some(Self { leaves })
    }

    pub fn leaves(&self) -> &[TreeLeaf] {
        &self.leaves
    }

    pub fn leaf_of(&self, facts: &RunFacts) -> &TreeLeaf {
        self.descend(|literal| literal.holds(facts))
    }

    fn descend(&self, holds: impl Fn(&Literal) -> bool) -> &TreeLeaf {
        let (mut leaves, mut depth) = (self.leaves.as_slice(), 0);
        while let Some(question) = leaves[0].when.get(depth) {
            let (yes, no) =
                leaves.split_at(leaves.partition_point(|leaf| leaf.when[depth] == *question));
            (leaves, depth) = (if holds(question) { yes } else { no }, depth + 1);
        }
        &leaves[0]
    }
}

fn is_subtree(leaves: &[TreeLeaf], depth: usize) -> bool {
    let Some(first) = leaves.first() else { return false };
    let Some(&question) = first.when.get(depth) else { return leaves.len() == 1 };
    let asks = |leaf: &TreeLeaf, literal: Literal| leaf.when.get(depth) == Some(&literal);
    let (yes, no) = leaves.split_at(leaves.iter().take_while(|leaf| asks(leaf, question)).count());
    depth < DecisionTree::MAX_DEPTH
        && no.iter().all(|leaf| asks(leaf, question.opposite()))
        && is_subtree(yes, depth + 1)
        && is_subtree(no, depth + 1)
}

impl TreeLeaf {
    /// None when its labels disagree.
    pub fn verdict(&self) -> Option<Verdict> {
        match (self.failing, self.passing) {
            (1.., 0) => Some(Verdict::Fail),
            (0, 1..) => Some(Verdict::Pass),
            _ => None,
        }
    }

    /// The share of failing labels, drawn towards a half where there are few.
    pub fn p_fail(&self) -> f64 {
        let [failing, passing] = [self.failing, self.passing].map(f64::from);
        (failing + 0.5) / (failing + passing + 1.0)
    }
}

/// The runs at a node, as only those words of 64 rows that have any: deep nodes have few.
struct NodeRows(Vec<NodeWord>);

#[derive(Clone, Copy)]
struct NodeWord {
    index: usize,
    failing: u64,
    passing: u64,
}

struct SplitCandidate<'t> {
    fact: FactId,
    rows: &'t FixedBitSet,
    /// What splitting all the runs by it would leave.
    impurity_at_root: f64,
    rank: usize,
    tie_breaker: u64,
}

/// Learns from the given `rows` only.
fn grow(
    table: &TrainingTable,
    columns: &[(FactId, &FixedBitSet)],
    rows: impl Iterator<Item = usize>,
    seed: u64,
) -> DecisionTree {
    let root = NodeRows::of(table, rows);
    let all = root.count(|_| u64::MAX);
    let candidates: Vec<_> = (columns.iter())
        .map(|&(fact, rows)| SplitCandidate {
            fact,
            rows,
            impurity_at_root: impurity_after(all, root.count(|index| word_of(rows, index))),
            rank: FactFamily::rank(fact),
            tie_breaker: fact.shuffled(seed),
        })
        .collect();
    let mut leaves = Vec::new();
    split(&root, &candidates.iter().collect::<Vec<_>>(), Vec::new(), &mut leaves);
    DecisionTree { leaves }
}

fn split(
    node: &NodeRows,
    candidates: &[&SplitCandidate],
    when: Vec<Literal>,
    leaves: &mut Vec<TreeLeaf>,
) {
    let all = node.count(|_| u64::MAX);
    let may_split = all.failing > 0 && all.passing > 0 && when.len() < DecisionTree::MAX_DEPTH;
    let splits: Vec<_> = (candidates.iter().take_while(|_| may_split))
        .map(|&candidate| (candidate, node.count(|index| word_of(candidate.rows, index))))
        .filter(|&(_, with)| with != all && with != VerdictCounts::default())
        .collect();
    let best = splits.iter().min_by_key(|&&(candidate, with)| {
        // Among equally good splits, "it failed because this happened" tells more than "because
        // that did not", and a fact that also separates the other runs is less likely a fluke.
        (
            impurity_after(all, with).to_bits(),
            Reverse(with.failing * all.passing > all.failing * with.passing),
            candidate.impurity_at_root.to_bits(),
            candidate.rank,
            candidate.tie_breaker,
        )
    });
    let Some(&(best, _)) = best else {
        let [failing, passing] = [all.failing, all.passing].map(|count| count as u32);
        return leaves.push(TreeLeaf { when, failing, passing });
    };
    let candidates: Vec<_> = splits.into_iter().map(|(candidate, _)| candidate).collect();
    for holds in [true, false] {
        let when = when.iter().copied().chain([Literal::of(best.fact, holds)]).collect();
        split(&node.side(best.rows, holds), &candidates, when, leaves);
    }
}

#[inline]
fn word_of(rows: &FixedBitSet, index: usize) -> u64 {
    rows.as_slice().get(index).map_or(0, |&word| word as u64)
}

impl NodeRows {
    fn of(table: &TrainingTable, rows: impl Iterator<Item = usize>) -> Self {
        let indices = 0..table.labels().len().div_ceil(64);
        let mut words: Vec<_> =
            indices.map(|index| NodeWord { index, failing: 0, passing: 0 }).collect();
        for row in rows {
            let word = &mut words[row / 64];
            *match table.labels()[row] {
                Verdict::Fail => &mut word.failing,
                Verdict::Pass => &mut word.passing,
            } |= 1 << (row % 64);
        }
        Self(words)
    }

    fn count(&self, mask: impl Fn(usize) -> u64) -> VerdictCounts {
        self.0.iter().fold(VerdictCounts::default(), |sum, word| VerdictCounts {
            failing: sum.failing + (word.failing & mask(word.index)).count_ones() as usize,
            passing: sum.passing + (word.passing & mask(word.index)).count_ones() as usize,
        })
    }

    fn side(&self, rows: &FixedBitSet, holds: bool) -> Self {
        let words = self.0.iter().map(|&NodeWord { index, failing, passing }| {
            let mask = if holds { word_of(rows, index) } else { !word_of(rows, index) };
            NodeWord { index, failing: failing & mask, passing: passing & mask }
        });
        Self(words.filter(|word| word.failing | word.passing != 0).collect())
    }
}

/// Gini impurity of both sides, weighted by their sizes, up to a constant factor. It is never
/// negative, so it sorts as its bits do.
fn impurity_after(all: VerdictCounts, with: VerdictCounts) -> f64 {
    let side = |side: VerdictCounts| {
        side.failing as f64 * side.passing as f64 / side.total().max(1) as f64
    };
    side(with) + side(all.without(with))
}

/// Stratified cross-validation: each run is judged once, by a tree grown without it.
///
/// None with fewer than two labels of either kind, since some tree would then have none.
pub fn cross_validate(table: &TrainingTable, seed: u64) -> Option<ConfusionMatrix> {
    let labels = table.labels();
    let VerdictCounts { failing, passing } = VerdictCounts::of(labels.iter().copied());
    if failing.min(passing) < 2 {
        return None;
    }
    let mut order: Vec<_> = (0..labels.len()).collect();
    order.sort_by_key(|&row| (labels[row], mix(seed, row as u64)));
    let columns = table.distinct();
    let mut confusion = ConfusionMatrix::default();
    for fold in 0..FOLDS {
        let rows = |held_out: bool| {
            let turns = order.iter().enumerate();
            turns.filter(move |(turn, _)| (turn % FOLDS == fold) == held_out).map(|(_, &row)| row)
        };
        let tree = grow(table, &columns, rows(false), seed);
        for row in rows(true) {
            let leaf = tree.descend(|literal| table.has(row, literal.fact) != literal.negated);
            let said = if leaf.p_fail() >= 0.5 { Verdict::Fail } else { Verdict::Pass };
            confusion.add(labels[row], said);
        }
    }
    Some(confusion)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::FactKey;

    fn fact(family: &str, number: u64) -> FactId {
        let (family, predicate) = (family.to_owned(), number.to_string());
        FactKey { family, sites: Vec::new(), path: String::new(), predicate }.id()
    }

    /// A run that has fact `n` when bit `n` is set.
    fn facts(bits: u64) -> RunFacts {
        (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| fact("branch", bit)).collect()
    }

    fn table(rows: impl IntoIterator<Item = (RunFacts, bool)>) -> TrainingTable {
        let mut table = TrainingTable::default();
        for (facts, fails) in rows {
            table.push(&facts, if fails { Verdict::Fail } else { Verdict::Pass });
        }
        table
    }

    fn random_runs(seed: u64, count: u64) -> impl Iterator<Item = u64> {
        (0..count).map(move |row| mix(seed, row))
    }

    #[test]
    fn two_bugs_among_noise_are_found_and_judge_unseen_runs() {
        let fails = |bits: u64| bits & 0b11 == 0b11 || bits & 0b11100 == 0b01100;
        let table = table(random_runs(1, 400).map(|bits| (facts(bits), fails(bits))));
        let tree = DecisionTree::grow(&table, 0);
        for bits in random_runs(2, 200) {
            assert_eq!(tree.leaf_of(&facts(bits)).p_fail() > 0.5, fails(bits));
        }
        assert!(cross_validate(&table, 0).unwrap().mcc() > 0.95);
    }

    #[test]
    fn labels_that_nothing_explains_fit_perfectly_but_validate_badly() {
        let table = table(random_runs(1, 300).map(|bits| (facts(bits), mix(7, bits) & 3 == 0)));
        let tree = DecisionTree::grow(&table, 0);
        assert!(tree.leaves().iter().all(|leaf| leaf.failing.min(leaf.passing) == 0));
        let score = cross_validate(&table, 0).unwrap();
        assert_eq!(score.total(), 300);
        assert!(score.mcc().abs() < 0.2, "{score:?}");
    }

    #[test]
    fn a_split_that_gains_nothing_is_made_when_the_next_one_needs_it() {
        let table = table((0..4).map(|bits| (facts(bits), bits == 1 || bits == 2)));
        assert_eq!(DecisionTree::grow(&table, 0).leaves().len(), 4);
    }

    #[test]
    fn of_equal_splits_the_one_that_happened_in_the_failing_run_wins() {
        let (in_failing, in_passing) = (fact("line", 0), fact("branch", 0));
        let table = table(
            [([in_passing], false), ([in_failing], true)]
                .map(|(facts, fails)| (RunFacts::from_iter(facts), fails)),
        );
        for seed in 0..8 {
            let tree = DecisionTree::grow(&table, seed);
            assert_eq!(tree.leaves()[0].when, [Literal::of(in_failing, true)]);
        }
    }

    #[test]
    fn of_equal_splits_the_more_telling_family_wins_and_then_the_seed_decides() {
        let first_question = |family: &str, seed| {
            let rows =
                [(vec![fact(family, 0)], true), (vec![fact("branch", 1)], true), (vec![], false)];
            let table = table(rows.map(|(facts, fails)| (RunFacts::from_iter(facts), fails)));
            DecisionTree::grow(&table, seed).leaves()[0].when[0].fact
        };
        assert!((0..16).all(|seed| first_question("def-use", seed) == fact("branch", 1)));
        assert!((0..16).any(|seed| first_question("branch", seed) == fact("branch", 0)));
        assert!((0..16).any(|seed| first_question("branch", seed) == fact("branch", 1)));
    }

    #[test]
    fn one_failing_label_is_too_few_to_validate() {
        assert_eq!(cross_validate(&table((0..9).map(|bits| (facts(bits), bits == 0))), 0), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn a_grown_tree_is_whole_and_its_leaves_count_their_runs(
            rows in prop::collection::vec((0..32_u64, any::<bool>()), 1..150),
        ) {
            let tree = DecisionTree::grow(&table(rows.iter().map(|&(bits, fails)| (facts(bits), fails))), 0);
            prop_assert_eq!(DecisionTree::from_leaves(tree.leaves().to_vec()), Some(tree.clone()));
            prop_assert_eq!(DecisionTree::from_leaves(tree.leaves()[1..].to_vec()), None);
            for leaf in tree.leaves() {
                let here = rows.iter().filter(|row| tree.leaf_of(&facts(row.0)) == leaf);
                let (failing, passing): (Vec<&(u64, bool)>, Vec<_>) = here.partition(|row| row.1);
                prop_assert_eq!((failing.len() as u32, passing.len() as u32), (leaf.failing, leaf.passing));
            }
        }
    }
}
