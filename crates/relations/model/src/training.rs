//! Choosing the kernel's parameter and C by cross-validation, and training with them.

use crate::dataset::{
    DataFold, GramRows, RelationDataset, grouped_folds, smaller_class, stratified_folds,
};
use crate::kernel::GraphKernel;
use crate::kernel::basis::GramMatrix;
use crate::progress::{StepProgress, WorkStopped};
use crate::s3vm::{self, INFLUENCES};
use crate::statistics::PlattCurve;
use crate::svm::{LabelledRow, SvmSolver, TrainedSvm};

/// Ascending, so that each solution is the start of the next.
const CS: [f64; 4] = [0.1, 1.0, 10.0, 100.0];
const INNER_FOLDS: usize = 5;

/// The S3VM's time and memory grow with the square of their number.
pub const MOST_UNLABELLED: usize = 1000;

/// Which support vector machine learns from the kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SvmKind {
    #[default]
    Svm,
    /// Also learns from up to 1,000 unlabelled functions, as far as cross-validation trusts them
    S3vm,
}

/// How a model is trained.
#[derive(Clone, Copy, Debug, Default)]
pub struct SvmSettings {
    pub kernel: GraphKernel,
    pub learner: SvmKind,
    pub seed: u64,
}

impl SvmSettings {
    pub(crate) fn rows(self, dataset: &RelationDataset) -> GramRows<'_> {
        let most_unlabelled = if self.learner == SvmKind::S3vm { MOST_UNLABELLED } else { 0 };
        GramRows::new(dataset, most_unlabelled, self.seed)
    }
}

#[derive(Clone, Copy)]
pub struct TunedChoice {
    /// Its place among the kernel's parameters.
    pub parameter: usize,
    c: f64,
    /// That of the unlabelled examples, as a place among the S3VM's influences.
    influence: usize,
}

/// The decision and the label of each example that was tested.
type Decisions = Vec<(f64, bool)>;
type TuningResult = (TunedChoice, Decisions);

pub struct SvmTrainer {
    /// One for each parameter.
    pub grams: Vec<GramMatrix>,
}

impl SvmTrainer {
    pub fn new(
        rows: &GramRows,
        settings: SvmSettings,
        progress: &dyn StepProgress,
    ) -> Result<Self, WorkStopped> {
        let (call_graphs, kernel) = (rows.call_graphs(), settings.kernel);
        let mut grams =
            kernel.basis(&call_graphs, kernel.parameters()).grams(&call_graphs, progress)?;
        // Where nothing is called, the weight of callees leaves nothing to choose.
        if grams.iter().all(|gram| *gram == grams[0]) {
            grams.truncate(1);
        }
        Ok(Self { grams })
    }

    /// The influence of unlabelled examples is chosen last, since an S3VM takes long to train.
    pub fn tune(&self, folds: &[DataFold], unlabelled: &[usize]) -> TunedChoice {
        let choice = best((0..self.grams.len()).flat_map(|at| self.try_each_c(at, folds)));
        if unlabelled.is_empty() {
            return choice;
        }
        best(self.try_each_influence(choice, folds, unlabelled))
    }

    fn try_each_c(&self, parameter: usize, folds: &[DataFold]) -> [TuningResult; CS.len()] {
        let gram = &self.grams[parameter];
        let mut attempts = CS.map(|c| (TunedChoice { parameter, c, influence: 0 }, Vec::new()));
        for fold in folds {
            let mut solver = SvmSolver::new(gram, &fold.train);
            for (choice, decided) in &mut attempts {
                decided.extend(decisions(&solver.solve(choice.c), gram, &fold.test));
            }
        }
        attempts
    }

    fn try_each_influence(
        &self,
        choice: TunedChoice,
        folds: &[DataFold],
        unlabelled: &[usize],
    ) -> [TuningResult; INFLUENCES.len()] {
        let gram = &self.grams[choice.parameter];
        let mut attempts =
            std::array::from_fn(|influence| (TunedChoice { influence, ..choice }, Vec::new()));
        for fold in folds {
            let machines = s3vm::fit(gram, &fold.train, unlabelled, choice.c);
            for ((_, decided), machine) in attempts.iter_mut().zip(&machines) {
                decided.extend(decisions(machine, gram, &fold.test));
            }
        }
        attempts
    }

    /// An S3VM if there are unlabelled examples, and else an SVM.
    pub fn fit(
        &self,
        choice: TunedChoice,
        labelled: &[LabelledRow],
        unlabelled: &[usize],
    ) -> TrainedSvm {
        let gram = &self.grams[choice.parameter];
        if unlabelled.is_empty() || smaller_class(labelled) == 0 {
            SvmSolver::new(gram, labelled).solve(choice.c)
        } else {
            s3vm::fit(gram, labelled, unlabelled, choice.c)[choice.influence].clone()
        }
    }

    /// Trains on one side of a fold, and gives the decisions and the labels of the other.
    pub fn test(&self, choice: TunedChoice, fold: &DataFold, unlabelled: &[usize]) -> Decisions {
        let machine = self.fit(choice, &fold.train, unlabelled);
        decisions(&machine, &self.grams[choice.parameter], &fold.test)
    }
}

/// The folds to tune on. They keep the groups of `rows` apart, if there are several.
pub fn inner_folds(examples: &[LabelledRow], rows: Option<&GramRows>, seed: u64) -> Vec<DataFold> {
    let grouped = rows.and_then(|rows| grouped_folds(examples, rows, INNER_FOLDS));
    let count = smaller_class(examples).clamp(2, INNER_FOLDS);
    grouped.unwrap_or_else(|| stratified_folds(examples, count, seed))
}

/// The choice whose probabilities have the least loss. On few examples, that is steadier than AUC.
fn best(attempts: impl IntoIterator<Item = TuningResult>) -> TunedChoice {
    let losses =
        attempts.into_iter().map(|(choice, decided)| (choice, PlattCurve::fit(&decided).1));
    losses.min_by(|a, b| a.1.total_cmp(&b.1)).expect("something is always tried").0
}

fn decisions(machine: &TrainedSvm, gram: &GramMatrix, examples: &[LabelledRow]) -> Decisions {
    examples.iter().map(|&(row, label)| (machine.decide(&gram[row]), label)).collect()
}
