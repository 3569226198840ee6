//! The foreign formats of word vectors. A file's content chooses its reader, so the seeds tell the targets apart.

use anlam_io::Run;
use anlam_vectors::formats::{self, Format, ReadOptions};
use anlam_vectors::{AnalogyRule, Card, Ngrams, Result, Subwords, Table, Vectors, Vocabulary};
use bytemuck::cast_slice;
use rand::RngExt;

use crate::{Random, Target, file_of, reshape, seeds_of};

pub const WORD2VEC: Target = Target {
    name: "word2vec",
    seeds: || {
        let mut seeds =
            seeds_of(&["\u{feff}2 2\r\nev 0,5 -1\r\n\r\nya da 2e-1 +2 \r\n", "1 1\nev\t1\nev\t2"]);
        seeds.extend([Format::Word2vecBin, Format::Word2vecText].map(|format| written(&sample(), format)));
        seeds
    },
    check,
    reshape: with_piece,
};

pub const GLOVE: Target = Target {
    name: "glove",
    seeds: || {
        let mut seeds = seeds_of(&["ev .5 -1\rçay .25 2\r", "\nilk 11\t0,5\t-1\n  çay  1 2\nsu 3 4\nsu 5 6"]);
        let wide: Vec<u16> = "\u{feff}ev 1 2\nçay 3 4\n".encode_utf16().collect();
        seeds.extend([written(&sample(), Format::Glove), cast_slice(&wide).to_vec()]);
        seeds
    },
    check,
    reshape: with_piece,
};

pub const FASTTEXT: Target = Target { name: "fasttext", seeds: fasttext_seeds, check, reshape: with_number };

fn with_piece(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    reshape::with_piece(
        input,
        " ¦\n¦\r¦\t¦0¦ 1¦4294967295¦,5¦e38¦ nan¦ -inf¦\u{feff}¦\u{a0}¦ş¦\nsu 1 2\n",
        random,
    )
}

/// fastText's sizes come before its long runs of floats.
fn with_number(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let (mut bytes, end) = (input.to_vec(), input.len().min(256));
    let width = *[4, 4, 8].get(random.random_range(0..6))?;
    reshape::number(&mut bytes[..end], [width, if random.random() { 4 } else { 1 }], random).map(|()| bytes)
}

fn sample() -> Vectors {
    let table = |rows| Table::from_fn(rows, 2, |id, row| row.copy_from_slice(&[id as f32 - 0.5, 0.25]));
    let subwords = Subwords::new(Ngrams { min: 2, max: 4, buckets: 3 }, vec![(0, 0), (2, 1)], table(2));
    Vectors::new(Vocabulary::new(["kedi", "ışık"], vec![2, 1]), table(2), Some(subwords), Card::default())
}

fn written(vectors: &Vectors, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    formats::write_to(vectors, format, &mut bytes, &Run::default()).unwrap();
    bytes
}

/// The sample as fastText writes it now, as it once did, quantised, and pruned too.
fn fasttext_seeds() -> Vec<Vec<u8>> {
    const PRUNED: std::ops::Range<usize> = 84..92;
    let plain = written(&sample(), Format::Fasttext);
    let (rest, output) = plain.split_at(plain.len() - 17 - 2 * 8);
    let (dictionary, input) = rest.split_at(rest.len() - 17 - 5 * 8);
    let (settings, words) = (&dictionary[..PRUNED.start], &dictionary[PRUNED.end..]);
    let codebook =
        |dim: u32| [cast_slice(&[dim, 1, dim, dim]), &vec![0x3F; 1024 * dim as usize][..]].concat();
    let quantized = |rows: u8| {
        let (shape, codes) = ([rows.into(), 0, 2, 0, rows.into()], Vec::from_iter(0..rows));
        [&[1, 1], cast_slice::<u32, u8>(&shape), &codes, &codebook(2), &codes, &codebook(1)].concat()
    };
    vec![
        [&settings[8..], words, &input[1..], &output[1..]].concat(),
        [dictionary, &quantized(5)].concat(),
        [settings, &1u64.to_le_bytes(), words, cast_slice(&[2u32, 0]), &quantized(3)].concat(),
        plain.clone(),
    ]
}

/// The vectors in `bytes`, or only the first few.
pub fn read(bytes: &[u8], limit: Option<usize>) -> Result<Vectors> {
    let options = ReadOptions { limit, ..ReadOptions::default() };
    Ok(formats::read(&file_of(bytes, ""), &options, &Run::default())?.vectors)
}

fn rows(vectors: &Vectors) -> Vec<Vec<f32>> {
    (0..vectors.vocabulary().len()).map(|id| vectors.table().row(id)).collect()
}

fn check(input: &[u8]) {
    let (Ok(vectors), false) = (read(input, None), anlam_io::ModelFile::recognises(input)) else { return };
    let (vocabulary, all) = (vectors.vocabulary(), rows(&vectors));
    assert!(!all.is_empty() && all.iter().flatten().all(|value| value.is_finite()));
    assert!(vocabulary.iter().enumerate().all(|(id, word)| vocabulary.id(word) == Some(id)));
    // One of these at a time, since each costs as much as the parser.
    match input.len() % 3 {
        0 => assert_eq!(rows(&read(input, Some(1)).unwrap()), all[..1]),
        1 => assert_eq!(rows(&read(&written(&vectors, Format::Word2vecText), None).unwrap()), all),
        _ => _ = ask(&vectors),
    }
}

/// Looks up known and unseen words, and searches with and without the index.
pub fn ask(vectors: &Vectors) -> Result<()> {
    let first = vectors.vocabulary().word(0);
    let words: Vec<_> =
        [&first, "kedi", "bankalardan"].iter().flat_map(|word| vectors.vector(word)).collect();
    assert!(words.iter().all(|word| word.values.len() == vectors.dim()));
    assert!(vectors.quantized().first_words(3).vocabulary().len() <= 3);
    let Some((word, last)) = words.first().zip(words.last()) else { return Ok(()) };
    let found = [vectors.near(&words, &[], 3)?, vectors.analogy([word, last, word], AnalogyRule::CosMul, 3)?];
    for neighbors in found {
        assert!(neighbors.len() <= 3 && neighbors.is_sorted_by(|a, b| a.score >= b.score), "{neighbors:?}");
    }
    Ok(())
}
