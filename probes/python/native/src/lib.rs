//! The probe inside a recorded CPython process, for 3.9 and later from one build.
//!
//! Rewritten code holds [`site`] objects among its constants and applies operators to them. They
//! count into shared memory, and write a sample of what they see to its ring.

mod api;
mod calls;
mod frames;
mod intercept;
mod interpreter;
mod journal;
mod main_script;
mod module;
mod object;
mod open_calls;
mod plain_view;
mod printing;
mod probe;
mod running_test;
mod site;
mod state;
mod summary;
mod tables;
mod values;
mod whole_values;
