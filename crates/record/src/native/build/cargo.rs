//! The environment in which cargo builds with probes, whoever starts it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use walkdir::WalkDir;

use super::cargo_config::CargoConfig;
use super::shims::{self, Shims};
use super::{Environment, cannot_start, programs, rust_back_end, rustc};
use crate::error::{During, Result};
use crate::native::packages::{MANIFEST, Package, PackageRequest, normal_name};

/// Followed by a crate's name, it holds the requests for that crate. So cargo can tell when the
/// choice of one crate has changed, and builds only that again, and what uses it.
const CRATE_PREFIX: &str = "RUNSAYER_CRATE_";
const STAND_IN_FOLDER: &str = "cargo";

/// A program that cargo runs, and whose place runsayer takes.
pub struct CargoTool {
    variable: &'static str,
    setting: &'static str,
    /// Holds the user's own choice, which runsayer calls in turn.
    users_variable: &'static str,
}

pub const WRAPPER: CargoTool = CargoTool {
    variable: "RUSTC_WRAPPER",
    setting: "rustc-wrapper",
    users_variable: "RUNSAYER_RUSTC_WRAPPER",
};
pub const RUSTDOC: CargoTool =
    CargoTool { variable: "RUSTDOC", setting: "rustdoc", users_variable: "RUNSAYER_RUSTDOC" };

impl CargoTool {
    pub fn users(&self) -> Option<OsString> {
        env::var_os(self.users_variable).filter(|program| !program.is_empty())
    }

    fn replace(&self, script: PathBuf, config: &CargoConfig) -> Environment {
        let users = match config.variable(self.variable) {
            Some(given) if shims::contain(given.as_ref()) => config.variable(self.users_variable),
            given => given,
        };
        let users = config.program(users, self.setting);
        let users = users.map(|program| (self.users_variable.into(), program));
        users.into_iter().chain([(self.variable.into(), script.into())]).collect()
    }
}

/// `crates` names the dependencies that get probes too.
pub fn environment(shims: &Shims, config: &CargoConfig, crates: &[String]) -> Result<Environment> {
    // rustc tells a linker's options from its name.
    let linker = shims.write("rust/cc", &["rustc-link".as_ref()])?;
    let mut environment = vec![
        (rust_back_end::LINKER_VARIABLE.into(), linker.into()),
        (rustc::VERSION_VARIABLE.into(), rustc::version().into()),
    ];
    environment.extend(WRAPPER.replace(shims.write("rust/rustc", &["rustc".as_ref()])?, config));
    environment
        .extend(RUSTDOC.replace(shims.stand_in("rust/rustdoc", "rustdoc".as_ref())?, config));
    let mut requests = BTreeMap::<_, Vec<_>>::new();
    for text in crates {
        if let Some(request) = PackageRequest::parse(text) {
            requests.entry(variable_for(request.name)).or_default().push(text.as_str());
        }
    }
    environment.extend(requests.iter().map(|(name, texts)| (name.into(), texts.join(",").into())));
    Ok(environment)
}

pub fn variable_for(package: &str) -> String {
    format!("{CRATE_PREFIX}{}", normal_name(package))
}

/// In a process that cargo has started: whether the user has asked for this dependency.
pub fn is_requested(package: &Package) -> bool {
    let requests = env::var(variable_for(&package.name)).unwrap_or_default();
    requests.split(',').filter_map(PackageRequest::parse).any(|request| request.matches(package))
}

pub fn has_requests() -> bool {
    env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(CRATE_PREFIX.as_bytes()))
}

/// For the start of `PATH`, since a script may set `RUSTC_WRAPPER` itself. None without cargo.
pub fn stand_in_folder(shims: &Shims) -> Result<Option<PathBuf>> {
    let folder = Path::new("rust").join(STAND_IN_FOLDER);
    let write = |_| shims.stand_in(folder.join("cargo"), "cargo".as_ref());
    let script = programs::find("cargo".as_ref()).map(write).transpose()?;
    Ok(script.map(|_| shims.folder.join(folder)))
}

/// Runs the next cargo on `PATH`, and puts runsayer back before the tools that it would call.
pub fn stand_in(arguments: &[OsString]) -> Result<ExitStatus> {
    let shims = Shims::of(&env::current_exe().during("find runsayer")?)?;
    let folder = env::current_dir().during("find the working folder")?;
    let path = env::var_os("PATH").unwrap_or_default();
    let others = env::split_paths(&path)
        .filter(|folder| !(shims::contain(folder) && folder.ends_with(STAND_IN_FOLDER)));
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).env("PATH", programs::joined(others));
    cargo.envs(environment(&shims, &CargoConfig::read(&folder, arguments, &[]), &[])?);
    let cause = cargo.exec();
    Err(cannot_start(&cargo)(cause))
}

/// Whether there is a package above this folder, or not far below.
pub fn is_near(folder: &Path) -> bool {
    let mut below = WalkDir::new(folder).max_depth(3).into_iter().flatten().take(20_000);
    folder.ancestors().any(|above| above.join(MANIFEST).is_file())
        || below.any(|entry| entry.file_name() == MANIFEST)
}
