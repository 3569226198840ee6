//! `train elmo`, and imported ELMo folders.

use serde_json::Value;

use crate::classify::objects;
use crate::encoders::{largest_gap, numbers};
use crate::pretrain::{figure, with_text, words};
use crate::support::{Sandbox, tiny};
use crate::tagging::score;

const TRAIN: &str = "train elmo text.txt -o m --preset tiny --cells 32 --projection 16 --batch 64";

fn vectors(sandbox: &Sandbox, options: &str) -> Vec<f32> {
    let printed = sandbox.stdout(&words(&format!("embed in.txt {options}")));
    objects(&printed).iter().flat_map(|line| numbers(&line["vector"])).collect()
}

/// A sandbox with the tiny folder of ELMoForManyLangs as `theirs`.
fn with_theirs() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in std::fs::read_dir(tiny("elmo")).unwrap().map(Result::unwrap) {
        sandbox.write(&format!("theirs/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    sandbox
}

#[test]
fn an_imported_elmo_gives_the_states_of_its_own_package() {
    let (sandbox, stored) = (with_theirs(), std::fs::read(tiny("elmo.json")).unwrap());
    let stored: Value = serde_json::from_slice(&stored).unwrap();
    let texts: Vec<String> = serde_json::from_value(stored["texts"].clone()).unwrap();
    sandbox.write("in.txt", texts.join("\n"));
    assert_eq!(sandbox.json(&words("convert theirs ours"))["architecture"], "elmo");
    let layers = [0, 1, 2].map(|layer| numbers(&stored["layers"][layer]));
    for model in ["theirs", "ours"] {
        let options = format!("-m {model} --level word --precision f32");
        for (layer, expected) in layers.iter().enumerate() {
            let found = vectors(&sandbox, &format!("{options} --layer {layer}"));
            assert!(largest_gap(&found, expected) < 1e-4, "{model} {layer}");
        }
        let mean = |place: usize| layers.iter().map(|layer| layer[place]).sum::<f32>() / 3.0;
        let means: Vec<_> = (0..layers[0].len()).map(mean).collect();
        assert!(largest_gap(&vectors(&sandbox, &options), &means) < 1e-4);
    }
}

#[test]
fn a_damaged_import_names_what_is_wrong() {
    let settings = std::fs::read_to_string(tiny("elmo/tiny.json")).unwrap();
    let pickle = std::fs::read(tiny("elmo/encoder.pkl")).unwrap();
    let cases: [(&str, Vec<u8>, &str); 6] = [
        ("config.json", r#"{"config_path": "/lost/other.json"}"#.into(), "put other.json in this folder"),
        ("tiny.json", settings.replace("cnn", "lstm").into(), "token_embedder.name = lstm"),
        ("tiny.json", settings.replace(r#""dim": 10"#, r#""dim": 11"#).into(), "has the shape"),
        ("char.dic", "a\t0\nb\tone\n".into(), "line 2"),
        ("char.dic", "a\t0\n".into(), "lack <pad>"),
        ("encoder.pkl", pickle[..pickle.len() - 100].into(), "encoder.pkl"),
    ];
    for (file, content, message) in cases {
        let sandbox = with_theirs();
        sandbox.write(&format!("theirs/{file}"), content);
        let error = sandbox.stderr(&["info", "theirs"], 1);
        assert!(error.contains(message), "{error}");
    }
    assert!(with_theirs().stderr(&["fill-mask", "bir [MASK]", "-m", "theirs"], 1).contains("ELMo"));
}

#[test]
fn a_trained_elmo_beats_frequencies_and_reads_words_in_context() {
    let sandbox = with_text();
    // So few samples that the softmax is really sampled.
    let trained = sandbox.json(&words(&format!("{TRAIN} --steps 300 --samples 4")));
    assert!(figure(&trained, "perplexity") < figure(&trained, "unigram_perplexity") / 5.0, "{trained}");
    let info = sandbox.json(&["info", "m"]);
    assert!(info["architecture"] == "elmo" && info["dim"] == 32 && info["scores"] == trained["scores"]);

    sandbox.write("in.txt", "Kedi yedi\nZürafalar yedi\n");
    for (layer, is_alike) in [(0, true), (1, false)] {
        let found = vectors(&sandbox, &format!("-m m --level word --layer {layer}"));
        assert_eq!(found[32..64] == found[96..], is_alike);
    }
    let together = vectors(&sandbox, "-m m --threads 1");
    sandbox.write("in.txt", format!("{}\n\nZürafalar yedi\n", "ot ".repeat(1200)));
    let found = vectors(&sandbox, "-m m --threads 3");
    assert!(found[32..64] == [0.0; 32] && found[64..] == together[32..]);
    sandbox.write("short.txt", "Kedi uyudu.\n");
    assert!(sandbox.stderr(&words("train elmo short.txt -o other"), 1).contains("too short"));
}

#[cfg(unix)]
#[test]
fn a_killed_elmo_resumes() {
    let command = format!("{TRAIN} --steps 120 --check-every 3 --threads 1");
    crate::pretrain::resumes_to_the_same_model(&with_text(), &command);
}

#[test]
fn taggers_learn_a_mix_of_its_layers() {
    let sandbox = with_theirs();
    let line =
        |(id, word): (usize, &str)| format!("{id}\t{}\t_\t_\t_\t_\t_\t_\n", word.replace('/', "\t_\t"));
    let sentence = |text: &str| (1..).zip(text.split(' ')).map(line).collect::<String>() + "\n";
    let sentences = ["kitap/NOUN okudu/VERB", "geldi/VERB bir/DET ev/NOUN", "bir/DET okudu/VERB"];
    sandbox.write("train.conllu", sentences.map(sentence).concat().repeat(20));
    sandbox.write("v.txt", "başka 1 2\nsözler 2 1\n");
    let train = "train tagger train.conllu --vectors v.txt --encoder theirs -o t.anlam --force --method";
    for method in ["bilstm --epochs 40", "context --epochs 10 --hidden 8"] {
        let trained = sandbox.json(&words(&format!("{train} {method}")));
        let mix = numbers(&trained["scores"]["layer_mix"]);
        assert!(
            mix.len() == 3 && (mix.iter().sum::<f32>() - 1.0).abs() < 1e-3 && mix[0] != mix[2],
            "{mix:?}"
        );
        assert!(
            score(&sandbox.json(&words("eval tagger train.conllu -m t.anlam")), "upos") > 0.99,
            "{method}"
        );
    }
    assert!(sandbox.stderr(&words(&format!("{train} context --tuned-epochs 1")), 2).contains("frozen"));
}
