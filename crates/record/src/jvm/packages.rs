//! The dependencies that `--source` names, and those that it could name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_classfile::ClassFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archives;
use super::artifact::{self, Artifact, ContentExtent, JarContent};
use super::source_finder::SourceFinder;
use super::source_index::source_name;
use crate::code_registry::CodeRegistry;

/// Nobody looks for a program's faults in a language's runtime, its logging or its test framework.
const INFRASTRUCTURE: [&str; 3] = [RUNTIMES, LOGGERS, TEST_TOOLS];
const RUNTIMES: &str = "kotlin kotlinx scala groovy org/codehaus/groovy org/apache/groovy clojure";
const LOGGERS: &str = "org/slf4j org/apache/log4j org/apache/logging org/apache/commons/logging \
    ch/qos/logback org/jboss/logging";
const TEST_TOOLS: &str = "junit org/junit org/testng org/hamcrest org/assertj org/mockito \
    org/opentest4j org/scalatest org/aspectj org/jacoco org/apache/maven/surefire org/gradle";

pub struct JvmDependencies {
    registry: Arc<CodeRegistry>,
    /// As the user wrote it, and as far as it is known by now.
    named: Vec<(String, Artifact)>,
    /// By jar: what it has of them, each with its place among `named`.
    found: FxHashMap<PathBuf, Vec<(usize, JarContent)>>,
    /// The packages that traced classes refer to.
    used: FxHashSet<String>,
    /// By package: a jar that it was loaded from, untraced.
    untraced: FxHashMap<String, PathBuf>,
    /// By jar: all that it holds.
    libraries: FxHashMap<PathBuf, Vec<JarContent>>,
}

impl JvmDependencies {
    pub fn new(registry: &Arc<CodeRegistry>) -> Self {
        let names = registry.sources.packages().iter();
        let named = names.filter_map(|name| Some((name.clone(), Artifact::parse(name)?))).collect();
        let (found, used, untraced, libraries) = Default::default();
        Self { registry: Arc::clone(registry), named, found, used, untraced, libraries }
    }

    /// Whether a named dependency may have this package in this jar.
    pub fn may_have(&mut self, jar: &Path, package: &str, archives: &mut Archives) -> bool {
        if self.named.is_empty() {
            return false;
        } else if !self.found.contains_key(jar) {
            let found = self.look_into(jar, archives);
            self.found.insert(jar.to_owned(), found);
        }
        self.found[jar].iter().any(|(_, content)| match &content.extent {
            ContentExtent::WholeJar => true,
            ContentExtent::Nested(entries) => has_package(entries, package),
            // Test frameworks have copies of libraries, moved below their own packages.
            ContentExtent::Merged => {
                !is_infrastructure(package) || content.artifact.gives_name_to(package)
            }
        })
    }

    fn look_into(&mut self, jar: &Path, archives: &mut Archives) -> Vec<(usize, JarContent)> {
        let is_named =
            |artifact: &Artifact| self.named.iter().any(|(_, named)| named.is_namesake(artifact));
        let mut found = Vec::new();
        for content in artifact::contents(jar, archives, is_named) {
            let loaded = &content.artifact;
            let is_alike = |(name, named): &&(String, Artifact)| {
                named.is_namesake(loaded) || *name == loaded.name
            };
            if let Some(at) = self.named.iter().position(|(_, named)| named.may_be(loaded)) {
                let named = &mut self.named[at].1;
                let artifact = loaded.completed_by(named);
                // A bare name stands for the first library that has it.
                named.group.clone_from(&artifact.group);
                found.push((at, JarContent { artifact, ..content }));
            } else if let Some((name, _)) = self.named.iter().find(is_alike)
                && !matches!(content.extent, ContentExtent::Merged)
            {
                let cause = format!(
                    "it is {loaded}, and --source {name} stands for another; add --source {loaded}"
                );
                self.registry.warn_untraced(jar, cause);
            }
        }
        found
    }

