//! What a diff runs beyond the user's own command: calls near its calls, and new tests on the base.

mod drivers;
mod findings;
mod new_tests;

pub use drivers::{CallDrivers, CallPace, MadeCall, NEW, OLD, store_traces, with_drivers};
pub use findings::{FoundExample, SearchFindings, SetApart, UnreachedLines};
pub use new_tests::NewTests;
pub use runsayer_record::SearchLanguage;
pub use runsayer_record::search::{
    CarvedCall, CarvedCalls, carve, code_and_tests, language_of, tracing_only,
};
