//! Finds the JVM method that `--call` names, and turns it into a command.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use runsayer_classfile::{ClassFile, DeclaredMethod, DeclaredParameter, declared_methods};
use runsayer_trace::Digest;
use serde::Serialize;
use tracing::debug;

use super::archive::Archives;
use super::artifact::{self, Artifact, JarContent};
use super::build_tool::module_of;
use super::class_path::ClassPathSearch;
use super::javac;
use super::launch::class_path_entries;
use super::recompiler::{Recompiler, needs_names};
use super::source_finder::SourceFinder;
use super::source_index::{SourceIndex, is_jvm_code, source_name};
use crate::cache::{self, embedded};
use crate::error::{Error, Result};
use crate::language::FunctionSearch;
use crate::paths::{file_name, has_extension};
use crate::setup::{CallRequest, CallTarget, ColumnType, FunctionCall, variable};

/// Other embedded programs are compiled with these too.
const SHARED_FILES: [&str; 2] = ["Json.java", "Names.java"];
/// An exception that is thrown often would lose its message in a JVM that is kept alive.
const JVM_OPTIONS: [&str; 2] = ["-XX:-OmitStackTraceInFastThrow", "-Djava.awt.headless=true"];
/// So many of the classes that arguments may be made of are read for their constructors' names.
const MOST_ARGUMENT_CLASSES: usize = 200;

/// A method as it was found on this machine.
#[derive(Debug)]
pub struct JvmMethod {
    /// Absolute.
    class_path: Vec<PathBuf>,
    java: PathBuf,
    /// The classes of `runsayer.call`.
    program: PathBuf,
    /// Written like `shop/Price$Tier`.
    class: String,
    /// By method or constructor, as far as their names are known.
    parameters: BTreeMap<String, Vec<DeclaredParameter>>,
}

/// As `Target.java` reads them.
#[derive(Serialize)]
struct CallSettings<'s> {
    class: String,
    method: &'s str,
    signature: Option<&'s str>,
    id_field: Option<&'s str>,
    column_types: Option<&'s BTreeMap<String, ColumnType>>,
    parameters: &'s BTreeMap<String, Vec<DeclaredParameter>>,
}

/// Reads classes, with the names from their source where they have none.
struct DeclarationReader<'r> {
    class_path: &'r [PathBuf],
    named: Vec<Artifact>,
    finder: SourceFinder,
    recompiler: Recompiler,
}

/// What is needed of one class.
struct Declarations {
    methods: Vec<DeclaredMethod>,
    supertypes: Vec<String>,
    mentioned: Vec<String>,
}

/// None if nothing suggests that the call is one of a JVM method.
pub fn find_method(search: &FunctionSearch) -> Result<Option<JvmMethod>> {
    let FunctionSearch { call, folder, sources, environment, .. } = *search;
    let variable = variable(environment, "CLASSPATH").unwrap_or_default();
    let files: Vec<_> = sources.files().filter(|file| is_jvm_code(file)).collect();
    let index = SourceIndex::of(files.iter().cloned());
    let classes = class_names(&call.module, &index);
    let given = call.class_path.iter().flat_map(|text| class_path_entries(text.as_ref(), folder));
    let given: Vec<_> = given.collect();
    let is_certain =
        !given.is_empty() || sources.packages().iter().any(|name| Artifact::has_group(name));
    let is_likely = !files.is_empty()
        || !variable.is_empty()
        || module_of(folder).is_some()
        || !sources.packages().is_empty() && folder.join("lib").is_dir();
    let names_a_class = call.module.split('.').any(|name| name.starts_with(char::is_uppercase))
        || classes.iter().any(|class| files.iter().any(|file| is_named_after(file, class)));
    if !(is_certain || is_likely && names_a_class) {
        return Ok(None);
    }

    let refusal = |cause: String| Error::BadCommand {
        cause: format!("--call {}:{}: {cause}", call.module, call.function),
    };
    if let Some(missing) = given.iter().find(|entry| !entry.exists()) {
        return Err(refusal(format!("there is no {}; correct --class-path", missing.display())));
    }
    let javac = javac::of_the_user()?;
    let (files, given, variable, classes) = (&files, &given, &variable, &classes);
    let archives = Archives::default();
    let mut search = ClassPathSearch { folder, sources, files, given, variable, classes, archives };
    let class_path = search.class_path(&javac).map_err(refusal)?;
    debug!(?class_path, "found the class path");
    let java = javac.with_file_name("java");
    let mut reader = DeclarationReader {
        class_path: &class_path,
        named: Artifact::all_named(sources).collect(),
        finder: SourceFinder::new(index, folder, &[]),
        recompiler: Recompiler::new(&java, class_path.clone()),
    };
    let (class, methods) = reader.choose(classes, name_and_signature(call).0).map_err(refusal)?;
    // Another version of the class may come without its source.
    let earlier = call.target.as_deref().and_then(|target| (target as &dyn Any).downcast_ref());
    let mut parameters =
        earlier.map(|earlier: &JvmMethod| earlier.parameters.clone()).unwrap_or_default();
    parameters.extend(reader.parameters(methods));
    let program = javac::compile_once(&javac, "call", embedded::JVM_CALL)?;
    Ok(Some(JvmMethod { class_path, java, program, class, parameters }))
}

