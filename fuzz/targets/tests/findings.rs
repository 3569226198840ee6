//! Inputs that once caused a panic, a hang, a huge allocation or a wrong result.

use std::fmt::Display;

use anlam_fuzz_targets::reshape::{Parts, Tensor};
use anlam_fuzz_targets::{Target, embed_with, in_crates, open_and_ask, read_vectors};
use anlam_text::tweets::BertweetPreprocessor;
use bytemuck::cast_slice;
use serde_json::{Value, json};

fn parts_of(path: &str) -> Parts {
    Parts::of(&std::fs::read(in_crates(path)).unwrap()).unwrap()
}

fn stored(name: &str) -> Parts {
    parts_of(&format!("anlam-cli/tests/stored/1-{name}.anlam"))
}

fn with_header(name: &str, pointer: &str, value: Value) -> Parts {
    let mut model = stored(name);
    *model.header.pointer_mut(pointer).unwrap() = value;
    model
}

fn tensor<'a>(model: &'a mut Parts, name: &str) -> &'a mut Tensor {
    model.tensors.iter_mut().find(|tensor| tensor.name == name).unwrap()
}

fn filled(name: &str, part: &str, number: &[u8]) -> Parts {
    let mut model = stored(name);
    let bytes = &mut tensor(&mut model, part).bytes;
    *bytes = number.repeat(bytes.len() / number.len());
    model
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Display>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_damaged(model: &Parts, cause: &str) {
    assert_refused(open_and_ask(&model.joined()), cause);
}

#[test]
fn a_matrix_of_no_rows_cannot_claim_any_width() {
    let mut model = stored("fasttext");
    for name in ["vocabulary.ends", "vocabulary.counts"] {
        tensor(&mut model, name).resize(vec![0]);
    }
    for name in ["vectors", "subwords.vectors"] {
        tensor(&mut model, name).resize(vec![0, 1 << 40]);
    }
    assert_damaged(&model, "larger than the file");
}

#[test]
fn models_nest_only_so_deep() {
    let (mut outer, mut inner) = (stored("ensemble"), stored("linear").joined());
    for _ in 0..33 {
        let part = tensor(&mut outer, "parts.0");
        (part.shape, part.bytes) = (vec![inner.len() as u64], inner);
        inner = outer.joined();
    }
    assert_damaged(&outer, "more than 32 deep");
}

#[test]
fn a_word_that_a_model_holds_twice_survives_a_limit() {
    let model = filled("fasttext", "vocabulary.ends", &0u64.to_le_bytes());
    assert_eq!(read_vectors(&model.joined(), Some(3)).unwrap().vocabulary().len(), 1);
}

#[test]
fn damaged_numbers_give_an_error_and_no_answer() {
    let nan = f32::NAN.to_le_bytes();
    assert_damaged(&filled("linear", "biases", &nan), "not a number");
    assert_damaged(&with_header("linear", "/shares/0", json!(-1.0)), "from 0 to 1");
    assert_damaged(&filled("documents", "mean", &nan), "NaN");
    assert_damaged(&filled("documents", "documents", &nan), "unit length");
    assert_damaged(&filled("documents", "vocabulary.counts", &[0xFF; 8]), "differ in size");
}

#[test]
fn a_row_whose_length_overflows_gets_no_score_from_the_index() {
    let vectors = read_vectors(b"ev 1 1\nsu 3e38 3e38\n", None).unwrap();
    vectors.prepare_search();
    assert_refused(vectors.near(&[vectors.vector("ev").unwrap()], &[], 1), "'su'");
}

#[test]
fn sizes_in_a_header_are_bounded() {
    assert_damaged(&with_header("window", "/shape/window", json!(u64::MAX)), "far too large");
    assert_damaged(&with_header("fasttext", "/ngrams/max", json!(257)), "limit is 256");
    assert_damaged(&with_header("documents", "/shape/dim", json!(10_000)), "wrong size");
}

#[test]
fn foreign_vectors_cannot_grow_far_beyond_their_file() {
    let quantized = &(Target::named("fasttext").seeds)()[1];
    let changed = |place: usize, number: u32| {
        [&quantized[..4 * place], &number.to_le_bytes(), &quantized[4 * place + 4..]].concat()
    };
    assert_refused(read_vectors(&changed(12, u32::MAX), None), "limit is 256");

    let mut wide = changed(2, 129);
    let codebook = wide.windows(16).position(|sizes| sizes == cast_slice::<u32, u8>(&[2, 1, 2, 2])).unwrap();
    wide[codebook..][..16].copy_from_slice(cast_slice(&[129u32, 1, 129, 129]));
    assert_refused(read_vectors(&wide, None), "more than 128 numbers");

    let endless = [&b"2 1\nev \0\0\0\0"[..], &vec![b'a'; 2 << 20]].concat();
    assert_refused(read_vectors(&endless, None), "more than 1 MiB");
}

#[test]
fn a_pickle_cannot_claim_or_build_much() {
    let refusal = |instructions: &[u8]| {
        let start = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
        embed_with("anlam-nn/tests/tiny/bert/pytorch_model.bin", &[start, instructions].concat())
    };
    let doubling = [&b"X\0\0\x01\0"[..], &[b'a'; 1 << 16], &b"q\0h\0\x86".repeat(40)].concat();
    assert_refused(refusal(&doubling), "far larger or deeper");
    assert_refused(refusal(&[&b"N"[..], &[0x85; 1 << 20]].concat()), "far larger or deeper");
    assert_refused(refusal(b"X\xFF\xFF\xFF\xFF"), "cannot be read");
    assert_refused(refusal(&[0x8a; 200]), "cannot be read");
}

#[test]
fn an_empty_tensor_of_a_checkpoint_is_refused() {
    let file = "anlam-nn/tests/tiny/albert/model.safetensors";
    let mut checkpoint = parts_of(file);
    checkpoint.tensors.iter_mut().for_each(|tensor| tensor.resize(vec![1 << 40, 0]));
    assert_refused(embed_with(file, &checkpoint.joined()), "too few or too many bytes");
}

#[test]
fn a_sentence_of_only_an_empty_node_is_neither_lost_nor_joined_to_the_next() {
    let text = ["0.1", "1", "0.1"].map(|id| format!("{id}\tev{}\n\n", "\t_".repeat(8))).concat();
    assert_eq!(anlam_io::conllu::parse(&text, "f".as_ref(), 1).unwrap().len(), 3);
}

#[test]
fn a_first_word_of_zero_bytes_does_not_make_text_a_model_file() {
    assert_eq!(read_vectors(b"1 1\n\0\0\0\0{ 7\n", None).unwrap().table().row(0), [7.0]);
}

#[test]
fn addresses_that_hold_one_another_do_not_double_a_tweet_at_each_step() {
    let tweet = "a.co ".repeat(41) + &String::from_iter((0..40).map(|path| format!("a.co.a.co/{path} ")));
    assert!(BertweetPreprocessor::new([]).apply(&tweet).len() <= 64 * tweet.len());
}
