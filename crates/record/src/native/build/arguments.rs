//! What a command line of clang or gcc asks for.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::paths::{has_extension, is_among};

/// The options whose value may be the next word.
const WITH_A_VALUE: &str = "-o -x -I -D -U -L -l -F -B -T -e -u -z -MF -MT -MQ -MJ -include -imacros \
    -include-pch -idirafter -iquote -isystem -isystem-after -isysroot -iprefix -iwithprefix \
    -iwithprefixbefore -cxx-isystem -ivfsoverlay -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer \
    -mllvm -target -arch -rpath -resource-dir -working-directory --param --sysroot --config --output \
    --language --include --serialize-diagnostics -dependency-file -dumpdir -dumpbase \
    -dumpbase-ext -aux-info -specs -wrapper -imultilib";
const WITHOUT_CODE: &str = "-E -M -MM -fsyntax-only -### --precompile --analyze -emit-ast --version \
    --help";
/// With these the code cannot load a library.
const WITHOUT_PROBES: &str = "-nostdlib -ffreestanding -m32 -m16 -mx32";
const DEPENDENCY_OPTIONS: [&str; 10] =
    ["-MD", "-MMD", "-MF", "-MT", "-MQ", "-MP", "-MJ", "-MV", "-Wp,-MD", "-Wp,-MMD"];
const NOT_FOR_THE_FRONT_END: &str = "-o -x --output -fdebug-prefix-map -fdebug-compilation-dir \
    -ffile-compilation-dir -save-temps -gsplit-dwarf";
const EXTENSIONS: [&str; 9] = ["c", "i", "cc", "cpp", "cxx", "c++", "cp", "C", "ii"];
const LANGUAGES: [&str; 4] = ["c", "c++", "cpp-output", "c++-cpp-output"];
const DEEPEST_RESPONSE_FILE: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum CcArgument {
    /// An option, with its value if that is a word of its own.
    Option(String, Vec<OsString>),
    /// C or C++, with the language that `-x` gave it.
    Source(PathBuf, String),
    OtherInput(OsString),
}

pub struct CcArguments(pub Vec<CcArgument>);

pub fn starts_with_any(list: &str, option: &str) -> bool {
    list.split(' ').any(|start| option.starts_with(start))
}

/// On its own, one is precompiled.
fn is_header(file: &Path) -> bool {
    has_extension(file, &["h", "hh", "hpp", "hxx"])
}

impl CcArguments {
    pub fn parse(words: &[OsString]) -> Self {
        let mut words = expanded(words, DEEPEST_RESPONSE_FILE).into_iter();
        let (mut arguments, mut language) = (Vec::new(), "none".to_owned());
        while let Some(word) = words.next() {
            let name = word.to_string_lossy().into_owned();
            if name.starts_with('-') && name != "-" {
                let value = is_among(WITH_A_VALUE, &name).then(|| words.next()).flatten();
                if let Some(joined) = name.strip_prefix("-x") {
                    language =
                        value.as_ref().map_or(joined.into(), |word| word.to_string_lossy().into());
                }
                arguments.push(CcArgument::Option(name, [word].into_iter().chain(value).collect()));
                continue;
            }
            let path = PathBuf::from(&word);
            let is_source = match language.as_str() {
                "none" => has_extension(&path, &EXTENSIONS),
                language => LANGUAGES.contains(&language),
            };
            arguments.push(match is_source && path.is_file() {
                true => CcArgument::Source(path, language.clone()),
                false => CcArgument::OtherInput(word),
            });
        }
        Self(arguments)
    }

    pub fn options(&self) -> impl DoubleEndedIterator<Item = (&str, &[OsString])> {
        self.0.iter().filter_map(|argument| match argument {
            CcArgument::Option(name, words) => Some((name.as_str(), words.as_slice())),
            _ => None,
        })
    }

    pub fn has(&self, start: &str) -> bool {
        self.options().any(|(name, _)| name.starts_with(start))
    }

