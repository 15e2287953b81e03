//! Failing runs, split by what their bugs are likely to be.

use super::Cluster;
use crate::Space;
use crate::space::RowSet;

impl Space {
    /// Takes the fact that best tells `failing` from the `others`, then the best for those left.
    /// The clusters have only the listed rows.
    pub fn causes(
        &self,
        failing: &[usize],
        others: &[usize],
        is_listed: impl Fn(&usize) -> bool,
    ) -> Vec<Cluster> {
        let all = self.candidates.len();
        let mut rest = RowSet::of(self, failing);
        let innocent = self.counts_within(&RowSet::of(self, others), all);
        let mut marked = Vec::new();
        loop {
            let (guilty, left) = (self.counts_within(&rest, all), rest.rows().count() as f64);
            let base = left / (left + others.len() as f64);
            // How much shorter the list of failing runs is to tell with this fact, in nats.
            let saving = |candidate: usize| {
                let caught = f64::from(guilty[candidate]);
                let precision = caught / (caught + f64::from(innocent[candidate]));
                caught * (precision / base).ln() + self.candidates[candidate].prior.ln()
            };
            let savings = (0..all).filter(|&it| guilty[it] > 0).map(|it| (saving(it), it));
            match savings.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((0.0.., mark)) => marked.push((mark, rest.take(self, mark))),
                _ => break,
            }
        }
        marked.iter_mut().for_each(|(_, rows)| rows.retain(&is_listed));
        marked.retain(|(_, rows)| !rows.is_empty());
        self.clusters(marked, rest.rows().filter(is_listed).collect())
    }
}
