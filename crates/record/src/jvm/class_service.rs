//! The recorder's side of `Link.java`: a doorbell, and then a pair of named pipes for each JVM.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use rustix::fs::{CWD, Mode};

use super::classes::Classes;

const GREETING: u8 = 0;
const PING: u8 = 0;
const PACKAGE: u8 = 1;
const LONGEST_PART: u32 = 1 << 28;

pub struct ClassService {
    doorbell: File,
}

impl ClassService {
    pub fn start(folder: &Path, classes: Arc<Classes>) -> io::Result<Self> {
        fs::create_dir(folder)?;
        let doorbell = open_pipe(&folder.join("doorbell"))?;
        let (rings, folder) = (BufReader::new(doorbell.try_clone()?), folder.to_owned());
        // These threads may wait for a JVM that outlives the recording, so nobody waits for them.
        let classes = Arc::downgrade(&classes);
        std::thread::spawn(move || {
            for name in rings.lines().map_while(Result::ok).take_while(|name| !name.is_empty()) {
                let (stem, classes) = (folder.join(name), classes.clone());
                // A JVM that has gone needs no answer.
                std::thread::spawn(move || _ = serve(&stem, &classes));
            }
        });
        Ok(Self { doorbell })
    }
}

impl Drop for ClassService {
    fn drop(&mut self) {
        // An empty name ends the thread.
        let _ = self.doorbell.write_all(b"\n");
    }
}

/// Makes a named pipe and holds both of its ends, so that opening it never waits.
pub fn open_pipe(path: &Path) -> io::Result<File> {
    rustix::fs::mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?;
    File::options().read(true).write(true).open(path)
}

fn serve(stem: &Path, classes: &Weak<Classes>) -> io::Result<()> {
    let [questions, answers] = ["questions", "answers"].map(|it| stem.with_extension(it));
    rustix::fs::mkfifoat(CWD, &questions, Mode::RUSR | Mode::WUSR)?;
    rustix::fs::mkfifoat(CWD, &answers, Mode::RUSR | Mode::WUSR)?;
    let mut questions = BufReader::new(File::open(questions)?);
    let mut answers = File::options().write(true).open(answers)?;
    answers.write_all(&[GREETING])?;
    classes.upgrade().inspect(|classes| classes.note_a_jvm());
    loop {
        let [kind] = read_array(&mut questions)?;
        let Some(classes) = classes.upgrade() else { return Ok(()) };
        if kind == PING {
            continue;
        }
        let location =
            PathBuf::from(String::from_utf8_lossy(&read_sized(&mut questions)?).as_ref());
        let location = location.canonicalize().unwrap_or(location);
        let subject = read_sized(&mut questions)?;
        if kind == PACKAGE {
            answers.write_all(&[classes
                .wants(&location, &String::from_utf8_lossy(&subject))
                .into()])?;
        } else {
            let answer = classes.answer(&location, &subject);
            answers.write_all(&[sized(&answer.class), sized(&answer.sites)].concat())?;
        }
    }
}

/// As `Link.readSized` reads it.
pub fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

fn read_sized(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = u32::from_be_bytes(read_array(from)?);
    if length > LONGEST_PART {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length as usize];
    from.read_exact(&mut bytes).map(|()| bytes)
}
