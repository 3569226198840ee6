//! An attention decoder that writes a sequence of symbols about a word, one at a time.

use anlam_nn::ops::{self, Activation, Attention, Bags, Choice, LayerNorm, Linear, Lstm, LstmState};
use anlam_nn::{Builder, Init, Matrix, Pass, Result, Spans, Weight};

/// Ends a sequence, and stands before its first symbol.
pub(crate) const END: u32 = 0;

/// What a decoder writes from.
pub(crate) struct Source<'a> {
    /// A row for each word.
    pub words: &'a Matrix,
    /// The states of each word's letters.
    pub letters: &'a Matrix,
    pub spans: &'a Spans,
}

pub(crate) struct Decoder {
    symbols: Weight,
    start: Linear,
    layers: [Lstm; 2],
    memory: Linear,
    attention: Attention,
    dense: Linear,
    norms: [LayerNorm; 3],
    output: Linear,
    dropout: f32,
}

impl Decoder {
    /// `width` is that of the letters' states, and of the decoder's own.
    pub fn new(
        builder: &mut Builder,
        name: &str,
        symbols: usize,
        [word_dim, width]: [usize; 2],
        dropout: f32,
    ) -> Result<Self> {
        let part = |part: &str| format!("{name}.{part}");
        let mut norm = |index| LayerNorm::new(builder, &part(&format!("norm.{index}")), width, 1e-5, true);
        Ok(Self {
            norms: [norm(0)?, norm(1)?, norm(2)?],
            symbols: builder.weight(&part("symbols"), &[symbols, width], Init::Random(0.5))?,
            start: Linear::new(builder, &part("start"), [word_dim, width])?,
            layers: [
                Lstm::new(builder, &part("first"), [2 * width, width], 1)?,
                Lstm::new(builder, &part("second"), [width, width], 1)?,
            ],
            memory: Linear::new(builder, &part("memory"), [width, 2 * width])?,
            attention: Attention { heads: 1, head_dim: width, reach: None, dropout: 0.0 },
            dense: Linear::new(builder, &part("dense"), [width, width])?,
            output: Linear::new(builder, &part("output"), [width, symbols])?.sensitive(),
            dropout,
        })
    }

    /// For each step, given as its word, its number and the symbol before it: that symbol and the word's letter
    /// of that number, which is what the step would copy, beside all that is known of the word.
    fn inputs(
        &self,
        pass: &mut Pass,
        source: &Source,
        start: &Matrix,
        steps: &[(usize, usize, u32)],
    ) -> Result<Matrix> {
        let mut aligned = Bags::default();
        steps.iter().for_each(|&(word, step, _)| {
            aligned.push(source.spans.get(word).nth(step).map(|row| row as u32), 1.0)
        });
        let symbols =
            ops::look_up(pass, &self.symbols, Bags::picking(steps.iter().map(|step| step.2 as usize)))?;
        let letters = ops::combine(pass, source.letters, aligned)?;
        let parts = [
            ops::add(pass, symbols, &letters)?,
            ops::combine(pass, start, Bags::picking(steps.iter().map(|step| step.0)))?,
        ];
        let inputs = ops::join(pass, &parts)?;
        ops::dropout(pass, inputs, self.dropout)
    }

    fn prepare(&self, pass: &mut Pass, source: &Source) -> Result<[Matrix; 2]> {
        let start = self.start.forward(pass, source.words)?;
        Ok([Activation::Tanh.apply(pass, start)?, self.memory.forward(pass, source.letters)?])
    }

    /// The symbols' scores, from the two layers' states at the steps of each word.
    fn scores(
        &self,
        pass: &mut Pass,
        [first, second]: [Matrix; 2],
        steps: &Spans,
        memory: (&Matrix, &Spans),
    ) -> Result<Matrix> {
        let x = ops::add(pass, first, &second)?;
        let x = self.norms[0].forward(pass, x)?;
        let seen = self.attention.forward(pass, (&x, steps), memory)?;
        let x = ops::add(pass, seen, &x)?;
        let x = self.norms[1].forward(pass, x)?;
        let change = self.dense.forward(pass, &x)?;
        let change = Activation::Relu.apply(pass, change)?;
        let x = ops::add(pass, change, &x)?;
        let x = self.norms[2].forward(pass, x)?;
        self.output.forward(pass, &x)
    }

