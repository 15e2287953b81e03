//! An oracle's verdict on one run.

use std::collections::BTreeMap;

use runsayer_learn::{DecisionTree, FactDescription, FactId, Literal, RunFacts, UserFact};
use runsayer_trace::{Capture, Exit, Run, Trace, Unit, Verdict};

use crate::continuity::Passage;
use crate::{CodeMapping, Doubt, FunctionChange, Model, Oracle, RuleModel, thresholds};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub ruling: Ruling,
    pub p_fail: f64,
    /// What is true of the run and led to `p_fail`.
    pub because: Vec<Literal>,
    /// The words for those of its facts that the oracle has never met.
    pub novel: Vec<(FactId, FactDescription)>,
    /// The first function on its way that has changed since the oracle was learned.
    pub change: Option<FunctionChange>,
}

impl Judgement {
    /// Whether the oracle leans to failing, and is unsure only because the code has changed.
    pub fn leans_to_failing(&self) -> bool {
        matches!(self.ruling, Ruling::Unsure(Doubt::ChangedFunction(_)))
            && self.p_fail >= thresholds::LEANING
    }

    pub(crate) fn new(ruling: Ruling, p_fail: f64, because: Vec<Literal>) -> Self {
        Self { ruling, p_fail, because, novel: Vec::new(), change: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Sure(Verdict),
    Unsure(Doubt),
}

impl Ruling {
    /// None when it is unsure.
    pub fn verdict(&self) -> Option<Verdict> {
        if let Self::Sure(verdict) = self { Some(*verdict) } else { None }
    }

    /// `undecided` is the reason when there is neither a verdict nor another doubt.
    fn new(verdict: Option<Verdict>, doubt: Option<Doubt>, undecided: Doubt) -> Self {
        match (verdict, doubt) {
            (Some(verdict), None) => Self::Sure(verdict),
            (_, doubt) => Self::Unsure(doubt.unwrap_or(undecided)),
        }
    }
}

/// What is known of one run, and what cannot be.
struct Evidence<'e> {
    oracle: &'e Oracle,
    run: &'e Run,
    facts: RunFacts,
    unanswered: BTreeMap<FactId, &'e str>,
    passage: Passage,
}

impl Oracle {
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
        let (run, code, passage) = (&*mapping.translated(run), &mapping.code, mapping.passage(run));
        let units: Vec<_> = run.trace.units().into_iter().map(|id| code.units().unit(id)).collect();
        // A run may well pass by all that the filters leave.
        let is_known = |unit: &Unit| self.files().contains(&unit.path);
        // Or it may crash at the door of the code that it has loaded, as a call with a wrong
        // argument does.
        let has_crashed = matches!(run.behaviour.exit, Exit::Code(1..) | Exit::Signal(_));
        let may_be_empty = capture.black_box
            || capture.is_filtered()
            || has_crashed && code.units().iter().any(|unit| is_known(unit));
        let is_known_code = passage.is_known_code || units.iter().copied().any(is_known);
        if !(is_known_code || may_be_empty && units.is_empty()) {
            return self.abstain(Doubt::OtherCode);
        }
        let mut facts = mapping.selection.facts(run, code);
        let mut unanswered = BTreeMap::new();
        for fact in self.user_facts() {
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
        let evidence = Evidence { oracle: self, run, facts, unanswered, passage };
        let mut judgement = match self.model() {
            Model::Tree(tree) => evidence.by_tree(tree),
            Model::Rules(model) => evidence.by_rules(model, mapping),
            Model::Novelty(model) => model.judge(run, code),
            Model::Neural(model) => model.judge(run, mapping),
        };
        // What a command would have said is unknown, and so is which way the oracle leans.
        if let Ruling::Unsure(doubt @ Doubt::CommandNotRun { .. }) = &judgement.ruling {
            judgement = self.abstain(doubt.clone());
        }
        // A fact that could not be observed is not known to have been false.
        judgement.because.retain(|literal| {
            capture == self.capture()
                && !evidence.unanswered.contains_key(&literal.fact)
                && !evidence.passage.unknown_facts.contains_key(&literal.fact)
        });
        // What was learned may be only the bug's trigger, and any change on the way may be its fix.
        judgement.change = evidence.passage.change;
        if let (Ruling::Sure(Verdict::Fail), Some(change)) = (&judgement.ruling, &judgement.change)
        {
            judgement.ruling = Ruling::Unsure(Doubt::ChangedFunction(change.clone()));
        }
        if capture != self.capture() {
            judgement.ruling =
                Ruling::Unsure(Doubt::OtherCapture { needed: self.capture().clone() });
        }
        judgement
    }

