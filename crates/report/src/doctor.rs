//! The toolchains that were found, and what to do about the others.

use runsayer_workflow::doctor::ToolchainStatus;
use serde_json::{Value, json};

use crate::escape;

pub fn json(findings: &[ToolchainStatus]) -> Value {
    let row = |it: &ToolchainStatus| {
        json!({
            "tool": it.tool,
            "needed_for": it.purpose,
            "ok": it.state.is_ok(),
            "found": it.state.as_ref().ok(),
            "problem": it.state.as_ref().err(),
        })
    };
    findings.iter().map(row).collect()
}

pub fn text(findings: &[ToolchainStatus]) -> String {
    let line = |ToolchainStatus { tool, purpose, state }: &ToolchainStatus| {
        let (mark, words) = state.as_ref().map_or_else(|it| ("missing", it), |it| ("ok", it));
        format!("{mark:7}  {tool:7}  {purpose:21}  {}\n", escape::line(words))
    };
    let ending = match findings.iter().all(|it| it.state.is_ok()) {
        true => "Everything is there.",
        false => "What is missing matters only for the work named beside it.",
    };
    format!("{}\n{ending}\n", findings.iter().map(line).collect::<String>())
}
