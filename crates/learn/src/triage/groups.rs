//! Sequential covering into groups that a person can name: each is the runs that have one fact, and
//! are in no earlier group.

use fixedbitset::FixedBitSet;

use super::order::TriageContext;
use super::preference::RunPreference;
use crate::{CandidateSpace, FactFamily, Literal};

const MOST_GROUPS: usize = 100;
/// Only the most plausible candidates may mark a group.
const MOST_MARKS: usize = 2048;
/// The powers to which a fact's precision is raised, in the covers that are tried. One broad fact
/// may hide two bugs, and many narrow ones may split one.
const STRICTNESS: [f64; 3] = [1.0, 2.0, 4.0];
/// Each further cause must explain this much more.
const COST_OF_A_CAUSE: f64 = 1.2;

/// Some runs of a space that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct RunCluster {
    pub rows: Vec<usize>,
    /// It holds in every one of them. None for those that were left over.
    pub mark: Option<Literal>,
    /// The clusters whose runs mostly have its mark, or whose mark its runs mostly have.
    pub related: Vec<usize>,
}

/// Candidates that between them hold in most failing runs.
struct CauseCover {
    /// Each with the runs that no earlier one took.
    marked: Vec<(usize, Vec<usize>)>,
    rest: FixedBitSet,
    /// By how much they shorten the description length of the failing runs, in nats.
    saving: f64,
}

impl CandidateSpace {
    /// Divides `rows` with no labels. The run that would be looked at first starts a group, by a fact
    /// that is plausible, reads well and is not too common.
    pub fn groups(&self, rows: &[usize]) -> Vec<RunCluster> {
        let no_crashes = vec![None; self.rows()];
        let triage = TriageContext {
            space: self,
            crashes: &no_crashes,
            passing: Vec::new(),
            p_fail: None,
            preference: &RunPreference::default(),
        };
        let (mut rest, counts) = (self.row_set(rows.iter().copied()), self.counts());
        let mut marked = Vec::new();
        for row in triage.order(rows, rows.len()) {
            if marked.len() == MOST_GROUPS || !rest.contains(row) {
                continue;
            }
            let within = self.counts_within(&rest, MOST_MARKS);
            // A fact sets a group apart only as far as the earlier groups lack it.
            let merit = |&candidate: &usize| {
                let (within, all) = (f64::from(within[candidate]), counts[candidate]);
                let (chosen, share) =
                    (&self.candidates[candidate], f64::from(all) / self.rows() as f64);
                chosen.prior
                    * FactFamily::readability(chosen.most_readable.fact)
                    * share.powf(0.25)
                    * (1.0 - share).powi(10)
                    * (within / f64::from(all)).powi(2)
            };
            let marks = self.holding_in(row).take_while(|&mark| mark < MOST_MARKS);
            let marks = marks.filter(|&mark| within[mark] > 1);
            if let Some(mark) = marks.max_by(|a, b| merit(a).total_cmp(&merit(b))) {
                marked.push((mark, self.take_rows(&mut rest, mark)));
            }
        }
        self.clusters(marked, rest.ones().collect())
    }

    /// From candidates with the rows that they took, and the rows that none did.
    fn clusters(&self, marked: Vec<(usize, Vec<usize>)>, rest: Vec<usize>) -> Vec<RunCluster> {
        let mostly_has = |group: usize, other: usize| {
            let (rows, mark) = (&marked[group].1, marked[other].0);
            2 * rows.iter().filter(|&&row| self.holds(mark, row)).count() > rows.len()
        };
        let are_related = |a: usize, b: usize| a != b && (mostly_has(a, b) || mostly_has(b, a));
        let cluster = |(index, (mark, rows)): (usize, &(usize, Vec<usize>))| RunCluster {
            rows: rows.clone(),
            mark: Some(self.candidates[*mark].most_readable),
            related: (0..marked.len()).filter(|&other| are_related(index, other)).collect(),
        };
        let rest = RunCluster { rows: rest, mark: None, related: Vec::new() };
        let clusters = marked.iter().enumerate().map(cluster).chain([rest]);
        clusters.filter(|cluster| !cluster.rows.is_empty()).collect()
    }

    /// Splits the `failing` runs by their likely bugs: the facts that tell them from the `others`.
    /// The clusters have only the listed rows.
    pub fn causes(
        &self,
        failing: &[usize],
        others: &[usize],
        is_listed: impl Fn(&usize) -> bool,
    ) -> Vec<RunCluster> {
        let in_others = self.counts_within(&self.row_set(others.iter().copied()), usize::MAX);
        let base = failing.len() as f64 / (failing.len() + others.len()) as f64;
        let covers = STRICTNESS.map(|strictness| self.cover(failing, &in_others, base, strictness));
        let merit =
            |cover: &CauseCover| cover.saving / COST_OF_A_CAUSE.powi(cover.marked.len() as i32);
        let best = covers.into_iter().min_by(|a, b| merit(b).total_cmp(&merit(a)));
        let CauseCover { mut marked, rest, .. } = best.expect("some are tried");
        marked.iter_mut().for_each(|(_, rows)| rows.retain(&is_listed));
        marked.retain(|(_, rows)| !rows.is_empty());
        self.clusters(marked, rest.ones().filter(is_listed).collect())
    }

    /// `in_others` has, by candidate, how many other runs it holds in. `base` is the rate of failure.
    fn cover(
        &self,
        failing: &[usize],
        in_others: &[u32],
        base: f64,
        strictness: f64,
    ) -> CauseCover {
        let rest = self.row_set(failing.iter().copied());
        let mut cover = CauseCover { marked: Vec::new(), rest, saving: 0.0 };
        loop {
            let in_failing = self.counts_within(&cover.rest, usize::MAX);
            let saving = |candidate: usize, strictness: f64| {
                let caught = f64::from(in_failing[candidate]);
                let precision = caught / (caught + f64::from(in_others[candidate]));
                caught * (precision.powf(strictness) / base).ln()
                    + self.candidates[candidate].prior.ln()
            };
            let savings = (0..in_failing.len())
                .filter(|&candidate| in_failing[candidate] > 0)
                .map(|candidate| (saving(candidate, strictness), candidate));
            let Some((0.0.., mark)) = savings.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return cover;
            };
            cover.saving += saving(mark, 1.0);
            cover.marked.push((mark, self.take_rows(&mut cover.rest, mark)));
        }
    }
}
