//! The options that `diff` and `check-fix` share, on what counts as a difference.

use runsayer_execute::noise::NoiseOptions;
use runsayer_execute::structure::StructureOptions;

#[derive(clap::Args)]
pub struct NoiseArgs {
    /// Ignore the order of items in JSON lists and XML, of a table's rows, and of lines
    #[arg(long)]
    unordered: bool,
    /// Compare JSON, CSV and XML as text, so that their layout and the order of keys count
    #[arg(long)]
    strict_layout: bool,
    /// Do not repeat the runs that differ, and so take noise for a change
    #[arg(long)]
    no_recheck: bool,
}

impl NoiseArgs {
    pub fn options(&self) -> NoiseOptions {
        let structure =
            StructureOptions { is_unordered: self.unordered, is_layout_strict: self.strict_layout };
        NoiseOptions { structure, never_repeats: self.no_recheck }
    }
}
