//! The compilers that are tested, each through runsayer.

use std::path::{Path, PathBuf};
use std::process::Output;

use crate::support::{Project, Tool};

pub const RUNSAYER: &str = env!("CARGO_BIN_EXE_runsayer");

pub fn has_probes(file: &Path) -> bool {
    let mut grep = std::process::Command::new("grep");
    assert!(file.is_file(), "{}", file.display());
    grep.args(["-q", "RUNSAYER_RUNTIME"]).arg(file).status().unwrap().success()
}

pub struct Clang(u32);
pub struct Cargo;

pub static OLDEST: Clang = Clang(14);
pub static NEWEST: Clang = Clang(19);

impl Tool for Clang {
    const TESTDATA: &str = "native";

    fn program(&self, word: &str) -> Option<PathBuf> {
        match word {
            "runsayer" => Some(RUNSAYER.into()),
            "clang" | "clang++" => Some(format!("{word}-{}", self.0).into()),
            _ => None,
        }
    }

    fn name(&self) -> String {
        format!("clang {}", self.0)
    }
}

impl Tool for Cargo {
    const TESTDATA: &str = "rust";

    fn program(&self, word: &str) -> Option<PathBuf> {
        (word == "runsayer").then(|| RUNSAYER.into())
    }

    fn name(&self) -> String {
        "cargo".into()
    }
}

impl Project<Clang> {
    pub fn try_runsayer(&self, arguments: &str) -> Output {
        self.run_unrecorded(&format!(
            "env RUNSAYER_CLANG=clang-{} runsayer {arguments}",
            self.tool.0
        ))
    }

    /// A compiler that warns has left something untraced, or differs from clang.
    #[track_caller]
    pub fn runsayer(&self, arguments: &str) -> String {
        let output = self.try_runsayer(arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.is_empty(), "{arguments}: {said}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// With `main.c` compiled to `./program`.
    pub fn built(situation: &str, clang: &'static Clang) -> Self {
        let project = Self::new(situation, clang);
        project.runsayer("cc -O1 main.c -o program");
        project
    }
}
