//! Stage 2: turns names into typed ids and applies inheritance, collecting every problem.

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
use crate::project::load::Content;
use crate::text::problem::Problem;
pub use definitions::hashed_digits;
use names::Names;
pub use names::name_fault;
pub use operands::{collect_uses, operand_on};

/// The reference is whole only if no problem was added.
pub fn resolve(content: &Content, problems: &mut Vec<Problem>) -> Reference {
    let mut reference = Reference::default();
    if content.settings.is_empty() {
        return reference;
    }
    let names = Names::collect(content, problems);
    reference.settings = settings::resolve(&names);
    definitions::resolve(&names, &mut reference);
    targets::resolve(&names, &mut reference);
    reference.instructions = Instructions::new(&reference);
    availability::kinds(&names, &mut reference);
    operands::resolve(&names, &mut reference);
    grammar::on_targets(&names, &mut reference);
    rules::resolve(&names, &mut reference);
    layouts::resolve(&names, &mut reference);
    directives::resolve(&names, &mut reference);
    problems.extend(names.take_problems());
    porting::resolve(&names, &mut reference);
    descriptions::resolve(&names, &mut reference);
    links::resolve(&names, &mut reference);
    files::resolve(&names, &mut reference);
    usage::check(&names, &reference);
    problems.extend(names.take_problems().into_iter().map(Problem::sparing_facts));
    // What a base says of something that the project has removed is no mistake, and the project could not mend it.
    problems
        .retain(|problem| !(content.sources.is_in_base(problem.span) && (problem.spares_facts || problem.is_warning)));
    if problems.iter().all(|problem| problem.is_warning || problem.spares_facts) {
        publish::find_withheld(content, &mut reference);
    }
    reference
}
