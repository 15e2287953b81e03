//! The learner `rules`: many short rules, weighted by how well each explains the labels.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::Error;
use runsayer_learn::{
    FactId, LabellingProgress, LabellingState, Literal, RowLabel, RuleEnsemble, RunPrediction,
    WeightedRule,
};
use runsayer_oracle::{
    BadOracle, BestRuleExplanation, DescribedRule, Doubt, Explanation, FactNames, Judgement, Model,
    ObservedRun, Oracle, OracleFacts, PoolCounts, Ruling, StoredModel, SuspectLine,
};
use runsayer_store::Store;
use runsayer_trace::{SiteKind, Verdict};
use serde::{Deserialize, Serialize};

use crate::Hints;
use crate::coverage::{CoverageEntry, KnownCoverage};
use crate::labelling::LabelAssessment;
use crate::learner::{
    LearnedOracle, Learner, LearnerChoice, LearnerInput, TrainingJob, Validation, failing_share,
    require_both, unusable,
};
use crate::pool::{PASS_BOUND, ReplayCache, RunPool, verdict_at};
use crate::simulation::SimulatedReview;
use crate::suspects::suspects;

pub static LEARNER: Learner = Learner {
    name: "rules",
    help: "Many short rules, weighed by how well each explains the labels",
    input: LearnerInput::AllFacts,
    has_false_alarm_rate: false,
    tracks_progress: true,
    train,
    read: Oracle::read::<RuleModel>,
    predict,
};

const MOST_RULES: usize = 4096;
const MOST_LITERALS: usize = 256;
const MOST_RIVALS: usize = 3;
const VERDICTS: [Verdict; 2] = [Verdict::Fail, Verdict::Pass];
const AND: &str = " and ";

/// Weighted rules, with what is known of the runs that they came from.
#[derive(Debug, PartialEq)]
pub struct RuleModel {
    /// The first is the one to read.
    pub rules: RuleEnsemble,
    /// Each holds in every run that the rules call failing. The best comes first.
    pub preconditions: Vec<Literal>,
    pub pool: PoolCounts,
    pub coverage: KnownCoverage,
    /// The most suspicious first.
    pub suspects: Vec<SuspectLine>,
}

fn train(job: &TrainingJob) -> Result<LearnedOracle, Error> {
    let TrainingJob { store, entries, hints, seed, observer, .. } = *job;
    from_pool(&RunPool::new(store, entries.to_vec(), hints, observer)?, store, hints, seed)
}

/// Learns from a pool that has been read already.
pub fn from_pool(
    pool: &RunPool,
    store: &Store,
    hints: &Hints,
    seed: u64,
) -> Result<LearnedOracle, Error> {
    require_both(&pool.entries)?;
    let (posterior, progress) = pool.progress(seed, &mut ReplayCache::default());
    let (mut rules, coverage) = (posterior.rules(), &pool.index.coverage);
    rules.0.splice(..0, progress.narrowed.map(WeightedRule::from));
    let foremost: Vec<_> = rules.0[0].terms.iter().flatten().map(|literal| literal.fact).collect();
    let preconditions = posterior.preconditions();
    let literals = rules.literals().chain(&preconditions);
    let descriptions = pool.describe(literals, &foremost, hints, store)?;

    let labelled = || pool.labels.iter().map(|label| label.row);
    let model = RuleModel {
        suspects: suspects(&rules, &descriptions, pool, store)?,
        rules,
        preconditions,
        pool: pool_counts(pool.entries.len(), &pool.labels, &progress),
        coverage: KnownCoverage::new(
            labelled().map(|row| pool.entries[row].exit),
            VERDICTS.map(|verdict| coverage.points.in_any(pool.labelled(verdict)).collect()),
            coverage.points.all(),
        ),
    };
    model.check().map_err(unusable)?;
    let (failing, passing) = (model.pool.failing as usize, model.pool.passing as usize);
    let files = coverage.units.in_any(labelled()).map(|id| coverage.paths[&id].clone()).collect();
    let oracle = Oracle::new(LEARNER.name, model, descriptions, pool.capture.clone(), files);
    let oracle =
        oracle.map_err(unusable)?.learned_on(&store.units(&pool.entries)?, &coverage.entered);
    let assessment = LabelAssessment::new(pool, &progress);
    let weakness = assessment.weakness();
    let check = Validation::Replayed(assessment);
    Ok(LearnedOracle { oracle, failing, passing, check, weakness })
}

fn pool_counts(runs: usize, labels: &[RowLabel], progress: &LabellingProgress) -> PoolCounts {
    let count = |verdict| labels.iter().filter(|label| label.verdict == verdict).count() as u32;
    let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
    let explained = progress.state != LabellingState::Unexplained;
    let (narrowed, withholds_passes) = (progress.narrowed.is_some(), progress.withholds_passes);
    PoolCounts { runs: runs as u32, failing, passing, explained, narrowed, withholds_passes }
}

