//! Presents the results of jobs, as text for a terminal, as JSON and as a page.
//!
//! Every text that these functions return is safe to print: what came from a user's program has
//! been through [`escape`].

mod change;
pub mod check_fix;
pub mod demo;
pub mod diff;
pub mod doctor;
pub mod escape;
pub mod eval;
pub mod explain;
pub mod export;
pub mod gc;
pub mod import;
pub mod judge;
pub mod junit;
pub mod label;
pub mod learn;
mod markdown;
pub mod merge;
pub mod mutate;
pub mod next;
pub mod page;
pub mod record;
pub mod refine;
pub mod relations;
pub mod review;
pub mod runs;
pub mod sheets;
pub mod show;
pub mod status;
pub mod summary;
pub mod triage;
pub mod value;
pub mod words;
