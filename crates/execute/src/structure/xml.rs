//! Reads XML.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::node::{Form, Node};

/// Trees are walked by recursion.
const DEEPEST: usize = 100;
pub(super) const TEXT: &str = "/text()";

/// None unless it is one well-formed element, with only the predefined entities.
pub(super) fn read(text: &str) -> Option<Node> {
    if !text.trim_start().starts_with('<') {
        return None;
    }
    let (mut reader, mut open) = (Reader::from_str(text), vec![Node::new(Form::Xml, "")]);
    reader.config_mut().expand_empty_elements = true;
    let other = |kind: &str, content: &[u8]| {
        Node::value(String::from_utf8_lossy(content)).named(format!("/{kind}()"))
    };
    loop {
        let child = match reader.read_event().ok()? {
            Event::Start(tag) if open.len() <= DEEPEST => {
                open.push(element(&tag)?);
                continue;
            }
            Event::End(_) => {
                let is_kept = open.iter().any(keeps_space);
                let element = open.pop()?;
                if is_kept { element } else { without_indentation(element) }
            }
            Event::Text(text) => Node::value(text.decode().ok()?).named(TEXT),
            Event::CData(text) => Node::value(text.decode().ok()?).named(TEXT),
            Event::GeneralRef(name) => {
                Node::value(unescape(&format!("&{};", name.decode().ok()?)).ok()?).named(TEXT)
            }
            Event::Comment(text) => other("comment", &text),
            Event::PI(text) => other("processing-instruction", &text),
            Event::DocType(text) => other("doctype", &text),
            Event::Decl(declaration) => match declaration.encoding() {
                Some(Ok(name)) if !name.eq_ignore_ascii_case(b"utf-8") => other("encoding", &name),
                _ => continue,
            },
            Event::Start(_) | Event::Empty(_) => return None,
            Event::Eof => break,
        };
        let siblings = &mut open.last_mut()?.items;
        match siblings.last_mut().filter(|last| last.name == TEXT && child.name == TEXT) {
            Some(last) => last.text += &child.text,
            None => siblings.push(child),
        }
    }
    let mut document = open.pop().filter(|_| open.is_empty())?;
    document.items.retain(|item| !is_space(item));
    let roots = document.items.iter().filter(|item| item.form == Form::Element).count();
    (roots == 1 && document.items.iter().all(|item| item.name != TEXT)).then_some(document)
}

fn element(tag: &BytesStart) -> Option<Node> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.ok()?;
        let value = unescape(str::from_utf8(&attribute.value).ok()?).ok()?;
        attributes
            .push(Node::value(value).named(format!("/@{}", str::from_utf8(attribute.key.0).ok()?)));
    }
    let name = format!("/{}", str::from_utf8(tag.name().0).ok()?);
    Some(Node::new(Form::Element, "").named(name).with_fields(attributes))
}

fn keeps_space(element: &Node) -> bool {
    element.name == "/pre"
        || element
            .fields
            .iter()
            .any(|field| field.name == "/@xml:space" && field.text == "preserve")
}

fn is_space(node: &Node) -> bool {
    node.name == TEXT && node.text.trim_ascii().is_empty()
}

/// Space counts beside text, by itself, and within a line as in `<b>a</b> <i>b</i>`.
fn without_indentation(mut element: Node) -> Node {
    let has_text = element.items.iter().any(|item| item.name == TEXT && !is_space(item));
    if !has_text && element.items.len() > 1 {
        element.items.retain(|item| !(is_space(item) && item.text.contains('\n')));
    }
    element
}
