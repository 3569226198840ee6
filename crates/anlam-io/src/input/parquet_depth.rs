//! How deeply a Parquet file's columns nest. The `parquet` crate builds its schema by recursion and has no limit, so a
//! small file could overflow the stack. This walks the same list, in Thrift's compact protocol, with a loop.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

const SCHEMA_FIELD: u64 = 2;
const CHILDREN_FIELD: u64 = 5;
/// The structs inside one element of the schema.
const DEEPEST_STRUCT: usize = 16;

// Thrift's types.
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// Whether groups nest more than `limit` deep. `None` if the footer cannot be followed, which its reader will explain.
pub(super) fn nests_deeper(mut file: &File, limit: usize) -> Option<bool> {
    let mut length = [0; 4];
    file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(&mut length)).ok()?;
    file.seek(SeekFrom::End(-8 - i64::from(u32::from_le_bytes(length)))).ok()?;
    let (mut footer, mut field) = (Thrift(BufReader::new(file)), 0);
    while let Some(kind) = footer.field(&mut field).filter(|&kind| (field, kind) != (SCHEMA_FIELD, LIST)) {
        footer.value(kind, 0)?;
    }
    let short_count = u64::from(footer.byte()? >> 4);
    let elements = if short_count == 15 { footer.varint()? } else { short_count };
    // For each open group, the children that are still to come.
    let mut open = Vec::<u64>::new();
    for _ in 0..elements {
        if let Some(children) = open.last_mut() {
            *children -= 1;
        }
        open.push(footer.value(STRUCT, 0)?);
        while open.pop_if(|children| *children == 0).is_some() {}
        if open.len() > limit {
            return Some(true);
        }
    }
    Some(false)
}

struct Thrift<R>(R);

impl<R: Read> Thrift<R> {
    fn byte(&mut self) -> Option<u8> {
        let mut byte = [0];
        self.0.read_exact(&mut byte).ok().map(|()| byte[0])
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// Moves `id` to a struct's next field and returns its type, unless the struct ends.
    fn field(&mut self, id: &mut u64) -> Option<u8> {
        let byte = self.byte().filter(|&byte| byte != 0)?;
        *id = if byte < 0x10 { self.varint()? >> 1 } else { id.wrapping_add(u64::from(byte >> 4)) };
        Some(byte & 0x0f)
    }

    /// Passes a value. Returns an integer's own value, and for a struct that of its field for the children.
    fn value(&mut self, kind: u8, depth: usize) -> Option<u64> {
        match kind {
            TRUE | FALSE => Some(0),
            BYTE => self.byte().map(u64::from),
            I16..=I64 => Some(self.varint()? >> 1),
            BINARY => {
                let length = self.varint()?;
                std::io::copy(&mut self.0.by_ref().take(length), &mut std::io::sink()).ok()
            }
            STRUCT if depth < DEEPEST_STRUCT => {
                let (mut field, mut children) = (0, 0);
                while let Some(kind) = self.field(&mut field) {
                    let value = self.value(kind, depth + 1)?;
                    children = if field == CHILDREN_FIELD { value } else { children };
                }
                Some(children)
            }
            _ => None,
        }
    }
}
