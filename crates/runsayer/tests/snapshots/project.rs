//! A temporary copy of a project, and the transcript of what was done in it.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, fs, mem};

use regex::{Captures, Regex};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::formats::{abridge_oracle, outline_xml, page_data, wrap_json};
use crate::schema;

/// The interpreter itself, since a version manager's `python3` is slow and needs the user's home.
static PYTHON: LazyLock<Interpreter> = LazyLock::new(|| {
    let script = "import sys; print(sys.executable); print(sys.base_prefix)";
    let output = Command::new("python3").args(["-c", script]).output().expect("python3 is on PATH");
    let (program, prefix) =
        str::from_utf8(&output.stdout).unwrap().trim_end().split_once('\n').unwrap();
    Interpreter { program: program.into(), prefix: prefix.into() }
});

struct Interpreter {
    program: String,
    prefix: String,
}

/// What varies in any command's output, and what stands for it.
static MASKS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let masks = [
        // Progress is logged only when a step is slow.
        (r"(?m)^.*: \d+( of \d+)? done\n", ""),
        // Each version of Python draws these in its own way.
        (r"(?s)Traceback \(most recent call last\):.*?(\w+Error)", "[traceback] $1"),
        (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(Z| UTC)", "[time]"),
    ];
    masks.map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask)).into()
});

static LONG_FLOAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+\.\d{10,}(e-?\d+)?").unwrap());

