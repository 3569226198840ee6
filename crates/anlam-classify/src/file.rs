//! A classifier's model file.

use std::io::{self, Write};

use anlam_io::{ModelFile, ModelWriter};
use anlam_nn::Backend;
use anlam_vectors::Card;
use anlam_vectors::documents::OpenLemmatizer;
use serde::{Deserialize, Serialize};

use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::classifier::Model;
use crate::linear::Linear;
use crate::neighbors::Neighbors;
use crate::{Classifier, Method, Result};

/// The kind of its model file.
pub const KIND: &str = "classifier";

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    card: Card,
    method: Method,
    labels: Vec<String>,
    shares: Vec<f32>,
    calibration: Calibration,
}

impl Classifier {
    /// The classifier in `file`.
    pub fn from_file(file: ModelFile, backend: Backend, open_lemmatizer: OpenLemmatizer) -> Result<Self> {
        let Header { card, method, labels, shares, calibration } = file.header(KIND)?;
        let classes = labels.len();
        if classes < 2 || [shares.len(), calibration.biases.len()] != [classes; 2] {
            return Err(file.damaged("its labels and their numbers differ in count").into());
        }
        let model = match method {
            Method::Linear => Model::Linear(Linear::read(&file, classes)?.into()),
            Method::Neighbors => Model::Neighbors(Neighbors::read(&file, classes, open_lemmatizer)?.into()),
            Method::Bilstm => Model::Bilstm(Bilstm::read(file, classes, backend)?.into()),
        };
        Ok(Self { card, labels, shares, calibration, model })
    }

    /// Writes the model file.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut save = |method, writer: ModelWriter| {
            let (card, labels, shares) = (self.card.clone(), self.labels.clone(), self.shares.clone());
            writer.write(
                KIND,
                &Header { card, method, labels, shares, calibration: self.calibration.clone() },
                out,
            )
        };
        match &self.model {
            Model::Linear(model) => model.write(|writer| save(Method::Linear, writer)),
            Model::Neighbors(model) => model.write(|writer| save(Method::Neighbors, writer)),
            Model::Bilstm(model) => model.write(|writer| save(Method::Bilstm, writer)),
        }
    }
}
