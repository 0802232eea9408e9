//! Reads a classic report once, however many machines print it: it names no host, so those built alike print the same.
//!
//! A stream follows a known text line by line. If it strays, the lines so far are read again as its own.

use crate::source::{Shared, Splitter};
use crate::text::Line;

/// A cluster has few kinds of node.
const MOST_TEXTS: usize = 8;
/// Sixteen GPUs take about 850.
const MOST_LINES: usize = 1024;
const LONGEST_LINE: usize = 1024;

#[derive(Default)]
pub struct Repeats {
    texts: Vec<Text>,
}

struct Text {
    lines: Vec<Box<str>>,
    /// It has read those lines. None once the text has proved to be no plain report, and can grow no further.
    splitter: Option<Splitter>,
}

/// How far a stream has followed one of the texts.
#[derive(Default)]
pub struct Follower {
    text: usize,
    /// Where each of its lines stood in the input, for warnings.
    line_numbers: Vec<usize>,
}

pub enum Step {
    Followed,
    /// The line ended a report. This is the splitter as it would be had the stream fed it.
    Ended(Box<Splitter>),
    /// The line was not taken.
    Strayed,
}

impl Text {
    #[inline]
    fn has(&self, position: usize, line: &str) -> bool {
        self.lines.get(position).is_some_and(|known| **known == *line)
    }

    /// Whether the line could be added.
    fn grow(&mut self, text: &str, shared: &mut Shared) -> bool {
        let Some(splitter) = &mut self.splitter else { return false };
        splitter.line(Line { text, number: self.lines.len() + 1, terminated: true }, shared);
        let is_plain = if splitter.has_reports() { splitter.copy().is_some() } else { splitter.is_only_text() };
        if is_plain {
            self.lines.push(text.into());
        } else {
            self.splitter = None;
        }
        is_plain
    }
}

impl Repeats {
    #[inline]
    pub fn follow(&mut self, follower: &mut Follower, line: Line, shared: &mut Shared) -> Step {
        let position = follower.line_numbers.len();
        let is_next = self.texts.get(follower.text).is_some_and(|text| text.has(position, line.text));
        if !(line.terminated && (is_next || self.branch(follower, line.text, shared))) {
            return Step::Strayed;
        }
        follower.line_numbers.push(line.number);
        let Text { lines, splitter } = &self.texts[follower.text];
        let at_end = splitter.as_ref().filter(|_| position + 1 == lines.len());
        at_end.and_then(Splitter::copy).map_or(Step::Followed, Step::Ended)
    }

    /// Finds or makes a text that has the follower's lines and then this one.
    #[inline(never)]
    fn branch(&mut self, follower: &mut Follower, line: &str, shared: &mut Shared) -> bool {
        let position = follower.line_numbers.len();
        if position == MOST_LINES || line.len() > LONGEST_LINE {
            return false;
        }
        let so_far = self.followed(follower);
        let fits =
            |text: &Text| (text.has(position, line) || text.lines.len() == position) && text.lines.starts_with(so_far);
        if let Some(found) = self.texts.iter().position(fits) {
            follower.text = found;
        } else if self.texts.len() < MOST_TEXTS {
            let mut text = Text { lines: Vec::new(), splitter: Some(Splitter::default()) };
            for known in so_far {
                text.grow(known, shared);
            }
            follower.text = self.texts.len();
            self.texts.push(text);
        } else {
            return false;
        }
        let text = &mut self.texts[follower.text];
        text.has(position, line) || text.grow(line, shared)
    }

    fn followed(&self, follower: &Follower) -> &[Box<str>] {
        self.texts.get(follower.text).map_or(&[], |text| &text.lines[..follower.line_numbers.len()])
    }

    /// The lines that were taken from the follower's stream.
    pub fn lines_of<'a>(&'a self, follower: &'a Follower) -> impl Iterator<Item = Line<'a>> {
        let numbered = self.followed(follower).iter().zip(&follower.line_numbers);
        numbered.map(|(text, &number)| Line { text, number, terminated: true })
    }
}
