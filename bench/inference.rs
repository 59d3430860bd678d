//! Prints the table of how well `import assembler` infers each target. `bench/run inference` starts it.
//! `cargo bench --bench inference gfx11` runs one case.

#[path = "../tests/it/inference/mod.rs"]
mod inference;

fn main() {
    println!("\n| Derived | Time | Mnemonics | False | Aliases | Forms exact | Type tags aside | Unlisted |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for case in inference::CASES.iter().filter(|case| named.is_empty() || named.iter().any(|name| name == case.name)) {
        let (inference::Score { mnemonics, false_mnemonics, aliases, exact, untyped, unlisted }, time) = case.run();
        let cells = [
            format!("{} from {}", case.name, case.like),
            format!("{:.0} s", time.as_secs_f64()),
            format!("{:.1}% of {}", mnemonics.percent(), mnemonics.all),
            false_mnemonics.len().to_string(),
            format!("{} of {}", aliases.all - aliases.wrong.len(), aliases.all),
            format!("{:.1}% of {}", exact.percent(), exact.all),
            format!("{:.1}%", untyped.percent()),
            unlisted.len().to_string(),
        ];
        println!("| {} |", cells.join(" | "));
    }
}
