//! `embed` and `fill-mask`, and encoders in `info` and `convert`.

use serde_json::Value;

use crate::classify::objects;
use crate::server::{Server, response, without_proxies};
use crate::support::{Sandbox, tiny};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// The shape that a `.npy` file declares, and its numbers.
fn npy(bytes: &[u8]) -> (String, Vec<f32>) {
    let (header, numbers) = bytes.split_at(10 + usize::from(bytes[8]));
    let shape = String::from_utf8_lossy(header).split(['(', ')']).nth(1).unwrap().to_owned();
    (shape, numbers.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}

pub fn numbers(list: &Value) -> Vec<f32> {
    serde_json::from_value(list.clone()).unwrap()
}

pub fn largest_gap(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn every_row_gets_its_vector_in_order_on_any_threads() {
    let sandbox = Sandbox::new();
    let mut rows = vec!["Bugün hava güzel!".to_owned(); 3000];
    (rows[3], rows[500], rows[2999]) = (String::new(), "😀".into(), "a".repeat(5000));
    sandbox.write("in.txt", rows.join("\n"));
    for (model, dim) in [(tiny("roberta"), 16), ("turkish".into(), 188)] {
        sandbox.stdout(&["embed", "in.txt", "-m", &model, "-o", "out.npy", "--threads", "3"]);
        let (shape, values) = npy(&sandbox.read("out.npy"));
        assert_eq!((shape, &values[..dim]), (format!("3000, {dim}"), &values[2998 * dim..2999 * dim]));
        let printed = objects(&sandbox.stdout(&["embed", "in.txt", "-m", &model, "--threads", "1"]));
        assert_eq!(printed.iter().flat_map(|line| numbers(&line["vector"])).collect::<Vec<_>>(), values);
        assert_ne!(values[..dim], values[3 * dim..4 * dim]);
    }
}

#[test]
fn word_vectors_come_with_their_words_and_offsets() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "id;metin\n7;Işık İzmir'de okudu.\n8;ev\n");
    sandbox.stdout(&[
        "embed",
        "in.csv",
        "-m",
        &tiny("bert"),
        "--level",
        "word",
        "--layer",
        "-2",
        "-o",
        "w.npy",
    ]);
    let words = objects(&String::from_utf8(sandbox.read("w.words.jsonl")).unwrap());
    assert_eq!(words[1], serde_json::json!({"row": 1, "word": "İzmir'de", "start": 5, "end": 13}));
    assert_eq!(
        (npy(&sandbox.read("w.npy")).0.as_str(), words.len(), &words[4]["row"]),
        ("5, 16", 5, &2.into())
    );
}

#[test]
fn lower_instruction_sets_agree_with_the_best() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "Işık İzmir'de kitap okudu.\n");
    let run = |level: &str, precision: &str| {
        let output = sandbox
            .command(&["embed", "in.txt", "-m", &tiny("convbert"), "--precision", precision])
            .env("ANLAM_SIMD", level)
            .output()
            .unwrap();
        numbers(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["vector"])
    };
    assert!(largest_gap(&run("scalar", "int8"), &run("", "f32")) < 1e-5);
    assert!(largest_gap(&run("", "mixed"), &run("", "f32")) < 0.1);
}

#[test]
fn gaps_are_filled_in_either_spelling_and_mistakes_are_explained() {
    let (sandbox, model) = (Sandbox::new(), tiny("xlm-roberta"));
    let gaps = sandbox.json(&["fill-mask", "Bugün [MASK] güzel <mask>", "-m", &model, "-k", "3"]);
    assert!(
        gaps[1][2]["score"].as_f64() <= gaps[1][0]["score"].as_f64()
            && gaps[1][2]["token"].is_string()
            && gaps[2].is_null()
    );
    sandbox.write("in.txt", "ev\n");
    for (arguments, code, remedy) in [
        (&["fill-mask", "gapless", "-m", &model][..], 2, "[MASK]"),
        (&["fill-mask", "[MASK]", "-m", &tiny("sentences")], 1, "masked language model"),
        (&["fill-mask", "[MASK]", "-m", "dbmdz/bert"], 1, "hf:owner/name"),
        (&["embed", "in.txt", "-m", &model, "--layer", "3"], 2, "from 0 to 2"),
        (&["embed", "in.txt", "-m", &model, "-o", "out.bin"], 2, ".npy"),
        (&["embed", "in.txt", "-m", "hf:../etc"], 2, "hf:owner/name"),
        (&["embed", "in.txt", "--pooling", "cls"], 2, "need an encoder"),
        (&["near", "ev", "-m", &model], 1, "word vectors are needed"),
    ] {
        assert!(sandbox.stderr(arguments, code).contains(remedy), "{arguments:?}");
    }
}

