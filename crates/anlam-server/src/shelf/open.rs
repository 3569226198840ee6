//! From the command's arguments to loaded models.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam::cards::{bundled_scores, card_text};
use anlam::encoders::is_encoder;
use anlam::eval::{Report, Score};
use anlam::io::{Compression, Run};
use anlam::tag::{Outputs, Tagger};
use anlam::tagging::{BUNDLED_ENTITIES, BUNDLED_TAGGER, open_tagger};
use anlam::vectors::source_name;
use anlam::{BUNDLED_MODELS, BUNDLED_VECTORS, Error, Result, open_vectors};

use super::load::load;
use super::{Description, Entry, Model, Shelf};
use crate::ServeOptions;

type Predicts = fn(Outputs) -> bool;
const TAGS_WORDS: Predicts = |outputs| outputs.upos || outputs.lemmas;
const FINDS_ENTITIES: Predicts = |outputs| outputs.entities;

impl Shelf {
    pub fn open(options: &ServeOptions, run: &Run) -> Result<Self> {
        let mut paths = if options.models.is_empty() {
            BUNDLED_MODELS.map(PathBuf::from).into()
        } else {
            options.models.clone()
        };
        refuse_namesakes(&paths)?;
        let entry = |path: &Path| -> Result<Entry> {
            let ((model, facts), card) = (load(path, options.backend, run)?, card_text(path)?);
            let description = Description::new(name_of(path), model.jobs(), card.is_some(), facts);
            Ok(Entry { description, card, model })
        };
        let mut entries = paths.iter().map(|path| entry(path)).collect::<Result<Vec<_>>>()?;
        // Sentences are always tagged, so the bundled taggers stand in for those that were not given.
        for (bundled, predicts) in [(BUNDLED_TAGGER, TAGS_WORDS), (BUNDLED_ENTITIES, FINDS_ENTITIES)] {
            if !entries.iter().any(|entry| entry.tagger(predicts).is_some() || entry.name() == bundled) {
                entries.push(entry(Path::new(bundled))?);
                paths.push(bundled.into());
            }
        }
        let entities = entries.iter().find_map(|entry| entry.tagger(FINDS_ENTITIES));
        for entry in &mut entries {
            if let Model::Tagger(taggers, _) = &mut entry.model {
                taggers.entities = entities.clone().filter(|_| !taggers.tagger.outputs().entities);
            }
        }
        let bundled = paths.iter().position(|path| path.as_os_str() == BUNDLED_TAGGER);
        let reader = match bundled.and_then(|place| entries[place].tagger(TAGS_WORDS)) {
            Some(tagger) => tagger,
            None => open_tagger(Path::new(BUNDLED_TAGGER), options.backend, run)?.into(),
        };
        Ok(Self {
            scores: scores(&paths, &options.results, run)?,
            entries: entries.into_iter().map(Arc::new).collect(),
            backend: options.backend.open()?,
            reader,
            proposer: open_vectors(Path::new(BUNDLED_VECTORS), run)?,
        })
    }
}

impl Entry {
    /// Its tagger, if it is one that `predicts` what is wanted.
    fn tagger(&self, predicts: Predicts) -> Option<Arc<Tagger>> {
        let Model::Tagger(taggers, _) = &self.model else { return None };
        predicts(taggers.tagger.outputs()).then(|| taggers.tagger.clone())
    }
}

/// A file's stem, also under a compression's ending; a folder's name; or a hub model's, without its owner.
fn name_of(path: &Path) -> String {
    if is_encoder(path) {
        let name = source_name(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        return name.split('@').next().unwrap_or_default().to_owned();
    }
    let unpacked = if Compression::named_by(path).is_some() { path.with_extension("") } else { path.into() };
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

/// The overall scores in `results`, and those of the bundled models among `models`.
fn scores(models: &[PathBuf], results: &[PathBuf], run: &Run) -> Result<Vec<Score>> {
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
