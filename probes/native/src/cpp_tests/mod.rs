//! Makes a run of each test of a C++ framework, by adding a listener to it.

mod catch2;
mod doctest;
mod google_test;
mod listener;

use std::sync::{Mutex, PoisonError};

use crate::abi::frameworks::Framework;
use crate::state;

/// The first symbol of each copy of a framework that has a listener.
static LISTENED_TO: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// # Safety
/// `symbols` is the table of the framework's symbols.
pub unsafe extern "C" fn register(
    framework: usize,
    symbols: *const usize,
    string_size: usize,
    test: usize,
    location: usize,
) {
    if state::with(|state| Some(state.splits_tests)) != Some(true) {
        return;
    }
    let framework = Framework::ALL[framework];
    // SAFETY: the table has an address for each symbol.
    let symbols = unsafe { std::slice::from_raw_parts(symbols, framework.symbols().len()) };
    let case = match framework {
        Framework::GoogleTest => None,
        Framework::Catch2 | Framework::Catch3 => catch2::registered_case(test, location),
        Framework::Doctest => doctest::case_at(test),
    };
    case.into_iter().for_each(listener::CppTestCase::register);

    let mut listened_to = LISTENED_TO.lock().unwrap_or_else(PoisonError::into_inner);
    if !listened_to.contains(&symbols[0]) {
        listened_to.push(symbols[0]);
        drop(listened_to);
        match framework {
            Framework::GoogleTest => google_test::listen(symbols, string_size),
            Framework::Catch2 | Framework::Catch3 => catch2::listen(symbols, string_size),
            Framework::Doctest => doctest::listen(symbols),
        };
    }
}
