//! How Python finds and imports modules, and how it is made to take them from a checkout.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::files;
use crate::error::Result;
use crate::language::{CheckoutRedirect, ModuleSystem};
use crate::setup::{Environment, Program, variable};

pub const PATH_VARIABLE: &str = "PYTHONPATH";

pub struct PythonModules;

impl ModuleSystem for PythonModules {
    fn extension(&self) -> &'static str {
        "py"
    }

    fn search_folders(&self, sources: &[PathBuf]) -> Vec<PathBuf> {
        let path = env::var_os(PATH_VARIABLE).unwrap_or_default();
        let roots = sources.iter().filter_map(|source| import_root(source)).map(Path::to_owned);
        env::split_paths(&path).chain(roots).collect()
    }

    fn entry_points(&self, program: &Program) -> Vec<String> {
        let modules = match program {
            Program::Command(words) => {
                let options = words.windows(2).filter(|pair| pair[0] == "-m");
                options.map(|pair| pair[1].display().to_string()).collect()
            }
            Program::Call(call) if call.is_compiled() => Vec::new(),
            Program::Call(call) => vec![call.module.clone()],
        };
        modules.into_iter().map(|module| module + ".__main__").collect()
    }

    fn files_at(&self, path: &Path) -> Vec<PathBuf> {
        vec![path.join("__init__.py"), path.with_extension("py")]
    }

    fn name_of<'f>(&self, file: &'f Path) -> Option<&'f str> {
        let module = if file.ends_with("__init__.py") { file.parent()? } else { file };
        module.file_stem()?.to_str()
    }

    fn imports(&self, source: &str) -> Vec<String> {
        static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
            let statement =
                r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|[^;\n]*)";
            let call = r#"(?:import_module|__import__)\(\s*["']([\w.]+)["']"#;
            Regex::new(&format!("(?m){statement}|{call}")).expect("it is valid")
        });
        let (source, mut modules) = (source.replace("\\\n", " "), Vec::new());
        for found in STATEMENT.captures_iter(&source) {
            let package = found.get(1).map_or("", |package| package.as_str());
            let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
            let names = found.get(2).or(found.get(3)).map_or("", |names| names.as_str());
            let lines = names.lines().filter_map(|line| line.split('#').next());
            let names = lines.flat_map(|line| line.split([',', '(', ')']));
            let names = names.filter_map(|name| name.split_whitespace().next());
            modules.extend(names.map(|name| format!("{package}{dot}{name}")));
        }
        modules
    }

    /// `checkout.py` reads them.
    fn redirect(&self, redirect: &CheckoutRedirect, environment: &mut Environment) -> Result<()> {
        environment.push(("RUNSAYER_WORKING_TREE".into(), redirect.working_tree.into()));
        environment.push(("RUNSAYER_CHECKOUT".into(), redirect.checkout.into()));
        environment.extend(redirect.load_log.map(|log| ("RUNSAYER_LOAD_LOG".into(), log.into())));
        if !redirect.is_traced {
            let path = path_with(&files::unpack()?.join("startup"), environment);
            environment.retain(|(name, _)| name != PATH_VARIABLE);
            environment.push((PATH_VARIABLE.into(), path));
        }
        Ok(())
    }

    fn why_not_redirected(&self, program: &str) -> Option<&'static str> {
        program.starts_with("python").then_some(
            "Python ignored PYTHONPATH, so the base may have imported the working tree's code; \
             run it without -I, -E or -S",
        )
    }
}

/// The user's path, with the probe's `startup` folder first.
pub fn path_with(startup: &Path, environment: &Environment) -> OsString {
    let mut path = startup.as_os_str().to_owned();
    if let Some(users) = variable(environment, PATH_VARIABLE).filter(|path| !path.is_empty()) {
        path.extend([":".into(), users]);
    }
    path
}

pub fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").exists()
}

/// The folder from which a source is imported.
pub fn import_root(source: &Path) -> Option<&Path> {
    source.ancestors().nth(usize::from(source.is_file() || is_package(source)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_form_of_import_is_found() {
        let source = "import a, b.c as d  # e, f\nfrom . import g\nfrom ..h import (\n  i,  # j\n  k as \
             l,\n)\nif a: import m; from n import *\nimportant = import_module('o.p')\nimport q, \
             \\\n  r\n";
        assert_eq!(
            PythonModules.imports(source),
            ["a", "b.c", ".g", "..h.i", "..h.k", "m", "n.*", "o.p", "q", "r"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn an_import_is_found_before_any_text(name in "[a-z_]{1,6}(\\.[a-z]{1,6})?", rest in "\\PC*") {
            prop_assert_eq!(&PythonModules.imports(&format!("import {name}\n{rest}"))[0], &name);
        }
    }
}
