//! Finds the tensors in a `pytorch_model.bin`. Its pickle is parsed as data and never run.
//!
//! candle's own reader knows only the zip layout, copies every tensor, and skips what it cannot read.

use std::collections::HashMap;
use std::io::Cursor;

use candle_core::pickle::{Object, Stack};
use safetensors::Dtype;

use super::tensors::Place;

/// Summed over a pickle's instructions. A tensor takes about 10 kB of it.
const MOST_BUILT_BYTES: usize = 256 << 20;
const DEEPEST_NESTING: usize = 64;

/// A tensor as a view of a storage, in numbers.
struct View {
    storage: String,
    dtype: Dtype,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

type Views = Vec<(String, View)>;
/// Where each storage's bytes start.
type Starts = HashMap<String, usize>;

pub(super) fn places(bytes: &[u8]) -> Result<Vec<(String, Place)>, String> {
    let (views, starts) = if bytes.starts_with(b"PK") { zipped(bytes) } else { concatenated(bytes) }?;
    let place = |(name, view): (String, View)| {
        let View { storage, dtype, offset, shape, strides } = view;
        let reaches =
            shape.iter().zip(&strides).map(|(size, &stride)| size.saturating_sub(1).saturating_mul(stride));
        let end = reaches.fold(offset.saturating_add(1), usize::saturating_add);
        let start = starts.get(&storage).ok_or_else(|| format!("the numbers of {name} are missing"))?;
        let [start, end] =
            [offset, end].map(|count| start.saturating_add(count.saturating_mul(dtype.bitsize() / 8)));
        let mut usual = 1usize;
        let is_usual = shape.iter().zip(&strides).rev().all(|(&size, &stride)| {
            let fits = size == 1 || stride == usual;
            usual = usual.saturating_mul(size);
            fits
        });
        Ok((name, Place { dtype, shape, strides: (!is_usual).then_some(strides), bytes: start..end }))
    };
    views.into_iter().map(place).collect()
}

fn unpickle(bytes: &mut &[u8]) -> Result<Object, String> {
    let (mut stack, mut budget) = (Stack::empty(), MOST_BUILT_BYTES);
    let unreadable = || "its pickle cannot be read".to_owned();
    while is_bounded(bytes) {
        if stack.read(bytes).map_err(|_| unreadable())? {
            return stack.finalize().map_err(|_| unreadable());
        }
        // A reference to an earlier object is a whole copy of it, so a few bytes can double the memory.
        let built = stack.stack().last().map_or(Some(0), |object| size(object, DEEPEST_NESTING));
        budget = built
            .and_then(|built| budget.checked_sub(built))
            .ok_or("its pickle is far larger or deeper than any list of tensors")?;
    }
    Err(unreadable())
}

/// Whether the next instruction's length can be believed, as candle believes it.
fn is_bounded(pickle: &[u8]) -> bool {
    const TEXT: u8 = b'X';
    const INTEGER: u8 = 0x8a;
    match *pickle {
        [TEXT, a, b, c, d, ref rest @ ..] => u32::from_le_bytes([a, b, c, d]) as usize <= rest.len(),
        [INTEGER, length, ..] => length <= 8,
        _ => true,
    }
}

/// About how many bytes `object` takes, unless it nests deeper than `depth`.
fn size(object: &Object, depth: usize) -> Option<usize> {
    let inner = |object: &Object| size(object, depth.checked_sub(1)?);
    let held = match object {
        Object::Unicode(text) => text.len(),
        Object::Class { module_name, class_name } => module_name.len() + class_name.len(),
        Object::Tuple(items) | Object::List(items) => items.iter().map(inner).sum::<Option<_>>()?,
        Object::Dict(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).map(inner).sum::<Option<_>>()?
        }
        Object::Reduce { callable, args } | Object::Build { callable, args } => {
            inner(callable)? + inner(args)?
        }
        Object::PersistentLoad(id) => inner(id)?,
        _ => 0,
    };
    Some(size_of::<Object>() + held)
}

