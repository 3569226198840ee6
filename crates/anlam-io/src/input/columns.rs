//! Picks the text column by its name or number.

/// Headers that mean "the text", folded, the likeliest first.
const USUAL_NAMES: &[&str] = &[
    "text",
    "metin",
    "fulltext",
    "tweettext",
    "reviewtext",
    "commenttext",
    "tweetmetni",
    "habermetni",
    "yorummetni",
    "content",
    "icerik",
    "body",
    "tweet",
    "tivit",
    "sentence",
    "cumle",
    "review",
    "yorum",
    "comment",
    "gorus",
    "message",
    "mesaj",
    "ileti",
    "document",
    "belge",
    "dokuman",
    "article",
    "makale",
    "haber",
    "yazi",
    "paragraph",
    "paragraf",
];

/// The column among `names` that is called `wanted`, or without `wanted` has a usual name for text.
pub(super) fn find_named(names: &[String], wanted: Option<&str>) -> Option<usize> {
    let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
    let position = |wanted: &str| folded.iter().position(|name| !name.is_empty() && name == wanted);
    match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted).or_else(|| position(&fold(wanted))),
        None => USUAL_NAMES.iter().find_map(|usual| position(usual)),
    }
}

/// The text column among `names`, or what to tell the user.
pub(super) fn choose(names: &[String], wanted: Option<&str>) -> Result<usize, String> {
    let numbered = match wanted {
        Some(wanted) => number(wanted).filter(|number| (1..=names.len()).contains(number)),
        None => (names.len() == 1).then_some(1),
    };
    numbered.map(|number| number - 1).or_else(|| find_named(names, wanted)).ok_or_else(|| {
        let problem = match wanted {
            Some(wanted) => format!("there is no column \"{wanted}\""),
            None => "cannot tell which column holds the text".to_owned(),
        };
        format!("{problem}; give --text-column the name or number of one of these: {}", list(names))
    })
}

pub(super) fn number(wanted: &str) -> Option<usize> {
    wanted.parse().ok()
}

fn list(names: &[String]) -> String {
    let listed = names.iter().zip(1..).map(|(name, number)| format!("{number} \"{:.40}\"", name.trim()));
    listed.collect::<Vec<_>>().join(", ")
}

/// Makes `İÇERİK`, `Içerik ` and `icerik` one name, and `full_text` and `Full Text` another.
fn fold(name: &str) -> String {
    let plain = |letter| "çğıöşüâîû".chars().zip("cgiosuaiu".chars()).find(|pair| pair.0 == letter);
    let letters = name.chars().flat_map(char::to_lowercase).filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| plain(letter).map_or(letter, |pair| pair.1)).collect()
}
