//! Compiles the probes that are libraries, which are embedded. Stable cargo cannot depend on a `cdylib`.

use std::env;
use std::path::Path;
use std::process::{Child, Command};

fn main() {
    let (wire, abi) = ("../trace/src/wire/format.rs", "../llvm/src/abi.rs");
    for shared in ["../../probes/shared", wire, abi, "../llvm/src/abi"] {
        println!("cargo::rerun-if-changed={shared}");
    }
    let compilers = [
        compile("../../probes/python/native/src", "native", &[]),
        // It must call its own `memcpy`, and not a sanitizer's.
        compile("../../probes/native/src", "runtime", &["-Clink-arg=-Wl,-Bsymbolic"]),
    ];
    for mut rustc in compilers {
        assert!(rustc.wait().is_ok_and(|status| status.success()), "a probe did not compile");
    }
}

fn compile(source: &str, name: &str, options: &[&str]) -> Child {
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    println!("cargo::rerun-if-changed={source}");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "--crate-name", name]).args(options);
    rustc.args(["-Copt-level=3", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1"]);
    rustc.arg("-Cstrip=debuginfo").arg("--target").arg(variable("TARGET"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.arg("-o").arg(Path::new(&variable("OUT_DIR")).join(format!("{name}.so")));
    rustc.arg(Path::new(source).join("lib.rs")).spawn().expect("rustc starts")
}
