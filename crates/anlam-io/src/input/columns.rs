//! Picks the columns of texts, labels and dates, by name or number.

/// Cells are tried as names, and no more letters than these are needed to tell.
const LONGEST_NAME: usize = 256;
/// The columns that a message names.
const MOST_LISTED: usize = 200;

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

/// Headers that mean "the date", likewise.
const DATE_NAMES: &[&str] = &[
    "createdat",
    "tweetcreatedat",
    "date",
    "tarih",
    "datetime",
    "tarihsaat",
    "tarihvesaat",
    "tweetdate",
    "tweettarihi",
    "paylasimtarihi",
    "olusturulmatarihi",
    "yayintarihi",
    "publishedat",
    "timestamp",
    "tweettime",
    "zaman",
    "time",
    "gun",
    "day",
];

/// The column that a job reads a table for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MainColumn {
    /// The one with the texts.
    #[default]
    Text,
    /// The one with the dates.
    Date,
}

impl MainColumn {
    fn usual_names(self) -> &'static [&'static str] {
        if self == Self::Date { DATE_NAMES } else { USUAL_NAMES }
    }

    /// What it holds, and the option that names it.
    pub(super) fn described(self) -> (&'static str, &'static str) {
        if self == Self::Date { ("the dates", "--date-column") } else { ("the text", "--text-column") }
    }
}

pub(super) fn find(names: &[String], wanted: Option<&str>, usual: &[&str]) -> Option<usize> {
    let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
    let position = |wanted: &str| folded.iter().position(|name| !name.is_empty() && name == wanted);
    match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted).or_else(|| position(&fold(wanted))),
        None => usual.iter().find_map(|usual| position(usual)),
    }
}

/// The column among `names` that is called `wanted`, or without `wanted` has a usual name for `main`.
pub(super) fn find_named(names: &[String], wanted: Option<&str>, main: MainColumn) -> Option<usize> {
    find(names, wanted, main.usual_names())
}

/// Whether `names` are surely a header.
pub(super) fn has_known_name(names: &[String], wanted: Option<&str>, main: MainColumn) -> bool {
    find_named(names, wanted, main)
        .or(find(names, None, USUAL_NAMES))
        .or(find(names, None, LABEL_NAMES))
        .is_some()
}

/// Whether `name` is a usual one for the text.
pub(super) fn is_text_name(name: &str) -> bool {
    USUAL_NAMES.contains(&fold(name).as_str())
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

/// The `main` column among `names`, or what to tell the user.
pub(super) fn choose(names: &[String], wanted: Option<&str>, main: MainColumn) -> Result<usize, String> {
    let (content, option) = main.described();
    if let Some(wanted) = wanted {
        return require(names, wanted, option);
    }
    let beside_label = || find(names, None, LABEL_NAMES).and_then(|label| beside(names, label));
    let found =
        (names.len() == 1).then_some(0).or_else(|| find_named(names, None, main)).or_else(beside_label);
    found.ok_or_else(|| ask(&format!("cannot tell which column holds {content}"), option, names))
}

/// The label column among `names`, or what to tell the user.
pub(super) fn choose_label(names: &[String], wanted: Option<&str>, text: usize) -> Result<usize, String> {
    let beside_text = || beside(names, text);
    let found = match wanted {
        Some(wanted) => Some(require(names, wanted, "--label-column")?),
        None => find(names, None, LABEL_NAMES).or_else(beside_text),
    };
    let unclear = || match names {
        [_] => "it has one column, and so no labels; give a table with a column of labels, fastText's \
                __label__ lines, or a folder for each label"
            .to_owned(),
        _ => ask("cannot tell which column holds the labels", "--label-column", names),
    };
    found.filter(|&label| label != text).ok_or_else(unclear)
}

/// As [`choose_label`], but the column that a classifier added goes before the table's own.
pub(super) fn choose_predicted(names: &[String], wanted: Option<&str>, main: usize) -> Result<usize, String> {
    let predicted =
        find(names, None, &["predictedlabel", "prediction", "tahmin"]).filter(|_| wanted.is_none());
    predicted.map_or_else(|| choose_label(names, wanted, main), Ok)
}

pub(super) fn ask(problem: &str, option: &str, names: &[String]) -> String {
    format!("{problem}; give {option} the name or number of one of these: {}", list(names))
}

pub(super) fn number(wanted: &str) -> Option<usize> {
    wanted.parse().ok()
}

fn list(names: &[String]) -> String {
    let listed = names
        .iter()
        .take(MOST_LISTED)
        .zip(1..)
        .map(|(name, number)| format!("{number} \"{:.40}\"", name.trim()));
    listed.chain((names.len() > MOST_LISTED).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}

/// Makes `İÇERİK`, `Içerik ` and `icerik` one name, and `full_text` and `Full Text` another.
pub(super) fn fold(name: &str) -> String {
    let plain = |letter| "çğıöşüâîû".chars().zip("cgiosuaiu".chars()).find(|pair| pair.0 == letter);
    let letters = name
        .chars()
        .take(LONGEST_NAME)
        .flat_map(char::to_lowercase)
        .filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| plain(letter).map_or(letter, |pair| pair.1)).collect()
}
