//! Tests of the binary, with real interpreters. One target, since each one is linked separately.

mod configuration;
mod demo;
mod facts;
mod judge;
mod label_by_program;
mod label_from_file;
mod label_one;
mod learn;
mod manual;
mod record;
mod recorded_program;
mod show;
mod stopping;
mod support;
