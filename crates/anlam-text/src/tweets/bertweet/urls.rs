//! What TurkishBERTweet's makers took for a URL, with the Python package `urlextract`: any word around a
//! top-level domain, so that `güzel.de` holds the address `zel.de`.

use std::net::Ipv4Addr;

use hashbrown::HashSet;

use super::replace_each;

const BRACKETS: [(char, char); 7] =
    [('(', ')'), ('{', '}'), ('[', ']'), ('"', '"'), ('\\', '\\'), ('\'', '\''), ('`', '`')];
/// Bounds the time that one endless word can take.
const LONGEST_URL: usize = 4096;

pub(super) fn tag_urls(text: &str) -> String {
    let urls = find_urls(text);
    // They paired the URLs with the hosts of the distinct ones. Their order of those was a matter of chance.
    let whole = |&url: &&str| if url.contains("http") { url.to_owned() } else { format!("https://{url}") };
    let mut seen = HashSet::new();
    let distinct = urls.iter().map(whole).filter(|whole| seen.insert(whole.clone()));
    let tags = distinct.map(|whole| format!(" <http> {} </http> ", authority(&whole).unwrap_or_default()));
    replace_each(text, urls.iter().copied().zip(tags))
}

/// What lies between a well-formed scheme's `://` and the path.
fn authority(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once(':')?;
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    rest.strip_prefix("//").filter(|_| is_scheme)?.split(['/', '?', '#']).next()
}

fn find_urls(text: &str) -> Vec<&str> {
    let (mut urls, mut searched) = (Vec::new(), 0);
    for (dot, _) in text.match_indices('.') {
        if let Some((start, end)) = (dot >= searched).then(|| url_around(text, dot)).flatten() {
            urls.push(&text[start..end]);
            searched = end;
        }
    }
    urls
}

fn is_stop(character: char) -> bool {
    character.is_ascii_whitespace() || "\u{b}\"<>;|".contains(character)
}

fn closes(character: char) -> bool {
    BRACKETS.iter().any(|&(_, closing)| closing == character)
}

fn may_follow_ending(character: char) -> bool {
    (is_stop(character) && character != ';') || closes(character) || "/?:.,".contains(character)
}

/// The span of the URL whose top-level domain follows the full stop at `dot`.
fn url_around(text: &str, dot: usize) -> Option<(usize, usize)> {
    let after = text[dot + 1..].trim_start_matches(|next: char| next.is_alphanumeric());
    let host_end = text.len() - after.len();
    let ending = &text[dot + 1..host_end];
    let is_ending =
        ending.parse::<u8>().is_ok() || tld::exist(&ending.replace(['ı', 'İ'], "i").to_lowercase());
    if !is_ending || !after.chars().next().is_none_or(may_follow_ending) {
        return None;
    }
    let mut start = dot;
    let mut in_scheme = false;
    for last in text[..dot].chars().rev().take(LONGEST_URL) {
        if !last.is_ascii() || is_stop(last) || "=])}".contains(last) || (in_scheme && last == ':') {
            break;
        }
        start -= 1;
        in_scheme |= text[start..].starts_with("://");
    }
    let tail: usize =
        after.chars().take_while(|&next| !is_stop(next)).take(LONGEST_URL).map(char::len_utf8).sum();
    let is_only_punctuation = tail == 1 && !after.starts_with('/');
    let mut end = host_end + if is_only_punctuation { 0 } else { tail };
    start = dot - text[start..dot].trim_start_matches('/').len();

    if let Some(at) = text[start..dot].rfind(|last| BRACKETS.iter().any(|&(opening, _)| opening == last)) {
        start += at + 1;
    }
    let before = text[..start].trim_end_matches(' ');
    if after.starts_with(closes) {
        end = host_end;
    } else if let Some((_, closing)) = BRACKETS.iter().find(|(opening, _)| before.ends_with(*opening)) {
        end = text[host_end..end].rfind(*closing).map_or(end, |at| host_end + at);
    }
    start += usize::from(text[start..dot].starts_with(['-', '.', '~', '_']));
    has_host(&text[start..end], ending).then_some((start, end))
}

fn has_host(url: &str, ending: &str) -> bool {
    let has_scheme = url.contains("://");
    let Some(authority) = (if has_scheme { authority(url) } else { url.split(['/', '?', '#']).next() })
    else {
        return false;
    };
    let host = match authority.rsplit_once('@') {
        Some((user, _)) if user.is_empty() || !has_scheme => return false,
        Some((_, host)) => host,
        None => authority,
    };
    let without_port =
        host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|digit| digit.is_ascii_digit()));
    let host = without_port.map_or(host, |(host, _)| host);
    let mut labels = host.rsplit('.');
    let is_name = |label: &str| {
        label.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
            && !(label.is_empty() || label.starts_with('-') || label.ends_with('-'))
    };
    host.parse::<Ipv4Addr>().is_ok()
        || (ending.parse::<u8>().is_err()
            && labels.next().is_some_and(|last| last.to_lowercase() == ending.to_lowercase())
            && labels.next().is_some_and(is_name))
}
