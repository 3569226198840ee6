//! A set of word vectors and its file.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use anlam_io::{Destination, ModelFile, ModelWriter};
use anlam_text::Preprocessing;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::affixes::Lenders;
use crate::codes::Codes;
use crate::search::Index;
use crate::variants::Variants;
use crate::{Affixes, Error, Ngrams, Result, Subwords, Table, Vocabulary, VocabularyBuilder};

const KIND: &str = "vectors";
const MOST_SOURCES: usize = 100;

/// What a model says about itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// How text becomes this model's words.
    pub preprocessing: Preprocessing,
    /// The settings it was made with, by option name.
    pub settings: Map<String, Value>,
    /// The names of the files it was made from, without their folders.
    pub sources: Vec<String>,
    /// Figures about it, such as the loss of each epoch.
    pub scores: Map<String, Value>,
}

/// How a card names the file at `path`: without its folders, which are nobody else's business.
pub fn source_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// How a card names the files that its model was made from: the first 100, so that a million cannot swamp it.
pub fn source_names(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<String> {
    paths.into_iter().take(MOST_SOURCES).map(|path| source_name(path.as_ref())).collect()
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    card: Card,
    ngrams: Option<Ngrams>,
    affixes: Option<Affixes>,
}

/// Words with one vector each, and perhaps a way to make one for any other word.
#[derive(Debug, Clone)]
pub struct Vectors {
    vocabulary: Vocabulary,
    table: Table,
    subwords: Option<Subwords>,
    affixes: Option<Affixes>,
    /// Sorted when the first unseen word needs them.
    pub(crate) lenders: OnceLock<Lenders>,
    /// Gathered when the first word is not found as it was typed.
    pub(crate) variants: OnceLock<Variants>,
    pub(crate) index: Index,
    /// What the model says about itself.
    pub card: Card,
}

impl Vectors {
    /// A model whose `table` holds the finished vector of each word, subwords already mixed in.
    pub fn new(vocabulary: Vocabulary, table: Table, subwords: Option<Subwords>, card: Card) -> Self {
        assert_eq!(vocabulary.len(), table.rows());
        assert!(subwords.as_ref().is_none_or(|subwords| subwords.table().dim() == table.dim()));
        Self {
            vocabulary,
            table,
            subwords,
            affixes: None,
            lenders: OnceLock::new(),
            variants: OnceLock::new(),
            index: Index::default(),
            card,
        }
    }

    pub(crate) fn with_affixes(self, affixes: Option<Affixes>) -> Self {
        Self { affixes, ..self }
    }

    /// The known words.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The known words' vectors, by id.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The n-gram vectors, if the model has them.
    pub fn subwords(&self) -> Option<&Subwords> {
        self.subwords.as_ref()
    }

    /// How unseen words borrow from known ones, if they do.
    pub fn affixes(&self) -> Option<Affixes> {
        self.affixes
    }

    /// Whether a word outside the vocabulary can get a vector, from n-grams or from affixes.
    pub fn covers_unseen(&self) -> bool {
        self.subwords.is_some() || self.affixes.is_some()
    }

    /// Fails if a known word's vector holds NaN or infinity. Opening a mapped model does not look.
    pub fn check_finite(&self) -> Result<()> {
        let damaged = |id| Err(Error::NotFinite(self.vocabulary.word(id).into_owned()));
        self.table.first_non_finite_row().map_or(Ok(()), damaged)
    }

    /// The length of a vector.
    pub fn dim(&self) -> usize {
        self.table.dim()
    }

    /// The same model stored as int8, a quarter of the size.
    pub fn quantized(&self) -> Self {
        let subwords = self.subwords().map(|subwords| subwords.with_table(subwords.table().quantized()));
        Self::new(self.vocabulary.clone(), self.table.quantized(), subwords, self.card.clone())
            .with_affixes(self.affixes)
    }

    /// The same model with only its first `limit` words.
    pub fn first_words(self, limit: usize) -> Self {
        if limit >= self.vocabulary.len() {
            return self;
        }
        // A damaged file may hold a word twice.
        let (mut words, all) = (VocabularyBuilder::default(), &self.vocabulary);
        let ids: Vec<_> = (0..limit as u32).filter(|&id| words.insert(all.bytes(id as usize)).1).collect();
        let counts = ids.iter().filter_map(|&id| all.counts().get(id as usize)).copied().collect();
        let (vocabulary, table) = (words.build(counts), self.table.select(&ids));
        Self::new(vocabulary, table, self.subwords, self.card).with_affixes(self.affixes)
    }

    /// The vectors in an anlam model file, which stay mapped.
    pub fn from_file(file: &ModelFile) -> Result<Self> {
        let Header { card, ngrams, affixes } = file.header(KIND)?;
        let (vocabulary, table) = (Vocabulary::read(file)?, Table::read(file, "vectors")?);
        let subwords = ngrams.map(|ngrams| Subwords::read(file, ngrams)).transpose()?;
        let subwords_fit = subwords.as_ref().is_none_or(|subwords| subwords.table().dim() == table.dim());
        if vocabulary.len() != table.rows()
            || !subwords_fit
            || affixes.is_some_and(|affixes| affixes.meaning_dim > table.dim())
        {
            return Err(file.damaged("its words and vectors differ in size").into());
        }
        let indexed = file.shape("search.codes") == Some(&[table.rows(), table.dim()]);
        let index = indexed.then(|| Codes::read(file, "search")).transpose()?;
        Ok(Self {
            affixes,
            index: index.map(Index::of).unwrap_or_default(),
            ..Self::new(vocabulary, table, subwords, card)
        })
    }

    /// Writes an anlam model file to `out`.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let index = self.index.to_store(&self.table);
        let mut writer = ModelWriter::default();
        if let Some(index) = &index {
            index.write("search", self.dim(), &mut writer);
        }
        self.vocabulary.write(&mut writer);
        self.table.write("vectors", &mut writer);
        if let Some(subwords) = &self.subwords {
            subwords.write(&mut writer);
        }
        let header = Header {
            card: self.card.clone(),
            ngrams: self.subwords().map(Subwords::ngrams),
            affixes: self.affixes,
        };
        writer.write(KIND, &header, out)
    }

    /// Saves an anlam model file.
    pub fn save(&self, destination: &Destination) -> Result<()> {
        Ok(destination.write(|file| self.write(file))?)
    }
}
