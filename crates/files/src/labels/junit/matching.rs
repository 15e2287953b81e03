//! Finds the tests that each test case of a report may be.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use runsayer_record::{is_module, without_module_extension};
use runsayer_store::Entry;
use runsayer_trace::{Repetition, mask};

use super::ReportedTest;

/// The JVM's probes cut an alias after 1,000 units of UTF-16.
const MOST_COMPARED_CHARACTERS: usize = 480;

/// A test goes by the name of its first attempt.
#[derive(Default)]
pub(super) struct RunIndex<'e> {
    runs: HashSet<&'e str>,
    /// By class and name. An alias without a class fits any class, and the test's sections too.
    aliases: HashMap<(&'e str, String), Vec<&'e str>>,
    /// By the dotted names that reports give to tests.
    whole: HashMap<String, Vec<&'e str>>,
    /// By every shorter end of those names, each with the start that it lacks.
    ends: HashMap<String, Vec<(String, &'e str)>>,
    /// The Python files that pytest could not collect, by their dotted names.
    modules: HashMap<String, &'e str>,
    /// Rust's tests by package and path, without the crate between them.
    in_package: HashMap<String, Vec<&'e str>>,
    /// The dotted names and aliases in which a secret is masked.
    masked: Vec<(String, &'e str)>,
}

/// Where a report was made, seen from the recording's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FolderMatch {
    Same,
    /// The runs' names start with this, and the report's do not.
    Below(String),
    /// The report's names start with this, and the runs' do not.
    Above(String),
}

impl<'e> RunIndex<'e> {
    pub fn new(entries: &'e [Entry]) -> Self {
        let mut index = Self::default();
        for entry in entries {
            index.runs.insert(&entry.name);
            match entry.repeats(entries) {
                Some((Repetition::Example, _)) => {}
                Some((Repetition::Attempt, first)) => index.add_aliases(entry, &first.name),
                None => {
                    let module = entry.name.rsplit_once('.').map(|(module, _)| module);
                    let module =
                        module.filter(|_| entry.is_test() && is_module(entry.name.as_ref()));
                    index.modules.extend(module.map(|module| (dotted(module), &*entry.name)));
                    index.add_name(&entry.name);
                    index.add_aliases(entry, &entry.name);
                }
            }
        }
        index
    }

    fn add_name(&mut self, run: &'e str) {
        let name = dotted(run);
        let test = &name[..name.find('[').unwrap_or(name.len())];
        for (start, end) in splits(&name, test.rfind('.').unwrap_or(0)) {
            self.ends.entry(end.to_owned()).or_default().push((start.to_owned(), run));
        }
        if let [package, _, path] = run.splitn(3, "::").collect::<Vec<_>>()[..] {
            self.in_package.entry(format!("{package}::{path}")).or_default().push(run);
        }
        self.masked.extend(mask::is_in(name.as_bytes()).then(|| (name.clone(), run)));
        self.whole.entry(name).or_default().push(run);
    }

    fn add_aliases(&mut self, entry: &'e Entry, test: &'e str) {
        for alias in &entry.aliases {
            if mask::is_in(alias.name.as_bytes()) {
                let (class, name) = (alias.class.clone(), alias.name.clone());
                self.masked
                    .push((ReportedTest { class, name, ..ReportedTest::default() }.dotted(), test));
            }
            self.aliases.entry((&alias.class, comparable(&alias.name))).or_default().push(test);
        }
    }

    /// For each case the tests that fit it, sorted.
    pub fn tests_of(&self, cases: &[ReportedTest]) -> Vec<Vec<&'e str>> {
        let suites = cases.chunk_by(|one, next| one.suite == next.suite);
        suites.flat_map(|suite| self.tests_of_suite(suite)).collect()
    }

    fn tests_of_suite(&self, suite: &[ReportedTest]) -> Vec<Vec<&'e str>> {
        let tests = |(case, by_name): (&ReportedTest, Vec<&'e str>)| {
            let mut tests = match case.is_from_ctest {
                true => self.of_ctest(&case.name),
                false => (self.with_alias(&case.class, &case.name))
                    .or(Some(by_name).filter(|tests| !tests.is_empty()))
                    .or_else(|| self.with_section(case))
                    .or_else(|| self.modules.get(&case.name).map(|&module| vec![module]))
                    .or_else(|| self.in_library(case))
                    .or_else(|| self.with_subtest(case)),
            }
            .unwrap_or_else(|| self.with_secrets(case));
            tests.sort_unstable();
            tests.dedup();
            tests
        };
        let mut fitting = Vec::from_iter(suite.iter().zip(self.by_name(suite)).map(tests));
        // One test's display name may be another's method name, but a suite uses only one of them.
        let sole = fitting.iter().filter(|tests| tests.len() == 1);
        let taken: HashSet<_> = sole.flatten().copied().collect();
        for (case, tests) in suite.iter().zip(&mut fitting) {
            if self.with_alias(&case.class, &case.name).is_some()
                && !case.is_failure_of_class()
                && !tests.iter().all(|test| taken.contains(test))
            {
                tests.retain(|test| !taken.contains(test));
            }
        }
        fitting
    }

    fn with_alias(&self, class: &str, name: &str) -> Option<Vec<&'e str>> {
        self.aliases.get(&(class, comparable(name))).cloned()
    }

    /// Catch2 and doctest have a case for each section: `test/section/inner section`.
    fn with_section(&self, case: &ReportedTest) -> Option<Vec<&'e str>> {
        let ends = case.name.rmatch_indices('/').map(|(slash, _)| slash);
        [case.name.len()].into_iter().chain(ends).find_map(|end| {
            let in_any_class = self.with_alias("", &case.name[..end])?;
            Some(self.with_alias(&case.class, &case.name[..end]).unwrap_or(in_any_class))
        })
    }

    /// nextest calls a package's library by the package's name, whatever its own is.
    fn in_library(&self, case: &ReportedTest) -> Option<Vec<&'e str>> {
        self.in_package.get(&format!("{}::{}", case.class, case.name)).cloned()
    }

    /// unittest has a subtest's message or parameters after a space.
    fn with_subtest(&self, case: &ReportedTest) -> Option<Vec<&'e str>> {
        let (test, subtest) = case.name.split_once(' ')?;
        let tests = self.whole.get(&format!("{}.{test}", case.class))?;
        subtest.starts_with(['(', '[']).then(|| tests.clone())
    }

    fn with_secrets(&self, case: &ReportedTest) -> Vec<&'e str> {
        let spellings = [case.dotted(), dotted(&case.dotted())];
        let fits = |masked: &str| {
            let fits = mask::template(masked.as_bytes());
            spellings.iter().any(|name| fits(name.as_bytes()))
        };
        self.masked.iter().filter(|(name, _)| fits(name)).map(|&(_, test)| test).collect()
    }

    /// CMake lets a project put a prefix before the names of the tests that it discovers.
    fn of_ctest(&self, name: &str) -> Option<Vec<&'e str>> {
        let name = name.split_once("  # GetParam() = ").map_or(name, |(name, _)| name);
        let starts = name.match_indices(['.', ':', '/', '_', '-']).map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).map(|start| &name[start..]).find_map(|end| {
            // What looks like the index of a parameter is its value.
            let is_value = end.contains('.')
                && end.rsplit_once('/').is_some_and(|(_, last)| last.parse::<u64>().is_ok());
            let is_name = !is_value && (end == name || end.contains('.'));
            let run = self.runs.get(end).filter(|_| is_name);
            self.with_alias("", end).or(run.map(|&run| vec![run]))
        })
    }

    /// A suite was run in one folder, so all its names differ from the runs' in the same way.
    fn by_name(&self, suite: &[ReportedTest]) -> Vec<Vec<&'e str>> {
        let candidates: Vec<_> = suite.iter().map(|case| self.candidates(case)).collect();
        let mut folders: BTreeSet<_> =
            candidates.iter().flatten().map(|(folder, _)| folder).collect();
        if folders.contains(&FolderMatch::Same) {
            folders.retain(|folder| **folder == FolderMatch::Same);
        } else {
            for (case, own) in suite.iter().zip(&candidates) {
                if case.mark.is_some() && !own.is_empty() {
                    folders.retain(|folder| own.iter().any(|(candidate, _)| candidate == *folder));
                }
            }
        }
        let fitting = |own: &Vec<(FolderMatch, &'e str)>| {
            own.iter().filter(|(folder, _)| folders.contains(folder)).map(|&(_, run)| run).collect()
        };
        candidates.iter().map(fitting).collect()
    }

    fn candidates(&self, case: &ReportedTest) -> Vec<(FolderMatch, &'e str)> {
        let whole = |name: &str| self.whole.get(name).into_iter().flatten().copied();
        let name = dotted(&case.dotted());
        let in_crate = dotted(&format!("{}.{}", crate_name(&case.class), case.name));
        let spellings = [Some(name.clone()), without_parameter_types(&name), Some(in_crate)];
        let spelled = spellings.iter().flatten().find_map(|spelling| self.whole.get(spelling));
        // The class of an input's run may be any word.
        let bare = self.runs.get(case.name.as_str()).filter(|_| spelled.is_none());
        let exact = spelled.into_iter().flatten().chain(bare).map(|&run| (FolderMatch::Same, run));
        let below = (self.ends.get(&name).into_iter().flatten())
            .map(|(start, run)| (FolderMatch::Below(start.clone()), *run));
        let above = splits(&name, dotted(&case.class).len()).flat_map(|(start, end)| {
            whole(end).map(|run| (FolderMatch::Above(start.to_owned()), run))
        });
        exact.chain(below).chain(above).collect()
    }
}

