//! The words near a word, or near a sum of words.

use std::sync::Arc;

use anlam::query::{self, Sieve, Sifted, Tier};
use anlam::vectors::{NearQuery, Neighbor, Origin, UNIVERSAL_TAGS, WordVector};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Body, Query, Word, count, invalid, within};
use super::{Batch, each, work};
use crate::app::{App, Shared};
use crate::failure::{Outcome, Result, failed};
use crate::limits;
use crate::shelf::{Entry, Job, WordModel};
use crate::workers::Batcher;

/// Plain queries, which share one pass over a model's words.
pub type NearBatcher = Batcher<(Sum, usize), Result<Listing>>;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NearParameters {
    /// The word. Repeat it to add several up.
    #[param(example = json!(["kitap"]))]
    word: Vec<Word>,
    /// Words to subtract.
    #[serde(default)]
    minus: Vec<Word>,
    /// A loaded model's name. By default, the first word vectors.
    model: Option<String>,
    /// How many words to list; 10 by default.
    #[param(minimum = 1, maximum = 200)]
    k: Option<usize>,
    /// List only words that usually have one of these parts of speech, such as NOUN.
    #[serde(default)]
    pos: Vec<String>,
    /// List each lemma once, with its other forms.
    #[serde(default)]
    fold: bool,
    /// Give each word's lemma and part of speech, as `pos` and `fold` do too.
    #[serde(default)]
    tags: bool,
}

/// Queries that share the settings of `GET /v1/near`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NearRequest {
    model: Option<String>,
    #[schema(example = json!(["kitap", {"plus": ["kral", "kadın"], "minus": ["erkek"]}]))]
    queries: Vec<Question>,
    #[schema(minimum = 1, maximum = 200)]
    k: Option<usize>,
    #[serde(default)]
    pos: Vec<String>,
    #[serde(default)]
    fold: bool,
    #[serde(default)]
    tags: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "expected a word of 1 to 100 characters, or lists of them as `plus` and `minus`"
)]
enum Question {
    Word(Word),
    Sum(Sum),
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Sum {
    pub plus: Vec<Word>,
    #[serde(default)]
    pub minus: Vec<Word>,
}

/// The answer to one query.
#[derive(Serialize, ToSchema)]
pub struct Listing {
    /// The query's words, as the model has them.
    pub query: Vec<Listed>,
    /// The best first.
    pub neighbors: Vec<Listed>,
}

/// A word, and what is known of it.
#[derive(Default, Serialize, ToSchema)]
pub struct Listed {
    pub word: String,
    /// Its cosine with the query, or its analogy score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    /// `high`, `mid` or `low`; null for a word outside the vocabulary, whose vector comes from its parts.
    #[schema(value_type = Option<String>)]
    frequency: Option<Tier>,
    /// How often it occurred in training, if the model says.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lemma: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upos: Option<String>,
    /// The other forms of its lemma, if they were folded.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(no_recursion)]
    forms: Option<Vec<Listed>>,
    /// For a word outside the vocabulary, known words that it may be a misspelling of.
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestions: Option<Vec<String>>,
}

impl WordModel {
    pub fn known(&self, id: usize) -> Listed {
        let vocabulary = self.vectors.vocabulary();
        let (frequency, count) = (Some(self.tiers.of(vocabulary, id)), vocabulary.counts().get(id).copied());
        Listed { word: vocabulary.word(id).into_owned(), frequency, count, ..Listed::default() }
    }

    pub fn scored(&self, neighbor: &Neighbor) -> Listed {
        Listed { score: Some(neighbor.score), ..self.known(neighbor.id) }
    }

    /// The vectors of typed words, and the words as they were understood.
    pub fn look_up<'a>(
        &self,
        words: impl IntoIterator<Item = &'a Word>,
    ) -> Result<(Vec<WordVector>, Vec<Listed>)> {
        let look_up = |word: &Word| {
            let vector = self.vectors.vector(word).map_err(failed)?;
            let listed = match vector.origin {
                Origin::Known(id) => self.known(id),
                Origin::Subwords => Listed { word: word.to_string(), ..Listed::default() },
            };
            Ok((vector, listed))
        };
        words.into_iter().map(look_up).collect()
    }

    fn near_each(&self, questions: Vec<(Sum, usize)>) -> Vec<Result<Listing>> {
        let found: Vec<_> = questions.iter().map(|(sum, _)| self.look_up(sum.words())).collect();
        let possible = found
            .iter()
            .zip(&questions)
            .filter_map(|(found, (sum, count))| Some(sum.query(&found.as_ref().ok()?.0, *count)));
        let mut answers = self.vectors.near_each(&possible.collect::<Vec<_>>()).into_iter();
        let listing = |found: Result<(_, _)>| {
            let (query, answer) = (found?.1, answers.next().expect("each possible query has an answer"));
            Ok(Listing {
                query,
                neighbors: answer.map_err(failed)?.iter().map(|it| self.scored(it)).collect(),
            })
        };
        found.into_iter().map(listing).collect()
    }

