//! A C or C++ compiler: clang makes IR of each source file, that gets probes, and clang does the rest.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use runsayer_llvm::{Options, instrument};

use super::arguments::{Argument, Arguments};
use super::{cannot_start, shims, status};
use crate::error::{During, Error, Result};
use crate::recorded::Warning;

const VARIABLE: &str = "RUNSAYER_CLANG";
/// Names a file that shows a build that something was compiled.
pub const WITNESS_VARIABLE: &str = "RUNSAYER_COMPILED";
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=30;
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/"];
const COMPILER_FOLDERS: [&str; 3] = ["/include/c++/", "/lib/clang/", "/sysroot/"];
const TO_IR: [&str; 8] = [
    "-g",
    "-fstandalone-debug",
    "-fno-lto",
    "-S",
    "-emit-llvm",
    "-Xclang",
    "-disable-llvm-passes",
    "-Qunused-arguments",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
}

/// The one that the user chose, the one named `clang`, or the newest with a version in its name.
pub fn find() -> Result<PathBuf> {
    let folders = shims::path_without_them();
    let look_up = |name: &OsStr| {
        let outright = name.as_encoded_bytes().contains(&b'/').then(|| PathBuf::from(name));
        outright.into_iter().chain(folders.iter().map(|it| it.join(name))).find(|it| it.is_file())
    };
    if let Some(chosen) = env::var_os(VARIABLE).filter(|it| !it.is_empty()) {
        let cause =
            format!("{VARIABLE} is {chosen:?}, which is no program; correct it, or unset it");
        return look_up(&chosen).ok_or(Error::NoCompiler { cause });
    }
    let names =
        ["clang".to_owned()].into_iter().chain(VERSIONS.rev().map(|it| format!("clang-{it}")));
    let cause = format!(
        "C and C++ are built with clang 14 or later, which is not on PATH; install it \
         (`apt install clang`, or `dnf install clang`), or name it in {VARIABLE}"
    );
    names.into_iter().find_map(|name| look_up(name.as_ref())).ok_or(Error::NoCompiler { cause })
}

/// Does what clang would with these words. If probes cannot be added, that is only a warning.
pub fn compile(
    language: Language,
    words: &[OsString],
    warn: &mut dyn FnMut(Warning),
) -> Result<ExitStatus> {
    let (program, arguments) = (find()?, Arguments::parse(words));
    let clang = |words: &[OsString]| {
        let mut command = Command::new(&program);
        command.args((language == Language::Cpp).then_some("--driver-mode=g++")).args(words);
        command
    };
    // Before glibc 2.34, `dlopen` has a library of its own.
    let libraries = if arguments.links() {
        &["-Wl,--push-state,--as-needed,-ldl,--pop-state"][..]
    } else {
        &[]
    };
    if !arguments.compiles_code() {
        return status(clang(words).args(libraries));
    }

    let witness = env::var_os(WITNESS_VARIABLE)
        .and_then(|path| fs::File::options().write(true).open(path).ok());
    witness.inspect(|file| _ = file.set_len(1));
    let folder = tempfile::tempdir().during("create a temporary folder")?;
    let (mut modules, mut sources) = (Vec::new(), Vec::new());
    for argument in &arguments.0 {
        let Argument::Source(source, language) = argument else { continue };
        let mut front_end = clang(&arguments.for_the_front_end(source));
        front_end
            .args(TO_IR)
            .args(["-o", "-", "-x", language])
            .arg(source)
            .stderr(Stdio::inherit());
        front_end.args((!arguments.wants_debug_info()).then_some("-gno-column-info"));
        let headers = folder.path().join(format!("headers-{}", modules.len()));
        front_end.args(["-Xclang", "-header-include-file", "-Xclang"]).arg(&headers);
        let output = front_end.output().map_err(cannot_start(&front_end))?;
        if !output.status.success() {
            return Ok(output.status);
        }
        // An object is named after its input.
        let own_folder = folder.path().join(modules.len().to_string());
        let module = own_folder.join(source.file_name().unwrap_or_default()).with_extension("ll");
        let inputs = inputs_of(source, &headers);
        let text = with_probes(&String::from_utf8_lossy(&output.stdout), &inputs, &arguments);
        fs::create_dir(own_folder)
            .and_then(|()| fs::write(&module, text))
            .during("write a temporary file")?;
        modules.push(module);
        sources.push(source);
    }

    let mut back_end = clang(&arguments.for_the_back_end(modules.into_iter()));
    back_end
        .args(["-w", "-Qunused-arguments"])
        .args(libraries)
        .stdout(Stdio::inherit())
        .stdin(Stdio::inherit());
    let output = back_end.output().map_err(cannot_start(&back_end))?;
    if output.status.success() {
        let _ = io::stderr().write_all(&output.stderr);
        return Ok(output.status);
    }
    // The plain compiler tells whose fault it is, and has the right names in its errors.
    let plain = status(clang(words).arg("-w").args(libraries))?;
    if plain.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let cause =
            format!("clang refused it with probes ({})", said.lines().next().unwrap_or_default());
        sources.into_iter().for_each(|path| {
            warn(Warning::FileNotTraced { path: path.clone(), cause: cause.clone() })
        });
    }
    Ok(plain)
}

/// The source file and its headers, which clang has listed in `headers`.
fn inputs_of(source: &Path, headers: &Path) -> Vec<PathBuf> {
    let headers = fs::read_to_string(headers).unwrap_or_default();
    let paths = headers.lines().map(Path::new).chain([source]);
    let paths: BTreeSet<_> = paths.filter_map(|path| std::path::absolute(path).ok()).collect();
    paths.into_iter().collect()
}

fn with_probes(module: &str, inputs: &[PathBuf], arguments: &Arguments) -> String {
    let libraries: Vec<_> =
        arguments.values("-isystem").filter_map(|it| Path::new(it).canonicalize().ok()).collect();
    let is_own = |file: &Path| {
        let Ok(file) = file.canonicalize() else { return false };
        let text = file.to_string_lossy();
        !SYSTEM_FOLDERS.iter().any(|folder| text.starts_with(folder))
            && !COMPILER_FOLDERS.iter().any(|folder| text.contains(folder))
            && !libraries.iter().any(|folder| file.starts_with(folder))
    };
    let (keeps_debug_info, has_mutants) = (arguments.wants_debug_info(), super::wants_mutants());
    instrument(
        module,
        &Options { is_own: &is_own, inputs, package: None, keeps_debug_info, has_mutants },
    )
}
