//! Turns names into typed ids and applies inheritance, in stages: facts, descriptions, lane maps, hardware,
//! builtins, pages and lint. A stage runs even if an earlier one found problems, so that one run reports them all.

mod availability;
mod budget;
mod builtins;
mod classes;
mod definitions;
mod descriptions;
mod descriptors;
mod directives;
mod exceptions;
mod families;
mod files;
mod first_fingerprints;
mod forms;
mod grammar;
mod implicit;
mod inheritance;
mod lane_fit_tables;
mod lane_maps;
mod lane_placement;
mod layouts;
mod links;
mod markdown;
mod names;
mod operands;
mod other_names;
mod packing;
mod pattern_limits;
mod porting;
mod prose;
pub mod publish;
mod qualifiers;
pub mod record;
mod removal;
mod requirements;
mod resources;
mod rules;
mod scope;
mod settings;
mod table_forms;
mod table_lines;
mod target_forms;
mod targets;
mod usage;
mod values;
mod wait_states;
mod wanted;

use crate::model::{Instructions, Reference, Target};
use crate::project::load::{Content, Stage};
use crate::text::problem::Problem;
use availability::Available;
pub use definitions::hashed_digits;
use names::Names;
pub use names::name_fault;
pub use operands::{operand_on, uses};
pub use wanted::Wanted;

/// The reference is whole only if no problem was added.
pub fn up_to(stage: Stage, wanted: Wanted, content: &Content, problems: &mut Vec<Problem>) -> Reference {
    if content.settings.is_empty() {
        return Reference::default();
    }
    let names = Names::collect(content, problems);
    let facts = facts(&names);
    problems.extend(names.take_problems());
    let facts = Reference { porting: porting::notes(&names, &facts), ..facts };
    let ((pages, ambiguous_labels), builtins) = rayon::join(
        || if stage >= Stage::Pages { links::pages(&names, &facts) } else { Default::default() },
        || {
            // Every command runs these checks, since such a slip would change its answer.
            porting::check_renamed(&names, &facts);
            usage::check_conditions(&names, &facts);
            if stage >= Stage::Builtins { builtins::resolve(&names, &facts) } else { Default::default() }
        },
    );
    let descriptions = (stage >= Stage::Descriptions).then(|| descriptions::resolve(&names, &facts, wanted));
    let mut reference = Reference { descriptions: descriptions.unwrap_or_default(), pages, builtins, ..facts };
    if stage >= Stage::Descriptions {
        wait_states::add(&names, &mut reference);
    }
    if stage >= Stage::LaneMaps {
        lane_maps::add(&names, &mut reference);
    }
    if stage >= Stage::Hardware {
        descriptors::add(&names, &mut reference);
        resources::add(&names, &mut reference);
    }
    if stage >= Stage::Pages {
        reference.other_names = other_names::resolve(&names, &reference);
    }
    if stage == Stage::Lint {
        reference.files = files::linked(&names, &reference);
        rayon::scope(|scope| {
            scope.spawn(|_| wait_states::check(&names, &reference));
            scope.spawn(|_| porting::check_notes(&names, &reference));
            scope.spawn(|_| usage::check_unused(&names, &reference));
            prose::check_all(&names, &reference, &ambiguous_labels);
        });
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

/// Each step reads only what earlier steps have finished.
fn facts(names: &Names) -> Reference {
    let available = Available::new(names);
    let definitions = definitions::resolve(names, &available);
    let targets = targets::resolve(names, &definitions, &available);
    let (targets, narrowed) = operands::on_targets(names, &definitions, targets);
    let (instructions, forms) =
        rayon::join(|| Instructions::new(&targets), || target_forms::resolve(&definitions, &targets));
    let targets = targets.into_iter().zip(forms).map(|(target, forms)| Target { forms, ..target }).collect();
    let operands = definitions.operands.into_iter().chain(narrowed).collect();
    Reference { operands, targets, instructions, ..definitions }
}
