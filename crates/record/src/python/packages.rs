//! Installed packages: those that `--source` names, those in use, and copies of the sources, as after
//! `pip install .`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::modules::is_package;
use crate::code_registry::CodeRegistry;
use crate::paths::{has_extension, is_named, read_text};
use crate::sources::{SourcePlace, SourceRoots, is_installed};

pub const SITE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
/// How far below a source a package may lie, as in `packages/shop/src/shop`.
const DEEPEST_PACKAGE: usize = 4;

#[derive(Default)]
pub struct PackageFinder {
    /// By a folder on the path and the name of a distribution: the files that it put there.
    installed: FxHashMap<(PathBuf, String), FxHashSet<PathBuf>>,
    /// Whether the sources have the module that `--each` names.
    has_own_split_module: Option<bool>,
}

impl PackageFinder {
    /// None unless a source is the name of the file's module, of a package above it, or of the
    /// distribution that installed it.
    pub fn locate(&mut self, file: &Path, registry: &CodeRegistry) -> Option<SourcePlace> {
        let names = Some(registry.sources.packages()).filter(|names| !names.is_empty())?;
        let folder = import_folder(file)?;
        let below = file.strip_prefix(folder).ok()?;
        let module = below.with_extension("");
        let mut root = None;
        for name in names {
            let named = PathBuf::from(name.replace('-', "_").replace('.', "/"));
            let depth = match module.starts_with(&named) {
                true => named.iter().count(),
                false if self.files_of(folder, name).contains(below) => 1,
                false => continue,
            };
            registry.note_package(name);
            root = root.max(Some(folder.join(below.iter().take(depth).collect::<PathBuf>())));
        }
        // A dependency may ship its tests.
        Some(match registry.sources.locate_below(root?, file) {
            SourcePlace::Traced { .. } => traced_below(folder, below),
            other => other,
        })
    }

    /// For a file that is not among the sources. It is traced all the same if it is the test module
    /// that `--each` names, or in the same dependency as that module.
    pub fn locate_split(&mut self, file: &Path, registry: &CodeRegistry) -> Option<SourcePlace> {
        let (sources, module) = (&registry.sources, registry.filter.split_module());
        let (top, named) = (module.first()?, PathBuf::from_iter(module));
        let own_root = sources
            .roots()
            .iter()
            .find(|root| file.starts_with(root) && !is_installed(file, root, sources.conventions));
        let folder = match own_root {
            Some(root) => Some(root.as_path()).filter(|_| is_within(file, &named))?,
            None => {
                let folder = import_folder(file)?;
                let (package, module) = (folder.join(top), folder.join(&named));
                let is_needed = file.with_extension("").starts_with(&package)
                    && (module.is_dir() || module.with_extension("py").is_file())
                    && !sources.roots().iter().any(|root| root.starts_with(&package))
                    && (sources.locate_below(package, file).is_traced() || is_within(file, &named));
                is_needed.then_some(folder)?
            }
        };
        // The project's own `parser` or `random` is meant, if it has one.
        let is_own = |source: PathBuf| {
            has_extension(&source, &["py"])
                && is_within(&source, &named)
                && sources.locate(&source).is_traced()
        };
        let has_own = self.has_own_split_module.get_or_insert_with(|| sources.files().any(is_own));
        Some(traced_below(folder, file.strip_prefix(folder).ok()?)).filter(|_| !*has_own)
    }

    fn files_of(&mut self, folder: &Path, name: &str) -> &FxHashSet<PathBuf> {
        self.installed.entry((folder.into(), name.into())).or_insert_with(|| {
            let normal = |name: &str| name.to_lowercase().replace(['-', '.'], "_");
            let is_its_own = |entry: &fs::DirEntry| {
                let file_name = entry.file_name();
                let release = file_name.to_str().and_then(|name| name.strip_suffix(".dist-info"));
                let name_and_version = release.and_then(|release| release.rsplit_once('-'));
                name_and_version.is_some_and(|(own, _)| normal(own) == normal(name))
            };
            let about = fs::read_dir(folder).into_iter().flatten().flatten().find(is_its_own);
            let record =
                about.map(|about| read_text(about.path().join("RECORD"))).unwrap_or_default();
            record.lines().filter_map(|row| Some(row.split_once(',')?.0.into())).collect()
        })
    }
}

/// For a file that is not among the sources: its place, if it may define another version of the
/// function with this qualified name. It may have moved within its package.
pub fn locate_other_version(file: &Path, function: &str) -> Option<SourcePlace> {
    let (outer, name) = function.rsplit_once('.')?;
    let folder = import_folder(file)?;
    let below = file.strip_prefix(folder).ok()?;
    let top = Path::new(below.iter().next()?).file_stem()?;
    let may_define = outer.split('.').any(|part| top == part)
        && read_text(file).contains(&format!("def {name}"));
    may_define.then(|| traced_below(folder, below))
}

fn traced_below(folder: &Path, below: &Path) -> SourcePlace {
    SourcePlace::Traced { name: below.to_string_lossy().into(), folder: folder.into() }
}

/// Whether the name of the file's module, or of a package above it, ends in this way.
fn is_within(file: &Path, module: &Path) -> bool {
    let mut packages = file.ancestors().skip(1).take_while(|folder| is_package(folder));
    file.with_extension("").ends_with(module) || packages.any(|package| package.ends_with(module))
}

/// The folder on Python's path that a module is imported from.
fn import_folder(file: &Path) -> Option<&Path> {
    site_folder(file).or_else(|| file.ancestors().skip(1).find(|folder| !is_package(folder)))
}

