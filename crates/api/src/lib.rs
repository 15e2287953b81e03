//! What each command prints with `--json`. Users' scripts rely on every name here.
//!
//! Fields are printed in the order in which they are declared. Doc comments become the descriptions
//! in `docs/schema.json`.

#![warn(missing_docs)]

mod changes;
mod common;
mod evaluation;
mod labels;
mod oracles;
mod relations;
mod runs;
mod setup;

pub use changes::*;
pub use common::*;
pub use evaluation::*;
pub use labels::*;
pub use oracles::*;
pub use relations::*;
pub use runs::*;
pub use setup::*;

/// All that a command prints with `--json`.
pub trait JsonDocument: serde::Serialize + sealed::InSchema {}

mod sealed {
    /// No other crate can name it, so no document can be missing from the schema.
    pub trait InSchema {}
}

macro_rules! documents {
    ($($($command:literal)|+ => $document:ty,)+) => {
        $(impl JsonDocument for $document {} impl sealed::InSchema for $document {})+

        /// Each command's name with the schema of a document that it may print.
        #[cfg(test)]
        fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<(&str, schemars::Schema)> {
            vec![$($(($command, generator.subschema_for::<$document>())),+),+]
        }
    };
}

documents! {
    "record" => RecordDocument,
    "import" => ImportDocument,
    "runs" => Vec<RunRow>,
    "show" => ShowDocument,
    "export" => ExportDocument,
    "report" => ReportDocument,
    "merge" => MergeDocument,
    "gc" => GcDocument,
    "triage" => Vec<TriageRow>,
    "triage" => Vec<SimilarRunRow>,
    "next" => Vec<NextRow>,
    "review" => ReviewDocument,
    "label" => RunRow,
    "label" | "approve" => LabelsDocument,
    "label" => LabelExportDocument,
    "status" => StatusDocument,
    "learn" => LearnDocument,
    "refine" => RefineDocument,
    "explain" => ExplainDocument,
    "explain" => ExplainRunDocument,
    "judge" => Vec<JudgeRow>,
    "eval" => EvalDocument,
    "mutate" => MutateDocument,
    "diff" => DiffDocument,
    "check-fix" => CheckFixDocument,
    "relations check" => Vec<RelationCheckRow>,
    "relations predict" => Vec<RelationPredictionRow>,
    "relations graph" => Vec<FunctionGraphRow>,
    "relations train" => RelationsTrainDocument,
    "relations eval" => Vec<RelationScore>,
    "relations eval" => Vec<LearnerComparison>,
    "build" => BuildDocument,
    "demo" => DemoDocument,
    "doctor" => Vec<ToolchainRow>,
    "completions" => CompletionsDocument,
    "man" => ManDocument,
    "error" => ErrorDocument,
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use indexmap::IndexMap;
    use schemars::generate::SchemaSettings;
    use serde_json::{Map, json};

    fn schema() -> String {
        let settings = SchemaSettings::draft2020_12().for_serialize();
        let mut generator = settings.clone().into_generator();
        let mut commands = IndexMap::<String, Vec<_>>::new();
        for (command, document) in super::schemas(&mut generator) {
            commands.entry(command.into()).or_default().push(document);
        }
        let commands = commands.into_iter().map(|(command, documents)| match &documents[..] {
            [document] => (command, json!(document)),
            _ => (command, json!({"anyOf": documents})),
        });
        let schema = json!({
            "$schema": settings.meta_schema,
            "title": "What runsayer prints with --json",
            "description": "Each property is a command, but for `error`, which any command may print.",
            "properties": Map::from_iter(commands),
            "$defs": generator.take_definitions(true),
        });
        format!("{schema:#}\n")
    }

    #[test]
    fn the_manual_has_the_current_schema() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/schema.json");
        if env::var_os("UPDATE_SCHEMA").is_some() {
            fs::write(path, schema()).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == schema(),
            "docs/schema.json is out of date; run `UPDATE_SCHEMA=1 cargo test -p runsayer-api`"
        );
    }
}
