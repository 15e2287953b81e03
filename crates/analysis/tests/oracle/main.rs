//! Reading, writing and applying oracle files. Those here must open in every later release.

mod neural;
mod novelty;
mod rules;
mod scenario;
mod tree;
