use proptest::prelude::*;

use super::*;
use crate::Preprocessing;

/// Saved models depend on these: a change needs a new variant of `Preprocessing`.
#[test]
fn entities_get_tags_and_leave_their_neighbours_alone() {
    let cases = [
        ("@ornek_hesap'a selam", "@user 'a selam"),
        ("RT @a_1: @b,@c@d bak", "RT @user : @user , @user @user bak"),
        ("s@lak teşekkürler@ali", "s@lak teşekkürler @user"),
        ("yaz: Ali.Veli@ornek.com.tr'ye.", "yaz: <email> 'ye."),
        ("(https://T.co/Ab?x=1&amp;y=2).", "( <http> t.co </http> )."),
        ("ornek.com'dan", "<http> ornek.com </http> 'dan"),
        ("ftp://ad:gizli@ornek.org:21/a", "<http> ornek.org </http>"),
        ("izledim.ve doğrusu.film", "izledim.ve doğrusu.film"),
        ("#Deneme'de, #1", "<hashtag> Deneme </hashtag> 'de, #1"),
        ("#a#b!", "<hashtag> a </hashtag> <hashtag> b </hashtag> !"),
        ("$BIST'te $5 5$ ba$ka $ölen", "<cashtag> bist </cashtag> 'te $5 5$ ba$ka $ölen"),
        ("iyi🇹🇷❤️", "iyi <emoji> bayrak_türkiye </emoji> <emoji> kırmızı_kalp </emoji>"),
        ("👍🏽", "<emoji> baş_parmak_yukarıda_orta_cilt_tonu </emoji>"),
        ("#️⃣ 🐱‍👤", "<emoji> tuş_kare </emoji> <emoji> kedi_yüzü_siluet_büst </emoji>"),
        ("a &amp;amp; b &lt;3 &#39;c", "a & b <3 'c"),
        (" IĞDIR\n\tI\u{307}yi  \u{2066}@ali\u{2069}\u{a0}ki\u{ad}tap ", "IĞDIR İyi @user kitap"),
        ("", ""),
    ];
    for (tweet, expected) in cases {
        assert_eq!(normalize(tweet), expected);
    }
}

#[test]
fn every_emoji_of_the_table_is_found_whole() {
    for (emoji, name) in include_str!("../../data/emoji.tsv").lines().filter_map(|line| line.split_once('\t'))
    {
        assert_eq!(normalize(&format!("a {emoji}\u{fe0f}b")), format!("a <emoji> {name} </emoji> b"));
    }
}

fn words(tweet: &str) -> Vec<String> {
    let mut words = Vec::new();
    Preprocessing::Tweet.for_each_token(tweet, |token| {
        let mut word = String::new();
        Preprocessing::Tweet.push_word(token, &mut word);
        words.push(word);
    });
    words
}

#[test]
fn a_model_sees_tags_as_words() {
    assert_eq!(
        words("@Ali IŞIK &amp; #İyi'de😂 https://t.co/x, $BIST").join(" "),
        "@user ışık <hashtag> iyi </hashtag> de <emoji> sevinç_gözyaşları </emoji> <http> t.co </http> <cashtag> bist </cashtag>"
    );
}

fn bertweet() -> BertweetPreprocessor {
    let table = [("❤", ":kalp:"), ("👩", ":kadın:"), ("👩‍💻", ":İşçi:")];
    BertweetPreprocessor::new(table.map(|(emoji, name)| (emoji.to_owned(), name.to_owned())))
}

#[test]
fn bertweet_gets_the_faults_that_it_learned() {
    let cases = [
        ("IŞIK İyi", "işik i\u{307}yi"),
        ("@ali'ye, #a#b! $5", "@user <hashtag> a#b! </hashtag> <cashtag> 5 </cashtag>"),
        ("güzel.de ama", "gü <http> zel.de </http> ama"),
        ("(https://t.co/Ab) a.b@c.com.", "( <http> t.co </http> ) <email>"),
        ("❤️👩‍💻", "<emoji> kalp </emoji> <emoji> i\u{307}şçi </emoji>"),
        ("👩‍🚀", "👩‍🚀"),
        ("a&amp;b &lt3\n&amp;amp;", "a&b <3 &amp;"),
    ];
    for (tweet, expected) in cases {
        assert_eq!(bertweet().apply(tweet), expected);
    }
}

fn splitter() -> HashtagSplitter {
    HashtagSplitter::new([("çok", 50), ("güzel", 30), ("gün", 20), ("Ordu'da", 5), ("a", 9)])
}

#[test]
fn a_hashtag_splits_into_listed_words_and_keeps_its_spelling() {
    assert_eq!(splitter().split("COKGÜZELORDUDA"), ["COK", "GÜZEL", "ORDUDA"]);
    assert_eq!(splitter().split("çokxyzgün2023"), ["çok", "xyz", "gün", "2023"]);
    assert_eq!(splitter().split("ÇokgüzelGün"), ["Çokgüzel", "Gün"]);
}

const PIECES: &str = "(@ali_1|#Seçim|\\$BTC|\\$5|a@b\\.com|https://t\\.co/x|ornek\\.com|😂|❤️|🇹🇷|👩‍💻|\u{1fc00}|IŞIK|iyi|12|&amp;)";

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_comes_out_in_one_line_with_single_spaces(
        tweet in "([a-cIİ@#$&;:/.<>'_ \n(){}=-]|amp|com|http|<http>|</http>|\u{200d}|\u{fe0f}|\u{307}|🇹|👩|\\PC){0,24}"
    ) {
        let normalized = normalize(&tweet);
        prop_assert_eq!(normalized.split_whitespace().collect::<Vec<_>>().join(" "), normalized);
        prop_assert!(words(&tweet).iter().all(|word| !word.contains(' ')));
        prop_assert_eq!(splitter().split(&tweet).concat(), tweet.replace('_', ""));
        prop_assert!(!bertweet().apply(&tweet).contains("  "));
    }

    #[test]
    fn normalising_twice_changes_nothing(tweet in proptest::string::string_regex(&format!("({PIECES}('de|,|\\.|!)?[ \n]{{0,2}}){{0,8}}")).unwrap()) {
        let once = normalize(&tweet);
        prop_assert_eq!(normalize(&once), once);
    }

    #[test]
    fn a_model_sees_the_same_words_before_and_after(tweet in proptest::string::string_regex(&format!("({PIECES}[,!]? ){{0,8}}")).unwrap()) {
        prop_assert_eq!(words(&normalize(&tweet)), words(&tweet));
    }
}
