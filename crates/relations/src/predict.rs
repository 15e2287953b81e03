//! `relations predict` and `relations graph`: what a model says of functions from their graphs
//! alone, and those graphs.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_api::{FunctionGraphRow, OrderedMap, RelationPredictionRow};
use runsayer_files::{FileKind, OutputFile};
use runsayer_job::{Error, Observer};
use runsayer_relations_model::{ProgramGraphs, RelationModel};

use crate::options::SubjectOptions;
use crate::progress::{ObservedProgress, interrupted};
use crate::search::catalogue::KnownRelation;
use crate::search::function::{DataKind, SubjectFunction};
use crate::subject::SubjectCode;

/// `bench/relations_model.py` trains it.
const EMBEDDED: &[u8] = include_bytes!("../embedded.model");
const LARGEST_MODEL: u64 = 256 << 20;

/// Say how likely each relation is to hold, without calling any function
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations predict stats.py
  runsayer relations predict matrix.jar --in DenseMatrix --model ours.model")]
pub struct RelationsPredict {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// A model from `relations train` [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Assume that every function takes this kind of input
    #[arg(long, value_name = "KIND", ignore_case = true)]
    input: Option<DataKind>,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl RelationsPredict {
    pub fn run(&self, observer: &dyn Observer) -> Result<Vec<RelationPredictionRow>, Error> {
        let model = load_model(self.model.as_deref())?;
        let mut subject = SubjectCode::load(&self.path, &self.subject, observer)?;
        let graphs = subject.graphs()?;
        let functions = subject.chosen(&self.subject)?.into_iter().filter_map(|at| {
            Some((&subject.functions[at], self.input.or(subject.functions[at].likely_kind())?))
        });
        let predictions = predictions(&model, &graphs, &Vec::from_iter(functions), observer)?;
        Ok(predictions.into_iter().map(|(_, row)| row).collect())
    }
}

pub fn load_model(path: Option<&Path>) -> Result<RelationModel, Error> {
    let Some(path) = path else {
        return Ok(RelationModel::from_bytes(EMBEDDED).expect("a test reads the embedded model"));
    };
    let unusable =
        |cause| Error::in_file(path, format!("{cause}; make one with `runsayer relations train`"));
    if fs::metadata(path).map_err(Error::reading(path))?.len() > LARGEST_MODEL {
        return Err(unusable("this is too large for a model".into()));
    }
    let bytes = fs::read(path).map_err(Error::reading(path))?;
    RelationModel::from_bytes(&bytes).map_err(|cause| unusable(cause.to_string()))
}

/// Functions of sequences come first. One that has no graph is left out.
pub fn predictions<'f>(
    model: &RelationModel,
    graphs: &ProgramGraphs,
    functions: &[(&'f SubjectFunction, DataKind)],
    observer: &dyn Observer,
) -> Result<Vec<(&'f SubjectFunction, RelationPredictionRow)>, Error> {
    let mut predictions = Vec::new();
    for (kind, input) in [(DataKind::Sequence, "sequence"), (DataKind::Matrix, "matrix")] {
        let members = functions.iter().filter(|(_, own)| *own == kind);
        let (members, graphs): (Vec<_>, Vec<_>) = members
            .filter_map(|&(member, _)| Some((member, graphs.function(&member.key)?)))
            .unzip();
        // A user's model may have relations of its own, which fit any function.
        let fits = |name: &&str| KnownRelation::named(name).is_none_or(|known| known.kind == kind);
        let names: Vec<_> = model.relations().filter(fits).collect();
        let rows = model.predict(&graphs, &names, &ObservedProgress(observer));
        for (member, row) in members.into_iter().zip(rows.map_err(interrupted)?) {
            let known = names.iter().zip(row).filter_map(|(name, p)| Some((name.to_string(), p?)));
            let (function, signature) = (member.name.clone(), member.signature.clone());
            let relations = OrderedMap(known.collect());
            predictions
                .push((member, RelationPredictionRow { function, signature, input, relations }));
        }
    }
    Ok(predictions)
}

/// Write the graphs that predictions are made from, as DOT
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations graph stats.py --in median | dot -Tsvg > median.svg
  runsayer relations graph matrix.jar --calls --out graphs")]
pub struct RelationsGraph {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Write call graphs, not control-flow graphs
    #[arg(long)]
    calls: bool,
    /// Write a file for each function into this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl RelationsGraph {
    pub fn run(&self, observer: &dyn Observer) -> Result<Vec<FunctionGraphRow>, Error> {
        let mut subject = SubjectCode::load(&self.path, &self.subject, observer)?;
        let (graphs, chosen) = (subject.graphs()?, subject.chosen(&self.subject)?);
        let mut rows: Vec<FunctionGraphRow> = Vec::new();
        for function in chosen.into_iter().map(|at| &subject.functions[at]) {
            let Some(own) = graphs.function(&function.key) else { continue };
            let dot =
                if self.calls { own.calls_to_dot() } else { own.graph().to_dot(&function.title()) };
            let (function, signature) = (function.name.clone(), function.signature.clone());
            let overloads = rows.iter().rev().take_while(|row| row.function == function).count();
            let nth = if overloads > 0 { format!("-{}", overloads + 1) } else { String::new() };
            let name = format!("{}{nth}.dot", function.replace('/', "_"));
            if let Some(folder) = &self.out {
                OutputFile::new(&folder.join(&name), FileKind::Graph)?.write(&dot)?;
            }
            let file = self.out.is_some().then_some(name);
            rows.push(FunctionGraphRow { function, signature, dot, file });
        }
        Ok(rows)
    }
}
