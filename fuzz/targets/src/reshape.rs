//! Mutations that keep an input well formed enough to get past its framing.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde_json::{Map, Value, json};

use crate::Random;

const METADATA: &str = "__metadata__";
const EDGES: [u64; 12] =
    [0, 1, 2, 3, 255, 1000, 65_535, 9_999_999, 1 << 31, u32::MAX as u64, 1 << 62, u64::MAX];
const FLOATS: [f32; 6] = [0.0, -1.0, 1e-40, 3e38, f32::INFINITY, f32::NAN];
/// Values of the headers' enums, and strings that their users take apart.
const NAMES: &str = "fast window bilstm context separate sequenced dbow dm both words stems lemmas tweet whitespace \
    linear neighbors head lora full ensemble vectors documents tagger bert albert convbert modernbert roberta \
    electra distilbert O B-X I-X I- ş a=b|a=c PROPN .* ";

fn near(number: u64, random: &mut Random) -> u64 {
    let edge = EDGES[random.random_range(0..EDGES.len())];
    [number.wrapping_add(1), number.wrapping_sub(1), number.wrapping_mul(2), number / 2, edge, edge]
        [random.random_range(0..6)]
}

/// Changes one value somewhere in `value`, mostly to another of its type.
pub(crate) fn json(value: &mut Value, random: &mut Random) {
    let goes_deeper = random.random_ratio(5, 6);
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            // A card's figures are only shown.
            let keys =
                entries.keys().filter(|key| !goes_deeper || !["settings", "scores"].contains(&&key[..]));
            let key = keys.choose(random).cloned().unwrap_or_default();
            match entries.get_mut(&key) {
                Some(inner) if random.random_ratio(15, 16) => json(inner, random),
                _ => _ = entries.remove(&key),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let at = random.random_range(0..items.len());
            match random.random_range(0..6) {
                0 => items.truncate(at),
                1 => _ = items.remove(at),
                2 => items.push(items[at].clone()),
                _ => json(&mut items[at], random),
            }
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) if number.is_f64() => {
            *value = json!([0.0, -1.0, 1.0, 1e-300, 3e38, 1e300].choose(random))
        }
        Value::Number(number) => *value = json!(near(number.as_u64().unwrap_or(0), random)),
        Value::String(_) => *value = json!(NAMES.split(' ').choose(random)),
        Value::Array(items) => {
            items.extend([json!("a"), json!(["", ""]), json!([]), json!(0)].choose(random).cloned())
        }
        _ => {
            let others =
                [json!(1), json!("separate"), json!({}), json!({"meaning_dim": 1}), json!({"ev": [""]})];
            *value = others[random.random_range(0..others.len())].clone();
        }
    }
}

/// Changes one little-endian integer of `width` bytes, or one float, that starts at a multiple of `step`.
pub(crate) fn number(bytes: &mut [u8], [width, step]: [usize; 2], random: &mut Random) -> Option<()> {
    let start = random.random_range(0..=bytes.len().checked_sub(width)? / step) * step;
    let (field, mut whole) = (&mut bytes[start..start + width], [0; 8]);
    whole[..width].copy_from_slice(field);
    let changed = match FLOATS.choose(random) {
        Some(float) if width == 4 && random.random_ratio(1, 3) => float.to_bits().into(),
        _ => near(u64::from_le_bytes(whole), random),
    };
    field.copy_from_slice(&changed.to_le_bytes()[..width]);
    Some(())
}

/// Puts one of the `pieces`, which `¦` separates, somewhere in `input`; now and then many times over.
pub(crate) fn with_piece(input: &[u8], pieces: &str, random: &mut Random) -> Option<Vec<u8>> {
    let piece = pieces.split('¦').choose(random).filter(|_| random.random_ratio(1, 3))?;
    let starts = (0..=input.len()).filter(|&at| input.get(at).is_none_or(|byte| byte & 0xC0 != 0x80));
    let (before, after) = input.split_at(starts.choose(random)?);
    let times = if random.random_ratio(1, 16) { random.random_range(2..80) } else { 1 };
    Some([before, piece.repeat(times).as_bytes(), after].concat())
}

/// One tensor of [`Parts`].
#[derive(Clone)]
#[allow(missing_docs, reason = "safetensors documents them")]
pub struct Tensor {
    pub name: String,
    pub dtype: String,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

impl Tensor {
    fn width(&self) -> usize {
        self.dtype
            .trim_start_matches(char::is_alphabetic)
            .parse()
            .map_or(1, |bits: usize| (bits / 8).clamp(1, 8))
    }

