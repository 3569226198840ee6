//! The network: words alone, then in context, then the heads.

use anlam_nn::ops::{self, Activation, Bags, LayerMix, LayerNorm, Linear, Lstm, Projection};
use anlam_nn::{Builder, Init, Matrix, Pass, Result, Spans, Weight};
use serde::{Deserialize, Serialize};

use crate::inventory::Inventory;
use crate::lemmas::Case;
use crate::spelling::BAGS;
use crate::tagset::Tagset;
use crate::writer::{Form, Writer};

/// Distances beyond this are all the same to the whole-sentence variant.
const FARTHEST: usize = 8;

/// A configuration of the tagger.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Letters, suffixes and word vectors into a BiLSTM: tags, lemmas, multiword tokens and entities
    #[default]
    Fast,
    /// SENNA: a window of word vectors, a tanh layer and a softmax
    Window,
    /// A small BiLSTM over frozen word vectors, and a frozen encoder's states if one is named
    Bilstm,
    /// An encoder such as BERTurk under the same: slower, and the most accurate
    Context,
}

impl Method {
    /// Whether it predicts all that the data has, rather than one label for each word.
    pub(crate) fn is_rich(self) -> bool {
        matches!(self, Self::Fast | Self::Context)
    }
}

/// The sizes that a network is built from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub method: Method,
    pub feature_dim: usize,
    /// The layer that joins a word's features and vector; 0 for none.
    pub word_dim: usize,
    pub hidden: usize,
    pub layers: usize,
    /// The words in a window.
    pub window: usize,
    pub whole_sentence: bool,
    pub tag_dim: usize,
    pub option_dim: usize,
    pub dropout: f32,
    /// If tags and lemmas are written by decoders.
    pub decoder: Option<Form>,
}

/// The sizes that the data decides.
pub(crate) struct Sizes<'a> {
    pub vector_dim: usize,
    /// The length of an encoder's view of a word; 0 without one.
    pub meaning_dim: usize,
    /// The layers that lie side by side in that view, if they are to be mixed.
    pub mixed_layers: Option<usize>,
    pub word_features: usize,
    pub option_features: usize,
    pub inventory: &'a Inventory,
    pub tagset: &'a Tagset,
}

pub(crate) struct Network {
    shape: Shape,
    features: Option<Weight>,
    word: Option<Linear>,
    pub mix: Option<LayerMix>,
    meaning: Option<(LayerNorm, Option<Linear>)>,
    pub writer: Option<Writer>,
    context: Context,
    heads: Linear,
    /// The columns of the heads' output, in the order of [`Head`].
    places: Spans,
    /// From the parts' scores and the tag's query to whole tags.
    tags: Option<[Linear; 2]>,
    options: Option<(Weight, Linear)>,
    pub weights: Vec<Weight>,
}

