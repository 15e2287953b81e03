//! Leaves the secrets out of a command that is stored, and finds them again when one is needed.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use runsayer_job::{Error, runs};
use runsayer_record::{Program, RecordingSetup};
use runsayer_store::Recording;
use runsayer_trace::{Behaviour, Output, Redaction, mask};

use crate::config::ProjectConfig;

/// With the names in the nearest `runsayer.toml`.
pub fn of_project(working_folder: &Path) -> Result<Redaction, Error> {
    runs::redaction(&ProjectConfig::find(working_folder)?.unwrap_or_default().options.redact)
}

/// For what a command says that is not recorded, such as a reference or a build. It has the names
/// of the project, and those that the `recordings` were made with.
pub fn of_command<'r>(
    words: &[String],
    working_folder: &Path,
    recordings: impl IntoIterator<Item = &'r Recording>,
) -> Result<Redaction, Error> {
    let mut names = ProjectConfig::find(working_folder)?.unwrap_or_default().options.redact;
    names.extend(recordings.into_iter().flat_map(|recording| recording.capture.redact.clone()));
    Ok(runs::redaction(&names)?.with_command(&Vec::from_iter(words.iter().map(OsString::from))))
}

pub(crate) fn stored_program(setup: &RecordingSetup) -> Result<Program, Error> {
    Ok(match &setup.program {
        Program::Command(words) => {
            Program::Command(runs::redaction(&setup.capture.redact)?.command(words))
        }
        call @ Program::Call(_) => call.clone(),
    })
}

/// For a command that is written as a shell would take it, and is kept only to be shown.
pub fn shown_command(command: &str) -> String {
    let words = shell_words::split(command).unwrap_or_default();
    let words = Vec::from_iter(words.into_iter().map(OsString::from));
    let masked = Redaction::standard().command(&words);
    if masked == words {
        return command.to_owned();
    }
    anonymous(&masked).join(" ")
}

/// The same for a command's words, with the user's own names of secrets.
pub fn shown_words(words: &[OsString], names: &[String]) -> Result<Vec<String>, Error> {
    Ok(anonymous(&runs::redaction(names)?.command(words)))
}

fn anonymous(masked: &[OsString]) -> Vec<String> {
    let shown = masked.iter().map(|word| mask::anonymous(word.as_bytes()));
    shown.map(|word| String::from_utf8_lossy(&word).into_owned()).collect()
}

/// A stored command with its secrets, from the environment or else from `runsayer.toml`.
pub(crate) fn real_command(
    recording: &Recording,
    stored: &[OsString],
    working_folder: &Path,
) -> Result<Vec<OsString>, Error> {
    let reveal =
        |word: &OsString| OsString::from_vec(runsayer_trace::revealed(word.as_bytes(), &[]).into());
    let words: Vec<_> = stored.iter().map(reveal).collect();
    let Some(masked) = words.iter().find(|word| mask::is_in(word.as_bytes())) else {
        return Ok(words);
    };
    let configured = ProjectConfig::find(working_folder)?.unwrap_or_default().options.command;
    let outline = |words: &[OsString]| {
        Vec::from_iter(words.iter().map(|word| mask::anonymous(word.as_bytes()).into_owned()))
    };
    if outline(&runs::redaction(&recording.capture.redact)?.command(&configured)) == outline(stored)
    {
        return Ok(configured);
    }
    Err(Error::usage(format!(
        "the recorded command had a secret, which was not stored, in {masked:?}; {}",
        match masked.to_string_lossy().contains("[secret:$") {
            true => "set that environment variable",
            false => "set `command` in runsayer.toml, or give check-fix the command after `--`",
        }
    )))
}

/// A stored behaviour with those of its secrets that another behaviour or the input has.
pub(crate) fn revealed(stored: &Behaviour, other: &Behaviour, input: &[u8]) -> Behaviour {
    let sources = [&other.output().start, &other.stdout.start, input];
    let reveal = |output: &Output| runsayer_trace::revealed_output(output, &sources).into_owned();
    let [file, result] = [&stored.file, &stored.result].map(|output| output.as_ref().map(reveal));
    Behaviour { stdout: reveal(&stored.stdout), file, result, exit: stored.exit }
}