    /// The named dependency that a class of this jar belongs to.
    pub fn artifact_of(
        &mut self,
        jar: &Path,
        class: &ClassFile,
        finder: &mut SourceFinder,
    ) -> Option<Artifact> {
        let (package, name) = source_name(class);
        let mut has_the_class = |JarContent { artifact, extent }: &JarContent| match extent {
            ContentExtent::WholeJar => finder.archives.has_class(jar, class.name()),
            ContentExtent::Nested(entries) => entries.contains(&format!("{}.class", class.name())),
            ContentExtent::Merged => match finder.jar_of(artifact, jar) {
                Ok(sources) => finder.archives.has(&sources, &format!("{package}/{name}")),
                Err(_) => artifact.gives_name_to(package),
            },
        };
        let (at, content) =
            self.found.get(jar)?.iter().find(|(_, content)| has_the_class(content))?;
        self.registry.note_package(&self.named[*at].0);
        Some(content.artifact.clone())
    }

    pub fn note_traced(&mut self, class: &ClassFile, archives: &mut Archives) {
        for (package, _) in class.referenced_classes().filter_map(|name| name.rsplit_once('/')) {
            if !self.used.contains(package) {
                self.used.insert(package.to_owned());
                self.note_library(package, archives);
            }
        }
    }

    pub fn note_untraced(&mut self, jar: &Path, package: &str, archives: &mut Archives) {
        if !is_infrastructure(package) {
            self.untraced.insert(package.to_owned(), jar.to_owned());
            self.note_library(package, archives);
        }
    }

    /// A package may be loaded before or after the first traced class that refers to it.
    fn note_library(&mut self, package: &str, archives: &mut Archives) {
        let Some(jar) = self.untraced.get(package).filter(|_| self.used.contains(package)) else {
            return;
        };
        let contents = self.libraries.entry(jar.clone());
        let contents = contents.or_insert_with(|| artifact::contents(jar, archives, |_| true));
        let holder = contents.iter().rfind(|content| match &content.extent {
            ContentExtent::WholeJar => true,
            ContentExtent::Nested(entries) => has_package(entries, package),
            ContentExtent::Merged => {
                content.artifact.gives_name_to(package)
                    && !contents[0].artifact.gives_name_to(package)
            }
        });
        self.registry.note_library(match holder {
            Some(JarContent { artifact: Artifact { group: Some(group), name, .. }, .. }) => {
                format!("{group}:{name}")
            }
            Some(JarContent { artifact, extent: ContentExtent::Nested(_) }) => {
                artifact.name.clone()
            }
            _ => jar.display().to_string(),
        });
    }
}

fn has_package(entries: &FxHashSet<String>, package: &str) -> bool {
    let mut classes = entries.iter().filter(|entry| entry.ends_with(".class"));
    classes.any(|class| class.rsplit_once('/').map_or("", |(folder, _)| folder) == package)
}

fn is_infrastructure(package: &str) -> bool {
    let mut known = INFRASTRUCTURE.iter().flat_map(|list| list.split(' '));
    known.any(|known| Path::new(package).starts_with(known))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::MutationMode;
    use crate::sources::SourceRoots;

    #[test]
    fn a_jar_is_a_library_if_traced_code_uses_it_and_it_is_no_logger() {
        let sources = SourceRoots::new(&[], &[]).unwrap();
        let registry = Arc::new(CodeRegistry::new(sources, Default::default(), MutationMode::No));
        let (mut packages, archives) = (JvmDependencies::new(&registry), &mut Archives::default());
        packages.used.extend(["org/jsoup", "org/slf4j", "tax"].map(String::from));
        for (jar, package) in [
            ("/files-2.1/org.jsoup/jsoup/1.0/5e1f/jsoup-1.0.jar", "org/jsoup"),
            ("/lib/slf4j-api.jar", "org/slf4j"),
            ("/lib/tax.jar", "tax"),
            ("/lib/unused.jar", "unused"),
        ] {
            packages.note_untraced(Path::new(jar), package, archives);
        }
        assert_eq!(Vec::from_iter(registry.libraries()), ["/lib/tax.jar", "org.jsoup:jsoup"]);
    }
}
