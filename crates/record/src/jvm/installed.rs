//! The libraries on a command's class path.

use std::fs;

use runsayer_trace::Digest;

use super::archive::{Archives, is_jar};
use super::artifact::{self, ContentExtent, JarContent};
use super::launch;
use crate::language::InstalledPackage;
use crate::setup::{Program, RecordingSetup};

/// In the order of the class path. A build tool's is not known.
pub fn packages(setup: &RecordingSetup) -> Vec<InstalledPackage> {
    let class_path = match &setup.program {
        Program::Call(call) => call.compiled_code().unwrap_or_default().to_vec(),
        Program::Command(words) if launch::starts_a_jvm(words) => {
            launch::class_path(words, &setup.folder)
        }
        Program::Command(_) => Vec::new(),
    };
    let (mut archives, mut packages) = (Archives::default(), Vec::new());
    for jar in class_path.iter().filter(|entry| is_jar(entry)) {
        for JarContent { artifact, extent } in artifact::contents(jar, &mut archives, |_| true) {
            let content = match extent {
                ContentExtent::WholeJar => Digest::of(&fs::read(jar).unwrap_or_default()),
                _ => Digest::of(artifact.to_string().as_bytes()),
            };
            packages.push(InstalledPackage {
                name: artifact.name,
                version: artifact.version,
                content,
            });
        }
    }
    packages
}
