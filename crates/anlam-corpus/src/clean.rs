//! Turns one block of input into clean lines, and counts what it leaves out.

use anlam_io::input::{Layout, TextBlock};
use anlam_text::{TokenKind, compose, is_damaged, tokens, tweets};

use crate::language::{self, Verdict};
use crate::markup::{self, Syntax};
use crate::{Recipe, Summary, dump, spacing};

/// The lines of `block` that stay, each with its newline, and the counts. Duplicates are still in.
pub fn clean_block(block: &TextBlock, recipe: &Recipe) -> (String, Summary) {
    let kept = String::with_capacity(block.as_str().len());
    let mut cleaner = Cleaner { recipe, kept, counts: Summary::default() };
    match block.layout() {
        Layout::Lines | Layout::Cells if let Some(fewest_tokens) = recipe.tweet_tokens => {
            block.records().for_each(|tweet| cleaner.add_tweet(tweet, fewest_tokens))
        }
        // All at once, since markup may span lines.
        Layout::Lines | Layout::Sentences => {
            cleaner.add_document(without_last_newline(block.as_str()), Syntax::Text)
        }
        Layout::Cells => block.records().for_each(|cell| cleaner.add_document(cell, Syntax::Text)),
        Layout::WebPage => block.records().for_each(|page| cleaner.add_web_page(page)),
        Layout::WikiPages => block.records().for_each(|page| cleaner.add_wiki_page(page)),
    }
    (cleaner.kept, cleaner.counts)
}

fn without_last_newline(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

struct Cleaner<'a> {
    recipe: &'a Recipe,
    kept: String,
    counts: Summary,
}

impl Cleaner<'_> {
    fn add_wiki_page(&mut self, page: &str) {
        match dump::article_source(page) {
            Some(source) => {
                self.counts.articles += 1;
                self.add_document(&source, Syntax::Wiki);
            }
            None => self.counts.pages_skipped += 1,
        }
    }

    /// The lines of an HTML file mean nothing, so its paragraphs are counted instead.
    fn add_web_page(&mut self, page: &str) {
        self.counts.lines_in += self.add_lines(&markup::strip(page, Syntax::Html), Syntax::Html);
    }

    fn add_document(&mut self, source: &str, syntax: Syntax) {
        let (mut blank, mut filled) = (0, 0);
        for line in lines(source) {
            *if spacing::is_blank(line) { &mut blank } else { &mut filled } += 1;
        }
        let left = self.add_lines(&markup::strip(source, syntax), syntax);
        self.counts.lines_in += blank + filled;
        self.counts.dropped.blank += blank;
        self.counts.dropped.markup += filled - left;
    }

    /// Returns how many of the lines still had text.
    fn add_lines(&mut self, stripped: &str, syntax: Syntax) -> u64 {
        let mut count = 0;
        for line in lines(stripped) {
            let line = markup::strip_line(line, syntax);
            if !spacing::is_blank(&line) {
                self.add_line(&line);
                count += 1;
            }
        }
        count
    }

    fn add_line(&mut self, line: &str) {
        if is_damaged(line) {
            return self.counts.dropped.damaged += 1;
        }
        let line = spacing::tidy(line);
        let line = compose(&line);
        if self.passes_language(&line) {
            self.keep(&line);
        }
    }

    /// A tweet is one line however many it has, and nothing in it is markup.
    fn add_tweet(&mut self, tweet: &str, fewest_tokens: usize) {
        self.counts.lines_in += 1;
        let dropped = &mut self.counts.dropped;
        if spacing::is_blank(tweet) {
            dropped.blank += 1;
        } else if is_damaged(tweet) {
            dropped.damaged += 1;
        } else if tweets::is_retweet(tweet) {
            dropped.retweet += 1;
        } else if tweets::length(tweet) < fewest_tokens {
            dropped.short += 1;
        } else if self.passes_language(&compose(&html_escape::decode_html_entities(tweet))) {
            self.keep(&tweets::normalize(tweet));
        }
    }

    /// Counts the line as dropped if it does not.
    fn passes_language(&mut self, line: &str) -> bool {
        match language::judge(line) {
            Verdict::NoWords => self.counts.dropped.no_words += 1,
            Verdict::Foreign if !self.recipe.any_language => self.counts.dropped.not_turkish += 1,
            _ => return true,
        }
        false
    }

    fn keep(&mut self, line: &str) {
        self.counts.lines_out += 1;
        if self.recipe.fold_numbers {
            push_folded(line, &mut self.kept);
        } else {
            self.kept.push_str(line);
        }
        self.kept.push('\n');
    }
}

/// Turns the digits of numbers into zeros. That keeps a year apart from a price, and the result is still a
/// number to any tokenizer, which a placeholder in brackets would not be.
fn push_folded(line: &str, out: &mut String) {
    let mut copied = 0;
    if line.bytes().any(|byte| byte.is_ascii_digit()) {
        for number in tokens(line).filter(|token| token.kind == TokenKind::Number) {
            out.push_str(&line[copied..number.start]);
            out.extend(
                number.text(line).chars().map(|digit| if digit.is_ascii_digit() { '0' } else { digit }),
            );
            copied = number.end;
        }
    }
    out.push_str(&line[copied..]);
}

#[cfg(test)]
mod tests {
    use anlam_text::Preprocessing;

    use super::*;

    #[test]
    fn folded_numbers_are_the_same_tokens_to_the_trainer() {
        let line = "1984'te %12,5 ile 1.250,75 TL, 14.30'da, 01.02.2021, 4. sıra, mp3 ve ornek.com/2021";
        let mut folded = String::new();
        push_folded(line, &mut folded);
        assert_eq!(
            folded,
            "0000'te %00,0 ile 0.000,00 TL, 00.00'da, 00.00.0000, 0. sıra, mp3 ve ornek.com/2021"
        );
        let lengths = |line| {
            let mut lengths = Vec::new();
            Preprocessing::Turkish.for_each_token(line, |token| lengths.push(token.len()));
            lengths
        };
        assert_eq!(lengths(&folded), lengths(line));
    }
}
