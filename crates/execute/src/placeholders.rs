//! Refuses a `{field}` that the inputs lack, which the program would get as it is written.

use std::ffi::OsString;
use std::path::Path;

use runsayer_job::{Error, suggest};
use runsayer_record::placeholders;

use crate::inputs::Inputs;

struct Placeholder {
    name: String,
    /// A script has braces of its own, so there only a near miss of a field is a slip.
    is_in_script: bool,
    is_whole_word: bool,
}

pub(super) fn check(words: &[OsString], inputs: &Inputs) -> Result<(), Error> {
    let fields = fields_in(words);
    if inputs.rows().is_none() {
        let takes_file =
            words.iter().flat_map(|word| placeholders(word)).any(|name| name.is_empty());
        let mut words = fields.iter().filter(|field| field.is_whole_word && !field.is_in_script);
        return match words.next().filter(|_| !takes_file) {
            Some(Placeholder { name, .. }) => Err(Error::usage(format!(
                "the command has {{{name}}}, and a folder's files have no fields; the input's \
                 file is {{}}"
            ))),
            None => Ok(()),
        };
    }
    for case in inputs.cases(&|_| true)?.take_while(|_| !fields.is_empty()) {
        let case = case?;
        let known = || case.fields.iter().map(|(name, _)| name.as_str());
        let missing = fields.iter().filter(|field| known().all(|name| name != field.name));
        for Placeholder { name, is_in_script, .. } in missing {
            let advice = match suggest::closest(name, known()) {
                Some(other) => format!("did you mean {{{other}}}?"),
                None if *is_in_script => continue,
                None => format!("its fields are {}", Vec::from_iter(known()).join(", ")),
            };
            return Err(Error::usage(format!(
                "the command has {{{name}}}, and row {} has no such field; {advice}",
                case.name
            )));
        }
    }
    Ok(())
}

fn fields_in(words: &[OsString]) -> Vec<Placeholder> {
    let takes_a_script = |word: &OsString| {
        let name = Path::new(word).file_name().unwrap_or_default();
        ["awk", "gawk", "mawk", "jq", "sed"].iter().any(|known| name == *known)
    };
    let is_a_name = |name: &str| {
        name != "out"
            && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter))
    };
    let mut fields = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let follows_flag = words[..at].last().is_some_and(|flag| flag == "-c" || flag == "-e");
        let (is_in_script, text) =
            (follows_flag || words[..at].iter().any(takes_a_script), word.to_string_lossy());
        // `${name}` is a shell's, and `{{name}}` a template's.
        let is_anothers = |name: &str| {
            text.contains(&format!("${{{name}}}")) || text.contains(&format!("{{{{{name}}}}}"))
        };
        let names = placeholders(word).into_iter().filter_map(|name| String::from_utf8(name).ok());
        fields.extend(names.filter(|name| is_a_name(name) && !is_anothers(name)).map(|name| {
            Placeholder { is_whole_word: text.len() == name.len() + 2, name, is_in_script }
        }));
    }
    fields
}
