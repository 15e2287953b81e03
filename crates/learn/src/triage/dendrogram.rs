//! Agglomerative clustering.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Single,
    Average,
    Complete,
}

pub(super) struct Dendrogram {
    merges: kodama::Dendrogram<f32>,
    /// The library counts none where there is one.
    runs: usize,
}

impl Dendrogram {
    /// `distances` are of each run to each later one.
    pub fn new(mut distances: Vec<f32>, runs: usize, linkage: Linkage) -> Self {
        let method = match linkage {
            Linkage::Single => kodama::Method::Single,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
        };
        Self { merges: kodama::linkage(&mut distances, runs, method), runs }
    }

    /// `count` clusters, the smallest first. Runs at no distance always stay together.
    pub fn cut(&self, count: usize) -> Vec<Vec<usize>> {
        let runs = self.runs;
        let mut clusters: Vec<_> = (0..runs).map(|run| vec![run]).collect();
        for (done, step) in self.merges.steps().iter().enumerate() {
            if runs - done <= count && step.dissimilarity > 0.0 {
                break;
            }
            let mut parts =
                [step.cluster1, step.cluster2].map(|it| std::mem::take(&mut clusters[it]));
            parts.sort_by_key(Vec::len);
            let [smaller, mut larger] = parts;
            larger.extend(smaller);
            clusters.push(larger);
        }
        clusters.retain(|cluster| !cluster.is_empty());
        clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
        clusters.sort_by_key(|cluster| (cluster.len(), cluster[0]));
        clusters
    }
}
