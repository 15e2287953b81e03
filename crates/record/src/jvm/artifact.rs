//! The Maven coordinates of jars, and of the libraries that are packed into one.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use rustc_hash::FxHashSet;

use super::archive::{Archives, jars_in};
use crate::paths::read_text;
use crate::sources::SourceRoots;

/// Whatever is None is not known, or was not said.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Artifact {
    pub group: Option<String>,
    pub name: String,
    pub version: Option<String>,
}

/// An artifact whose classes are in a jar.
pub struct JarContent {
    pub artifact: Artifact,
    pub extent: ContentExtent,
}

pub enum ContentExtent {
    WholeJar,
    /// A jar within the jar, as Spring Boot packs them, with its entries.
    Nested(FxHashSet<String>),
    /// Its classes lie among those of others.
    Merged,
}

impl Artifact {
    /// `GROUP:NAME:VERSION`, `GROUP:NAME`, `NAME:VERSION` or `NAME`.
    pub fn parse(text: &str) -> Option<Self> {
        let artifact = |group: Option<&str>, name: &str, version: Option<&str>| {
            let (group, version) = (group.map(Into::into), version.map(Into::into));
            Some(Self { group, name: name.into(), version })
        };
        let parts: Vec<_> = text.split(':').collect();
        match parts[..] {
            _ if !parts.iter().all(|part| is_plain(part)) => None,
            [name] => artifact(None, name, None),
            [name, version] if is_version(version) => artifact(None, name, Some(version)),
            [group, name] => artifact(Some(group), name, None),
            [group, name, version] => artifact(Some(group), name, Some(version)),
            _ => None,
        }
    }

    pub fn all_named(sources: &SourceRoots) -> impl Iterator<Item = Self> {
        sources.packages().iter().filter_map(|name| Self::parse(name))
    }

    /// Whether a dependency's name can only be that of a JVM library.
    pub fn has_group(name: &str) -> bool {
        Self::parse(name).is_some_and(|artifact| artifact.group.is_some())
    }

    /// The folders of its versions, in Maven's repository and in Gradle's cache.
    pub fn local_folders(&self) -> Vec<PathBuf> {
        let Some(group) = &self.group else { return Vec::new() };
        let home = env::home_dir().unwrap_or_default();
        let gradle = env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
        let mavens = home.join(".m2/repository").join(group.replace('.', "/"));
        let gradles = gradle.join("caches/modules-2/files-2.1").join(group);
        vec![mavens.join(&self.name), gradles.join(&self.name)]
    }

    /// With all of its coordinates. Without a version, it has the only one on this machine.
    pub fn with_local_version(&self) -> Option<Self> {
        let folders =
            self.local_folders().into_iter().filter_map(|folder| fs::read_dir(folder).ok());
        let with_a_jar =
            folders.flatten().flatten().filter(|folder| !jars_in(&folder.path(), 2).is_empty());
        let versions: FxHashSet<_> =
            with_a_jar.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        let only = versions.iter().next().filter(|_| versions.len() == 1);
        let artifact = Self { version: self.version.as_ref().or(only).cloned(), ..self.clone() };
        artifact.coordinates().is_some().then_some(artifact)
    }

    /// Whether the two may be versions of one library.
    pub fn is_namesake(&self, other: &Self) -> bool {
        self.name == other.name && may_agree(&self.group, &other.group)
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.is_namesake(other) && may_agree(&self.version, &other.version)
    }

    /// With what only `other` knows.
    pub fn completed_by(&self, other: &Self) -> Self {
        let group = self.group.clone().or(other.group.clone());
        let version = self.version.clone().or(other.version.clone());
        Self { group, name: self.name.clone(), version }
    }

    /// None unless all three are known, and each is safe in a path and on a command line.
    pub fn coordinates(&self) -> Option<[&str; 3]> {
        let parts = [self.group.as_deref()?, &self.name, self.version.as_deref()?];
        parts.iter().all(|part| is_plain(part)).then_some(parts)
    }

    /// Whether a package, written like `org/jsoup/nodes`, is named after it.
    pub fn gives_name_to(&self, package: &str) -> bool {
        let last_word = self.name.rsplit('-').next().unwrap_or_default();
        let Some(group) = &self.group else { return false };
        match group.contains('.') {
            true => Path::new(package).starts_with(group.replace('.', "/")),
            // Such as `commons-cli:commons-cli`.
            false => package.split('/').take(4).any(|part| part == last_word),
        }
    }

    /// Such as `jsoup-1.18.1.jar`.
    fn of_file_name(jar: &Path) -> Self {
        let stem = jar.file_stem().unwrap_or_default().to_string_lossy();
        // The number in `log4j-1.2-api-2.24.0` is part of the name.
        let dashes = stem.match_indices('-').map(|(at, _)| at);
        let versions = dashes.filter(|&dash| is_version(&stem[dash + 1..]));
        let word_after = |dash: usize, end: char| stem[dash + 1..].split(end).next().unwrap_or("");
        let is_dotted = |&dash: &usize| word_after(dash, '-').contains('.');
        let is_stamp = |&dash: &usize| word_after(dash, '.').len() == 8;
        let dotted = versions.clone().filter(is_dotted).rfind(|dash| !is_stamp(dash));
        let dash = dotted.or(versions.clone().next());
        let name = stem[..dash.unwrap_or(stem.len())].into();
        Self { group: None, name, version: dash.map(|at| stem[at + 1..].into()) }
    }

