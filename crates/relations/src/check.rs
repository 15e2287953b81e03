//! `relations check`: runs each function that can be called, and sets what holds beside what was
//! expected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use runsayer_api::{RelationCall, RelationCheckRow, RelationCounterexample};
use runsayer_job::gate::{self, CheckOutcome, Gate};
use runsayer_job::{Error, Observer, Warning};
use runsayer_record::RecorderWarning;

use crate::calls::{check_each, check_functions};
use crate::emit::{EmittedFile, RelationTest};
use crate::options::{SearchOptions, SubjectOptions, fraction};
use crate::predict::{load_model, predictions};
use crate::relations_file::{DeclaredRelation, KnownExpectation, RelationsFile};
use crate::search::finding::{CallOutcome, ObservedCall, RelationFinding, SkipReason};
use crate::search::function::SubjectFunction;
use crate::search::value::PlainValue;
use crate::subject::SubjectCode;

/// Of the functions that could not be checked, when none could.
const MOST_REASONS: usize = 10;

/// Run each function on pairs of inputs, and say which relations hold
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations check stats.py
  runsayer relations check stats.py --relations relations.toml --emit tests/test_relations.py
  runsayer relations check matrix.jar --in DenseMatrix --all

Exits 1 if a relation that your file declares is violated, and 3 if no function could be checked.
The functions run confined: they cannot change your files or use the network.")]
pub struct RelationsCheck {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// A TOML file of your own relations, and of known ones to expect or ignore
    #[arg(long, value_name = "FILE")]
    relations: Option<PathBuf>,
    /// Write the relations that hold as pytest or JUnit 5 tests
    #[arg(long, value_name = "FILE")]
    pub(crate) emit: Option<PathBuf>,
    /// Write the tests for JUnit 4
    #[arg(long, requires = "emit")]
    junit4: bool,
    /// Show every counterexample, and every function that was skipped
    #[arg(long)]
    pub(crate) all: bool,
    /// A model from `relations train` [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Show a violation if the model expected the relation with more than this probability; 1
    /// shows none
    #[arg(long, value_name = "P", default_value_t = 0.95, value_parser = fraction)]
    confidence: f64,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    search: SearchOptions,
}

/// What `relations check` found.
pub struct RelationsReport {
    pub(crate) functions: Vec<SubjectFunction>,
    /// Those of one function are together.
    pub(crate) rows: Vec<CheckedRelation>,
    /// By the index of each function that has no row: why not.
    pub(crate) skipped: BTreeMap<usize, String>,
    /// A source file that is newer than its class.
    unbuilt: Option<String>,
}

/// One relation of one function.
pub struct CheckedRelation {
    pub function: usize,
    pub relation: String,
    pub is_custom: bool,
    pub statement: String,
    pub finding: RelationFinding,
    pub probability: Option<f64>,
    pub expected: Option<ExpectedBy>,
    /// The user's file says that it means nothing here.
    is_ignored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpectedBy {
    Model,
    File,
}

impl CheckedRelation {
    pub fn is_likely_bug(&self) -> bool {
        self.expected.is_some() && !self.finding.holds()
    }

    /// Only what the user declared can fail a build. The model's guess is a hint.
    pub fn breaks_a_declaration(&self) -> bool {
        self.expected == Some(ExpectedBy::File) && !self.finding.holds()
    }

    pub fn deserves_test(&self) -> bool {
        !self.is_ignored && self.finding.holds()
    }
}

impl RelationsCheck {
    pub fn run(&self, observer: &dyn Observer) -> Result<RelationsReport, Error> {
        let file = self.relations.as_deref().map(RelationsFile::read).transpose()?;
        let (mut file, model) = (file.unwrap_or_default(), load_model(self.model.as_deref())?);
        let mut subject = SubjectCode::load(&self.path, &self.subject, observer)?;
        file.resolve_names(&subject)?;
        let emitted = self.emit.as_ref().map(|path| EmittedFile::new(path, self.junit4, &subject));
        let emitted = emitted.transpose()?;
        let (chosen, graphs) = (subject.chosen(&self.subject)?, subject.graphs()?);

        let unbuilt = subject.launcher.unbuilt_source();
        if let Some(path) = unbuilt.clone() {
            observer.warn(&Warning::Recorder(RecorderWarning::StaleClasses { path }));
        }

        let mut rows = self.custom_rows(&subject, &file)?;
        let found = check_functions(&subject, &chosen, &self.search)?;
        let callable = chosen.iter().zip(&found).filter_map(|(&at, findings)| {
            Some((&subject.functions[at], findings.as_ref().ok()?.first()?.0.kind))
        });
        let mut predicted = BTreeMap::new();
        for (function, row) in predictions(&model, &graphs, &Vec::from_iter(callable), observer)? {
            predicted
                .extend(row.relations.0.into_iter().map(|(name, p)| ((&function.key, name), p)));
        }

        let mut skipped = BTreeMap::new();
        for (at, findings) in chosen.into_iter().zip(found) {
            let function = &subject.functions[at];
            let findings = findings.map_err(|SkipReason(why)| skipped.insert(at, why));
            for (relation, finding) in findings.unwrap_or_default() {
                let probability = predicted.get(&(&function.key, relation.name.into())).copied();
                // A function may well refuse a follow-up input, and no graph shows that.
                let is_likely = probability.is_some_and(|p| p > self.confidence)
                    && !matches!(finding, RelationFinding::Rejected(_));
                let declared = file.expectation(&function.name, relation.name);
                rows.push(CheckedRelation {
                    function: at,
                    relation: relation.name.into(),
                    is_custom: false,
                    statement: relation.statement(),
                    finding,
                    probability,
                    expected: match declared {
                        Some(is_expected) => is_expected.then_some(ExpectedBy::File),
                        None => is_likely.then_some(ExpectedBy::Model),
                    },
                    is_ignored: declared == Some(false),
                });
            }
        }
        rows.sort_by_key(|row| (row.function, row.is_custom));
        let mut report =
            RelationsReport { functions: subject.functions.clone(), rows, skipped, unbuilt };
        self.require_expected_rows(&file, &report)?;

        if let Some(emitted) = emitted.filter(|_| !report.rows.is_empty()) {
            let tests =
                report.rows.iter().filter(|row| row.deserves_test()).map(|row| RelationTest {
                    function: row.function,
                    relation: &row.relation,
                    statement: &row.statement,
                    examples: row.finding.shown_trials(),
                });
            emitted.write(&Vec::from_iter(tests), &mut subject)?;
        }
        // A function that no known relation fits may have been called for one of the user's.
        let called: BTreeSet<_> = report.rows.iter().flat_map(|row| row.finding.called()).collect();
        report.skipped.retain(|at, _| !called.contains(at));
        Ok(report)
    }

