//! What `export` wrote.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::{escape, words};

pub fn lines_text(lines: &[String]) -> String {
    lines.iter().map(|line| escape::line(line) + "\n").collect()
}

pub fn files_json(files: &[(String, PathBuf)]) -> Json {
    files.iter().map(|(run, file)| json!({"run": run, "file": file.to_string_lossy()})).collect()
}

pub fn files_text(files: &[(String, PathBuf)], folder: &Path) -> String {
    format!(
        "Wrote {} to {}.\n",
        words::count(files.len(), "trace"),
        escape::line(&folder.to_string_lossy())
    )
}
