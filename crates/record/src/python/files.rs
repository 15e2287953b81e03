//! The probe's files, embedded here and unpacked to the cache under their digest.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use runsayer_trace::Digest;

use crate::cache::{self, embedded};
use crate::error::Result;

const NATIVE: (&str, &[u8]) =
    ("startup/_runsayer/native.so", include_bytes!(concat!(env!("OUT_DIR"), "/native.so")));

const PYTHON: &[(&str, &[u8])] = &embedded!["python":
    "check_interpreter.py",
    "rewriter/__init__.py",
    "rewriter/__main__.py",
    "rewriter/expressions.py",
    "rewriter/fingerprint.py",
    "rewriter/mutation.py",
    "rewriter/placeholders.py",
    "rewriter/selection.py",
    "rewriter/sites.py",
    "rewriter/statements.py",
    "rewriter/syntax.py",
    "rewriter/variants.py",
    "startup/sitecustomize.py",
    "startup/_runsayer/__init__.py",
    "startup/_runsayer/build_tools.py",
    "startup/_runsayer/checkout.py",
    "startup/_runsayer/code_service.py",
    "startup/_runsayer/failure_messages.py",
    "startup/_runsayer/doctest_runs.py",
    "startup/_runsayer/forking.py",
    "startup/_runsayer/hypothesis_runs.py",
    "startup/_runsayer/linking.py",
    "startup/_runsayer/loading.py",
    "startup/_runsayer/main_script.py",
    "startup/_runsayer/plain_view.py",
    "startup/_runsayer/pytest_runs.py",
    "startup/_runsayer/python_path.py",
    "startup/_runsayer/quick_exit.py",
    "startup/_runsayer/self_check.py",
    "startup/_runsayer/session.py",
    "startup/_runsayer/substitution.py",
    "startup/_runsayer/unittest_runs.py",
];

pub const CALL_FILES: &[(&str, &[u8])] = &embedded!["python":
    "_runsayer_call/__init__.py",
    "_runsayer_call/arrays.py",
    "_runsayer_call/objects.py",
    "_runsayer_call/parameters.py",
    "_runsayer_call/program.py",
    "_runsayer_call/results.py",
    "_runsayer_call/type_names.py",
];

fn all() -> impl Iterator<Item = &'static (&'static str, &'static [u8])> {
    PYTHON.iter().chain([&NATIVE])
}

/// Changes whenever the probe does.
pub fn version() -> Digest {
    static VERSION: LazyLock<Digest> =
        LazyLock::new(|| Digest::of_parts(all().chain(CALL_FILES).map(|(_, content)| content)));
    *VERSION
}

pub fn unpack() -> Result<PathBuf> {
    cache::unpack(&format!("python-{}", version()), all())
}