    /// In Maven's repository or Gradle's cache.
    fn of_path(jar: &Path) -> Option<Self> {
        let parts: Vec<_> = jar.iter().rev().map(|part| part.to_str()).collect::<Option<_>>()?;
        let (group, name, version) = match parts[..] {
            [_, _, version, name, group, "files-2.1", ..] => {
                (Some(group.to_owned()), name, version)
            }
            [file, version, name, ..]
                if file
                    .starts_with(&format!("{name}-{}", version.trim_end_matches("SNAPSHOT"))) =>
            {
                let pom = read_text(jar.with_file_name(format!("{name}-{version}.pom")));
                let groups =
                    pom.split("<groupId>").skip(1).filter_map(|rest| rest.split('<').next());
                let folder = jar.ancestors().nth(3)?;
                let groups =
                    groups.map(str::trim).filter(|group| folder.ends_with(group.replace('.', "/")));
                (groups.max_by_key(|group| group.len()).map(str::to_owned), name, version)
            }
            _ => return None,
        };
        Some(Self { group, name: name.into(), version: Some(version.into()) })
    }

    fn of_properties(text: &str) -> Option<Self> {
        let value = |key: &str| {
            text.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()))
        };
        let name = value("artifactId=")?;
        Some(Self { group: value("groupId="), name, version: value("version=") })
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.group.as_deref(), Some(&self.name), self.version.as_deref()];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(":"))
    }
}

/// The jar's own artifact comes first. Of the jars within it, only the wanted ones are opened.
pub fn contents(
    jar: &Path,
    archives: &mut Archives,
    is_wanted: impl Fn(&Artifact) -> bool,
) -> Vec<JarContent> {
    let entries = archives.entries(jar);
    let mavens = entries.iter().filter(|entry| entry.starts_with("META-INF/maven/"));
    let properties = mavens.filter(|entry| entry.ends_with("/pom.properties"));
    let texts = properties.filter_map(|entry| archives.read(jar, entry));
    let mut merged: Vec<_> =
        texts.filter_map(|text| Artifact::of_properties(&String::from_utf8_lossy(&text))).collect();
    let mut own = Artifact::of_path(jar).unwrap_or_else(|| Artifact::of_file_name(jar));
    if let Some(at) = merged.iter().position(|artifact| artifact.is_namesake(&own)) {
        own = merged.remove(at).completed_by(&own);
    }
    let mut contents = vec![JarContent { artifact: own, extent: ContentExtent::WholeJar }];
    for entry in entries.iter().filter(|entry| entry.ends_with(".jar")) {
        let mut artifact = Artifact::of_file_name(Path::new(entry));
        if is_wanted(&artifact) {
            let inner = archives.entries_within(jar, entry);
            let ending = format!("/{}/pom.properties", artifact.name);
            let group = |entry: &String| {
                Some(entry.strip_prefix("META-INF/maven/")?.strip_suffix(&ending)?.to_owned())
            };
            artifact.group = inner.iter().find_map(group);
            let extent = ContentExtent::Nested(inner.into_iter().collect());
            contents.push(JarContent { artifact, extent });
        }
    }
    let among_others = |artifact| JarContent { artifact, extent: ContentExtent::Merged };
    contents.into_iter().chain(merged.into_iter().map(among_others)).collect()
}

fn may_agree(own: &Option<String>, other: &Option<String>) -> bool {
    own.is_none() || other.is_none() || own == other
}

fn is_version(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

fn is_plain(part: &str) -> bool {
    part.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && part.chars().all(|letter| letter.is_alphanumeric() || "_-.+".contains(letter))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_jar_is_known_by_its_name_or_its_place() {
        for (jar, artifact) in [
            ("lib/jsoup-1.18.1.jar", "jsoup:1.18.1"),
            ("lib/jsoup.jar", "jsoup"),
            ("lib/json-20240303.jar", "json:20240303"),
            ("lib/guava-33.0.0-jre.jar", "guava:33.0.0-jre"),
            ("lib/log4j-1.2-api-2.24.0.jar", "log4j-1.2-api:2.24.0"),
            ("lib/tax-1.0-20240131.101500-3.jar", "tax:1.0-20240131.101500-3"),
            ("files-2.1/org.jsoup/jsoup/1.18.1/5e1f/jsoup-1.18.1.jar", "org.jsoup:jsoup:1.18.1"),
            ("repository/shop/tax/2-SNAPSHOT/tax-2-20240131.101500-3.jar", "tax:2-SNAPSHOT"),
        ] {
            let found = contents(Path::new(jar), &mut Archives::default(), |_| true);
            assert_eq!(found[0].artifact.to_string(), artifact);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_name_is_read_as_it_is_written_and_never_leads_out_of_a_folder(text in "[a1é./:-]{0,9}") {
            Artifact::of_file_name(Path::new(&text));
            if let Some(artifact) = Artifact::parse(&text) {
                prop_assert_eq!(artifact.to_string(), text.as_str());
                prop_assert!(!text.contains('/') && !text.contains(":."));
            }
        }
    }
}
