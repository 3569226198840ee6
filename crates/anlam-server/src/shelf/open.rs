//! From the command's arguments to loaded models.

use std::path::{Path, PathBuf};

use anlam::cards::{bundled_scores, card_text};
use anlam::classify::{BUNDLED_OFFENSIVE, is_classifier, open_classifier};
use anlam::documents::{is_documents, open_documents};
use anlam::encoders::{Located, is_encoder};
use anlam::eval::{Report, Score};
use anlam::info::{ModelInfo, info};
use anlam::io::Run;
use anlam::nn::BackendOptions;
use anlam::nn::encoder::Purpose;
use anlam::query::{Completions, Tiers};
use anlam::tagging::{BUNDLED_ENTITIES, BUNDLED_TAGGER, Lemmatizer, Taggers, is_tagger, open_tagger};
use anlam::vectors::{Card, source_name};
use anlam::{BUNDLED_VECTORS, Error, Result, open_vectors};

use super::description::Facts;
use super::{Description, Entry, Model, Shelf, WordModel};
use crate::ServeOptions;

const BUNDLED: [&str; 4] = [BUNDLED_VECTORS, BUNDLED_TAGGER, BUNDLED_ENTITIES, BUNDLED_OFFENSIVE];

impl Shelf {
    pub fn open(options: &ServeOptions, run: &Run) -> Result<Self> {
        let paths = if options.models.is_empty() {
            BUNDLED.map(PathBuf::from).into()
        } else {
            options.models.clone()
        };
        refuse_namesakes(&paths)?;
        let mut models: Vec<_> =
            paths.into_iter().map(|path| Ok((look_at(&path, run)?, path))).collect::<Result<_>>()?;
        // Sentences are always tagged, so the bundled taggers stand in for those that were not given.
        for (bundled, is_given) in [
            (BUNDLED_TAGGER, tags_words as fn(&Option<ModelInfo>) -> bool),
            (BUNDLED_ENTITIES, finds_entities),
        ] {
            if !models.iter().any(|(info, path)| is_given(info) || name_of(path) == bundled) {
                models.push((look_at(Path::new(bundled), run)?, bundled.into()));
            }
        }
        let entities = models.iter().find(|(info, _)| finds_entities(info)).map(|(_, path)| path.as_path());
        let entry = |(info, path): &(Option<ModelInfo>, PathBuf)| {
            run.check()?;
            let (model, facts) = match info {
                None => load_words(path, run)?,
                Some(info) => {
                    let facts = serde_json::to_value(info).and_then(serde_json::from_value);
                    (
                        load(path, info, entities, options.backend, run)?,
                        facts.map_err(|error| fault(path, error))?,
                    )
                }
            };
            let card = card_text(path)?;
            let description = Description::new(name_of(path), model.jobs(), card.is_some(), facts);
            Ok(Entry { description, card, model }.into())
        };
        Ok(Self {
            scores: scores(models.iter().map(|(_, path)| path.as_path()).collect(), &options.results, run)?,
            entries: models.iter().map(entry).collect::<Result<_>>()?,
            backend: options.backend.open()?,
            reader: open_tagger(Path::new(BUNDLED_TAGGER), options.backend, run)?,
            proposer: open_vectors(Path::new(BUNDLED_VECTORS), run)?,
        })
    }
}

fn fault(path: &Path, problem: impl std::fmt::Display) -> Error {
    anlam::io::Error::content(path, problem).into()
}

/// What a model is, unless it is word vectors: a foreign file of those would have to be read in full.
fn look_at(path: &Path, run: &Run) -> Result<Option<ModelInfo>> {
    let is_other = is_encoder(path) || is_tagger(path) || is_classifier(path) || is_documents(path);
    is_other.then(|| info(path, run)).transpose()
}

fn tags_words(info: &Option<ModelInfo>) -> bool {
    matches!(info, Some(ModelInfo::Tagger(tagger)) if tagger.predicts.upos || tagger.predicts.lemmas)
}

fn finds_entities(info: &Option<ModelInfo>) -> bool {
    matches!(info, Some(ModelInfo::Tagger(tagger)) if tagger.predicts.entities)
}

