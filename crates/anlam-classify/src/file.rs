//! A classifier's model file.

use std::io::{self, Write};
use std::path::Path;

use anlam_io::{ModelFile, ModelWriter, NewFolder};
use anlam_nn::Backend;
use anlam_nn::encoder::{Pin, is_model_file};
use anlam_vectors::Card;
use anlam_vectors::documents::OpenLemmatizer;
use serde::{Deserialize, Serialize};

use crate::bilstm::Bilstm;
use crate::calibration::Calibration;
use crate::classifier::Model;
use crate::encoders::{Head, Tuned};
use crate::ensemble::Ensemble;
use crate::linear::Linear;
use crate::neighbors::Neighbors;
use crate::{BaseEncoder, Classifier, Error, Method, Result};

/// The kind of its model file.
pub const KIND: &str = "classifier";
const TAUGHT: &str = "taught";

/// What opens the parts that a classifier's file names and does not hold.
pub struct Surroundings<'a> {
    /// Where networks run.
    pub backend: Backend,
    /// Opens a copied lemmatizer.
    pub lemmatizer: OpenLemmatizer,
    /// Finds a pinned encoder.
    pub encoder: &'a dyn Fn(&Pin) -> Result<BaseEncoder>,
}

#[derive(Serialize, Deserialize)]
struct Header<M> {
    #[serde(flatten)]
    card: Card,
    method: Method,
    labels: Vec<String>,
    shares: Vec<f32>,
    calibration: Calibration,
    /// What the method adds.
    #[serde(flatten)]
    own: M,
}

impl Classifier {
    /// The classifier in `file`.
    pub fn from_file(file: ModelFile, around: &Surroundings) -> Result<Self> {
        let Header { card, method, labels, shares, calibration, own: () } = file.header(KIND)?;
        let classes = labels.len();
        if classes < 2 || [shares.len(), calibration.biases.len()] != [classes; 2] {
            return Err(file.damaged("its labels and their numbers differ in count").into());
        }
        if !shares.iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(file.damaged("a label's share is not from 0 to 1").into());
        }
        let taught = file.shape(TAUGHT).map(|_| file.tensor(TAUGHT)).transpose()?;
        let model = match method {
            Method::Linear => Model::Linear(Linear::read(&file, classes)?.into()),
            Method::Neighbors => Model::Neighbors(Neighbors::read(&file, classes, around.lemmatizer)?.into()),
            Method::Bilstm => Model::Bilstm(Bilstm::read(file, classes, around.backend.clone())?.into()),
            Method::Head => Model::Head(Head::read(&file, classes, around)?),
            Method::Lora | Method::Full => Model::Tuned(Tuned::read(&file, &labels, around)?.into()),
            Method::Ensemble => Model::Ensemble(Ensemble::read(&file, classes, around)?.into()),
        };
        Ok(Self { card, labels, shares, calibration, taught, model })
    }

    /// Writes the model file.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.model {
            Model::Linear(model) => model.write(|writer| self.save(Method::Linear, writer, (), out)),
            Model::Neighbors(model) => model.write(|writer| self.save(Method::Neighbors, writer, (), out)),
            Model::Bilstm(model) => model.write(|writer| self.save(Method::Bilstm, writer, (), out)),
            Model::Head(model) => model.write(|writer, own| self.save(Method::Head, writer, own, out)),
            Model::Tuned(model) => model.write(|writer, own| self.save(model.method(), writer, own, out)),
            Model::Ensemble(model) => {
                model.write(|writer, own| self.save(Method::Ensemble, writer, own, out))
            }
        }
    }

    fn save<'a, 'b: 'a>(
        &'a self,
        method: Method,
        writer: ModelWriter<'b>,
        own: impl Serialize,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut writer: ModelWriter<'a> = writer;
        self.taught.iter().for_each(|taught| writer.array(TAUGHT, taught));
        let (card, labels, shares) = (self.card.clone(), self.labels.clone(), self.shares.clone());
        writer.write(
            KIND,
            &Header { card, method, labels, shares, calibration: self.calibration.clone(), own },
            out,
        )
    }

    /// Writes a `lora` classifier as PEFT saves an adapter, or a `full` one as `transformers` saves a model. The
    /// folder at `path` is replaced only with `force`, and never if it holds the `source` file or the encoder.
    pub fn export(&self, source: &Path, path: &Path, force: bool) -> Result<()> {
        let Model::Tuned(model) = &self.model else {
            return Err(Error::Setting(
                "only a lora or a full classifier can become a Hugging Face folder".into(),
            ));
        };
        let folder = NewFolder::create(path, &[source, &model.base.folder], force, is_model_file)?;
        model.export(&folder)?;
        Ok(folder.commit()?)
    }
}
