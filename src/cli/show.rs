use super::explain;
use super::output::{self, Format, Outcome};
use super::project_option::ProjectOption;
use crate::asm::{Judge, Options, expand};
use crate::model::{Builtin, GpuName, Lowering, Overview, Reference, Target, TargetId};
use crate::project::{Resolved, Wanted};
use crate::site::render::api_show;
use crate::text::words::guess_clause;
use anyhow::{Result, bail, ensure};
use bumpalo::Bump;
use itertools::Itertools;

/// Explain an instruction, a builtin, a line of assembly, a modifier, an operand, a named value or a GPU
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  isadoc show buffer_load_dword\n  isadoc show 'v_fma_f32 v0, s0, s1, v2' --target gfx942\n  isadoc show 'v_mfma*' --target gfx950\n  isadoc show vmcnt\n  isadoc show gfx942\n  isadoc show hazard --target gfx942\n  isadoc show ds_read_b32 --target gfx942 --format json"
)]
pub struct Args {
    /// An instruction, alias or builtin, a pattern with * and ?, a whole line, or another word of the reference
    what: String,
    /// A target, a GPU, a target ID or a former name [default: all]
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// A mode to judge a line or a builtin in, such as wave64; may be repeated
    #[arg(long, value_name = "MODE")]
    mode: Vec<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(option: &ProjectOption, args: Args) -> Result<Outcome> {
    // A pattern, or a macro in the line, may stand for any instruction.
    let is_open =
        args.what.contains(['*', '?', '\\']) || args.what.contains(".altmacro") || args.what.contains(".include");
    let resolved = option.resolved(if is_open { Wanted::All } else { Wanted::NamedIn(&args.what) })?;
    let reference = &resolved.reference;
    let only = args.target.as_deref().map(|name| reference.target(name)).transpose()?;
    let targets = only.map_or_else(|| reference.target_ids().collect(), |id| vec![id]);
    let gpu = only.zip(args.target.as_deref()).and_then(|(id, typed)| Some((id, gpu_within(&reference[id], typed)?)));
    let typed = args.what.trim();
    let lower = typed.to_lowercase();
    let is_word = !typed.contains(char::is_whitespace);
    if is_word && typed.contains(['*', '?']) {
        let mut matches = explain::instruction::matching(reference, &targets, &lower);
        matches.retain(|(name, _)| gpu.is_none_or(|(id, gpu)| !lacks(reference, id, gpu, name)));
        let place = gpu.map(|(_, gpu)| gpu).or(only.map(|id| &*reference[id].name));
        let place = place.map(|name| format!(" of {name}")).unwrap_or_default();
        ensure!(!matches.is_empty(), "no instruction{place} matches `{typed}`");
        output::result(match args.format {
            Format::Text => explain::instruction::list(reference, targets.len() == 1, &matches),
            Format::Json => api_show::pattern(reference, &lower, &matches),
        })?;
        return Ok(Outcome::Fine);
    }
    let names = &reference.instructions.names;
    if let Some((name, _)) = names.get_key_value(reference.settings.instruction(&lower)) {
        return instruction(resolved, name, only, gpu, args.format);
    }
    let builtins = &reference.builtins;
    let called = typed.split('(').next().unwrap_or(typed).trim_end();
    if let Some(found) = builtins.all.values().find(|builtin| builtin.name.eq_ignore_ascii_case(called)) {
        return builtin(reference, found, only, &args);
    }
    let found = explain::definitions::find(reference, only, typed);
    if found.text.is_empty() && is_word && reference.find_target(GpuName::gpu_in(typed)).is_some() {
        return target(reference, typed, only, args.format);
    }
    if found.definitions.is_empty() && explain::wait_states::is_asked_for(reference, typed) {
        return wait_states(reference, only, gpu, args.format);
    }
    if found.text.is_empty() && !is_word {
        return line(reference, &args);
    }
    if found.text.is_empty() && explain::definitions::find(reference, None, typed).text.is_empty() {
        if let Some(found) =
            builtins.all.values().find(|builtin| builtins.short_name(builtin).eq_ignore_ascii_case(typed))
        {
            return builtin(reference, found, only, &args);
        }
        let known =
            names.keys().chain(builtins.all.keys()).map(String::as_str).chain(explain::definitions::words(reference));
        bail!("no target has `{lower}`{}", guess_clause(reference.settings.instruction(&lower), known));
    }
    let is_absent = found.text.is_empty();
    output::result(match args.format {
        Format::Text if is_absent => format!("`{typed}` is not on {}", reference.target_names(&targets)),
        Format::Text => found.text,
        Format::Json => {
            let counterparts = found.counterparts.iter().map(|group| api_show::counterpart(reference, &targets, group));
            api_show::word(reference, typed, &found.definitions, counterparts.collect(), &found.notes)
        }
    })?;
    Ok(Outcome::findings_if(is_absent))
}

/// A GPU or a generic name, with its target.
type Gpu<'a> = (TargetId, &'a str);

