//! How alike two operations are.

use serde::{Deserialize, Serialize};

use crate::hash;

/// A way to compare the labels of two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum NodeSimilarity {
    /// 1 for equal labels, else 0
    Equal,
    /// Rahman's equation 3.4: 1 if equal; 0.75 for `+` and `*`, 0.6 among branches, 0.5 among
    /// assignments, 0.3 among ways to leave the function; else 0.1
    Thesis,
    /// Kanewala's: all branches are one, as are all assignments and calls. 1 if equal, 0.5 for `+`
    /// and `*` and among `-`, `/` and `%`, else 0
    Kanewala,
}

/// A label, in a form that is quick to compare.
#[derive(Clone, Copy, PartialEq)]
pub struct NodeLabel {
    pub label: u64,
    group: u64,
    within_group: f32,
    across_groups: f32,
}

impl NodeLabel {
    pub fn likeness(&self, other: &Self) -> f64 {
        let unequal =
            if self.group == other.group { self.within_group } else { self.across_groups };
        if self.label == other.label { 1.0 } else { unequal.into() }
    }

    /// Operations of different classes have no likeness, and need not be compared.
    pub fn class(&self) -> u64 {
        if self.across_groups > 0.0 { 0 } else { self.group }
    }
}

impl NodeSimilarity {
    pub(super) fn operations(self, labels: &[String]) -> Vec<NodeLabel> {
        labels.iter().map(|label| self.operation(label)).collect()
    }

    fn operation(self, label: &str) -> NodeLabel {
        let label = if self == Self::Kanewala { coarse(label) } else { label };
        let (group, within_group) = match (self, label) {
            (Self::Thesis, "+" | "*") => ("+", 0.75),
            (Self::Thesis, _) if is_branch(label) => ("if", 0.6),
            (Self::Thesis, "=" | "load" | "store" | "get" | "put") => ("=", 0.5),
            (Self::Thesis, "throw" | "return") => ("throw", 0.3),
            (Self::Kanewala, _) => (family(label), 0.5),
            _ => (label, 1.0),
        };
        let across_groups = if self == Self::Thesis { 0.1 } else { 0.0 };
        let (label, group) = (hash::of_text(label), hash::of_text(group));
        NodeLabel { label, group, within_group, across_groups }
    }
}

/// One label for each of Kanewala's groups.
pub fn family(label: &str) -> &str {
    match coarse(label) {
        "*" => "+",
        "/" | "%" => "-",
        other => other,
    }
}

fn coarse(label: &str) -> &str {
    match label {
        _ if is_branch(label) => "if",
        _ if label.starts_with("call:") => "=",
        "load" | "store" | "get" | "put" | "length" | "new" | "cast" | "neg" | "shift" | "bit"
        | "call" | "pow" | "sqrt" | "abs" | "min" | "max" | "exp" | "log" | "trig" | "round"
        | "sum" | "product" | "mean" | "sort" | "reverse" | "transpose" | "dot" | "copy" => "=",
        _ => label,
    }
}

fn is_branch(label: &str) -> bool {
    matches!(label, "if" | "if==" | "if!=" | "if<" | "if<=" | "if>" | "if>=" | "switch")
}
