//! An oracle: all that it takes to judge and explain runs without the store that it came from.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{FactDescription, FactId, UserFact};
use runsayer_trace::{Capture, Exit, FunctionRef, Run, Split, Trace, Unit, Units, Verdict};

use crate::file::{EndMarker, FORMAT, OracleDocument, check_size};
use crate::outline::{CodeOutline, OutlineEntry};
use crate::{
    BadOracle, Calibration, CodeMapping, Doubt, Explanation, FactNames, GroundsKind, Judgement,
    Model, ObservedRun, OracleFacts, OracleFile, Ruling, StoredModel, TrainingRecord,
};

/// A learner's model, with the facts, the code and the recording options that it was learned on.
#[derive(Debug, PartialEq)]
pub struct Oracle {
    learner: &'static str,
    model: BoxedModel,
    facts: OracleFacts,
    capture: Capture,
    files: BTreeSet<String>,
    outline: CodeOutline,
    pub calibration: Calibration,
    /// None for a file that has no such record.
    pub training: Option<TrainingRecord>,
}

#[derive(Debug)]
struct BoxedModel(Box<dyn Model>);

impl PartialEq for BoxedModel {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(&*other.0 as &dyn Any)
    }
}

impl Oracle {
    /// `files` are the source files that the labelled runs went through, and `descriptions` cover
    /// the model's facts.
    pub fn new(
        learner: &'static str,
        model: impl Model,
        descriptions: Vec<FactDescription>,
        capture: Capture,
        files: BTreeSet<String>,
    ) -> Result<Self, BadOracle> {
        Ok(Self {
            learner,
            facts: OracleFacts::new(&model.literals(), descriptions)?,
            model: BoxedModel(Box::new(model)),
            capture,
            files,
            outline: CodeOutline::default(),
            calibration: Calibration::default(),
            training: None,
        })
    }

    /// Notes the code that it was learned on, and which functions of it the runs entered.
    pub fn learned_on(self, units: &Units, entered: &BTreeSet<FunctionRef>) -> Self {
        let sites = self.facts.by_id.values().flat_map(|fact| &fact.key.sites);
        let asked = sites.map(|site| site.key()).collect();
        let outline =
            CodeOutline::new(units, entered, &asked, |kind| self.model().needs_sites(kind));
        Self { outline, ..self }
    }

    /// Reads a file that has a model of `learner`.
    pub fn read<M: Model + StoredModel>(
        learner: &'static str,
        file: OracleFile,
    ) -> Result<Self, BadOracle> {
        let OracleDocument { files, capture, calibration, training, model, facts, code, .. } =
            file.read(learner)?;
        let (names, descriptions): (Vec<_>, Vec<FactDescription>) =
            facts.into_iter().map(|(name, entry)| (name, entry.into())).unzip();
        let ids = descriptions.iter().map(|fact| fact.key.id());
        let model = M::from_entry(model, &FactNames(names.into_iter().zip(ids).collect()))?;
        let oracle = Self::new(learner, model, descriptions, capture, files)?;
        Ok(Self { outline: code.read()?, calibration, training, ..oracle })
    }

    /// Fails when the text would be too large to read back.
    pub fn to_text(&self) -> Result<String, BadOracle> {
        let rest = OracleDocument {
            runsayer_oracle: FORMAT,
            files: self.files.clone(),
            capture: self.capture.clone(),
            calibration: self.calibration.clone(),
            training: self.training.clone(),
            model: (),
            facts: self.facts.entries(),
            code: OutlineEntry::new(&self.outline),
            end: Some(EndMarker {}),
        };
        let text = self.model().to_toml(self.learner, &self.facts, rest);
        check_size(&text).map(|()| text)
    }

