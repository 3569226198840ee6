//! What one request, and all of them together, may ask for. `docs/limits.md` lists the same figures.

use std::time::Duration;

/// The bytes of a request's body.
pub const BODY: usize = 1 << 20;
/// The bytes of its address and headers.
pub const HEAD: usize = 32 << 10;
/// The queries, pairs or texts in a batch.
pub const BATCH: usize = 256;
/// The characters of all the texts in a batch.
pub const TEXT: usize = 200_000;
/// The characters of one word.
pub const WORD: usize = 100;
/// The words in one sum.
pub const TERMS: usize = 32;
/// The words that a list may be asked for.
pub const COUNT: usize = 200;
/// The neighbours that are looked through to fill a filtered or folded list.
pub const DEPTH: usize = 2000;
/// The words on a map.
pub const MAP: usize = 300;
/// The characters of a text whose words get substitutes.
pub const SENTENCE: usize = 400;
/// The substitutes for one word.
pub const SUBSTITUTES: usize = 20;

/// The requests that are being read, waiting or worked on.
pub const QUEUE: usize = 256;
/// The downloads under way.
pub const DOWNLOADS: usize = 4;
/// The open connections. Others wait to be accepted.
pub const CONNECTIONS: usize = 4096;

/// For a request's headers, or for its body, to arrive; and for a client to take more of a response.
pub const TRANSFER: Duration = Duration::from_secs(10);
/// From a request's headers to its answer.
pub const ANSWER: Duration = Duration::from_secs(30);
/// For the requests under way to finish when the server stops.
pub const SHUTDOWN: Duration = Duration::from_secs(5);