    /// The loss of writing each word's answer, which includes its [`END`]. An empty answer is not known.
    pub fn loss(&self, pass: &mut Pass, source: &Source, answers: &[&[u32]]) -> Result<Matrix> {
        let before = |answer: &[u32], step: usize| step.checked_sub(1).map_or(END, |before| answer[before]);
        let steps: Vec<_> = answers
            .iter()
            .enumerate()
            .flat_map(|(word, answer)| (0..answer.len()).map(move |step| (word, step, before(answer, step))))
            .collect();
        if steps.is_empty() {
            return Ok(Matrix::new(vec![0.0], 1));
        }
        let ([start, memory], spans) =
            (self.prepare(pass, source)?, Spans::from_lengths(answers.iter().map(|answer| answer.len())));
        let inputs = self.inputs(pass, source, &start, &steps)?;
        let first = self.layers[0].forward(pass, &inputs, &spans)?;
        let second = self.layers[1].forward(pass, &first, &spans)?;
        let scores = self.scores(pass, [first, second], &spans, (&memory, source.spans))?;
        let choices: Vec<_> = answers
            .iter()
            .copied()
            .flatten()
            .enumerate()
            .map(|(row, &symbol)| Choice::row(&scores, row, symbol as usize))
            .collect();
        ops::cross_entropy(pass, &scores, &choices, 0.0)
    }

    /// Writes for each word the likeliest symbol at each step, among those that continue one of its `options`,
    /// and returns the option that this spells.
    pub fn choose(&self, pass: &mut Pass, source: &Source, options: &[&[Vec<u32>]]) -> Result<Vec<usize>> {
        let mut open: Vec<Vec<usize>> = options.iter().map(|options| (0..options.len()).collect()).collect();
        let ([start, memory], mut states) = (self.prepare(pass, source)?, [None::<LstmState>, None]);
        let mut steps: Vec<_> = (0..options.len()).map(|word| (word, 0, END)).collect();
        while !steps.is_empty() {
            let inputs = self.inputs(pass, source, &start, &steps)?;
            let first = self.layers[0].step(pass, &inputs, states[0].take())?;
            let second = self.layers[1].step(pass, &first.hidden, states[1].take())?;
            let mut lengths = vec![0; options.len()];
            steps.iter().for_each(|step| lengths[step.0] = 1);
            let scores = self.scores(
                pass,
                [first.hidden.clone(), second.hidden.clone()],
                &Spans::from_lengths(lengths),
                (&memory, source.spans),
            )?;
            let mut going = Vec::new();
            for (row, ((word, step, symbol), scores)) in
                steps.iter_mut().zip(scores.to_floats()?.chunks_exact(scores.columns())).enumerate()
            {
                let next = |option: &usize| options[*word][*option][*step];
                *symbol = open[*word]
                    .iter()
                    .map(next)
                    .max_by(|&a, &b| scores[a as usize].total_cmp(&scores[b as usize]))
                    .unwrap_or(END);
                open[*word].retain(|option| next(option) == *symbol);
                going.extend((open[*word].len() > 1 && *symbol != END).then_some(row));
                *step += 1;
            }
            steps = going.iter().map(|&row| steps[row]).collect();
            for (state, LstmState { hidden, cells }) in states.iter_mut().zip([first, second]) {
                let mut kept = |rows: &Matrix| ops::combine(pass, rows, Bags::picking(going.iter().copied()));
                *state = Some(LstmState { hidden: kept(&hidden)?, cells: kept(&cells)? });
            }
        }
        Ok(open.into_iter().map(|open| open.first().copied().unwrap_or(0)).collect())
    }
}
