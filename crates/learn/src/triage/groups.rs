//! Groups that a person can name: each is the runs that have one fact, and are in no earlier group.

use super::{Cluster, Lookout};
use crate::space::RowSet;
use crate::{Family, Space};

const MOST_GROUPS: usize = 100;
/// Only the most plausible candidates may mark a group.
const MARKS: usize = 2048;

impl Space {
    /// Divides `rows`. The run that would be looked at first starts a group, by a fact
    /// that is plausible, reads well and is not too common.
    pub fn groups(&self, rows: &[usize]) -> Vec<Cluster> {
        let no_crashes = vec![None; self.rows()];
        let lookout =
            Lookout { space: self, crashes: &no_crashes, passing: Vec::new(), p_fail: None };
        let (mut rest, counts) = (RowSet::of(self, rows), self.counts());
        let mut marked = Vec::new();
        for row in lookout.order(rows, rows.len()) {
            if marked.len() == MOST_GROUPS || !rest.has(row) {
                continue;
            }
            let within = self.counts_within(&rest, MARKS);
            // A fact sets a group apart only as far as the earlier groups lack it.
            let merit = |&candidate: &usize| {
                let (within, all) = (f64::from(within[candidate]), counts[candidate]);
                let (it, share) =
                    (&self.candidates[candidate], f64::from(all) / self.rows() as f64);
                it.prior
                    * Family::clarity(it.clearest.fact)
                    * share.powf(0.25)
                    * (1.0 - share).powi(10)
                    * (within / f64::from(all)).powi(2)
            };
            let marks =
                self.holding_in(row).take_while(|&it| it < MARKS).filter(|&it| within[it] > 1);
            if let Some(mark) = marks.max_by(|a, b| merit(a).total_cmp(&merit(b))) {
                marked.push((mark, rest.take(self, mark)));
            }
        }
        self.clusters(marked, rest.rows().collect())
    }

    /// From candidates with the rows that they took, and the rows that none did.
    pub(super) fn clusters(
        &self,
        marked: Vec<(usize, Vec<usize>)>,
        rest: Vec<usize>,
    ) -> Vec<Cluster> {
        let mostly_has = |group: usize, other: usize| {
            let (rows, mark) = (&marked[group].1, marked[other].0);
            2 * rows.iter().filter(|&&row| self.holds(mark, row)).count() > rows.len()
        };
        let cluster = |(index, (mark, rows)): (usize, &(usize, Vec<usize>))| Cluster {
            rows: rows.clone(),
            mark: Some(self.candidates[*mark].clearest),
            related: (0..marked.len())
                .filter(|&it| it != index && (mostly_has(index, it) || mostly_has(it, index)))
                .collect(),
        };
        let rest = Cluster { rows: rest, mark: None, related: Vec::new() };
        let clusters = marked.iter().enumerate().map(cluster).chain([rest]);
        clusters.filter(|cluster| !cluster.rows.is_empty()).collect()
    }
}