impl CallTarget for JvmMethod {
    fn compiled_code(&self) -> Option<&[PathBuf]> {
        Some(&self.class_path)
    }

    fn command(&self, request: CallRequest) -> Result<Vec<OsString>> {
        let CallRequest { call, only_describes, .. } = request;
        let (method, signature) = name_and_signature(call);
        let settings = CallSettings {
            class: self.class.replace('/', "."),
            method,
            signature,
            id_field: call.id_field.as_deref(),
            column_types: call.untyped.then_some(&call.column_types),
            parameters: &self.parameters,
        };
        let settings = serde_json::to_vec(&settings).expect("plain data");
        let file = cache::folder()?.join("calls").join(format!("{}.json", Digest::of(&settings)));
        cache::keep(&file, &settings)?;
        let cause = "a class path cannot have a `:` in a folder's name; rename it".into();
        let class_path = env::join_paths(self.class_path.iter().chain([&self.program]));
        let class_path = class_path.map_err(|_| Error::BadCommand { cause })?;
        let mut words = vec![self.java.clone().into()];
        words.extend(JVM_OPTIONS.map(OsString::from));
        words.extend(["-cp".into(), class_path, "runsayer.call.Main".into()]);
        if call.is_replay {
            words.extend(["replay".into(), file.into()]);
        } else {
            let entry = if only_describes { "describe" } else { "call" };
            words.extend([entry.into(), file.into(), "{out}".into()]);
        }
        Ok(words)
    }
}

/// The two parts of `total(int,long)`.
fn name_and_signature(call: &FunctionCall) -> (&str, Option<&str>) {
    let (name, signature) =
        call.function.split_at(call.function.find('(').unwrap_or(call.function.len()));
    (name, Some(signature).filter(|signature| !signature.is_empty()))
}

/// What `shop.Price.Tier` may be called in a class file, the likeliest first. Kotlin puts a file's
/// functions into a class of its own, so a package stands for those of its files.
fn class_names(module: &str, index: &SourceIndex) -> Vec<String> {
    let mut names = vec![module.replace('.', "/")];
    while let Some((outer, inner)) = names.last().and_then(|name| name.rsplit_once('/'))
        && outer.rsplit('/').next().is_some_and(|name| name.starts_with(char::is_uppercase))
    {
        names.push(format!("{outer}${inner}"));
    }
    let companions =
        |name: &String| ["Kt", "$Companion", "$"].map(|ending| format!("{name}{ending}"));
    let in_package = index.files().filter(|(package, _)| *package == names[0]);
    let of_files = in_package.filter(|(_, file)| has_extension(file, &["kt"]));
    let of_files = of_files.filter_map(|(package, file)| {
        let mut letters = file.file_stem()?.to_str()?.chars();
        Some(format!("{package}/{}{}Kt", letters.next()?.to_uppercase(), letters.as_str()))
    });
    names.iter().cloned().chain(names.iter().flat_map(companions)).chain(of_files).collect()
}

fn is_named_after(file: &Path, class: &str) -> bool {
    let name = file_name(file).to_lowercase();
    let kotlins = name.strip_suffix(".kt").map(|stem| format!("/{stem}kt"));
    file.ends_with(format!("{class}.class"))
        || kotlins.is_some_and(|ending| class.to_lowercase().ends_with(&ending))
}

