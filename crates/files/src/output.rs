//! Writing the files that people keep. One is replaced only while it is as runsayer wrote it.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_trace::Digest;

/// runsayer writes no larger file, so a larger one is not read to find out.
const LARGEST: u64 = 1 << 30;

/// The kinds of file that runsayer writes for people to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Oracle,
    JUnit,
    Markdown,
    Page,
    PythonTests,
    JavaTests,
    Graph,
    ManPage,
    /// CSV has no comments, so the cache folder remembers what was written.
    Table,
}

/// A path that may be written.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    kind: FileKind,
    is_ours_unsealed: fn(&str) -> bool,
}

impl FileKind {
    fn name(self) -> &'static str {
        match self {
            Self::Oracle => "oracle",
            Self::JUnit => "JUnit report",
            Self::Markdown => "summary",
            Self::Page => "page",
            Self::PythonTests | Self::JavaTests => "file of tests",
            Self::Graph => "graph",
            Self::ManPage => "man page",
            Self::Table => "table",
        }
    }

    /// A comment with a hash of the rest, by which an edit shows in any copy of the file. Line
    /// endings and other white space may change on the way through git or an editor.
    fn seal(self, rest: &str) -> Option<String> {
        let [open, close] = match self {
            Self::Oracle | Self::PythonTests => ["#", ""],
            Self::JUnit | Self::Markdown | Self::Page => ["<!--", " -->"],
            Self::JavaTests | Self::Graph => ["//", ""],
            Self::ManPage => [r#".\""#, ""],
            Self::Table => return None,
        };
        let digest = Digest::of_parts(rest.split_ascii_whitespace());
        Some(format!(
            "{open} runsayer replaces this {} only while its hash is {digest}.{close}",
            self.name()
        ))
    }

    fn sealed(self, text: &str) -> String {
        let Some(seal) = self.seal(text) else { return text.to_owned() };
        match (self, text.split_once('\n')) {
            // The first line of these says what they are, and the last that they are whole.
            (Self::Oracle | Self::JUnit | Self::Page, Some((first, rest))) => {
                format!("{first}\n{seal}\n{rest}")
            }
            _ => format!("{text}{}{seal}\n", if text.ends_with('\n') { "\n" } else { "\n\n" }),
        }
    }

    fn is_as_written(self, text: &str) -> bool {
        if self == Self::Table {
            return receipt(text).is_ok_and(|receipt| receipt.exists());
        }
        let is_a_seal = |line: &&str| line.len() < 200 && line.contains(" runsayer replaces this ");
        match text.lines().find(is_a_seal) {
            Some(seal) => {
                self.seal(&text.replacen(seal, "", 1)).is_some_and(|right| right == seal.trim())
            }
            None => self.is_plainly_ours(text),
        }
    }

    /// Without a seal, as the first release wrote them.
    fn is_plainly_ours(self, text: &str) -> bool {
        match self {
            Self::JUnit => {
                let is_our_root = |line: &str| line.starts_with(r#"<testsuites name="runsayer."#);
                text.lines().nth(1).is_some_and(is_our_root)
                    && text.trim_end().ends_with("</testsuites>")
                    && !text.contains("<!--")
            }
            _ => false,
        }
    }
}

fn receipt(text: &str) -> Result<PathBuf, Error> {
    let name = Digest::of(text.as_bytes()).to_string();
    Ok(runsayer_record::cache_folder()?.join("tables").join(name))
}

impl OutputFile {
    /// It makes the file's folder too, so that a bad path is known before the long work.
    pub fn new(path: &Path, kind: FileKind) -> Result<Self, Error> {
        Self::replacing(path, kind, |_| false)
    }

    /// The name says which language the tests are in.
    pub fn of_tests(path: &Path) -> Result<Self, Error> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("py") => Self::new(path, FileKind::PythonTests),
            Some("java") => Self::new(path, FileKind::JavaTests),
            _ => Err(Error::in_file(path, "tests are written as .py or .java; name such a file")),
        }
    }

    /// The same, and it also replaces a file without a seal that the caller knows to be runsayer's.
    pub fn replacing(
        path: &Path,
        kind: FileKind,
        is_ours_unsealed: fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let file = Self { path: path.into(), kind, is_ours_unsealed };
        file.check()?;
        make_folder_for(path).map(|()| file)
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        // The long work may have given someone the time to write there.
        self.check()?;
        if is_a_stream(&self.path) {
            return write_whole(&self.path, text.as_bytes());
        } else if self.kind == FileKind::Table {
            let receipt = receipt(text)?;
            make_folder_for(&receipt)?;
            File::create(&receipt).map_err(Error::writing(&receipt))?;
        }
        write_whole(&self.path, self.kind.sealed(text).as_bytes())
    }

    fn check(&self) -> Result<(), Error> {
        let Self { path, kind, is_ours_unsealed } = self;
        let is_ours = || {
            fs::read_to_string(path).is_ok_and(|text| {
                text.trim().is_empty() || kind.is_as_written(&text) || is_ours_unsealed(&text)
            })
        };
        match path.metadata() {
            Ok(about) if about.is_dir() => {
                Err(Error::writing(path)(io::ErrorKind::IsADirectory.into()))
            }
            Ok(about) if !is_a_stream(path) && (about.len() > LARGEST || !is_ours()) => {
                let problem = format!(
                    "it is no {} as runsayer wrote it, and would be lost; name another file, or \
                     delete this one",
                    kind.name()
                );
                Err(Error::in_file(path, problem))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn make_folder_for(file: &Path) -> Result<(), Error> {
    fs::create_dir_all(file.parent().unwrap_or(Path::new(""))).map_err(Error::writing(file))
}

/// Whether others write there too, so that it is added to and never replaced.
fn is_a_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
        || path.metadata().is_ok_and(|about| !about.is_file())
        || std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| path == summary)
}

/// A reader sees the old file or the new one, and never a part. The caller has checked that the old
/// one may go.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), Error> {
    tracing::debug!(path = %path.display(), bytes = content.len(), "writing a file");
    let append = || File::options().append(true).create(true).open(path)?.write_all(content);
    let written = match path.canonicalize() {
        _ if is_a_stream(path) => append(),
        // A link stays, and leads to the new file.
        Ok(real) => replace(&real, content),
        Err(_) if path.is_symlink() => fs::write(path, content),
        Err(_) => replace(path, content),
    };
    written.map_err(Error::writing(path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let permissions =
        path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::FileKind::*;

    proptest! {
        #[test]
        fn a_seal_holds_until_a_word_is_added(text in "[a-z#<\n é]{1,60}", at: prop::sample::Index) {
            for kind in [Oracle, JUnit, Markdown, Page, PythonTests, JavaTests, Graph, ManPage] {
                let sealed = kind.sealed(&text);
                prop_assert!(kind.is_as_written(&sealed) && kind.is_as_written(&sealed.replace('\n', "\r\n")));
                let mut lines: Vec<_> = sealed.lines().collect();
                lines.insert(at.index(lines.len() + 1), "mine");
                prop_assert!(!kind.is_as_written(&lines.join("\n")));
            }
            prop_assert!(!Page.is_as_written(&Markdown.sealed(&text)));
        }
    }
}
