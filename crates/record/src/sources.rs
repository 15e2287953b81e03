//! Which files are traced, and what they are called.

use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::cache::{self, CHECKOUTS};
use crate::error::{Error, Result};

const OTHER_PEOPLES_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "node_modules"];
/// Where a compiled project keeps code that is not its own, or that only tests it.
const BUNDLED_FOLDERS: [&str; 7] =
    ["_deps", "third_party", "vendor", "googletest", "CMakeFiles", "benches", "unittests"];
const COMPILED_EXTENSIONS: [&str; 12] =
    ["c", "h", "cc", "cpp", "cxx", "c++", "C", "hh", "hpp", "hxx", "inl", "rs"];
const OTHER_EXTENSIONS: [&str; 6] = ["py", "jar", "class", "java", "kt", "scala"];
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// Whether a file below `root` lies among installed packages, or in an interpreter's own folder.
pub fn is_installed(file: &Path, root: &Path) -> bool {
    file.ancestors().take_while(|folder| *folder != root).any(|folder| {
        OTHER_PEOPLES_FOLDERS.iter().any(|name| folder.ends_with(name))
            || ENVIRONMENT_MARKERS.iter().any(|marker| folder.join(marker).exists())
    })
}

/// What a user means by a source in `folder`: an absolute path, or else the name of a dependency.
pub fn source_in(folder: &Path, source: &Path) -> PathBuf {
    let path: PathBuf = folder.join(source).components().collect();
    let is_name = source.to_str().is_some_and(|name| {
        name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-.:@".contains(letter))
    });
    let extension = source.extension().unwrap_or_default();
    let is_file_name =
        is_compiled(source) || OTHER_EXTENSIONS.iter().any(|known| extension == *known);
    if is_name && !is_file_name && !path.exists() { source.into() } else { path }
}

#[derive(Debug)]
pub struct Sources {
    roots: Vec<PathBuf>,
    packages: Vec<String>,
    checkouts: PathBuf,
}

#[derive(Clone)]
pub enum Place {
    /// `name` is the path that the user sees; `folder` is what it is relative to.
    Traced {
        name: String,
        folder: PathBuf,
    },
    /// Below a root, but a test or a dependency.
    LeftOut,
    Outside,
}

impl Sources {
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        let resolve = |path: &PathBuf| {
            path.canonicalize().map_err(|cause| Error::BadSource { path: path.clone(), cause })
        };
        let (roots, packages): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_absolute());
        let roots = roots.into_iter().map(resolve).collect::<Result<_>>()?;
        let packages = packages.into_iter().map(|name| name.display().to_string()).collect();
        Ok(Self { roots, packages, checkouts: cache::path().join(CHECKOUTS) })
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The dependencies to trace, as the user named them.
    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    pub fn locate(&self, file: &Path) -> Place {
        // A link counts where its target is, or else where it lies itself.
        let lies_at = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        let inside = |file: Option<PathBuf>| {
            let file = file?;
            let roots = self.roots.iter().filter(|root| file.starts_with(root));
            Some((roots.max_by_key(|root| root.as_os_str().len())?, file))
        };
        let Some((root, file)) = inside(file.canonicalize().ok()).or_else(|| inside(lies_at()))
        else {
            return Place::Outside;
        };
        let is_bundled = |path: &Path| {
            is_compiled(&file)
                && (BUNDLED_FOLDERS.iter().any(|it| path.ends_with(it))
                    || path.join("CACHEDIR.TAG").exists())
        };
        if file
            .ancestors()
            .take_while(|path| path != root)
            .any(|it| is_left_out(it) || is_bundled(it))
        {
            return Place::LeftOut;
        }
        let mut folders = file.ancestors().skip(1).skip_while(|it| *root != file && it != root);
        let below = |folder: &Path| file.strip_prefix(folder).unwrap_or(&file).to_owned();
        let is_unique = |folder: &&Path| !self.has_another(root, &below(folder));
        let folder = folders.find(is_unique).unwrap_or(root);
        Place::Traced { name: below(folder).to_string_lossy().into(), folder: folder.to_owned() }
    }

    /// Whether another root has a file of that name, as two packages both have `__init__.py`.
    fn has_another(&self, root: &Path, name: &Path) -> bool {
        // A checkout's files go by the same names as the working tree's.
        let side = |root: &Path| root.starts_with(&self.checkouts);
        let mut others = self.roots.iter().filter(|it| *it != root && side(it) == side(root));
        others.any(|other| other.join(name).is_file() || other.is_file() && other.ends_with(name))
    }

    /// Every file below the roots that is not left out, in a fixed order.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.roots.iter().flat_map(|root| {
            let entries = WalkDir::new(root).sort_by_file_name().into_iter();
            entries
                .filter_entry(|entry| {
                    entry.depth() == 0 || !entry.file_type().is_dir() || !is_left_out(entry.path())
                })
                .flatten()
                .filter(|entry| entry.file_type().is_file())
                .map(walkdir::DirEntry::into_path)
        })
    }
}