/// How runs begin whose program nextest calls `my-app`, `my-app::checks` or `my-app::bin/my-tool`.
fn crate_name(program: &str) -> String {
    let (package, target) = program.split_once("::").unwrap_or((program, program));
    let name = target.rsplit('/').next().unwrap_or(target).replace('-', "_");
    if package.replace('-', "_") == name { name } else { format!("{package}.{name}") }
}

/// What a report and an alias both keep of a name. Reports trim it, and an alias has no tab or line
/// break. For a character that XML forbids, Gradle writes `?` and Surefire the likes of `&#1;`.
fn comparable(name: &str) -> String {
    static FORBIDDEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u{fffe}\u{ffff}]|&#[0-9]{1,2};").expect("valid")
    });
    let name = FORBIDDEN.replace_all(name, "?");
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    name.chars().take(MOST_COMPARED_CHARACTERS).collect()
}

/// `tests/test_a.py::TestX::test_y[a/b]` is `tests.test_a.TestX.test_y[a/b]` in a report.
fn dotted(run: &str) -> String {
    let (test, parameters) = run.split_at(run.find('[').unwrap_or(run.len()));
    let test = without_module_extension(test).replace("::", ".").replace(['/', '#'], ".");
    test + parameters
}

/// JUnit 5's `doubles[1]` is `doubles(int)[1]` in a report.
fn without_parameter_types(name: &str) -> Option<String> {
    let (method, rest) = name.split_once('(').filter(|(method, _)| !method.contains('['))?;
    Some(format!("{method}{}", rest.split_once(')')?.1))
}

/// The name's start and end at each dot before `class_end`, so that each end has a class or module.
fn splits(name: &str, class_end: usize) -> impl Iterator<Item = (&str, &str)> {
    let dots = name.match_indices('.').map(|(dot, _)| dot).take_while(move |&dot| dot < class_end);
    dots.map(|dot| (&name[..dot], &name[dot + 1..]))
}
