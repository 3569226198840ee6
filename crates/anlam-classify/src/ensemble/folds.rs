//! What the members say of texts that they have not learned from. It is most of the work, so a checkpoint keeps it.

use std::hash::Hash;

use anlam_io::{Checkpoint, ModelWriter, Progress};
use xxhash_rust::xxh3::Xxh3;

use super::Opinions;
use crate::trainer::Lesson;
use crate::{ClassifierOptions, Error, Result, Trainer};

pub(super) const FOLDS: usize = 5;
const TENSOR: &str = "opinions";

/// What each of the `members` says of each text of the lesson, when it has learned only from the other folds.
pub(super) fn out_of_fold(
    lesson: &Lesson,
    trainer: &Trainer,
    members: &[ClassifierOptions],
    mut checkpoint: Option<&mut Checkpoint>,
    progress: &Progress,
) -> Result<Vec<Opinions>> {
    let (folds, classes) = (lesson.folds(FOLDS), lesson.labels.len());
    // By member, by text, by class.
    let (mut opinions, mut done) = (vec![0.0; members.len() * folds.len() * classes], 0);
    if let Some(checkpoint) = &mut checkpoint {
        identify(checkpoint, lesson, trainer);
        if let Some((steps, file)) = checkpoint.restore()? {
            let saved = file.tensor::<f32>(TENSOR)?;
            if saved.len() != opinions.len() {
                return Err(file.damaged("its opinions have the wrong size").into());
            }
            (opinions, done) = (saved.into_vec(), steps);
        }
    }
    progress.advance(done as u64);
    for step in done..members.len() * FOLDS {
        let (member, fold) = (step / FOLDS, step % FOLDS);
        let (tested, taught): (Vec<_>, Vec<_>) = (0..folds.len()).partition(|&text| folds[text] == fold);
        let said = match (ask(lesson, trainer, &members[member], &taught, &tested), &mut checkpoint) {
            (Err(error), Some(checkpoint)) if step > 0 => {
                checkpoint.stop_if_cancelled(lesson.run)?;
                return Err(error);
            }
            (said, _) => said?,
        };
        for (text, opinion) in tested.into_iter().zip(said) {
            opinions[(member * folds.len() + text) * classes..][..classes].copy_from_slice(&opinion);
        }
        if let Some(checkpoint) = &mut checkpoint {
            let mut tensors = ModelWriter::default();
            tensors.array(TENSOR, &opinions);
            checkpoint.save(&(step + 1), tensors)?;
        }
        progress.advance(1);
    }
    let of_member = |own: &[f32]| own.chunks_exact(classes).map(<[f32]>::to_vec).collect();
    Ok(opinions.chunks_exact(folds.len() * classes).map(of_member).collect())
}

fn identify(checkpoint: &mut Checkpoint, lesson: &Lesson, trainer: &Trainer) {
    let (mut settings, mut fingerprint) = (lesson.options.named(), Xxh3::new());
    settings.insert("seed".into(), lesson.seed.into());
    (lesson.examples, lesson.labels).hash(&mut fingerprint);
    trainer.hash_readers(&mut fingerprint);
    checkpoint.identify(settings, fingerprint.digest());
}

/// The opinions on the `tested` texts of a member that has learned from the `taught` ones.
fn ask(
    lesson: &Lesson,
    trainer: &Trainer,
    member: &ClassifierOptions,
    taught: &[usize],
    tested: &[usize],
) -> Result<Opinions> {
    let taught: Vec<_> = taught.iter().map(|&text| lesson.examples[text]).collect();
    let texts: Vec<_> = tested.iter().map(|&text| &lesson.examples[text].text[..]).collect();
    match trainer.train(&taught, lesson.labels, member, None, &lesson.run.quiet()) {
        Err(Error::TooFewLabels(_)) => Err(Error::TooRareForFolds),
        trained => trained?.opinions(&texts),
    }
}
