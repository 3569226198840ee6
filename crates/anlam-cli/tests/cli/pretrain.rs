//! `train tokenizer` and `train encoder`.

use serde_json::Value;

use crate::classify::objects;
use crate::encoders::{largest_gap, numbers};
use crate::support::{Sandbox, tiny};

const SMALL: &str = "--layers 1 --hidden 32 --length 16 --batch 128 --rate 0.01 --dropout 0";

/// A sandbox with `text.txt`, in which an animal decides what is eaten.
pub fn with_text() -> Sandbox {
    let meals = [["Kedi", "balık"], ["Köpek", "kemik"], ["İnek", "ot"], ["Tavşan", "havuç"], ["Ayı", "bal"]];
    let line = |index: usize| {
        let luck = index.wrapping_mul(2_654_435_761) >> 8;
        let ([animal, food], place) = (meals[luck % 5], ["İzmir'de", "Iğdır'da", "evde"][luck / 5 % 3]);
        format!("{animal} {food} yedi ve {place} uyudu.\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", (0..600).map(line).collect::<String>());
    sandbox
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub fn figure(trained: &Value, name: &str) -> f64 {
    trained["scores"][name].as_f64().expect(name)
}

/// Kills `command`, which writes `m`, after its first checkpoint, and resumes it.
#[cfg(unix)]
pub fn resumes_to_the_same_model(sandbox: &Sandbox, command: &str) {
    let model = || ["m/model.safetensors", "m/config.json"].map(|file| sandbox.read(file));
    sandbox.stdout(&words(command));
    let whole = model();
    assert!(sandbox.stderr(&words(command), 1).contains("--force"));
    std::fs::remove_dir_all(sandbox.path("m")).unwrap();
    let mut child = sandbox
        .process(&words(command))
        .env("TMPDIR", sandbox.path(""))
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !sandbox.path("m.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be killed");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(sandbox.stderr(&words(command), 1).contains("--resume"));
    assert!(sandbox.stderr(&words(&format!("{command} --resume --seed 2")), 1).contains("seed changed"));
    sandbox.stdout(&words(&format!("{command} --resume")));
    assert!(model() == whole && !sandbox.path("m.checkpoint").exists());
}

#[test]
fn a_tokenizer_keeps_tags_and_suffixes_whole_on_any_threads() {
    let sandbox = with_text();
    let trained = sandbox.json(&words("train tokenizer text.txt -o tokenizer.json --threads 3"));
    sandbox.stdout(&words("train tokenizer text.txt -o folder --threads 1"));
    assert!(sandbox.read("tokenizer.json") == sandbox.read("folder/tokenizer.json"));
    for model in ["tokenizer.json", "folder"] {
        assert_eq!(sandbox.json(&["info", model]), trained);
        assert!(sandbox.stderr(&["train", "tokenizer", "text.txt", "-o", model], 1).contains("--force"));
    }
    for token in ["<mask>", "@user", "</hashtag>", "<emoji>"] {
        assert!(trained["special_tokens"].as_array().unwrap().contains(&token.into()), "{token}");
    }
    let knows = |file: &str, token: &str| {
        serde_json::from_slice::<Value>(&sandbox.read(file)).unwrap()["model"]["vocab"][token].is_number()
    };
    assert!(["▁İzmir", "'de", "▁Tavşan", "<0xF0>"].iter().all(|token| knows("tokenizer.json", token)));
    let lower = sandbox.json(&words("train tokenizer text.txt -o lower.json --lower --vocabulary 400"));
    assert!(
        knows("lower.json", "▁izmir") && knows("lower.json", "▁ığdır") && !knows("lower.json", "K"),
        "{lower}"
    );
    assert_eq!(sandbox.json(&words("train tokenizer text.txt -o few.json --vocabulary 320"))["tokens"], 320);
}

#[test]
fn a_new_encoder_learns_to_fill_gaps_from_their_context() {
    let sandbox = with_text();
    let trained = sandbox.json(&words(&format!("train encoder text.txt -o m {SMALL} --steps 600")));
    assert!(figure(&trained, "perplexity") < figure(&trained, "unigram_perplexity") / 4.0, "{trained}");
    for (animal, food) in [("Köpek", "kemik"), ("Ayı", "bal")] {
        let text = format!("Kedi balık yedi ve evde uyudu. </s> {animal} [MASK] yedi ve");
        let filled = sandbox.stdout(&["fill-mask", &text, "-m", "m", "-k", "1"]);
        assert!(filled.contains(food), "{filled}");
    }
    let info = sandbox.json(&["info", "m"]);
    assert!(info["architecture"] == "roberta" && info["positions"] == 16 && info["sources"][0] == "text.txt");
    assert_eq!((&info["scores"], &info["parameters"]), (&trained["scores"], &trained["parameters"]));
}

#[test]
fn every_architecture_goes_on_training() {
    let sandbox = with_text();
    for name in ["bert", "bertweet", "albert", "electra", "modernbert", "sentences", "roberta-sequence"] {
        let command = words("train encoder text.txt -o m --force --steps 20 --batch 128 --rate 0.01 --from");
        let trained = sandbox.json(&[&command[..], &[&tiny(name)]].concat());
        let before = trained["scores"]["history"][0].as_f64().unwrap();
        assert!(figure(&trained, "held_out_loss") < before - 0.1, "{name}: {trained}");
        sandbox.stdout(&["fill-mask", "Kedi [MASK] yedi", "-m", "m"]);
    }
}

#[cfg(unix)]
#[test]
fn a_killed_encoder_resumes() {
    let command = "train encoder text.txt -o m --preset tiny --length 16 --batch 64 --steps 60 --check-every 3 --threads 1";
    resumes_to_the_same_model(&with_text(), command);
}

#[test]
fn what_cannot_be_trained_is_refused_with_its_remedy() {
    let sandbox = with_text();
    sandbox.write("short.txt", "Kedi uyudu.\n");
    sandbox.write("empty.txt", "\n");
    sandbox.write("notes/thesis.docx", "mine");
    let from = format!("text.txt --length 512 --from {}", tiny("bert"));
    for (options, code, message) in [
        ("short.txt", 1, "too short"),
        ("empty.txt", 1, "too short"),
        ("-", 2, "--tokenizer"),
        ("text.txt --hidden 100", 2, "multiple of 64"),
        ("text.txt --epochs 0", 2, "--epochs"),
        ("text.txt --tokenizer text.txt", 1, "text.txt"),
        ("text.txt --from m --layers 2", 2, "--layers"),
        ("text.txt --preset tiny --length 16 --batch 32 --steps 40 --rate 1e30", 1, "lower --rate"),
        (&from, 2, "at most 40"),
    ] {
        let error = sandbox.stderr(&words(&format!("train encoder -o m {options}")), code);
        assert!(error.contains(message), "{options}: {error}");
    }
    assert!(sandbox.stderr(&words("train encoder text.txt -o notes --force"), 1).contains("thesis.docx"));
    assert!(!sandbox.path("m").exists() && !sandbox.path("m.checkpoint").exists());
}

/// Never write these folders again: add new ones for a new format.
#[test]
fn stored_language_models_give_their_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "@user Tavşan İzmir’de havuç yedi 😀\n");
    for (name, expected) in
        [("1-encoder", [0.95463, -1.31639, 0.12535]), ("1-elmo", [0.21157, 0.00112, -0.38617])]
    {
        let model = format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"));
        let printed = objects(&sandbox.stdout(&["embed", "in.txt", "-m", &model, "--precision", "f32"]));
        let found = numbers(&printed[0]["vector"]);
        assert!(largest_gap(&found[..3], &expected) < 1e-4, "{name}: {found:?}");
        assert_eq!(sandbox.json(&["info", &model])["dim"], found.len());
    }
}
