//! The example that `demo` works on: a payroll program with a silent bug, and a correct reference.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use runsayer_analysis::{Hints, judge, oracle};
use runsayer_job::{Error, Observer};
use runsayer_learn::ConfusionMatrix;
use runsayer_store::Store;
use runsayer_trace::Verdict;
use tempfile::TempDir;

const FILES: [(&str, &str); 4] = [
    // It also keeps the settings and store of a project around the folder out of the demo.
    ("runsayer.toml", include_str!("settings.toml")),
    ("payroll.py", include_str!("payroll.py")),
    ("make_timesheets.py", include_str!("make_timesheets.py")),
    ("reference.py", include_str!("reference.py")),
];

/// The example's files, in a folder of their own.
pub struct DemoProject {
    pub folder: PathBuf,
    _temporary: Option<TempDir>,
}

/// Each run's true verdict, by name.
pub type TrueVerdicts = BTreeMap<String, Verdict>;

/// The oracle's verdicts on the runs without a label, against the truth.
#[derive(Debug, Default)]
pub struct DemoScore {
    pub decided: ConfusionMatrix,
    pub unsure: u64,
}

impl DemoProject {
    /// Without `keep`, the folder is temporary and goes when the example is dropped.
    pub fn unpack(keep: Option<&Path>) -> Result<Self, Error> {
        let example = match keep {
            Some(folder) => {
                if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
                    let problem = "it is not empty; give --keep a new folder";
                    return Err(Error::in_file(folder, problem));
                }
                fs::create_dir_all(folder).map_err(Error::writing(folder))?;
                Self { folder: folder.to_owned(), _temporary: None }
            }
            None => {
                let folder = TempDir::with_prefix("runsayer-demo-");
                let folder = folder.map_err(Error::writing(&std::env::temp_dir()))?;
                Self { folder: folder.path().to_owned(), _temporary: Some(folder) }
            }
        };
        for (name, text) in FILES {
            let path = example.folder.join(name);
            fs::write(&path, text).map_err(Error::writing(&path))?;
        }
        Ok(example)
    }

    /// Compares what each recorded run printed with `expected`, the output of `reference.py`.
    pub fn truth(&self, expected: &str) -> Result<TrueVerdicts, Error> {
        let expected: BTreeMap<String, String> = serde_json::from_str(expected)
            .map_err(|cause| Error::in_file(Path::new("reference.py"), cause.to_string()))?;
        let (store, mut truth) = (Store::open(&self.store())?, TrueVerdicts::new());
        for entry in store.entries()? {
            let printed = store.behaviour(&entry)?.stdout;
            let is_right = expected.get(&entry.name).is_some_and(|text| *text == printed.text());
            truth.insert(entry.name, if is_right { Verdict::Pass } else { Verdict::Fail });
        }
        Ok(truth)
    }

    pub fn outcome(
        &self,
        truth: &TrueVerdicts,
        observer: &dyn Observer,
    ) -> Result<DemoScore, Error> {
        let oracle = oracle::load(None, &self.store())?;
        let judged =
            judge::stored(&oracle, &Store::open(&self.store())?, &Hints::default(), observer)?;
        let mut outcome = DemoScore::default();
        for run in judged.iter().filter(|run| run.entry.label.any().is_none()) {
            match (truth.get(&run.entry.name), run.verdict()) {
                (Some(&truth), Some(said)) => outcome.decided.add(truth, said),
                _ => outcome.unsure += 1,
            }
        }
        Ok(outcome)
    }

    fn store(&self) -> PathBuf {
        self.folder.join(".runsayer")
    }
}
