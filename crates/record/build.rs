//! Prepares what is embedded: it lists the probes' source files, writes the JVM agent's constants,
//! and compiles the probes that are libraries. Stable cargo cannot depend on a `cdylib`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs};

use walkdir::WalkDir;

/// The name of each list of files, the folder in `probes` that its paths start from, and the files
/// and folders there that it holds.
const LISTS: [(&str, &str, &[&str]); 5] = [
    ("PYTHON_PROBE", "python", &["check_interpreter.py", "rewriter", "startup"]),
    ("PYTHON_CALL", "python", &["_runsayer_call"]),
    ("JVM_AGENT", "jvm", &["agent", "rerun-tests.gradle", "stubs"]),
    ("JVM_CALL", "jvm/call/runsayer/call", &["."]),
    ("GRADLE_RESOLVER", "jvm", &["resolve.gradle"]),
];

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    fs::write(out.join("Wire.java"), runsayer_wire::java::source()).expect("OUT_DIR is writable");
    let lists = LISTS.map(list_of_files).concat();
    fs::write(out.join("lists.rs"), lists).expect("OUT_DIR is writable");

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

/// A constant with the path and content of each source file.
fn list_of_files((name, folder, parts): (&str, &str, &[&str])) -> String {
    let folder = Path::new("../../probes").join(folder);
    let mut entries = String::new();
    for part in parts.iter().map(|part| folder.join(part)) {
        println!("cargo::rerun-if-changed={}", part.display());
        for entry in WalkDir::new(part).sort_by_file_name() {
            let file = entry.expect("the probes can be read").into_path();
            let extension = file.extension().unwrap_or_default();
            if file.is_file() && ["py", "java", "gradle"].iter().any(|known| extension == *known) {
                let path = file.strip_prefix(&folder).expect("it was found there");
                let file = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?})"#);
                entries += &format!("({path:?}, include_bytes!({file})),\n");
            }
        }
    }
    format!("pub const {name}: &[(&str, &[u8])] = &[\n{entries}];\n")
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
