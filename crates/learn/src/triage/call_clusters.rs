//! The baseline of Tsimpourlas et al.: cluster runs by the functions that they called, and call
//! those in small clusters failing.

use rayon::prelude::*;

use super::dendrogram::{Dendrogram, Linkage};

/// The numbers of clusters that they tried, as shares of the runs.
const SHARES: [f64; 5] = [0.01, 0.05, 0.1, 0.2, 0.25];

/// One setting, and what comes of it.
pub struct Clustering {
    pub linkage: Linkage,
    pub share: f64,
    /// By run: whether its cluster is smaller than the mean.
    pub is_odd: Vec<bool>,
}

impl Clustering {
    /// Each run has how often it called each function, whose numbers start at 0.
    pub fn all_of(runs: &[Vec<(usize, f64)>]) -> Vec<Self> {
        let distances = distances(runs);
        let with = |linkage| {
            let dendrogram = Dendrogram::new(distances.clone(), runs.len(), linkage);
            SHARES.map(|share| {
                let clusters = dendrogram.cut(((share * runs.len() as f64) as usize).max(2));
                let mut is_odd = vec![false; runs.len()];
                let small = clusters.iter().filter(|it| it.len() * clusters.len() < runs.len());
                small.flatten().for_each(|&run| is_odd[run] = true);
                Self { linkage, share, is_odd }
            })
        };
        [Linkage::Single, Linkage::Average, Linkage::Complete].into_iter().flat_map(with).collect()
    }
}

/// Euclidean.
fn distances(runs: &[Vec<(usize, f64)>]) -> Vec<f32> {
    let width = runs.iter().flatten().map(|it| it.0 + 1).max().unwrap_or(0);
    let from = |(at, own): (usize, &Vec<(usize, f64)>)| {
        let mut counts = vec![0.0; width];
        own.iter().for_each(|&(function, count)| counts[function] = count);
        let square: f64 = own.iter().map(|it| it.1 * it.1).sum();
        runs[at + 1..].iter().map(move |other| {
            let rest: f64 =
                other.iter().map(|&(it, count)| count * (count - 2.0 * counts[it])).sum();
            (square + rest).max(0.0).sqrt() as f32
        })
    };
    runs.par_iter().enumerate().flat_map_iter(from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_run_that_calls_something_else_is_odd_under_every_setting() {
        let mut runs = vec![vec![(0, 3.0)]; 7];
        runs.push(vec![(1, 4.0)]);
        assert_eq!(distances(&runs[6..]), [5.0]);
        for clustering in Clustering::all_of(&runs) {
            assert_eq!(clustering.is_odd.iter().position(|&it| it), Some(7));
        }
    }
}
