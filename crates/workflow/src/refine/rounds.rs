//! The loop: make inputs, keep the telling ones, ask about a few; and at the end, shrink.

use std::collections::HashSet;
use std::time::Instant;

use runsayer_analysis::hints::FactReader;
use runsayer_execute::generated::Batches;
use runsayer_job::{Error, Observer};
use runsayer_learn::{LabelQuestion, QuestionReason, RuleEnsemble, RulePosterior};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, Verdict};

use super::editing::{self, EditedSeed, InputMutator, ValidInput};
use super::labelling::BudgetedLabeller;
use super::runner::{InputCounts, InputRunner, TriedInput};
use super::sample::TrainingSample;
use super::seeds::{ExternalInputs, RefineOptions, SeedRuns};
use super::shrink::InputShrinker;

const LABELS_PER_ROUND: usize = 4;
const ROUNDS: [usize; 2] = [2, 12];
const ROUNDS_THAT_SHRINK: [usize; 2] = [0, 2];
const KEPT_PER_ROUND: [usize; 2] = [16, 56];
const FACTS_PER_ROUND: usize = 400_000;
/// Of valid inputs.
const TRIED_PER_KEPT: f64 = 1.25;
/// With this budget or more, two labels are kept for the shrunk input and its neighbour.
const BUDGET_TO_CONFIRM: usize = 10;
const LABELS_TO_CONFIRM: usize = 2;
const MOST_TRIALS_ON_REQUEST: usize = 1000;
/// The share of the budget, if there are that many.
const LABELS_FOR_OWN_RUNS: f64 = 0.6;
/// The shares of the time.
const TIME_TO_MAKE: f64 = 0.6;
const TIME_TO_SHRINK: f64 = 0.1;

pub(super) struct RefinementLoop<'r, 'b, 'p> {
    request: &'r RefineOptions,
    seeds: &'r SeedRuns,
    runner: InputRunner<'r, 'b, 'p>,
    sample: TrainingSample,
    mutator: InputMutator,
    external: ExternalInputs,
    tried: HashSet<Digest>,
    /// The names of the inputs that shrinking gave.
    shrunk: Vec<String>,
    observer: &'r dyn Observer,
}

impl<'r, 'b, 'p> RefinementLoop<'r, 'b, 'p> {
    pub fn new(
        request: &'r RefineOptions,
        seeds: &'r SeedRuns,
        store: &Store,
        batches: &'r mut Batches<'b, 'p>,
        external: ExternalInputs,
        observer: &'r dyn Observer,
    ) -> Result<Self, Error> {
        let reader = FactReader::new(store, &seeds.entries, &request.hints, observer)?;
        let mut runner = InputRunner::new(seeds, batches, reader);
        let others = seeds.entries.iter().filter(|entry| entry.id != seeds.example.id).take(1);
        runner.check_seeds(&Vec::from_iter([&seeds.example].into_iter().chain(others)), store)?;
        let sample = TrainingSample::read(seeds, &runner, store, observer)?;
        // Until some run is known to fail, any crash among the stored runs may be the failure.
        let knows_failure = sample.labelled(Verdict::Fail).next().is_some();
        let failing = (0..sample.members.len())
            .filter(|&row| !knows_failure || sample.verdict(row) == Some(Verdict::Fail));
        runner.failures = failing.filter_map(|row| sample.members[row].crash).collect();
        let mutator = InputMutator::new(
            &sample,
            runner.reader.code.units(),
            seeds.fixed_parts(),
            request.seed,
        );
        let tried = seeds.entries.iter().map(|entry| entry.input).collect();
        let shrunk = Vec::new();
        Ok(Self { request, seeds, runner, sample, mutator, external, tried, shrunk, observer })
    }

    /// Leaves some of the labels for the user's own runs. Gives the names of what was shrunk.
    pub fn run(
        mut self,
        labeller: &mut BudgetedLabeller,
    ) -> Result<(InputCounts, Vec<String>), Error> {
        if self.request.shrink.is_none() {
            let is_open = |entry: &&Entry| entry.label.any().is_none() && !entry.is_generated();
            let own = self.seeds.entries.iter().filter(is_open).count();
            let budget = labeller.left();
            let share = (budget as f64 * LABELS_FOR_OWN_RUNS) as usize;
            let for_own = if own > budget / 4 { own.min(share) } else { 0 };
            self.ask_about_the_few(if for_own == 0 { own } else { 0 }, labeller)?;
            let to_confirm = if budget >= BUDGET_TO_CONFIRM { LABELS_TO_CONFIRM } else { 0 };
            self.generate_and_ask(labeller.left().saturating_sub(for_own + to_confirm), labeller)?;
            self.shrink_and_confirm(to_confirm, 3 * self.quota(), labeller)?;
            // Labels that were not needed there teach here.
            let spare = labeller.left().saturating_sub(for_own);
            self.ask(spare, labeller)?;
        } else {
            self.shrink_and_confirm(usize::MAX, MOST_TRIALS_ON_REQUEST, labeller)?;
        }
        self.runner.save()?;
        Ok((self.runner.trials, self.shrunk))
    }

