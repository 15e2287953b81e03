//! Reading, writing and applying oracle files. Those here must open in every later release.

mod rules;
mod scenario;
mod tree;
