//! Stands in for a compiler other than clang. That compiler runs first, so the messages, the exit
//! status and the side files are its own. Then clang makes each object again with probes, if it can.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output};

use super::arguments::{CcArgument, CcArguments, starts_with_any};
use super::clang::{CDialect, Clang};
use super::notes;
use super::programs::{self, output, status};
use crate::error::{IoContext, Result};
use crate::native::packages::is_downloaded;
use crate::recorded::WarningSink;

/// How the options begin that gcc has dealt with, or that clang would take in another sense.
const NOT_FOR_CLANG: &str = "-W -M -pedantic -save-temps -flto -fdump- -fdiagnostics- \
    -fstack-usage -fprofile-generate -fprofile-use -fopt-info -gsplit-dwarf -mtune= -specs --specs \
    -fuse-linker-plugin --param -v --verbose -H -time -aux-info -dumpbase -dumpdir -wrapper";
/// The program would do something else without one of these.
const MEANINGFUL: &str = "-std -fexec-charset -finput-charset -fwide-exec-charset -fsso-struct \
    -fsanitize= -fopenacc -fgnu-tm -fmodules -march -mabi -mfpmath";
/// clang ignores these, or takes them for its own.
const ONLY_GCCS: &str = "-fsingle-precision-constant -fplugin=";
/// With one of these, gcc's making of code can fail the build, or leaves a file.
const FOR_THE_BACK_END: &str = "-Werror -Wa, -save-temps -fstack-usage -fdump- -fopt-info \
    -fcallgraph-info -fanalyzer -gsplit-dwarf";
/// Each with the spelling that clang 14 knows.
const STANDARDS: [(&str, &str); 3] = [("++23", "++2b"), ("c23", "c2x"), ("gnu23", "gnu2x")];
const OPEN_MP: &str = "-fopenmp";

pub struct Gcc<'w> {
    pub program: PathBuf,
    pub clang: Clang,
    pub words: &'w [OsString],
    pub arguments: CcArguments,
}

fn option(word: &str) -> CcArgument {
    CcArgument::Option(word.to_owned(), vec![word.into()])
}

/// Not a dependency's, and not a trial by which a build finds out what compiler it has.
fn is_the_projects(source: &Path) -> bool {
    let folder = std::env::current_dir().unwrap_or_default();
    let source = folder.join(source);
    let is_trial = folder.iter().any(|name| name == "CMakeFiles")
        || source.iter().any(|name| name == "meson-private")
        || source.file_stem().is_some_and(|stem| stem == "conftest");
    !is_trial && !is_downloaded(&source)
}

