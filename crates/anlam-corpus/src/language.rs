//! Tells Turkish lines from others, with a logistic regression on hashed letter n-grams.
//!
//! The weights learned from Turkish both as spelled and as typed without its own letters.
//! `examples/train_language.rs` makes them, and `models/README.md` says from what.

/// How many weights there are.
pub const FEATURES: usize = 1 << 16;
/// A stored weight is the real one times this.
pub const WEIGHT_SCALE: f32 = 16.0;

static WEIGHTS: &[u8; FEATURES] = include_bytes!("../models/language.bin");

/// A line is foreign below these log-odds. Doubt keeps it, since a lost Turkish line is the worse error.
const FOREIGN_BELOW: f32 = -2.0;
/// Fewer words may just be a name or a title.
const FEWEST_FOREIGN_WORDS: usize = 3;
/// A line whose first words are this surely Turkish is read no further.
const SURE: f32 = 6.0;
const FIRST_LOOK_BYTES: usize = 96;
const LONGEST_LOOK_BYTES: usize = 2048;

// Letters are five-bit symbols, with `a` to `z` as 1 to 26.
const GAP: u8 = 0;
const DOTLESS_I: u8 = 27;
const SOFT_G: u8 = 28;
const S_CEDILLA: u8 = 29;
const OTHER_LATIN: u8 = 30;
const OTHER_SCRIPT: u8 = 31;
const SYMBOL_BITS: u32 = 5;
const ORDERS: [u32; 2] = [3, 5];

/// What a line is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Turkish, or too short to tell.
    Turkish,
    /// Another language.
    Foreign,
    /// No letters outside addresses, mentions and hashtags.
    NoWords,
}

/// Judges one line in NFC.
pub fn judge(line: &str) -> Verdict {
    let look = |bytes| {
        let mut sum = 0;
        let text = &line[..line.floor_char_boundary(bytes)];
        let tally = for_each_feature(text, |feature| sum += i32::from(WEIGHTS[feature].cast_signed()));
        (sum as f32 / WEIGHT_SCALE * tally.feature_value(), tally)
    };
    let (mut log_odds, mut tally) = look(FIRST_LOOK_BYTES);
    if log_odds < SURE && line.len() > FIRST_LOOK_BYTES {
        (log_odds, tally) = look(LONGEST_LOOK_BYTES);
    }
    if tally.letters == 0 && line.len() > LONGEST_LOOK_BYTES {
        (log_odds, tally) = look(line.len());
    }
    match tally {
        Tally { letters: 0, .. } => Verdict::NoWords,
        Tally { letters, other_script, .. } if 2 * other_script > letters => Verdict::Foreign,
        Tally { other_latin: 2.., .. } if is_azerbaijani(line) => Verdict::Foreign,
        Tally { words: FEWEST_FOREIGN_WORDS.., .. } if log_odds < FOREIGN_BELOW => Verdict::Foreign,
        _ => Verdict::Turkish,
    }
}

/// Its n-grams are Turkish ones, but about every second word has an `ə`. A quoted name has far fewer.
fn is_azerbaijani(line: &str) -> bool {
    let words = || line.split(' ');
    let with_schwa = || words().filter(|word| word.contains(['ə', 'Ə']));
    5 * with_schwa().count() >= words().count() && !with_schwa().all(is_capitalised)
}

/// How much a text had to judge by.
#[derive(Debug, Default)]
pub struct Tally {
    letters: usize,
    other_latin: usize,
    other_script: usize,
    words: usize,
}

impl Tally {
    /// What each occurrence of a feature counts for. Evidence grows with the root of the length.
    pub fn feature_value(&self) -> f32 {
        1.0 / ((self.letters + self.words).max(1) as f32).sqrt()
    }
}