impl fmt::Display for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        f.write_str(&[&roots[..], &self.packages].concat().join(", "))
    }
}

/// Whether a file is of C, C++ or Rust.
pub fn is_compiled(file: &Path) -> bool {
    file.extension().is_some_and(|it| COMPILED_EXTENSIONS.iter().any(|known| it == *known))
}

/// Test code would leak its verdicts into the facts, and dependencies are not what is judged.
fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if let Some(stem) = name.strip_suffix(".py") {
        return stem.starts_with("test_")
            || stem.ends_with("_test")
            || ["conftest", "tests"].contains(&stem);
    }
    if let Some((stem, _)) = name.rsplit_once('.').filter(|_| is_compiled(path)) {
        let endings = ["_test", "_tests", "_unittest", "-test", "Test", "Tests"];
        return stem.starts_with("test_")
            || stem == "tests"
            || endings.iter().any(|it| stem.ends_with(it));
    }
    name.starts_with('.')
        || ["test", "tests"].contains(&&*name) && !is_main_package(path)
        || OTHER_PEOPLES_FOLDERS.contains(&&*name)
        || ENVIRONMENT_MARKERS.iter().any(|marker| path.join(marker).exists())
}

/// Maven and Gradle keep tests apart, so here `test` is part of a name, as in `com.test.shop`.
fn is_main_package(folder: &Path) -> bool {
    let roots = ["src/main/java", "src/main/kotlin", "src/main/scala", "src/main/groovy"];
    folder.ancestors().any(|above| roots.iter().any(|root| above.ends_with(root)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn names(roots: &[&str], files: &[&str]) -> Vec<String> {
        let project = tempfile::tempdir().unwrap();
        for file in files {
            let path = project.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let roots: Vec<_> = roots.iter().map(|root| project.path().join(root)).collect();
        let sources = Sources::new(&roots).unwrap();
        let name = |file: &&str| match sources.locate(&project.path().join(file)) {
            Place::Traced { name, .. } => name,
            Place::LeftOut => "left out".to_owned(),
            Place::Outside => "outside".to_owned(),
        };
        files.iter().map(name).collect()
    }

    #[test]
    fn tests_and_environments_are_left_out_but_names_that_start_alike_are_not() {
        let files = ["builder.py", "envelope.py", "testing/a.py", "tests/a.py", "a_test.py"];
        assert_eq!(
            names(&["."], &files),
            ["builder.py", "envelope.py", "testing/a.py", "left out", "left out"]
        );
        assert_eq!(names(&["."], &["box/pyvenv.cfg", "box/lib/a.py"])[1], "left out");
    }

    #[test]
    fn what_is_named_as_a_source_is_traced_even_if_it_looks_like_a_test() {
        let files = ["tests/helper.py", "test_a.py", "b.py"];
        assert_eq!(names(&["tests", "test_a.py"], &files), ["helper.py", "test_a.py", "outside"]);
    }

    #[test]
    fn files_of_the_same_name_in_two_sources_keep_their_folder() {
        let files = ["a/util.py", "b/util.py", "b/only.py"];
        assert_eq!(names(&["a", "b"], &files), ["a/util.py", "b/util.py", "only.py"]);
    }
}
