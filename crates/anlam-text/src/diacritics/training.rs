//! Trains a model on correct text.

use anlam_io::{Result, Run};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::candidates::Candidates;
use super::corpus::{Spellings, for_each_word};
use super::features::{Context, Path};
use super::sentence::{Sentence, Word};
use super::weights::SLOTS;
use super::{Header, Restorer};

/// Real words in capitals are mostly acronyms, so this share of the others is shown in capitals too.
const CAPITALS_SHARE: f64 = 0.06;

/// Trains a model of about `bytes` on `lines`, which are in NFC. The same lines give the same model.
pub fn train(lines: &[&str], bytes: u32, run: &Run) -> Result<Restorer> {
    let spellings = Spellings::count(lines);
    let mut sentence = Sentence::default();
    let mut words = 0;
    let mut careful = lines.to_vec();
    careful.retain(|line| {
        spellings.careful_words(line, &mut sentence).inspect(|count| words += count).is_some()
    });
    let skipped = lines.len() - careful.len();
    run.note(format!(
        "learning from {words} words; left out {skipped} empty, damaged or carelessly typed lines"
    ));

    let mut candidates = Candidates::new((bytes as usize / size_of::<[u16; SLOTS]>()).max(1));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // The first epoch chooses the features, and the second refits those that the model has room for.
    for is_last in [false, true] {
        if is_last {
            candidates.prune();
        }
        careful.shuffle(&mut random);
        for line in &careful {
            run.check()?;
            for_each_word(line, &mut sentence, |sentence, index| {
                let word = &sentence.words[index];
                if random.random::<f32>() < spellings.share_to_learn(word) {
                    let context = Context::new(sentence, index);
                    let context =
                        if random.random_bool(CAPITALS_SHARE) { context.in_capitals() } else { context };
                    learn_word(&mut candidates, &context, word);
                }
            });
        }
    }
    Ok(Restorer { header: Header { words: words as u64 }, weights: candidates.into_weights() })
}

fn learn_word(candidates: &mut Candidates, context: &Context, word: &Word) {
    let mut path = Path::default();
    for at in word.open_letters() {
        path = context.advance(path, at);
        candidates.learn(&context.features(&path), word.has_twin(at));
        path = path.choose(word.has_twin(at));
    }
}
