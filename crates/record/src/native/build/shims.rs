//! Scripts that stand in for compilers. A build remembers their paths, so they stay in the cache.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use runsayer_trace::Digest;

use crate::cache;
use crate::error::{During, Result};

const PREFIX: &str = "runsayer-compilers-";
/// Many a Makefile names its compiler outright, and has warnings that only gcc knows.
const COMPILERS: [(&str, &str); 6] = [
    ("cc", "cc"),
    ("gcc", "cc -Wno-unknown-warning-option"),
    ("clang", "cc"),
    ("c++", "c++"),
    ("g++", "c++ -Wno-unknown-warning-option"),
    ("clang++", "c++"),
];
pub const RUSTC: &str = "rust/rustc";
/// rustc tells a linker's options from its name.
pub const RUST_LINKER: &str = "rust/cc";

/// The folder of the scripts that call this `runsayer`.
pub fn compilers(runsayer: &Path) -> Result<PathBuf> {
    let path = runsayer.as_os_str().as_bytes();
    let folder = cache::folder()?.join(format!("{PREFIX}{}", Digest::of(path)));
    let quoted = path.split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&b"'\\''"[..]);
    for (name, command) in
        COMPILERS.into_iter().chain([(RUSTC, "rustc"), (RUST_LINKER, "rustc-link")])
    {
        let script = folder.join(name);
        cache::keep(
            &script,
            &[b"#!/bin/sh\nexec '", &quoted[..], b"' ", command.as_bytes(), b" \"$@\"\n"].concat(),
        )?;
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).during("write a script")?;
    }
    Ok(folder)
}

/// Where the real compilers are looked for.
pub fn path_without_them() -> Vec<PathBuf> {
    let is_ours = |folder: &PathBuf| {
        folder.file_name().is_some_and(|it| it.as_bytes().starts_with(PREFIX.as_bytes()))
    };
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|it| !is_ours(it)).collect()
}
