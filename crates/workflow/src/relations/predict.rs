//! What a model says of functions, from their graphs alone; and those graphs.

use std::fs;
use std::path::Path;

use runsayer_files::{FileKind, OutputFile};
use runsayer_graphs::{Model, Program};
use runsayer_job::{Error, Observer};
use runsayer_relations::{Family, Function, Relation};

use super::Progress;
use super::target::{Access, Target};

/// `bench/relations_model.py` trains it.
const EMBEDDED: &[u8] = include_bytes!("embedded.model");
const LARGEST_MODEL: u64 = 256 << 20;

pub struct Prediction {
    pub function: Function,
    pub family: Family,
    pub probabilities: Vec<(String, f64)>,
}

/// With a `family`, every function is taken to be of it. Otherwise those of none are left out.
pub fn predict(
    (path, access): (&Path, &Access),
    model: Option<&Path>,
    family: Option<Family>,
    observer: &dyn Observer,
) -> Result<Vec<Prediction>, Error> {
    let model = load(model)?;
    let mut target = Target::open(path, access, observer)?;
    let graphs = target.graphs()?;
    let functions = target.chosen(access)?.into_iter().map(|at| &target.functions[at]);
    let functions = functions.filter_map(|it| Some((it, family.or(it.likely_family())?)));
    predictions(&model, &graphs, &functions.collect::<Vec<_>>(), observer)
}

pub(super) fn load(path: Option<&Path>) -> Result<Model, Error> {
    let Some(path) = path else {
        return Ok(Model::from_bytes(EMBEDDED).expect("a test reads the embedded model"));
    };
    let unusable =
        |cause| Error::in_file(path, format!("{cause}; make one with `runsayer relations train`"));
    if fs::metadata(path).map_err(Error::reading(path))?.len() > LARGEST_MODEL {
        return Err(unusable("this is too large for a model".into()));
    }
    Model::from_bytes(&fs::read(path).map_err(Error::reading(path))?)
        .map_err(|it| unusable(it.to_string()))
}

/// Sequence functions come first. One that has no graph is left out.
pub(super) fn predictions(
    model: &Model,
    graphs: &Program,
    functions: &[(&Function, Family)],
    observer: &dyn Observer,
) -> Result<Vec<Prediction>, Error> {
    let mut predictions = Vec::new();
    for family in [Family::Sequence, Family::Matrix] {
        let members = functions.iter().filter(|it| it.1 == family);
        let (members, graphs): (Vec<_>, Vec<_>) =
            members.filter_map(|it| Some((it.0, graphs.function(&it.0.code)?))).unzip();
        // A user's model may have relations of its own, which fit any function.
        let fits = |name: &&str| Relation::named(name).is_none_or(|it| it.family == family);
        let relations: Vec<_> = model.relations().filter(fits).collect();
        let rows = model
            .predict(&graphs, &relations, &Progress(observer))
            .map_err(|_| super::interrupted())?;
        predictions.extend(members.into_iter().zip(rows).map(|(function, row)| {
            let known =
                relations.iter().zip(row).filter_map(|(name, it)| Some((name.to_string(), it?)));
            Prediction { function: function.clone(), family, probabilities: known.collect() }
        }));
    }
    Ok(predictions)
}

pub struct Drawing {
    pub function: Function,
    pub dot: String,
    /// The name of its file, if it was written to one.
    pub file: Option<String>,
}

/// Control-flow graphs, or else call graphs.
pub fn draw(
    (path, access): (&Path, &Access),
    of_calls: bool,
    folder: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Vec<Drawing>, Error> {
    let mut target = Target::open(path, access, observer)?;
    let (graphs, chosen) = (target.graphs()?, target.chosen(access)?);
    let mut drawings: Vec<Drawing> = Vec::new();
    for function in chosen.into_iter().map(|at| target.functions[at].clone()) {
        let Some(graph) = graphs.function(&function.code) else { continue };
        let title = format!("{}{}", function.name, function.signature);
        let dot = if of_calls { graph.calls_to_dot() } else { graph.graph().to_dot(&title) };
        let overloads =
            drawings.iter().rev().take_while(|it| it.function.name == function.name).count();
        let nth = if overloads > 0 { format!("-{}", overloads + 1) } else { String::new() };
        let file = folder.map(|_| format!("{}{nth}.dot", function.name.replace('/', "_")));
        if let Some((folder, file)) = folder.zip(file.as_ref()) {
            OutputFile::new(&folder.join(file), FileKind::Graph)?.write(&dot)?;
        }
        drawings.push(Drawing { function, dot, file });
    }
    Ok(drawings)
}
