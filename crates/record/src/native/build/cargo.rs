//! Sets cargo up to build with probes, apart from the user's ordinary build.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{cannot_start, rustc, shims};
use crate::error::{Error, Result};
use crate::setup::{Mutating, Setup};

/// In cargo's own target folder.
pub const CARGO_FOLDER: &str = "runsayer";
pub const TARGET_VARIABLE: &str = "CARGO_TARGET_DIR";
const PROFILES: [&str; 4] = ["DEV", "TEST", "RELEASE", "BENCH"];

type Environment = Vec<(OsString, OsString)>;

pub struct Cargo {
    pub target: PathBuf,
}

impl Cargo {
    /// None unless the command mentions cargo, as `sh -c 'cargo test'` does too.
    pub fn of(words: &[OsString], folder: &Path) -> Option<Self> {
        let texts: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let mut pieces = texts.iter().flat_map(|text| text.split([' ', ';', '&', '(']));
        let program = pieces.find(|piece| Path::new(piece).ends_with("cargo"))?;
        let value = |option: &str| {
            let mut own =
                texts.iter().take_while(|it| *it != "--").skip_while(|it| !it.starts_with(option));
            let joined = own.next()?.split_once('=').map(|it| it.1);
            joined.or_else(|| own.next().map(AsRef::as_ref))
        };
        if let Some(chosen) = value("--target-dir") {
            return Some(Self { target: folder.join(chosen) });
        }
        let mut ask = Command::new(program);
        ask.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(folder);
        ask.args(value("--manifest-path").map(|path| format!("--manifest-path={path}")));
        let answer = ask
            .output()
            .ok()
            .and_then(|it| serde_json::from_slice::<serde_json::Value>(&it.stdout).ok());
        let usual = answer.and_then(|it| it["target_directory"].as_str().map(PathBuf::from));
        let usual = usual.unwrap_or_else(|| folder.join("target"));
        Some(Self {
            target: if usual.ends_with(CARGO_FOLDER) { usual } else { usual.join(CARGO_FOLDER) },
        })
    }

    pub fn environment(&self, runsayer: &Path) -> Result<Environment> {
        let shims = shims::compilers(runsayer)?;
        let mut environment = vec![
            (TARGET_VARIABLE.into(), self.target.clone().into()),
            ("CARGO_BUILD_BUILD_DIR".into(), self.target.clone().into()),
            ("CARGO_INCREMENTAL".into(), "0".into()),
            ("RUSTC_WRAPPER".into(), shims.join(shims::RUSTC).into()),
            (rustc::LINKER_VARIABLE.into(), shims.join(shims::RUST_LINKER).into()),
            (rustc::VERSION_VARIABLE.into(), rustc::version().into()),
        ];
        // Optimising at link time would take the code of a library from before it had probes.
        environment
            .extend(PROFILES.map(|it| (format!("CARGO_PROFILE_{it}_LTO").into(), "off".into())));
        Ok(environment)
    }
}

/// What a recorded command needs in its environment to build with probes. `cargo test` and
/// `cargo run` are built first, so that this shows, and counts towards no run's timeout or output.
pub fn prepare_recording(words: &[OsString], setup: &Setup) -> Result<Environment> {
    let Some(cargo) = Cargo::of(words, &setup.folder) else { return Ok(Vec::new()) };
    let mut environment = cargo.environment(&setup.runsayer)?;
    if setup.mutating != Mutating::No {
        environment.push((super::MUTANTS_VARIABLE.into(), "1".into()));
    }
    if let Some(mut build) = build_step(words) {
        build.current_dir(&setup.folder).envs(environment.clone());
        if let Mutating::Seed(_) = setup.mutating {
            // The survey has built it.
            build.stderr(Stdio::null());
        }
        let ending = build.stdin(Stdio::null()).stdout(std::io::stderr()).status();
        if !ending.map_err(cannot_start(&build))?.success() {
            let cause = "cargo could not build it; its own message is above".to_owned();
            return Err(Error::NothingTraced { cause });
        }
        // Its word on how long it took would make each run's stderr differ.
        environment.extend(
            words.iter().any(|it| it == "run").then(|| ("CARGO_TERM_QUIET".into(), "true".into())),
        );
    }
    if env::var_os("RUST_TEST_THREADS").is_none() {
        environment.push(("RUST_TEST_THREADS".into(), "1".into()));
    }
    Ok(environment)
}

fn build_step(words: &[OsString]) -> Option<Command> {
    let (program, rest) = words.split_first().filter(|it| Path::new(it.0).ends_with("cargo"))?;
    let own: Vec<_> = rest
        .iter()
        .map(|it| it.to_str())
        .take_while(|it| *it != Some("--"))
        .collect::<Option<_>>()?;
    let at = own.iter().position(|word| !word.starts_with(['-', '+']))?;
    let (before, after) = (&own[..at], &own[at + 1..]);
    let mut command = Command::new(program);
    command.args(before);
    match own[at] {
        "test" | "t" if !after.iter().any(|it| ["--doc", "--no-run"].contains(it)) => {
            command.args(["test", "--no-run"]).args(after)
        }
        "run" | "r" => command.arg("build").args(own_options(after)),
        _ => return None,
    };
    Some(command)
}

/// `cargo run` hands on every word from the first that is not its own.
fn own_options<'w>(words: &'w [&'w str]) -> &'w [&'w str] {
    let with_a_value = "-p --package --bin --example -F --features -j --jobs --profile --target \
                        --target-dir --manifest-path --color --config --message-format -Z";
    let is_own = |at: usize| {
        words[at].starts_with('-')
            || at > 0 && with_a_value.split(' ').any(|it| it == words[at - 1])
    };
    &words[..(0..words.len()).find(|&at| !is_own(at)).unwrap_or(words.len())]
}