    fn sift(&self, sum: &Sum, count: usize, sieve: Sieve, app: &App) -> Result<Listing> {
        let ((vectors, mut query), tagger) = (self.look_up(sum.words())?, &app.shelf.reader);
        let readings = query::readings(tagger, query.iter().map(|listed| &listed.word[..]))?;
        for (listed, reading) in query.iter_mut().zip(readings) {
            (listed.lemma, listed.upos) = (Some(reading.lemma), reading.upos);
        }
        if let [only @ Listed { frequency: None, .. }] = &mut query[..] {
            only.suggestions = Some(self.vectors.suggestions(&only.word));
        }
        let listed = |Sifted { neighbor, reading, forms }| Listed {
            lemma: Some(reading.lemma),
            upos: reading.upos,
            forms: sieve.fold.then(|| forms.iter().map(|form| self.scored(form)).collect()),
            ..self.scored(&neighbor)
        };
        let sifted = query::sift(&self.vectors, sum.query(&vectors, count), sieve, tagger)?;
        Ok(Listing { query, neighbors: sifted.into_iter().map(listed).collect() })
    }
}

impl Sum {
    fn checked(self) -> Result<Self> {
        within(self.plus.len(), limits::TERMS, "words to add")?;
        within(self.plus.len() + self.minus.len(), limits::TERMS, "words in a sum").map(|_| self)
    }

    fn words(&self) -> impl Iterator<Item = &Word> {
        self.plus.iter().chain(&self.minus)
    }

    fn query<'a>(&self, vectors: &'a [WordVector], count: usize) -> NearQuery<'a> {
        let (plus, minus) = vectors.split_at(self.plus.len());
        NearQuery { plus, minus, count }
    }
}

/// The parts of speech in `pos`, which may be joined by commas; or none if the words need no tagging.
fn wanted_tags(pos: &[String], needs_tags: bool) -> Result<Option<Vec<String>>> {
    let given = || pos.iter().flat_map(|tags| tags.split(',')).map(str::trim).filter(|tag| !tag.is_empty());
    if !given().all(|tag| UNIVERSAL_TAGS.iter().any(|known| known.eq_ignore_ascii_case(tag))) {
        return Err(invalid(format!("pos takes {}", UNIVERSAL_TAGS.join(", "))));
    }
    let is_given = |known: &&str| given().any(|tag| known.eq_ignore_ascii_case(tag));
    let tags: Vec<_> = UNIVERSAL_TAGS.into_iter().filter(is_given).map(String::from).collect();
    Ok((needs_tags || !tags.is_empty()).then_some(tags))
}

/// Answers a plain query together with the others that are waiting.
pub async fn batched(app: &App, entry: &Arc<Entry>, sum: Sum, count: usize) -> Result<Listing> {
    let model = entry.clone();
    entry.words().batcher.ask(&app.workers, (sum, count), move |all| model.words().near_each(all)).await?
}

/// The nearest words
#[utoipa::path(get, path = "/v1/near", params(NearParameters), responses((status = OK, body = Listing)))]
pub async fn near(State(app): Shared, Query(asked): Query<NearParameters>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Near)?;
    let (sum, count) =
        (Sum { plus: asked.word, minus: asked.minus }.checked()?, count(asked.k, limits::COUNT)?);
    let Some(pos) = wanted_tags(&asked.pos, asked.fold || asked.tags)? else {
        return Ok(Json(batched(&app, &entry, sum, count).await?).into_response());
    };
    let sift = move |app: &App, _: &_| {
        entry.words().sift(&sum, count, Sieve { pos: &pos, fold: asked.fold, depth: limits::DEPTH }, app)
    };
    work(app, sift).await
}

/// The nearest words for each of several queries
#[utoipa::path(post, path = "/v1/near", request_body = NearRequest, responses((status = OK, body = Batch<Outcome<Listing>>)))]
pub async fn near_each(State(app): Shared, Body(asked): Body<NearRequest>) -> Result<Response> {
    let (entry, count) = (app.shelf.find(asked.model.as_deref(), Job::Near)?, count(asked.k, limits::COUNT)?);
    within(asked.queries.len(), limits::BATCH, "queries")?;
    let sum = |question| match question {
        Question::Word(word) => Ok((Sum { plus: vec![word], minus: Vec::new() }, count)),
        Question::Sum(sum) => Ok((sum.checked()?, count)),
    };
    let sums: Vec<_> = asked.queries.into_iter().map(sum).collect::<Result<_>>()?;
    let pos = wanted_tags(&asked.pos, asked.fold || asked.tags)?;
    let answer = move |app: &App, run: &_| {
        let results = match &pos {
            None => entry.words().near_each(sums).into_iter().map(Outcome::of).collect(),
            Some(pos) => {
                let sieve = Sieve { pos, fold: asked.fold, depth: limits::DEPTH };
                each(&sums, run, |(sum, count)| Outcome::of(entry.words().sift(sum, *count, sieve, app)))
            }
        };
        Ok(Batch { model: entry.name().into(), results: results? })
    };
    work(app, answer).await
}
