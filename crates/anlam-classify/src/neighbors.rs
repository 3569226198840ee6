//! The vote of the training texts with the nearest paragraph vectors (Yürekli, 2023).

use std::io;

use anlam_io::{Checkpoint, ModelFile, ModelWriter};
use anlam_vectors::Card;
use anlam_vectors::documents::{Document, Documents, Match, OpenLemmatizer, Terms};

use crate::calibration::HeldOut;
use crate::trainer::{Lesson, MOST_HELD_OUT};
use crate::{Reason, Result};

const DEFAULT_VOTERS: usize = 6;
/// The score of a unanimous vote, before calibration.
const UNANIMOUS: f32 = 5.0;
/// A class that is met earlier gains up to this share of a vote, which settles ties.
const TIE_SHARE: f32 = 0.01;

pub(crate) struct Neighbors {
    documents: Documents,
    /// Of each stored text.
    classes: Vec<u32>,
    /// How many votes a text of each class has.
    votes: Vec<f32>,
    voters: usize,
    /// The repeats among the stored texts, known in training.
    groups: Vec<usize>,
}

impl Neighbors {
    pub fn train(
        lesson: &Lesson,
        terms: Terms,
        card: &mut Card,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let Lesson { examples, options, .. } = lesson;
        let settings = (&options.documents, options.architecture.unwrap_or_default(), lesson.seed);
        let all_terms = terms.apply(&examples.iter().map(|example| &example.text[..]).collect::<Vec<_>>())?;
        let documents = examples.iter().zip(&all_terms).map(|(example, terms)| Document {
            row: example.row,
            text: &example.text,
            terms,
        });
        let documents =
            Documents::train(&documents.collect::<Vec<_>>(), terms, settings, checkpoint, lesson.run)?;
        let least = lesson.weights.iter().copied().fold(f32::INFINITY, f32::min);
        let mut model = Self {
            documents,
            classes: examples.iter().map(|example| example.class as u32).collect(),
            // Whole numbers, so that nearly equal classes get the paper's plain vote.
            votes: lesson.weights.iter().map(|weight| (weight / least).sqrt().round()).collect(),
            voters: 0,
            groups: examples.iter().map(|example| example.group).collect(),
        };
        let held_out = model.set_voters(options.k);
        let renamed = |(name, value): (&String, _)| {
            (if name == "method" { "architecture" } else { name }.to_owned(), Clone::clone(value))
        };
        card.settings.extend(
            model.documents.card.settings.iter().map(renamed).chain([("k".into(), model.voters.into())]),
        );
        Ok((model, held_out))
    }

    /// Sets the size of the vote, and returns how it goes for stored texts when they and their repeats stay out.
    pub fn set_voters(&mut self, count: Option<usize>) -> Vec<HeldOut> {
        let (stored, dim) = (self.classes.len(), self.documents.dim());
        self.voters = count.unwrap_or(DEFAULT_VOTERS).min(stored);
        let sample: Vec<_> = (0..stored).step_by(stored.div_ceil(MOST_HELD_OUT / 4)).collect();
        let vectors: Vec<_> =
            sample.iter().flat_map(|text| &self.documents.vectors()[text * dim..][..dim]).copied().collect();
        let held_out = |(mut matches, &text): (Vec<Match>, &usize)| {
            matches.retain(|other| self.groups[other.index] != self.groups[text]);
            matches.truncate(self.voters);
            Some((self.vote(&matches)?, self.classes[text] as usize))
        };
        self.documents
            .nearest(&vectors, 2 * self.voters + 1)
            .into_iter()
            .zip(&sample)
            .filter_map(held_out)
            .collect()
    }

    fn vote(&self, matches: &[Match]) -> Option<Vec<f32>> {
        let mut scores = vec![0.0; self.votes.len()];
        for (rank, voter) in matches.iter().enumerate() {
            let class = self.classes[voter.index] as usize;
            scores[class] +=
                self.votes[class] + if scores[class] == 0.0 { TIE_SHARE / (1 + rank) as f32 } else { 0.0 };
        }
        let total: f32 = scores.iter().sum();
        (total > 0.0).then(|| scores.iter().map(|score| UNANIMOUS * score / total).collect())
    }

    fn matches(&self, texts: &[&str]) -> Result<Vec<Vec<Match>>> {
        Ok(self.documents.nearest(&self.documents.embed(texts)?, self.voters))
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        Ok(self.matches(texts)?.iter().map(|matches| self.vote(matches)).collect())
    }

    pub fn voters(&self, text: &str, labels: &[String]) -> Result<Vec<Reason>> {
        let reason = |Match { index, score }| Reason::Document {
            row: self.documents.rows()[index],
            label: labels[self.classes[index] as usize].clone(),
            score,
            text: self.documents.excerpts()[index].clone(),
        };
        Ok(self.matches(&[text])?.into_iter().flatten().map(reason).collect())
    }

    pub fn read(file: &ModelFile, labels: usize, open_lemmatizer: OpenLemmatizer) -> Result<Self> {
        let documents = Documents::from_file(&file.nested("documents")?, open_lemmatizer)?;
        let (classes, votes) =
            (file.tensor::<u32>("classes")?.into_vec(), file.tensor::<f32>("votes")?.into_vec());
        let fits = classes.len() == documents.rows().len()
            && votes.len() == labels
            && classes.iter().all(|&class| (class as usize) < labels);
        match file.tensor::<u64>("voters")?[..] {
            [voters] if fits => {
                Ok(Self { documents, classes, votes, voters: voters as usize, groups: Vec::new() })
            }
            _ => Err(file.damaged("its parts differ in size").into()),
        }
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter) -> io::Result<()>) -> io::Result<()> {
        let (mut documents, voters) = (Vec::new(), [self.voters as u64]);
        self.documents.write(&mut documents)?;
        let mut writer = ModelWriter::default();
        writer.array("documents", &documents);
        writer.array("classes", &self.classes);
        writer.array("votes", &self.votes);
        writer.array("voters", &voters);
        save(writer)
    }
}
