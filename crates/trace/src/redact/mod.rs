//! Keeps secrets out of all that is stored: runs, source text, commands and remarks.

mod assignments;
mod credentials;
mod escapes;
mod finder;
mod known;
pub mod mask;
mod names;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use bstr::ByteSlice;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use crate::{Behaviour, Exit, Output, Provenance, Run, Unit, UnitId, Units};
use assignments::TextSyntax;
use credentials::RequestWords;
pub use credentials::{Credentials, FieldPlace};
use finder::{SecretFinder, merged, replace_in};
use known::KnownSecrets;
pub use names::BadName;
use names::{Secrecy, SecretNames};
use values::SiteSecrecy;

/// What counts as a secret in one recording, and the secrets that all of its runs may hold.
#[derive(Debug)]
pub struct Redaction {
    names: SecretNames,
    /// The patterns for text that comparisons ignore.
    scrub: Vec<Regex>,
    /// The environment variables that hold secrets, by value.
    variables: FxHashMap<Vec<u8>, String>,
    state: Mutex<SeenSecrets>,
}

#[derive(Debug, Default)]
struct SeenSecrets {
    /// From the environment, the command and the source.
    secrets: KnownSecrets,
    /// Those of them that are known whatever is traced, so none from the source.
    untraced: KnownSecrets,
    /// A server may keep a cookie, and have it in the trace of a request that does not.
    cookies: KnownSecrets,
    /// From the runs so far. Since their order varies, these mask only what is never compared.
    earlier: KnownSecrets,
    /// As they are to be stored.
    units: BTreeMap<UnitId, Arc<Unit>>,
    /// Each is decided when the site first runs.
    sites: FxHashMap<UnitId, Vec<Option<SiteSecrecy>>>,
}

impl SeenSecrets {
    fn add_untraced(&mut self, secret: &[u8]) {
        self.secrets.add(secret, 0);
        self.untraced.add(secret, 0);
    }
}

impl Redaction {
    /// The `names` are secrets besides the usual ones, and those after a `!` are none. Letter case
    /// is ignored, and `*` stands for any characters.
    pub fn new(names: &[String]) -> Result<Self, BadName> {
        let (scrub, variables, state) = Default::default();
        let redaction = Self { names: SecretNames::new(names)?, scrub, variables, state };
        Ok(redaction.with_environment(std::env::vars_os()))
    }

