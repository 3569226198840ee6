//! Numbers, dates and times.

use super::{TokenKind, words};

fn digits(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Digits and the separators between them: `1.250,75`, `14:30`, `3/4`, `2021-02-01`.
/// A range or score such as `3-5` is two numbers.
pub(super) fn number(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let group_after = |end: usize, separators: &[u8]| {
        let length =
            bytes.get(end).filter(|byte| separators.contains(byte)).map(|_| digits(&bytes[end + 1..]))?;
        (length > 0).then_some(end + 1 + length)
    };
    let mut end = Some(digits(bytes)).filter(|&length| length > 0)?;
    if let Some(month_end) = group_after(end, b"-")
        && let Some(date_end) = group_after(month_end, b"-")
        && matches!((end, month_end - end - 1, date_end - month_end - 1), (4, 2, 2) | (1..=2, 1..=2, 4))
    {
        return Some(date_end);
    }
    while let Some(longer) = group_after(end, b".,:/") {
        end = longer;
    }
    Some(end)
}

/// Letters that touch the number `text[..end]` make it a word: `3G`, `1,5lt`.
pub(super) fn with_unit(text: &str, end: usize) -> (usize, TokenKind) {
    // Starting at the last digit lets the run cross an underscore or a soft hyphen.
    match end - 1 + words::run(&text[end - 1..]) {
        longer if longer > end => (longer, TokenKind::Word),
        _ => (end, TokenKind::Number),
    }
}

/// A number after a per cent, plus or minus sign. Straight after a word or number, a dash is no minus.
pub(super) fn signed(before: &str, rest: &str) -> Option<usize> {
    let after_sign = match rest.strip_prefix(['%', '‰']) {
        Some(tail) => tail.strip_prefix(['-', '−']).unwrap_or(tail),
        None if before.is_empty()
            || before.ends_with(|last: char| last.is_whitespace() || "([=".contains(last)) =>
        {
            rest.strip_prefix(['-', '−', '+'])?
        }
        None => return None,
    };
    Some(with_unit(rest, rest.len() - after_sign.len() + number(after_sign)?).0)
}
