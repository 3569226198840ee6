//! How a candidate is scored for "a is to b as c is to ?".

use serde::{Deserialize, Serialize};

/// A way to combine a candidate's cosines with a, b and c (Levy and Goldberg, 2014).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum AnalogyRule {
    /// Multiply and divide the cosines, shifted to 0..1
    #[default]
    #[value(name = "3cosmul", alias = "mul")]
    #[serde(rename = "3cosmul")]
    CosMul,
    /// Add and subtract the cosines
    #[value(name = "3cosadd", alias = "add")]
    #[serde(rename = "3cosadd")]
    CosAdd,
}

impl AnalogyRule {
    /// The score of a candidate with these cosines. It falls with `a` and rises with `b` and `c`.
    #[inline(always)]
    pub fn score(self, a: f32, b: f32, c: f32) -> f32 {
        let shifted = |cosine: f32| ((1.0 + cosine) / 2.0).max(0.0);
        match self {
            Self::CosMul => shifted(b) * shifted(c) / (shifted(a) + 1e-6),
            Self::CosAdd => b - a + c,
        }
    }
}
