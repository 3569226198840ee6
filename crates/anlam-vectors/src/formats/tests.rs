//! The numbers that come out of each format. What the user is told is tested on the binary.

use std::path::Path;

use anlam_io::{Destination, Run};
use bytemuck::cast_slice;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{Card, Ngrams, Result, Subwords, Table, Vectors, Vocabulary};

const READABLE: [Format; 5] =
    [Format::Anlam, Format::Word2vecBin, Format::Word2vecText, Format::Glove, Format::Fasttext];

fn load_first(limit: Option<usize>, bytes: &[u8]) -> Result<Loaded> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read(file.path(), &ReadOptions { limit, encoding: None }, &Run::default())
}

fn load(bytes: &[u8]) -> Vectors {
    load_first(None, bytes).unwrap().vectors
}

fn bytes_as(format: Format, vectors: &Vectors) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(vectors, format, &Destination::file(file.path(), [""; 0]).unwrap(), &Run::default()).unwrap();
    std::fs::read(&file).unwrap()
}

fn numbers(vectors: &Vectors) -> Vec<f32> {
    (0..vectors.table().rows()).flat_map(|id| vectors.table().row(id)).collect()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// Three words, and a vector for every third bucket.
fn with_subwords() -> Vectors {
    let table = |rows| Table::from_fn(rows, 2, |id, row| row.copy_from_slice(&[(id as f32).cos(), 0.5]));
    let entries = (0..10).map(|row| (row * 3, row)).collect();
    let subwords = Subwords::new(Ngrams { min: 3, max: 6, buckets: 30 }, entries, table(10));
    let vocabulary = Vocabulary::new(["ışık", "</s>", "öğretmen"], vec![9, 7, 5]);
    Vectors::new(vocabulary, table(3), Some(subwords), Card::default())
}

#[test]
fn any_finite_float_survives_every_format_across_blocks() {
    let (words, dim, mut random) = (11_000, 100, Xoshiro256PlusPlus::seed_from_u64(1));
    let any_float = std::iter::repeat_with(|| f32::from_bits(random.random()));
    let values: Vec<f32> = any_float.filter(|value| value.is_finite()).take(words * dim).collect();
    let vocabulary = Vocabulary::new((0..words).map(|id| format!("söz{id}")), Vec::new());
    let vectors = Vectors::new(vocabulary, Table::new(values.clone(), dim), None, Card::default());
    for format in READABLE {
        let loaded = load_first(None, &bytes_as(format, &vectors)).unwrap();
        assert_eq!(loaded.format, format);
        assert!(loaded.vectors.vocabulary().iter().eq(vectors.vocabulary().iter()), "{format}");
        assert!(numbers(&loaded.vectors) == values && loaded.vectors.subwords().is_none(), "{format}");
    }
}

#[test]
fn fasttext_keeps_unseen_words_counts_and_only_the_buckets_in_use() {
    let vectors = with_subwords();
    let back = load(&bytes_as(Format::Fasttext, &vectors));
    assert_close(&numbers(&back), &numbers(&vectors));
    assert_close(&back.vector("ışıklı").unwrap().values, &vectors.vector("ışıklı").unwrap().values);
    assert_eq!(back.vocabulary().counts(), [9, 7, 5]);
    assert_eq!(back.subwords().unwrap().table().rows(), 10);
}

#[test]
fn a_limit_keeps_the_first_words_and_the_subwords() {
    let vectors = with_subwords();
    for format in READABLE {
        let first = load_first(Some(2), &bytes_as(format, &vectors)).unwrap().vectors;
        assert_close(&numbers(&first), &numbers(&vectors)[..4]);
        assert_eq!(first.subwords().is_some(), matches!(format, Format::Anlam | Format::Fasttext));
    }
}

#[test]
fn every_truncation_of_a_binary_format_is_called_cut_short() {
    for (format, signature) in [(Format::Fasttext, 4), (Format::Word2vecBin, 4), (Format::Anlam, 9)] {
        let bytes = bytes_as(format, &with_subwords());
        // The last byte of word2vec's is an optional newline.
        for length in signature..bytes.len() - 1 {
            let message = load_first(None, &bytes[..length]).unwrap_err().to_string();
            assert!(message.contains("cut short"), "{format} at {length}: {message}");
        }
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let mut files =
        READABLE[1..].iter().map(|&format| bytes_as(format, &with_subwords())).collect::<Vec<_>>();
    files.push(pruned_ftz());
    for bytes in files {
        let damaged = (0..bytes.len().min(250)).flat_map(|at| [0, b'9', 0xFF].map(|byte| (at, byte)));
        let load_damaged = |&(at, byte): &(usize, u8)| {
            load_first(None, &[&bytes[..at], &[byte], &bytes[at + 1..]].concat()).is_err()
        };
        assert!(damaged.filter(load_damaged).count() > 0);
    }
}

#[test]
fn binary_records_may_end_in_a_newline_or_not() {
    // These floats hold the bytes of a newline and a space.
    let values = [f32::from_le_bytes(*b"\n \n?"), 1.0, 2.0, f32::from_le_bytes(*b"  \n\n")];
    for end in [&b"\n"[..], b""] {
        let vectors = load(
            &[b"2 2\nev ", cast_slice(&values[..2]), end, b"su ", cast_slice(&values[2..]), end].concat(),
        );
        assert!(vectors.vocabulary().iter().eq([b"ev", b"su"]));
        assert_eq!(numbers(&vectors), values);
    }
}

#[test]
fn words_may_hold_spaces() {
    let vectors = load("ev 1 2\na\u{a0}b 3 4\nya da 5 6\n".as_bytes());
    assert!(vectors.vocabulary().iter().eq(["ev", "a\u{a0}b", "ya da"].map(str::as_bytes)));
    assert_eq!((vectors.dim(), numbers(&vectors)), (2, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let utf16: Vec<u16> = "\u{feff}2 2\r\nev 0.5 -1\r\nçay 0.25 2\r\n".encode_utf16().collect();
    let files = [
        "\u{feff}2 2\nev 0.5 -1\nçay 0.25 2".as_bytes(),
        "2 2 \r\nev 0.500000 -1.000000 \r\n\r\nçay 2.5e-1 +2 \r\n\r\n".as_bytes(),
        "ev 0.5 -1\rçay 0.25 2\r".as_bytes(),
        "\nev\t0,5\t-1\n  çay   0,25 2\n".as_bytes(),
        // GloVe's header leaves out its last row.
        "1 2\nev .5 -1\nçay .25 2\n".as_bytes(),
        "ev 0.5 -1\nev 7 7\nçay 0.25 2\nev 8 8\n".as_bytes(),
        cast_slice(&utf16),
    ];
    for file in files {
        let vectors = load(file);
        assert!(vectors.vocabulary().iter().eq(["ev", "çay"].map(str::as_bytes)));
        assert_eq!(numbers(&vectors), [0.5, -1.0, 0.25, 2.0]);
    }
}

/// One word of three numbers with 3-grams, of which pruning left `<ev`. Centroid `n` holds `n`s; norms double.
fn pruned_ftz() -> Vec<u8> {
    let centroids = |width| (0..256 * width).map(move |at| (at / width) as f32);
    let parts: [&[u8]; 13] = [
        cast_slice(&[793_712_314u32, 12, 3, 5, 5, 1, 5, 1, 3, 3, 2_000_000, 3, 3, 100, 0, 0, 1, 1, 0]),
        cast_slice(&[10u64, 1]),
        b"ev\0\x0A\0\0\0\0\0\0\0\0",
        cast_slice(&[232_484u32, 0]),
        &[1, 1],
        cast_slice(&[2u64, 3]),
        cast_slice(&[4u32]),
        &[1, 2, 3, 8],
        cast_slice(&[3u32, 2, 2, 1]),
        &centroids(2).chain(centroids(1)).flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
        &[2, 2],
        cast_slice(&[1u32; 4]),
        &centroids(1).flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
    ];
    parts.concat()
}

#[test]
fn a_pruned_ftz_averages_only_the_ngrams_that_are_left() {
    assert_eq!(numbers(&load(&pruned_ftz())), [4.0, 4.0, 10.0]);
}

fn real(name: &str) -> Loaded {
    let path = Path::new(&std::env::var("ANLAM_TEST_DATA").unwrap()).join("formats").join(name);
    read(&path, &ReadOptions::default(), &Run::default()).unwrap()
}

/// The sums come from gensim 4, and from fastText for the two files that gensim refuses or recodes.
/// `</s>` has no n-grams, as in fastText.
#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn real_files_hold_what_their_own_tools_read() {
    use Format::{Fasttext, Glove, Word2vecBin, Word2vecText};
    let files = [
        ("finalfusion/similarity.bin", Word2vecBin, 41, 100, -238.011),
        ("finalfusion/similarity.nodims", Glove, 41, 100, -238.011),
        ("finalfusion/similarity.txt", Word2vecText, 41, 100, -238.011),
        ("gensim/cp852_fasttext.bin", Fasttext, 171, 2, 773.2062),
        ("gensim/crime-and-punishment.bin", Fasttext, 291, 5, 212.7132),
        ("gensim/crime-and-punishment.vec", Word2vecText, 291, 5, 212.7133),
        ("gensim/euclidean_vectors.bin", Word2vecBin, 2747, 10, 7493.0223),
        ("gensim/high_precision.kv.bin", Word2vecBin, 2, 2, -0.0004),
        ("gensim/high_precision.kv.txt", Word2vecText, 2, 2, -0.0004),
        ("gensim/lee_fasttext.bin", Fasttext, 1762, 10, -10161.0541),
        ("gensim/lee_fasttext.vec", Word2vecText, 1762, 10, -10161.29),
        ("gensim/lee_fasttext_new.bin", Fasttext, 1763, 10, -11780.6774),
        ("gensim/non_ascii_fasttext.bin", Fasttext, 171, 2, 303.5208),
        ("gensim/pang_lee_polarity_fasttext.bin", Fasttext, 1694, 100, 4.0423),
        ("gensim/test_glove.txt", Glove, 76, 50, 258.2226),
        ("gensim/toy-model.bin", Fasttext, 22, 5, 11.7236),
        ("gensim/toy-model.vec", Word2vecText, 22, 5, 11.7236),
        ("gensim/word2vec_pre_kv_c", Word2vecText, 1750, 10, -757.2185),
    ];
    for (name, expected_format, words, dim, expected_sum) in files {
        let Loaded { vectors, format } = real(name);
        assert_eq!(
            (format, vectors.vocabulary().len(), vectors.dim()),
            (expected_format, words, dim),
            "{name}"
        );
        let weighted = numbers(&vectors).into_iter().zip((1..=7).cycle());
        let sum: f64 = weighted.map(|(value, weight)| f64::from(value) * f64::from(weight)).sum();
        assert!((sum - expected_sum).abs() < 2e-4, "{name}: {sum}");
    }
}

#[test]
#[ignore = "needs ANLAM_TEST_DATA"]
fn a_real_model_matches_its_vec_and_fasttexts_unseen_words() {
    let [model, text] =
        ["bin", "vec"].map(|kind| real(&format!("gensim/crime-and-punishment.{kind}")).vectors);
    assert!(model.vocabulary().iter().eq(text.vocabulary().iter()));
    assert_close(&numbers(&model), &numbers(&text));
    assert_close(
        &model.vector("ışıklı").unwrap().values,
        &[0.017267, -0.027659, 0.037243, 0.081314, 0.055236],
    );
}