impl Gcc<'_> {
    fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = programs::compiler(&self.program)?;
        command.args(words).args(self.arguments.libraries_for_probes());
        Ok(command)
    }

    pub fn compile(&self, warn: WarningSink) -> Result<ExitStatus> {
        let (arguments, links) = (&self.arguments, self.arguments.links());
        if links && arguments.sources().next().is_none() {
            return self.link(arguments, self.command(self.words)?);
        }
        let mut plain = self.command(self.words)?;
        let needs_clang = links && arguments.compiles_code() && !self.runtimes().is_empty();
        // The objects among its inputs may need clang's libraries. The second link will tell.
        plain.args(needs_clang.then_some("-Wl,--unresolved-symbols=ignore-all"));
        // Most of gcc's time would go into code that is then replaced.
        let only_checks = arguments.compiles_code()
            && arguments.sources().all(is_the_projects)
            && !arguments.0.iter().any(|argument| matches!(argument, CcArgument::OtherInput(_)))
            && !arguments.options().any(|(name, _)| starts_with_any(FOR_THE_BACK_END, name))
            && (links || arguments.sources().count() == 1);
        let ending = status(plain.args(only_checks.then_some("-fsyntax-only")))?;
        if !ending.success() || !arguments.makes_code() {
            return Ok(ending);
        }

        let folder = tempfile::tempdir().during("create a temporary folder")?;
        let (mut linked, mut has_probes) = (Vec::new(), false);
        for (number, argument) in arguments.0.iter().enumerate() {
            linked.push(argument.clone());
            let CcArgument::Source(source, language) = argument else { continue };
            if !is_the_projects(source) {
                notes::compiled(source);
                continue;
            }
            let own_folder = folder.path().join(number.to_string());
            fs::create_dir(&own_folder).during("create a temporary folder")?;
            match self.with_probes(source, language, &own_folder)? {
                Err(cause) => notes::not_traced(source, cause, warn),
                Ok(object) if links => {
                    notes::compiled(source);
                    let object = CcArgument::OtherInput(object.into());
                    let (none, after) = (option("-xnone"), option(&format!("-x{language}")));
                    linked.splice(linked.len() - 1.., [none, object, after]);
                    has_probes = true;
                }
                Ok(object) => {
                    notes::compiled(source);
                    let wanted = arguments.object_of(source);
                    let copied = fs::read(object).and_then(|bytes| fs::write(&wanted, bytes));
                    copied.during(&format!("write {}", wanted.display()))?;
                    has_probes = true;
                }
            }
        }
        if !has_probes && !needs_clang && only_checks {
            return status(self.command(self.words)?.arg("-w"));
        } else if !links || !has_probes && !needs_clang {
            return Ok(ending);
        }
        let linked = CcArguments(linked).without(CcArguments::is_for_dependencies);
        let mut command = self.command(&linked.words())?;
        command.arg("-w");
        self.link(&linked, command)
    }

    /// The options that make clang link a library of its own, which gcc's cannot replace.
    fn runtimes(&self) -> Vec<String> {
        let words = self.arguments.words();
        let runtime = |word: &OsString| match word.to_str()? {
            "--coverage" | "-coverage" | "-fprofile-arcs" | "-lgcov" => Some("--coverage".into()),
            OPEN_MP | "-lgomp" => Some(OPEN_MP.into()),
            word if word.ends_with("/libgomp.so") => Some(OPEN_MP.into()),
            word => word.starts_with("-fsanitize=").then(|| word.to_owned()),
        };
        words.iter().filter_map(runtime).collect()
    }

    /// `plain` is how gcc would do it.
    fn link(&self, arguments: &CcArguments, mut plain: Command) -> Result<ExitStatus> {
        let runtimes = self.runtimes();
        if !runtimes.is_empty() {
            // An object that gcc made counts its lines with gcc's library.
            let coverage = runtimes.iter().any(|runtime| runtime == "--coverage");
            let linked = without_refused(&mut for_clang(arguments), |arguments| {
                let mut clang = self.clang.command(&arguments.words())?;
                clang.args(&runtimes).args(coverage.then_some("-lgcov"));
                output(clang.args(arguments.libraries_for_probes()))
            })?;
            if linked.status.success() {
                return Ok(linked.status);
            }
        }
        status(&mut plain)
    }

    /// An object in `folder`, or why there is none.
    fn with_probes(
        &self,
        source: &Path,
        language: &str,
        folder: &Path,
    ) -> Result<Result<PathBuf, String>> {
        let mut options = self.arguments.options().map(|(name, _)| name);
        let obstacle = options.find(|&name| name == "-S" || starts_with_any(ONLY_GCCS, name));
        if let Some(obstacle) = obstacle.or(self.arguments.obstacle()) {
            return Ok(Err(format!("it is compiled with {obstacle}")));
        }
        let refusal = |said: &Output| {
            let said = String::from_utf8_lossy(&said.stderr);
            let error = said.lines().find(|line| line.contains("error")).unwrap_or_default();
            Ok(Err(format!("{} built it, since clang cannot ({error})", self.program.display())))
        };
        let mut arguments = for_clang(&self.arguments);
        let is_cpp = match language {
            "none" => {
                self.clang.language == CDialect::Cpp
                    || source.extension().is_some_and(|ending| ending != "c" && ending != "i")
            }
            language => language.starts_with("c++"),
        };
        // These are gcc's defaults, and not those of every clang.
        let defaults = ["-fPIE"].into_iter().chain(is_cpp.then_some("-std=gnu++17"));
        arguments.0.splice(..0, defaults.map(option));
        let front_end = without_refused(&mut arguments, |arguments| {
            output(&mut self.clang.front_end(arguments, source, language, folder)?)
        })?;
        if !front_end.status.success() {
            return refusal(&front_end);
        }
        let code = String::from_utf8_lossy(&front_end.stdout);
        let mut runtimes = self.runtimes();
        runtimes.retain(|runtime| runtime != OPEN_MP || code.contains("@__kmpc_"));
        if !runtimes.is_empty() && !self.clang_has(&runtimes, folder)? {
            return Ok(Err(format!(
                "{} built it, since clang's library for {} is not installed",
                self.program.display(),
                runtimes.join(" ")
            )));
        }
        let module = Clang::add_probes(&code, &arguments, source, folder)?;
        let object = folder.join("traced.o");
        let mut options = arguments.without(|name| name.starts_with("-o") || name == "--output");
        options.0.retain(|argument| matches!(argument, CcArgument::Option(..)));
        let mut back_end = self.clang.command(&options.words())?;
        let back_end = output(back_end.args(["-c", "-xir"]).arg(module).arg("-o").arg(&object))?;
        if back_end.status.success() { Ok(Ok(object)) } else { refusal(&back_end) }
    }

    fn clang_has(&self, runtimes: &[String], folder: &Path) -> Result<bool> {
        let mut clang = self.clang.command(&[])?;
        // The runtimes are linked even if there is no code at all.
        clang.args(runtimes).args(["-Wl,--defsym=main=0", "-o"]).arg(folder.join("trial"));
        Ok(output(&mut clang)?.status.success())
    }
}

