//! What every failing run has, at many sites. These outlive an edit that takes away the rules' own.

use runsayer_trace::Verdict;

use super::Posterior;
use crate::Literal;
use crate::space::RowSet;

const MOST: usize = 16;
/// For the mean chance of failure among the runs that lack a precondition.
const MOST_RISK: f64 = 0.04;

impl Posterior<'_> {
    /// The one that clears most runs, and is least likely a coincidence, comes first.
    pub fn preconditions(&self) -> Vec<Literal> {
        let (space, mut chances) = (self.space, self.p_fail().to_vec());
        for label in &self.labels {
            chances[label.row] = f64::from(label.verdict == Verdict::Fail);
        }
        let failing: Vec<_> = (0..space.rows()).filter(|&row| chances[row] >= 0.5).collect();
        let within = space.counts_within(&RowSet::of(space, &failing), usize::MAX);
        let merit = |(index, covered): (usize, u32)| {
            let rarity = (space.rows() as f64 / f64::from(covered)).ln();
            let merit = failing.len() as f64 * rarity + space.candidates[index].prior.ln();
            (within[index] as usize == failing.len() && merit > 0.0).then_some((merit, index))
        };
        let mut ranked: Vec<_> = space.counts().into_iter().enumerate().filter_map(merit).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_safe = |&index: &usize| {
            let cleared = (0..space.rows()).filter(|&row| !space.holds(index, row));
            cleared.map(|row| chances[row] - MOST_RISK).sum::<f64>() <= 0.0
        };
        let safe = ranked.into_iter().map(|it| it.1).filter(is_safe);
        let mut sites = Vec::new();
        let on_a_new_site = |(site, literal)| {
            let is_new = !sites.contains(&site);
            sites.push(site);
            is_new.then_some(literal)
        };
        let literals = safe.flat_map(|index| space.candidates[index].by_site).flatten();
        literals.filter_map(on_a_new_site).take(MOST).collect()
    }
}