    /// The name of the learner that made it.
    pub fn learner(&self) -> &'static str {
        self.learner
    }

    pub fn model(&self) -> &dyn Model {
        &*self.model.0
    }

    /// The options that the runs to judge must be recorded with.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// Those that the model asks about.
    pub fn facts(&self) -> &BTreeMap<FactId, FactDescription> {
        &self.facts.by_id
    }

    pub fn grounds_kind(&self) -> GroundsKind {
        self.model().grounds_kind()
    }

    pub fn explain(&self) -> Explanation {
        self.model().explain(&self.facts)
    }

    /// Finds the code that it was learned on in today's `units`.
    pub fn map_onto(&self, units: &Units) -> CodeMapping {
        CodeMapping::new(&self.outline, &self.files, &self.facts, units)
    }

    /// `capture` is what the run was recorded with, and `mapping` has the units of its trace. An
    /// oracle runs nothing itself: `succeeds` answers for its commands, or declines to.
    pub fn judge(
        &self,
        run: &Run,
        capture: &Capture,
        mapping: &CodeMapping,
        mut succeeds: impl FnMut(&str) -> Option<bool>,
    ) -> Judgement {
        match (self.capture().black_box, capture.black_box) {
            (false, true) => return self.abstain(Doubt::NotTraced),
            (true, false) => {
                let untraced = Run { trace: Trace::default(), ..run.clone() };
                return self.judge(&untraced, self.capture(), mapping, succeeds);
            }
            _ => {}
        }
        let (run, code, changes) =
            (&*mapping.translated(run), &mapping.code, mapping.changes_in(run));
        let units: Vec<_> = run.trace.units().into_iter().map(|id| code.units().unit(id)).collect();
        // A run may well pass by all that the filters leave.
        let is_known = |unit: &Unit| self.files.contains(&unit.path);
        // Or it may crash on entering the code that it has loaded, as a call with a wrong
        // argument does.
        let has_crashed = matches!(run.behaviour.exit, Exit::Code(1..) | Exit::Signal(_));
        // A server may answer a request by itself, as it does for a static file.
        let is_request = capture.split == Some(Split::Requests);
        let may_be_empty = capture.black_box
            || capture.is_filtered()
            || (has_crashed || is_request) && code.units().iter().any(|unit| is_known(unit));
        let is_known_code = changes.is_known_code || units.iter().copied().any(is_known);
        if !(is_known_code || may_be_empty && units.is_empty()) {
            return self.abstain(Doubt::OtherCode);
        }
        let mut facts = mapping.selection.facts(run, code);
        let mut unanswered = BTreeMap::new();
        for fact in &self.facts.of_the_user {
            let holds = match fact {
                UserFact::Command(command) => succeeds(command).or_else(|| {
                    unanswered.insert(fact.id(), command.as_str());
                    None
                }),
                pattern => pattern.matches(run),
            };
            if holds == Some(true) {
                facts.add(fact);
            }
        }
        let observed =
            ObservedRun { run, mapping, facts, descriptions: &self.facts, unanswered, changes };
        let mut judgement = self.model().judge(&observed);
        // What a command would have said is unknown, and so is which way the oracle leans.
        if let Ruling::Unsure(doubt @ Doubt::CommandNotRun { .. }) = &judgement.ruling {
            judgement = self.abstain(doubt.clone());
        }
        // A fact that could not be observed is not known to have been false.
        judgement.because.retain(|literal| {
            capture.is_like(self.capture())
                && !observed.unanswered.contains_key(&literal.fact)
                && !observed.changes.unknown_facts.contains_key(&literal.fact)
        });
        // What was learned may be only the bug's trigger, and any change on the way may be its fix.
        judgement.change = observed.changes.first;
        if let (Ruling::Sure(Verdict::Fail), Some(change)) = (&judgement.ruling, &judgement.change)
        {
            judgement.ruling = Ruling::Unsure(Doubt::ChangedFunction(change.clone()));
        }
        if !capture.is_like(self.capture()) {
            judgement.ruling =
                Ruling::Unsure(Doubt::OtherCapture { needed: self.capture().clone() });
        }
        judgement
    }

    /// The judgement on a run of which nothing is known.
    pub fn abstain(&self, doubt: Doubt) -> Judgement {
        Judgement::new(Ruling::Unsure(doubt), self.model().base_rate(), Vec::new())
    }
}
