//! The pieces of HTML that pages share, such as a menu or a table's cell, and the links found in each.
//!
//! A piece is known by its bytes, so this holds for any template. Where pages are cut decides only how much is saved.

use rustc_hash::FxHashMap;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// A shorter piece is scanned sooner than it is looked up.
const LEAST_BYTES: usize = 32;
/// A longer one seldom repeats.
const MOST_BYTES: usize = 4096;
const MOST_PIECES: usize = 57_000;

/// What a piece adds to any page of one folder.
pub struct Piece {
    pub ids: Box<[u64]>,
    pub to_ids: Box<[(u32, u64)]>,
    pub script_files: Box<[u32]>,
    pub count: usize,
}

/// Those of one folder, since relative URLs lead elsewhere from another.
#[derive(Default)]
pub struct Pieces {
    by_key: FxHashMap<u64, Piece>,
    folder: String,
}

impl Pieces {
    /// Forgets the pieces of any other folder. Returns whether it was in this one already.
    pub fn enter(&mut self, folder: &str) -> bool {
        let is_same = self.folder == folder;
        if !is_same {
            *self = Self { by_key: FxHashMap::default(), folder: folder.to_owned() };
        }
        is_same
    }

    pub fn get(&self, key: u64) -> Option<&Piece> {
        self.by_key.get(&key)
    }

    pub fn insert(&mut self, key: u64, piece: Piece) {
        if self.by_key.len() == MOST_PIECES {
            self.by_key.clear();
        }
        self.by_key.insert(key, piece);
    }
}

/// None for a piece that is too long to keep.
pub fn key(piece: &[u8]) -> Option<u64> {
    (piece.len() <= MOST_BYTES).then(|| xxh3_64(piece))
}

/// From the next tag to the end of a tag that is likely to start or end something that repeats.
pub fn next(html: &[u8], offset: usize) -> Option<Range<usize>> {
    let start = offset + memchr::memchr(b'<', html.get(offset..)?)?;
    let from = html.len().min(start + LEAST_BYTES);
    let is_cut = |&tag: &usize| {
        matches!(
            html[tag + 1..],
            [b't', b'd' | b'h' | b'r', ..]
                | [b'l', b'i', ..]
                | [b'd', b'i' | b'l', ..]
                | [b'f', b'i', ..]
                | [b'h', b'1' | b'3', ..]
                | [b'p', b'r', ..]
                | [b'/', b'a', b'>', b' ', ..]
                | [b'/', b's', b'c', ..]
                | [b'/', b'h' | b'p', ..]
                | [b'/', b'd' | b'f' | b't', b'i', ..]
        )
    };
    let cut = memchr::memchr_iter(b'<', &html[from..]).map(|index| from + index).find(is_cut);
    let end = cut.and_then(|cut| Some(cut + memchr::memchr(b'>', &html[cut..])? + 1));
    Some(start..end.unwrap_or(html.len()))
}
