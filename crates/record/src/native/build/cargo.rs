//! The environment in which cargo builds with probes, whoever starts it, and what its command line
//! and settings ask for.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use toml::{Table, Value};
use walkdir::WalkDir;

use super::programs::{self, Shims, is_shim};
use crate::error::{IoContext, Result, cannot_start};
use crate::native::packages::{CargoPackage, MANIFEST, PackageRequest, normal_name};
use crate::setup::{Environment, variable};

/// Followed by a crate's name, it holds the requests for that crate. So cargo can tell when the
/// choice of one crate has changed, and builds only that again, and what uses it.
const CRATE_PREFIX: &str = "RUNSAYER_CRATE_";
/// Among the scripts. It starts `PATH`, since a script may set `RUSTC_WRAPPER` itself.
pub const STAND_IN_FOLDER: &str = "rust/cargo";
pub const LINKER_VARIABLE: &str = "RUNSAYER_LINKER";
/// What is built depends on it, so that cargo builds again for another runsayer, or for none.
pub const VERSION_VARIABLE: &str = "RUNSAYER_BUILD";
/// In cargo's own target folder.
pub const CARGO_FOLDER: &str = "runsayer";
const SUBCOMMANDS: [&str; 6] = ["build", "run", "test", "bench", "rustc", "check"];
const WITH_A_VALUE: &str = "-p --package --bin --example -F --features -j --jobs --profile \
    --target --target-dir --manifest-path --color --config --message-format -Z -C";
const LONGEST_CHAIN_OF_ALIASES: usize = 8;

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
            Some(given) if is_shim(given.as_ref()) => config.variable(self.users_variable),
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
    let version =
        format!("{}-{}", env!("CARGO_PKG_VERSION"), runsayer_llvm::abi::VERSION.escape_ascii());
    let mut environment =
        vec![(LINKER_VARIABLE.into(), linker.into()), (VERSION_VARIABLE.into(), version.into())];
    environment.extend(WRAPPER.replace(shims.write("rust/rustc", &["rustc".as_ref()])?, config));
    let rustdoc = shims.stand_in("rust/rustdoc", "rustdoc".as_ref())?;
    environment.extend(RUSTDOC.replace(rustdoc, config));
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
pub fn is_requested(package: &CargoPackage) -> bool {
    let requests = env::var(variable_for(&package.name)).unwrap_or_default();
    requests.split(',').any(|text| package.is_named_by(text))
}

pub fn has_requests() -> bool {
    env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(CRATE_PREFIX.as_bytes()))
}

