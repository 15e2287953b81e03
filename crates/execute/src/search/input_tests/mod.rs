//! Inputs with their right or wrong results, as tests that run without runsayer.

mod junit;
mod outline;
mod pytest;

use std::path::{Component, Path, PathBuf};

use outline::TestOutline;
pub use outline::{InputTest, TestedProgram};

#[derive(Debug, Default)]
pub struct InputTests {
    pub program: Option<TestedProgram>,
    pub tests: Vec<InputTest>,
}

impl InputTests {
    /// In the language that the name of `file` ends in. None if that can hold none of them.
    pub fn test_file(&self, file: &Path) -> Option<String> {
        let (program, file) = (self.program.as_ref()?, std::path::absolute(file).ok()?);
        let outlines = TestOutline::all(program, &self.tests);
        match file.extension()?.to_str()? {
            "java" => junit::test_file(program, &outlines, &file),
            _ => pytest::test_file(program, &outlines, &way(file.parent()?, &program.folder)),
        }
    }
}

/// From one absolute folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let [from, to] = [from, to].map(|folder| folder.canonicalize().unwrap_or(folder.to_owned()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
