//! A mnemonic is an instruction's name and a suffix, which tells one of its encodings from the others.

use super::{Form, ModifierId, Reference};

impl Reference {
    /// A mnemonic as its instruction and its encoding suffix, which may be empty.
    pub fn split<'a>(&self, mnemonic: &'a str) -> (&'a str, &'a str) {
        // This runs millions of times, and the last byte rules out most suffixes.
        let likely =
            self.settings.suffixes.iter().filter(|suffix| suffix.as_bytes().last() == mnemonic.as_bytes().last());
        let mut bases = likely.filter_map(|suffix| mnemonic.strip_suffix(suffix.as_str()));
        mnemonic.split_at(bases.find(|base| !base.is_empty()).map_or(mnemonic.len(), str::len))
    }

    pub fn instruction<'a>(&self, mnemonic: &'a str) -> &'a str {
        self.split(mnemonic).0
    }

    pub fn suffix<'a>(&self, mnemonic: &'a str) -> &'a str {
        self.split(mnemonic).1
    }

    /// The mnemonic's own suffix, or else the one that its encoding implies.
    pub fn full_suffix<'a>(&'a self, form: &'a Form) -> &'a str {
        Some(self.suffix(&form.mnemonic)).filter(|suffix| !suffix.is_empty()).unwrap_or(&self[form.encoding].suffix)
    }

    /// Whether a mnemonic names an encoding of its own, and not a variant of one, such as `_dpp`.
    pub fn is_plain(&self, mnemonic: &str) -> bool {
        let suffix = self.suffix(mnemonic);
        suffix.is_empty() || self.encodings.iter().any(|encoding| encoding.suffix == suffix)
    }

    /// The modifier that a variant must have, and that tells it from others of its suffix, such as `dpp8`.
    pub fn control(&self, form: &Form) -> Option<ModifierId> {
        form.shape.modifier_ids().find(|&id| self[id].required).filter(|_| !self.suffix(&form.mnemonic).is_empty())
    }
}