fn site_folder(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| is_named(folder, &SITE_FOLDERS))
}

/// The installed packages that traced code imports, and that are not traced themselves.
pub fn imported_libraries(registry: &CodeRegistry) -> BTreeSet<String> {
    let top_level = |file: PathBuf| {
        let top = file.strip_prefix(site_folder(&file)?).ok()?.iter().next()?;
        Some(top.to_str()?.trim_end_matches(".py").to_owned())
    };
    let [untraced, traced] = [false, true].map(|is_traced| {
        let files = registry.loaded(|place| place.is_traced() == is_traced);
        BTreeSet::from_iter(files.into_iter().filter_map(top_level))
    });
    let units = registry.units();
    let sources = units.iter().filter(|unit| unit.path.ends_with(".py"));
    let imported: FxHashSet<_> = sources.flat_map(|unit| imports(&unit.source)).collect();
    untraced.difference(&traced).filter(|name| imported.contains(name.as_str())).cloned().collect()
}

/// The top-level names in a source's import statements.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let lists = source.split(['\n', ';']).filter_map(|statement| {
        match statement.trim().split_once(' ')? {
            ("import", modules) => Some(modules),
            ("from", rest) => rest.split_whitespace().next(),
            _ => None,
        }
    });
    let modules = lists.flat_map(|list| list.split(','));
    modules.filter_map(|module| module.trim().split(['.', ' ']).next())
}

/// Knows a file in `site-packages` for a copy of one of the sources.
#[derive(Default)]
pub struct InstalledCopies {
    /// By the name of a top-level module or package: the folders that have one, the nearest first.
    folders: Option<FxHashMap<OsString, Vec<PathBuf>>>,
    outdated: FxHashSet<PathBuf>,
}

/// The installed file differs from this source.
pub struct OutdatedCopy(PathBuf);

impl InstalledCopies {
    /// The source that a loaded file is a copy of, or else the file itself.
    pub fn original(&mut self, file: &Path, registry: &CodeRegistry) -> PathBuf {
        let source = self.source_of(file, &registry.sources);
        if let Err(OutdatedCopy(source)) = &source
            && self.outdated.insert(source.clone())
        {
            let cause = format!("it differs from {}; install the project again", source.display());
            registry.warn_untraced(file, cause);
        }
        source.ok().flatten().unwrap_or_else(|| file.into())
    }

    pub fn source_of(
        &mut self,
        file: &Path,
        sources: &SourceRoots,
    ) -> Result<Option<PathBuf>, OutdatedCopy> {
        let Some(below) = site_folder(file).and_then(|site| file.strip_prefix(site).ok()) else {
            return Ok(None);
        };
        let known = self.folders.get_or_insert_with(|| import_folders(sources));
        let Some(folders) = below.iter().next().and_then(|top| known.get(top)) else {
            return Ok(None);
        };
        let is_traced = |file: &Path| sources.locate(file).is_traced();
        let Some(content) = fs::read(file).ok().filter(|_| !is_traced(file)) else {
            return Ok(None);
        };
        let mut outdated = None;
        for folder in folders {
            let source = folder.join(below);
            match fs::read(&source).ok().filter(|_| is_traced(&source)) {
                Some(own) if own == content => return Ok(Some(source)),
                // A build may write constants into a file, and an example may have a library's name.
                Some(own) if has_functions(&own) && is_main_folder(folder, sources) => {
                    outdated = outdated.or(Some(OutdatedCopy(source)));
                }
                _ => {}
            }
        }
        outdated.map_or(Ok(None), Err)
    }
}

fn has_functions(source: &[u8]) -> bool {
    source.windows(4).any(|word| word == b"def ")
}

fn is_main_folder(folder: &Path, sources: &SourceRoots) -> bool {
    let is_its_own = |root: &PathBuf| root.ancestors().nth(is_package(root).into()) == Some(folder);
    folder.ends_with("src") || sources.roots().iter().any(is_its_own)
}

fn import_folders(sources: &SourceRoots) -> FxHashMap<OsString, Vec<PathBuf>> {
    let mut tops = Vec::new();
    for root in sources.roots() {
        let first = tops.len();
        // A source may be a package, or a part of one.
        let packages = root.ancestors().skip(1).take_while(|folder| is_package(folder));
        tops.push(packages.last().unwrap_or(root).to_owned());
        let may_hold_packages = |entry: &DirEntry| {
            let folder = entry.path();
            let is_generated = entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.file_name() == "build"
                || is_installed(folder, root, sources.conventions)
                || folder.join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !is_generated && !is_package(folder)
        };
        let mut entries = WalkDir::new(root).max_depth(DEEPEST_PACKAGE).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let is_folder = entry.file_type().is_dir();
            if is_folder && !may_hold_packages(&entry) {
                entries.skip_current_dir();
            }
            if is_folder || has_extension(entry.path(), &["py"]) {
                tops.push(entry.into_path());
            }
        }
        // The sources keep their order, since a diff's checkout must come before the working tree.
        tops[first..].sort_by_cached_key(|top| (top.iter().count(), top.clone()));
    }
    tops.dedup();
    let mut folders = FxHashMap::<_, Vec<_>>::default();
    for (name, folder) in tops.iter().filter_map(|top| top.file_name().zip(top.parent())) {
        folders.entry(name.to_owned()).or_default().push(folder.to_owned());
    }
    folders
}
