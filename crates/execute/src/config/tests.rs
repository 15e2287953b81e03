//! Reading `runsayer.toml`.

use proptest::prelude::*;

use super::*;

fn read(source: &str) -> Result<ProjectConfig, String> {
    parse(Path::new(FILE), source).map_err(|error| error.to_string())
}

#[test]
fn a_list_may_be_one_string_and_a_number_may_be_whole() {
    let short =
        read("command = \"python3 'my tool.py' {}\"\nsources = 'src'\ntimeout = 5").unwrap();
    let long = "command = ['python3', 'my tool.py', '{}']\nsources = ['src']\ntimeout = 5.0";
    assert_eq!(Ok(&short), read(long).as_ref());
    assert_eq!((short.options.command.len(), short.options.timeout), (3, Some(5.0)));
}

#[test]
fn a_fault_names_its_line() {
    for (source, wanted) in [
        ("jobs = 2\nsource = 'src'", "line 2: unknown key `source`; did you mean `sources`?"),
        ("no-fork = true", "did you mean `fork`?"),
        ("\n[record]\njobs = 2", "line 2: unknown key `record`; the keys, which stand in no"),
        ("\njobs = 'many'", "line 2: invalid type"),
        ("\n\nsources = [1]", "line 3: expected a string or an array of strings"),
        ("outcomes = 'some'", "line 1: outcomes cannot be \"some\""),
        ("command = \"a 'b\"", "line 1: missing closing quote"),
        ("command = 'a'\ncall = 'm:f'", "line 2: `call` stands in place"),
        ("\nignore = ['a', '(']", "line 2: cannot ignore \"(\""),
        ("facts = 'stdin:a'", "line 1: cannot use the fact"),
        ("jobs = 1\njobs = 2", "line 2: duplicate key"),
    ] {
        let error = read(source).unwrap_err();
        assert!(error.contains(wanted), "{source:?} gave {error}");
    }
}

proptest! {
    #[test]
    fn no_key_is_ignored_in_silence(
        key in prop::sample::select(&KEYS[..]),
        value in "true|3|0\\.5|'all'|\\['a'\\]|[ -~]{0,6}",
    ) {
        prop_assume!(!["[]", "''", "\"\""].contains(&value.trim()));
        prop_assert_ne!(read(&format!("{key} = {value}")), Ok(ProjectConfig::default()));
    }
}