    fn custom_rows(
        &self,
        subject: &SubjectCode,
        file: &RelationsFile,
    ) -> Result<Vec<CheckedRelation>, Error> {
        let chosen = file.custom.iter().filter(|custom| self.subject.includes(&custom.subject));
        let (chosen, functions) = (Vec::from_iter(chosen), &subject.functions);
        let found = check_each(subject, &chosen, self.search.timeout, |custom, caller| {
            custom.relation.check((functions, &custom.subject), &self.search, caller)
        })?;
        let row = |(custom, finding): (&DeclaredRelation, Result<RelationFinding, _>)| {
            let name = &custom.relation.name;
            let finding = finding.map_err(|SkipReason(why)| {
                let problem = format!("`{name}` cannot be checked: {why}; correct it");
                Error::at_line(&file.path, custom.line, problem)
            })?;
            // Of several overloads, it is the one that was called.
            let is_subject = |at: &usize| functions[*at].name == custom.subject;
            let function = finding.called().chain(0..functions.len()).find(is_subject);
            Ok(CheckedRelation {
                function: function.expect("the subject is a listed function"),
                relation: name.clone(),
                is_custom: true,
                statement: custom.text.clone(),
                finding,
                probability: None,
                expected: Some(ExpectedBy::File),
                is_ignored: false,
            })
        };
        chosen.into_iter().zip(found).map(row).collect()
    }

    /// An expectation that nothing checked must not pass for met.
    fn require_expected_rows(
        &self,
        file: &RelationsFile,
        report: &RelationsReport,
    ) -> Result<(), Error> {
        for KnownExpectation { line, function, relation, is_expected } in &file.expectations {
            let is_named = |at: usize| report.functions[at].name == *function;
            let is_met =
                |row: &CheckedRelation| is_named(row.function) && row.relation == *relation;
            if *is_expected && self.subject.includes(function) && !report.rows.iter().any(is_met) {
                let skipped = report.skipped.iter().find(|(at, _)| is_named(**at));
                let why = skipped.map_or("the relation does not fit its input", |(_, why)| why);
                let problem = format!(
                    "{function} cannot be checked for `{relation}`, since {why}; mend that, or give \
                     it inputs in a [[relation]]"
                );
                return Err(Error::at_line(&file.path, *line, problem));
            }
        }
        Ok(())
    }
}

impl RelationsReport {
    /// Whether no declared relation is violated. It is an error that nothing was checked.
    pub fn is_clear(&self) -> Result<bool, Error> {
        let checks = self.rows.iter().map(|row| {
            let outcome = match row.breaks_a_declaration() {
                true => CheckOutcome::Found(gate::Finding::RelationViolated),
                false => CheckOutcome::Passed,
            };
            (format!("{}: {}", self.functions[row.function].name, row.relation), outcome)
        });
        let mut if_unchecked =
            "no function could be checked; correct what stands in the way, or name other code"
                .to_owned();
        for (at, why) in self.skipped.iter().take(MOST_REASONS) {
            if_unchecked += &format!("\n  {}: {why}", self.functions[*at].name);
        }
        Gate::new(checks, if_unchecked).unless_unbuilt(self.unbuilt.as_deref()).is_clear()
    }

    /// What `--json` prints.
    pub fn document(&self) -> Vec<RelationCheckRow> {
        let call = |call: &ObservedCall| {
            let (result, raised) = match &call.outcome {
                CallOutcome::Returned(value) => (Some(value.to_json()), None),
                CallOutcome::Raised(why) | CallOutcome::Unreadable(why) => {
                    (None, Some(why.clone()))
                }
            };
            let function = self.functions[call.variant.function].name.clone();
            let args = call.arguments.iter().map(PlainValue::to_json).collect();
            RelationCall { function, args, result, raised }
        };
        let row = |row: &CheckedRelation| RelationCheckRow {
            function: self.functions[row.function].name.clone(),
            signature: self.functions[row.function].signature.clone(),
            relation: row.relation.clone(),
            holds: row.finding.holds(),
            trials: match row.finding {
                RelationFinding::Holds { trials, .. } => Some(trials),
                _ => None,
            },
            probability: row.probability,
            expected: row.expected.map(|by| if by == ExpectedBy::Model { "model" } else { "file" }),
            counterexample: row.finding.counterexample().map(|trial| RelationCounterexample {
                calls: trial.calls.iter().map(call).collect(),
                compared: trial.compared().map(|sides| sides.map(PlainValue::to_json)),
                comparison: trial.comparison.symbol(),
            }),
        };
        self.rows.iter().map(row).collect()
    }
}
