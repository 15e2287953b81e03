//! The jobs that runsayer does, as a library. Each returns its result as data and prints nothing.

pub mod approve;
pub mod build;
pub mod check_fix;
pub mod demo;
pub mod diff;
pub mod doctor;
pub mod eval;
pub mod explain;
pub mod export;
pub mod gc;
pub mod import;
pub mod judge;
pub mod label;
pub mod learn;
pub mod merge;
pub mod mutate;
pub mod next;
pub mod refine;
pub mod report;
pub mod review;
pub mod status;
pub mod triage;