    /// For a run of which nothing is known: `p_fail` is the share of failing labels.
    pub fn abstain(&self, doubt: Doubt) -> Judgement {
        let (failing, passing) = match self.model() {
            Model::Rules(model) => (model.pool.failing.into(), model.pool.passing.into()),
            Model::Tree(tree) => tree.leaves().iter().fold((0.0, 0.0), |sum, leaf| {
                (sum.0 + f64::from(leaf.failing), sum.1 + f64::from(leaf.passing))
            }),
            Model::Novelty(model) => (0.0, model.runs.into()),
            Model::Neural(model) => (model.failing.into(), model.passing.into()),
        };
        let p_fail = failing / f64::max(failing + passing, 1.0);
        Judgement::new(Ruling::Unsure(doubt), p_fail, Vec::new())
    }
}

impl Evidence<'_> {
    fn by_tree(&self, tree: &DecisionTree) -> Judgement {
        let leaf = tree.leaf_of(&self.facts);
        let doubt = leaf.when.iter().find_map(|literal| self.doubt(literal));
        let mixed = Doubt::Mixed { failing: leaf.failing, passing: leaf.passing };
        // A leaf that was reached by way of a lost fact does not speak for the run.
        let least = if matches!(doubt, Some(Doubt::ChangedFunction(_))) {
            thresholds::LEANING
        } else {
            0.0
        };
        let ruling = Ruling::new(leaf.verdict(), doubt, mixed);
        Judgement::new(ruling, leaf.p_fail().max(least), leaf.when.clone())
    }

    fn by_rules(&self, model: &RuleModel, mapping: &CodeMapping) -> Judgement {
        let holds = |literal: &Literal| literal.holds(&self.facts);
        let mut p_fail = model.rules.p_fail(holds).clamp(0.0, 1.0);
        let mut unknown = model.rests_on(&holds, &|it| self.doubt(it).is_some());
        let mut grounds = model.grounds(p_fail, &holds);
        // With the rules' facts gone, only the lack of what every failing run had speaks for a run.
        if let Some(Doubt::ChangedFunction(_)) = unknown.and_then(|it| self.doubt(&it)) {
            match model.preconditions.iter().find(|it| self.doubt(it).is_none()) {
                Some(best) if !holds(best) => {
                    (p_fail, unknown) = (p_fail.min(thresholds::PASS_BOUND), None);
                    grounds = vec![best.opposite()];
                }
                _ => p_fail = p_fail.max(thresholds::LEANING),
            }
        }
        let doubt = (!model.pool.explained)
            .then_some(Doubt::NothingLearned)
            .or_else(|| self.doubt(&unknown?))
            .or_else(|| model.familiar.doubt(self.run, mapping, self.passage.change.is_some()));
        let ruling = Ruling::new(thresholds::verdict(p_fail), doubt, Doubt::RulesDisagree);
        Judgement::new(ruling, p_fail, grounds)
    }

    /// Why the literal's truth in this run cannot be trusted.
    fn doubt(&self, literal: &Literal) -> Option<Doubt> {
        if let Some(&command) = self.unanswered.get(&literal.fact) {
            return Some(Doubt::CommandNotRun { command: command.to_owned() });
        }
        if let Some(change) = self.passage.unknown_facts.get(&literal.fact) {
            return Some(Doubt::ChangedFunction(change.clone()));
        }
        let truth = if literal.holds(&self.facts) { *literal } else { literal.opposite() };
        let may_have_changed = !self.run.complete && truth.needs_the_whole_run();
        may_have_changed.then(|| Doubt::Incomplete { absence: self.oracle.sentence(&truth) })
    }
}
