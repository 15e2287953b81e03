//! What the page shows, of a store, of a diff, or of a sitting that is under way.

mod atlas;

mod confidence;
mod evidence;
mod of_diff;
mod of_sitting;
mod of_store;
mod plots;
mod sources;
mod warnings;

pub use atlas::{Atlas, Glimpse};

pub use confidence::Confidence;
pub use evidence::Evidence;
pub use of_diff::DiffView;
pub use of_sitting::{Outlook, Prospect};
pub use of_store::StoreView;
pub use plots::Plot;
pub use sources::SourceFile;
pub use warnings::WarningLog;
