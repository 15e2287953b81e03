//! Puts the probe back on a `PYTHONPATH` that a wrapper has replaced, as `PYTHONPATH=src pytest`
//! does.
//!
//! The monitor holds each new program before its `main`. Nothing in its environment can be moved or
//! added then, so every command gets a spare variable that is long enough to be overwritten with
//! the right `PYTHONPATH`. That names the probe's folder twice, by which `python_path.py` knows to
//! undo all this.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::diagnosis::defeating_flag;

const SPARE: &str = "RUNSAYER_PYTHONPATH";
const PATH: &str = "PYTHONPATH";
/// What the wrapper's variable is renamed to. It is as long as the old name.
const SET_ASIDE: &str = "RUNSAYER_P";
/// For the wrapper's own value.
const ROOM: usize = 1024;
/// Where `/proc/PID/stat` has the environment's address, counted from after the program's name.
const ENVIRONMENT_FIELD: usize = 47;

pub fn spare_variable(startup: &Path) -> (&'static str, OsString) {
    let mut value = startup.as_os_str().to_owned();
    value.push(":".repeat(value.len() + ROOM));
    (SPARE, value)
}

/// Call it while the monitor holds a program that is starting.
pub fn restore_python_path(process: i32) {
    if is_python(process) && defeating_flag(&command_line(process)).is_none() {
        // If this fails, the code that runs untraced is named.
        let _ = edit_environment(process);
    }
}

pub(super) fn is_python(process: i32) -> bool {
    let program = fs::read_link(format!("/proc/{process}/exe")).unwrap_or_default();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("python") && !name.starts_with("python2")
}

/// Of an interpreter, whatever name it was started by.
pub(super) fn command_line(process: i32) -> Vec<String> {
    let line = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    ["python"].into_iter().chain(line.split_terminator('\0').skip(1)).map(str::to_owned).collect()
}

fn edit_environment(process: i32) -> io::Result<()> {
    let Some(edited) = edited(&fs::read(format!("/proc/{process}/environ"))?) else {
        return Ok(());
    };
    let status = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let field = status.rsplit(") ").next().and_then(|rest| rest.split(' ').nth(ENVIRONMENT_FIELD));
    let address = field.and_then(|field| field.parse().ok()).ok_or(io::ErrorKind::InvalidData)?;
    File::options().write(true).open(format!("/proc/{process}/mem"))?.write_all_at(&edited, address)
}

/// The same block of variables, each where it was. None if it needs no edit, or has no room.
fn edited(block: &[u8]) -> Option<Vec<u8>> {
    let find = |name: &str| {
        let mut end = 0;
        block.split(|&byte| byte == 0).find_map(|entry| {
            let start = end;
            end += entry.len() + 1;
            let value = entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
            Some((start..start + entry.len(), value))
        })
    };
    let (spare, folders) = find(SPARE)?;
    let folder = folders.split(|&byte| byte == b':').next()?;
    let given = find(PATH);
    let users = given.as_ref().map(|given| given.1).filter(|path| !path.is_empty());
    if users.and_then(|path| path.split(|&byte| byte == b':').next()) == Some(folder) {
        return None;
    }
    let entries: Vec<_> = [folder, folder].into_iter().chain(users).collect();
    let variable = [PATH.as_bytes(), b"=", &entries.join(&b':')].concat();
    let mut block = block.to_vec();
    block[spare.clone()].fill(0);
    block[spare].get_mut(..variable.len())?.copy_from_slice(&variable);
    if let Some((place, _)) = given {
        block[place][..PATH.len()].copy_from_slice(SET_ASIDE.as_bytes());
    }
    Some(block)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The variables as a program finds them, by where each began.
    fn after_edit(others: &[&str]) -> Option<Vec<String>> {
        let (name, value) = spare_variable(Path::new("/probe"));
        let spare = format!("{name}={}", value.display());
        let variables = [&["A=1", spare.as_str()], others].concat();
        let block = edited((variables.join("\0") + "\0").as_bytes())?;
        let mut rest = std::str::from_utf8(&block).unwrap();
        let read = |variable: &&str| {
            let (place, later) = rest.split_at(variable.len() + 1);
            rest = later;
            place.split_once('\0').unwrap().0.to_owned()
        };
        Some(variables.iter().map(read).collect())
    }

    #[test]
    fn the_probe_goes_before_the_wrappers_path_and_no_variable_moves() {
        assert_eq!(
            after_edit(&["PYTHONPATH=src:/probe", "PYTHONPATHS=b"]).unwrap(),
            [
                "A=1",
                "PYTHONPATH=/probe:/probe:src:/probe",
                "RUNSAYER_P=src:/probe",
                "PYTHONPATHS=b"
            ]
        );
        // An empty entry would add the working folder.
        assert_eq!(after_edit(&["PYTHONPATH="]).unwrap()[1], "PYTHONPATH=/probe:/probe");
        assert_eq!(after_edit(&[]).unwrap()[1], "PYTHONPATH=/probe:/probe");
    }

    #[test]
    fn a_path_that_has_the_probe_first_or_is_too_long_is_left_alone() {
        assert_eq!(after_edit(&["PYTHONPATH=/probe:src"]), None);
        assert_eq!(edited(b"PYTHONPATH=src\0"), None);
        for length in ROOM - 20..ROOM + 20 {
            let path = "a".repeat(length);
            let edited = after_edit(&[&format!("PYTHONPATH={path}")]);
            assert!(edited.map_or(length > ROOM, |variables| variables[1].ends_with(&path)));
        }
    }
}