impl DeclarationReader<'_> {
    /// The first of the classes that has the method, and each declaration of that.
    fn choose(
        &mut self,
        classes: &[String],
        method: &str,
    ) -> Result<(String, Vec<DeclaredMethod>), String> {
        let mut found = None;
        for class in classes {
            let (mut methods, mut types) = (Vec::new(), VecDeque::from([class.clone()]));
            let mut seen = BTreeSet::new();
            while let Some(name) = types.pop_front() {
                if seen.insert(name.clone())
                    && let Some(declarations) = self.read(&name, method)
                {
                    found.get_or_insert(class);
                    methods.extend(declarations.methods);
                    types.extend(declarations.supertypes);
                }
            }
            if !methods.is_empty() || class.starts_with("java/") {
                return Ok((class.clone(), methods));
            }
        }
        Err(match found {
            Some(class) => format!(
                "{} has no method {method}; check its name, and build the class",
                class.replace('/', ".")
            ),
            None => "its class was not found; check its name and build the project, or name its \
                     jar or folder with --source or --class-path"
                .to_owned(),
        })
    }

    /// Those of the methods, and of the constructors of all that their arguments may be made of.
    fn parameters(
        &mut self,
        mut methods: Vec<DeclaredMethod>,
    ) -> BTreeMap<String, Vec<DeclaredParameter>> {
        let mut classes: VecDeque<_> =
            methods.iter().flat_map(|method| method.classes.clone()).collect();
        let mut seen = BTreeSet::new();
        while let Some(class) = classes.pop_front().filter(|_| seen.len() < MOST_ARGUMENT_CLASSES) {
            if !class.starts_with("java/")
                && seen.insert(class.clone())
                && let Some(declarations) = self.read(&class, "<init>")
            {
                classes.extend(declarations.mentioned.into_iter().chain(declarations.supertypes));
                methods.extend(declarations.methods);
            }
        }
        methods.into_iter().filter_map(|method| Some((method.key, method.parameters?))).collect()
    }

    fn read(&mut self, name: &str, method: &str) -> Option<Declarations> {
        let archives = &mut self.finder.archives;
        let mut entries = self.class_path.iter();
        let (location, bytes) =
            entries.find_map(|entry| Some((entry, archives.read_class(entry, name)?)))?;
        let class = ClassFile::read(&bytes).ok()?;
        let mut recompiled = Vec::new();
        if needs_names(&class)
            && declared_methods(&class, method).iter().any(|method| method.parameters.is_none())
        {
            let contents = artifact::contents(location, archives, |_| false);
            let artifact = contents.iter().find_map(|JarContent { artifact, .. }| {
                let named = self.named.iter().find(|named| named.may_be(artifact))?;
                Some(artifact.completed_by(named))
            });
            let ((package, file), artifact) = (source_name(&class), artifact.as_ref());
            let source = self.finder.read(location, artifact, package, &file).unwrap_or_default();
            recompiled =
                self.recompiler.recompile(&class, &source, location, artifact, &mut self.finder);
        }
        let class = class.with_names_from(&recompiled);
        Some(Declarations {
            methods: declared_methods(&class, method),
            supertypes: class.supertypes().map(str::to_owned).collect(),
            mentioned: class.mentioned_types().map(str::to_owned).collect(),
        })
    }
}

/// Compiles an embedded program once, and gives the command for `runsayer.NAME.Main`. It may use
/// `Json` and `Names` of `runsayer.call`.
pub fn java_command(name: &str, files: &[(&str, &[u8])]) -> Result<Command> {
    let javac = javac::of_the_user()?;
    let shared = embedded::JVM_CALL.iter().filter(|(path, _)| SHARED_FILES.contains(path));
    let files: Vec<_> = files.iter().chain(shared).copied().collect();
    let classes = javac::compile_once(&javac, name, &files)?;
    let mut command = Command::new(javac.with_file_name("java"));
    command.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"]);
    command.args(["-Djava.awt.headless=true", "-cp"]).arg(classes);
    command.arg(format!("runsayer.{name}.Main"));
    Ok(command)
}
