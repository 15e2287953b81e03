//! What the words of a command say about the JVM that it starts.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use which::which;

use super::archive::jars_in;
use crate::paths::{has_extension, is_for_a_shell, is_named};

pub const MAVEN: [&str; 2] = ["mvn", "mvnw"];
pub const GRADLE: [&str; 2] = ["gradle", "gradlew"];
const OTHER_LAUNCHERS: [&str; 4] = ["java", "kotlin", "scala", "sbt"];
const LONGEST_SCRIPT: u64 = 1 << 20;

pub fn starts_a_build(words: &[OsString]) -> bool {
    is_named(&words[0], &GRADLE) || is_named(&words[0], &MAVEN)
}

pub fn starts_a_jvm(words: &[OsString]) -> bool {
    starts_a_build(words) || is_named(&words[0], &OTHER_LAUNCHERS)
}

/// Whether the command, or a shell script or makefile that it runs, names a JVM's launcher.
pub fn may_start_a_jvm(words: &[OsString], folder: &Path) -> bool {
    let names_one = |text: &str| {
        let mut words = text.split(|next: char| next.is_whitespace() || "\"';&|()=".contains(next));
        words.any(|word| starts_a_jvm(&[word.into()]))
    };
    let program = which(&words[0]).ok();
    let makefile = is_named(&words[0], &["make"]).then(|| folder.join("Makefile"));
    let mut files = words.iter().map(|word| folder.join(word)).chain(program).chain(makefile);
    let is_such_a_script = |file: PathBuf| {
        let is_small =
            file.metadata().is_ok_and(|about| about.is_file() && about.len() <= LONGEST_SCRIPT);
        let text = is_small.then(|| fs::read_to_string(&file).ok()).flatten().unwrap_or_default();
        let is_script =
            is_for_a_shell(&text) || file.ends_with("Makefile") || has_extension(&file, &["sh"]);
        is_script && names_one(&text)
    };
    words.iter().any(|word| names_one(&word.to_string_lossy())) || files.any(is_such_a_script)
}

/// As much of the class path as the command and the environment show.
pub fn class_path(words: &[OsString], folder: &Path) -> Vec<PathBuf> {
    let options = ["-cp", "-classpath", "--class-path", "-jar", "-p", "--module-path"];
    let given = words.windows(2).filter(|pair| options.iter().any(|option| pair[0] == *option));
    let texts = given.map(|pair| pair[1].clone()).chain(env::var_os("CLASSPATH"));
    texts.flat_map(|text| class_path_entries(&text, folder)).collect()
}

pub fn make_gradle_rerun_tests(words: &mut Vec<OsString>, script: &Path) {
    if is_named(&words[0], &GRADLE) {
        words.splice(1..1, ["--init-script".into(), script.into()]);
    }
}

/// The entries of a class path, with each `lib/*` as the jars that it stands for.
pub fn class_path_entries(text: &OsStr, folder: &Path) -> Vec<PathBuf> {
    let entries = env::split_paths(text).filter(|entry| *entry != Path::new(""));
    let expanded = |entry: PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
        Some(jars) => jars_in(jars, 1),
        None => vec![entry.components().collect()],
    };
    entries.map(|entry| folder.join(entry)).flat_map(expanded).collect()
}