    /// Gives it this `shape`, with as many numbers as that takes unless they would be very many.
    pub fn resize(&mut self, shape: Vec<u64>) {
        let size = shape.iter().fold(self.width() as u64, |size, &side| size.saturating_mul(side));
        self.bytes.resize(if size < 1 << 20 { size as usize } else { self.bytes.len() }, 1);
        self.shape = shape;
    }
}

/// A safetensors file, taken apart.
pub struct Parts {
    /// anlam's header; null in a checkpoint of another program.
    pub header: Value,
    /// In the order of their bytes.
    pub tensors: Vec<Tensor>,
}

impl Parts {
    /// The parts of `file`, if its framing is whole.
    pub fn of(file: &[u8]) -> Option<Self> {
        let (length, rest) = file.split_first_chunk()?;
        let (entries, data) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        let mut entries: Map<String, Value> = serde_json::from_slice(entries).ok()?;
        let metadata = entries.shift_remove(METADATA).unwrap_or_default();
        let header = serde_json::from_str(metadata["anlam"].as_str().unwrap_or("null")).ok()?;
        let tensor = |(name, entry): (String, Value)| {
            let [start, end] = [0, 1].map(|side| entry["data_offsets"][side].as_u64());
            let shape = entry["shape"].as_array()?.iter().map(Value::as_u64).collect::<Option<_>>()?;
            let bytes = data.get(start? as usize..end? as usize)?.to_vec();
            Some(Tensor { name, dtype: entry["dtype"].as_str()?.to_owned(), shape, bytes })
        };
        Some(Self { header, tensors: entries.into_iter().map(tensor).collect::<Option<_>>()? })
    }

    /// The file again.
    pub fn joined(&self) -> Vec<u8> {
        let (mut entries, mut data) = (json!({METADATA: {"anlam": self.header.to_string()}}), Vec::new());
        for Tensor { name, dtype, shape, bytes } in &self.tensors {
            entries[name] = json!({"dtype": dtype, "shape": shape, "data_offsets": [data.len(), data.len() + bytes.len()]});
            data.extend_from_slice(bytes);
        }
        let mut entries = entries.to_string().into_bytes();
        entries.resize(entries.len().next_multiple_of(8), b' ');
        [&(entries.len() as u64).to_le_bytes(), &entries[..], &data].concat()
    }

    /// Changes a size in every tensor that has it, so that they still fit one another.
    fn resize_alike(&mut self, size: u64, random: &mut Random) {
        let (new, empties) = (near(size, random), random.random_ratio(1, 4));
        for tensor in self.tensors.iter_mut().filter(|tensor| tensor.shape.contains(&size)) {
            let side = |&side: &u64| if side == size { new } else { side * u64::from(!empties) };
            tensor.resize(tensor.shape.iter().map(side).collect());
        }
    }
}

/// Changes the header, a shape or a number of a safetensors file, or of one that it holds.
pub(crate) fn safetensors(file: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut parts = Parts::of(file)?;
    let is_model = |tensor: &Tensor| anlam_io::ModelFile::recognises(&tensor.bytes);
    let nested = parts.tensors.iter().position(is_model).filter(|_| random.random_ratio(1, 4));
    let at = nested.or((0..parts.tensors.len()).choose(random))?;
    let tensor = &mut parts.tensors[at];
    match random.random_range(0..16) {
        _ if nested.is_some() => {
            tensor.bytes = safetensors(&tensor.bytes, random)?;
            tensor.shape = vec![tensor.bytes.len() as u64];
        }
        0..6 if !parts.header.is_null() => json(&mut parts.header, random),
        6 => _ = parts.tensors.remove(at),
        7 => {
            let mut shape = json!(tensor.shape);
            json(&mut shape, random);
            tensor.resize(serde_json::from_value(shape).ok()?);
        }
        8..11 => {
            let size = *tensor.shape.choose(random)?;
            parts.resize_alike(size, random);
        }
        11 => {
            let first = tensor.bytes.get(..tensor.width())?.to_vec();
            tensor.bytes = first.repeat(tensor.bytes.len() / first.len());
        }
        _ => {
            let width = tensor.width();
            number(&mut tensor.bytes, [width; 2], random)?;
        }
    }
    Some(parts.joined())
}
