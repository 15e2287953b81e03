//! What a diff runs beyond the user's own command: calls near its calls, and new tests on the base.

mod drivers;
mod findings;
mod input_drivers;
mod input_tests;
mod new_tests;
mod open_inputs;

pub use drivers::{CallDrivers, CallPace, MadeCall, NEW, OLD, store_traces, with_drivers};
pub use findings::{FoundExample, InputExample, SearchFindings, SetApart, UnreachedLines};
pub use input_drivers::{InputDrivers, InputProgram, with_input_drivers};
pub use input_tests::{InputTest, InputTests, TestedProgram};
pub use new_tests::NewTests;
pub use open_inputs::{adopt_open_input, keep_open_inputs};
pub use runsayer_record::search::{
    CarvedCall, CarvedCalls, carve, code_and_tests, language_of, tracing_only,
};
pub use runsayer_record::{NamedModules, SearchLanguage};
