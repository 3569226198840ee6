//! A set of word vectors and its file.

use std::io::{self, Write};

use anlam_io::{Destination, ModelFile, ModelWriter};
use anlam_text::Preprocessing;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Ngrams, Result, Subwords, Table, Vocabulary};

const KIND: &str = "vectors";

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

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    card: Card,
    ngrams: Option<Ngrams>,
}

/// Words with one vector each, and perhaps subwords for the words it lacks.
#[derive(Debug, Clone)]
pub struct Vectors {
    vocabulary: Vocabulary,
    table: Table,
    subwords: Option<Subwords>,
    /// What the model says about itself.
    pub card: Card,
}

impl Vectors {
    /// A model whose `table` holds the finished vector of each word, subwords already mixed in.
    pub fn new(vocabulary: Vocabulary, table: Table, subwords: Option<Subwords>, card: Card) -> Self {
        assert_eq!(vocabulary.len(), table.rows());
        assert!(subwords.as_ref().is_none_or(|subwords| subwords.table().dim() == table.dim()));
        Self { vocabulary, table, subwords, card }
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

    /// The length of a vector.
    pub fn dim(&self) -> usize {
        self.table.dim()
    }

    /// The same model stored as int8, a quarter of the size.
    pub fn quantized(&self) -> Self {
        let subwords = self.subwords().map(|subwords| subwords.with_table(subwords.table().quantized()));
        Self::new(self.vocabulary.clone(), self.table.quantized(), subwords, self.card.clone())
    }

    /// The vectors in an anlam model file, which stay mapped.
    pub fn from_file(file: &ModelFile) -> Result<Self> {
        let Header { card, ngrams } = file.header(KIND)?;
        let (vocabulary, table) = (Vocabulary::read(file)?, Table::read(file, "vectors")?);
        let subwords = ngrams.map(|ngrams| Subwords::read(file, ngrams)).transpose()?;
        let subwords_fit = subwords.as_ref().is_none_or(|subwords| subwords.table().dim() == table.dim());
        if vocabulary.len() != table.rows() || !subwords_fit {
            return Err(file.damaged("its words and vectors differ in size").into());
        }
        Ok(Self::new(vocabulary, table, subwords, card))
    }

    /// Writes an anlam model file to `out`.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = ModelWriter::default();
        self.vocabulary.write(&mut writer);
        self.table.write("vectors", &mut writer);
        if let Some(subwords) = &self.subwords {
            subwords.write(&mut writer);
        }
        let header = Header { card: self.card.clone(), ngrams: self.subwords().map(Subwords::ngrams) };
        writer.write(KIND, &header, out)
    }

    /// Saves an anlam model file.
    pub fn save(&self, destination: &Destination) -> Result<()> {
        Ok(destination.write(|file| self.write(file))?)
    }
}
