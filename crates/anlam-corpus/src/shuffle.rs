//! Shuffles and deduplicates lines under a memory budget, by sorting them by a seeded hash.
//!
//! The hash's first byte picks one of 256 buckets, which spill into one unnamed file. A bucket that is too
//! large to sort in memory is dealt again by the next byte. The final order is that of the hashes, so it
//! depends on the lines and the seed alone: not on the budget, the threads or the order of the input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anlam_io::{Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const BUCKETS: usize = 256;
const HASH_BYTES: usize = size_of::<u64>();

/// A line with its newline, as a place in some text.
struct Line {
    hash: u64,
    range: Range<usize>,
}

/// The distinct lines of `text` in their final order. Lines are compared, so a hash collision loses none.
fn sorted_lines(text: &[u8], seed: u64) -> Vec<Line> {
    let mut start = 0;
    let lines = memchr::memchr_iter(b'\n', text).map(|newline| {
        let range = std::mem::replace(&mut start, newline + 1)..newline + 1;
        Line { hash: xxh3_64_with_seed(&text[range.clone()], seed), range }
    });
    let mut lines: Vec<_> = lines.collect();
    let content = |line: &Line| &text[line.range.clone()];
    lines.sort_unstable_by(|a, b| a.hash.cmp(&b.hash).then_with(|| content(a).cmp(content(b))));
    lines.dedup_by(|a, b| a.hash == b.hash && content(a) == content(b));
    lines
}

/// Lines grouped by bucket, ready to be appended.
pub struct Deal {
    text: Vec<u8>,
    hands: Vec<Hand>,
}

struct Hand {
    bucket: usize,
    range: Range<usize>,
    lines: usize,
}

impl Deal {
    /// Deals `text`, whose every line ends in a newline.
    pub fn of(text: &[u8], seed: u64) -> Self {
        Self::at_depth(text, seed, 0)
    }

    /// The lines must agree in the first `depth` bytes of their hashes.
    fn at_depth(text: &[u8], seed: u64, depth: usize) -> Self {
        let bucket = |line: &Line| usize::from(line.hash.to_be_bytes()[depth]);
        let mut deal = Self { text: Vec::with_capacity(text.len()), hands: Vec::new() };
        for lines in sorted_lines(text, seed).chunk_by(|a, b| bucket(a) == bucket(b)) {
            let start = deal.text.len();
            lines.iter().for_each(|line| deal.text.extend_from_slice(&text[line.range.clone()]));
            deal.hands.push(Hand {
                bucket: bucket(&lines[0]),
                range: start..deal.text.len(),
                lines: lines.len(),
            });
        }
        deal
    }
}

#[derive(Default)]
struct Bucket {
    /// How many bytes of the hash its lines share.
    depth: usize,
    held: Vec<u8>,
    /// Runs of whole lines in the scratch file.
    spilled: Vec<Range<u64>>,
    bytes: usize,
    lines: usize,
}

/// The scratch file and the rules for using it.
struct Store {
    file: File,
    folder: PathBuf,
    length: u64,
    memory_bytes: usize,
    seed: u64,
}

impl Store {
    fn new_buckets(depth: usize) -> Vec<Bucket> {
        (0..BUCKETS).map(|_| Bucket { depth, ..Bucket::default() }).collect()
    }

    /// Together the buckets hold at most half of the budget.
    fn add(&mut self, deal: &Deal, buckets: &mut [Bucket]) -> Result<()> {
        let room = self.memory_bytes / 2 / BUCKETS;
        for hand in &deal.hands {
            let (bucket, text) = (&mut buckets[hand.bucket], &deal.text[hand.range.clone()]);
            bucket.bytes += text.len();
            bucket.lines += hand.lines;
            if bucket.held.len() + text.len() <= room {
                bucket.held.extend_from_slice(text);
            } else {
                self.spill(bucket, text)?;
            }
        }
        Ok(())
    }

    /// Moves what `bucket` holds, and `more`, to the file.
    fn spill(&mut self, bucket: &mut Bucket, more: &[u8]) -> Result<()> {
        let mut append = || {
            self.file.seek(SeekFrom::Start(self.length))?;
            self.file.write_all(&bucket.held)?;
            self.file.write_all(more)
        };
        append().map_err(Error::writing(&self.folder))?;
        let start = self.length;
        self.length += (bucket.held.len() + more.len()) as u64;
        bucket.spilled.push(start..self.length);
        bucket.held.clear();
        Ok(())
    }

    /// Frees the buckets' memory, unless everything fitted in it.
    fn close(&mut self, buckets: &mut [Bucket]) -> Result<()> {
        if self.length > 0 {
            for bucket in buckets.iter_mut().filter(|bucket| bucket.bytes > 0) {
                self.spill(bucket, &[])?;
                bucket.held = Vec::new();
            }
        }
        Ok(())
    }

    fn read(&mut self, run: &Range<u64>, into: &mut Vec<u8>) -> Result<()> {
        let mut read = || -> io::Result<_> {
            self.file.seek(SeekFrom::Start(run.start))?;
            (&self.file).take(run.end - run.start).read_to_end(into)
        };
        read().map(drop).map_err(Error::reading(&self.folder))
    }

