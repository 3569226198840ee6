//! The file of a model of paragraph vectors.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use anlam_io::{ModelFile, ModelWriter};
use anlam_kernels::{Row, SharedMatrix};
use serde::{Deserialize, Serialize};

use super::{DocumentSettings, Documents, Lemmatize, TermKind, Terms};
use crate::train::paragraphs::Paragraphs;
use crate::{Card, Result, Vocabulary};

/// The kind of its model file.
pub const KIND: &str = "documents";

/// Opens the file that [`Lemmatize::file`] gave.
pub type OpenLemmatizer = fn(ModelFile) -> anlam_io::Result<Arc<dyn Lemmatize>>;

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    card: Card,
    shape: DocumentSettings,
    terms: Terms,
}

fn values_of(matrix: &SharedMatrix) -> Vec<f32> {
    let (mut row, mut values) = (Row::new(matrix.dim()), Vec::new());
    for id in 0..matrix.rows() as u32 {
        matrix.gather(&[id], &[1.0], &mut row);
        values.extend_from_slice(&row);
    }
    values
}

impl Documents {
    /// The model in `file`.
    pub fn from_file(file: &ModelFile, open_lemmatizer: OpenLemmatizer) -> Result<Self> {
        let Header { card, shape: settings, mut terms } = file.header(KIND)?;
        settings.check().map_err(|why| file.damaged(why))?;
        if terms.kind == TermKind::Lemmas {
            terms.lemmatizer = Some(open_lemmatizer(file.nested("lemmatizer")?)?);
        }
        let (vocabulary, rows) = (Vocabulary::read(file)?, file.tensor::<u64>("documents.rows")?.into_vec());
        let excerpts: Vec<_> = String::from_utf8_lossy(&file.tensor("documents.excerpts")?)
            .split('\n')
            .map(str::to_owned)
            .collect();
        let numbers = |name: &str, count: usize| match file.tensor::<f32>(name)? {
            values if values.len() == count => Ok(values),
            _ => Err(file.damaged(format!("'{name}' has the wrong size"))),
        };
        let words = vocabulary.counts().iter().try_fold(0u64, |sum, &count| sum.checked_add(count));
        if excerpts.len() != rows.len() || words.is_none_or(|words| words == 0) {
            return Err(file.damaged("its parts differ in size").into());
        }
        // The file must hold a matrix of this size before any is allocated.
        numbers("terms.1", vocabulary.len() * settings.dim)?;
        let mut paragraphs = Paragraphs::new(settings, vocabulary.counts())?;
        for (index, matrix) in
            paragraphs.halves.iter_mut().flat_map(|half| [&mut half.input, &mut half.output]).enumerate()
        {
            let values = numbers(&format!("terms.{index}"), matrix.rows() * settings.dim)?;
            matrix
                .rows_mut()
                .zip(values.chunks_exact(settings.dim))
                .for_each(|(row, saved)| row.copy_from_slice(saved));
        }
        let mean = numbers("mean", settings.width())?.into_vec();
        let vectors = numbers("documents", rows.len() * settings.width())?;
        if !vectors.iter().fold(true, |is_unit, value| is_unit & (value.abs() < 2.0)) {
            return Err(file.damaged("a document's vector is not of unit length").into());
        }
        Ok(Self {
            card,
            settings,
            terms,
            vocabulary,
            paragraphs,
            mean,
            vectors,
            packed: OnceLock::new(),
            rows,
            excerpts,
        })
    }

    /// Writes the model file.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let matrices = self.paragraphs.halves.iter().flat_map(|half| [&half.input, &half.output]);
        let (matrices, excerpts) = (matrices.map(values_of).collect::<Vec<_>>(), self.excerpts.join("\n"));
        let lemmatizer = self.terms.lemmatizer.as_ref().map(|lemmatizer| lemmatizer.file()).transpose()?;
        let mut writer = ModelWriter::default();
        lemmatizer.iter().for_each(|file| writer.array("lemmatizer", file));
        for (index, values) in matrices.iter().enumerate() {
            writer.matrix(&format!("terms.{index}"), values, self.settings.dim);
        }
        self.vocabulary.write(&mut writer);
        writer.array("mean", &self.mean);
        writer.matrix("documents", &self.vectors, self.dim());
        writer.array("documents.rows", &self.rows);
        writer.array("documents.excerpts", excerpts.as_bytes());
        writer.write(
            KIND,
            &Header { card: self.card.clone(), shape: self.settings, terms: self.terms.clone() },
            out,
        )
    }
}