/// The verdicts are those of the oracle that `learn` would write.
fn predict(
    review: &mut SimulatedReview,
    labels: &[RowLabel],
    _: &LearnerChoice,
) -> Result<Vec<RunPrediction>, Error> {
    let split = review.split;
    let pool = pool_counts(split.pool.len(), labels, &review.progress(labels));
    let rules = review.posterior(labels).rules();
    let labelled = || labels.iter().map(|label| split.pool_run(label.row));
    let reached = |verdict| {
        let own = labels.iter().filter(|label| label.verdict == verdict);
        own.flat_map(|label| &split.pool_run(label.row).coverage).copied().collect()
    };
    let known = KnownCoverage::new(
        labelled().map(|run| run.exit),
        VERDICTS.map(reached),
        split.pool.iter().flat_map(|&run| &split.runs[run].coverage).copied(),
    );
    let mut columns = BTreeMap::<FactId, Vec<(Literal, Vec<bool>)>>::new();
    for literal in rules.literals() {
        let of_fact = columns.entry(literal.fact).or_default();
        if of_fact.iter().all(|(other, _)| other != literal) {
            of_fact.push((*literal, split.matrix.column(literal, &split.test)));
        }
    }
    Ok(split.predict(|position, run| {
        let p_fail = rules.p_fail(|literal| {
            columns[&literal.fact].iter().any(|(other, holds)| other == literal && holds[position])
        });
        let verdict = verdict_at(p_fail);
        let is_known = known.unfamiliarity((run.exit, verdict), &run.coverage).is_none();
        (p_fail, verdict.filter(|_| pool.explained && is_known && !is_withheld(&pool, verdict)))
    }))
}

fn is_withheld(pool: &PoolCounts, verdict: Option<Verdict>) -> bool {
    pool.withholds_passes && verdict == Some(Verdict::Pass)
}

impl Model for RuleModel {
    fn literals(&self) -> Vec<Literal> {
        self.rules.literals().chain(&self.preconditions).copied().collect()
    }

    fn judge(&self, run: &ObservedRun) -> Judgement {
        let holds = |literal: &Literal| literal.holds(&run.facts);
        let mut p_fail = self.rules.p_fail(holds).clamp(0.0, 1.0);
        let unknown = self.rests_on(&holds, &|literal| run.doubt(literal).is_some());
        let mut doubt = unknown.and_then(|literal| run.doubt(&literal));
        let mut grounds = self.grounds(p_fail, &holds);
        // With the rules' facts gone, only the lack of what every failing run had speaks for a run.
        if let Some(Doubt::ChangedFunction(_)) = doubt {
            match self.preconditions.iter().find(|literal| run.doubt(literal).is_none()) {
                Some(best) if !holds(best) => {
                    (p_fail, doubt) = (p_fail.min(PASS_BOUND), None);
                    grounds = vec![best.opposite()];
                }
                _ => p_fail = p_fail.max(Judgement::LEANING),
            }
        }
        let doubt = if self.pool.explained { doubt } else { Some(Doubt::NothingLearned) };
        let verdict = verdict_at(p_fail);
        let doubt = doubt.or_else(|| self.coverage.doubt(run, verdict));
        let ruling =
            match (verdict, doubt.or(is_withheld(&self.pool, verdict).then_some(Doubt::Unvouched)))
            {
                (Some(verdict), None) => Ruling::Sure(verdict),
                (_, doubt) => Ruling::Unsure(doubt.unwrap_or(Doubt::RulesDisagree)),
            };
        Judgement::new(ruling, p_fail, grounds)
    }

    fn explain(&self, facts: &OracleFacts) -> Explanation {
        let described = |&WeightedRule { ref terms, failing, passing, covered, .. }| {
            let terms = terms.iter().map(|term| facts.conditions(term)).collect();
            DescribedRule { terms, failing, passing, covered }
        };
        let best = &self.rules.0[0];
        let fit = |rule: &WeightedRule| (rule.failing, rule.passing);
        // A rule that is the best one with something added is a variation, and no rival.
        let extends_best = |rule: &WeightedRule| {
            let has = |wanted| rule.terms.iter().flatten().any(|literal| literal == wanted);
            best.terms.iter().flatten().all(has)
        };
        let is_rival = |rule: &&WeightedRule| fit(rule) == fit(best) && !extends_best(rule);
        let mut rivals: Vec<_> = self.rules.0.iter().filter(is_rival).collect();
        rivals.sort_by_key(|rule| rule.terms.iter().flatten().count());
        let mut sizes = BTreeSet::from([best.covered]);
        rivals.retain(|rule| sizes.insert(rule.covered));
        Explanation::BestRule(BestRuleExplanation {
            pool: self.pool,
            best: described(best),
            rivals: rivals.into_iter().take(MOST_RIVALS).map(described).collect(),
            suspects: self.suspects.clone(),
        })
    }

    fn base_rate(&self) -> f64 {
        failing_share(self.pool.failing.into(), self.pool.passing.into())
    }

    fn needs_sites(&self, kind: SiteKind) -> bool {
        matches!(kind, SiteKind::Function | SiteKind::Branch)
    }
}

