//! What cargo knows of a module's crate: how its tests are named, and what it depends on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ir::FunctionBody;

/// What cargo knows of a module's crate. For C and C++, it is the default.
#[derive(Default, Serialize, Deserialize)]
pub struct RustCrate {
    pub name: String,
    /// Two packages may have test programs of one name.
    pub package: Option<String>,
    /// Those that it depends on directly, and that are not the user's.
    pub dependencies: Vec<CrateDependency>,
    /// It is a test program with `harness = false`.
    pub is_one_test: bool,
    pub name_clash: Option<NameClash>,
}

#[derive(Serialize, Deserialize)]
pub struct CrateDependency {
    /// Of the crate, as symbols have it.
    pub name: String,
    pub package: String,
}

/// Another test program of the same package and name.
#[derive(Serialize, Deserialize)]
pub struct NameClash {
    /// What sets a test apart from one of the same name in that program.
    pub prefix: String,
    /// The functions of its tests, and whether each is outside any module.
    pub tests: BTreeSet<(String, bool)>,
}

impl RustCrate {
    /// The run of a test program as a whole.
    pub(super) fn program_name(&self, program: &str) -> String {
        let package = self.package.as_ref().filter(|name| name.replace('-', "_") != program);
        package.map_or(program.to_owned(), |package| format!("{package}::{program}"))
    }

    /// `test` is as the harness names it.
    pub(super) fn run_name(&self, program: &str, test: &str) -> String {
        // A macro may make a module of a test's function, with a test for each case.
        let has_clash = |name_clash: &&NameClash| {
            let mut parts = test.split("::").map(|part| part.trim_start_matches("r#")).enumerate();
            parts.any(|(depth, part)| name_clash.tests.contains(&(part.to_owned(), depth == 0)))
        };
        let prefix = self.name_clash.as_ref().filter(has_clash).map(|clash| clash.prefix.clone());
        format!("{}::{test}", prefix.unwrap_or_else(|| self.program_name(program)))
    }

    /// The dependencies that a function calls, by the names that `--source` takes.
    pub(super) fn called_by(&self, body: &FunctionBody) -> Vec<String> {
        if self.dependencies.is_empty() {
            return Vec::new();
        }
        let callees: BTreeSet<_> = body.instructions.iter().map(|call| call.callee()).collect();
        let called: BTreeSet<_> =
            callees.into_iter().filter_map(|symbol| self.owner_of(symbol)).collect();
        called.into_iter().collect()
    }

    fn owner_of(&self, symbol: &str) -> Option<String> {
        let path = format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?);
        let owner = path.trim_start_matches(['<', '&']).split_once("::")?.0;
        let exact = self.dependencies.iter().find(|dependency| dependency.name == owner);
        // Many a crate only exports another's code, as clap does clap_builder's.
        let is_part = |dependency: &CrateDependency| {
            owner != self.name
                && owner.strip_prefix(&dependency.name).is_some_and(|rest| rest.starts_with('_'))
        };
        let part = || self.dependencies.iter().any(is_part).then(|| owner.to_owned());
        exact.map(|dependency| dependency.package.clone()).or_else(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_put_down_to_the_package_that_has_its_code() {
        let dependencies = [("md5", "md-5"), ("clap", "clap")]
            .map(|(name, package)| CrateDependency { name: name.into(), package: package.into() });
        let rust = RustCrate { dependencies: dependencies.into(), ..RustCrate::default() };
        let owners = [
            ("_ZN3md56digest17h0123456789abcdefE", Some("md-5")),
            ("_RNvCs1234_3md56digest", Some("md-5")),
            ("_ZN34_$LT$md5..Md5$u20$as$u20$a..Te$GT$3new17h0123456789abcdefE", Some("md-5")),
            ("_ZN12clap_builder5parse17h0123456789abcdefE", Some("clap_builder")),
            ("_ZN4core3fmt5write17h0123456789abcdefE", None),
            ("malloc", None),
        ];
        for (symbol, owner) in owners {
            assert_eq!(rust.owner_of(symbol).as_deref(), owner, "{symbol}");
        }
    }
}
