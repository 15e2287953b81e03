//! What the words of a command say about the JVM that it starts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::class_path;
use crate::error::{Error, Result};

pub const MAVEN: [&str; 2] = ["mvn", "mvnw"];
pub const GRADLE: [&str; 2] = ["gradle", "gradlew"];
const OTHER_LAUNCHERS: [&str; 4] = ["java", "kotlin", "scala", "sbt"];
const LONGEST_SCRIPT: u64 = 1 << 20;
/// The options of `java` whose value is the next word.
const WITH_A_VALUE: [&str; 12] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
];

pub fn is_named(word: &OsString, names: &[&str]) -> bool {
    Path::new(word).file_name().is_some_and(|name| names.iter().any(|own| name == *own))
}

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
    let program = crate::fingerprint::on_path(&words[0]);
    let makefile = is_named(&words[0], &["make"]).then(|| folder.join("Makefile"));
    let mut files = words.iter().map(|word| folder.join(word)).chain(program).chain(makefile);
    words.iter().any(|word| names_one(&word.to_string_lossy()))
        || files.any(|file| {
            let is_small =
                file.metadata().is_ok_and(|about| about.is_file() && about.len() <= LONGEST_SCRIPT);
            let text =
                is_small.then(|| fs::read_to_string(&file).ok()).flatten().unwrap_or_default();
            let is_for_a_shell = text
                .lines()
                .next()
                .is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
            (is_for_a_shell
                || file.ends_with("Makefile")
                || file.extension().is_some_and(|extension| extension == "sh"))
                && names_one(&text)
        })
}

/// As much of the class path as the command and the environment show.
pub fn class_path(words: &[OsString], folder: &Path) -> Vec<PathBuf> {
    let given = words.windows(2).filter(|pair| {
        ["-cp", "-classpath", "--class-path", "-jar", "-p", "--module-path"]
            .iter()
            .any(|option| pair[0] == *option)
    });
    let texts = given.map(|pair| pair[1].clone()).chain(env::var_os("CLASSPATH"));
    texts.flat_map(|text| class_path::entries(&text, folder)).collect()
}

pub fn make_gradle_rerun_tests(words: &mut Vec<OsString>, script: &Path) {
    if is_named(&words[0], &GRADLE) {
        words.splice(1..1, ["--init-script".into(), script.into()]);
    }
}

/// A `java` command, taken apart so that the agent's host can stand in for its main class.
pub struct Launch {
    /// All that comes before the program's own arguments.
    fixed: Vec<OsString>,
}

impl Launch {
    pub fn of(words: &[OsString]) -> Result<Self> {
        let mut at = 1;
        while let Some(option) =
            words.get(at).and_then(|it| it.to_str()).filter(|it| it.starts_with(['-', '@']))
        {
            at += 1 + usize::from(WITH_A_VALUE.contains(&option));
        }
        let fixed = words.get(..=at).filter(|fixed| {
            let is_module = ["-m", "--module"].iter().any(|it| fixed[at - 1] == *it);
            let is_source = Path::new(&fixed[at]).extension().is_some_and(|it| it == "java");
            is_named(&fixed[0], &["java"]) && !is_module && !is_source
        });
        fixed.map(|fixed| Self { fixed: fixed.to_vec() }).ok_or_else(|| Error::BadCommand {
            cause: "--keep-alive needs a command such as `java -cp CLASSES Main …` or \
                    `java -jar APP.jar …`; write it so, or leave --keep-alive out"
                .to_owned(),
        })
    }

    /// False if a case is put into the JVM's own options, or is no text.
    pub fn can_run(&self, words: &[OsString]) -> bool {
        words.starts_with(&self.fixed) && words.iter().all(|word| word.to_str().is_some())
    }

    pub fn arguments<'w>(&self, words: &'w [OsString]) -> &'w [OsString] {
        &words[self.fixed.len()..]
    }

    /// The command that starts `JobThread.java`.
    pub fn hosted(&self, pipes: [&Path; 2]) -> Vec<OsString> {
        let mut words = self.fixed.clone();
        let main_class = match words.as_mut_slice() {
            [.., option, _] if option == "-jar" => {
                *option = "-cp".into();
                None
            }
            _ => words.pop(),
        };
        words.push("java.runsayer.JobThread".into());
        words.into_iter().chain(pipes.map(Into::into)).chain(main_class).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosted(command: &str) -> Option<String> {
        let words: Vec<_> = command.split(' ').map(OsString::from).collect();
        let hosted = Launch::of(&words).ok()?.hosted([Path::new("J"), Path::new("S")]);
        hosted.join(" ".as_ref()).into_string().ok()
    }

    #[test]
    fn the_host_takes_the_place_of_a_main_class_or_a_jar() {
        let expected = "/jdk/java -ea -cp a:b java.runsayer.JobThread J S shop.Main";
        assert_eq!(hosted("/jdk/java -ea -cp a:b shop.Main -x {}").unwrap(), expected);
        assert_eq!(
            hosted("java -jar a.jar {}").unwrap(),
            "java -cp a.jar java.runsayer.JobThread J S"
        );
        for other in ["java -cp a", "java Main.java", "java -p a -m a/b.C", "mvn exec:java"] {
            assert_eq!(hosted(other), None, "{other}");
        }
    }
}
