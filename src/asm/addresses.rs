//! Follows a branch in what `llvm-objdump` prints, by the address and the machine code in each line's comment.

use super::instruction_list::InstructionList;

/// No instruction is longer, so a search that allows this for each never passes its goal.
const MOST_BYTES: i64 = 32;
const WORD_BYTES: i64 = 4;

pub fn listed_destination(instructions: &InstructionList, branch: usize) -> Option<usize> {
    let (mut address, word) = address_and_word(instructions, branch)?;
    // The low half counts words from the next instruction.
    let goal = address.checked_add(WORD_BYTES * (1 + i64::from(word as i16)))?;
    let (direction, mut index) = ((goal - address).signum(), branch);
    while address != goal {
        index = index.checked_add_signed((direction * ((goal - address).abs() / MOST_BYTES).max(1)) as isize)?;
        let next = address_and_word(instructions, index)?.0;
        let is_on_the_way = (address.min(goal)..=address.max(goal)).contains(&next) && next != address;
        address = is_on_the_way.then_some(next)?;
    }
    Some(index)
}

/// From `// 000000000014: BF84FFFB`.
fn address_and_word(instructions: &InstructionList, index: usize) -> Option<(i64, u32)> {
    let (address, words) = instructions.rest_of_line(index)?.trim_start().strip_prefix("//")?.split_once(':')?;
    let word = words.split_whitespace().next().filter(|word| word.len() == 8)?;
    Some((i64::from_str_radix(address.trim(), 16).ok()?, u32::from_str_radix(word, 16).ok()?))
}
