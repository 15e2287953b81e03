//! Finds the JVM method that `--call` names, and turns it into a command.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use runsayer_classfile::{ClassFile, DeclaredMethod, DeclaredParameter, declared_methods};
use runsayer_trace::Digest;
use serde::Serialize;

use super::archive::Archives;
use super::artifact::{self, Artifact};
use super::build_tool::module_of;
use super::class_path::{self, Search};
use super::class_sources::source_name;
use super::javac;
use super::origins::is_jvm_code;
use super::recompiler::{Recompiler, needs_names};
use super::source_finder::SourceFinder;
use super::source_index::SourceIndex;
use crate::cache::{self, embedded};
use crate::error::{Error, Result};
use crate::python::ColumnType;
use crate::setup::FunctionCall;
use crate::sources::Sources;

const OWN_FILES: &[(&str, &[u8])] = &embedded!["jvm/call/runsayer/call":
    "Arguments.java",
    "Invocation.java",
    "Kind.java",
    "Main.java",
    "Overload.java",
    "Results.java",
    "Scalars.java",
    "Target.java",
    "Unfit.java",
];
const SHARED_FILES: &[(&str, &[u8])] =
    &embedded!["relations/jvm/runsayer/relations": "Json.java", "Names.java"];
/// An exception that is thrown often would lose its message in a JVM that is kept alive.
const JVM_OPTIONS: [&str; 2] = ["-XX:-OmitStackTraceInFastThrow", "-Djava.awt.headless=true"];
/// So many of the classes that arguments may be made of are read for their constructors' names.
const MOST_ARGUMENT_CLASSES: usize = 200;

/// A method as it was found on this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct JvmMethod {
    /// Absolute.
    pub class_path: Vec<PathBuf>,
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
struct Settings<'s> {
    class: String,
    method: &'s str,
    signature: Option<&'s str>,
    id_field: Option<&'s str>,
    column_types: Option<&'s BTreeMap<String, ColumnType>>,
    parameters: &'s BTreeMap<String, Vec<DeclaredParameter>>,
}

/// Reads classes, with the names from their source where they have none.
struct Reader<'r> {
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

/// None if nothing suggests that the call is one of a JVM method. `variable` is `CLASSPATH`.
pub fn find_method(
    call: &FunctionCall,
    folder: &Path,
    sources: &Sources,
    variable: OsString,
) -> Result<Option<JvmMethod>> {
    let files: Vec<_> = sources.files().filter(|file| is_jvm_code(file)).collect();
    let index = SourceIndex::of(files.iter().cloned());
    let classes = class_names(&call.module, &index);
    let given: Vec<_> = call
        .class_path
        .iter()
        .flat_map(|text| class_path::entries(text.as_os_str(), folder))
        .collect();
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
    let archives = Archives::default();
    let mut search = Search {
        folder,
        sources,
        files: &files,
        given: &given,
        variable: &variable,
        classes: &classes,
        archives,
    };
    let class_path = search.class_path(&javac).map_err(refusal)?;
    let java = javac.with_file_name("java");
    let mut reader = Reader {
        class_path: &class_path,
        named: Artifact::all_named(sources).collect(),
        finder: SourceFinder::new(index, folder, &[]),
        recompiler: Recompiler::new(&java, class_path.clone()),
    };
    let (class, methods) = reader.choose(&classes, name_and_signature(call).0).map_err(refusal)?;
    // Another version of the class may come without its source.
    let mut parameters =
        call.jvm.as_ref().map(|earlier| earlier.parameters.clone()).unwrap_or_default();
    parameters.extend(reader.parameters(methods));
    let program = javac::compile_once(&javac, "call", &[OWN_FILES, SHARED_FILES].concat())?;
    Ok(Some(JvmMethod { class_path, java, program, class, parameters }))
}

impl JvmMethod {
    /// `entry` is `call` or `describe`.
    pub(crate) fn command(&self, call: &FunctionCall, entry: &str) -> Result<Vec<OsString>> {
        let (method, signature) = name_and_signature(call);
        let settings = Settings {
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
        let class_path =
            env::join_paths(self.class_path.iter().chain([&self.program])).map_err(|_| {
                Error::BadCommand {
                    cause: "a class path cannot have a `:` in a folder's name; rename it".into(),
                }
            })?;
        let mut words = vec![self.java.clone().into()];
        words.extend(JVM_OPTIONS.map(OsString::from));
        words.extend([
            "-cp".into(),
            class_path,
            "runsayer.call.Main".into(),
            entry.into(),
            file.into(),
            "{out}".into(),
        ]);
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
    while let Some((outer, inner)) =
        names.last().and_then(|name| name.rsplit_once('/')).filter(|(outer, _)| {
            outer.rsplit('/').next().is_some_and(|name| name.starts_with(char::is_uppercase))
        })
    {
        names.push(format!("{outer}${inner}"));
    }
    let companions = names
        .iter()
        .flat_map(|name| ["Kt", "$Companion", "$"].map(|ending| format!("{name}{ending}")));
    let of_files = index.files().filter(|(package, file)| {
        *package == names[0] && file.extension().is_some_and(|extension| extension == "kt")
    });
    let of_files = of_files.filter_map(|(package, file)| {
        let mut letters = file.file_stem()?.to_str()?.chars();
        Some(format!("{package}/{}{}Kt", letters.next()?.to_uppercase(), letters.as_str()))
    });
    names.iter().cloned().chain(companions).chain(of_files).collect()
}

fn is_named_after(file: &Path, class: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let kotlins = name.strip_suffix(".kt").map(|stem| format!("/{stem}kt"));
    file.ends_with(format!("{class}.class"))
        || kotlins.is_some_and(|ending| class.to_lowercase().ends_with(&ending))
}

impl Reader<'_> {
    /// The first of the classes that has the method, and each declaration of that.
    fn choose(
        &mut self,
        classes: &[String],
        method: &str,
    ) -> std::result::Result<(String, Vec<DeclaredMethod>), String> {
        let mut found = None;
        for class in classes {
            let (mut methods, mut types) = (Vec::new(), VecDeque::from([class.clone()]));
            let mut seen = BTreeSet::new();
            while let Some(name) = types.pop_front() {
                if let Some(declarations) =
                    seen.insert(name.clone()).then(|| self.read(&name, method)).flatten()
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
        let (location, bytes) = self
            .class_path
            .iter()
            .find_map(|entry| Some((entry, archives.read_class(entry, name)?)))?;
        let class = ClassFile::read(&bytes).ok()?;
        let mut twin = Vec::new();
        if needs_names(&class)
            && declared_methods(&class, method).iter().any(|method| method.parameters.is_none())
        {
            let contents = artifact::contents(location, archives, |_| false);
            let artifact = contents.iter().find_map(|content| {
                self.named
                    .iter()
                    .find(|named| named.may_be(&content.artifact))
                    .map(|named| content.artifact.completed_by(named))
            });
            let (package, file) = source_name(&class);
            let source =
                self.finder.read(location, artifact.as_ref(), package, &file).unwrap_or_default();
            twin = self.recompiler.twin_of(
                &class,
                &source,
                location,
                artifact.as_ref(),
                &mut self.finder,
            );
        }
        let class = class.with_names_from(&twin);
        Some(Declarations {
            methods: declared_methods(&class, method),
            supertypes: class.supertypes().map(str::to_owned).collect(),
            mentioned: class.mentioned_types().map(str::to_owned).collect(),
        })
    }
}