/// Calls `visit` with the index of each n-gram of `text`.
pub fn for_each_feature(text: &str, mut visit: impl FnMut(usize)) -> Tally {
    let mut tally = Tally::default();
    let mut recent = 0_u32;
    for chunk in text.split_ascii_whitespace().filter(|chunk| !is_address_or_tag(chunk)) {
        // Names cross languages, so their n-grams have weights of their own.
        let name_bit = u32::from(is_capitalised(chunk));
        let mut push = |symbol: u8| {
            if symbol == GAP && recent.trailing_zeros() >= SYMBOL_BITS {
                return;
            }
            tally.words += usize::from(symbol == GAP);
            tally.letters += usize::from(symbol != GAP);
            tally.other_latin += usize::from(symbol == OTHER_LATIN);
            tally.other_script += usize::from(symbol == OTHER_SCRIPT);
            recent = recent << SYMBOL_BITS | u32::from(symbol);
            for order in ORDERS {
                let gram = recent & ((1 << (SYMBOL_BITS * order)) - 1);
                let key = gram << 4 | order << 1 | name_bit;
                visit((key.wrapping_mul(0x9e37_79b1) >> (u32::BITS - FEATURES.ilog2())) as usize);
            }
        };
        chunk.chars().for_each(|character| push(symbol(character)));
        push(GAP);
    }
    tally
}

/// Whether `word` starts as a name does.
pub fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase)
}

fn is_address_or_tag(chunk: &str) -> bool {
    chunk.starts_with(['@', '#']) || chunk.starts_with("http") || chunk.starts_with("www.")
}

fn symbol(character: char) -> u8 {
    static LATIN: [u8; 0x180] = {
        let mut table = [GAP; 0x180];
        let mut code = 0;
        while code < table.len() {
            table[code] = latin_symbol(char::from_u32(code as u32).unwrap());
            code += 1;
        }
        table
    };
    match character {
        '\0'..'\u{180}' => LATIN[character as usize],
        // Look-alikes from other keyboards.
        'ș' | 'Ș' => S_CEDILLA,
        '\u{180}'..'\u{2b0}' | '\u{1e00}'..'\u{1f00}' => OTHER_LATIN,
        _ if character.is_alphabetic() && character >= '\u{370}' => OTHER_SCRIPT,
        _ => GAP,
    }
}

/// Letters that other languages share with Turkish count as their plain forms.
const fn latin_symbol(character: char) -> u8 {
    let plain = match character {
        'a'..='z' | 'A'..='Z' => character,
        'ç' | 'Ç' => 'c',
        'ö' | 'Ö' => 'o',
        'ü' | 'Ü' | 'û' | 'Û' => 'u',
        'â' | 'Â' => 'a',
        'î' | 'Î' | 'İ' => 'i',
        'ı' => return DOTLESS_I,
        'ğ' | 'Ğ' => return SOFT_G,
        'ş' | 'Ş' => return S_CEDILLA,
        '\0'..'À' | '×' | '÷' => return GAP,
        _ => return OTHER_LATIN,
    };
    plain as u8 & 0x1f
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turkish_stays_however_it_is_typed() {
        let lines = [
            "Yarın öğleden sonra kütüphanede buluşalım.",
            "yarin ogleden sonra kutuphanede bulusalim",
            "YARIN ÖĞLEDEN SONRA GEL",
            "slm nbr, bugun gelcen mi",
            "Evet.",
            "Ali topu at.",
            "Michael Jackson",
            "Məmməd Əmin Rəsulzadə bu köyde doğdu ve ilk eğitimini babasından aldı.",
            "Microsoft, Windows Server için yeni bir update yayımladı.",
            "@john_smith #breakingnews https://example.com/the-latest-news bu ne ya",
        ];
        for line in lines {
            assert_eq!(judge(line), Verdict::Turkish, "{line}");
        }
    }

    #[test]
    fn other_languages_go_even_with_turkish_letters() {
        let lines = [
            "The quick brown fox jumps over the lazy dog.",
            "All rights reserved.",
            "President Erdoğan met the mayor of İstanbul on Tuesday.",
            "Die Vögel müssen früh über die Brücke fliegen.",
            "Le garçon a reçu une leçon de français.",
            "Mañana vamos a la playa con los niños.",
            "Saya akan pergi ke pasar besok pagi.",
            "Ez ê sibê biçim bajêr û hevalên xwe bibînim.",
            "Mən sabah səhər məktəbə gedəcəyəm və dərs oxuyacağam.",
            "Привет",
            "مرحبا بالعالم",
            "今天天气很好",
        ];
        for line in lines {
            assert_eq!(judge(line), Verdict::Foreign, "{line}");
        }
    }

    #[test]
    fn numbers_symbols_and_addresses_are_no_words() {
        for line in ["12 345,6 %", "😀😀", "* * *", "https://ornek.com @biri"] {
            assert_eq!(judge(line), Verdict::NoWords, "{line}");
        }
    }
}
