//! Tests of the binary, with real interpreters. One target, since each one is linked separately.

mod asking;
mod configuration;
mod demo;
mod eval;
mod facts;
mod hints;
mod judge;
mod label_by_program;
mod label_from_file;
mod label_one;
mod learn;
mod manual;
mod parcels;
mod record;
mod recorded_program;
mod rules;
mod show;
mod stopping;
mod support;
mod vocabulary;
