//! Tests of the binary, with real interpreters. One target, since each one is linked separately.

mod asking;
mod black_box;
mod configuration;
mod demo;
mod eval;
mod facts;
mod hints;
mod import;
mod judge;
mod label_by_program;
mod label_from_file;
mod label_one;
mod learn;
mod manual;
mod novelty;
mod parcels;
mod pseudo_terminal;
mod record;
mod recorded_program;
mod review;
mod rules;
mod show;
mod stopping;
mod support;
mod triage;
mod vocabulary;
