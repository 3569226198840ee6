//! `normalize --tweet`, `corpus --tweet` and TurkishBERTweet's preprocessing.

use anlam::text::tweets::{BertweetPreprocessor, normalize};
use serde_json::json;

use crate::support::{Sandbox, real_data};

fn normalized(options: &[&str], tweets: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", tweets);
    sandbox.stdout(&[&["normalize", "in.txt", "--tweet"], options].concat())
}

#[test]
fn none_of_turkishbertweets_faults_shows() {
    assert_eq!(
        normalized(
            &["--lower"],
            "IĞDIR İYİ 🇹🇷\n\n@ornek_hesap'a #Deneme'de ornek.com'dan\n#a#b, $5 $BIST izledim.ve\n"
        ),
        "ığdır iyi <emoji> bayrak_türkiye </emoji>\n\n\
         @user 'a <hashtag> deneme </hashtag> 'de <http> ornek.com </http> 'dan\n\
         <hashtag> a </hashtag> <hashtag> b </hashtag> , $5 <cashtag> bist </cashtag> izledim.ve\n"
    );
}

#[test]
fn hashtags_split_by_their_capitals_or_by_the_bundled_words() {
    let cases = [
        ("TBMMAçıldı2023", "TBMM Açıldı 2023"),
        ("iyi_ki_doğdun", "iyi ki doğdun"),
        ("bugünhavaçokgüzel", "bugün hava çok güzel"),
        ("KADINAŞİDDETEHAYIR", "KADINA ŞİDDETE HAYIR"),
        ("ogretmenlergunu", "ogretmenler gunu"),
        ("29ekimcumhuriyetbayramı", "29 ekim cumhuriyet bayramı"),
        ("Galatasaray", "Galatasaray"),
        ("qzrtxw", "qzrtxw"),
    ];
    let (tweets, expected): (String, String) = cases
        .iter()
        .map(|(tag, words)| (format!("#{tag}\n"), format!("<hashtag> {words} </hashtag>\n")))
        .unzip();
    assert_eq!(normalized(&["--split-hashtags"], &tweets), expected);
    assert!(Sandbox::new().stderr(&["normalize", "--split-hashtags"], 2).contains("--tweet"));
}

#[test]
fn other_steps_change_words_but_no_tag_host_ticker_or_name() {
    let options = ["--split-hashtags", "--restore-diacritics", "--stem", "--lower"];
    assert_eq!(
        normalized(&options, "@ali'ye &quot;COCUKLAR&quot; $SISE 😂 #guzelkitaplar cocuklar.com"),
        "@user \"çocuk\" <cashtag> sise </cashtag> <emoji> sevinç_gözyaşları </emoji> \
         <hashtag> güzel kitap </hashtag> <http> cocuklar.com </http>\n"
    );
}

#[test]
fn a_table_keeps_its_rows_and_ids() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "id;tweet\n1657857600123456789;\"iyi\n@ali\"\n2;\n");
    assert_eq!(
        sandbox.stdout(&["normalize", "--tweet", "in.csv"]),
        "id;tweet;normalized\n1657857600123456789;\"iyi\n@ali\";iyi @user\n2;;\n"
    );
}

#[test]
fn a_corpus_of_tweets_has_no_retweets_and_no_short_ones() {
    let sandbox = Sandbox::new();
    let long = "bugün hava çok güzel olduğu için\nhep birlikte #parka gittik";
    let tweets = [
        format!("@ali {long}"),
        format!("@veli {long}"),
        format!("RT @ali: {long}"),
        "günaydın herkese , , , , , , , , !".to_owned(),
        "@a @b @c @d @e @f @g @h #x #y".to_owned(),
        "the weather is very nice today so we all went to the park".to_owned(),
    ];
    sandbox.write("in.jsonl", tweets.map(|tweet| format!("{}\n", json!({"full_text": tweet}))).concat());
    let summary = sandbox.json(&["corpus", "in.jsonl", "--tweet", "-o", "out.txt"]);
    let dropped = json!({
        "blank": 0, "markup": 0, "damaged": 0, "retweet": 1, "short": 1, "no_words": 1, "not_turkish": 1, "duplicate": 1
    });
    assert_eq!((&summary["lines_in"], &summary["dropped"]), (&json!(6), &dropped));
    assert_eq!(
        String::from_utf8(sandbox.read("out.txt")).unwrap(),
        "@user bugün hava çok güzel olduğu için hep birlikte <hashtag> parka </hashtag> gittik\n"
    );
    let summary = sandbox.json(&["corpus", "in.jsonl", "--tweet", "--min-tokens", "2", "-o", "out.txt"]);
    assert_eq!(summary["lines_out"], 2);
}