#[test]
fn an_adapter_is_found_with_its_base_and_merged_into_a_folder() {
    let (sandbox, adapter) = (Sandbox::new(), tiny("bert-sequence"));
    sandbox.write("in.txt", "Işık İzmir'de kitap okudu.\n");
    sandbox.stdout(&["convert", &adapter, "merged"]);
    assert!(sandbox.stderr(&["convert", &adapter, "merged"], 1).contains("--force"));
    let [merged, adapted, base] =
        ["merged", &adapter, &tiny("bert")].map(|model| sandbox.stdout(&["embed", "in.txt", "-m", model]));
    assert!(merged == adapted && merged != base);
    let info = sandbox.json(&["info", "merged"]);
    assert_eq!(
        (&info["kind"], &info["labels"][2], &info["layers"]),
        (&"encoder".into(), &"LABEL_2".into(), &2.into())
    );
}

#[test]
fn a_hub_model_is_downloaded_once_and_then_works_offline() {
    let files = [
        "config.json",
        "model.safetensors",
        "vocab.txt",
        "tokenizer_config.json",
        "pytorch_model.bin",
        "onnx/model.onnx",
        "../vocab.txt",
    ];
    let server = Server::start(move |request, _| match request.path.rsplit_once('/').unwrap() {
        ("/api/models/owner/tiny/revision", _) => {
            let listing = serde_json::json!({"sha": COMMIT, "siblings": files.map(|file| serde_json::json!({"rfilename": file}))});
            response("200 OK", "", listing.to_string().as_bytes())
        }
        (folder, file) if folder.ends_with(COMMIT) => {
            response("200 OK", "", &std::fs::read(tiny(&format!("electra/{file}"))).unwrap())
        }
        _ => response("401 Unauthorized", "", b""),
    });
    let sandbox = Sandbox::new();
    let run = |model: &str| {
        let mut command = sandbox.process(&["fill-mask", "Bugün [MASK]", "-m", model]);
        without_proxies(&mut command);
        command.env("HF_ENDPOINT", &server.address).env("HF_TOKEN", "key").output().unwrap()
    };
    let (first, second) = (run("hf:owner/tiny"), run("hf:owner/tiny"));
    assert!(
        first.status.success() && first == second && first.stdout == run(&tiny("electra")).stdout,
        "{first:?}"
    );
    let requests = server.requests.lock().unwrap().clone();
    assert!(
        requests.len() == 5
            && requests.iter().all(|request| request.headers["authorization"] == "Bearer key")
    );
    assert!(
        sandbox
            .path(&format!(".cache/huggingface/hub/models--owner--tiny/snapshots/{COMMIT}/vocab.txt"))
            .exists()
    );
    assert!(String::from_utf8(run("hf:owner/other").stderr).unwrap().contains("HF_TOKEN"));
}

#[test]
#[ignore = "downloads 480 MB from the Hugging Face hub"]
fn a_real_sentence_model_matches_sentence_transformers() {
    let expected: Value = serde_json::from_slice(&std::fs::read(tiny("sentences.json")).unwrap()).unwrap();
    let texts: Vec<_> = expected["texts"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let embed = |options: &[&str]| {
        // Outside a sandbox, so that the user's cache keeps the model.
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_anlam"));
        command
            .args(["embed", "-m", "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"])
            .args(options);
        let output = command.write_stdin(texts.join("\n")).assert().success().get_output().stdout.clone();
        objects(&String::from_utf8(output).unwrap())
            .iter()
            .flat_map(|line| numbers(&line["vector"]))
            .collect::<Vec<_>>()
    };
    assert!(largest_gap(&embed(&["--precision", "f32"]), &numbers(&expected["real"])) < 1e-4);
    assert!(largest_gap(&embed(&[]), &numbers(&expected["real"])) < 0.03);
    let first_word = &embed(&["--precision", "f32", "--level", "word", "--pooling", "cls"])[..384];
    assert!(largest_gap(first_word, &numbers(&expected["real_states"])[384..768]) < 1e-4);
}
