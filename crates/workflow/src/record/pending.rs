//! Stands in for the recorder's entry points until it has them; its own shadow these.
#![allow(dead_code)]

use std::sync::atomic::AtomicBool;

use runsayer_record::{Case, Error, Recorded, Setup};
use runsayer_trace::Digest;

type Sink<'s> = &'s mut dyn FnMut(Recorded);

fn missing<T>() -> Result<T, Error> {
    Err(Error::NothingTraced { cause: "this build has no recorder".into() })
}

pub fn record_command(_: &Setup, _: &AtomicBool, _: Sink) -> Result<(), Error> {
    missing()
}

pub fn record_cases(
    _: &Setup,
    _: &mut (dyn Iterator<Item = Case> + Send),
    _: &AtomicBool,
    _: Sink,
) -> Result<(), Error> {
    missing()
}

pub fn fingerprint(_: &Setup) -> Result<Digest, Error> {
    missing()
}

pub fn run_untraced(
    _: &runsayer_record::Program,
    _: &std::path::Path,
    _: &Case,
    _: Option<std::time::Duration>,
    _: &AtomicBool,
) -> Result<(runsayer_trace::Behaviour, runsayer_trace::Output), Error> {
    missing()
}
