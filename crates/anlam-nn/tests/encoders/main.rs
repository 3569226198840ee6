//! Tiny random encoders against what `transformers` and PEFT computed with them (`bench/tiny_models.py`).

mod refusals;
mod tuning;

use std::fs;
use std::path::{Path, PathBuf};

use anlam_nn::encoder::*;
use anlam_nn::{Backend, Pass, Precision, Result};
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
