//! Starts and supervises programs, and folds their events into runs.
//!
//! `language` says what is needed of a language, and `languages` lists them. Only that list and each
//! language's own folder know one.

mod access_control;
mod build_check;
mod cache;
mod code_registry;
mod command;
mod confinement;
mod corpus;
mod dependencies;
mod emitter;
mod error;
mod events;
mod failure;
mod fork_server;
mod function_filter;
pub mod http;
mod input_copies;
mod invocation;
mod json_child;
mod jvm;
mod language;
mod languages;
mod monitor;
mod native;
mod parameters;
mod parts;
mod paths;
mod probes;
mod process;
mod python;
mod recorded;
mod recorder;
mod replay;
mod rows;
mod scratch;
pub mod search;
mod setup;
mod socket_server;
mod sources;
pub mod suggest;
mod test_runs;
mod toolchains;
mod untraced;
mod worker;
mod worker_pool;

pub use build_check::BuildCheck;
pub use cache::{CHECKOUTS, folder as cache_folder};
pub use command::record_command;
pub use corpus::{RecordBatch, record_cases, record_on_demand, record_unchecked};
pub use dependencies::{fingerprint, is_system_file, is_unchanged};
pub use error::Error;
pub use failure::FailureMessage;
pub use function_filter::{BadPattern, FunctionFilter, FunctionName, Pattern};
pub use invocation::placeholders;
pub use json_child::{JsonChild, NoAnswer};
pub use jvm::archive::Archives;
pub use jvm::call::java_command;
pub use jvm::search::{package_of_test, quoted as java_literal};
pub use language::{
    CheckoutRedirect, CodeVariable, CompiledSource, DriverRequest, InstalledPackage, ModuleSystem,
    NamedModules, SearchLanguage,
};
pub use languages::{
    code_variable, installed_packages, is_installed, is_module, module_systems, source_in,
    toolchains, without_module_extension,
};
pub use native::build;
pub use parameters::{CallParameter, ParameterKind, parameters_for_columns};
pub use parts::outermost_function;
pub use paths::has_extension;
pub use process::Watchdog;
pub use python::{python_command, python_literal};
pub use recorded::{CodeFile, PartsSummary, Recorded, RecorderWarning, SourceFailure};
pub use rows::{CsvLayout, RowId, RowOptions, TABLE_LIMIT};
pub use runsayer_wire::limits::MOST_PARTS;
pub use setup::{
    CallRequest, CallTarget, Case, ColumnType, Confinement, Environment, FunctionCall,
    MutationMode, Program, RecordingSetup,
};
pub use toolchains::ToolchainStatus;
pub use untraced::{UntracedRun, UntracedRunner};
