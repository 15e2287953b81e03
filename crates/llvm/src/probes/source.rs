//! A source file, for the little that debug information does not tell.

pub struct SourceLines {
    lines: Vec<String>,
    /// The Rust modules that are compiled only for tests.
    pub test_modules: Vec<String>,
}

impl SourceLines {
    pub fn new(bytes: &[u8]) -> Self {
        let lines: Vec<_> = String::from_utf8_lossy(bytes).lines().map(without_comment).collect();
        let module = |at: usize| {
            let after = lines[at].strip_prefix("#[cfg(test)]")?;
            let following = [after].into_iter().chain(lines[at + 1..].iter().map(String::as_str));
            let item = following
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with("#["))?;
            Some(item.split_once("mod ")?.1.split([' ', ';', '{']).next()?.to_owned())
        };
        Self { test_modules: (0..lines.len()).filter_map(module).collect(), lines }
    }

    /// Counted from 1, without its indentation or a comment at its end.
    pub fn line(&self, number: u32) -> &str {
        self.lines.get((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    /// The line's code, whatever its spacing.
    pub fn tokens(&self, number: u32) -> String {
        self.line(number).split_whitespace().collect()
    }

    pub fn has_word(&self, number: u32, wanted: &str) -> bool {
        self.line(number)
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == wanted)
    }
}

fn without_comment(line: &str) -> String {
    let is_unquoted = |&at: &usize| line[..at].matches('"').count().is_multiple_of(2);
    let is_final = |&at: &usize| {
        line[at..].find("*/").is_none_or(|end| line[at + end + 2..].trim().is_empty())
    };
    let block = line.match_indices("/*").map(|(at, _)| at).filter(is_final);
    let start = line.match_indices("//").map(|(at, _)| at).chain(block).filter(is_unquoted).min();
    line[..start.unwrap_or(line.len())].trim().to_owned()
}
