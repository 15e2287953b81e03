//! Compiles the native Python probe, which is embedded. Stable cargo cannot depend on a `cdylib`.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    let source = "../../probes/python/native/src";
    println!("cargo::rerun-if-changed={source}");
    println!("cargo::rerun-if-changed=../trace/src/wire/format.rs");

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "--crate-name=native"]);
    rustc.args(["-Copt-level=3", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1"]);
    rustc.arg("-Cstrip=debuginfo").arg("--target").arg(variable("TARGET"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.arg("-o").arg(Path::new(&variable("OUT_DIR")).join("native.so"));
    let status = rustc.arg(Path::new(source).join("lib.rs")).status().expect("rustc starts");
    assert!(status.success(), "the Python probe did not compile");
}
