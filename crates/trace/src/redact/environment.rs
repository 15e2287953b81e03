//! The environment variables of this process, which a recorded program inherits.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Only those whose names a mask can hold.
static VARIABLES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let is_name = |name: &String| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        Some((
            name.into_string().ok().filter(is_name)?,
            value.as_encoded_bytes().trim_ascii().to_vec(),
        ))
    });
    variables.collect()
});

pub(super) fn value(name: &str) -> Option<&'static [u8]> {
    VARIABLES.get(name).map(Vec::as_slice)
}

/// A variable that holds just this.
pub(super) fn name_of(secret: &[u8]) -> Option<&'static str> {
    VARIABLES.iter().find(|(_, value)| *value == secret).map(|(name, _)| name.as_str())
}
