//! Inputs that come from elsewhere: a generator's, and those in a fuzzer's folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use runsayer_execute::inputs::{Inputs, fields_of};
use runsayer_execute::{TIMEOUT_FOR_AN_INPUT, labeller, secrets};
use runsayer_job::{Error, Observer, crash};
use runsayer_record::{Case, Confinement, Program, Untraced, UntracedRun};
use runsayer_trace::{Digest, Exit, Output};

use super::Request;
use super::lineage::Lineage;

pub(super) struct Supply {
    generator: Option<Generator>,
    corpus: Option<Corpus>,
    has_rows: bool,
}

struct Generator {
    words: Vec<String>,
    folder: PathBuf,
    next_seed: u64,
    /// What it has made beyond what was needed.
    spare: Vec<Vec<u8>>,
}

struct Corpus {
    inputs: Inputs,
    /// The names that are left, in an order that is as good as random.
    names: Vec<String>,
}

/// A generator is called this often at a time.
const CALLS: usize = 8;
/// What is kept of one call's output, which may be far more than is needed.
const MOST_PER_CALL: usize = 1000;

impl Supply {
    pub fn open(
        request: &Request,
        lineage: &Lineage,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let generator = |command: &String| {
            let next_seed =
                request.seed.wrapping_mul(1_000_000).wrapping_add(lineage.entries.len() as u64);
            Ok::<_, Error>(Generator {
                words: labeller::words(command)?,
                folder: request.working_folder.clone(),
                next_seed,
                spare: Vec::new(),
            })
        };
        let corpus = |path: &PathBuf| {
            let setup = Some(&lineage.plan.setup);
            let inputs = Inputs::open(&request.working_folder, path, None, setup, store, observer)?;
            if inputs.rows().is_some() != lineage.has_rows() {
                let wanted = if lineage.has_rows() {
                    "rows; name a JSON Lines or CSV file"
                } else {
                    "files; name a folder"
                };
                return Err(Error::in_file(path, format!("the store's inputs are {wanted}")));
            }
            let mut names = inputs
                .cases(&|_| true)?
                .map(|case| Ok(case?.name))
                .collect::<Result<Vec<_>, Error>>()?;
            names.sort_by_cached_key(|name| {
                Digest::of_parts([name.as_bytes(), &request.seed.to_le_bytes()])
            });
            Ok(Corpus { inputs, names })
        };
        Ok(Self {
            generator: request.generator.as_ref().map(generator).transpose()?,
            corpus: request.from.as_ref().map(corpus).transpose()?,
            has_rows: lineage.has_rows(),
        })
    }

    /// Up to `count` inputs.
    pub fn take(
        &mut self,
        count: usize,
        deadline: Instant,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let mut inputs = Vec::new();
        if let Some(corpus) = &mut self.corpus {
            let share = if self.generator.is_some() { count / 2 } else { count };
            let names: HashSet<_> =
                corpus.names.drain(corpus.names.len().saturating_sub(share)..).collect();
            for case in corpus.inputs.cases(&|name| names.contains(name))? {
                inputs.push(case?.input);
            }
        }
        if let Some(generator) = &mut self.generator {
            let wanted = count - inputs.len();
            while generator.spare.len() < wanted && Instant::now() < deadline {
                generator.call(self.has_rows, observer)?;
            }
            inputs.extend(generator.spare.drain(..wanted.min(generator.spare.len())));
        }
        Ok(inputs)
    }
}

impl Generator {
    fn call(&mut self, has_rows: bool, observer: &dyn Observer) -> Result<(), Error> {
        let calls = if self.words.iter().any(|it| it.contains("{dir}")) { 1 } else { CALLS };
        let seeds: Vec<_> = (0..calls as u64).map(|it| self.next_seed.wrapping_add(it)).collect();
        self.next_seed = self.next_seed.wrapping_add(calls as u64);
        let made = seeds.into_par_iter().map(|seed| self.call_once(seed, has_rows, observer));
        let made = made.collect::<Result<Vec<_>, _>>()?.concat();
        if made.iter().all(Vec::is_empty) {
            return Err(Error::usage(
                "the generator made no input; it must print one, or write files into {dir}",
            ));
        }
        self.spare.extend(made);
        Ok(())
    }

    fn call_once(
        &self,
        seed: u64,
        has_rows: bool,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let fields = vec![
            ("seed".into(), seed.to_string()),
            ("dir".into(), scratch.path().to_string_lossy().into()),
        ];
        let case = Case {
            name: String::new(),
            input: Vec::new(),
            file: None,
            fields,
            provenance: Default::default(),
        };
        let program = Program::Command(self.words.iter().map(Into::into).collect());
        let generator =
            Untraced::new(self.folder.clone(), Some(TIMEOUT_FOR_AN_INPUT), Confinement::Off)?;
        let ran = generator.run(&program, &case, None, observer.stop());
        let UntracedRun { behaviour, stderr, .. } = ran.map_err(labeller::misstarted)?;
        if behaviour.exit != Exit::Code(0) || behaviour.output().length > Output::LIMIT as u64 {
            let cause = match behaviour.exit {
                Exit::Code(0) => "printed more than 1 MB".to_owned(),
                Exit::TimedOut => "timed out".to_owned(),
                _ => {
                    let said =
                        secrets::of_command(&self.words, &self.folder, [])?.quotable(&stderr, b"");
                    format!(
                        "failed: {}",
                        crash::complaint(&said).unwrap_or("it said nothing".into())
                    )
                }
            };
            return Err(Error::usage(format!("the generator {cause}; try it by itself")));
        }
        let mut files: Vec<_> = fs::read_dir(scratch.path())
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect();
        files.retain(|it| {
            it.metadata().is_ok_and(|it| it.is_file() && it.len() <= Case::LIMIT as u64)
        });
        files.sort();
        let written =
            files.iter().take(MOST_PER_CALL).map(|it| fs::read(it).map_err(Error::reading(it)));
        let outputs = if files.is_empty() {
            vec![behaviour.output().start.clone()]
        } else {
            written.collect::<Result<_, _>>()?
        };
        if !has_rows {
            return Ok(outputs);
        }
        let lines =
            outputs.iter().flat_map(|it| it.split(|&byte| byte == b'\n')).map(<[u8]>::trim_ascii);
        let row = |line: &[u8]| match fields_of(line) {
            Ok(_) => Ok(line.to_vec()),
            Err(cause) => Err(Error::usage(format!("the generator made a bad row: {cause}"))),
        };
        lines.filter(|line| !line.is_empty()).take(MOST_PER_CALL).map(row).collect()
    }
}
