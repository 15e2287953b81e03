//! Rows that are JSON objects, one on each line.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::{fmt, iter};

use runsayer_files::text;
use runsayer_job::Error;
use runsayer_record::Case;
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::too_large;

/// The lines that are not blank, with their numbers.
pub(super) fn lines(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(u64, String), Error>> + Send, Error> {
    let mut reader = BufReader::new(text::open(path)?);
    let mut number = 0;
    Ok(iter::from_fn(move || {
        loop {
            number += 1;
            let mut line = Vec::new();
            match reader.by_ref().take(Case::LIMIT as u64 + 1).read_until(b'\n', &mut line) {
                Err(cause) => return Some(Err(Error::reading(path)(cause))),
                Ok(0) => return None,
                Ok(length) if length > Case::LIMIT => {
                    return Some(Err(Error::at_line(path, number, too_large(Case::LIMIT))));
                }
                Ok(_) => {}
            }
            match str::from_utf8(&line).map(str::trim) {
                Ok("") => {}
                Ok(line) => return Some(Ok((number, line.to_owned()))),
                Err(_) => return Some(Err(Error::at_line(path, number, text::NOT_UTF8))),
            }
        }
    }))
}

/// Refuses a field that is given twice, and an id that is null. Bad JSON is left to `fields_of`.
pub(super) fn check(object: &str, id: Option<&str>) -> Result<(), String> {
    struct FirstProblem<'i>(Option<&'i str>);

    impl<'de> Visitor<'de> for FirstProblem<'_> {
        type Value = Option<String>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
            let (mut names, mut problem) = (HashSet::new(), None);
            while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
                if self.0 == Some(&name) && value.get() == "null" {
                    problem = Some(format!("the field {name:?} is null; give the row an id"));
                }
                if let Some(name) = names.replace(name) {
                    problem = Some(format!("two fields are named {name:?}; rename one"));
                }
            }
            Ok(problem)
        }
    }

    let checked = serde_json::Deserializer::from_str(object).deserialize_map(FirstProblem(id));
    checked.ok().flatten().map_or(Ok(()), Err)
}

/// Each field's name and text: a string's characters, and anything else as it was written.
pub fn fields_of(object: &[u8]) -> Result<Vec<(String, String)>, String> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(object).map_err(|error| {
        if object.starts_with(b"[") {
            return "this is an array, and each line must be an object; \
                    `jq -c '.[]'` turns an array of objects into such lines"
                .to_owned();
        }
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        let text = String::from_utf8_lossy(object);
        if cause.starts_with("expected value")
            && (text.contains("NaN") || text.contains("Infinity"))
        {
            return format!("{cause}; JSON has no NaN or Infinity, so write those as strings");
        }
        format!("{cause}; each line must be one whole JSON object")
    })?;
    let text = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.to_string());
    Ok(fields.into_iter().map(|(name, raw)| (name, text(raw))).collect())
}
