//! A command that is cargo's own, which is made to work apart from the user's ordinary build.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Environment;
use super::cargo_config::{CargoConfig, option_values};

/// In cargo's own target folder.
pub const CARGO_FOLDER: &str = "runsayer";
const SUBCOMMANDS: [&str; 6] = ["build", "run", "test", "bench", "rustc", "check"];
const WITH_A_VALUE: &str = "-p --package --bin --example -F --features -j --jobs --profile \
    --target --target-dir --manifest-path --color --config --message-format -Z -C";
const LONGEST_CHAIN_OF_ALIASES: usize = 8;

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