/// Runs the next cargo on `PATH`, and puts runsayer back before the tools that it would call.
pub fn stand_in(arguments: &[OsString]) -> Result<ExitStatus> {
    let shims = Shims::of(&env::current_exe().during("find runsayer")?)?;
    let folder = env::current_dir().during("find the working folder")?;
    let path = env::var_os("PATH").unwrap_or_default();
    let others = env::split_paths(&path)
        .filter(|folder| !(is_shim(folder) && folder.ends_with(STAND_IN_FOLDER)));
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

/// A command of cargo's own, made to work apart from the user's ordinary build.
pub struct CargoCommand {
    /// With aliases spelt out, and with `--target-dir`. A variable for that would also reach any
    /// cargo that a test or a build script runs.
    pub words: Vec<OsString>,
    pub environment: Environment,
    pub target: PathBuf,
    /// Where it would have built.
    pub usual_target: PathBuf,
    subcommand: usize,
}

/// The position of the first word that is neither an option nor its value.
fn first_operand(words: &[OsString]) -> Option<usize> {
    (0..words.len()).find(|&at| {
        let is_value = at > 0 && WITH_A_VALUE.split(' ').any(|option| words[at - 1] == option);
        !is_value && !matches!(words[at].as_encoded_bytes(), [b'-' | b'+', ..])
    })
}

impl CargoCommand {
    /// None unless it is one of the subcommands that build.
    pub fn of(words: &[OsString], folder: &Path, config: &CargoConfig) -> Option<Self> {
        Path::new(words.first()?).ends_with("cargo").then_some(())?;
        let (mut words, mut subcommand) = (words.to_vec(), 0);
        for _ in 0..LONGEST_CHAIN_OF_ALIASES {
            subcommand = 1 + first_operand(&words[1..])?;
            let name = &words[subcommand];
            let short = ["build", "check", "run", "test"].into_iter().find(|all| *name == all[..1]);
            let meaning = config.alias(name).or(short.map(|all| vec![all.into()]));
            match meaning.filter(|_| !SUBCOMMANDS.iter().any(|known| name == known)) {
                Some(meaning) => _ = words.splice(subcommand..=subcommand, meaning),
                None => break,
            }
        }
        let options = match (words.get(subcommand)?.to_str()?, words.get(subcommand + 1)) {
            ("nextest", Some(action)) if action == "run" || action == "r" => {
                option_values(&words, "--archive-file").is_empty().then_some(subcommand + 2)?
            }
            (name, _) => SUBCOMMANDS.contains(&name).then_some(subcommand + 1)?,
        };
        let mut environment = Vec::new();
        if let Some(target) = option_values(&words, "--target-dir").pop().map(|to| folder.join(to))
        {
            let usual_target = target.clone();
            return Some(Self { words, environment, target, usual_target, subcommand });
        }

        let mut ask = Command::new(&words[0]);
        ask.args(&words[1..subcommand]).args(["metadata", "--no-deps", "--format-version=1"]);
        for option in ["--manifest-path", "--config"] {
            let values = option_values(&words[subcommand..], option);
            ask.args(values.iter().map(|value| format!("{option}={value}")));
        }
        ask.envs(config.variable("CARGO_TARGET_DIR").map(|path| ("CARGO_TARGET_DIR", path)));
        let answer = ask.current_dir(folder).output().map(|said| said.stdout).unwrap_or_default();
        let answer: serde_json::Value = serde_json::from_slice(&answer).unwrap_or_default();
        let [usual, intermediate] =
            ["target_directory", "build_directory"].map(|key| answer[key].as_str());
        let usual_target = usual.map_or_else(|| folder.join("target"), PathBuf::from);
        let mut target = usual_target.clone();
        target.extend((!target.ends_with(CARGO_FOLDER)).then_some(CARGO_FOLDER));
        if intermediate.is_some() && intermediate != usual {
            environment.push(("CARGO_BUILD_BUILD_DIR".into(), target.clone().into()));
        }
        words.splice(options..options, ["--target-dir".into(), target.clone().into()]);
        Some(Self { words, environment, target, usual_target, subcommand })
    }

    pub fn is(&self, subcommand: &str) -> bool {
        self.words[self.subcommand] == subcommand
    }

    /// The words after the subcommand, up to `--`.
    fn options(&self) -> &[OsString] {
        let after = &self.words[self.subcommand + 1..];
        after.split(|word| word == "--").next().unwrap_or_default()
    }

    pub fn has(&self, option: &str) -> bool {
        self.options().iter().any(|word| word == option)
    }

    /// For `cargo test` and `cargo run`: the command that only builds.
    pub fn build_step(&self) -> Option<Command> {
        let (mut command, options) = (Command::new(&self.words[0]), self.options());
        command.args(&self.words[1..self.subcommand]);
        if self.is("test") && !self.has("--doc") && !self.has("--no-run") {
            command.args(["test", "--no-run"]).args(options);
        } else if self.is("run") {
            // It hands on every word from the first that is not its own.
            command.arg("build").args(&options[..first_operand(options).unwrap_or(options.len())]);
        } else {
            return None;
        }
        Some(command)
    }

    /// Where its programs are, below the target folder.
    pub fn profile_folder(&self) -> PathBuf {
        let profile = match option_values(self.options(), "--profile").pop() {
            None if self.has("--release") || self.has("-r") => "release",
            None | Some("dev" | "test") => "debug",
            Some("bench") => "release",
            Some(other) => other,
        };
        option_values(self.options(), "--target").pop().into_iter().chain([profile]).collect()
    }
}

/// The few of cargo's settings that runsayer must know. Stable cargo does not print them.
pub struct CargoConfig {
    folder: PathBuf,
    /// What the command gets besides our own variables.
    environment: Environment,
    /// Each with the folder that its paths start from. The first that has a setting decides.
    tables: Vec<(PathBuf, Table)>,
}

impl CargoConfig {
    /// For a command with these words and variables that runs in `folder`.
    pub fn read(folder: &Path, words: &[OsString], environment: &[(OsString, OsString)]) -> Self {
        let mut config =
            Self { folder: folder.into(), environment: environment.into(), tables: Vec::new() };
        let of_file = |file: PathBuf| {
            let table = toml::from_str(&fs::read_to_string(&file).ok()?).ok()?;
            Some((file.ancestors().nth(2)?.to_owned(), table))
        };
        for given in option_values(words, "--config").into_iter().rev() {
            let inline = || Some((folder.to_owned(), toml::from_str(given).ok()?));
            config.tables.extend(of_file(folder.join(given)).or_else(inline));
        }
        let home = config.variable("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        for place in folder.ancestors().map(|above| above.join(".cargo")).chain(home) {
            let files = ["config", "config.toml"].map(|name| place.join(name));
            config.tables.extend(files.into_iter().find_map(of_file));
        }
        config
    }

    pub fn variable(&self, name: &str) -> Option<OsString> {
        variable(&self.environment, name)
    }

    fn setting(&self, table: &str, key: &str) -> Option<(&Path, Value)> {
        let variable = format!("CARGO_{table}_{key}").replace('-', "_").to_uppercase();
        let given = self.variable(&variable).and_then(|value| value.into_string().ok());
        let mut tables = self.tables.iter();
        given.map(|text| (self.folder.as_path(), Value::String(text))).or_else(|| {
            tables.find_map(|(base, all)| Some((base.as_path(), all.get(table)?.get(key)?.clone())))
        })
    }

    /// A path, or a name on `PATH`: the one that is `given` in a variable, or else that in `[build]`.
    pub fn program(&self, given: Option<OsString>, key: &str) -> Option<OsString> {
        let (base, text) = match given {
            Some(given) => (self.folder.as_path(), given),
            None => self
                .setting("build", key)
                .and_then(|(base, value)| Some((base, value.as_str()?.into())))?,
        };
        Some(if text.as_encoded_bytes().contains(&b'/') { base.join(text).into() } else { text })
    }

    /// None unless the user has moved it.
    pub fn target_folder(&self) -> Option<PathBuf> {
        let given = self.variable("CARGO_TARGET_DIR").map(|path| self.folder.join(path));
        given.or_else(|| {
            let (base, value) = self.setting("build", "target-dir")?;
            Some(base.join(value.as_str()?))
        })
    }

    pub fn alias(&self, name: &OsStr) -> Option<Vec<OsString>> {
        match self.setting("alias", name.to_str()?)?.1 {
            Value::String(text) => Some(text.split_whitespace().map(OsString::from).collect()),
            Value::Array(words) => words.iter().map(|word| Some(word.as_str()?.into())).collect(),
            _ => None,
        }
    }
}

/// The values of one of cargo's options, joined to it with `=` or not.
fn option_values<'w>(words: &'w [OsString], option: &str) -> Vec<&'w str> {
    let own = words.iter().take_while(|word| *word != "--").enumerate();
    let value = |(at, word): (usize, &'w OsString)| match word.to_str()?.strip_prefix(option)? {
        "" => words.get(at + 1)?.to_str(),
        joined => joined.strip_prefix('='),
    };
    own.filter_map(value).collect()
}
