//! A word out of context: convolutions over its characters, highway layers and a projection.

use hashbrown::HashMap;

use super::{Shape, Symbols};
use crate::ops::{self, Activation, Bags, Linear};
use crate::{Builder, Init, Matrix, Pass, Result, Spans, Weight};

pub(super) struct WordLayers {
    pub symbols: Symbols,
    characters: Weight,
    /// Each one's width, and its filters as a projection of that many characters side by side.
    convolutions: Vec<(usize, Linear)>,
    longest_word: usize,
    activation: Activation,
    highways: Vec<Linear>,
    table: Option<Weight>,
    projection: Linear,
}

impl WordLayers {
    pub fn new(builder: &mut Builder, shape: &Shape, symbols: Symbols) -> Result<Self> {
        let ([characters, words], dim) = (symbols.sizes(), shape.character_dim);
        let characters = builder.weight("characters", &[characters, dim], Init::Random(1.0))?;
        let table =
            (shape.word_dim > 0).then(|| builder.table("words", [words, shape.word_dim], Init::Random(0.1)));
        let filters: usize = shape.filters.iter().map(|filter| filter[1]).sum();
        let mut linear = |name: String, sizes| Linear::new(builder, &name, sizes).map(Linear::sensitive);
        let convolution = |(index, &[width, count]): (usize, &[usize; 2])| {
            Ok((width, linear(format!("convolutions.{index}"), [width * dim, count])?))
        };
        let convolutions = shape.filters.iter().enumerate().map(convolution).collect::<Result<_>>()?;
        let highway = |index| linear(format!("highways.{index}"), [filters, 2 * filters]);
        Ok(Self {
            symbols,
            characters,
            convolutions,
            longest_word: shape.longest_word,
            activation: if shape.tanh { Activation::Tanh } else { Activation::Relu },
            highways: (0..shape.highways).map(highway).collect::<Result<_>>()?,
            table: table.transpose()?,
            projection: linear("projection".into(), [shape.word_dim + filters, shape.projection])?,
        })
    }

    /// A row for each of `words`. One that repeats is worked out once.
    pub fn forward<'a>(&self, pass: &mut Pass, words: impl Iterator<Item = &'a str>) -> Result<Matrix> {
        let (mut distinct, mut places) = (Vec::new(), HashMap::new());
        let place = |word| *places.entry(word).or_insert_with(|| (distinct.push(word), distinct.len() - 1).1);
        let copies = Bags::picking(words.map(place));
        let spellings: Vec<_> = distinct.iter().map(|word| self.symbols.spell(word)).collect();
        let convolve = |(width, filters): &(usize, Linear)| self.convolve(pass, &spellings, *width, filters);
        let peaks = self.convolutions.iter().map(convolve).collect::<Result<Vec<_>>>()?;
        let joined = ops::join(pass, &peaks)?;
        let mut x = self.activation.apply(pass, joined)?;
        for highway in &self.highways {
            let projected = highway.forward(pass, &x)?;
            x = ops::highway(pass, &x, projected)?;
        }
        if let Some(table) = &self.table {
            let own = ops::look_up(
                pass,
                table,
                Bags::picking(distinct.iter().map(|word| self.symbols.word(word))),
            )?;
            x = ops::join(pass, &[own, x])?;
        }
        let x = self.projection.forward(pass, &x)?;
        ops::combine(pass, &x, copies)
    }

    /// Each filter's peak over each word, as if the word were padded to the longest. All windows of padding alone
    /// are alike, so one stands for them, which saves three quarters of the work.
    fn convolve(
        &self,
        pass: &mut Pass,
        spellings: &[Vec<u32>],
        width: usize,
        filters: &Linear,
    ) -> Result<Matrix> {
        let (mut characters, mut spans) = (Bags::default(), Spans::default());
        for spelling in spellings {
            let windows = spelling.len().min(self.longest_word - width) + 1;
            for place in (0..windows).flat_map(|start| start..start + width) {
                characters.push([spelling.get(place).copied().unwrap_or(self.symbols.padding())], 1.0);
            }
            spans.push(windows);
        }
        let windows =
            ops::look_up(pass, &self.characters, characters)?.reshaped(width * self.characters.shape()[1])?;
        let responses = filters.forward(pass, &windows)?;
        ops::largest(pass, &responses, &spans)
    }
}