/// The GPU or generic name that was typed. A target may have the name of one of its GPUs, and then stands for all.
fn gpu_within<'a>(target: &'a Target, typed: &str) -> Option<&'a str> {
    Some(target.gpu_named(typed)).filter(|&gpu| gpu != target.name && GpuName::gpu_in(typed).eq_ignore_ascii_case(gpu))
}

/// Whether a GPU has no form of an instruction that its target has.
fn lacks(reference: &Reference, id: TargetId, gpu: &str, name: &str) -> bool {
    let target = &reference[id];
    let is_absent = |&index: &usize| target.is_absent_on(gpu, &target.forms[index].mnemonic);
    reference.instructions.support(id, name).is_some_and(|support| support.forms.iter().all(is_absent))
}

/// Generic code must keep the wait states of every GPU that runs it.
fn other_waits(reference: &Reference, gpu: Option<Gpu>) -> Vec<TargetId> {
    gpu.map_or_else(Vec::new, |(id, gpu)| reference.other_waits_for(id, gpu))
}

fn instruction(
    resolved: &Resolved,
    name: &str,
    only: Option<TargetId>,
    gpu: Option<Gpu>,
    format: Format,
) -> Result<Outcome> {
    let (reference, record) = (&resolved.reference, resolved.record()?);
    let overview = |targets: Vec<TargetId>| Overview::new(reference, &record, name, targets.into_iter());
    if let Some((id, gpu)) = gpu.filter(|&(id, gpu)| lacks(reference, id, gpu, name)) {
        output::result(match format {
            Format::Text => {
                format!("`{name}` is not on {gpu}. For the GPUs that have it, use --target {}", reference[id].name)
            }
            Format::Json => api_show::instruction(reference, &record, &overview(Vec::new()), &[]),
        })?;
        return Ok(Outcome::findings_if(true));
    }
    let everywhere = overview(reference.target_ids().collect());
    let narrowed = only.map(|id| overview(vec![id]));
    let (shown, others) = (narrowed.as_ref().unwrap_or(&everywhere), other_waits(reference, gpu));
    let mut notes = everywhere.notes(reference);
    notes.retain(|&note| only.is_none_or(|id| everywhere.is_note_for(reference, note, id)));
    output::result(match format {
        Format::Text => {
            let mut text = explain::instruction::text(shown, &everywhere, &notes, reference, &resolved.content.sources);
            for &id in &others {
                text +=
                    &format!("\nThe code also runs on {}, so it must keep those wait states too.", reference[id].name);
                text += &explain::wait_states::of_instruction(reference, &overview(vec![id]));
            }
            text
        }
        Format::Json if others.is_empty() => api_show::instruction(reference, &record, shown, &notes),
        Format::Json => {
            api_show::instruction(reference, &record, &overview(only.into_iter().chain(others).collect()), &notes)
        }
    })?;
    Ok(Outcome::findings_if(shown.groups.is_empty()))
}

