//! Cuts a tweet at spaces into the runs that need a closer look and the many that do not.

use super::TAGS;

/// One or more words. It neither starts nor ends with a space.
pub(super) enum Run<'a> {
    /// Words in Latin letters with single spaces, and no entity.
    Plain(&'a str),
    /// A word that may hold entities, escapes, marks or other white space.
    Marked(&'a str),
    /// A tag of text that has been normalised before.
    Tag(&'a str),
    /// The host or the nameless emoji between two such tags, which must not be tagged again.
    Tagged(&'a str),
}

pub(super) fn for_each_run<'a>(tweet: &'a str, mut visit: impl FnMut(Run<'a>)) {
    let mut rest = tweet.trim_matches(' ');
    while let Some(mark) = first_mark(rest.as_bytes()) {
        let start = rest.as_bytes()[..mark].iter().rposition(|&byte| byte == b' ').map_or(0, |at| at + 1);
        if start > 0 {
            visit(Run::Plain(&rest[..start - 1]));
        }
        let end = mark + rest.as_bytes()[mark..].iter().take_while(|&&byte| byte != b' ').count();
        let word = &rest[start..end];
        rest = rest[end..].trim_start_matches(' ');
        if !(word.ends_with('>') && TAGS.contains(&word)) {
            visit(Run::Marked(word));
            continue;
        }
        visit(Run::Tag(word));
        if let ("<http>" | "<emoji>", Some((content, after))) = (word, rest.split_once(' '))
            && after.strip_prefix("</").is_some_and(|closing| closing.starts_with(&word[1..]))
            && !content.contains(char::is_whitespace)
        {
            visit(Run::Tagged(content));
            rest = after;
        }
    }
    if !rest.is_empty() {
        visit(Run::Plain(rest));
    }
}

/// Whether `byte` may belong to something that [`super::normalize`] changes.
#[inline(always)]
fn is_mark(byte: u8, next: u8) -> bool {
    // The lead bytes C3 to C5 are those of Latin letters.
    let is_foreign = (byte == 0xc2) | (byte > 0xc5) | byte.is_ascii_control();
    let is_sign = (byte == b'@') | (byte == b'#') | (byte == b'$') | (byte == b'&') | (byte == b'<');
    let joins = ((byte == b'.') & (next >= b'0')) | ((byte == b':') & (next == b'/'));
    is_foreign | is_sign | joins | ((byte == b' ') & (next == b' '))
}

#[inline]
fn first_mark(bytes: &[u8]) -> Option<usize> {
    // Sixteen bytes at once compile to vector code.
    let first_of = |chunk: &[u8; 17]| {
        let flags: [u8; 16] =
            std::array::from_fn(|at| 0u8.wrapping_sub(is_mark(chunk[at], chunk[at + 1]).into()));
        Some(u128::from_le_bytes(flags).trailing_zeros() as usize / 8).filter(|&at| at < 16)
    };
    let mut start = 0;
    while let Some(chunk) = bytes[start..].first_chunk() {
        if let Some(at) = first_of(chunk) {
            return Some(start + at);
        }
        start += 16;
    }
    let mut last = [b'!'; 17];
    last[..bytes.len() - start].copy_from_slice(&bytes[start..]);
    first_of(&last).map(|at| start + at)
}
