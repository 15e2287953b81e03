//! Has what a recorded command builds get probes.

use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tracing::debug;

use super::cargo::{CARGO_FOLDER, CargoCommand, CargoConfig};
use super::ordinary_programs::OrdinaryPrograms;
use super::programs::{self, MUTANTS_VARIABLE, Shims, status};
use super::recorded_c::RecordedC;
use super::{cargo, clang, ctest, notes};
use crate::error::{Error, IoContext, Result};
use crate::language::ProbeContext;
use crate::native::packages::MANIFEST;
use crate::native::program_sources::is_compiled;
use crate::paths::{has_extension, is_for_a_shell, is_named};
use crate::setup::MutationMode;

/// The sources may be anything.
const MOST_FILES: usize = 20_000;
const BUILD_TOOLS: [&str; 9] =
    ["make", "gmake", "just", "ninja", "cmake", "meson", "sh", "bash", "env"];
/// What they build with cargo goes into a jar.
const JVM_TOOLS: [&str; 5] = ["java", "mvn", "mvnw", "gradle", "gradlew"];

/// In such a project, C is part of something that gets installed or packed.
const OTHER_MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml"];

/// The first files below the sources. They are listed once, and only as far as they are needed.
struct SourceWalk<'s> {
    seen: Vec<PathBuf>,
    rest: Box<dyn Iterator<Item = PathBuf> + 's>,
}

impl SourceWalk<'_> {
    fn any(&mut self, is_wanted: impl Fn(&Path) -> bool) -> bool {
        let Self { seen, rest } = self;
        seen.iter().any(|file| is_wanted(file))
            || rest.inspect(|file| seen.push(file.clone())).any(|file| is_wanted(&file))
    }
}

#[derive(Default)]
pub struct RecordedBuild {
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
    pub fn prepare(context: &mut ProbeContext, notes: &Path) -> Result<Self> {
        let (setup, registry, mut build) = (context.setup, context.registry, Self::default());
        let names = |program: &str| {
            context.words.iter().any(|word| {
                let text = word.to_string_lossy();
                text.split([' ', ';', '&', '(']).any(|piece| Path::new(piece).ends_with(program))
            })
        };
        let (names_cargo, names_ctest) = (names("cargo"), names(ctest::NAME));
        let rest = Box::new(registry.sources.files().take(MOST_FILES));
        let mut files = SourceWalk { seen: Vec::new(), rest };
        let is_for_cargo = names_cargo || may_run_cargo(context, &mut files);
        if may_compile_c(context, &mut files) {
            build.c = Some(RecordedC::prepare(context)?);
        }
        // Only compiled code looks up which test of ctest's it is in.
        if build.c.is_some() || names_ctest && context.splits_tests && files.any(is_compiled) {
            build.path.extend(Shims::of(&setup.runsayer)?.folder_for("cmake", ctest::NAME)?);
            build.may_split_ctest = true;
        }
        let (c, cargo, ctest) = (build.c.is_some(), is_for_cargo, build.may_split_ctest);
        debug!(c, cargo, ctest, "chose the build tools that runsayer stands in for");
        if !is_for_cargo && build.c.is_none() && build.path.is_empty() {
            return Ok(build);
        }
        File::create(notes).during("create a temporary file")?;
        context.set(notes::VARIABLE, notes);
        build.path.extend(build.c.as_ref().map(|c| c.folder.clone()));
        let config = CargoConfig::read(&setup.folder, context.words, &setup.environment);
        if is_for_cargo {
            build.prepare_cargo(context, &config, names_cargo, files)?;
        }
        if !build.path.is_empty() {
            let path = config.variable("PATH").unwrap_or_default();
            let path = programs::joined(build.path.drain(..).chain(env::split_paths(&path)));
            context.set("PATH", path);
        }
        Ok(build)
    }

    fn prepare_cargo(
        &mut self,
        context: &mut ProbeContext,
        config: &CargoConfig,
        names_cargo: bool,
        files: SourceWalk,
    ) -> Result<()> {
        let (setup, crates) = (context.setup, context.registry.sources.packages());
        let shims = Shims::of(&setup.runsayer)?;
        context.environment.extend(cargo::environment(&shims, config, crates)?);
        if setup.mutating != MutationMode::No {
            context.set(MUTANTS_VARIABLE, "1");
        }
        if config.variable("RUST_TEST_THREADS").is_none() {
            context.set("RUST_TEST_THREADS", "1");
        }
        if let Some(cargo) = CargoCommand::of(context.words, &setup.folder, config) {
            self.build_first(&cargo, context)?;
            (*context.words, self.folder) = (cargo.words, Some(cargo.target));
            return Ok(());
        }

        self.path.extend(shims.folder_for(cargo::STAND_IN_FOLDER, "cargo")?);
        // An ordinary build would rewrite that cache, and so put the runs out of date.
        context.set("CARGO_CACHE_RUSTC_INFO", "0");
        let targets =
            config.target_folder().map_or_else(|| usual_targets(context, files), |one| vec![one]);
        for target in &targets {
            self.ordinary_programs.push(OrdinaryPrograms::keep(target)?);
        }
        self.folder = targets.into_iter().next().filter(|_| names_cargo);
        Ok(())
    }