    /// A handful of examples are labelled first, since all else descends from them.
    fn ask_about_the_few(
        &mut self,
        count: usize,
        labeller: &mut BudgetedLabeller,
    ) -> Result<(), Error> {
        let mut own = self.sample.open();
        own.retain(|&row| !self.sample.members[row].is_generated);
        for row in own.into_iter().take(count) {
            let question = LabelQuestion { row, p_fail: 0.5, reason: QuestionReason::Exploring };
            self.ask_about(question, labeller)?;
        }
        Ok(())
    }

    fn generate_and_ask(
        &mut self,
        labels: usize,
        labeller: &mut BudgetedLabeller,
    ) -> Result<(), Error> {
        let rounds = labels.div_ceil(LABELS_PER_ROUND).clamp(ROUNDS[0], ROUNDS[1]);
        let share = TIME_TO_MAKE / (rounds + 1) as f64;
        // The first questions need some inputs that are more than a few edits from the start.
        self.generate(labeller.time.deadline(share))?;
        for round in 0..rounds {
            if labeller.time.is_over() || labels > 0 && labeller.left() == 0 {
                break;
            }
            let deadline = labeller.time.deadline(share);
            self.generate(deadline)?;
            labeller.time.ran_out |= Instant::now() >= deadline;
            let mut count = labels * (round + 1) / rounds - labels * round / rounds;
            // Edits of a small input go to the part that matters.
            let shrinks = ROUNDS_THAT_SHRINK.contains(&round) && count > 1;
            count -= usize::from(shrinks);
            self.ask(count, labeller)?;
            if shrinks {
                self.shrink_and_confirm(1, self.quota() * 3 / 2, labeller)?;
            }
        }
        Ok(())
    }

    /// The rules as they stand, and what they say of each row.
    fn rules(&mut self) -> (RuleEnsemble, Vec<f64>) {
        let (space, labels) = self.sample.space();
        let posterior = RulePosterior::new(space, labels, self.request.seed);
        (posterior.rules(), posterior.p_fail().to_vec())
    }

    /// How many inputs a round keeps. Reading a run takes time in proportion to its facts.
    fn quota(&self) -> usize {
        (FACTS_PER_ROUND / self.sample.matrix.width().max(1))
            .clamp(KEPT_PER_ROUND[0], KEPT_PER_ROUND[1])
    }

    fn generate(&mut self, deadline: Instant) -> Result<(), Error> {
        let (most, InputCounts { tried, invalid, .. }) = (self.quota(), self.runner.trials);
        let valid = (tried - invalid + 8) as f64 / (tried + 10) as f64;
        let batch = (most as f64 * TRIED_PER_KEPT / valid.max(0.4)) as usize;
        let (rules, p_fail) = self.rules();
        self.observer.start("making inputs", Some(batch));
        let half_way = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let (most_given, most_edited) =
            if self.request.edits { (batch / 2, 10 * batch) } else { (batch, 0) };
        let mut given = self.external.take(most_given, half_way, self.observer)?;
        let redaction = runsayer_job::runs::redaction(&self.seeds.plan.setup.capture.redact)?;
        given.iter_mut().for_each(|input| *input = redaction.input(input).into_owned());
        given.retain(|input| self.tried.insert(Digest::of(input)));
        given.iter().for_each(|input| self.mutator.editor.add_input(input));
        let children = self.mutator.children(&self.sample, &p_fail).take(most_edited);
        let is_new = |child: &EditedSeed| self.tried.insert(Digest::of(&child.edited.input));
        let children: Vec<_> = children.filter(is_new).take(batch - given.len()).collect();

        let inputs = given.iter().chain(children.iter().map(|child| &child.edited.input));
        let trials =
            self.runner.try_all(&Vec::from_iter(inputs.map(Vec::as_slice)), None, deadline)?;
        let origins = given.iter().map(|_| None).chain(children.iter().map(Some));
        let mut candidates = Vec::new();
        for (trial, child) in trials.into_iter().zip(origins) {
            let Some(trial) = trial else { continue };
            if let Some(child) = child {
                self.mutator.editor.feedback(&child.edited, trial.is_valid);
            }
            if trial.is_valid {
                let parent = child.map(|child| self.sample.members[child.parent].name.as_str());
                let is_near = child.is_some_and(|child| child.is_near);
                candidates.push(ValidInput { trial: trial.made_from(parent), is_near });
            }
        }
        self.mutator.adapt(candidates.len(), self.runner.trials.tried - tried);
        let kept = match self.request.jaccard {
            Some(threshold) => editing::most_similar(candidates, threshold, &self.sample, most),
            None => editing::most_informative(candidates, &rules, &self.sample, most),
        };
        kept.into_iter().for_each(|trial| _ = self.sample.keep(trial, &mut self.runner));
        Ok(())
    }

