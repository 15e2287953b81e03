//! Has what a recorded command builds get probes.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::cargo_command::CargoCommand;
use super::cargo_config::CargoConfig;
use super::ordinary_programs::OrdinaryPrograms;
use super::recorded_c::RecordedC;
use super::shims::Shims;
use super::{Environment, MUTANTS_VARIABLE, cargo, ctest, notes, programs, status};
use crate::error::{During, Error, Result};
use crate::native::packages::MANIFEST;
use crate::probes::Brief;
use crate::setup::Mutating;
use crate::sources::is_compiled;

/// The sources may be anything.
pub const MOST_FILES: usize = 20_000;
const BUILD_TOOLS: [&str; 9] =
    ["make", "gmake", "just", "ninja", "cmake", "meson", "sh", "bash", "env"];
/// What they build with cargo goes into a jar.
const JVM_TOOLS: [&str; 5] = ["java", "mvn", "mvnw", "gradle", "gradlew"];

#[derive(Default)]
pub struct RecordedBuild {
    pub environment: Environment,
    /// Where cargo must be able to write.
    pub folder: Option<PathBuf>,
    pub may_split_ctest: bool,
    ordinary_programs: Vec<OrdinaryPrograms>,
    c: Option<RecordedC>,
    /// The folders of stand-ins, for the start of `PATH`.
    path: Vec<PathBuf>,
}

impl RecordedBuild {
    /// The compilers write their notes to the file `notes`.
    pub fn prepare(brief: &Brief, words: &mut Vec<OsString>, notes: &Path) -> Result<Self> {
        let (setup, mut build) = (brief.setup, Self::default());
        let names = |program: &str| {
            words.iter().any(|word| {
                let text = word.to_string_lossy();
                text.split([' ', ';', '&', '(']).any(|piece| Path::new(piece).ends_with(program))
            })
        };
        let (names_cargo, names_ctest) = (names("cargo"), names(ctest::NAME));
        let is_for_cargo = names_cargo || may_run_cargo(brief, words[0].as_ref());
        build.c = RecordedC::prepare(brief, words)?;
        // Only compiled code looks up which test of ctest's it is in.
        let has_compiled_code =
            || brief.catalogue.sources.files().take(MOST_FILES).any(|file| is_compiled(&file));
        if build.c.is_some() || names_ctest && brief.splits_tests && has_compiled_code() {
            build.path.extend(ctest::stand_in_folder(&Shims::of(&setup.runsayer)?)?);
            build.may_split_ctest = true;
        }
        if !is_for_cargo && build.c.is_none() && build.path.is_empty() {
            return Ok(build);
        }
        File::create(notes).during("create a temporary file")?;
        build.set(notes::VARIABLE, notes);
        if let Some(c) = &mut build.c {
            build.environment.append(&mut c.environment);
            build.path.push(c.folder.clone());
        }
        let config = CargoConfig::read(&setup.folder, words, &setup.environment);
        if is_for_cargo {
            build.prepare_cargo(brief, words, &config, names_cargo)?;
        }
        if !build.path.is_empty() {
            let path = config.variable("PATH").unwrap_or_default();
            let path = programs::joined(build.path.drain(..).chain(env::split_paths(&path)));
            build.set("PATH", path);
        }
        Ok(build)
    }

    fn prepare_cargo(
        &mut self,
        brief: &Brief,
        words: &mut Vec<OsString>,
        config: &CargoConfig,
        names_cargo: bool,
    ) -> Result<()> {
        let (setup, crates) = (brief.setup, brief.catalogue.sources.packages());
        let shims = Shims::of(&setup.runsayer)?;
        self.environment.extend(cargo::environment(&shims, config, crates)?);
        if setup.mutating != Mutating::No {
            self.set(MUTANTS_VARIABLE, "1");
        }
        if config.variable("RUST_TEST_THREADS").is_none() {
            self.set("RUST_TEST_THREADS", "1");
        }
        if let Some(cargo) = CargoCommand::of(words, &setup.folder, config) {
            self.build_first(&cargo, brief)?;
            (*words, self.folder) = (cargo.words, Some(cargo.target));
            return Ok(());
        }

        self.path.extend(cargo::stand_in_folder(&shims)?);
        // An ordinary build would rewrite that cache, and so put the runs out of date.
        self.set("CARGO_CACHE_RUSTC_INFO", "0");
        let targets = config.target_folder().map_or_else(|| usual_targets(brief), |one| vec![one]);
        for target in &targets {
            self.ordinary_programs.push(OrdinaryPrograms::keep(target)?);
        }
        self.folder = targets.into_iter().next().filter(|_| names_cargo);
        Ok(())
    }

    fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.environment.push((name.into(), value.into()));
    }

    /// `cargo test` and `cargo run` are built first, so that this shows, and counts towards no run's
    /// timeout or output.
    fn build_first(&mut self, cargo: &CargoCommand, brief: &Brief) -> Result<()> {
        let setup = brief.setup;
        self.environment.extend(cargo.environment.iter().cloned());
        if let Some(mut step) = cargo.build_step() {
            step.current_dir(&setup.folder).stdin(Stdio::null()).stdout(std::io::stderr());
            step.envs(setup.environment.clone()).envs(self.environment.clone());
            if let Mutating::Seed(_) = setup.mutating {
                // The survey has built it.
                step.stderr(Stdio::null());
            }
            if !status(&mut step)?.success() {
                return Err(Error::BuildFailed);
            }
        }
        if cargo.is("run") {
            // Its word on how long it took would make each run's stderr differ.
            self.set("CARGO_TERM_QUIET", "true");
        }
        if brief.splits_tests && cargo.target != cargo.usual_target {
            let mut programs = OrdinaryPrograms::keep(&cargo.usual_target)?;
            if cargo.is("test") && !cargo.has("--doc") {
                programs.lend(&cargo.target, &cargo.profile_folder());
            }
            self.ordinary_programs.push(programs);
        }
        Ok(())
    }
}

/// Whether a program is a build tool or a shell script.
pub fn may_build(program: &Path, folder: &Path) -> bool {
    let is_shell_script = || {
        let mut start = [0; 64];
        let read = |mut file: File| file.read(&mut start);
        File::open(folder.join(program)).and_then(read).is_ok()
            && start.starts_with(b"#!")
            && String::from_utf8_lossy(&start)
                .lines()
                .next()
                .is_some_and(|line| line.contains("sh"))
    };
    BUILD_TOOLS.iter().any(|tool| program.ends_with(tool)) || is_shell_script()
}

/// Whether Rust is to be traced, and the command is not already what was built from it.
fn may_run_cargo(brief: &Brief, program: &Path) -> bool {
    let (sources, folder) = (&brief.catalogue.sources, &brief.setup.folder);
    let has_rust = || {
        let mut files = sources.files().take(MOST_FILES);
        files.any(|file| file.extension().is_some_and(|extension| extension == "rs"))
    };
    !program.starts_with(Path::new("target").join(super::CARGO_FOLDER))
        && !JVM_TOOLS.iter().any(|tool| program.ends_with(tool))
        // Searching the sources would slow every recording down.
        && (may_build(program, folder) || manifests_above(brief).any(|manifest| manifest.is_file()))
        && (has_rust() || !sources.packages().is_empty() && cargo::is_near(folder))
}

/// Where there may be one, from the working folder and the sources upwards.
fn manifests_above<'b>(brief: &Brief<'b>) -> impl Iterator<Item = PathBuf> + use<'b> {
    let starts = [&brief.setup.folder].into_iter().chain(brief.catalogue.sources.roots());
    starts.flat_map(|start| start.ancestors()).map(|folder| folder.join(MANIFEST))
}

/// The target folder of each workspace that the command may build, the nearest first.
fn usual_targets(brief: &Brief) -> Vec<PathBuf> {
    let sources = &brief.catalogue.sources;
    let below = sources.files().take(MOST_FILES).filter(|file| file.ends_with(MANIFEST));
    let is_workspace = |manifest: &PathBuf| {
        let is_member = |above: &Path| above.join(MANIFEST).is_file();
        manifest.with_extension("lock").is_file()
            || manifest.is_file() && !manifest.ancestors().skip(2).any(is_member)
    };
    let mut seen = BTreeSet::new();
    let workspaces = manifests_above(brief).chain(below).filter(is_workspace);
    let targets = workspaces.map(|manifest| manifest.with_file_name("target"));
    targets.filter(|target| seen.insert(target.clone())).collect()
}
