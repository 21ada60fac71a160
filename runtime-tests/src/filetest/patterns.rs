//! Matches `CHECK` lines against a compiler's output, in the manner of LLVM's FileCheck.
//!
//! Each pattern matches within one line, and the next one searches from the line after. White space matters only in
//! that it separates words.

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

#[derive(Debug)]
pub struct Pattern {
    kind: Kind,
    regex: Regex,
    /// The directive and its place, for errors.
    description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Some later line.
    Later,
    Next,
    /// No line between the matches of its neighbours.
    Not,
    /// Cuts the output into sections, which confine the other patterns.
    Label,
    /// Exactly this many lines between the matches of its neighbours.
    Count(usize),
}

impl Pattern {
    /// `suffix` is what follows `CHECK` in the directive's name.
    pub fn parse(suffix: &str, text: &str, line: usize) -> Result<Self> {
        let kind = match (suffix, suffix.strip_prefix("-COUNT-")) {
            (_, Some(count)) => Kind::Count(count.parse()?),
            ("", _) => Kind::Later,
            ("-NEXT", _) => Kind::Next,
            ("-NOT", _) => Kind::Not,
            ("-LABEL", _) => Kind::Label,
            _ => bail!("unknown directive CHECK{suffix}"),
        };
        let text = squeeze(text);
        ensure!(!text.is_empty(), "an empty pattern matches anything");
        Ok(Self { kind, regex: to_regex(&text)?, description: format!("line {line}: CHECK{suffix}: {text}") })
    }

    fn find(&self, lines: &[String]) -> Result<usize> {
        let searched = if self.kind == Kind::Next { &lines[..lines.len().min(1)] } else { lines };
        searched.iter().position(|line| self.regex.is_match(line)).with_context(|| self.failure("no match", lines))
    }

    /// How many lines must match, for the kinds that count lines instead of finding one.
    fn count(&self) -> Option<usize> {
        match self.kind {
            Kind::Not => Some(0),
            Kind::Count(count) => Some(count),
            Kind::Later | Kind::Next | Kind::Label => None,
        }
    }

    fn failure(&self, problem: &str, lines: &[String]) -> String {
        format!("{}\n{problem} in:\n{}", self.description, lines[..lines.len().min(60)].join("\n"))
    }
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text is literal outside `{{` and `}}`.
fn to_regex(mut text: &str) -> Result<Regex> {
    let mut regex = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let mut end = rest.find("}}").context("`{{` has no `}}`")?;
        while rest[end + 2..].starts_with('}') {
            end += 1; // The expression itself ends in a brace, as `a{2}` does.
        }
        regex += &format!("{}(?:{})", regex_lite::escape(literal), &rest[..end]);
        text = &rest[end + 2..];
    }
    Ok(Regex::new(&(regex + &regex_lite::escape(text)))?)
}

pub fn check(patterns: &[Pattern], output: &str) -> Result<()> {
    let lines: Vec<_> = output.lines().map(squeeze).filter(|line| !line.is_empty()).collect();
    check_split(
        patterns,
        &lines,
        |pattern| pattern.kind == Kind::Label,
        |patterns, section| check_split(patterns, section, |pattern| pattern.count().is_none(), check_counts),
    )
}

/// Finds the anchors in order, and gives the patterns between two anchors the lines between their matches.
fn check_split(
    patterns: &[Pattern],
    mut lines: &[String],
    is_anchor: fn(&Pattern) -> bool,
    check_between: fn(&[Pattern], &[String]) -> Result<()>,
) -> Result<()> {
    for group in patterns.split_inclusive(is_anchor) {
        match group.split_last() {
            Some((anchor, before)) if is_anchor(anchor) => {
                let found = anchor.find(lines)?;
                check_between(before, &lines[..found])?;
                lines = &lines[found + 1..];
            }
            _ => check_between(group, lines)?,
        }
    }
    Ok(())
}

fn check_counts(patterns: &[Pattern], lines: &[String]) -> Result<()> {
    for pattern in patterns {
        let found = lines.iter().filter(|line| pattern.regex.is_match(line)).count();
        ensure!(pattern.count() == Some(found), pattern.failure(&format!("{found} matching lines"), lines));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(directives: &[(&str, &str)]) -> bool {
        let output = "f:\n\tmovl\t$1,  %eax\n\n\taddl %edi, %eax\n\taddl %esi, %eax\n\tret\ng:\n\timull %edi\n\tret\n";
        let patterns: Vec<_> =
            directives.iter().map(|(suffix, text)| Pattern::parse(suffix, text, 1).unwrap()).collect();
        check(&patterns, output).is_ok()
    }

    #[test]
    fn patterns_match_in_order() {
        assert!(passes(&[("", "movl $1, %eax"), ("-NEXT", "addl %{{[a-z]{3}}}, %eax"), ("", "ret")]));
        assert!(!passes(&[("", "addl"), ("", "movl")]));
        assert!(!passes(&[("", "movl"), ("-NEXT", "ret")]));
        assert!(!passes(&[("", "mov.")]));
    }

    #[test]
    fn labels_confine_patterns() {
        assert!(passes(&[("-LABEL", "f:"), ("-NOT", "imul"), ("-LABEL", "g:"), ("-NEXT", "imul")]));
        assert!(!passes(&[("-LABEL", "f:"), ("", "imul"), ("-LABEL", "g:")]));
        assert!(!passes(&[("-LABEL", "f:"), ("-NOT", "imul")]));
    }

    #[test]
    fn counts_are_exact_between_neighbours() {
        assert!(passes(&[("", "f:"), ("-COUNT-2", "addl"), ("-NOT", "imul"), ("", "ret")]));
        assert!(!passes(&[("-COUNT-1", "addl")]));
        assert!(!passes(&[("-NOT", "addl"), ("", "ret")]));
    }
}
