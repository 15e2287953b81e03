//! Answers a process that loads an instrumented module: which of its functions and sites to trace.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use runsayer_llvm::Description;
use runsayer_llvm::abi::{Briefing, DESCRIPTION_HEAD_BYTES, Plain, SEND_THE_REST};
use runsayer_trace::Mutation;
use rustc_hash::FxHashMap;

use super::units::Homes;
use crate::catalogue::Catalogue;
use crate::probes::Brief;
use crate::recorded::Warning;
use crate::setup::Mutating;

const LONGEST_DESCRIPTION: u64 = 1 << 30;

pub struct Modules {
    catalogue: Arc<Catalogue>,
    homes: Homes,
    /// By the head of a description. A module that cannot be traced gets an empty answer.
    answers: FxHashMap<[u8; DESCRIPTION_HEAD_BYTES], Vec<u8>>,
    has_refused: bool,
}

impl Modules {
    pub fn new(brief: &Brief) -> Self {
        let catalogue = Arc::clone(brief.catalogue);
        Self {
            catalogue,
            homes: Homes::new(brief),
            answers: FxHashMap::default(),
            has_refused: false,
        }
    }

    pub fn has_met_code(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn answer(&mut self, mut stream: UnixStream) -> io::Result<()> {
        let mut head = [0; DESCRIPTION_HEAD_BYTES];
        stream.read_exact(&mut head)?;
        let is_new = !self.answers.contains_key(&head);
        stream.write_all(&[if is_new { SEND_THE_REST } else { 0 }])?;
        if is_new {
            let mut description = head.to_vec();
            (&stream).take(LONGEST_DESCRIPTION).read_to_end(&mut description)?;
            let answer = Arc::clone(&self.catalogue).rewriting(|| self.brief(&description));
            self.answers.insert(head, answer);
        }
        stream.write_all(&self.answers[&head])
    }

    fn brief(&mut self, description: &[u8]) -> Vec<u8> {
        let mut answer = Vec::new();
        match Description::from_bytes(description) {
            Some(Description { files, functions, shapes }) => {
                let switch = match &self.catalogue.mutating {
                    Mutating::Seed(it) => Mutation::switch(it.operator, &it.replacement),
                    _ => 0,
                };
                Briefing { functions: self.homes.assign(&files, functions), shapes, switch }
                    .write(&mut answer);
            }
            None if std::mem::replace(&mut self.has_refused, true) => {}
            None => {
                let cause = "another version of runsayer built it; build it again".into();
                self.catalogue
                    .warn(Warning::FileNotTraced { path: "a part of the program".into(), cause });
            }
        }
        answer
    }
}
