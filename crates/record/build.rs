//! Compiles the probes that are libraries, and writes the JVM agent's constants; all are embedded.
//! Stable cargo cannot depend on a `cdylib`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs};

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    fs::write(out.join("Wire.java"), runsayer_wire::java::source()).expect("OUT_DIR is writable");

    println!("cargo::rerun-if-changed=../llvm/src/abi.rs\ncargo::rerun-if-changed=../llvm/src/abi");
    let wire = out.join("libwire.rlib");
    wait(compile("../wire/src", "runsayer_wire", &wire, &["--crate-type=rlib"]));
    let uses_wire = format!("--extern=runsayer_wire={}", wire.display());
    let library = ["--crate-type=cdylib", "-Clto", &uses_wire];
    // The native probe must call its own `memcpy`, and not a sanitizer's.
    let symbolic = [&library[..], &["-Clink-arg=-Wl,-Bsymbolic"]].concat();
    let compilers = [
        compile("../../probes/python/native/src", "native", &out.join("native.so"), &library),
        compile("../../probes/native/src", "runtime", &out.join("runtime.so"), &symbolic),
    ];
    compilers.into_iter().for_each(wait);
}

fn variable(name: &str) -> std::ffi::OsString {
    env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"))
}

fn compile(source: &str, name: &str, output: &Path, options: &[&str]) -> Child {
    println!("cargo::rerun-if-changed={source}");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["--edition=2024", "--crate-name", name]).args(options);
    rustc.args(["-Copt-level=3", "-Cpanic=abort", "-Ccodegen-units=1", "-Cstrip=debuginfo"]);
    rustc.arg("--target").arg(variable("TARGET")).arg("-o").arg(output);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.arg(Path::new(source).join("lib.rs")).spawn().expect("rustc starts")
}

fn wait(mut rustc: Child) {
    assert!(rustc.wait().is_ok_and(|status| status.success()), "a probe did not compile");
}
