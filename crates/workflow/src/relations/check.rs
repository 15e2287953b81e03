//! Runs each function that can be called, and sets what holds beside what was expected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use runsayer_job::gate::{self, CheckOutcome, Gate};
use runsayer_job::{Error, Observer, Warning};
use runsayer_relations::{Finding, Function, Halt};

use super::emit::{self, TestFile};
use super::predict;
use super::running::{self, Effort};
use super::target::{Access, Target};
use super::wishes::{Own, Wishes};

/// Of the functions that could not be checked, when none could.
const MOST_REASONS: usize = 10;

pub struct Request {
    pub path: PathBuf,
    pub access: Access,
    pub effort: Effort,
    /// The user's own relations and expectations.
    pub wishes: Option<PathBuf>,
    pub model: Option<PathBuf>,
    /// The model expects a relation whose probability is above this.
    pub confidence: f64,
    pub emit: Option<TestFile>,
}

pub struct Checked {
    pub functions: Vec<Function>,
    /// Those of one function are together.
    pub rows: Vec<Row>,
    /// Each function that has no row, and why.
    pub skipped: Vec<(usize, String)>,
    /// A source file that is newer than its class.
    unbuilt: Option<String>,
}

pub struct Row {
    pub function: usize,
    pub relation: String,
    pub is_own: bool,
    pub statement: String,
    pub finding: Finding,
    pub probability: Option<f64>,
    pub expected: Option<Expected>,
    /// The user's file says that it means nothing here.
    pub is_ignored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    ByModel,
    ByUser,
}

impl Row {
    pub fn is_likely_bug(&self) -> bool {
        self.expected.is_some() && self.finding.counterexample().is_some()
    }

    /// Only what the user declared can fail a build. The model's guess is a hint.
    pub fn breaks_a_declaration(&self) -> bool {
        self.is_likely_bug() && self.expected == Some(Expected::ByUser)
    }

    pub fn deserves_test(&self) -> bool {
        !self.is_ignored && self.finding.counterexample().is_none()
    }
}

pub fn check(request: &Request, observer: &dyn Observer) -> Result<Checked, Error> {
    let wishes = request.wishes.as_deref().map(Wishes::read).transpose()?;
    let model = predict::load(request.model.as_deref())?;
    let mut target = Target::open(&request.path, &request.access, observer)?;
    let wishes = wishes.map(|it| it.bound_to(&target)).transpose()?.unwrap_or_default();
    let framework = request.emit.as_ref().map(|file| emit::framework(file, &target)).transpose()?;
    let (chosen, graphs) = (target.chosen(&request.access)?, target.graphs()?);

    let unbuilt = target.library.unbuilt_source();
    if let Some(path) = unbuilt.clone() {
        observer.warn(&Warning::Recorder(runsayer_record::RecorderWarning::StaleClasses { path }));
    }

    let mut rows = own_rows(&target, &wishes.own, request, observer)?;
    let found = running::known(&target, &chosen, &request.effort, observer)?;
    let found: Vec<_> = chosen.into_iter().zip(found).collect();
    let callable = found.iter().filter_map(|(at, findings)| {
        Some((&target.functions[*at], findings.as_ref().ok()?.first()?.0.family))
    });
    let predicted = predict::predictions(&model, &graphs, &callable.collect::<Vec<_>>(), observer)?;
    let predicted = predicted.iter().flat_map(|it| {
        let key = |relation| (it.function.code.as_str(), relation);
        it.probabilities.iter().map(move |(relation, p)| (key(relation.as_str()), *p))
    });
    let predicted: BTreeMap<_, _> = predicted.collect();

    let mut skipped = Vec::new();
    for (at, findings) in found {
        let function = &target.functions[at];
        match findings {
            Err(Halt(why)) => skipped.push((at, why)),
            Ok(findings) => rows.extend(findings.into_iter().map(|(relation, finding)| {
                let probability = predicted.get(&(&function.code, relation.name)).copied();
                // A function may well refuse a follow-up input, and no graph shows that.
                let is_likely = probability.is_some_and(|it| it > request.confidence)
                    && !matches!(finding, Finding::Rejected(_));
                let wish = wishes.expectation(&function.name, relation.name);
                let expected = match wish {
                    Some(is_expected) => is_expected.then_some(Expected::ByUser),
                    None => is_likely.then_some(Expected::ByModel),
                };
                let (relation, statement) = (relation.name.into(), relation.statement());
                Row {
                    function: at,
                    relation,
                    is_own: false,
                    statement,
                    finding,
                    probability,
                    expected,
                    is_ignored: wish == Some(false),
                }
            })),
        }
    }
    rows.sort_by_key(|row| (row.function, row.is_own));
    let checked = Checked { functions: target.functions.clone(), rows, skipped, unbuilt };
    wishes.insist_on_rows(&checked, &request.access)?;
    if let Some((file, framework)) = request.emit.as_ref().zip(framework)
        && !checked.rows.is_empty()
    {
        emit::write(&file.path, &*framework, &checked.rows, &mut target)?;
    }
    Ok(checked.less_skipped_that_ran())
}

impl Checked {
    pub fn gate(&self) -> Gate {
        let check = |row: &Row| {
            let outcome = if row.breaks_a_declaration() {
                CheckOutcome::Found(gate::Finding::RelationViolated)
            } else {
                CheckOutcome::Passed
            };
            (format!("{}: {}", self.functions[row.function].name, row.relation), outcome)
        };
        let reasons =
            self.skipped.iter().map(|(at, why)| format!("\n  {}: {why}", self.functions[*at].name));
        let reasons: String = reasons.take(MOST_REASONS).collect();
        Gate::new(
            self.rows.iter().map(check),
            format!(
                "no function could be checked; correct what stands in the way, or name other \
                 code{reasons}"
            ),
        )
        .unless_unbuilt(self.unbuilt.as_deref())
    }

    /// A function that no known relation fits may have been called for one of the user's.
    fn less_skipped_that_ran(mut self) -> Self {
        let ran: BTreeSet<_> = self.rows.iter().flat_map(|row| row.finding.called()).collect();
        self.skipped.retain(|it| !ran.contains(&it.0));
        self
    }
}

fn own_rows(
    target: &Target,
    all: &[Own],
    request: &Request,
    observer: &dyn Observer,
) -> Result<Vec<Row>, Error> {
    let chosen: Vec<_> = all.iter().filter(|it| request.access.includes(&it.subject)).collect();
    let functions = &target.functions;
    let found = running::each(target, &chosen, &request.effort, observer, |own, session| {
        own.relation.check((functions, &own.subject), &request.effort.search, session)
    })?;
    let row = |(own, finding): (&Own, Result<Finding, Halt>)| {
        let finding = finding.map_err(|Halt(why)| {
            let problem = format!("`{}` cannot be checked: {why}; correct it", own.relation.name);
            Error::at_line(request.wishes.as_deref().unwrap_or(Path::new("")), own.line, problem)
        })?;
        // Of several overloads, it is the one that was called.
        let is_subject = |at: &usize| functions[*at].name == own.subject;
        let function =
            finding.called().find(is_subject).or_else(|| (0..functions.len()).find(is_subject));
        Ok(Row {
            function: function.expect("the subject is a listed function"),
            relation: own.relation.name.clone(),
            is_own: true,
            statement: own.text.clone(),
            finding,
            probability: None,
            expected: Some(Expected::ByUser),
            is_ignored: false,
        })
    };
    chosen.into_iter().zip(found).map(row).collect()
}
