//! The cargo package that a source file belongs to, and the names by which `--source` asks for one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sources::{SourcePlace, SourceRoots};

pub const MANIFEST: &str = "Cargo.toml";
/// In cargo's home.
const DOWNLOADS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];

pub fn is_downloaded(path: &Path) -> bool {
    DOWNLOADS.iter().any(|part| path.to_string_lossy().contains(part))
}

/// Whether `cargo vendor` has copied the package in this folder.
pub fn is_vendored(folder: &Path) -> bool {
    folder.join(".cargo-checksum.json").exists()
}

/// Whether a file is of a crate that runs in the compiler.
pub fn is_in_a_macro(file: &Path) -> bool {
    let text = file.ancestors().find_map(|folder| fs::read_to_string(folder.join(MANIFEST)).ok());
    let manifest = text.and_then(|text| toml::from_str::<toml::Table>(&text).ok());
    manifest.as_ref().and_then(|manifest| manifest.get("lib")).is_some_and(|library| {
        let is_set = |key: &&str| library.get(*key).and_then(toml::Value::as_bool) == Some(true);
        ["proc-macro", "proc_macro"].iter().any(is_set)
    })
}

/// A registry tells neither `-` from `_`, nor capitals from small letters.
pub fn normal_name(name: &str) -> String {
    name.replace('-', "_").to_lowercase()
}

/// `NAME` or `NAME@VERSION`, where the version may lack its last parts.
pub struct PackageRequest<'t> {
    pub name: &'t str,
    /// Empty for any.
    pub version: &'t str,
}

impl<'t> PackageRequest<'t> {
    /// None for what cannot be a crate, such as `org.jsoup:jsoup`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let (name, version) = text.split_once('@').unwrap_or((text, ""));
        let is_name = name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        (is_name && !name.is_empty()).then_some(Self { name, version })
    }

    pub fn has_name(&self, name: &str) -> bool {
        normal_name(self.name) == normal_name(name)
    }
}

pub struct CargoPackage {
    pub name: String,
    pub version: String,
    pub folder: PathBuf,
}

impl CargoPackage {
    pub fn of(file: &Path) -> Option<Self> {
        let mut manifests = file.ancestors().filter_map(|folder| {
            let text = fs::read_to_string(folder.join(MANIFEST)).ok()?;
            Some((folder, toml::from_str::<toml::Table>(&text).ok()?))
        });
        let (folder, manifest) = manifests.next()?;
        let field = |package: &toml::Value, name| Some(package.get(name)?.as_str()?.to_owned());
        let inherited =
            |manifest: &toml::Table| field(manifest.get("workspace")?.get("package")?, "version");
        let package = manifest.get("package")?;
        let version = field(package, "version")
            .or_else(|| inherited(&manifest))
            .or_else(|| manifests.find_map(|(_, manifest)| inherited(&manifest)));
        let (name, version) = (field(package, "name")?, version.unwrap_or_default());
        Some(Self { name, version, folder: folder.to_owned() })
    }

    /// Whether `text` is a [`PackageRequest`] for it.
    pub fn is_named_by(&self, text: &str) -> bool {
        let Some(request) = PackageRequest::parse(text) else { return false };
        let rest = self.version.strip_prefix(request.version);
        let is_whole = |rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '+']);
        request.has_name(&self.name) && (request.version.is_empty() || rest.is_some_and(is_whole))
    }

    /// A file's name starts with the package's, so it is the same on every machine.
    pub fn locate(&self, file: &Path, sources: &SourceRoots) -> SourcePlace {
        match sources.locate_below(self.folder.clone(), file) {
            SourcePlace::Traced { name, folder } => {
                SourcePlace::Traced { name: format!("{}/{name}", self.name), folder }
            }
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_names_a_package_in_either_spelling_and_by_whole_parts_of_its_version() {
        let package =
            CargoPackage { name: "text-wrap".into(), version: "0.16.2".into(), folder: "/".into() };

        for text in ["text-wrap", "text_wrap", "text_wrap@0.16", "text-wrap@0.16.2"] {
            assert!(package.is_named_by(text), "{text}");
        }
        for text in ["textwrap", "text-wrap@0.1", "text-wrap@0.16.20", "a.b:text-wrap", "@0.16"] {
            assert!(!package.is_named_by(text), "{text}");
        }
    }
}
