//! Makes units of a module's functions: one for each source file that is traced.
//!
//! A function from a header, or a generic one, is compiled into many modules. All copies count at
//! the sites of the first.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_llvm::abi::{Assignment, role};
use runsayer_llvm::{CompiledFile, TracedFunction};
use runsayer_trace::{Digest, KeptKinds, Operator, Site, SiteKind, Unit, UnitId};
use rustc_hash::FxHashMap;

use super::packages::{Package, PackageRequest};
use crate::catalogue::Catalogue;
use crate::probes::Brief;
use crate::recorded::{CodeFile, Warning};
use crate::selection::Selection;
use crate::sources::Place;
use crate::unbuilt::project_of;

pub struct Homes {
    catalogue: Arc<Catalogue>,
    selection: Arc<Selection>,
    keep: KeptKinds,
    project: PathBuf,
    /// By the digest of a function's file, name and sites: its unit, its index and its first site.
    known: FxHashMap<Digest, (UnitId, u32, u32)>,
}

impl Homes {
    pub fn new(brief: &Brief) -> Self {
        let (catalogue, selection) = (Arc::clone(brief.catalogue), Arc::clone(brief.selection));
        let project = project_of(&brief.setup.folder);
        Self {
            catalogue,
            selection,
            keep: brief.setup.capture.keep,
            project,
            known: FxHashMap::default(),
        }
    }

    pub fn assign(
        &mut self,
        files: &[CompiledFile],
        functions: Vec<TracedFunction>,
    ) -> Vec<Assignment> {
        let mut assignments = vec![Assignment::default(); functions.len()];
        let mut by_file: Vec<_> = files.iter().map(|_| Vec::new()).collect();
        functions.into_iter().enumerate().for_each(|it| by_file[it.1.file].push(it));
        for (file, mut functions) in files.iter().zip(by_file) {
            // A build may remove a header that it has generated.
            if functions.is_empty() && !file.path.exists() {
                continue;
            }
            let Place::Traced { name, .. } = self.load(file) else { continue };
            functions.retain(|(_, traced)| self.selection.traces(&traced.function.name));
            // The order in a module depends on the compiler.
            functions.sort_by_key(|(_, traced)| traced.function.line);
            let (mut new, mut digests) = (FxHashMap::default(), Vec::new());
            for (slot, mut traced) in functions {
                self.note_libraries(&traced);
                let assignment = &mut assignments[slot];
                assignment.roles = self.roles(&mut traced);
                assignment.has_details =
                    self.keep.has(KeptKinds::BRANCHES) || self.keep.has(KeptKinds::VALUES);
                let identity = (&name, file.digest, &traced.function, &traced.sites);
                let digest = Digest::of(&postcard::to_stdvec(&identity).expect("plain data"));
                digests.push((slot, digest));
                if !self.known.contains_key(&digest) {
                    new.entry(digest).or_insert(traced);
                }
            }
            let new: Vec<_> = digests.iter().filter_map(|it| new.remove_entry(&it.1)).collect();
            if !new.is_empty() {
                self.add_unit(name, file, new);
            }
            for (slot, digest) in digests {
                let (assignment, home) = (&mut assignments[slot], self.known[&digest]);
                (assignment.unit, assignment.function, assignment.first_site) =
                    (home.0.0.0, home.1, home.2);
            }
        }
        assignments
    }

    fn load(&self, file: &CompiledFile) -> Place {
        let catalogue = &self.catalogue;
        let (mut is_new, mut requests) = (false, Vec::new());
        let place = catalogue.load_compiled(&file.path, file.digest, || {
            is_new = true;
            let package = self.requested_package(&file.path);
            requests.extend(package.iter().flat_map(|package| self.requests_for(package)));
            match (catalogue.sources.locate(&file.path), package) {
                (Place::Outside | Place::LeftOut, Some(package)) => package.locate(&file.path),
                (place, _) => place,
            }
        });
        requests.into_iter().for_each(|request| catalogue.note_package(request));
        if is_new
            && !(CodeFile { path: file.path.clone(), digest: file.digest }).is_unchanged()
            && let Some(path) = self.name_if_own(file, &place)
        {
            catalogue.warn(Warning::StaleBuild { path });
        }
        place
    }

