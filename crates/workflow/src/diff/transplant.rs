//! Turns a plan for the working tree into the same plan for a checkout.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::{env, fs};

use runsayer_record::{Program, is_installed};

use super::checkout::Checkout;
use crate::Error;
use crate::record::Plan;

/// The lists of folders in which programs look for code.
const SEARCH_PATHS: [&str; 4] = ["PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH", "PATH"];

struct Transplant<'t> {
    checkout: &'t Checkout,
    /// Where relative paths start.
    folder: &'t Path,
}

pub(super) fn plan(own: &Plan, checkout: &Checkout) -> Result<Plan, Error> {
    let (mut plan, folder) = (own.clone(), own.setup.folder.as_path());
    let (setup, transplant) = (&mut plan.setup, Transplant { checkout, folder });
    setup.folder = checkout.counterpart(folder).unwrap_or(checkout.tree.clone());
    fs::create_dir_all(&setup.folder).map_err(Error::writing(&setup.folder))?;
    match &mut setup.program {
        Program::Command(words) => {
            for word in words.iter_mut() {
                *word = transplant.word(word)?;
            }
        }
        Program::Call(call) => call.python = transplant.word(&call.python)?,
    }
    for name in SEARCH_PATHS {
        let Some(ours) = env::var_os(name) else { continue };
        let theirs = transplant.word(&ours)?;
        setup.environment.extend((theirs != ours).then(|| (name.into(), theirs)));
    }
    // The working tree's sources stay, so that a run which strays there is recorded and found out.
    let counterparts = own.setup.sources.iter().filter_map(|it| checkout.counterpart(it));
    setup.sources.splice(..0, counterparts.filter(|it| it.exists()));
    if let (true, Program::Command(words)) = (setup.capture.black_box, &mut setup.program) {
        refuse_own_program(Path::new(&words[0]), checkout)?;
        let assignments = setup
            .environment
            .iter()
            .map(|(name, value)| OsString::from_iter([name.as_os_str(), OsStr::new("="), value]));
        words.splice(..0, ["env".into()].into_iter().chain(assignments));
    }
    Ok(plan)
}

/// A black box does not show what it loaded, so this is all that can be checked.
fn refuse_own_program(program: &Path, checkout: &Checkout) -> Result<(), Error> {
    if program.starts_with(&checkout.root) && !is_installed(program, &checkout.root) {
        return Err(Error::CannotCompare(format!(
            "the base has no {}, so it would run the working tree's; make it with --build",
            program.strip_prefix(&checkout.root).unwrap_or(program).display()
        )));
    }
    Ok(())
}

impl Transplant<'_> {
    /// It may be a path, a list of paths, or an option with either after its `=`.
    fn word(&self, word: &OsStr) -> Result<OsString, Error> {
        let mut moved = Vec::new();
        for piece in word.as_bytes().split_inclusive(|byte| b":=".contains(byte)) {
            let length = piece.len() - usize::from(piece.ends_with(b":") || piece.ends_with(b"="));
            moved.extend(self.path(Path::new(OsStr::from_bytes(&piece[..length])))?.as_bytes());
            moved.extend(&piece[length..]);
        }
        Ok(OsString::from_vec(moved))
    }

    fn path(&self, written: &Path) -> Result<OsString, Error> {
        let (checkout, ours) = (self.checkout, self.folder.join(written));
        if written.as_os_str().is_empty() || !ours.exists() {
            return Ok(written.into());
        }
        let leaves_the_tree = written.starts_with("..")
            && ours.canonicalize().is_ok_and(|it| !it.starts_with(&checkout.root));
        let Some(theirs) = checkout.counterpart(&ours).filter(|_| !leaves_the_tree) else {
            return Ok(ours.into());
        };
        if !checkout.has_committed(&ours) {
            let is_made = checkout.is_ignored(&ours) || is_installed(&ours, &checkout.root);
            if !is_made && ours.is_file() && !is_built(&ours) {
                // A driver that is newer than the base must find the base's code beside it.
                let copy = || {
                    theirs.parent().map(fs::create_dir_all).transpose()?;
                    fs::copy(&ours, &theirs)
                };
                copy().map_err(Error::writing(&theirs))?;
            }
        }
        Ok(match (theirs.exists(), written.is_absolute()) {
            (true, false) => written.into(),
            (true, true) => theirs.into(),
            // Such as an interpreter or a library, which both versions share.
            (false, _) => ours.into(),
        })
    }
}

/// A compiled program or a jar. The base must make its own.
fn is_built(file: &Path) -> bool {
    let mut start = [0; 4];
    let read =
        fs::File::open(file).and_then(|mut it| std::io::Read::read_exact(&mut it, &mut start));
    read.is_ok() && [*b"\x7fELF", *b"PK\x03\x04"].contains(&start)
}
