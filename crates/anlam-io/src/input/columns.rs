//! Picks the text column and the label column, by name or number.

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
    "texts",
    "tweets",
    "reviews",
    "comments",
    "metinler",
    "yorumlar",
    "haberler",
];

/// Headers that mean "the label", likewise.
const LABEL_NAMES: &[&str] = &[
    "label",
    "etiket",
    "class",
    "sinif",
    "category",
    "kategori",
    "sentiment",
    "duygu",
    "polarity",
    "target",
    "hedef",
    "labels",
    "etiketler",
    "topic",
    "konu",
    "durum",
    "tur",
];

fn find(names: &[String], wanted: Option<&str>, usual: &[&str]) -> Option<usize> {
    let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
    let position = |wanted: &str| folded.iter().position(|name| !name.is_empty() && name == wanted);
    match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted).or_else(|| position(&fold(wanted))),
        None => usual.iter().find_map(|usual| position(usual)),
    }
}

/// The column among `names` that is called `wanted`, or without `wanted` has a usual name for text.
pub(super) fn find_named(names: &[String], wanted: Option<&str>) -> Option<usize> {
    find(names, wanted, USUAL_NAMES)
}

/// Whether `names` are surely a header.
pub(super) fn has_known_name(names: &[String], wanted: Option<&str>) -> bool {
    find_named(names, wanted).or(find_named(names, None)).or(find(names, None, LABEL_NAMES)).is_some()
}

/// The place among `names` that `wanted` gives by number or by name.
pub(super) fn pick(names: &[String], wanted: &str) -> Option<usize> {
    let numbered = number(wanted).filter(|number| (1..=names.len()).contains(number));
    numbered.map(|number| number - 1).or_else(|| find(names, Some(wanted), &[]))
}

/// As [`pick`], or what to tell the user about the `option`.
pub(super) fn require(names: &[String], wanted: &str, option: &str) -> Result<usize, String> {
    pick(names, wanted).ok_or_else(|| ask(&format!("there is no column \"{wanted}\""), option, names))
}

/// The other column of two, unless it holds row numbers.
fn beside(names: &[String], column: usize) -> Option<usize> {
    let is_id = |column: &usize| ["id", "no", "index", "sira", ""].contains(&fold(&names[*column]).as_str());
    (names.len() == 2).then(|| 1 - column).filter(|other| !is_id(other))
}

/// The text column among `names`, or what to tell the user.
pub(super) fn choose(names: &[String], wanted: Option<&str>) -> Result<usize, String> {
    if let Some(wanted) = wanted {
        return require(names, wanted, "--text-column");
    }
    let beside_label = || find(names, None, LABEL_NAMES).and_then(|label| beside(names, label));
    let found = (names.len() == 1).then_some(0).or_else(|| find_named(names, None)).or_else(beside_label);
    found.ok_or_else(|| ask("cannot tell which column holds the text", "--text-column", names))
}

/// The label column among `names`, or what to tell the user.
pub(super) fn choose_label(names: &[String], wanted: Option<&str>, text: usize) -> Result<usize, String> {
    let beside_text = || beside(names, text);
    let found = match wanted {
        Some(wanted) => Some(require(names, wanted, "--label-column")?),
        None => find(names, None, LABEL_NAMES).or_else(beside_text),
    };
    let unclear = || ask("cannot tell which column holds the labels", "--label-column", names);
    found.filter(|&label| label != text).ok_or_else(unclear)
}

pub(super) fn ask(problem: &str, option: &str, names: &[String]) -> String {
    format!("{problem}; give {option} the name or number of one of these: {}", list(names))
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
