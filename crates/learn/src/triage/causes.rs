//! Failing runs, split by what their bugs are likely to be.

use super::Cluster;
use crate::Space;
use crate::space::RowSet;

/// The powers to which a fact's precision is raised, in the covers that are tried. One broad fact
/// may hide two bugs, and many narrow ones may split one.
const STRICTNESS: [f64; 3] = [1.0, 2.0, 4.0];
/// Each further cause must explain this much more.
const COST_OF_A_CAUSE: f64 = 1.2;

/// Candidates that between them hold in most failing runs.
struct Cover {
    /// Each with the runs that no earlier one took.
    marked: Vec<(usize, Vec<usize>)>,
    rest: RowSet,
    /// How much shorter the list of failing runs is to tell with them, in nats.
    saving: f64,
}

impl Space {
    /// By the facts that tell `failing` from the `others`. The clusters have only the listed rows.
    pub fn causes(
        &self,
        failing: &[usize],
        others: &[usize],
        is_listed: impl Fn(&usize) -> bool,
    ) -> Vec<Cluster> {
        let innocent = self.counts_within(&RowSet::of(self, others), usize::MAX);
        let base = failing.len() as f64 / (failing.len() + others.len()) as f64;
        let covers = STRICTNESS.map(|strictness| self.cover(failing, &innocent, base, strictness));
        let merit = |it: &Cover| it.saving / COST_OF_A_CAUSE.powi(it.marked.len() as i32);
        let best = covers.into_iter().min_by(|a, b| merit(b).total_cmp(&merit(a)));
        let Cover { mut marked, rest, .. } = best.expect("some are tried");
        marked.iter_mut().for_each(|(_, rows)| rows.retain(&is_listed));
        marked.retain(|(_, rows)| !rows.is_empty());
        self.clusters(marked, rest.rows().filter(is_listed).collect())
    }

    /// `innocent` has, by candidate, how many other runs it holds in. `base` is the rate of failure.
    fn cover(&self, failing: &[usize], innocent: &[u32], base: f64, strictness: f64) -> Cover {
        let mut cover = Cover { marked: Vec::new(), rest: RowSet::of(self, failing), saving: 0.0 };
        loop {
            let guilty = self.counts_within(&cover.rest, usize::MAX);
            let saving = |candidate: usize, strictness: f64| {
                let caught = f64::from(guilty[candidate]);
                let precision = caught / (caught + f64::from(innocent[candidate]));
                caught * (precision.powf(strictness) / base).ln()
                    + self.candidates[candidate].prior.ln()
            };
            let savings = (0..guilty.len())
                .filter(|&it| guilty[it] > 0)
                .map(|it| (saving(it, strictness), it));
            let Some((0.0.., mark)) = savings.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return cover;
            };
            cover.saving += saving(mark, 1.0);
            cover.marked.push((mark, cover.rest.take(self, mark)));
        }
    }
}
