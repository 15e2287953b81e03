//! Finds the run of each test case of a report.

use std::collections::{BTreeSet, HashMap};

use super::TestCase;

/// The runs, by the dotted names that reports give to tests.
#[derive(Default)]
pub(super) struct RunIndex<'e> {
    whole: HashMap<String, Vec<&'e str>>,
    /// By every shorter end of those names, each with the start that it lacks.
    ends: HashMap<String, Vec<(String, &'e str)>>,
}

/// Where a report was made, seen from the recording's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Folder {
    Same,
    /// The runs' names start with this, and the report's do not.
    Below(String),
    /// The report's names start with this, and the runs' do not.
    Above(String),
}

/// A line, and what is wrong there.
type Problem = (u64, String);

impl<'e> RunIndex<'e> {
    pub fn new(runs: impl IntoIterator<Item = &'e str>) -> Self {
        let mut index = Self::default();
        for run in runs {
            let name = dotted(run);
            let test = &name[..name.find('[').unwrap_or(name.len())];
            for (start, end) in splits(&name, test.rfind('.').unwrap_or(0)) {
                index.ends.entry(end.to_owned()).or_default().push((start.to_owned(), run));
            }
            index.whole.entry(name).or_default().push(run);
        }
        index
    }

    /// For each case its run, if it has one.
    pub fn runs_of(&self, cases: &[TestCase]) -> Result<Vec<Option<&'e str>>, Problem> {
        let mut runs = Vec::new();
        for suite in cases.chunk_by(|one, next| one.suite == next.suite) {
            runs.extend(self.runs_of_suite(suite)?);
        }
        let mut taken = HashMap::new();
        for (case, run) in cases.iter().zip(&runs) {
            let Some(run) = run else { continue };
            let first: &TestCase = taken.entry(run).or_insert(case);
            let is_same_test =
                (first.suite, &first.class, &first.name) == (case.suite, &case.class, &case.name);
            if !is_same_test && first.mark != case.mark {
                let problem = format!(
                    "both {:?} and {:?} on line {} fit the run {run:?}, and their outcomes \
                     differ; keep one",
                    case.dotted(),
                    first.dotted(),
                    first.line
                );
                return Err((case.line, problem));
            }
        }
        Ok(runs)
    }

    /// A suite was run in one folder, so all its names differ from the runs' in the same way.
    fn runs_of_suite(&self, suite: &[TestCase]) -> Result<Vec<Option<&'e str>>, Problem> {
        let candidates: Vec<_> = suite.iter().map(|case| self.candidates(case)).collect();
        let mut folders: BTreeSet<_> =
            candidates.iter().flatten().map(|(folder, _)| folder).collect();
        if folders.contains(&Folder::Same) {
            folders.retain(|folder| **folder == Folder::Same);
        } else {
            for (case, own) in suite
                .iter()
                .zip(&candidates)
                .filter(|(case, own)| case.mark.is_some() && !own.is_empty())
            {
                folders.retain(|folder| own.iter().any(|(candidate, _)| candidate == *folder));
                if folders.is_empty() {
                    return Err(doubt(
                        case,
                        &format!("{:?} or a test in another folder", own[0].1),
                    ));
                }
            }
        }
        let run = |(case, own): (&TestCase, &Vec<(Folder, &'e str)>)| {
            let fitting = own.iter().filter(|(folder, _)| folders.contains(folder));
            let mut runs = fitting.map(|&(_, run)| run).collect::<BTreeSet<_>>().into_iter();
            match (runs.next(), runs.next()) {
                (run, None) => Ok(run),
                (Some(first), Some(second)) if case.mark.is_some() => {
                    Err(doubt(case, &format!("{first:?} or {second:?}")))
                }
                _ => Ok(None),
            }
        };
        suite.iter().zip(&candidates).map(run).collect()
    }

    fn candidates(&self, case: &TestCase) -> Vec<(Folder, &'e str)> {
        let whole = |name: &str| self.whole.get(name).into_iter().flatten().copied();
        let name = dotted(&case.dotted());
        let in_class = |class: &str| dotted(&format!("{class}.{}", case.name));
        // nextest has a package's name and `bin/`, where a run has its crate's name.
        let (package, program) = case.class.split_once("::").unwrap_or(("", &case.class));
        let program = program.trim_start_matches("bin/").replace('-', "_");
        let spellings = [
            Some(name.clone()),
            without_parameter_types(&name),
            Some(in_class(&case.class.replace('-', "_"))),
            Some(in_class(&format!("{package}.{program}"))),
            Some(in_class(&program)),
        ];
        let spelled =
            spellings.iter().flatten().find(|spelling| self.whole.contains_key(*spelling));
        // The class of an input's run may be any word.
        let bare = dotted(&case.name);
        let exact = spelled
            .into_iter()
            .flat_map(|name| whole(name))
            .chain(whole(&bare).filter(|run| *run == case.name));
        let below = (self.ends.get(&name).into_iter().flatten())
            .map(|(start, run)| (Folder::Below(start.clone()), *run));
        let above = splits(&name, dotted(&case.class).len())
            .flat_map(|(start, end)| whole(end).map(|run| (Folder::Above(start.to_owned()), run)));
        exact.map(|run| (Folder::Same, run)).chain(below).chain(above).collect()
    }
}

fn doubt(case: &TestCase, runs: &str) -> Problem {
    (
        case.line,
        format!("{:?} may be {runs}; make the report in the recording's folder", case.dotted()),
    )
}

/// `tests/test_a.py::TestX::test_y[a/b]` is `tests.test_a.TestX.test_y[a/b]` in a report.
fn dotted(run: &str) -> String {
    let (test, parameters) = run.split_at(run.find('[').unwrap_or(run.len()));
    let test = test.replacen(".py::", ".", 1).replace("::", ".").replace(['/', '#'], ".");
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
