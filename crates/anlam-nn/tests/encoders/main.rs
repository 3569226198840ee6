//! Tiny random encoders against what `transformers` and PEFT computed with them (`bench/tiny_models.py`).

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anlam_io::{NewFolder, Run};
use anlam_nn::encoder::*;
use anlam_nn::train::{Schedule, Task, train};
use anlam_nn::{Backend, Gradients, Pass, Precision, Result};
use serde::Deserialize;
use serde_json::{Value, json};

const MODELS: [&str; 9] = [
    "bert",
    "distilbert",
    "roberta",
    "bertweet",
    "xlm-roberta",
    "electra",
    "albert",
    "convbert",
    "modernbert",
];
const HEADS: [(Purpose, &str); 2] = [(Purpose::Texts, "sequence"), (Purpose::Tokens, "token")];
const EXACT: Backend = Backend::Fused(Precision::F32);

#[derive(Deserialize)]
struct Expected {
    texts: Vec<String>,
    ids: Vec<Vec<u32>>,
    first_layer: Vec<Vec<f32>>,
    last_layer: Vec<Vec<f32>>,
    mask_scores: Vec<f32>,
    sequence: Vec<Vec<f32>>,
    token: Vec<Vec<f32>>,
}

fn tiny(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tiny").join(name)
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> T {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn expected(model: &str) -> Expected {
    read(&tiny(&format!("{model}.json")))
}

fn windows(model: &str) -> Vec<Window> {
    expected(model).ids.into_iter().map(|ids| Window { kept: 1..ids.len() - 1, ids }).collect()
}

fn backends() -> [Backend; 2] {
    [EXACT, Backend::plain().unwrap()]
}

fn open(folder: &Path, purpose: Purpose, adapter: Option<&Adapter>, backend: &Backend) -> Result<Encoder> {
    Encoder::open(folder, Setup { purpose, adapter, ..Setup::default() }, backend)
}

fn scores(encoder: &Encoder, model: &str, backend: &Backend) -> Vec<f32> {
    let (pass, batch) = (&mut Pass::inference(backend), windows(model).iter().collect::<Batch>());
    let states = encoder.last_states(pass, &batch).unwrap();
    encoder.scores(pass, states, &batch.spans).unwrap().to_floats().unwrap().to_vec()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-4;
    assert!(
        found.iter().zip(expected).all(is_close),
        "{what}: {:?}",
        found.iter().zip(expected).find(|&pair| !is_close(pair))
    );
}

fn copy_of(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(tiny(name)).unwrap().flatten() {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

fn change_setting(file: &Path, name: &str, value: Value) {
    let mut settings: Value = read(file);
    settings[name] = value;
    fs::write(file, settings.to_string()).unwrap();
}

fn failure<T>(result: Result<T>) -> String {
    result.err().expect("it should fail").to_string()
}

#[test]
fn every_tokenizer_layout_gives_the_ids_of_transformers() {
    for model in MODELS {
        let (tokenizer, expected) =
            (open(&tiny(model), Purpose::States, None, &EXACT).unwrap().tokenizer, expected(model));
        for (text, window) in expected.texts.iter().zip(windows(model)) {
            assert_eq!(tokenizer.windows(&tokenizer.fed_ids(text).unwrap()), [window], "{model}: {text}");
        }
    }
}

#[test]
fn states_and_mask_scores_match_transformers() {
    for (model, backend) in MODELS.into_iter().flat_map(|model| backends().map(|backend| (model, backend))) {
        let (encoder, expected) =
            (open(&tiny(model), Purpose::MaskedTokens, None, &backend).unwrap(), expected(model));
        for (layer, expected) in [(1, expected.first_layer), (encoder.config.layers, expected.last_layer)] {
            let states = encoder
                .read_windows(&backend, &windows(model), &[layer], |_, states| states.to_vec())
                .unwrap();
            assert_close(
                &states.concat(),
                &expected.concat(),
                &format!("{model}, layer {layer}, {backend:?}"),
            );
        }
        let mut shares = expected.mask_scores;
        anlam_kernels::math::softmax(&mut shares);
        let fillers = &encoder.fill_masks(&backend, "Bugün [MASK] güzel!", usize::MAX).unwrap()[0];
        assert_eq!(fillers[0].token, encoder.tokenizer.text(anlam_kernels::math::best(&shares) as u32));
        shares.sort_by(|a, b| b.total_cmp(a));
        let logs = |shares: Vec<f32>| shares.into_iter().map(f32::ln).collect::<Vec<_>>();
        assert_close(&logs(fillers.iter().map(|filler| filler.score).collect()), &logs(shares), model);
    }
}

#[test]
fn picked_rows_are_those_of_the_whole_last_layer() {
    for (model, backend) in MODELS.into_iter().flat_map(|model| backends().map(|backend| (model, backend))) {
        let encoder = open(&tiny(model), Purpose::States, None, &backend).unwrap();
        let (batch, whole) = (windows(model).iter().collect::<Batch>(), expected(model).last_layer.concat());
        let (rows, hidden) = ([1, 2, batch.ids.len() - 1], encoder.config.hidden);
        let found = encoder.last_rows(&mut Pass::inference(&backend), &batch, &rows).unwrap();
        assert_close(
            &found.to_floats().unwrap(),
            &rows.map(|row| &whole[row * hidden..][..hidden]).concat(),
            model,
        );
    }
}

#[test]
fn adapters_match_peft_merged_and_unmerged() {
    for (model, (purpose, head)) in MODELS.into_iter().flat_map(|model| HEADS.map(|head| (model, head))) {
        let adapter = Adapter::open(&tiny(&format!("{model}-{head}"))).unwrap();
        let expected =
            if purpose == Purpose::Texts { expected(model).sequence } else { expected(model).token }.concat();
        assert_eq!((adapter.purpose, adapter.base.as_deref()), (purpose, Some(model)));
        for (tuning, backend) in
            [Tuning::Frozen, Tuning::Lora(LoraSettings::default())].into_iter().zip(backends())
        {
            let encoder = Encoder::open(
                &tiny(model),
                Setup { purpose, tuning, adapter: Some(&adapter), ..Setup::default() },
                &backend,
            )
            .unwrap();
            assert_close(
                &scores(&encoder, model, &backend),
                &expected,
                &format!("{model}-{head}, {backend:?}"),
            );
        }
    }
}

fn labelled(model: &str, purpose: Purpose) -> Vec<Labelled> {
    let label = |(index, window): (usize, Window)| Labelled {
        labels: if purpose == Purpose::Texts {
            vec![Some(index % 2)]
        } else {
            window.ids.iter().map(|&id| Some(id as usize % 2)).collect()
        },
        window,
    };
    windows(model).into_iter().enumerate().map(label).collect()
}

fn for_training(model: &str, purpose: Purpose, tuning: Tuning, backend: &Backend) -> Encoder {
    let labels =
        if purpose == Purpose::MaskedTokens { Vec::new() } else { vec!["çift".into(), "tek".into()] };
    Encoder::open(&tiny(model), Setup { purpose, labels, tuning, seed: 1, ..Setup::default() }, backend)
        .unwrap()
}

#[test]
fn every_weight_that_learns_gets_the_same_gradient_in_both_forms() {
    let tunings = [Tuning::Full, Tuning::Head, Tuning::Lora(LoraSettings::default())];
    let purposes = [Purpose::Texts, Purpose::Tokens, Purpose::MaskedTokens];
    for (model, purpose, tuning) in MODELS
        .into_iter()
        .flat_map(|model| purposes.map(|purpose| tunings.clone().map(|tuning| (model, purpose, tuning))))
        .flatten()
    {
        let [fused, plain] = backends().map(|backend| {
            let (encoder, items) =
                (for_training(model, purpose, tuning.clone(), &backend), labelled(model, purpose));
            let task = FineTuning { encoder: &encoder, backend: &backend, train: &items, dev: &[] };
            // LoRA starts with one factor at zero, which gives the other no gradient until a step is taken.
            train(
                &task,
                &backend,
                &Schedule { epochs: usize::from(tuning != Tuning::Full), rate: 0.01, ..Schedule::default() },
                None,
                &Run::default(),
            )
            .unwrap();
            let (mut pass, mut gradients) = (Pass::training(&backend, 1), Gradients::default());
            let (loss, _) = task.loss(&mut pass, &task.examples(0)).unwrap();
            pass.backward(&loss, &mut gradients).unwrap();
            let learners =
                encoder.weights().iter().filter(|weight| tuning == Tuning::Full || weight.learns());
            learners
                .map(|weight| {
                    (weight.name().to_owned(), gradients.to_vec(weight).unwrap().unwrap_or_default())
                })
                .collect::<Vec<_>>()
        });
        assert!(!fused.is_empty() && fused.len() == plain.len());
        for ((name, fused), (_, plain)) in fused.iter().zip(&plain) {
            let (length, errors) =
                (anlam_kernels::norm(fused), fused.iter().zip(plain).map(|(a, b)| a - b).collect::<Vec<_>>());
            // A softmax ignores what is added to all its scores, which is all that a key's bias does.
            let is_idle = name.ends_with("key.bias") || name.ends_with("k_lin.bias");
            assert!(
                !fused.is_empty() && (is_idle || length > 1e-7),
                "{model} {purpose:?}: {name} has no gradient"
            );
            assert!(
                tuning != Tuning::Full || anlam_kernels::norm(&errors) < 1e-3 * length + 1e-4,
                "{model} {purpose:?}: {name}"
            );
        }
    }
}

fn tensor_names(folder: &Path) -> BTreeSet<String> {
    let bytes = fs::read(folder.join("adapter_model.safetensors")).unwrap();
    safetensors::SafeTensors::deserialize(&bytes).unwrap().names().into_iter().map(str::to_owned).collect()
}

#[test]
fn a_tuned_model_learns_and_comes_back_from_its_folder() {
    for (model, (purpose, head)) in MODELS.into_iter().flat_map(|model| HEADS.map(|head| (model, head))) {
        for tuning in [Tuning::Full, Tuning::Lora(LoraSettings::default())] {
            let (encoder, items) =
                (for_training(model, purpose, tuning.clone(), &EXACT), labelled(model, purpose));
            let task = FineTuning { encoder: &encoder, backend: &EXACT, train: &items, dev: &[] };
            let epochs = train(
                &task,
                &EXACT,
                &Schedule { epochs: 60, rate: 0.01, ..Schedule::default() },
                None,
                &Run::default(),
            )
            .unwrap();
            assert!(
                epochs[55..].iter().map(|epoch| epoch.loss).sum::<f64>() < 4.5 * epochs[0].loss,
                "{model}-{head}"
            );

            let root = tempfile::tempdir().unwrap();
            let (path, is_full) = (root.path().join("saved"), tuning == Tuning::Full);
            let folder = NewFolder::create(&path, &[], false, is_model_file).unwrap();
            if is_full { encoder.save(&folder) } else { encoder.save_adapter(&folder, model, None) }.unwrap();
            folder.commit().unwrap();
            let moved = root.path().join("moved");
            fs::rename(path, &moved).unwrap();
            let adapter = (!is_full).then(|| Adapter::open(&moved).unwrap());
            let reopened =
                open(&if is_full { moved.clone() } else { tiny(model) }, purpose, adapter.as_ref(), &EXACT)
                    .unwrap();
            assert_close(&scores(&reopened, model, &EXACT), &scores(&encoder, model, &EXACT), model);
            assert_eq!(reopened.labels(), ["çift", "tek"]);
            if !is_full && ["distilbert", "roberta", "electra", "albert", "convbert"].contains(&model) {
                assert_eq!(tensor_names(&moved), tensor_names(&tiny(&format!("{model}-{head}"))));
            }
        }
    }
}

#[test]
fn an_adapter_without_its_head_or_on_another_base_is_refused() {
    let folder = copy_of("electra-sequence");
    let path = folder.path().join("adapter_model.safetensors");
    let bytes = fs::read(&path).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensors();
    fs::write(
        path,
        safetensors::serialize(tensors.into_iter().filter(|(name, _)| !name.contains("out_proj")), None)
            .unwrap(),
    )
    .unwrap();
    let adapter = Adapter::open(folder.path()).unwrap();
    let message = failure(open(&tiny("electra"), Purpose::Texts, Some(&adapter), &EXACT));
    assert!(
        message.contains("adapter_model.safetensors: the tensor classifier.out_proj.weight is missing"),
        "{message}"
    );
    for base in ["convbert", "distilbert"] {
        assert!(
            failure(open(&tiny(base), Purpose::States, Some(&adapter), &EXACT)).contains("query.lora_"),
            "{base}"
        );
    }
}

#[test]
fn a_mismatched_or_cut_checkpoint_names_the_tensor() {
    for (setting, value, tensor) in [
        ("intermediate_size", 25, "intermediate.dense.weight has the shape [24, 16]"),
        ("num_hidden_layers", 3, "layer.2.attention.self.query.weight is missing"),
    ] {
        let folder = copy_of("electra");
        change_setting(&folder.path().join("config.json"), setting, json!(value));
        assert!(failure(open(folder.path(), Purpose::States, None, &EXACT)).contains(tensor));
    }
    for (model, file) in
        [("electra", "model.safetensors"), ("roberta", "pytorch_model.bin"), ("bert", "pytorch_model.bin")]
    {
        let (folder, bytes) = (copy_of(model), fs::read(tiny(model).join(file)).unwrap());
        for length in (0..bytes.len()).step_by(bytes.len() / 40).chain([bytes.len() - 30]) {
            fs::write(folder.path().join(file), &bytes[..length]).unwrap();
            let message = failure(open(folder.path(), Purpose::States, None, &EXACT));
            assert!(message.contains("cut short"), "{model} {length}: {message}");
            assert!(
                model != "electra" || length < bytes.len() / 2 || message.contains("the tensor "),
                "{message}"
            );
        }
    }
}

#[test]
fn unsupported_options_are_refused_by_name() {
    let config = [
        ("position_embedding_type", json!("relative_key")),
        ("is_decoder", json!(true)),
        ("hidden_act", json!("mish")),
        ("model_type", json!("gpt2")),
        ("num_groups", json!(2)),
    ];
    for (name, value) in config {
        let folder = copy_of("convbert");
        change_setting(&folder.path().join("config.json"), name, value);
        assert!(failure(open(folder.path(), Purpose::States, None, &EXACT)).contains(&format!("{name} = ")));
    }
    for (name, value) in [
        ("use_dora", json!(true)),
        ("bias", json!("all")),
        ("init_lora_weights", json!("pissa")),
        ("added_next_year", json!([1])),
    ] {
        let folder = copy_of("electra-token");
        change_setting(&folder.path().join("adapter_config.json"), name, value);
        assert!(failure(Adapter::open(folder.path())).contains(&format!("{name} = ")));
    }
}

#[test]
fn windows_fit_the_position_table_and_keep_each_piece_once() {
    let tokenizer = open(&tiny("roberta"), Purpose::States, None, &EXACT).unwrap().tokenizer;
    for length in 0..=60 {
        let pieces: Vec<u32> = (10..10 + length).collect();
        let windows = tokenizer.windows(&pieces);
        assert!(
            windows.iter().all(|window| window.ids.len() <= 16) && (windows.len() == 1) == (length <= 14)
        );
        assert_eq!(
            windows.iter().flat_map(|window| window.ids[window.kept.clone()].to_vec()).collect::<Vec<_>>(),
            pieces
        );
    }
}

#[test]
fn a_text_gets_the_same_vector_alone_and_in_a_batch_and_its_end_counts() {
    let long = "kitap okudu ".repeat(300);
    let texts = ["ev", "", &format!("{long} ev"), &format!("{long} güzel"), "Bugün hava güzel!"];
    for precision in [Precision::F32, Precision::Bf16, Precision::Mixed, Precision::Int8] {
        let backend = Backend::Fused(precision);
        let encoder = open(&tiny("modernbert"), Purpose::States, None, &backend).unwrap();
        let embedder = Embedder::new(&encoder, &backend, None, None).unwrap();
        let alone = texts.map(|text| embedder.texts(&[text]).unwrap());
        assert_eq!(embedder.texts(&texts).unwrap(), alone.concat());
        assert_ne!(alone[2], alone[3]);
    }
}

#[test]
fn pooling_follows_the_options_and_sentence_transformers() {
    let (encoder, expected) = (open(&tiny("bert"), Purpose::States, None, &EXACT).unwrap(), expected("bert"));
    let (text, states) = (expected.texts[0].as_str(), expected.first_layer[0].chunks(16).collect::<Vec<_>>());
    let mean = |rows: &[&[f32]]| {
        (0..16)
            .map(|column| rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32)
            .collect::<Vec<_>>()
    };
    let embedder = |pooling| Embedder::new(&encoder, &EXACT, Some(-2), Some(pooling)).unwrap();
    assert_close(&embedder(Pooling::Mean).texts(&[text]).unwrap(), &mean(&states), "mean");
    assert_close(&embedder(Pooling::Cls).texts(&[text]).unwrap(), states[0], "cls");
    let name = text.find("İzmir").unwrap()..text.find(" kitap").unwrap();
    assert_close(
        &embedder(Pooling::Mean).words(&[text], &[vec![name]]).unwrap(),
        &mean(&states[2..6]),
        "word",
    );

    let (encoder, expected) = (
        open(&tiny("sentences"), Purpose::States, None, &EXACT).unwrap(),
        read::<Value>(&tiny("sentences.json")),
    );
    let texts: Vec<_> = expected["texts"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let vectors = Embedder::new(&encoder, &EXACT, None, None).unwrap().texts(&texts).unwrap();
    assert_close(&vectors, &Vec::<f32>::deserialize(&expected["tiny"]).unwrap(), "sentence-transformers");
}

#[test]
fn threads_that_share_a_device_get_the_answers_of_one() {
    for backend in backends() {
        let encoder = open(&tiny("bert"), Purpose::States, None, &backend).unwrap();
        let batch: Batch = windows("bert").iter().cycle().take(200).collect();
        let states =
            || encoder.last_states(&mut Pass::inference(&backend), &batch).unwrap().to_floats().unwrap();
        let alone = states();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..10).for_each(|_| assert_close(&states(), &alone, "beside other threads")));
            }
        });
    }
}