    /// The values of an option, joined to it or not.
    pub fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.options().filter_map(move |(name, words)| {
            let joined = name.strip_prefix(option)?;
            Some(words.get(1).map_or(OsStr::new(joined), OsString::as_os_str))
        })
    }

    pub fn words(&self) -> Vec<OsString> {
        let words = |argument: &CcArgument| match argument {
            CcArgument::Option(_, words) => words.clone(),
            CcArgument::Source(path, _) => vec![path.into()],
            CcArgument::OtherInput(word) => vec![word.clone()],
        };
        self.0.iter().flat_map(words).collect()
    }

    /// Less the options with these names.
    pub fn without(&self, is_unwanted: impl Fn(&str) -> bool) -> Self {
        let stays = |argument: &&CcArgument| !matches!(argument, CcArgument::Option(name, _) if is_unwanted(name));
        Self(self.0.iter().filter(stays).cloned().collect())
    }

    pub fn is_for_dependencies(option: &str) -> bool {
        DEPENDENCY_OPTIONS.iter().any(|start| option.starts_with(start))
    }

    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|argument| match argument {
            CcArgument::Source(path, _) => Some(path.as_path()),
            _ => None,
        })
    }

    fn first_among(&self, list: &str) -> Option<&str> {
        self.options().map(|(name, _)| name).find(|name| is_among(list, name))
    }

    /// Whether it turns C or C++ into machine code.
    pub fn makes_code(&self) -> bool {
        self.sources().next().is_some() && self.first_among(WITHOUT_CODE).is_none()
    }

    /// An option that rules out probes.
    pub fn obstacle(&self) -> Option<&str> {
        self.first_among(WITHOUT_PROBES)
    }

    /// Whether it makes code that can have probes.
    pub fn compiles_code(&self) -> bool {
        self.makes_code() && self.obstacle().is_none()
    }

    /// Before glibc 2.34, `dlopen` has a library of its own.
    pub fn libraries_for_probes(&self) -> Option<&'static str> {
        self.links().then_some("-Wl,--push-state,--as-needed,-ldl,--pop-state")
    }

    fn output(&self) -> Option<PathBuf> {
        self.values("--output").chain(self.values("-o")).last().map(|name| {
            name.to_str().and_then(|name| name.strip_prefix('=')).map_or(name.into(), PathBuf::from)
        })
    }

    /// The program or the objects that it makes.
    pub fn outputs(&self) -> Vec<PathBuf> {
        match self.links() {
            true => vec![self.output().unwrap_or("a.out".into())],
            false => self.sources().map(|source| self.object_of(source)).collect(),
        }
    }

    /// Where `-c` puts it.
    pub fn object_of(&self, source: &Path) -> PathBuf {
        let by_default = || Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        self.output().unwrap_or_else(by_default)
    }

    pub fn links(&self) -> bool {
        self.first_among("-c -S -r -E -M -MM -fsyntax-only -nostdlib").is_none()
            && !self.values("-x").any(|language| language.to_string_lossy().ends_with("header"))
            && self.0.iter().any(|argument| match argument {
                CcArgument::Option(..) => false,
                CcArgument::Source(..) => true,
                CcArgument::OtherInput(file) => !is_header(file.as_ref()),
            })
    }

    pub fn wants_debug_info(&self) -> bool {
        let is_level = |name: &&str| {
            name.starts_with("-g") && !name.starts_with("-gno-") && !name.starts_with("-gcc")
        };
        let level = self.options().map(|(name, _)| name).rfind(is_level);
        let counts_lines =
            ["--coverage", "-ftest-coverage", "-fprofile-"].iter().any(|start| self.has(start));
        level.is_some_and(|level| level != "-g0") || counts_lines
    }

    /// The options for turning one source file into IR. It also writes the dependency file, under
    /// the names that the whole command would have used.
    pub fn for_the_front_end(&self, source: &Path) -> Vec<OsString> {
        let mut words = Vec::new();
        for (name, all) in self.options() {
            // Paths in debug information say which file a function is from.
            match name.strip_prefix("-ffile-prefix-map=") {
                Some(map) => words.push(format!("-fmacro-prefix-map={map}").into()),
                None if starts_with_any(NOT_FOR_THE_FRONT_END, name) => {}
                None => words.extend_from_slice(all),
            }
        }
        if self.has("-MD") || self.has("-MMD") {
            let object = self.object_of(source);
            if !self.has("-MF") {
                words.extend(["-MF".into(), object.with_extension("d").into()]);
            }
            if !self.has("-MT") && !self.has("-MQ") {
                words.extend(["-MQ".into(), object.into()]);
            }
        }
        words.extend(self.coverage_files(source));
        words
    }

    /// The IR names the files of `--coverage`, and would name them after its own.
    fn coverage_files(&self, source: &Path) -> Vec<OsString> {
        let mut object = self.object_of(source);
        if self.links() {
            let mut name = self.output().map_or("a".into(), PathBuf::into_os_string);
            name.extend(["-".as_ref(), source.file_name().unwrap_or_default()]);
            object = name.into();
        }
        let object = std::path::absolute(&object).unwrap_or(object);
        let files = [("-ftest-coverage", "notes", "gcno"), ("-fprofile-arcs", "data", "gcda")];
        let is_wanted =
            |option| self.has(option) || self.has("--coverage") || self.has("-coverage");
        let words = |(_, kind, extension)| {
            let mut option = OsString::from(format!("-coverage-{kind}-file="));
            option.push(object.with_extension(extension));
            ["-Xclang".into(), option]
        };
        files.into_iter().filter(|&(option, ..)| is_wanted(option)).flat_map(words).collect()
    }

    /// The whole command, with IR in place of each source file.
    pub fn for_the_back_end(&self, mut modules: impl Iterator<Item = PathBuf>) -> Vec<OsString> {
        let mut words = Vec::new();
        for argument in &self.0 {
            match argument {
                CcArgument::Option(name, _) if Self::is_for_dependencies(name) => {}
                CcArgument::Option(_, all) => words.extend_from_slice(all),
                CcArgument::OtherInput(word) => words.push(word.clone()),
                CcArgument::Source(_, language) => {
                    let module = modules.next().unwrap_or_default().into();
                    words.extend(["-x".into(), "ir".into(), module, "-x".into(), language.into()]);
                }
            }
        }
        words
    }
}

/// Puts the words of each `@file` in its place.
pub fn expanded(words: &[OsString], depth: usize) -> Vec<OsString> {
    let read = |word: &OsString| {
        let path = word.to_str()?.strip_prefix('@').filter(|_| depth > 0)?;
        let inside = shell_words::split(&fs::read_to_string(path).ok()?).ok()?;
        Some(expanded(&inside.into_iter().map(OsString::from).collect::<Vec<_>>(), depth - 1))
    };
    words.iter().flat_map(|word| read(word).unwrap_or_else(|| vec![word.clone()])).collect()
}