    /// For a text that belongs to no recording.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Redaction> =
            LazyLock::new(|| Redaction::new(&[]).expect("no name is given"));
        &STANDARD
    }

    /// Adds the secrets among these variables to those of our own environment.
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let SeenSecrets { secrets, untraced, .. } =
            self.state.get_mut().expect("no thread has had it yet");
        for (name, value) in BTreeMap::from_iter(variables) {
            let (name, value) = (name.to_string_lossy(), value.as_encoded_bytes().trim_ascii());
            let is_count = value.len() < 6 && value.iter().all(u8::is_ascii_digit);
            let covers = |secrecy: Secrecy| {
                secrecy.covers(value) && (!is_count || secrecy == Secrecy::Declared)
            };
            let evident = SecretFinder::new(&self.names).evident(value, TextSyntax::Data);
            let is_folder = matches!(&*name, "PWD" | "OLDPWD") && value.starts_with(b"/");
            if !is_folder && self.names.secrecy_of_setting(&name).is_some_and(covers)
                || evident.first() == Some(&(0..value.len()))
            {
                secrets.add(value, 0);
                if mask::variable_value(&name) == Some(value) {
                    self.variables.entry(value.to_vec()).or_insert(name.into_owned());
                }
            }
            evident.into_iter().for_each(|secret| secrets.add(&value[secret], 0));
        }
        untraced.clone_from(secrets);
        self
    }

    /// Adds the secrets in the command that is recorded.
    pub fn with_command(self, words: &[OsString]) -> Self {
        for (word, secrets) in words.iter().zip(self.secrets_in_command(words)) {
            let word = word.as_encoded_bytes();
            secrets.into_iter().for_each(|secret| self.state().add_untraced(&word[secret]));
        }
        self
    }

    /// A secret in text that these patterns scrub must make no difference once it is masked.
    pub fn with_scrub(self, patterns: &[Regex]) -> Self {
        Self { scrub: patterns.to_vec(), ..self }
    }

    /// The user's names that nothing so far had, and that may be misspelt.
    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        self.names.unmet()
    }

    fn state(&self) -> MutexGuard<'_, SeenSecrets> {
        self.state.lock().expect("no thread panics while it redacts")
    }

    pub(crate) fn secrets_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let (finder, mut own) = (SecretFinder::new(&self.names), KnownSecrets::default());
        finder.collect(text, &mut own);
        finder.knowing([&self.state().secrets, &own]).all(text, false, TextSyntax::Data)
    }

    /// For a text that is only shown, such as a note.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let secrets = self.secrets_in(text.as_bytes()).into_iter();
        match mask::replaced(text.as_bytes(), secrets.map(|secret| (secret, mask::PLAIN))) {
            Cow::Borrowed(_) => Cow::Borrowed(text),
            Cow::Owned(masked) => Cow::Owned(masked.to_str_lossy().into_owned()),
        }
    }

    /// For a message that quotes the value of a column or field.
    pub fn field<'t>(&self, name: &str, value: &'t str) -> Cow<'t, str> {
        let hides =
            |secrecy: Secrecy| secrecy >= Secrecy::Usual || secrecy.covers(value.as_bytes());
        match !value.trim().is_empty() && self.names.secrecy(name).is_some_and(hides) {
            true => Cow::Borrowed(mask::PLAIN),
            false => self.text(value),
        }
    }

    /// For a message that quotes what a program wrote when it was given this input. Mask the whole
    /// before taking a part, which may hold half a secret or lack its name.
    pub fn quotable(&self, output: &Output, input: &[u8]) -> Output {
        let (finder, mut own) = (SecretFinder::new(&self.names), KnownSecrets::default());
        finder.collect(input, &mut own);
        let evident = finder.collect_from_stderr(&output.start, &mut own);
        let mut masked = output.clone();
        finder.knowing([&self.state().secrets, &own]).mask_stderr(&mut masked, evident);
        masked
    }

    /// For an input, or a name, that must stay apart from those with other secrets.
    pub fn input<'t>(&self, input: &'t [u8]) -> Cow<'t, [u8]> {
        mask::replaced(input, self.masks(input, self.secrets_in(input)))
    }

    fn secrets_in_command(&self, words: &[OsString]) -> Vec<Vec<Range<usize>>> {
        let options = [OsStr::new("")].into_iter().chain(words.iter().map(OsString::as_os_str));
        let position_of = |program: &str| {
            words.iter().position(|word| {
                let name = word.as_encoded_bytes().rsplit_str("/").next().unwrap_or_default();
                name.starts_with_str(program)
            })
        };
        let is_mysql = position_of("mysql").or(position_of("mariadb")).is_some();
        // A later `-p` is the port of the program that it starts.
        let sshpass_option = position_of("sshpass").map(|at| at + 1);
        let in_word = |(at, (option, word)): (usize, (&OsStr, &OsString))| {
            let (mut option, word) = (option.to_string_lossy(), word.as_encoded_bytes());
            if option == "-p" && sshpass_option == Some(at - 1) {
                option = "--password".into();
            }
            let is_p_password = is_mysql || sshpass_option == Some(at);
            let mut secrets = self.secrets_in(word);
            secrets.extend(assignments::of_option(&option, word, &self.names));
            // The whole rest of the word is the value, with any spaces in it.
            let joined = match word.split_once_str("=") {
                _ if is_p_password && word.starts_with(b"-p") => Some((2, "password".into())),
                Some((name, _)) if !name.contains(&b' ') => {
                    Some((name.len() + 1, name.trim_start_with(|c| c == '-').to_str_lossy()))
                }
                _ => None,
            };
            if let Some((start, name)) = joined.filter(|(_, name)| !name.contains(['/', '?']))
                && let Some(secrecy) = self.names.secrecy_of_setting(&name)
                && secrecy.covers(&word[start..])
            {
                secrets.push(start..word.len());
            }
            merged(secrets)
        };
        options.zip(words).enumerate().map(in_word).collect()
    }

    /// A secret that an environment variable holds is left as that variable's name, so that
    /// [`crate::revealed`] can put it back.
    pub fn command(&self, words: &[OsString]) -> Vec<OsString> {
        let masked = |(word, secrets): (&OsString, Vec<Range<usize>>)| {
            let bytes = word.as_encoded_bytes();
            let masks = secrets.into_iter().map(|secret| {
                let variable = mask::variable_with(&bytes[secret.clone()]);
                (secret, variable.map_or(mask::PLAIN.to_owned(), mask::of_variable))
            });
            match mask::replaced(bytes, masks) {
                Cow::Borrowed(_) => word.clone(),
                Cow::Owned(masked) => masked.to_str_lossy().into_owned().into(),
            }
        };
        words.iter().zip(self.secrets_in_command(words)).map(masked).collect()
    }

    /// Gives the unit as it is to be stored. Call it before [`Self::run`] for a run that needs it.
    pub fn unit(&self, unit: Arc<Unit>) -> Arc<Unit> {
        let (finder, state) = (SecretFinder::new(&self.names), &mut *self.state());
        let source = unit.source.as_bytes();
        for secret in finder.evident(source, TextSyntax::Code) {
            let secret = &source[secret];
            // A constant may also hold a message, or a name as in `AUTHORIZATION =
            // "Authorization"`.
            let is_word = secret.len() >= 6 && !secret.contains(&b' ');
            if Secrecy::IfMixed.covers(secret)
                || is_word && self.names.secrecy(&secret.to_str_lossy()).is_none()
            {
                state.secrets.add(secret, 0);
            }
        }
        let finder = finder.knowing([&state.secrets, &state.earlier]);
        let unit = starred(&unit, |text| finder.literals(text)).map_or(unit, Arc::new);
        state.units.insert(unit.id, Arc::clone(&unit));
        unit
    }

    /// Gives the units in whose source the run has shown a literal to be a secret, to be stored
    /// anew.
    pub fn run(&self, run: &mut Run, units: &Units) -> Vec<Arc<Unit>> {
        self.run_knowing(run, units, KnownSecrets::default(), &RequestWords::default())
    }

    /// For a run that was made of some of a row's fields. Any of them may show a secret.
    pub fn run_of_row(&self, run: &mut Run, fields: &[(String, String)]) {
        let (finder, mut own) = (SecretFinder::new(&self.names), KnownSecrets::default());
        for (name, value) in fields {
            let (secrecy, value) = (self.names.secrecy(name), value.as_bytes());
            if secrecy.is_some_and(|secrecy| secrecy.covers(value)) {
                own.add(value, 0);
            }
            match value.first() {
                // The items of a list, or the value in an object, are known by the field's name.
                Some(b'[' | b'{') if secrecy.is_some() => {
                    finder.collect(&[b"\"", name.as_bytes(), b"\":", value].concat(), &mut own);
                }
                _ => finder.collect(value, &mut own),
            }
        }
        self.run_knowing(run, &Units::default(), own, &RequestWords::default());
    }

    fn run_knowing(
        &self,
        run: &mut Run,
        units: &Units,
        mut own: KnownSecrets,
        request: &RequestWords,
    ) -> Vec<Arc<Unit>> {
        let state = &mut *self.state();
        let sites = run.trace.summaries.iter().map(|summary| {
            let (unit, index) = (units.unit(summary.site.unit), summary.site.index as usize);
            let known = state.sites.entry(unit.id).or_insert_with(|| vec![None; unit.sites.len()]);
            *known[index]
                .get_or_insert_with(|| SiteSecrecy::of(&unit.sites[index], unit, &self.names))
        });
        let sites: Vec<_> = sites.collect();

        let finder = SecretFinder::new(&self.names);
        let Run { name, input, behaviour, stderr, trace, provenance, aliases, .. } = run;
        let is_test = matches!(behaviour.exit, Exit::Test(_));
        let Behaviour { stdout, file, result, .. } = behaviour;
        let outputs = Vec::from_iter([stdout].into_iter().chain(file).chain(result));
        values::collect(trace, &sites, finder, &mut own);
        finder.collect(input, &mut own);
        outputs.iter().for_each(|output| finder.collect(&output.start, &mut own));
        let in_stderr = finder.collect_from_stderr(&stderr.start, &mut own);

        let in_trace = finder.knowing([&state.secrets, &own, &state.cookies, &request.cookies]);
        values::hide(trace, &sites, in_trace, units);
        let finder = finder.knowing([&state.secrets, &own]);
        let hide_from = |text: &mut String, start: usize| {
            if start < text.len() {
                let mut secrets = finder.all(text.as_bytes(), false, TextSyntax::Data);
                secrets.retain(|secret| secret.start >= start);
                let masked = mask::replaced(text.as_bytes(), self.masks(text.as_bytes(), secrets));
                *text = masked.to_str_lossy().into_owned();
            }
        };
        let parameters = |text: &str| text.find(['[', '(']).unwrap_or(text.len());
        // A display name may have a parameter's value anywhere.
        for text in aliases.iter_mut().flat_map(|alias| [&mut alias.class, &mut alias.name]) {
            let start = parameters(text);
            hide_from(text, if name.contains(&text[..start]) { start } else { 0 });
        }
        let original =
            if let Provenance::Repeated(_, original) = provenance { Some(original) } else { None };
        for text in original.into_iter().chain([name]).filter(|_| is_test) {
            hide_from(text, parameters(text) + 1);
        }
        let secrets_in = |text: &[u8], is_cut: bool| {
            let mut secrets = finder.all_with(&own, text, is_cut);
            secrets.retain(|secret| !request.public.contains(&text[secret.clone()]));
            secrets
        };
        let masks = self.masks(input, secrets_in(input, false));
        if let Cow::Owned(masked) = mask::replaced(input, masks) {
            *input = masked;
        }
        for output in outputs {
            let secrets = secrets_in(&output.start, output.is_cut());
            replace_in(output, self.masks_in_output(&output.start, secrets));
        }

        let new = state.earlier.extend(own);
        let finder = SecretFinder::new(&self.names).knowing([&state.secrets, &state.earlier]);
        finder.mask_stderr(stderr, in_stderr);
        // A literal has escapes for these, and the rest as it is.
        let is_escaped = |byte: &u8| byte.is_ascii_control() || b"\\\"'".contains(byte);
        let pieces = new.iter().map(|secret| secret.split(is_escaped));
        let pieces =
            Vec::from_iter(pieces.filter_map(|pieces| pieces.max_by_key(|piece| piece.len())));
        let has_new =
            |unit: &Unit| pieces.iter().any(|piece| unit.source.as_bytes().contains_str(piece));
        let changed = state.units.values_mut().filter(|unit| has_new(unit)).filter_map(|unit| {
            *unit = Arc::new(starred(unit, |text| finder.literals(text))?);
            Some(Arc::clone(unit))
        });
        changed.collect()
    }

    fn masks(&self, text: &[u8], secrets: Vec<Range<usize>>) -> Vec<(Range<usize>, String)> {
        let mask = |range: Range<usize>| {
            let secret = &text[range.clone()];
            let is_json_number = secret.iter().all(u8::is_ascii_digit)
                && text[..range.start].trim_ascii_end().ends_with(b"\":")
                && matches!(text.get(range.end), Some(b',' | b'}' | b'\n'));
            match self.variables.get(secret) {
                Some(name) if !is_json_number => (range, mask::of_variable(name)),
                _ => (range, mask::tagged(secret, is_json_number)),
            }
        };
        secrets.into_iter().map(mask).collect()
    }

    fn masks_in_output(
        &self,
        text: &[u8],
        mut secrets: Vec<Range<usize>>,
    ) -> Vec<(Range<usize>, String)> {
        if secrets.is_empty() {
            return Vec::new();
        }
        let hits = self.scrub.iter().flat_map(|pattern| pattern.find_iter(text));
        let (ignored, mut masks) = (merged(hits.map(|hit| hit.range()).collect()), Vec::new());
        secrets.retain(|secret| {
            let around = ignored.get(ignored.partition_point(|range| range.end < secret.end));
            let around = around.filter(|range| range.start <= secret.start);
            masks.extend(around.map(|range| (range.clone(), mask::SCRUBBED.to_owned())));
            around.is_none()
        });
        masks.extend(self.masks(text, secrets));
        masks.sort_by_key(|(range, _)| range.start);
        masks
    }
}

/// With a `*` for each character of a secret, so that lines and columns stay. None without any.
fn starred(unit: &Unit, secrets_in: impl Fn(&[u8]) -> Vec<Range<usize>>) -> Option<Unit> {
    let star = |text: &str| {
        let stars = |secret: Range<usize>| {
            let characters = text.as_bytes()[secret.clone()].chars();
            (secret, String::from_iter(characters.map(|c| if c == '\n' { c } else { '*' })))
        };
        let secrets = secrets_in(text.as_bytes()).into_iter();
        mask::replaced(text.as_bytes(), secrets.map(stars)).to_str_lossy().into_owned()
    };
    let source = star(&unit.source);
    // Compiled code may come without its source.
    if source == unit.source && !source.is_empty() {
        return None;
    }
    let mut starred = Unit { source, ..unit.clone() };
    starred.sites.iter_mut().for_each(|site| site.text = star(&site.text));
    (starred != *unit).then_some(starred)
}
