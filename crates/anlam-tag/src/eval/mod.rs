//! Scores a tagger against annotated sentences.

mod align;
mod measures;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anlam_eval::{Bootstrap, Score};
use serde::Serialize;

use crate::{Outputs, Result, Sentence, Tagger, Word, Words, entities};
use align::{Placed, PlacedWord, align};
use measures::Measure;

const CONFUSIONS_LISTED: usize = 8;

/// A mistake, and how often it was made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// What was being predicted.
    pub metric: &'static str,
    /// The right answer.
    pub gold: String,
    /// The tagger's.
    pub predicted: String,
    /// How often.
    pub count: usize,
}

/// How a tagger did. Each score's task is `words`, `segmentation`, `sigmorphon` or `entities`.
#[derive(Debug, Clone, Default)]
pub struct Evaluation {
    /// The scores, with no model named.
    pub scores: Vec<Score>,
    /// The commonest mistakes of each kind.
    pub confusions: Vec<Confusion>,
}

/// Tags the words of `gold` or, if `is_raw`, the running text that it stands for, and compares.
pub fn evaluate(tagger: &Tagger, gold: &[Sentence], is_raw: bool, seed: u64) -> Result<Evaluation> {
    let ((gold, text), mut sentences, mut tokens) = (Placed::with_text(gold), Vec::new(), Vec::new());
    if is_raw {
        anlam_text::for_each_sentence(&text, |found| {
            sentences.push(Sentence::from_text(&text, found));
            tokens.extend(found.iter().map(|token| token.start..token.end));
        });
    } else {
        (sentences, tokens) = (gold.sentences.iter().map(Sentence::bare).collect(), gold.tokens.clone());
    }
    tagger.annotate(&mut sentences, if is_raw { Words::Split } else { Words::Given })?;
    let predicted = Placed { sentences: &sentences, tokens };
    let fingerprint = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
    let mut scorer = Scorer {
        starts: gold.by_sentence().filter_map(|tokens| Some(tokens.first()?.start)).collect(),
        bootstrap: Bootstrap::new(gold.sentences.len(), fingerprint, seed),
        evaluation: Evaluation::default(),
    };
    let (gold_words, predicted_words) = (gold.words(), predicted.words());
    let pairs: Vec<_> = gold_words.iter().zip(align(&gold_words, &predicted_words)).collect();
    let measures = Measure::usable(tagger.outputs(), gold_words.iter().map(|word| word.word));
    scorer.words(&measures, &pairs, &predicted_words, tagger);
    if is_raw {
        scorer.segmentation(&gold, &predicted, &pairs, &predicted_words);
    } else {
        scorer.sigmorphon(&measures, &pairs);
    }
    if tagger.outputs().entities && has_entities(gold.sentences) {
        scorer.entities([&gold, &predicted].map(spans));
    }
    Ok(scorer.evaluation)
}

fn has_entities(sentences: &[Sentence]) -> bool {
    sentences.iter().flat_map(|sentence| &sentence.tokens).any(|token| token.entity.is_some())
}

/// Each entity's first byte, last byte and type.
type Spans<'a> = BTreeSet<(usize, usize, &'a str)>;

fn spans<'a>(placed: &Placed<'a>) -> Spans<'a> {
    let place = |(sentence, tokens): (&'a Sentence, &[Range<usize>])| -> Vec<_> {
        entities(sentence)
            .into_iter()
            .map(|entity| {
                (tokens[entity.tokens.start].start, tokens[entity.tokens.end - 1].end, entity.label)
            })
            .collect()
    };
    placed.sentences.iter().zip(placed.by_sentence()).flat_map(place).collect()
}