fn real_tweets(name: &str) -> Vec<String> {
    let table = std::fs::read_to_string(real_data(name)).unwrap();
    table.lines().skip(1).map(|row| row.split_once('\t').unwrap().1.to_owned()).collect()
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn real_tweets_do_not_change_a_second_time() {
    for tweet in real_tweets("hate/mayda-v2.tsv") {
        let once = normalize(&tweet);
        assert!(normalize(&once) == once && !once.contains("https://t.co/"), "{tweet}");
    }
}

/// The checksum is that of the output of the Python preprocessor, a line for each tweet.
#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn turkishbertweet_is_fed_as_its_makers_fed_it() {
    let table = real_data("emoji/turkishbertweet/emojis_tr_twitter.json");
    let preprocessor = BertweetPreprocessor::open(table.as_ref()).unwrap();
    let lines =
        real_tweets("hate/offenseval-test.tsv").into_iter().map(|tweet| preprocessor.apply(&tweet) + "\n");
    let checksum = lines
        .flat_map(String::into_bytes)
        .fold(0u64, |sum, byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    assert_eq!(checksum, 16_747_892_519_183_238_209);
}

/// Hashtags such as `#SeçimGünü` show their words, so in lower case they are questions with answers.
#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn hashtags_in_lower_case_split_as_their_capitals_did() {
    let text = ["hate/offenseval-test.tsv", "sentiment/tsatweets.tsv"].map(real_tweets).concat().join(" ");
    let is_capitalised = |tag: &&str| {
        let words: Vec<_> = tag.split(char::is_uppercase).collect();
        words.len() > 1
            && words[0].is_empty()
            && words[1..].iter().all(|rest| !rest.is_empty() && rest.chars().all(char::is_lowercase))
    };
    let tags = text.split_whitespace().filter_map(|word| word.strip_prefix('#')).filter(is_capitalised);
    let tags: std::collections::BTreeSet<_> = tags.collect();
    let words = |tag: &&str| {
        tag.chars()
            .flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]))
            .collect::<String>()
    };
    let expected = tags.iter().map(|tag| format!("<hashtag>{} </hashtag>", anlam::text::lower(&words(tag))));
    let lowered: String = tags.iter().map(|tag| format!("#{}\n", anlam::text::lower(tag))).collect();
    let split = normalized(&["--split-hashtags"], &lowered);
    let right = split.lines().zip(expected).filter(|(found, expected)| found == expected).count();
    println!("{right} of {} hashtags", tags.len());
    assert!(10 * right >= 7 * tags.len());
}

#[test]
fn vectors_trained_on_tweets_read_an_emoji_as_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "@ali çok komik 😂 bu film\n@veli çok üzücü 😭 bu haber\n".repeat(30));
    sandbox.stdout(&[
        "train", "vectors", "in.txt", "--tweet", "--method", "skipgram", "--dim", "8", "-o", "m.anlam",
    ]);
    let score =
        sandbox.json(&["similarity", "😂", "sevinç_gözyaşları", "-m", "m.anlam"])["score"].as_f64().unwrap();
    assert!(score > 0.9999, "{score}");
    assert!(sandbox.stdout(&["near", "komik", "-m", "m.anlam", "-k", "20"]).contains("@user"));
}