enum Context {
    Lstm(Vec<Lstm>),
    Window(Linear),
    /// A window's output, with its distance from the word added, is pooled over the whole sentence.
    Sentence {
        window: Linear,
        distances: Weight,
        hidden: Linear,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Head {
    Parts,
    TagQuery,
    LemmaQuery,
    SplitQuery,
    Case,
    Entity,
}

impl Network {
    pub fn new(mut builder: Builder, shape: &Shape, sizes: Sizes) -> Result<Self> {
        let (builder, &Shape { feature_dim, word_dim, hidden, tag_dim, option_dim, .. }, inventory) =
            (&mut builder, shape, sizes.inventory);
        let reads_spelling = shape.decoder.is_none();
        let features = (reads_spelling && sizes.word_features > 0)
            .then(|| builder.table("word.features", [sizes.word_features, feature_dim], Init::Random(0.1)));
        let inputs = sizes.vector_dim + features.as_ref().map_or(0, |_| BAGS * feature_dim);
        let word = (reads_spelling && word_dim > 0)
            .then(|| Linear::new(builder, "word", [inputs, word_dim]))
            .transpose()?;
        let mix =
            sizes.mixed_layers.map(|layers| LayerMix::new(builder, "meaning.mix", layers)).transpose()?;
        let meaning_dim = sizes.meaning_dim / sizes.mixed_layers.unwrap_or(1);
        let mut meaning = || -> Result<_> {
            Ok((
                LayerNorm::new(builder, "meaning.norm", meaning_dim, 1e-5, true)?,
                (word_dim > 0)
                    .then(|| Linear::new(builder, "meaning", [meaning_dim, word_dim]))
                    .transpose()?,
            ))
        };
        let meaning = (sizes.meaning_dim > 0).then(&mut meaning).transpose()?;
        let writer = shape
            .decoder
            .map(|form| Writer::new(builder, form, inventory, [word_dim, hidden], shape.dropout))
            .transpose()?;
        let inputs = if word_dim > 0 {
            word_dim * (usize::from(word.is_some()) + usize::from(meaning.is_some()))
        } else {
            inputs + meaning_dim
        };
        let (context, width) = if shape.method != Method::Window {
            let layer = |index| {
                Lstm::new(
                    builder,
                    &format!("context.{index}"),
                    [if index == 0 { inputs } else { 2 * hidden }, hidden],
                    2,
                )
            };
            let width = if shape.layers > 0 { 2 * hidden } else { 0 } + if word_dim > 0 { inputs } else { 0 };
            (Context::Lstm((0..shape.layers).map(layer).collect::<Result<_>>()?), width)
        } else if shape.whole_sentence {
            let window = Linear::new(builder, "window", [shape.window * inputs, hidden])?;
            let distances = builder.weight("distances", &[2 * FARTHEST + 1, hidden], Init::Random(1.0))?;
            (
                Context::Sentence {
                    window,
                    distances,
                    hidden: Linear::new(builder, "hidden", [hidden, hidden])?,
                },
                hidden,
            )
        } else {
            (Context::Window(Linear::new(builder, "window", [shape.window * inputs, hidden])?), hidden)
        };

        let (has_tags, has_lemmas, splits) =
            (!inventory.tags.is_empty(), inventory.has_lemmas, !inventory.endings.is_empty());
        let heads = [
            (has_tags, sizes.tagset.parts),
            (has_tags, tag_dim),
            (has_lemmas, option_dim),
            (splits, option_dim),
            (has_lemmas, Case::ALL.len()),
            (true, inventory.entities.len()),
        ];
        let places = Spans::from_lengths(heads.map(|(is_wanted, size)| if is_wanted { size } else { 0 }));
        let heads = Linear::new(builder, "heads", [width, places.rows()])?.sensitive();
        let mut tags = || -> Result<_> {
            let membership = Weight::constant(sizes.tagset.membership(&inventory.tags), sizes.tagset.parts);
            let shared = Linear::joining(vec![Projection { weight: membership, bias: None, lora: None }]);
            Ok([shared.sensitive(), Linear::new(builder, "tags", [tag_dim, inventory.tags.len()])?])
        };
        let tags = (has_tags && tag_dim > 0).then(&mut tags).transpose()?;
        let mut options = || -> Result<_> {
            let table = builder.table(
                "options.features",
                [sizes.option_features.max(1), option_dim],
                Init::Random(0.05),
            )?;
            Ok((
                table,
                Linear::joining(vec![Projection::new(builder, "options", [option_dim, 1], false)?])
                    .sensitive(),
            ))
        };
        let options = (has_lemmas || splits).then(&mut options).transpose()?;
        Ok(Self {
            shape: shape.clone(),
            features: features.transpose()?,
            word,
            mix,
            meaning,
            writer,
            context,
            heads,
            places,
            tags,
            options,
            weights: builder.weights().to_vec(),
        })
    }

    /// Words out of context, from [`BAGS`] bags and a vector for each.
    pub fn words(&self, pass: &mut Pass, bags: Bags, vectors: Matrix) -> Result<Matrix> {
        let mut x = vectors;
        if let Some(features) = &self.features {
            let sums = ops::look_up(pass, features, bags)?.reshaped(BAGS * self.shape.feature_dim)?;
            x = ops::join(pass, &[sums, x])?;
        }
        let Some(word) = &self.word else { return Ok(x) };
        let x = ops::dropout(pass, x, self.shape.dropout * 0.6)?;
        let x = word.forward(pass, &x)?;
        Activation::Gelu.apply(pass, x)
    }

    /// Options out of context, from a bag for each.
    pub fn options(&self, pass: &mut Pass, bags: Bags) -> Result<Matrix> {
        match &self.options {
            Some((features, _)) => ops::look_up(pass, features, bags),
            None => Ok(Matrix::new(Vec::new(), 1)),
        }
    }

    /// Words with what an encoder says of them, if the network has one.
    pub fn with_meanings(&self, pass: &mut Pass, words: Matrix, meanings: Option<Matrix>) -> Result<Matrix> {
        let Some(((norm, projection), x)) = self.meaning.as_ref().zip(meanings) else { return Ok(words) };
        let x = match &self.mix {
            Some(mix) => mix.forward(pass, &x)?,
            None => x,
        };
        let x = norm.forward(pass, x)?;
        let Some(projection) = projection else { return ops::join(pass, &[words, x]) };
        let x = ops::dropout(pass, x, self.shape.dropout * 0.6)?;
        let x = projection.forward(pass, &x)?;
        let x = Activation::Gelu.apply(pass, x)?;
        if self.word.is_some() { ops::join(pass, &[words, x]) } else { Ok(x) }
    }

    /// The heads' outputs for words in their sentences.
    pub fn heads(&self, pass: &mut Pass, words: Matrix, spans: &Spans) -> Result<Matrix> {
        let dropout = self.shape.dropout;
        let x = ops::dropout(pass, words.clone(), dropout)?;
        let states = match &self.context {
            Context::Lstm(layers) if layers.is_empty() => words,
            Context::Lstm(layers) => {
                let mut states = layers[0].forward(pass, &x, spans)?;
                for layer in &layers[1..] {
                    let x = ops::dropout(pass, states.clone(), dropout)?;
                    let change = layer.forward(pass, &x, spans)?;
                    states = ops::add(pass, change, &states)?;
                }
                if self.word.is_some() { ops::join(pass, &[states, words])? } else { states }
            }
            Context::Window(window) => {
                let x = self.windows(pass, window, &x, spans)?;
                Activation::Tanh.apply(pass, x)?
            }
            Context::Sentence { window, distances, hidden } => {
                let x = self.windows(pass, window, &x, spans)?;
                let pairs = || {
                    spans.iter().flat_map(|span| {
                        span.clone().flat_map(move |word| span.clone().map(move |other| (word, other)))
                    })
                };
                let others = ops::combine(pass, &x, Bags::picking(pairs().map(|pair| pair.1)))?;
                let distance =
                    |(word, other): (usize, usize)| (other + FARTHEST).saturating_sub(word).min(2 * FARTHEST);
                let offsets = ops::look_up(pass, distances, Bags::picking(pairs().map(distance)))?;
                let placed = ops::add(pass, others, &offsets)?;
                let pooled = ops::largest(
                    pass,
                    &placed,
                    &Spans::from_lengths(spans.iter().flat_map(|span| vec![span.len(); span.len()])),
                )?;
                let x = hidden.forward(pass, &pooled)?;
                Activation::Tanh.apply(pass, x)?
            }
        };
        let states = ops::dropout(pass, states, dropout)?;
        self.heads.forward(pass, &states)
    }

    fn windows(&self, pass: &mut Pass, projection: &Linear, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        let (size, mut bags) = (self.shape.window, Bags::default());
        for span in spans.iter() {
            let places =
                span.clone().flat_map(|row| (row..row + size).map(|place| place.checked_sub(size / 2)));
            places.for_each(|place| {
                bags.push(place.filter(|place| span.contains(place)).map(|place| place as u32), 1.0)
            });
        }
        let windows = ops::combine(pass, x, bags)?.reshaped(size * x.columns())?;
        projection.forward(pass, &windows)
    }

    /// The columns of a head in the output of [`Self::heads`].
    pub fn place(&self, head: Head) -> std::ops::Range<usize> {
        self.places.get(head as usize)
    }

    /// A score for each whole tag.
    pub fn tag_scores(&self, pass: &mut Pass, heads: &Matrix) -> Result<Matrix> {
        let parts = ops::columns(pass, heads, self.place(Head::Parts))?;
        // Tags that are only a part of speech are their own parts, after the one for having none.
        let Some([shared, own]) = &self.tags else { return ops::columns(pass, &parts, 1..parts.columns()) };
        let query = ops::columns(pass, heads, self.place(Head::TagQuery))?;
        let (shared, own) = (shared.forward(pass, &parts)?, own.forward(pass, &query)?);
        ops::add(pass, shared, &own)
    }

    /// A score for each of `options`, which belongs to the row and the query that `owners` gives it.
    pub fn option_scores(
        &self,
        pass: &mut Pass,
        heads: &Matrix,
        options: &Matrix,
        owners: &[(usize, Head)],
    ) -> Result<Matrix> {
        let Some((_, score)) = self.options.as_ref().filter(|_| !owners.is_empty()) else {
            return Ok(Matrix::new(Vec::new(), 1));
        };
        let (dim, both) =
            (self.shape.option_dim, self.place(Head::LemmaQuery).start..self.place(Head::SplitQuery).end);
        let row =
            |&(word, head): &(usize, Head)| (word * both.len() + self.place(head).start - both.start) / dim;
        let queries = ops::columns(pass, heads, both.clone())?.reshaped(dim)?;
        let queries = ops::combine(pass, &queries, Bags::picking(owners.iter().map(row)))?;
        let met = ops::add(pass, queries, options)?;
        let met = Activation::Relu.apply(pass, met)?;
        score.forward(pass, &met)
    }
}
