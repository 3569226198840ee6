//! The Turkish names of emoji, from Unicode's CLDR.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::characters::EMOJI_STYLE;

const STYLES: [char; 2] = [EMOJI_STYLE, '\u{fe0e}'];

static NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("../../data/emoji.tsv").lines().filter_map(|line| line.split_once('\t')).collect()
});

/// Appends the name of `emoji`. A sequence that has none is named by its parts, and a part that has none stays.
pub(super) fn push_name(emoji: &str, out: &mut String) {
    let name = NAMES.get(emoji.trim_end_matches(STYLES)).or_else(|| NAMES.get(&*emoji.replace(STYLES, "")));
    if let Some(name) = name {
        return out.push_str(name);
    }
    let start = out.len();
    for part in emoji.chars().filter(|part| !STYLES.contains(part) && *part != '\u{200d}') {
        match NAMES.get(&*part.encode_utf8(&mut [0; 4])) {
            Some(name) if out.len() > start => out.extend(["_", name]),
            Some(name) => out.push_str(name),
            None => out.push(part),
        }
    }
}