fn builtin(reference: &Reference, builtin: &Builtin, only: Option<TargetId>, args: &Args) -> Result<Outcome> {
    let all = || reference.targets.iter().map(|target| &target.name).collect();
    // The judges check that the modes exist.
    Judge::for_names(reference, &args.target.as_ref().map_or_else(all, |name| vec![name]), &args.mode)?;
    // With no mode named, it is enough that it compiles in one.
    let fits_modes = |lowering: &&Lowering| {
        lowering.needs.filter(|_| !args.mode.is_empty()).is_none_or(|setting| {
            args.mode.iter().any(|mode| mode.eq_ignore_ascii_case(&reference[setting.mode].key)) == setting.is_on
        })
    };
    let asked = only.zip(args.target.as_deref()).map(|(id, typed)| {
        let (target, gpu) = (&reference[id], reference[id].gpu_named(typed));
        let is_gpu_named = GpuName::gpu_in(typed).eq_ignore_ascii_case(gpu);
        let lowering = if is_gpu_named { builtin.on_gpu(id, gpu) } else { builtin.on(id) };
        (id, if is_gpu_named { gpu } else { &target.name }, lowering.filter(fits_modes))
    });
    let targets =
        asked.map_or_else(|| builtin.targets(), |(id, _, lowering)| lowering.map(|_| id).into_iter().collect());
    output::result(match args.format {
        Format::Text => explain::builtin::text(reference, builtin, asked, &args.mode),
        Format::Json => api_show::builtin(reference, builtin, &targets),
    })?;
    Ok(Outcome::findings_if(targets.is_empty()))
}

fn target(reference: &Reference, typed: &str, only: Option<TargetId>, format: Format) -> Result<Outcome> {
    let id = reference.target(typed)?;
    ensure!(only.is_none_or(|only| only == id), "`{typed}` is not of the target that --target names; leave one out");
    // A target may have the name of its first GPU, and then stands for all.
    let is_whole = reference[id].name.eq_ignore_ascii_case(typed);
    let gpus = if is_whole { reference.gpus_of(id) } else { reference.gpus_named(id, typed) };
    output::result(match format {
        Format::Text => explain::hardware::target(reference, id, &gpus),
        Format::Json => api_show::target(reference, typed, id, &gpus),
    })?;
    Ok(Outcome::Fine)
}

fn wait_states(reference: &Reference, only: Option<TargetId>, gpu: Option<Gpu>, format: Format) -> Result<Outcome> {
    let others = other_waits(reference, gpu);
    let is_asked_for = |id: &TargetId| only.is_none_or(|only| only == *id) || others.contains(id);
    let targets = reference.targets_with_waits().filter(is_asked_for).collect_vec();
    output::result(match (format, only) {
        (Format::Json, _) => api_show::wait_states(reference, &targets),
        (Format::Text, None) => explain::wait_states::overview(reference),
        (Format::Text, Some(id)) if targets.is_empty() => {
            format!("No wait states are listed for {}", reference[id].name)
        }
        (Format::Text, Some(_)) => targets.iter().map(|&id| explain::wait_states::table(reference, id)).join("\n\n"),
    })?;
    Ok(Outcome::findings_if(targets.is_empty()))
}

fn line(reference: &Reference, args: &Args) -> Result<Outcome> {
    let all = || reference.targets.iter().map(|target| &target.name).collect();
    let names = args.target.as_ref().map_or_else(all, |name| vec![name]);
    let (judges, arena) = (Judge::for_names(reference, &names, &args.mode)?, Bump::new());
    let programs: Vec<_> =
        judges.iter().map(|judge| expand("the line", &args.what, judge, &Options::default(), &arena)).try_collect()?;
    let (text, has_illegal) = explain::line::text(&programs, &judges);
    ensure!(!text.is_empty(), "`{}` holds no instruction", args.what.trim());
    output::result(match args.format {
        Format::Text => text,
        Format::Json => api_show::lines(&programs, &judges),
    })?;
    Ok(Outcome::findings_if(has_illegal))
}