/// A file's stem, also under a compression's ending; a folder's name; or a hub model's, without its owner.
fn name_of(path: &Path) -> String {
    if is_encoder(path) {
        let name = source_name(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        return name.split('@').next().unwrap_or_default().to_owned();
    }
    let is_packed =
        path.extension().is_some_and(|ending| ["gz", "zst", "xz", "bz2"].iter().any(|it| ending == *it));
    let unpacked = if is_packed { path.with_extension("") } else { path.into() };
    unpacked.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn refuse_namesakes(paths: &[PathBuf]) -> Result<()> {
    for (at, path) in paths.iter().enumerate() {
        if let Some(other) = paths[..at].iter().find(|other| name_of(other) == name_of(path)) {
            let (other, name, path) = (other.display(), name_of(path), path.display());
            return Err(Error::Usage(format!(
                "{other} and {path} would both be called '{name}'; rename one"
            )));
        }
    }
    Ok(())
}

fn load_words(path: &Path, run: &Run) -> Result<(Model, Facts)> {
    let vectors = open_vectors(path, run)?;
    vectors.check_finite().map_err(|error| fault(path, error))?;
    vectors.prepare_search();
    let (vocabulary, Card { settings, sources, .. }) = (vectors.vocabulary(), vectors.card.clone());
    let (words, dim) = (Some(vocabulary.len()), Some(vectors.dim()));
    let facts = Facts { kind: "vectors".into(), words, dim, settings, sources, ..Facts::default() };
    let (completions, tiers) = (Completions::new(vocabulary), Tiers::new(vocabulary));
    Ok((Model::Words(WordModel { vectors, completions, tiers, batcher: Default::default() }.into()), facts))
}

fn load(
    path: &Path,
    info: &ModelInfo,
    entities: Option<&Path>,
    backend: BackendOptions,
    run: &Run,
) -> Result<Model> {
    let classifier = || Ok::<_, Error>(Model::Classifier(open_classifier(path, backend, run)?.into()));
    Ok(match info {
        ModelInfo::Tagger(tagger) => {
            let open = |path| open_tagger(path, backend, run);
            let entities = entities.filter(|_| !tagger.predicts.entities).map(open).transpose()?;
            let lemmatizer =
                tagger.predicts.lemmas.then(|| Lemmatizer::new(path, None, backend, run)).transpose()?;
            Model::Tagger(Taggers::new(open(path)?, entities).into(), lemmatizer.map(Box::new))
        }
        ModelInfo::Classifier(_) => classifier()?,
        ModelInfo::Documents(_) => Model::Documents(open_documents(path)?.into()),
        ModelInfo::Encoder(_) => {
            let (located, backend) = (Located::find(path, run)?, backend.open()?);
            match located.purpose()? {
                Purpose::Texts => classifier()?,
                purpose @ Purpose::MaskedTokens => {
                    Model::Encoder(located.open(purpose, &backend)?.into(), true)
                }
                Purpose::States | Purpose::Tokens => Model::Encoder(located.open_any(&backend)?, false),
            }
        }
        _ => return Err(fault(path, "this kind of model has nothing to serve")),
    })
}

/// The overall scores in `results`, and those of the bundled models among `models`.
fn scores(models: Vec<&Path>, results: &[PathBuf], run: &Run) -> Result<Vec<Score>> {
    let mut scores = bundled_scores();
    scores.retain(|score| models.iter().any(|model| model.as_os_str() == score.model.as_str()));
    if !results.is_empty() {
        scores
            .extend(Report::read(results, &[], None, run)?.scores.into_iter().map(|compared| compared.score));
    }
    scores.retain(|score| score.category.is_none());
    for score in &mut scores {
        let file = source_name(Path::new(&score.model));
        score.model =
            models.iter().find(|model| source_name(model) == file).map_or(file, |model| name_of(model));
    }
    Ok(scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_named_by_its_stem() {
        for (path, name) in [
            ("models/haber.anlam", "haber"),
            ("cc.tr.300.vec.gz", "cc.tr.300"),
            ("turkish", "turkish"),
            ("hf:dbmdz/bert-base-v1.5@main", "bert-base-v1.5"),
        ] {
            assert_eq!(name_of(Path::new(path)), name);
        }
    }
}
