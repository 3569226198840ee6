//! The options that training and cross-validation share, and the trainer that they describe.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_classify::{BaseEncoder, ClassifierOptions, Dataset, Method, Trainer, WordList};
use anlam_io::Run;
use anlam_io::input::read_list;
use anlam_vectors::documents::TermKind;
use anlam_vectors::source_name;
use serde_json::{Map, Value};

use super::open::{base_encoder, open_classifier};
use crate::encoders::{DEFAULT_ENCODER, Located};
use crate::open::open_finite;
use crate::tagging::StopWordOptions;
use crate::{BUNDLED_VECTORS, Error, Result};

/// How classifiers learn.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct LearningOptions {
    /// The method and its settings.
    #[command(flatten)]
    pub classifier: ClassifierOptions,
    /// For linear and bilstm: the word vectors to read words with [default: the bundled ones]
    #[arg(long, value_name = "MODEL")]
    pub vectors: Option<PathBuf>,
    /// For head, lora and full: a folder, or hf:owner/name [default: hf:dbmdz/bert-base-turkish-cased]
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<PathBuf>,
    /// For ensemble: a ready classifier of any labels, whose scores it reads too; may be repeated
    #[arg(long, value_name = "MODEL")]
    pub base: Vec<PathBuf>,
    /// For ensemble: words and phrases to match texts and hashtags against, one a line
    #[arg(long, value_name = "FILE")]
    pub word_list: Option<PathBuf>,
    /// For neighbors: which words to leave out.
    #[command(flatten)]
    pub stop_words: StopWordOptions,
    /// How to run a network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Seeds every random choice.
    #[arg(skip)]
    pub seed: u64,
}

fn reads_vectors(options: &ClassifierOptions) -> bool {
    options.uses(Method::Linear) || options.uses(Method::Bilstm)
}

impl LearningOptions {
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = [&self.vectors, &self.encoder, &self.word_list, &self.stop_words.stop_words];
        files.into_iter().flatten().chain(&self.base).cloned()
    }

    /// Whether none of them was given.
    pub(super) fn is_empty(&self) -> bool {
        self.classifier == ClassifierOptions::default() && self.paths().next().is_none()
    }

    fn vectors(&self) -> &Path {
        self.vectors.as_deref().unwrap_or(Path::new(BUNDLED_VECTORS))
    }

    /// The named settings of a grid with these `axes`; with none, the one setting.
    pub(super) fn settings(&self, axes: &[String]) -> Result<Vec<(String, ClassifierOptions)>> {
        Ok(self.classifier.grid(axes, self.encoder.is_some())?)
    }

    /// What a model's card says of the files that it was made with.
    pub(super) fn describe(&self, options: &ClassifierOptions, settings: &mut Map<String, Value>) {
        settings
            .extend(reads_vectors(options).then(|| ("vectors".into(), source_name(self.vectors()).into())));
        settings.extend(self.word_list.iter().map(|list| ("word list".into(), source_name(list).into())));
        if !self.base.is_empty() {
            settings.insert("bases".into(), self.base.iter().map(|base| source_name(base)).collect());
        }
    }

    fn refuse_idle(&self, settings: &[&ClassifierOptions]) -> Result<()> {
        let any = |needs: &dyn Fn(&ClassifierOptions) -> bool| settings.iter().any(|options| needs(options));
        let (votes, combines) =
            (any(&|own| own.uses(Method::Neighbors)), any(&|own| own.uses(Method::Ensemble)));
        let files = [
            ("--vectors", self.vectors.is_some(), any(&reads_vectors), "linear and bilstm"),
            ("--stop-words", self.stop_words.stop_words.is_some(), votes, "neighbors"),
            (
                "--encoder",
                self.encoder.is_some(),
                any(&ClassifierOptions::uses_encoder),
                "head, lora and full",
            ),
            ("--base", !self.base.is_empty(), combines, "ensemble"),
            ("--word-list", self.word_list.is_some(), combines, "ensemble"),
        ];
        match files.into_iter().find(|&(_, is_given, is_used, _)| is_given && !is_used) {
            Some((name, .., methods)) => {
                Err(Error::Usage(format!("{name} applies only to --method {methods}")))
            }
            None => Ok(()),
        }
    }

    fn find_encoder(&self, run: &Run) -> Result<BaseEncoder> {
        let located =
            Located::find_whole(self.encoder.as_deref().unwrap_or(Path::new(DEFAULT_ENCODER)), run)?;
        base_encoder(&located, located.pin()?)
    }

    /// What trains a classifier with any of these `settings`.
    pub(super) fn trainer(
        &self,
        settings: &[&ClassifierOptions],
        encoding: Option<&str>,
        run: &Run,
    ) -> Result<Trainer> {
        self.refuse_idle(settings)?;
        let lemmas =
            settings.iter().filter_map(|options| options.terms).find(|&kind| kind == TermKind::Lemmas);
        let terms = crate::documents::terms(lemmas.unwrap_or_default(), &self.stop_words, encoding, run)?;
        let mut trainer =
            Trainer::new(open_finite(self.vectors(), run)?, terms, self.backend.open()?, self.seed);
        trainer.words = self.word_list.as_ref().map(|path| read_word_list(path, encoding)).transpose()?;
        let open = |base: &PathBuf| open_classifier(base, self.backend, run).map(Arc::new);
        trainer.bases = self.base.iter().map(open).collect::<Result<_>>()?;
        let needs_encoder = settings.iter().any(|options| options.uses_encoder());
        trainer.encoder = needs_encoder.then(|| self.find_encoder(run)).transpose()?;
        Ok(trainer)
    }

    /// Leaves out the texts that a base model learned from, since its scores for them are too good to be true.
    pub(super) fn drop_seen(&self, trainer: &Trainer, dataset: &mut Dataset, run: &Run) -> Result<()> {
        for (base, name) in trainer.bases.iter().zip(&self.base) {
            let (texts, mut seen) = (dataset.examples.len(), 0);
            for (file, name_of_file) in dataset.files.iter().enumerate() {
                let own = dataset.examples.iter().filter(|example| example.file == file).count();
                let dropped = dataset
                    .examples
                    .extract_if(.., |example| example.file == file && base.has_seen(&example.text))
                    .count();
                seen += dropped;
                if 2 * dropped > own || !base.knows_its_texts() && base.card.sources.contains(name_of_file) {
                    let problem = format!(
                        "it was trained on {name_of_file}, so its scores would give the answers away; \
                         name its method in --members, which trains it anew for each fold"
                    );
                    return Err(anlam_io::Error::content(name, problem).into());
                }
            }
            if !base.knows_its_texts() {
                run.note(format_args!(
                    "{} keeps no record of its training texts; make sure that these are not among them",
                    name.display()
                ));
            } else if seen > 0 {
                run.note(format_args!(
                    "texts that {} was trained on, left out: {seen} of {texts}",
                    name.display()
                ));
            }
        }
        Ok(())
    }
}

fn read_word_list(path: &Path, encoding: Option<&str>) -> Result<WordList> {
    match WordList::from(read_list(path, encoding)?) {
        list if list.count() == 0 => Err(anlam_io::Error::content(path, "the word list has no words").into()),
        list => Ok(list),
    }
}
