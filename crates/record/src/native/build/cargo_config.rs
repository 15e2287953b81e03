//! The few of cargo's settings that runsayer must know. Stable cargo does not print them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

pub struct CargoConfig {
    folder: PathBuf,
    /// What the command gets besides our own variables.
    environment: Vec<(OsString, OsString)>,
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
        let given = self.environment.iter().rfind(|(given, _)| given == name);
        given.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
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
pub fn option_values<'w>(words: &'w [OsString], option: &str) -> Vec<&'w str> {
    let own = words.iter().take_while(|word| *word != "--").enumerate();
    let value = |(at, word): (usize, &'w OsString)| match word.to_str()?.strip_prefix(option)? {
        "" => words.get(at + 1)?.to_str(),
        joined => joined.strip_prefix('='),
    };
    own.filter_map(value).collect()
}