    fn requested_package(&self, file: &Path) -> Option<Package> {
        let may_be = !self.catalogue.sources.packages().is_empty()
            && file.extension().is_some_and(|extension| extension == "rs");
        Package::of(may_be.then_some(file)?)
            .filter(|package| !self.requests_for(package).is_empty())
    }

    fn requests_for(&self, package: &Package) -> Vec<&String> {
        let matches = |text: &&String| {
            PackageRequest::parse(text).is_some_and(|request| request.matches(package))
        };
        self.catalogue.sources.packages().iter().filter(matches).collect()
    }

    fn note_libraries(&self, traced: &TracedFunction) {
        for library in &traced.libraries {
            let texts = self.catalogue.sources.packages().iter();
            let mut requests = texts.filter_map(|text| PackageRequest::parse(text));
            if !requests.any(|request| request.has_name(library)) {
                self.catalogue.note_library(library.clone());
            }
        }
    }

    /// A test or a header of the project need not be traced for its edit to matter.
    fn name_if_own(&self, file: &CompiledFile, place: &Place) -> Option<String> {
        if let Place::Traced { name, .. } = place {
            return Some(name.clone());
        }
        let path = file.path.canonicalize().ok()?;
        Some(path.strip_prefix(&self.project).ok()?.display().to_string())
    }

    /// Switches off what the filters leave out.
    fn roles(&self, traced: &mut TracedFunction) -> Vec<u32> {
        let is_ignored = |site: &Site| {
            self.selection.ignores_assertions()
                && traced.assertion_lines.contains(&site.line)
                && site.kind != SiteKind::Mark
                && [KeptKinds::BRANCHES, KeptKinds::VALUES].contains(&KeptKinds::of(site.kind))
        };
        let ignored: Vec<_> = traced.sites.iter().map(is_ignored).collect();
        let sites = traced.sites.iter_mut().zip(&traced.roles).zip(&ignored);
        let role = |((site, &role), &is_ignored): ((&mut Site, _), _)| {
            site.leads_to.retain(|&(_, statement)| !ignored[statement as usize]);
            if is_ignored || !self.keep.has(KeptKinds::of(site.kind)) { role::OFF } else { role }
        };
        sites.map(role).collect()
    }

    fn add_unit(&mut self, path: String, file: &CompiledFile, new: Vec<(Digest, TracedFunction)>) {
        let source =
            String::from_utf8_lossy(&fs::read(&file.path).unwrap_or_default()).into_owned();
        let digests = new.iter().map(|it| it.0).chain([Digest::of(source.as_bytes())]);
        let id = UnitId(Digest::of_parts(digests.map(Digest::to_bytes)));
        let lines: Vec<_> = source.lines().collect();
        let (mut functions, mut sites, mut operators) = (Vec::new(), Vec::new(), Vec::new());
        for (digest, traced) in new {
            let (function, first) = (functions.len() as u32, sites.len() as u32);
            self.known.insert(digest, (id, function, first));
            functions.push(traced.function);
            operators.extend(traced.operators.into_iter().map(|it| Operator { function, ..it }));
            sites.extend(traced.sites.into_iter().map(|mut site| {
                (site.function, site.parent) = (function, site.parent.map(|parent| first + parent));
                site.leads_to.iter_mut().for_each(|(_, statement)| *statement += first);
                if site.kind == SiteKind::Statement {
                    site.text = lines.get(site.line as usize - 1).map_or("", |it| it.trim()).into();
                }
                site
            }));
        }
        runsayer_trace::assign_ordinals(&mut sites, &functions);
        let (qualifier, constants) = (String::new(), Vec::new());
        let unit = Unit { id, path, qualifier, source, functions, sites, constants };
        self.catalogue.add_unit(unit, operators);
    }
}
