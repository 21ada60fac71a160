//! The input files, and errors shown at their places in them.

use std::fmt;
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cranelift_entity::PrimaryMap;

use crate::{Diagnostic, Loc, Result, entity};

entity!(FileId, "file");

/// How many bytes of a long line are shown on each side of an error.
const CONTEXT_BYTES: usize = 56;

/// Files laid end to end, so that one [`Loc`] names a byte in any of them.
#[derive(Clone, Default)]
pub struct Sources {
    files: PrimaryMap<FileId, File>,
}

#[derive(Clone)]
struct File {
    name: String,
    start: Loc,
    text: Vec<u8>,
    /// The offsets of the newlines, found when a position is first asked for.
    newlines: OnceLock<Vec<usize>>,
}

/// Prints as `file:line:column`. Lines and columns count from one, and a column counts bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for SourcePosition<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Sources {
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a file of IR text. Only its names and keywords need be ASCII.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> Result<FileId> {
        let (name, mut text) = (name.into(), text.into());
        let refuse = |why| Err(Diagnostic::new(Loc::UNKNOWN, format!("{name} {why}")));
        if text.starts_with(b"BC\xC0\xDE") || text.starts_with(b"\xDE\xC0\x17\x0B") {
            return refuse("is LLVM bitcode; turn it into text with llvm-dis");
        }
        if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
            return refuse("is UTF-16; save it as UTF-8");
        }
        if text.starts_with("\u{FEFF}".as_bytes()) {
            text.drain(.."\u{FEFF}".len());
        }

        // The end of a file has a place of its own.
        let start = self.files.last().map_or(0, |(_, last)| last.start.0 as usize + last.text.len() + 1);
        if start + text.len() >= Loc::UNKNOWN.0 as usize {
            return refuse("is too large: the input is limited to 4 GiB");
        }
        Ok(self.files.push(File { name, start: Loc(start as u32), text, newlines: OnceLock::new() }))
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    pub fn text(&self, file: FileId) -> &[u8] {
        &self.files[file].text
    }

    /// The place of the file's first byte.
    pub fn start(&self, file: FileId) -> Loc {
        self.files[file].start
    }

    /// `None` for [`Loc::UNKNOWN`].
    pub fn position(&self, loc: Loc) -> Option<SourcePosition<'_>> {
        self.locate(loc).map(|(file, offset)| file.position(offset))
    }

    /// `file:line:col: error: message`, and then the line with a mark under the place. No newline ends it.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let Some((file, offset)) = self.locate(diagnostic.loc) else { return format!("error: {}", diagnostic.message) };
        let position = file.position(offset);
        let (line, mark) = file.excerpt(offset, position.column - 1);
        let snippet =
            Snippet::source(line).line_start(position.line).annotation(AnnotationKind::Primary.span(mark..mark));
        let place = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        format!("{position}: error: {}\n{place}", diagnostic.message)
    }

    fn locate(&self, loc: Loc) -> Option<(&File, usize)> {
        let file = self.files.values().rfind(|file| file.start <= loc)?;
        Some((file, (loc.0 - file.start.0) as usize)).filter(|&(_, offset)| offset <= file.text.len())
    }
}

impl File {
    fn position(&self, offset: usize) -> SourcePosition<'_> {
        let newlines = self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', &self.text).collect());
        let before = &newlines[..newlines.partition_point(|&newline| newline < offset)];
        let line_start = before.last().map_or(0, |newline| newline + 1);
        SourcePosition { file: &self.name, line: before.len() + 1, column: offset - line_start + 1 }
    }

    /// The part of a line around `offset`, which is `indent` bytes into it, and where that place is in the result.
    fn excerpt(&self, offset: usize, indent: usize) -> (String, usize) {
        let ellipsis = |length| if length > CONTEXT_BYTES { "..." } else { "" };
        let rest = &self.text[offset..];
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let before = String::from_utf8_lossy(&self.text[offset - indent.min(CONTEXT_BYTES)..offset]);
        let after = String::from_utf8_lossy(&rest[..length.min(CONTEXT_BYTES)]);
        (format!("{}{before}{after}{}", ellipsis(indent), ellipsis(length)), ellipsis(indent).len() + before.len())
    }
}
