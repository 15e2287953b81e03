//! How the demo's oracle did, and which toolchains `doctor` found.

use runsayer_api as api;
use runsayer_workflow::demo::DemoScore;
use runsayer_workflow::doctor::ToolchainStatus;

use crate::escape;

pub fn demo_json(&DemoScore { decided, unsure }: &DemoScore, labels: usize) -> api::DemoDocument {
    let (total, right, caught) = (decided.total(), decided.right(), decided.caught);
    let (unlabelled, wrong) = (total + unsure, total - right);
    api::DemoDocument { labels, unlabelled, right, wrong, unsure, caught }
}

pub fn demo_text(DemoScore { decided, unsure }: &DemoScore, labels: usize) -> String {
    format!(
        "\nFrom {labels} labels, {} of the {} verdicts on unlabelled runs are right, by the \
         reference.\nFailing runs caught: {}. Missed: {}. False alarms: {}. Unsure: {unsure}.\n",
        decided.right(),
        decided.total() + unsure,
        decided.caught,
        decided.missed,
        decided.false_alarms,
    )
}

pub fn doctor_json(findings: &[ToolchainStatus]) -> Vec<api::ToolchainRow> {
    let row = |ToolchainStatus { tool, purpose, state }: &ToolchainStatus| api::ToolchainRow {
        tool,
        needed_for: purpose,
        ok: state.is_ok(),
        found: state.clone().ok(),
        problem: state.clone().err(),
    };
    findings.iter().map(row).collect()
}

pub fn doctor_text(findings: &[ToolchainStatus]) -> String {
    let line = |ToolchainStatus { tool, purpose, state }: &ToolchainStatus| {
        let (mark, words) =
            state.as_ref().map_or_else(|problem| ("missing", problem), |found| ("ok", found));
        format!("{mark:7}  {tool:7}  {purpose:21}  {}\n", escape::line(words))
    };
    let ending = match findings.iter().all(|finding| finding.state.is_ok()) {
        true => "Everything is there.",
        false => "What is missing matters only for the work named beside it.",
    };
    format!("{}\n{ending}\n", findings.iter().map(line).collect::<String>())
}
