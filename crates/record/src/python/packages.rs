//! Python's dependencies: finding the files of one that `--source` names, and naming those in use.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogue::Catalogue;
use crate::sources::{Place, Sources};

const SITE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];

#[derive(Default)]
pub struct PackageFinder {
    /// By a folder on the path and the name of a distribution: the files that it put there.
    installed: FxHashMap<(PathBuf, String), FxHashSet<PathBuf>>,
}

impl PackageFinder {
    /// None unless a source is the name of the file's module, of a package above it, or of the
    /// distribution that installed it.
    pub fn locate(&mut self, file: &Path, catalogue: &Catalogue) -> Option<Place> {
        let names = Some(catalogue.sources.packages()).filter(|names| !names.is_empty())?;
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
            catalogue.note_package(name);
            root = root.max(Some(folder.join(below.iter().take(depth).collect::<PathBuf>())));
        }
        // A dependency may ship its tests.
        Some(match Sources::new(&[root?]).ok()?.locate(file) {
            Place::Traced { .. } => {
                Place::Traced { name: below.to_string_lossy().into(), folder: folder.into() }
            }
            other => other,
        })
    }

    fn files_of(&mut self, folder: &Path, name: &str) -> &FxHashSet<PathBuf> {
        self.installed.entry((folder.into(), name.into())).or_insert_with(|| {
            let normal = |name: &str| name.to_lowercase().replace(['-', '.'], "_");
            let is_its_own = |entry: &fs::DirEntry| {
                let file_name = entry.file_name();
                let release = file_name.to_str().and_then(|name| name.strip_suffix(".dist-info"));
                release
                    .and_then(|release| release.rsplit_once('-'))
                    .is_some_and(|(own, _)| normal(own) == normal(name))
            };
            let about = fs::read_dir(folder).into_iter().flatten().flatten().find(is_its_own);
            let record =
                about.and_then(|about| fs::read_to_string(about.path().join("RECORD")).ok());
            record
                .unwrap_or_default()
                .lines()
                .filter_map(|row| Some(row.split_once(',')?.0.into()))
                .collect()
        })
    }
}

/// The folder on Python's path that a module is imported from.
fn import_folder(file: &Path) -> Option<&Path> {
    let outermost_package =
        || file.ancestors().skip(1).find(|folder| !folder.join("__init__.py").exists());
    site_folder(file).or_else(outermost_package)
}

pub(super) fn site_folder(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| SITE_FOLDERS.iter().any(|name| folder.ends_with(name)))
}

/// The installed packages that traced code imports, and that are not traced themselves.
pub fn imported_libraries(catalogue: &Catalogue) -> BTreeSet<String> {
    let top_level = |file: &Path| {
        let top = file.strip_prefix(site_folder(file)?).ok()?.iter().next()?;
        Some(top.to_str()?.trim_end_matches(".py").to_owned())
    };
    let [mut untraced, mut traced] = [BTreeSet::new(), BTreeSet::new()];
    catalogue.with_loaded(|loaded| {
        for (file, place) in loaded {
            let names =
                if matches!(place, Place::Traced { .. }) { &mut traced } else { &mut untraced };
            names.extend(top_level(file));
        }
    });
    let units = catalogue.units().read().expect("no thread panics while it adds a unit");
    let sources = units.iter().filter(|unit| unit.path.ends_with(".py"));
    let imported: FxHashSet<_> = sources.flat_map(|unit| imports(&unit.source)).collect();
    untraced.difference(&traced).filter(|name| imported.contains(name.as_str())).cloned().collect()
}

/// The top-level names in a source's import statements.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let modules = source.split(['\n', ';']).filter_map(|statement| {
        match statement.trim().split_once(' ')? {
            ("import", modules) => Some(modules),
            ("from", rest) => rest.split_whitespace().next(),
            _ => None,
        }
    });
    modules
        .flat_map(|modules| modules.split(','))
        .filter_map(|module| module.trim().split(['.', ' ']).next())
}
