//! The probe inside a recorded CPython process, for 3.9 and later from one build.
//!
//! Rewritten code holds [`site`] objects among its constants and applies operators to them. They
//! count into shared memory, and write a sample of what they see to its ring.

mod api;
#[path = "../../../shared/fork_server.rs"]
mod fork_server;
mod frames;
mod glance;
mod intercept;
mod interpreter;
mod main_script;
mod module;
mod object;
mod observe;
mod plain_view;
mod read;
mod read_library;
mod running_test;
#[path = "../../../shared/segment.rs"]
mod segment;
mod site;
mod state;

#[allow(dead_code, reason = "the recorder's half of the format is unused here")]
#[path = "../../../../crates/trace/src/wire/format.rs"]
mod wire;