    fn ask(&mut self, count: usize, labeller: &mut BudgetedLabeller) -> Result<(), Error> {
        for _ in 0..count.min(labeller.left()) {
            let crashes: Vec<_> = self.sample.members.iter().map(|member| member.crash).collect();
            let (open, (space, labels)) = (self.sample.open(), self.sample.space());
            let posterior = RulePosterior::new(space, labels, self.request.seed);
            let next = posterior.questions(&open, 1, &crashes).pop();
            next.into_iter().try_for_each(|question| self.ask_about(question, labeller))?;
        }
        Ok(())
    }

    fn ask_about(
        &mut self,
        question: LabelQuestion,
        labeller: &mut BudgetedLabeller,
    ) -> Result<(), Error> {
        let member = &self.sample.members[question.row];
        if member.is_open && labeller.left() > 0 {
            let verdict = labeller.ask(&member.name, question, Some(&mut self.runner))?;
            self.sample.close(question.row, verdict);
        }
        Ok(())
    }

    /// Shrinking finds the rules' weak spots, so what it gives may well pass. While there are
    /// labels to spare, it is bold, and starts again with what each answer has taught.
    fn shrink_and_confirm(
        &mut self,
        labels: usize,
        most_trials: usize,
        labeller: &mut BudgetedLabeller,
    ) -> Result<(), Error> {
        let until = labeller.left().saturating_sub(labels);
        while self.request.edits {
            let (rules, p_fail) = self.rules();
            let Some((start, input)) = self.start(&p_fail) else { break };
            let is_bold = labeller.left() > until + LABELS_TO_CONFIRM;
            let (fixed, deadline) =
                (&self.seeds.fixed_parts(), labeller.time.deadline(TIME_TO_SHRINK));
            let shrinker = InputShrinker { rules: &rules, fixed, most_trials, deadline };
            self.observer.start("shrinking", None);
            let certainty = if is_bold { 0.0 } else { p_fail[start] };
            let shrunk = shrinker.shrink(&input, certainty, &mut self.runner)?;
            let parent = self.sample.members[start].name.clone();
            let mut keep = |trial: TriedInput| {
                self.sample.keep(trial.made_from(Some(&parent)), &mut self.runner)
            };
            let (failing, passing) =
                (shrunk.failing.map_or(start, &mut keep), shrunk.passing.map(keep));
            self.shrunk.push(self.sample.members[failing].name.clone());
            let mut has_learned = false;
            for row in [failing].into_iter().chain(passing) {
                let is_needed =
                    row == failing || self.sample.verdict(failing) != Some(Verdict::Pass);
                if is_needed && labeller.left() > until && self.sample.members[row].is_open {
                    let reason = QuestionReason::Unfamiliar;
                    self.ask_about(LabelQuestion { row, p_fail: 0.5, reason }, labeller)?;
                    let expected = if row == failing { Verdict::Fail } else { Verdict::Pass };
                    has_learned |= is_bold || self.sample.verdict(row) != Some(expected);
                }
            }
            if !has_learned || labeller.left() <= until {
                break;
            }
        }
        Ok(())
    }

    /// The shortest input that is known to fail, if the rules agree. With a run to shrink, only
    /// that one and what came of it count.
    fn start(&self, p_fail: &[f64]) -> Option<(usize, Vec<u8>)> {
        let members = &self.sample.members;
        let is_start = |&row: &usize| {
            let (name, fails) =
                (&members[row].name, self.sample.verdict(row) == Some(Verdict::Fail));
            let wanted = self.request.shrink.as_ref();
            wanted.map_or(fails, |wanted| wanted == name || fails && self.shrunk.contains(name))
        };
        let rows = (0..members.len()).filter(is_start).filter(|&row| p_fail[row] >= 0.5);
        rows.filter_map(|row| Some((row, members[row].input.clone()?)))
            .min_by_key(|(_, input)| input.len())
    }
}
