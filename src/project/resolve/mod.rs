//! Turns names into typed ids and applies inheritance, in stages: facts, descriptions, pages and lint. A stage runs
//! even if an earlier one found problems, so that one run reports them all.

mod availability;
mod budget;
mod definitions;
mod descriptions;
mod directives;
mod exceptions;
mod families;
mod files;
mod first_fingerprints;
mod forms;
mod grammar;
mod inheritance;
mod layouts;
mod links;
mod markdown;
mod names;
mod operands;
mod packing;
mod pattern_limits;
mod porting;
mod prose;
pub mod publish;
pub mod record;
mod rules;
mod scope;
mod settings;
mod targets;
mod usage;
mod values;

use crate::model::{Instructions, Reference};
use crate::project::load::{Content, Stage};
use crate::text::problem::Problem;
pub use definitions::hashed_digits;
use names::Names;
pub use names::name_fault;
pub use operands::{collect_uses, operand_on};
use rustc_hash::FxHashSet;

/// The reference is whole only if no problem was added.
pub fn resolve(content: &Content, problems: &mut Vec<Problem>) -> Reference {
    up_to(Stage::Lint, content, problems)
}

pub fn up_to(stage: Stage, content: &Content, problems: &mut Vec<Problem>) -> Reference {
    if content.settings.is_empty() {
        return Reference::default();
    }
    let names = Names::collect(content, problems);
    let mut reference = facts(&names);
    problems.extend(names.take_problems());
    reference.porting = porting::notes(&names, &reference);
    check_facts(&names, &reference);
    if stage >= Stage::Descriptions {
        reference = descriptions::described(&names, reference);
    }
    if stage >= Stage::Pages {
        let ambiguous_labels;
        (reference, ambiguous_labels) = links::with_pages(&names, reference);
        if stage == Stage::Lint {
            reference.files = files::linked(&names, &reference);
            lint(&names, &reference, &ambiguous_labels);
        }
    }
    problems.extend(names.take_problems().into_iter().map(Problem::sparing_facts));
    let garbles_facts = |problem: &Problem| !problem.is_warning && !problem.spares_facts;
    // What a base says of something that the project has removed is no mistake, and the project could not mend it.
    problems.retain(|problem| garbles_facts(problem) || !content.sources.is_in_base(problem.span));
    if stage >= Stage::Pages && !problems.iter().any(garbles_facts) {
        publish::find_withheld(content, &mut reference);
    }
    reference
}

/// The definitions, the targets with their forms, and then what each target has of the definitions.
fn facts(names: &Names) -> Reference {
    let mut reference = definitions::resolve(names, settings::resolve(names));
    reference.targets = targets::resolve(names, &reference);
    reference.instructions = Instructions::new(&reference);
    availability::kinds(names, &mut reference);
    operands::resolve(names, &mut reference);
    grammar::on_targets(names, &mut reference);
    rules::resolve(names, &mut reference);
    layouts::resolve(names, &mut reference);
    directives::resolve(names, &mut reference);
    reference
}

/// Every command runs these checks, since such a slip would change its answer.
fn check_facts(names: &Names, reference: &Reference) {
    porting::check_renamed(names, reference);
    usage::check_conditions(names, reference);
}

fn lint(names: &Names, reference: &Reference, ambiguous_labels: &FxHashSet<String>) {
    prose::check_all(names, reference, ambiguous_labels);
    rayon::join(|| porting::check_notes(names, reference), || usage::check_unused(names, reference));
}