    /// `cargo test` and `cargo run` are built first, so that this shows, and counts towards no run's
    /// timeout or output.
    fn build_first(&mut self, cargo: &CargoCommand, context: &mut ProbeContext) -> Result<()> {
        let setup = context.setup;
        context.environment.extend(cargo.environment.iter().cloned());
        if let Some(mut step) = cargo.build_step() {
            step.current_dir(&setup.folder).stdin(Stdio::null()).stdout(std::io::stderr());
            step.envs(setup.environment.clone()).envs(context.environment.clone());
            if let MutationMode::Seed(_) = setup.mutating {
                // The survey has built it.
                step.stderr(Stdio::null());
            }
            debug!(target = %cargo.target.display(), "building with cargo first");
            if !status(&mut step)?.success() {
                return Err(Error::BuildFailed);
            }
        }
        if cargo.is("run") {
            // Its word on how long it took would make each run's stderr differ.
            context.set("CARGO_TERM_QUIET", "true");
        }
        if context.is_one_command && cargo.target != cargo.usual_target {
            let mut programs = OrdinaryPrograms::keep(&cargo.usual_target)?;
            if cargo.is("test") && !cargo.has("--doc") {
                programs.link_instrumented(&cargo.target, &cargo.profile_folder());
            }
            self.ordinary_programs.push(programs);
        }
        Ok(())
    }
}

/// Whether a program is a build tool or a shell script.
fn may_build(program: &Path, folder: &Path) -> bool {
    let is_shell_script = || {
        let mut start = [0; 64];
        let read = |mut file: File| file.read(&mut start);
        File::open(folder.join(program)).and_then(read).is_ok()
            && is_for_a_shell(&String::from_utf8_lossy(&start))
    };
    is_named(program, &BUILD_TOOLS) || is_shell_script()
}

/// Whether the command is a build tool or a shell script, in a project of C or C++.
fn may_compile_c(context: &ProbeContext, files: &mut SourceWalk) -> bool {
    context.is_one_command
        && context.setup.mutating == MutationMode::No
        && may_build(context.words[0].as_ref(), &context.setup.folder)
        && !OTHER_MANIFESTS.iter().any(|name| context.setup.folder.join(name).exists())
        && files.any(|file| is_compiled(file) && !has_extension(file, &["rs"]))
        && clang::find().is_ok()
}

/// Whether Rust is to be traced, and the command is not already what was built from it.
fn may_run_cargo(context: &ProbeContext, files: &mut SourceWalk) -> bool {
    let program = Path::new(&context.words[0]);
    let (sources, folder) = (&context.registry.sources, &context.setup.folder);
    let mut has_rust = || files.any(|file| has_extension(file, &["rs"]));
    !program.starts_with(Path::new("target").join(CARGO_FOLDER))
        && !is_named(program, &JVM_TOOLS)
        // Searching the sources would slow every recording down.
        && (may_build(program, folder) || manifests_above(context).any(|manifest| manifest.is_file()))
        && (has_rust() || !sources.packages().is_empty() && cargo::is_near(folder))
}

/// Where there may be one, from the working folder and the sources upwards.
fn manifests_above<'b>(context: &ProbeContext<'b>) -> impl Iterator<Item = PathBuf> + use<'b> {
    let starts = [&context.setup.folder].into_iter().chain(context.registry.sources.roots());
    starts.flat_map(|start| start.ancestors()).map(|folder| folder.join(MANIFEST))
}

/// The target folder of each workspace that the command may build, the nearest first.
fn usual_targets(context: &ProbeContext, files: SourceWalk) -> Vec<PathBuf> {
    let below = files.seen.into_iter().chain(files.rest).filter(|file| file.ends_with(MANIFEST));
    let is_workspace = |manifest: &PathBuf| {
        let is_member = |above: &Path| above.join(MANIFEST).is_file();
        manifest.with_extension("lock").is_file()
            || manifest.is_file() && !manifest.ancestors().skip(2).any(is_member)
    };
    let mut seen = BTreeSet::new();
    let workspaces = manifests_above(context).chain(below).filter(is_workspace);
    let targets = workspaces.map(|manifest| manifest.with_file_name("target"));
    targets.filter(|target| seen.insert(target.clone())).collect()
}
