//! Every job feeds TurkishBERTweet as its makers did. A tiny twin stands in for it.

use serde_json::{Value, json};

use crate::classify::objects;
use crate::pretrain::words;
use crate::serve::client::Served;
use crate::support::{Sandbox, tiny};

const RAW: &str = "KITAP  Ev😂 @ali";
const FED: &str = "kitap ev <emoji> güzel </emoji> @user";
const EMOJI: &str = "cache/emoji/turkishbertweet";

/// A sandbox with the same weights as `TurkishBERTweet` and as `plain`.
fn with_twins() -> Sandbox {
    let sandbox = Sandbox::new();
    ["TurkishBERTweet", "plain"].iter().for_each(|name| sandbox.copy_folder(&tiny("bertweet"), name));
    sandbox.write(&format!("{EMOJI}/LICENSE"), "");
    sandbox.write(&format!("{EMOJI}/emojis_tr_twitter.json"), r#"{"😂": {"tr": ":güzel:"}}"#);
    sandbox
}

/// The standard output of a run with `text` on its standard input, or else its complaint.
fn run(sandbox: &Sandbox, arguments: &[&str], text: &str) -> Result<String, String> {
    let mut command = sandbox.command(arguments);
    let output = command.env("ANLAM_CACHE", sandbox.path("cache")).write_stdin(text).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn vectors(sandbox: &Sandbox, options: &str, text: &str) -> Vec<Value> {
    let lines = run(sandbox, &words(&format!("embed --precision f32 {options}")), text).unwrap();
    objects(&lines).iter().map(|line| line["vector"].clone()).collect()
}

#[test]
fn texts_words_and_gaps_are_fed() {
    let sandbox = with_twins();
    let fed = vectors(&sandbox, "-m plain", FED);
    assert_eq!(vectors(&sandbox, "-m TurkishBERTweet", RAW), fed);
    assert_ne!(vectors(&sandbox, "-m plain", RAW), fed);

    let own = objects(
        &run(&sandbox, &words("embed -m TurkishBERTweet --level word --precision f32"), RAW).unwrap(),
    );
    let places: Vec<_> = own.iter().map(|word| json!([word["word"], word["start"]])).collect();
    assert_eq!(json!(places), json!([["KITAP", 0], ["Ev", 7], ["😂", 9], ["@ali", 11]]));
    let fed = vectors(&sandbox, "-m plain --level word", FED);
    assert_eq!([0, 1, 3].map(|word| &own[word]["vector"]), [&fed[0], &fed[1], &fed[fed.len() - 1]]);

    let fill = |model, text: &str| run(&sandbox, &["fill-mask", text, "-m", model, "--json"], "");
    assert_eq!(
        fill("TurkishBERTweet", &format!("{RAW} [MASK]")).unwrap(),
        fill("plain", &format!("{FED} [MASK]")).unwrap()
    );
    assert!(fill("TurkishBERTweet", "@[MASK] ev [MASK]").unwrap_err().contains("inside a mention"));
}

#[test]
fn the_server_feeds_it() {
    let served = Served::start_in(with_twins(), &["TurkishBERTweet", "plain"]);
    let embed = |model, text| {
        served.post("/v1/embeddings", json!({"model": model, "input": text})).json()["data"].take()
    };
    assert_eq!(embed("TurkishBERTweet", RAW), embed("plain", FED));
    assert_eq!(served.post("/v1/substitutes", json!({"text": "@ali,kitap ev"})).status, 200);
}

#[test]
fn what_is_made_from_it_is_fed_too() {
    let (sandbox, tune) = (with_twins(), "train encoder --steps 2 --length 16 --batch 32 --threads 1");
    run(&sandbox, &words("convert TurkishBERTweet copy"), "").unwrap();
    assert_eq!(vectors(&sandbox, "-m copy", RAW), vectors(&sandbox, "-m plain", FED));

    for (base, output, text) in [("TurkishBERTweet", "tuned", RAW), ("plain", "twin", FED)] {
        let command = format!("{tune} --from {base} -o {output}");
        run(&sandbox, &words(&command), &format!("{text}\n").repeat(20)).unwrap();
    }
    assert_eq!(vectors(&sandbox, "-m tuned", RAW), vectors(&sandbox, "-m twin", FED));

    let line = |(id, (form, upos))| format!("{id}\t{form}\t_\t{upos}\t_\t_\t_\t_\t_\t_\n");
    let sentence: String = (1..).zip([("KITAP", "NOUN"), ("😂", "SYM")]).map(line).collect();
    sandbox.write("train.conllu", (sentence + "\n").repeat(4));
    sandbox.write("v.txt", "kitap 1 0\nev 0 1\n");
    let train =
        "train tagger train.conllu -o m.anlam --vectors v.txt --method bilstm --epochs 1 --encoder copy";
    run(&sandbox, &words(train), "").unwrap();
    assert!(run(&sandbox, &words("tag -m m.anlam"), RAW).unwrap().contains("TokenRange=9:10"));
    std::fs::remove_dir_all(sandbox.path(EMOJI)).unwrap();
    for command in ["tag -m m.anlam", "distill copy -o d.anlam"] {
        let complaint = run(&sandbox, &words(command), RAW).unwrap_err();
        assert!(complaint.contains("anlam data get turkishbertweet-emoji"), "{complaint}");
    }
    run(&sandbox, &words("info copy"), "").unwrap();
}
