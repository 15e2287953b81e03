//! Presents the results of jobs: as text for a terminal, as `runsayer_api`'s documents and as a page.
//!
//! Every text that these functions return is safe to print: what came from a user's program has
//! been through [`escape`]. A parameter named `tool` is how the user calls runsayer on this store.

mod calls;
mod change;
pub mod check_fix;
mod conditions;
pub mod diff;
pub mod escape;
pub mod eval;
mod excerpt;
pub mod explain;
pub mod export;
pub mod judge;
pub mod labels;
pub mod learn;
pub mod mutate;
mod noise;
mod notation;
pub mod page;
mod question;
pub mod refine;
pub mod review;
mod row_changes;
pub mod runs;
mod search;
mod search_inputs;
mod sections;
pub mod setup;
pub mod show;
pub mod store;
pub mod summary;
mod table;
pub mod text_diff;
pub mod triage;
pub mod value;
pub mod words;
