//! A trained machine for each relation, and the functions that they compare new ones with.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::function::CallGraph;
use crate::platt::Platt;
use crate::progress::in_steps;
use crate::training::{Trainer, inner_folds};
use crate::{Dataset, Function, Kernel, Progress, Settings, Stopped};

#[derive(Clone, Serialize, Deserialize)]
pub struct Predictor {
    pub relation: String,
    /// Its place among the kernel's parameters.
    pub parameter: usize,
    /// Places among the model's functions, and their weights.
    pub support: Vec<(usize, f32)>,
    pub bias: f64,
    pub curve: Platt,
}

pub struct Model {
    pub(crate) kernel: Kernel,
    pub(crate) functions: Vec<CallGraph>,
    pub(crate) predictors: Vec<Predictor>,
}

impl Model {
    /// Relations without any label are left out.
    pub fn train(
        dataset: &Dataset,
        settings: Settings,
        progress: &dyn Progress,
    ) -> Result<Self, Stopped> {
        let rows = settings.rows(dataset);
        let trainer = Trainer::new(&rows, settings, progress)?;
        let trained = in_steps(progress, "Training", dataset.relations.len(), |relation| {
            let labelled = Some(rows.labelled(relation)).filter(|it| !it.is_empty())?;
            let folds = inner_folds(&labelled, Some(&rows), settings.seed);
            let choice = trainer.tune(&folds, &rows.unlabelled);
            let tested = folds.iter().flat_map(|fold| trainer.test(choice, fold, &rows.unlabelled));
            let (curve, _) = Platt::fit(&tested.collect::<Vec<_>>());
            let machine = trainer.fit(choice, &labelled, &rows.unlabelled);
            Some((&dataset.relations[relation], choice.parameter, machine, curve))
        })?;
        let trained: Vec<_> = trained.into_iter().flatten().collect();

        let (kernel, codes) = (settings.kernel, rows.codes());
        let needs_callees = trained.iter().any(|it| kernel.sees_callees(kernel.parameters()[it.1]));
        let mut functions = IndexSet::new();
        let mut predictors = Vec::new();
        for (relation, parameter, machine, curve) in trained {
            let mut support = BTreeMap::new();
            for (row, weight) in machine.support {
                let code =
                    if needs_callees { codes[row].clone() } else { codes[row].without_callees() };
                *support.entry(functions.insert_full(code).0).or_default() += weight as f32;
            }
            let (relation, support) = (relation.clone(), support.into_iter().collect());
            predictors.push(Predictor { relation, parameter, support, bias: machine.bias, curve });
        }
        Ok(Self { kernel, functions: functions.into_iter().collect(), predictors })
    }

    pub fn relations(&self) -> impl Iterator<Item = &str> {
        self.predictors.iter().map(|predictor| predictor.relation.as_str())
    }

    /// For each function, how likely each of `relations` is to hold, if the model knows it.
    pub fn predict(
        &self,
        functions: &[Function],
        relations: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Option<f64>>>, Stopped> {
        let named = |name: &&str| self.predictors.iter().find(|it| it.relation == *name);
        let predictors: Vec<_> = relations.iter().map(named).collect();
        let used: IndexSet<_> = predictors.iter().flatten().map(|it| it.parameter).collect();
        let parameters: Vec<_> = used.iter().map(|&at| self.kernel.parameters()[at]).collect();
        let basis = self.kernel.basis(&self.functions.iter().collect::<Vec<_>>(), &parameters);

        let needs_callees = parameters.iter().any(|&it| self.kernel.sees_callees(it));
        let mut distinct = IndexSet::new();
        let place = |Function { code, .. }: &Function| {
            distinct
                .insert_full(if needs_callees { code.clone() } else { code.without_callees() })
                .0
        };
        let places: Vec<_> = functions.iter().map(place).collect();
        let predicted = in_steps(progress, "Predicting", distinct.len(), |at| {
            let kernels = basis.compare(&distinct[at], self.functions.len());
            let probability = |predictor: &Predictor| {
                Some(predictor.probability(&kernels[used.get_index_of(&predictor.parameter)?]))
            };
            predictors.iter().map(|predictor| predictor.and_then(probability)).collect::<Vec<_>>()
        })?;
        Ok(places.into_iter().map(|at| predicted[at].clone()).collect())
    }
}

impl Predictor {
    fn probability(&self, kernels: &[f64]) -> f64 {
        let votes = self.support.iter().map(|&(at, weight)| f64::from(weight) * kernels[at]);
        self.curve.probability(self.bias + votes.sum::<f64>())
    }
}
