//! The model file. Each kind is opened and then asked something, since a bad shape or index shows only in use.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_classify::{BaseEncoder, Classifier};
use anlam_io::{Bytes, ModelFile};
use anlam_nn::encoder::{Feed, Pin};
use anlam_nn::{Backend, Precision};
use anlam_tag::{Companions, EncoderPin, Sentence, Tagger, Words};
use anlam_text::diacritics::Restorer;
use anlam_vectors::Vectors;
use anlam_vectors::documents::{Documents, Lemmatize, OpenLemmatizer};

use crate::{Target, in_crates, reshape, text, vectors};

pub const TARGET: Target =
    Target { name: "model", seeds, check: |input| _ = open_and_ask(input), reshape: reshape::safetensors };

const STORED: &str = "anlam-cli/tests/stored";
const LARGEST_SEED: usize = 256 << 10;
const TEXTS: [&str; 3] = ["Kedi, tilkiler geliyordu. kitab guzel #faiz", "", "zzz"];
const BACKEND: Backend = Backend::Fused(Precision::Mixed);
const LEMMATIZER: OpenLemmatizer = |_| Ok(Arc::new(WordsAsLemmas));

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn seeds() -> Vec<Vec<u8>> {
    let mut paths: Vec<_> =
        in_crates(STORED).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files = paths.iter().filter_map(|path| std::fs::read(path).ok());
    files.filter(|file| ModelFile::recognises(file) && file.len() <= LARGEST_SEED).collect()
}

/// Whatever a model pins, it gets one of the repository's tiny encoders.
fn tiny_encoder(pin: &Pin) -> PathBuf {
    match pin.short_name() {
        name @ ("1-elmo" | "1-encoder") => in_crates(STORED).join(name),
        "elmo" => in_crates("anlam-nn/tests/tiny/elmo"),
        _ => in_crates("anlam-nn/tests/tiny/bert"),
    }
}

/// Stands in for a copied tagger, since taggers are fuzzed alone.
struct WordsAsLemmas;

impl Lemmatize for WordsAsLemmas {
    fn lemmas(&self, texts: &[&str]) -> anlam_io::Result<Vec<String>> {
        Ok(texts.iter().map(|text| anlam_text::lower(text)).collect())
    }

    fn file(&self) -> std::io::Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

struct TinySurroundings;

impl anlam_tag::Surroundings for TinySurroundings {
    type Error = Box<dyn Error>;

    fn bundled(&self) -> Outcome<Companions> {
        let file = ModelFile::open(&in_crates(STORED).join("1-fasttext.anlam"))?;
        Ok(Companions { vectors: Vectors::from_file(&file)?, restorer: None })
    }

    fn encoder(&self, pin: &EncoderPin) -> Outcome<(PathBuf, Option<Feed>)> {
        Ok((tiny_encoder(&pin.base), None))
    }
}

/// Opens a model of any kind and uses it. The error is the first refusal.
pub fn open_and_ask(input: &[u8]) -> Outcome {
    let file = ModelFile::parse(Path::new("fuzzed"), Bytes::new(input.to_vec()))?;
    match file.kind() {
        "vectors" => Ok(vectors::ask(&Vectors::from_file(&file)?)?),
        "documents" => search(&Documents::from_file(&file, LEMMATIZER)?),
        "tagger" => tag(&Tagger::from_file(file, BACKEND, &TinySurroundings)?),
        "diacritics" => Ok(Restorer::from_file(&file).map(|restorer| text::restore(&restorer, TEXTS[0]))?),
        _ => classify(file),
    }
}

fn search(documents: &Documents) -> Outcome {
    let vectors = documents.embed(&TEXTS)?;
    assert_eq!(vectors.len(), TEXTS.len() * documents.dim());
    let matches = documents.nearest(&vectors, 3);
    assert_eq!(matches.len(), TEXTS.len());
    for found in matches.iter().flatten() {
        assert!(found.index < documents.rows().len() && found.index < documents.excerpts().len());
        assert!(found.score.is_finite());
    }
    Ok(())
}

fn tag(tagger: &Tagger) -> Outcome {
    for words in [Words::Split, Words::Whole] {
        let mut sentences = Vec::new();
        anlam_text::for_each_sentence(TEXTS[0], |tokens| {
            sentences.push(Sentence::from_text(TEXTS[0], tokens))
        });
        let typed = sentences.clone();
        tagger.annotate(&mut sentences, words)?;
        assert!(sentences.iter().map(Sentence::unsplit).eq(typed));
        for sentence in &sentences {
            assert!(sentence.words().all(|word| word.upos.is_some() == tagger.outputs().upos));
            assert!(
                anlam_tag::entities(sentence).iter().all(|entity| entity.tokens.end <= sentence.tokens.len())
            );
        }
    }
    Ok(())
}

fn classify(file: ModelFile) -> Outcome {
    let encoder = |pin: &Pin| Ok(BaseEncoder { pin: pin.clone(), folder: tiny_encoder(pin), feed: None });
    let around = anlam_classify::Surroundings { backend: BACKEND, lemmatizer: LEMMATIZER, encoder: &encoder };
    let classifier = Classifier::from_file(file, &around)?;
    let predictions = classifier.predict(&TEXTS)?;
    assert_eq!(predictions.len(), TEXTS.len());
    for prediction in &predictions {
        assert_eq!(prediction.ranking().len(), classifier.labels().len());
        assert!(prediction.probabilities.iter().all(|share| (0.0..1.01).contains(share)), "{prediction:?}");
    }
    classifier.has_seen(TEXTS[0]);
    Ok(classifier.explain("kedi kitab", predictions[0].class).map(drop)?)
}