/// The command as clang should get it, which has nothing to say about the code.
fn for_clang(arguments: &CcArguments) -> CcArguments {
    let translate = |argument: &CcArgument| {
        let CcArgument::Option(name, words) = argument else { return Some(argument.clone()) };
        let is_passed_on = starts_with_any("-Wl, -Wp,", name) && !name.starts_with("-Wp,-M");
        match name.as_str() {
            name if starts_with_any(NOT_FOR_CLANG, name) && !is_passed_on => None,
            // clang's driver would load what gcc has precompiled.
            "-include" => {
                let words = words.iter().flat_map(|word| ["-Xclang".into(), word.clone()]);
                Some(CcArgument::Option("-Xclang".into(), words.collect()))
            }
            name if name.starts_with("-std=") => {
                let respell = |name: String, (new, old)| name.replace::<&str>(new, old);
                Some(option(&STANDARDS.into_iter().fold(name.to_owned(), respell)))
            }
            _ => Some(argument.clone()),
        }
    };
    let quiet = ["-w", "-Wno-everything", "-Qunused-arguments"].map(option);
    CcArguments(arguments.0.iter().filter_map(translate).chain(quiet).collect())
}

/// Runs clang again for as long as its errors name options that the program can do without.
fn without_refused(
    arguments: &mut CcArguments,
    clang: impl Fn(&CcArguments) -> Result<Output>,
) -> Result<Output> {
    loop {
        let ended = clang(arguments)?;
        let said = String::from_utf8_lossy(&ended.stderr);
        let errors = said.lines().filter(|line| {
            line.split_once("error: ").is_some_and(|(place, _)| place.matches(':').count() <= 1)
        });
        let quoted: Vec<_> = errors.flat_map(|line| line.split('\'').skip(1).step_by(2)).collect();
        let is_refused = |name: &str| {
            let is_named = |quoted: &&str| {
                let (name, quoted) = (name.trim_start_matches('-'), quoted.trim_start_matches('-'));
                name == quoted || quoted.ends_with('=') && name.starts_with(quoted)
            };
            quoted.iter().any(is_named) && !starts_with_any(MEANINGFUL, name)
        };
        if ended.status.success() || !arguments.options().any(|(name, _)| is_refused(name)) {
            return Ok(ended);
        }
        *arguments = arguments.without(is_refused);
    }
}