/// The mean of the main scores, for sentences that were tagged on their gold words.
pub(crate) fn overall(outputs: Outputs, gold: &[Sentence], predicted: &[Sentence]) -> Option<f64> {
    let [gold_words, predicted_words] =
        [gold, predicted].map(|side| side.iter().flat_map(Sentence::words).collect::<Vec<_>>());
    let accuracy = |measure: Measure| {
        gold_words
            .iter()
            .zip(&predicted_words)
            .filter(|(gold, predicted)| measure.agrees(gold, predicted))
            .count() as f64
            / gold_words.len() as f64
    };
    let measures = Measure::usable(outputs, gold_words.iter().copied()).into_iter();
    let mut scores: Vec<f64> = measures
        .filter(|measure| [Measure::Upos, Measure::AllFeatures, Measure::Lemma].contains(measure))
        .map(accuracy)
        .collect();
    if outputs.entities && has_entities(gold) {
        let [gold, predicted] = [gold, predicted].map(|side| spans(&Placed::with_text(side).0));
        scores.push(
            2.0 * gold.intersection(&predicted).count() as f64 / (gold.len() + predicted.len()).max(1) as f64,
        );
    }
    (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

type Pair<'a> = (&'a PlacedWord<'a>, Option<&'a Word>);

struct Scorer {
    /// The first byte of each gold sentence. Intervals resample these.
    starts: Vec<usize>,
    bootstrap: Bootstrap,
    evaluation: Evaluation,
}

/// What one item adds above and below the line of a ratio, and the byte that it starts at.
type Term = (usize, [usize; 2]);

/// The terms of an F1: each gold item with whether it was found, and each predicted one.
fn f1(
    gold: impl Iterator<Item = (usize, bool)>,
    predicted: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Term> {
    gold.map(|(start, is_found)| (start, [2 * usize::from(is_found), 1]))
        .chain(predicted.map(|start| (start, [0, 1])))
}

impl Scorer {
    fn add(&mut self, [task, category, metric]: [&str; 3], items: usize, terms: impl Iterator<Item = Term>) {
        let mut sums = vec![[0.0; 2]; self.starts.len()];
        for (start, [above, below]) in terms {
            let sum = &mut sums[self.starts.partition_point(|&first| first <= start).saturating_sub(1)];
            *sum = [sum[0] + above as f64, sum[1] + below as f64];
        }
        self.evaluation.scores.push(Score {
            task: task.to_owned(),
            category: (!category.is_empty()).then(|| category.to_owned()),
            metric: metric.to_owned(),
            lower_is_better: metric == "distance",
            items,
            coverage: 1.0,
            estimate: self.bootstrap.ratio(&sums),
            ..Score::default()
        });
    }

    fn words(&mut self, measures: &[Measure], pairs: &[Pair], predicted: &[PlacedWord], tagger: &Tagger) {
        let verdict = |measure: Measure| {
            move |(gold, found): &Pair| {
                (gold.bytes.start, found.is_some_and(|found| measure.agrees(gold.word, found)))
            }
        };
        for &measure in measures {
            let terms = f1(pairs.iter().map(verdict(measure)), predicted.iter().map(|word| word.bytes.start));
            self.add(["words", "", measure.name()], pairs.len(), terms);
            let mut counts = BTreeMap::new();
            for confusion in pairs.iter().filter_map(|(gold, found)| measure.confusion(gold.word, (*found)?))
            {
                *counts.entry(confusion).or_insert(0) += 1;
            }
            let mut confusions: Vec<_> = counts
                .into_iter()
                .map(|([gold, predicted], count)| Confusion {
                    metric: measure.name(),
                    gold,
                    predicted,
                    count,
                })
                .collect();
            confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
            self.evaluation.confusions.extend(confusions.into_iter().take(CONFUSIONS_LISTED));
        }
        for (category, analyses) in [("unseen", 0..=0), ("ambiguous", 2..=u32::MAX)] {
            let some: Vec<Pair> = pairs
                .iter()
                .filter(|(gold, _)| analyses.contains(&tagger.analyses_seen(&gold.word.form)))
                .copied()
                .collect();
            for &measure in measures {
                let terms =
                    some.iter().map(verdict(measure)).map(|(start, is_right)| (start, [is_right.into(), 1]));
                self.add(["words", category, measure.name()], some.len(), terms);
            }
        }
    }

    fn segmentation(&mut self, gold: &Placed, predicted: &Placed, pairs: &[Pair], words: &[PlacedWord]) {
        let terms = f1(
            pairs.iter().map(|(gold, found)| (gold.bytes.start, found.is_some())),
            words.iter().map(|word| word.bytes.start),
        );
        self.add(["segmentation", "", "words"], pairs.len(), terms);
        let tokens = [gold, predicted]
            .map(|side| side.tokens.iter().map(|token| (token.start, token.end)).collect::<BTreeSet<_>>());
        let sentences = [gold, predicted].map(|side| {
            side.by_sentence()
                .filter_map(|tokens| Some((tokens.first()?.start, tokens.last()?.end)))
                .collect()
        });
        for (metric, [gold, predicted]) in [("tokens", tokens), ("sentences", sentences)] {
            let terms = f1(
                gold.iter().map(|span| (span.0, predicted.contains(span))),
                predicted.iter().map(|span| span.0),
            );
            self.add(["segmentation", "", metric], pairs.len(), terms);
        }
    }

    fn sigmorphon(&mut self, measures: &[Measure], pairs: &[Pair]) {
        let mut add = |metric, term: &dyn Fn(&Word, &Word) -> [usize; 2]| {
            let terms =
                pairs.iter().filter_map(|(gold, found)| Some((gold.bytes.start, term(gold.word, (*found)?))));
            self.add(["sigmorphon", "", metric], pairs.len(), terms);
        };
        if measures.contains(&Measure::Lemma) {
            add("lemma", &|gold, found| [Measure::StrictLemma.agrees(gold, found).into(), 1]);
            add("distance", &|gold, found| {
                [
                    strsim::levenshtein(
                        gold.lemma.as_deref().unwrap_or("_"),
                        found.lemma.as_deref().unwrap_or("_"),
                    ),
                    1,
                ]
            });
        }
        if measures.contains(&Measure::AllFeatures) {
            add("tags", &|gold, found| [Measure::AllFeatures.agrees(gold, found).into(), 1]);
            add("tag f1", &|gold, found| {
                let shared =
                    gold.features().filter(|&own| found.features().any(|feature| feature == own)).count();
                [2 * shared, gold.features().count() + found.features().count()]
            });
        }
    }

    fn entities(&mut self, [gold, predicted]: [Spans; 2]) {
        let types: BTreeSet<_> = gold.iter().map(|span| span.2).collect();
        for category in [""].into_iter().chain(types) {
            let [ours, theirs] = [(&gold, &predicted), (&predicted, &gold)].map(|(own, other)| {
                let chosen = own.iter().filter(|span| category.is_empty() || span.2 == category);
                chosen.map(|span| (span.0, other.contains(span))).collect::<Vec<_>>()
            });
            self.add(
                ["entities", category, "span f1"],
                ours.len(),
                f1(ours.iter().copied(), theirs.iter().map(|span| span.0)),
            );
            for (metric, side) in [("precision", &theirs), ("recall", &ours)] {
                self.add(
                    ["entities", category, metric],
                    ours.len(),
                    side.iter().map(|&(start, is_right)| (start, [is_right.into(), 1])),
                );
            }
        }
    }
}
