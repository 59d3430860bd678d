//! What all of isadoc's JSON shares.

use serde::Serialize;

/// The `schema` at the top of every document.
pub const SCHEMA: u32 = 1;

pub fn to_json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("every key is a string") + "\n"
}
