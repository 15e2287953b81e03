//! `relations train` and `relations eval`: training a model of relations, and measuring one.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use runsayer_api::{LearnerComparison, RelationCounts, RelationScore, RelationsTrainDocument};
use runsayer_files::text::share;
use runsayer_files::write_whole;
use runsayer_job::{Error, Observer};
use runsayer_relations_model::{
    BadModel, CrossValidation, GraphKernel, NodeSimilarity, RelationModel, SvmKind, SvmSettings,
    compare_learners, evaluate,
};

use crate::dataset::DatasetOptions;
use crate::options::between;
use crate::progress::{ObservedProgress, interrupted};

/// Learn a model from your own functions or graphs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations train ours.jar theirs.jar --out ours.model
  runsayer relations train graphs --labels labels.csv --learner s3vm --out ours.model")]
pub struct RelationsTrain {
    #[command(flatten)]
    data: DatasetOptions,
    #[command(flatten)]
    model: SvmOptions,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
}

impl RelationsTrain {
    pub fn run(&self, observer: &dyn Observer) -> Result<RelationsTrainDocument, Error> {
        let old = fs::read(&self.out).map(|bytes| RelationModel::from_bytes(&bytes).err());
        if matches!(old, Ok(Some(BadModel::Foreign))) {
            let problem = "this is no model, and would be lost; name another file";
            return Err(Error::in_file(&self.out, problem));
        }
        let settings = self.model.settings(self.data.search.seed);
        let dataset = self.data.gather(settings.learner == SvmKind::S3vm, observer)?;
        let model = RelationModel::train(&dataset, settings, &ObservedProgress(observer));
        write_whole(&self.out, &model.map_err(interrupted)?.to_bytes())?;

        let examples = || dataset.examples.iter();
        let counts = dataset.relations.iter().enumerate().map(|(at, name)| {
            let count =
                |label| examples().filter(|example| example.labels[at] == Some(label)).count();
            let [positives, negatives] = [true, false].map(count);
            RelationCounts { relation: name.clone(), positives, negatives }
        });
        Ok(RelationsTrainDocument {
            functions: dataset.examples.len(),
            unlabelled: examples().filter(|example| !example.has_label()).count(),
            relations: counts.filter(|counts| counts.positives + counts.negatives > 0).collect(),
        })
    }
}

/// Measure how well a model predicts relations for functions that it was not trained on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations eval graphs --labels labels.csv
  runsayer relations eval ours.jar theirs.jar --hold-out
  runsayer relations eval ours.jar --kernel graphlet --shares 10%,30%,50%")]
pub struct RelationsEval {
    #[command(flatten)]
    data: DatasetOptions,
    #[command(flatten)]
    model: SvmOptions,
    /// Folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = between(2, 100))]
    folds: usize,
    /// How often to repeat the cross-validation
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = between(1, 100))]
    repeats: usize,
    /// Hold out one source at a time, or one group of the --labels table
    #[arg(long, conflicts_with_all = ["folds", "repeats", "shares"])]
    hold_out: bool,
    /// Compare SVM and S3VM with these shares of the functions labelled
    #[arg(long, value_name = "SHARE,…", value_delimiter = ',', value_parser = share, conflicts_with_all = ["folds", "learner"])]
    shares: Vec<f64>,
}

/// What `relations eval` measured.
pub enum EvaluationResult {
    Scores(Vec<RelationScore>),
    /// With `--shares`.
    Comparisons(Vec<LearnerComparison>),
}

impl RelationsEval {
    pub fn run(&self, observer: &dyn Observer) -> Result<EvaluationResult, Error> {
        let (folds, repeats, progress) = (self.folds, self.repeats, &ObservedProgress(observer));
        let settings = self.model.settings(self.data.search.seed);
        let dataset = self.data.gather(settings.learner == SvmKind::S3vm, observer)?;
        if !self.shares.is_empty() {
            let found = compare_learners(&dataset, settings, &self.shares, repeats, progress);
            return found.map(EvaluationResult::Comparisons).map_err(interrupted);
        }
        let groups: BTreeSet<_> = dataset.examples.iter().map(|example| &example.group).collect();
        let split = match self.hold_out {
            false => CrossValidation::Folds { folds, repeats },
            true if groups.len() > 1 => CrossValidation::Groups,
            true => {
                let problem = "there is one library only; name several, or add a `library` column";
                return Err(Error::usage(problem));
            }
        };
        let mut scores = evaluate(&dataset, settings, split, progress).map_err(interrupted)?;
        scores.retain(|score| score.positives + score.negatives > 0);
        Ok(EvaluationResult::Scores(scores))
    }
}

#[derive(clap::Args)]
struct SvmOptions {
    /// The graph kernel, which says how alike two functions are
    #[arg(long, value_name = "NAME", default_value = "paths", ignore_case = true)]
    kernel: KernelName,
    /// How two nodes are compared, in every kernel but `paths`
    #[arg(long, value_name = "NAME", default_value = "thesis", ignore_case = true)]
    similarity: NodeSimilarity,
    /// The kind of support vector machine
    #[arg(long, value_name = "NAME", default_value = "svm", ignore_case = true)]
    learner: SvmKind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KernelName {
    /// Short paths of operations, in the function and those that it calls
    Paths,
    /// Random walks in control-flow graphs
    Walk,
    /// Random walks in call graphs, whose nodes are compared by `walk`
    Calls,
    /// Subgraphs of 2 to 4 nodes
    Graphlet,
}

impl SvmOptions {
    fn settings(&self, seed: u64) -> SvmSettings {
        let Self { similarity, learner, .. } = *self;
        let kernel = match self.kernel {
            KernelName::Paths => GraphKernel::Paths,
            KernelName::Walk => GraphKernel::Walk(similarity),
            KernelName::Calls => GraphKernel::Calls(similarity),
            KernelName::Graphlet => GraphKernel::Graphlet(similarity),
        };

        SvmSettings { kernel, learner, seed }
    }
}
