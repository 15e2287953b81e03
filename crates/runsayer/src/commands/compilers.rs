//! `runsayer cc` and `runsayer c++`, and what a build calls in the place of its tools.

use std::ffi::OsString;

use anyhow::Result;
use runsayer_job::{Error, Observer, Warning};
use runsayer_workflow::build::{self, CDialect};

use crate::{Context, Status};

#[derive(clap::Args)]
pub struct Words {
    /// As for clang
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    words: Vec<OsString>,
    /// It takes the place of the global option, so that `-v` and `--verbose` reach the compiler.
    #[arg(long = "runsayer-verbose", hide = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(clap::Subcommand)]
pub enum Compiler {
    /// Compile C as clang does, so that it can be recorded
    #[command(after_help = "\
Examples:
  runsayer cc -O2 -o shop shop.c cart.c
  make CC='runsayer cc'

It needs clang 14 or later; RUNSAYER_CLANG chooses one.")]
    Cc(Words),
    /// Compile C++ as clang++ does, so that it can be recorded
    #[command(
        name = "c++",
        after_help = "\
Examples:
  runsayer c++ -std=c++17 -o cart_test cart.cc cart_test.cc -lgtest -lgtest_main
  make CXX='runsayer c++'

It needs clang 14 or later; RUNSAYER_CLANG chooses one."
    )]
    Cpp(Words),
    #[command(hide = true)]
    Rustc(Words),
    #[command(hide = true)]
    RustcLink(Words),
    #[command(hide = true)]
    StandIn(Words),
}

impl Compiler {
    pub fn run(self, context: &Context) -> Result<Status> {
        let warn = &mut |warning| context.terminal.warn(&Warning::Recorder(warning));
        let ending = match self {
            Self::Cc(it) => build::compile(CDialect::C, &it.words, warn),
            Self::Cpp(it) => build::compile(CDialect::Cpp, &it.words, warn),
            Self::Rustc(it) => build::wrap_rustc(&it.words, warn),
            Self::StandIn(given) => build::stand_in(&given.words, warn),
            Self::RustcLink(it) => build::link_for_rustc(&it.words, warn),
        };
        Ok(Status::of(ending.map_err(Error::from)?))
    }
}
