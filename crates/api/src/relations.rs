//! Metamorphic relations: checking them, predicting them, and measuring a model.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::common::OrderedMap;

/// Whether one relation holds for one function.
#[derive(Serialize, JsonSchema)]
pub struct RelationCheckRow {
    /// The function's qualified name.
    pub function: String,
    /// Its parameters, in brackets.
    pub signature: String,
    /// The relation's name.
    pub relation: String,
    /// Whether no counterexample was found.
    pub holds: bool,
    /// If it holds, on how many inputs.
    pub trials: Option<usize>,
    /// The model's probability that it holds.
    pub probability: Option<f64>,
    /// What expected it to hold: `model` or `file`.
    pub expected: Option<&'static str>,
    /// If it does not hold, the smallest counterexample that was found.
    pub counterexample: Option<RelationCounterexample>,
}

/// Calls whose results violate a relation.
#[derive(Serialize, JsonSchema)]
pub struct RelationCounterexample {
    /// In the order in which they were made.
    pub calls: Vec<RelationCall>,
    /// The two values that were compared, unless a call failed.
    pub compared: Option<[Value; 2]>,
    /// How they should compare: `==`, `<=` or `>=`.
    pub comparison: &'static str,
}

/// One call. NaN is written as `null`, and infinity as a number too large for a float.
#[derive(Serialize, JsonSchema)]
pub struct RelationCall {
    /// The function's qualified name.
    pub function: String,
    /// Its arguments.
    pub args: Vec<Value>,
    /// What it returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Or else how it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised: Option<String>,
}

/// What a model predicts for one function.
#[derive(Serialize, JsonSchema)]
pub struct RelationPredictionRow {
    /// The function's qualified name.
    pub function: String,
    /// Its parameters, in brackets.
    pub signature: String,
    /// What it takes: `sequence` or `matrix`.
    pub input: &'static str,
    /// The probability that each relation holds.
    pub relations: OrderedMap<f64>,
}

/// The graph of one function.
#[derive(Serialize, JsonSchema)]
pub struct FunctionGraphRow {
    /// The function's qualified name.
    pub function: String,
    /// Its parameters, in brackets.
    pub signature: String,
    /// The graph in DOT.
    pub dot: String,
    /// With `--out`, the name of its file.
    pub file: Option<String>,
}

/// What a model of relations was trained on.
#[derive(Serialize, JsonSchema)]
pub struct RelationsTrainDocument {
    /// The number of functions.
    pub functions: usize,
    /// How many of those had no label.
    pub unlabelled: usize,
    /// Each relation that had labels.
    pub relations: Vec<RelationCounts>,
}

/// The labels of one relation.
#[derive(Serialize, JsonSchema)]
pub struct RelationCounts {
    /// Its name.
    pub relation: String,
    /// For how many functions it holds.
    pub positives: usize,
    /// For how many it does not.
    pub negatives: usize,
}

/// How well one relation is predicted.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct RelationScore {
    /// Its name.
    pub relation: String,
    /// For how many functions it holds.
    pub positives: usize,
    /// For how many it does not.
    pub negatives: usize,
    /// The mean of the folds. Null if no fold has both classes on both sides.
    pub auc: Option<RelationAuc>,
    /// With `--hold-out`, each group's name and score.
    pub groups: Vec<(String, RelationAuc)>,
}

/// The area under the ROC curve, of the model and of two baselines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct RelationAuc {
    /// Of the model.
    pub model: f64,
    /// Of the number of nodes alone, in the direction that suits the training examples.
    pub size: f64,
    /// Of an SVM that only counts the nodes' labels.
    pub labels: f64,
}

/// The SVM beside the S3VM, on one relation and with few labels.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LearnerComparison {
    /// The relation's name.
    pub relation: String,
    /// The share of the training functions that kept their label.
    pub share: f64,
    /// The SVM's mean AUC.
    pub svm: f64,
    /// The S3VM's mean AUC.
    pub s3vm: f64,
    /// Of a one-tailed paired t-test that the S3VM is better. The repeats share functions, so it
    /// is optimistic.
    pub p: f64,
}