pub struct Project {
    /// Holds the project, a home folder and a virtual environment.
    root: PathBuf,
    folder: PathBuf,
    cache: PathBuf,
    has_system_programs: bool,
    masks: Vec<(Regex, &'static str)>,
    transcript: String,
    _temporary: TempDir,
}

impl Project {
    /// A copy of that folder of `testdata/snapshots`.
    pub fn new(name: &str) -> Self {
        let temporary = TempDir::new().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        for folder in ["home", "venv", "venv/bin"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        // An empty virtual environment keeps the machine's packages out.
        symlink(&PYTHON.program, root.join("venv/bin/python3")).unwrap();
        let settings =
            format!("home = {}/bin\ninclude-system-site-packages = false\n", PYTHON.prefix);
        fs::write(root.join("venv/pyvenv.cfg"), settings).unwrap();
        symlink(env!("CARGO_BIN_EXE_runsayer"), root.join("venv/bin/runsayer")).unwrap();
        let project = Self {
            folder: root.join(name),
            root,
            // Shared, so that the recorder is compiled once.
            cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots"),
            has_system_programs: true,
            masks: MASKS.clone(),
            transcript: String::new(),
            _temporary: temporary,
        };
        let original =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/snapshots").join(name);
        for entry in WalkDir::new(&original).into_iter().map(Result::unwrap) {
            let copy = project.folder.join(entry.path().strip_prefix(&original).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir(copy).unwrap();
            } else {
                fs::write(copy, fs::read(entry.path()).unwrap()).unwrap();
            }
        }
        project
    }

    /// The shop with its twenty orders recorded, and labelled from that file.
    pub fn labelled_shop(labels: &str) -> Self {
        let shop = Self::new("shop");
        shop.prepare("runsayer record");
        shop.prepare(&format!("runsayer label --from {labels}"));
        shop
    }

    /// A project on a machine that has no program but `python3`.
    pub fn without_toolchains() -> Self {
        let project = Self::new("maths");
        Self { has_system_programs: false, cache: project.root.join("cache"), ..project }
    }

    /// Commits every file to a new repository. The commit's hash is masked.
    pub fn commit(&mut self) {
        self.prepare("git init --quiet");
        self.prepare("git add .");
        self.prepare("git -c user.name=Ada -c user.email=ada@example.com commit --quiet -m Start");
        let hash = self.prepare("git rev-parse HEAD");
        self.mask(&format!(r"\b{}[0-9a-f]*", &hash[..7]), "[commit]");
        // The checkouts of `diff` would pile up in the shared one.
        self.cache = self.root.join("cache");
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// From here on, what matches `pattern` is shown as `mask`.
    pub fn mask(&mut self, pattern: &str, mask: &'static str) {
        self.masks.push((Regex::new(pattern).unwrap(), mask));
    }

    /// The line is split as a shell would. Nothing of the user's settings reaches the command.
    pub fn command(&self, line: &str) -> Command {
        let words = shell_words::split(line).unwrap();
        let mut path = OsString::from(self.root.join("venv/bin"));
        if self.has_system_programs {
            path.extend([":".into(), env::var_os("PATH").unwrap_or_default()]);
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command
            .envs(env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH" || name == "TMPDIR"));
        command.env("PATH", path).env("HOME", self.root.join("home"));
        command.env("XDG_CACHE_HOME", &self.cache);
        command.envs([
            ("LC_ALL", "C.UTF-8"),
            ("PYTHONHASHSEED", "0"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]);
        command
    }

    /// Runs a command that must succeed, and gives its stdout. The transcript does not show it.
    pub fn prepare(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Adds a command to the transcript, with its stdout, its stderr and its exit status.
    pub fn run(&mut self, line: &str) {
        let output = self.command(line).output().unwrap();
        self.add_output(line, &output);
    }

    /// Runs a command in text, and then again with `--json`.
    pub fn run_both(&mut self, line: &str) {
        self.run(line);
        self.run(&line.replacen("runsayer", "runsayer --json", 1));
    }

    /// JSON must also fit the schema.
    pub fn add_output(&mut self, line: &str, output: &Output) {
        if line.contains(" --json")
            && let Ok(document) = serde_json::from_slice(&output.stdout)
        {
            assert!(
                schema::allows(line, &document),
                "`{line}` goes against the schema: {document}"
            );
        }
        let mut text = self.shown(str::from_utf8(&output.stdout).unwrap());
        let stderr = self.shown(str::from_utf8(&output.stderr).unwrap());
        if !stderr.is_empty() {
            text += &format!("--- stderr\n{stderr}");
        }
        let status = output.status.code().expect("no signal ends it");
        self.transcript += &format!("$ {line}\n{text}--- exit {status}\n\n");
    }

    /// Adds something other than a command's own output to the transcript.
    pub fn add(&mut self, title: &str, text: &str) {
        self.transcript += &format!("{title}\n{}\n", self.shown(text));
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    /// Adds a file to the transcript: XML as an outline, of a page its data, and an oracle in brief.
    pub fn show(&mut self, file: &str) {
        let text = self.read(file);
        let text = match file.rsplit_once('.') {
            Some((_, "xml")) => outline_xml(&text),
            Some((_, "html")) => format!("{}\n", page_data(&text)),
            Some((_, "toml")) => abridge_oracle(&text),
            _ => text,
        };
        self.add(&format!("# The file {file}:"), &text);
    }

    pub fn write(&self, file: &str, text: &str) {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Replaces `old` in a file, and says so in the transcript.
    pub fn edit(&mut self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} lacks {old:?}");
        self.write(file, &text.replace(old, new));
        // Python would take its bytecode for current after an edit of the same length and second.
        _ = fs::remove_dir_all(self.folder.join("__pycache__"));
        self.add(&format!("# In {file}, {old:?} becomes {new:?}."), "");
    }

    /// Compares the transcript with the stored one of that name, and starts another.
    pub fn snapshot(&mut self, name: &str) {
        let transcript = mem::take(&mut self.transcript);
        insta::with_settings!(
            { snapshot_path => "transcripts", prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!(name, transcript) }
        );
    }

    fn shown(&self, text: &str) -> String {
        let mut text = text.replace(self.root.to_str().unwrap(), "[tmp]");
        for (pattern, mask) in &self.masks {
            text = pattern.replace_all(&text, *mask).into_owned();
        }
        // The last digits of a logarithm depend on the processor and on the C library.
        let text = LONG_FLOAT.replace_all(&text, |float: &Captures| {
            let rounded = format!("{:.7e}", float[0].parse::<f64>().unwrap());
            format!("{:?}", rounded.parse::<f64>().unwrap())
        });
        match text.strip_suffix('\n') {
            Some(line) if line.starts_with(['{', '[']) && !line.contains('\n') => {
                wrap_json(line, 0)
            }
            None if !text.is_empty() => format!("{text}\n--- no line break at the end\n"),
            _ => text.into_owned(),
        }
    }
}
