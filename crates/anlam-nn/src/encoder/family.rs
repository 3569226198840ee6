//! The architectures, and what each calls the same parts.

/// An architecture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Bert,
    DistilBert,
    /// XLM-R differs from it only in its tokenizer.
    Roberta,
    Electra,
    Albert,
    ConvBert,
    ModernBert,
}

/// Each `model_type`, with its family and the start of its classes' names in `transformers`.
pub(super) const MODEL_TYPES: [(&str, Family, &str); 8] = [
    ("bert", Family::Bert, "Bert"),
    ("distilbert", Family::DistilBert, "DistilBert"),
    ("roberta", Family::Roberta, "Roberta"),
    ("xlm-roberta", Family::Roberta, "XLMRoberta"),
    ("electra", Family::Electra, "Electra"),
    ("albert", Family::Albert, "Albert"),
    ("convbert", Family::ConvBert, "ConvBert"),
    ("modernbert", Family::ModernBert, "ModernBert"),
];

/// What a model with a head puts before the names of its body.
const PREFIXES: [&str; 7] =
    ["bert.", "distilbert.", "roberta.", "electra.", "albert.", "convbert.", "model."];
const BODY_PARTS: [&str; 6] = ["embeddings", "encoder.", "transformer.", "layers.", "final_norm.", "pooler."];

/// The names within one layer.
pub(super) struct LayerNames {
    /// One name if the checkpoint joins them.
    pub query_key_value: &'static [&'static str],
    pub attention_output: &'static str,
    pub attention_norm: &'static str,
    pub widen: &'static str,
    pub narrow: &'static str,
    pub feed_forward_norm: &'static str,
}

impl Family {
    pub fn layer(self, index: usize) -> String {
        match self {
            Self::DistilBert => format!("transformer.layer.{index}"),
            Self::Albert => format!("encoder.albert_layer_groups.{index}.albert_layers.0"),
            Self::ModernBert => format!("layers.{index}"),
            _ => format!("encoder.layer.{index}"),
        }
    }

    pub fn layer_names(self) -> LayerNames {
        let (query_key_value, [attention_output, attention_norm, widen, narrow, feed_forward_norm]): (
            &[_],
            _,
        ) = match self {
            Self::DistilBert => (
                &["attention.q_lin", "attention.k_lin", "attention.v_lin"],
                ["attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"],
            ),
            Self::Albert => (
                &["attention.query", "attention.key", "attention.value"],
                ["attention.dense", "attention.LayerNorm", "ffn", "ffn_output", "full_layer_layer_norm"],
            ),
            Self::ModernBert => (&["attn.Wqkv"], ["attn.Wo", "attn_norm", "mlp.Wi", "mlp.Wo", "mlp_norm"]),
            _ => (
                &["attention.self.query", "attention.self.key", "attention.self.value"],
                [
                    "attention.output.dense",
                    "attention.output.LayerNorm",
                    "intermediate.dense",
                    "output.dense",
                    "output.LayerNorm",
                ],
            ),
        };
        LayerNames { query_key_value, attention_output, attention_norm, widen, narrow, feed_forward_norm }
    }

    /// The token table, and the norm after it.
    pub fn embedding_names(self) -> [&'static str; 2] {
        match self {
            Self::ModernBert => ["embeddings.tok_embeddings.weight", "embeddings.norm"],
            _ => ["embeddings.word_embeddings.weight", "embeddings.LayerNorm"],
        }
    }

    /// The projections that LoRA adapts unless told otherwise: the query and the value.
    pub fn lora_targets(self) -> Vec<String> {
        let names = self.layer_names().query_key_value.iter().step_by(2);
        names.filter_map(|name| name.rsplit('.').next()).map(str::to_owned).collect()
    }

    /// `name` as a model with a head saves it.
    pub fn with_prefix(self, name: &str) -> String {
        if is_in_body(name) { [PREFIXES[self as usize], name].concat() } else { name.to_owned() }
    }
}

pub(super) fn is_in_body(name: &str) -> bool {
    BODY_PARTS.iter().any(|part| name.starts_with(part))
}

/// A saved tensor's name without PEFT's prefix or a head's, and without TensorFlow's names for a norm's weights.
pub(super) fn plain_name(saved: &str) -> String {
    let name = saved.strip_prefix("base_model.model.").unwrap_or(saved);
    let name = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    match name.rsplit_once('.') {
        Some((module, "gamma")) => format!("{module}.weight"),
        Some((module, "beta")) => format!("{module}.bias"),
        _ => name.to_owned(),
    }
}