/// The layout since PyTorch 1.6: an uncompressed archive of the pickle and a file for each storage.
fn zipped(bytes: &[u8]) -> Result<(Views, Starts), String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut starts = Starts::new();
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(|error| error.to_string())?;
        let name = String::from_utf8_lossy(file.name_raw());
        starts.extend(
            name.rsplit('/').next().map(str::to_owned).zip(file.data_start().map(|start| start as usize)),
        );
    }
    let mut pickle =
        starts.get("data.pkl").and_then(|&start| bytes.get(start..)).ok_or("it holds no data.pkl")?;
    Ok((views(unpickle(&mut pickle)?)?, starts))
}

/// The older layout: three pickles about the format, the tensors, the storages' keys, and then each storage
/// after its length.
fn concatenated(bytes: &[u8]) -> Result<(Views, Starts), String> {
    const MAGIC_PICKLE: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
    let mut rest = bytes.strip_prefix(MAGIC_PICKLE).ok_or("it does not start as PyTorch's files do")?;
    let [version, system, tensors, keys] = [(); 4].map(|()| unpickle(&mut rest));
    let (views, keys) = (views(version.and(system).and(tensors)?)?, keys?);
    let (mut start, mut starts) = (bytes.len() - rest.len(), Starts::new());
    for key in if let Object::List(keys) = keys { keys } else { Vec::new() } {
        let user =
            views.iter().find(|(_, view)| matches!(&key, Object::Unicode(key) if *key == view.storage));
        let Some(((_, view), length)) = user.zip(bytes.get(start..).and_then(<[u8]>::first_chunk)) else {
            break;
        };
        starts.insert(view.storage.clone(), start + length.len());
        let size = (u64::from_le_bytes(*length) as usize).saturating_mul(view.dtype.bitsize() / 8);
        start = (start + length.len()).saturating_add(size);
    }
    Ok((views, starts))
}

fn views(state: Object) -> Result<Views, String> {
    let entries = state.dict().map_err(|_| "it holds no dictionary of tensors")?;
    let tensors = entries.into_iter().filter(|(_, value)| matches!(value, Object::Reduce { .. }));
    let named = tensors.filter_map(|(name, value)| Some((name.unicode().ok()?, value)));
    named
        .map(|(name, value)| {
            Ok((name.clone(), view(value).ok_or_else(|| format!("{name} is not a plain tensor"))?))
        })
        .collect()
}

fn view(tensor: Object) -> Option<View> {
    let (function, arguments) = tensor.reduce().ok()?;
    let mut arguments = arguments.tuple().ok()?.into_iter();
    match function.class().ok()?.1.as_str() {
        "_rebuild_parameter" => return view(arguments.next()?),
        "_rebuild_tensor" | "_rebuild_tensor_v2" => {}
        _ => return None,
    }
    let number = |object: Object| usize::try_from(object.int_or_long().ok()?).ok();
    let numbers = |object: Object| object.tuple().ok()?.into_iter().map(number).collect::<Option<Vec<_>>>();
    let mut storage = arguments.next()?.persistent_load().ok()?.tuple().ok()?.into_iter().skip(1);
    let dtype = match storage.next()?.class().ok()?.1.as_str() {
        "FloatStorage" => Dtype::F32,
        "HalfStorage" => Dtype::F16,
        "BFloat16Storage" => Dtype::BF16,
        "DoubleStorage" => Dtype::F64,
        "LongStorage" => Dtype::I64,
        "IntStorage" => Dtype::I32,
        "ByteStorage" | "CharStorage" | "BoolStorage" => Dtype::U8,
        _ => return None,
    };
    let (storage, offset) = (storage.next()?.unicode().ok()?, number(arguments.next()?)?);
    Some(View {
        storage,
        dtype,
        offset,
        shape: numbers(arguments.next()?)?,
        strides: numbers(arguments.next()?)?,
    })
}
