//! Sorting runs by what they did, with few labels or none.

mod call_clusters;
mod causes;
mod dendrogram;
mod groups;
mod likeness;
mod order;
mod token_clusters;

pub use call_clusters::Clustering;
pub use dendrogram::Linkage;
pub use likeness::Sketch;
pub use order::Lookout;
pub use token_clusters::{TokenBags, TokenMark};

use crate::Literal;

/// Some runs of a space that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    pub rows: Vec<usize>,
    /// It holds in every one of them. None for those that were left over.
    pub mark: Option<Literal>,
    /// The clusters whose runs mostly have its mark, or whose mark its runs mostly have.
    pub related: Vec<usize>,
}
