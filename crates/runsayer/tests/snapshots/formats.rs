//! JSON, XML, HTML and oracle files in forms that read well in a transcript.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

const WIDTH: usize = 100;

/// Breaks a line of JSON into several. It adds only line breaks and indentation, so the order of
/// keys and the spelling of numbers and strings stay as they were printed.
pub fn wrap_json(json: &str, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let cuts = cuts(json);
    if fits(json, indent) || cuts.is_empty() {
        return format!("{margin}{json}\n");
    }
    let mut text = format!("{margin}{}\n", &json[..cuts[0]]);
    let mut lines: Vec<String> = Vec::new();
    for member in cuts.windows(2).map(|ends| &json[ends[0]..ends[1]]) {
        match lines.last_mut() {
            Some(line) if fits(&format!("{line}{member}"), indent + 2) => *line += member,
            _ => lines.push(member.to_owned()),
        }
    }
    text.extend(lines.iter().map(|line| wrap_json(line, indent + 2)));
    text + &format!("{margin}{}\n", &json[cuts[cuts.len() - 1]..])
}

fn fits(line: &str, indent: usize) -> bool {
    indent + line.chars().count() <= WIDTH
}

/// Where each member of the outermost array or object starts, and where the last one ends.
fn cuts(json: &str) -> Vec<usize> {
    let (mut cuts, mut depth, mut in_string) = (Vec::new(), 0, false);
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' => {
                depth += 1;
                cuts.extend((depth == 1).then_some(at + 1));
            }
            b']' | b'}' => {
                cuts.extend((depth == 1).then_some(at));
                depth -= 1;
            }
            b',' if depth == 1 => cuts.push(at + 1),
            _ => {}
        }
    }
    cuts
}

/// The elements, their sorted attributes and their text, however the writer laid them out.
pub fn outline_xml(xml: &str) -> String {
    let (mut reader, mut outline, mut text) = (Reader::from_str(xml), String::new(), String::new());
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) => {
                outline += &format!("{}{}\n", "  ".repeat(depth), element_line(&element));
                depth += 1;
                text.clear();
            }
            Event::Text(part) => text += &part.decode().unwrap(),
            Event::CData(part) => text += &part.decode().unwrap(),
            Event::GeneralRef(name) => {
                text += &unescape(&format!("&{};", name.decode().unwrap())).unwrap();
            }
            Event::End(_) => {
                let margin = "  ".repeat(depth);
                outline.extend(text.trim_end().lines().map(|line| format!("{margin}| {line}\n")));
                depth -= 1;
                text.clear();
            }
            Event::Eof => return outline,
            _ => {}
        }
    }
}

fn element_line(element: &BytesStart) -> String {
    let attributes = element.attributes().map(|attribute| {
        let attribute = attribute.unwrap();
        let name = String::from_utf8_lossy(attribute.key.as_ref());
        format!(" {name}={:?}", attribute.unescape_value().unwrap())
    });
    let mut attributes: Vec<_> = attributes.collect();
    attributes.sort();
    format!("{}{}", String::from_utf8_lossy(element.name().as_ref()), attributes.concat())
}

/// The JSON that a page's script shows.
pub fn page_data(html: &str) -> &str {
    let (_, rest) = html.split_once(r#"id="data">"#).expect("a page has data");
    rest.split_once("</script>").expect("the data ends").0
}

/// An oracle file with only the first few tables of each kind. Its second line has a hash of all.
pub fn abridge_oracle(toml: &str) -> String {
    let (mut text, mut counts) = (String::new(), HashMap::<&str, usize>::new());
    for table in toml.split_inclusive("\n\n") {
        let header = table.lines().next().unwrap_or_default();
        let kind = header.find("facts.").map_or(header, |at| &header[..at]);
        match *counts.entry(kind).and_modify(|count| *count += 1).or_insert(1) {
            ..=3 => text += table,
            4 => text += "# … and more such tables\n\n",
            _ => {}
        }
    }
    text
}
