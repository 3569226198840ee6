//! Sentences with their annotations, whether read from a file or predicted.

use serde::Serialize;

/// A syntactic word. What is `None` was not annotated, or is not predicted by the model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Word {
    /// Its spelling.
    pub form: String,
    /// Its dictionary form; for a verb, the bare stem.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lemma: Option<String>,
    /// Its universal part of speech.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upos: Option<String>,
    /// Its features, sorted: `Case=Nom|Number=Sing`, or UniMorph's `N;NOM;SG`. Empty if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feats: Option<String>,
}

impl Word {
    /// A word with no annotations.
    pub fn new(form: &str) -> Self {
        Self { form: form.to_owned(), ..Self::default() }
    }

    /// Its features one by one.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        split_features(self.feats.as_deref().unwrap_or_default())
    }
}

pub(crate) fn split_features(feats: &str) -> impl Iterator<Item = &str> {
    feats.split(['|', ';']).filter(|feature| !feature.is_empty() && *feature != "_")
}

/// `feats` in the order that Universal Dependencies asks for, with the separator that its kind uses.
pub(crate) fn sorted_features(feats: &str) -> String {
    let mut features: Vec<_> = split_features(feats).collect();
    features.sort_by_cached_key(|feature| {
        (feature.split('=').next().unwrap_or_default().to_ascii_lowercase(), *feature)
    });
    features.join(if feats.contains('=') { "|" } else { ";" })
}

/// A token of the text: one word or, like `geliyordu`, several.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Token {
    /// Its spelling.
    pub form: String,
    /// Its words.
    pub words: Vec<Word>,
    /// Its entity label: `B-PERSON`, `I-PERSON` or `O`.
    pub entity: Option<String>,
    /// Whether the next token follows with no space between.
    pub touches_next: bool,
}

impl Token {
    /// A token of one word, with no annotations.
    pub fn new(form: &str) -> Self {
        Self { form: form.to_owned(), words: vec![Word::new(form)], ..Self::default() }
    }
}

/// A sentence.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sentence {
    /// Its tokens.
    pub tokens: Vec<Token>,
    /// Whether its file says that a paragraph or a document starts here.
    pub starts_paragraph: bool,
}

impl Sentence {
    /// The sentence that these `tokens` of `text` make.
    pub fn from_text(text: &str, tokens: &[anlam_text::Token]) -> Self {
        let token = |(place, token): (usize, &anlam_text::Token)| Token {
            touches_next: token.touches(tokens.get(place + 1), text),
            ..Token::new(token.text(text))
        };
        Self { tokens: tokens.iter().enumerate().map(token).collect(), starts_paragraph: false }
    }

    /// Its words.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.tokens.iter().flat_map(|token| &token.words)
    }

    /// The same tokens, each as one word, with no annotations.
    pub fn unsplit(&self) -> Self {
        let whole = |token: &Token| Token { touches_next: token.touches_next, ..Token::new(&token.form) };
        Self { tokens: self.tokens.iter().map(whole).collect(), starts_paragraph: self.starts_paragraph }
    }

    /// The same tokens and words, with no annotations.
    pub fn bare(&self) -> Self {
        let bare = |token: &Token| Token {
            words: token.words.iter().map(|word| Word::new(&word.form)).collect(),
            entity: None,
            ..token.clone()
        };
        Self { tokens: self.tokens.iter().map(bare).collect(), starts_paragraph: self.starts_paragraph }
    }
}