impl RuleModel {
    /// True literals that say why: those of a rule that holds, or what keeps one from holding.
    fn grounds(&self, p_fail: f64, holds: &impl Fn(&Literal) -> bool) -> Vec<Literal> {
        let agrees = |rule: &&WeightedRule| rule.cause(holds).is_some() == (p_fail >= 0.5);
        let rule = self.rules.0.iter().find(agrees).unwrap_or(&self.rules.0[0]);
        let unmet = |term: &Vec<Literal>| {
            term.iter().find(|literal| !holds(literal)).map(|literal| literal.opposite())
        };
        let mut grounds = match rule.cause(holds) {
            Some(term) => term.to_vec(),
            None => rule.terms.iter().filter_map(unmet).collect(),
        };
        grounds.dedup();
        grounds
    }

    /// An `unknown` literal of the heaviest rule that turns on one, if those can change the verdict.
    fn rests_on(
        &self,
        holds: &impl Fn(&Literal) -> bool,
        unknown: &dyn Fn(&Literal) -> bool,
    ) -> Option<Literal> {
        if !self.rules.literals().any(unknown) {
            return None;
        }
        let surely = |literal: &Literal| holds(literal) && !unknown(literal);
        let possibly = |literal: &Literal| holds(literal) || unknown(literal);
        let verdicts = [self.rules.p_fail(surely), self.rules.p_fail(possibly)];
        if verdict_at(verdicts[0]) == verdict_at(verdicts[1]) {
            return None;
        }
        let mut open = self.rules.0.iter().filter(|rule| rule.cause(&surely).is_none());
        open.find_map(|rule| rule.cause(&possibly))?.iter().copied().find(unknown)
    }

    fn check(&self) -> Result<(), BadOracle> {
        let rules = &self.rules.0;
        let is_share = |number: f64| (0.0..=1.0).contains(&number);
        let total: f64 = rules.iter().map(|rule| rule.weight).sum();
        let size = |rule: &WeightedRule| rule.terms.iter().map(Vec::len).sum::<usize>();
        let longest = rules.iter().map(size).fold(self.preconditions.len(), usize::max);
        let problem = if !(1..=MOST_RULES).contains(&rules.len()) {
            format!("it must have from 1 to {MOST_RULES} rules")
        } else if longest > MOST_LITERALS {
            format!("a rule has more than {MOST_LITERALS} conditions")
        } else if rules.iter().any(|rule| rule.weight < 0.0) || !total.is_normal() {
            "the rules' weights must be finite, none below 0, and not all 0".to_owned()
        } else if !rules.iter().all(|rule| is_share(rule.inside) && is_share(rule.outside)) {
            "a rule's `inside` and `outside` must lie from 0 to 1".to_owned()
        } else if !self.suspects.iter().all(|suspect| is_share(suspect.score)) {
            "a suspect's score must lie from 0 to 1".to_owned()
        } else {
            return Ok(());
        };
        Err(BadOracle::Damaged(problem))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RulesEntry {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    preconditions: Vec<String>,
    pool: PoolCounts,
    rule: Vec<RuleEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suspect: Vec<SuspectLine>,
    familiar: CoverageEntry,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    /// Each is a term: conditions joined by `and`.
    any: Vec<String>,
    weight: f64,
    inside: f64,
    outside: f64,
    failing: u32,
    passing: u32,
    covered: u32,
}

impl StoredModel for RuleModel {
    type Entry = RulesEntry;

    fn to_entry(&self, facts: &OracleFacts) -> RulesEntry {
        let rule = |rule: &WeightedRule| {
            let WeightedRule { weight, inside, outside, failing, passing, covered, .. } = *rule;
            let any = rule.terms.iter().map(|term| facts.write_all(term).join(AND)).collect();
            RuleEntry { any, weight, inside, outside, failing, passing, covered }
        };
        RulesEntry {
            preconditions: facts.write_all(&self.preconditions),
            pool: self.pool,
            rule: self.rules.0.iter().map(rule).collect(),
            suspect: self.suspects.clone(),
            familiar: CoverageEntry::new(&self.coverage),
        }
    }

    fn from_entry(entry: RulesEntry, names: &FactNames) -> Result<Self, BadOracle> {
        let term = |text: &String| text.split(AND).map(|literal| names.read(literal)).collect();
        let rule = |RuleEntry { any, weight, inside, outside, failing, passing, covered }| {
            let terms = any.iter().map(term).collect::<Result<_, BadOracle>>()?;
            Ok(WeightedRule { terms, weight, inside, outside, failing, passing, covered })
        };
        let rules = entry.rule.into_iter().map(rule).collect::<Result<_, BadOracle>>()?;
        let model = Self {
            rules: RuleEnsemble(rules),
            preconditions: names.read_all(&entry.preconditions)?,
            pool: entry.pool,
            coverage: entry.familiar.read()?,
            suspects: entry.suspect,
        };
        model.check().map(|()| model)
    }
}
