//! Names a recorded JVM method as `--call` would.

use std::ffi::OsString;
use std::path::PathBuf;

use super::source_index::is_jvm_code;
use crate::language::RecordedFunction;
use crate::setup::FunctionCall;

const CLASS_PATH_OPTIONS: [&str; 4] = ["-cp", "-classpath", "--class-path", "-jar"];

/// With the class path that the command has among its words.
pub fn call_of(recorded: &RecordedFunction) -> Option<FunctionCall> {
    let (class, method) =
        recorded.function.rsplit_once('.').filter(|_| is_jvm_code(recorded.unit.path.as_ref()))?;
    let is_class_path =
        |pair: &&[OsString]| CLASS_PATH_OPTIONS.iter().any(|option| pair[0] == *option);
    let class_path = recorded.words.windows(2).filter(is_class_path);
    Some(FunctionCall {
        module: format!("{}{class}", recorded.unit.qualifier),
        function: method.to_owned(),
        class_path: class_path.map(|pair| PathBuf::from(&pair[1])).collect(),
        ..FunctionCall::default()
    })
}
