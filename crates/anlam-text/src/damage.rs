//! Finds text that was decoded with the wrong encoding somewhere on its way.

/// Whether `line` shows U+FFFD, Windows-1254 read as Latin-1 (`ýþýðý`) or UTF-8 read as a
/// one-byte encoding (`Ã¼`).
pub fn is_damaged(line: &str) -> bool {
    may_be_damaged(line.as_bytes())
        && (line.contains(char::REPLACEMENT_CHARACTER) || has_split_utf8(line) || has_latin1_letters(line))
}

/// Looks for the first two bytes of every suspect character. With no early exit, the loop vectorises.
fn may_be_damaged(bytes: &[u8]) -> bool {
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    pairs.fold(false, |found, (&lead, &next)| {
        let lower = next | 0x20;
        let is_latin1 = (lower == 0xb0) | (lower.wrapping_sub(0xbd) < 2); // ð, ý, þ
        let is_lead = next.wrapping_sub(0x83) < 3; // Ã, Ä, Å
        let is_quote = (lead == 0xa2) & (next == 0xe2); // the middle of â€
        found | ((lead == 0xc3) & (is_latin1 | is_lead)) | is_quote | (lead == 0xef)
    })
}

/// The two bytes of a Turkish letter, or the start of a curly quote, each shown as a character.
fn has_split_utf8(line: &str) -> bool {
    line.chars().zip(line.chars().skip(1)).any(|pair| match pair {
        ('Ã', next) => "§¶¼¢®‡–œ\u{87}\u{96}\u{9c}".contains(next),
        ('Ä', next) => "±°Ÿž\u{9e}\u{9f}".contains(next),
        ('Å', next) => "Ÿž\u{9e}\u{9f}".contains(next),
        pair => pair == ('â', '€'),
    })
}

/// `ý`, `þ` and `ð` stand for `ı`, `ş` and `ğ`, but are also letters of Icelandic, Faroese, Czech and Turkmen.
fn has_latin1_letters(line: &str) -> bool {
    // The wrong decoding leaves none of these, so beside them a capitalised word is a foreign name.
    let has_turkish_letters = line.contains(['ı', 'ş', 'ğ', 'İ', 'Ş', 'Ğ']);
    line.split(|letter: char| !letter.is_alphabetic()).any(|word| {
        let is_name = word.starts_with(char::is_uppercase);
        let is_foreign =
            word.contains(|letter: char| !letter.is_ascii() && !"çöüâîûÇÖÜÂÎÛýþðÝÞÐ".contains(letter));
        word.contains(['ý', 'þ', 'ð', 'Ý', 'Þ', 'Ð'])
            && word.chars().nth(1).is_some()
            && !is_foreign
            && !(is_name && (has_turkish_letters || could_be_foreign_name(word)))
    })
}

/// Whether a capitalised word with one suspect letter reads better as a name than as Turkish.
fn could_be_foreign_name(word: &str) -> bool {
    let has_one = word.matches(['ý', 'þ', 'ð', 'Ý', 'Þ', 'Ð']).count() == 1;
    let is_czech = ["ský", "cký", "tný", "rný", "elý"].iter().any(|ending| word.ends_with(ending));
    let is_nordic =
        ["son", "ur", "ir"].iter().any(|ending| word.ends_with(ending)) && !word.contains(['ý', 'þ', 'Ý']);
    has_one && (is_czech || is_nordic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_decodings_are_found() {
        let lines = [
            "bir ki\u{fffd}tap",
            "ýþýðý",
            "Ýstanbul'da",
            "Bu yýl",
            "BAÞBAKAN",
            "doğru başladı ama ýþýðý yok",
            "gÃ¼zel",
            "kapÄ±",
            "baÅŸka",
            "baÅ\u{9f}ka",
            "Aliâ€™nin",
        ];
        for line in lines {
            assert!(is_damaged(line), "{line}");
        }
    }

    #[test]
    fn turkish_and_foreign_names_are_clean() {
        let lines = [
            "",
            "Işığı söndür, kâğıdı ver. HÂLÂ “burada”",
            "Guðni Jóhannesson ile Þórður görüştü.",
            "Sigurðsson gol kaydetti.",
            "Gylfi Sigurðsson ve Eiður geldi",
            "Tomáš Rosický ve Novotný",
            "Türkmenistan'ın Daşoguz ve Aşgabat kentleri, Ýolöten",
            "SÃO PAULO, Åland, Ärzte, Ångström",
            "ð harfi ﬁ ❤️",
        ];
        for line in lines {
            assert!(!is_damaged(line), "{line}");
        }
    }
}
