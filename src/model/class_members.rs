//! The instructions of a class on one target, said briefly. They are read off the target's forms, and not off the
//! class's patterns, which may name instructions of other targets.

use super::{ClassId, ClassSet, EncodingId, Passes, WaitTable, bits};
use crate::text::order::Ordered;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;

/// A class that has no more than this of a family lists them by name.
const MOST_NAMED: usize = 12;

/// The forms of a class that are in it on the same lines.
pub struct Members<'a> {
    /// As in "with gds". Empty for all lines.
    pub only: String,
    /// Those that it has most of.
    pub families: Vec<Family<'a>>,
    /// The rest: an instruction if all its forms are meant, and else a mnemonic.
    pub names: Vec<&'a str>,
}

/// The forms of one encoding and variant.
pub struct Family<'a> {
    /// "VOP1 _dpp"
    pub name: String,
    pub except: Vec<&'a str>,
}

impl<'a> WaitTable<'a> {
    /// The classes that the rows name.
    pub fn named_classes(&self) -> ClassSet {
        let of_row = |index| {
            let row = self.row(index);
            let enders = row.ended_by_on(&self.reference[self.target]).map(|(party, _)| party);
            let parties = [&row.first, &row.second].into_iter().chain(&row.only_after).chain(enders);
            parties.map(|party| party.class).chain(row.counted).chain(row.across)
        };
        (0..self.waits.len()).flat_map(of_row).fold(0, |set, id| set | id.bit())
    }

    /// The forms of a class, by the lines of them that are in it.
    pub fn forms_in(&self, id: ClassId) -> BTreeMap<String, Vec<usize>> {
        let (mut by_shape, mut all) = (FxHashMap::<_, Vec<usize>>::default(), BTreeMap::<_, Vec<_>>::new());
        let (forms, mut certain) = (&self.reference[self.target].forms, Vec::new());
        for (index, form) in forms.iter().enumerate() {
            let classes = self.classes(index);
            if classes.certain & id.bit() != 0 {
                certain.push(index);
            } else if classes.possible & id.bit() != 0 {
                by_shape.entry((classes, &form.shape)).or_default().push(index);
            }
        }
        for ((classes, _), alike) in by_shape {
            all.entry(classes.lines_text(self.reference, &forms[alike[0]], id)).or_default().extend(alike);
        }
        all.extend((!certain.is_empty()).then_some((String::new(), certain)));
        all
    }

    /// Of each class that the rows name.
    pub fn members(&self) -> Vec<(ClassId, Vec<Members<'a>>)> {
        let (reference, forms) = (self.reference, &self.reference[self.target].forms);
        let mut families = IndexMap::<(EncodingId, &str), Vec<usize>, FxBuildHasher>::default();
        for (index, form) in forms.iter().enumerate() {
            let variant = if form.is_plain(reference) { "" } else { form.suffix() };
            families.entry((form.encoding, variant)).or_default().push(index);
        }
        let members = |(only, listed): (String, Vec<usize>)| {
            let mut is_in = vec![false; forms.len()];
            listed.iter().for_each(|&index| is_in[index] = true);
            let names = |some: Vec<usize>, are_in: bool| {
                let name = |index: usize| {
                    let form = &forms[index];
                    let mut siblings = reference.instructions.forms(self.target, form.instruction()).iter();
                    if siblings.all(|&other| is_in[other] == are_in) { form.instruction() } else { &*form.mnemonic }
                };
                some.into_iter().map(name).ordered().dedup().collect_vec()
            };
            let (mut most, mut rest) = (Vec::new(), Vec::new());
            for (&(encoding, variant), all) in &families {
                let inside = all.iter().filter(|&&index| is_in[index]).count();
                if inside == all.len() || inside > MOST_NAMED.max(all.len() / 2) {
                    let has_variants = families.keys().filter(|(other, _)| *other == encoding).count() > 1;
                    let name = match (&reference[encoding].name, variant) {
                        (name, _) if !has_variants => name.clone(),
                        (name, "") => format!("plain {name}"),
                        (name, variant) => format!("{name} {variant}"),
                    };
                    let outside = all.iter().copied().filter(|&index| !is_in[index]).collect();
                    most.push(Family { name, except: names(outside, false) });
                } else if inside > 0 {
                    rest.extend(all.iter().filter(|&&index| is_in[index]));
                }
            }
            Members { only, families: most, names: names(rest, true) }
        };
        let classes = bits(self.named_classes()).map(ClassId);
        classes.map(|id| (id, self.forms_in(id).into_iter().map(members).collect())).collect()
    }

    /// The instructions that take passes, by their number.
    pub fn instructions_by_passes(&self) -> BTreeMap<Passes, Vec<&'a str>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (index, form) in self.reference[self.target].forms.iter().enumerate() {
            self.passes_of(&[index])
                .into_iter()
                .for_each(|passes| all.entry(passes).or_default().push(form.instruction()));
        }
        all.into_iter().map(|(passes, names)| (passes, names.into_iter().ordered().dedup().collect())).collect()
    }
}

impl Members<'_> {
    /// "all of VOP1, VOP2; all of VOP3 except v_nop; ds_nop"
    pub fn text(&self) -> String {
        let (whole, partial): (Vec<_>, Vec<_>) = self.families.iter().partition(|family| family.except.is_empty());
        let whole =
            (!whole.is_empty()).then(|| format!("all of {}", whole.iter().map(|family| &family.name).join(", ")));
        let partial =
            partial.iter().map(|family| format!("all of {} except {}", family.name, family.except.join(", ")));
        whole.into_iter().chain(partial).chain((!self.names.is_empty()).then(|| self.names.join(", "))).join("; ")
    }
}
