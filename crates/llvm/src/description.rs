//! The description of a module: its functions, their sites, and the shapes of its types.

use std::path::PathBuf;

use runsayer_trace::{Digest, Function, Operator, Site};
use serde::{Deserialize, Serialize};

use crate::abi::{self, Parameter, Plain, Shape};

const LARGEST: usize = 1 << 30;

/// What a module carries for the recorder.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleDescription {
    pub files: Vec<CompiledFile>,
    pub functions: Vec<TracedFunction>,
    #[serde(with = "plain")]
    pub shapes: Vec<Shape>,
}

/// A source file that a module was compiled from.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CompiledFile {
    pub path: PathBuf,
    /// Of its content when it was compiled.
    pub digest: Digest,
}

/// A function that has probes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedFunction {
    pub file: usize,
    pub function: Function,
    /// They refer to each other by their position here. Statements have no text yet.
    pub sites: Vec<Site>,
    /// By site; see [`abi::role`].
    pub roles: Vec<u32>,
    #[serde(with = "plain")]
    pub parameters: Vec<Parameter>,
    pub assertion_lines: Vec<u32>,
    /// Those that were compiled with switches.
    pub operators: Vec<Operator>,
    /// The crates of other people that it calls.
    pub libraries: Vec<String>,
}

impl ModuleDescription {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let plain = postcard::to_stdvec(self).expect("its paths come from text");
        let packed = zstd::bulk::compress(&plain, 1).expect("any bytes can be compressed");
        [&abi::VERSION, &Digest::of(&packed).to_bytes(), packed.as_slice()].concat()
    }

    /// None if another version wrote it, or if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (digest, packed) = bytes.strip_prefix(&abi::VERSION)?.split_first_chunk()?;
        (Digest::of(packed).to_bytes() == *digest).then_some(())?;
        let size = zstd::zstd_safe::get_frame_content_size(packed).ok()??;
        let plain = zstd::bulk::decompress(packed, LARGEST.min(size as usize)).ok()?;
        postcard::from_bytes(&plain).ok()
    }
}

mod plain {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(value: &impl Plain, to: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        value.write(&mut bytes);
        to.serialize_bytes(&bytes)
    }

    pub fn deserialize<'de, T: Plain, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::read(&mut <&[u8]>::deserialize(from)?).ok_or_else(|| Error::custom("it is cut short"))
    }
}