    fn can_sort(&self, bucket: &Bucket) -> bool {
        let fits = bucket.bytes + bucket.lines * size_of::<Line>() <= self.memory_bytes / 4;
        fits || bucket.lines == 1 || bucket.depth == HASH_BYTES || bucket.spilled.is_empty()
    }

    fn deal_again(&mut self, bucket: &Bucket) -> Result<Vec<Bucket>> {
        let mut buckets = Self::new_buckets(bucket.depth + 1);
        let mut text = Vec::new();
        for run in &bucket.spilled {
            text.clear();
            self.read(run, &mut text)?;
            self.add(&Deal::at_depth(&text, self.seed, bucket.depth), &mut buckets)?;
        }
        self.close(&mut buckets)?;
        Ok(buckets)
    }
}

/// Takes lines in.
pub struct Shuffler {
    store: Store,
    buckets: Vec<Bucket>,
}

impl Shuffler {
    /// Spills into `folder`.
    pub fn new(folder: &Path, memory_bytes: usize, seed: u64) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(Error::writing(folder))?;
        let store = Store { file, folder: folder.to_owned(), length: 0, memory_bytes, seed };
        Ok(Self { store, buckets: Store::new_buckets(1) })
    }

    /// `deal` must have been made with the same seed.
    pub fn add(&mut self, deal: &Deal) -> Result<()> {
        self.store.add(deal, &mut self.buckets)
    }

    /// The most that will come out.
    pub fn bytes(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.bytes as u64).sum()
    }

    pub fn finish(mut self) -> Result<Shuffled> {
        self.store.close(&mut self.buckets)?;
        self.buckets.reverse();
        Ok(Shuffled {
            store: self.store,
            pending: self.buckets,
            text: Vec::new(),
            lines: Vec::new().into_iter(),
        })
    }
}

/// Gives the distinct lines out, with one bucket in memory at a time.
pub struct Shuffled {
    store: Store,
    /// The next bucket is the last.
    pending: Vec<Bucket>,
    text: Vec<u8>,
    lines: std::vec::IntoIter<Line>,
}

impl Shuffled {
    /// The next whole lines, up to at least `bytes`.
    pub fn next_chunk(&mut self, bytes: usize) -> Result<Option<Vec<u8>>> {
        let mut chunk = Vec::with_capacity(bytes + bytes / 16);
        while chunk.len() < bytes {
            if let Some(line) = self.lines.next() {
                chunk.extend_from_slice(&self.text[line.range]);
            } else if let Some(bucket) = self.pending.pop() {
                self.load(&bucket)?;
            } else {
                break;
            }
        }
        Ok((!chunk.is_empty()).then_some(chunk))
    }

    fn load(&mut self, bucket: &Bucket) -> Result<()> {
        self.lines = Vec::new().into_iter();
        if !self.store.can_sort(bucket) {
            self.pending.extend(self.store.deal_again(bucket)?.into_iter().rev());
            return Ok(());
        }
        self.text.clear();
        self.text.reserve_exact(bucket.bytes);
        self.text.extend_from_slice(&bucket.held);
        for run in &bucket.spilled {
            self.store.read(run, &mut self.text)?;
        }
        self.lines = sorted_lines(&self.text, self.store.seed).into_iter();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shuffle(blocks: &[String], memory_bytes: usize, seed: u64) -> String {
        let mut shuffler = Shuffler::new(&std::env::temp_dir(), memory_bytes, seed).unwrap();
        blocks.iter().for_each(|block| shuffler.add(&Deal::of(block.as_bytes(), seed)).unwrap());
        let mut shuffled = shuffler.finish().unwrap();
        String::from_utf8(std::iter::from_fn(|| shuffled.next_chunk(1000).unwrap()).flatten().collect())
            .unwrap()
    }

    /// The numbers below 5,000, most of them twice, and one long line in every block.
    fn blocks() -> Vec<String> {
        let numbers =
            |block: usize| (block * 100..(block * 100 + 200).min(5000)).map(|number| format!("{number}\n"));
        (0..50).map(|block| numbers(block).chain(["7".repeat(900) + "\n"]).collect()).collect()
    }

    #[test]
    fn the_budget_changes_nothing_even_when_buckets_are_dealt_again() {
        let in_memory = shuffle(&blocks(), 1 << 30, 1);
        assert_eq!(in_memory.lines().count(), 5001);
        for memory_bytes in [2 << 10, 64 << 10] {
            assert_eq!(shuffle(&blocks(), memory_bytes, 1), in_memory);
        }
    }

    #[test]
    fn the_order_is_mixed_and_follows_the_seed() {
        let shuffled = shuffle(&blocks(), 1 << 20, 1);
        assert_ne!(shuffle(&blocks(), 1 << 20, 2), shuffled);
        let numbers: Vec<u32> = shuffled.lines().filter_map(|line| line.parse().ok()).collect();
        let rises = numbers.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let early_and_small = numbers[..2500].iter().filter(|&&number| number < 2500).count();
        assert!((2400..2600).contains(&rises), "{rises}");
        assert!((1150..1350).contains(&early_and_small), "{early_and_small}");
    }
}
