//! Parses Tiled's XML format.

use std::error::Error;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::element::{Element, ParseLimits};
use crate::format::{Diagnostic, SourcePosition};
use crate::i18n::numbers::truncate_text;

type ParseResult<T> = Result<T, Box<dyn Error>>;

pub fn parse_xml(text: &str, tag: &'static str) -> Result<Element, Diagnostic> {
    let mut parser =
        Parser { reader: Reader::from_str(text), parse_limits: ParseLimits::default() };
    parser.reader.expand_empty_elements(true);
    parser.parse_root(tag).map_err(|cause| {
        let cause = truncate_text(&cause.to_string());
        let consumed_text = &text[..text.floor_char_boundary(parser.reader.buffer_position())];
        Diagnostic::new(format!("cannot read this as a Tiled {tag}: {cause}"))
            .with_position(SourcePosition::from_prefix(consumed_text))
    })
}

struct Parser<'a> {
    reader: Reader<&'a [u8]>,
    parse_limits: ParseLimits,
}

impl<'a> Parser<'a> {
    fn parse_root(&mut self, tag: &'static str) -> ParseResult<Element> {
        loop {
            if let Event::Start(start) = self.next_event()? {
                if start.name().as_ref() != tag.as_bytes() {
                    return Err(format!("it does not begin with <{tag}>").into());
                }
                let mut root = Element::new(tag);
                return self.parse_contents(&mut root, &start, 0).map(|()| root);
            }
        }
    }

    /// Reads the attributes of `start`, and the contents up to its end tag, into `element`.
    fn parse_contents(
        &mut self,
        element: &mut Element,
        start: &BytesStart,
        depth: usize,
    ) -> ParseResult<()> {
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            if let Some(key) = Element::find_attribute_key(str::from_utf8(attribute.key.as_ref())?)
            {
                element.set_attribute(key, &attribute.decode_and_unescape_value(&self.reader)?)?;
            }
        }
        let has_tile_data = matches!(element.tag, "layer" | "chunk");
        loop {
            match self.next_event()? {
                Event::Start(child_start) => self.parse_child(element, &child_start, depth + 1)?,
                Event::Text(text) if has_tile_data => element.data += text.unescape()?.trim(),
                Event::CData(text) if has_tile_data => element.data += str::from_utf8(&text)?,
                Event::End(_) => return Ok(()),
                _ => {}
            }
        }
    }

    fn parse_child(
        &mut self,
        parent: &mut Element,
        start: &BytesStart,
        depth: usize,
    ) -> ParseResult<()> {
        let name = start.name();
        let name = str::from_utf8(name.as_ref())?;
        if let Some(tag) = parent.find_child_tag(name) {
            self.parse_limits.count_element(tag, depth)?;
            let mut child = Element::new(tag);
            self.parse_contents(&mut child, start, depth)?;
            parent.children.push(child);
            return Ok(());
        }
        match (parent.tag, name) {
            // As in JSON, the data is stored in the layer element.
            ("layer", "data") => {
                self.parse_limits.count_element(name, depth)?;
                return self.parse_contents(parent, start, depth);
            }
            // The oldest encoding: an element for each cell.
            ("layer" | "chunk", "tile") => {
                let gid = start.try_get_attribute("gid")?;
                parent.data += gid.as_ref().map_or(Ok("0"), |gid| str::from_utf8(&gid.value))?;
                parent.data.push(',');
            }
            _ => {}
        }
        self.skip_element(depth)
    }

    /// Skips the rest of an unused element.
    fn skip_element(&mut self, depth: usize) -> ParseResult<()> {
        const MAX_DEPTH: usize = 256;
        let mut open_count = 1;
        while open_count > 0 {
            match self.next_event()? {
                Event::Start(_) => open_count += 1,
                Event::End(_) => open_count -= 1,
                _ => {}
            }
            if depth + open_count > MAX_DEPTH {
                return Err(format!("it nests deeper than the limit of {MAX_DEPTH}").into());
            }
        }
        Ok(())
    }

    fn next_event(&mut self) -> ParseResult<Event<'a>> {
        match self.reader.read_event()? {
            Event::Eof => Err("it ends too soon".into()),
            event => Ok(event),
        }
    }
}
