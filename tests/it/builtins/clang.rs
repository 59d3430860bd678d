//! Compiles calls of builtins to assembly, many at a time, from nothing but their signatures.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};

/// It is one line, so that a message's line gives its function.
const PRELUDE: &str = "typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint; \
                       typedef unsigned long ulong; typedef __INT64_TYPE__ int64_t; typedef __UINT64_TYPE__ uint64_t;";
const TEXTURE: &str = "__amdgpu_texture_t";
const SPACES: [(&str, u8); 4] = [("__generic", 0), ("__global", 1), ("__local", 3), ("__constant", 4)];

pub struct Signature<'a> {
    pub name: &'a str,
    pub result: &'a str,
    pub parameters: Vec<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (head, parameters) = text.trim_end_matches(')').split_once('(').unwrap();
        let (result, name) = head.split_at(head.rfind([' ', '*']).unwrap() + 1);
        Self { name, result, parameters: parameters.split(", ").filter(|text| !["", "..."].contains(text)).collect() }
    }

    /// The values to try for a constant argument, given its place among the constants.
    fn constants(&self, place: usize) -> &'static [u32] {
        let has = |part: &str| self.name.contains(part);
        match place {
            // The size picks the instruction.
            0 if self.name.ends_with("load_lds") || has("amdgcn_load_to_lds") => &[1, 2, 4, 12, 16],
            // So may `clamp`.
            0 if has("dot") => &[0, 1],
            // "Equal", as predicates.
            0 if has("icmp") => &[32],
            0 if has("fcmp") => &[1],
            // `__ATOMIC_SEQ_CST`
            0 if has("fence") => &[5],
            // A table that no simpler instruction has.
            0 if has("bitop3") => &[0x16],
            // A `dmask`, a message or a hardware register.
            0 if has("image_") || has("s_sendmsg") || has("etreg") => &[1],
            // Masks that let every lane write.
            1 | 2 if has("_dpp") => &[15],
            _ => &[0],
        }
    }

    /// A function's parameters and body, for each choice of constants.
    fn calls(&self) -> Vec<String> {
        let is_constant = |parameter: &&&str| parameter.starts_with("constexpr ");
        let call = |first: &u32| {
            let (mut declared, mut arguments) = (Vec::new(), Vec::new());
            for (index, parameter) in self.parameters.iter().enumerate() {
                let place = self.parameters[..index].iter().filter(is_constant).count();
                arguments.push(if is_constant(&parameter) {
                    if place == 0 { *first } else { self.constants(place)[0] }.to_string()
                } else if *parameter == "const char *" {
                    "\"agent\"".to_owned()
                } else if is_open_pointer(parameter) {
                    // gfx6 cannot follow a pointer whose address space is unknown.
                    declared.push(format!("__global {parameter}p{index}"));
                    format!("p{index}")
                } else if *parameter == TEXTURE {
                    // It is such a pointer too, but no cast leads to it.
                    declared.push(format!("__global void *p{index}"));
                    format!("(union {{ void *from; {parameter} to; }}){{(void *)p{index}}}.to")
                } else {
                    declared.push(format!("{parameter} p{index}"));
                    // A scalar instruction cannot take a value that differs between lanes.
                    let is_uniform = self.name.contains("amdgcn_s_") && ["int", "uint"].contains(parameter);
                    format!("{}(p{index})", if is_uniform { "__builtin_amdgcn_readfirstlane" } else { "" })
                });
            }
            let keyword = if self.result == "void " { "" } else { "return" };
            format!("({}) {{ {keyword} {}({}); }}", declared.join(", "), self.name, arguments.join(", "))
        };
        self.constants(0).iter().map(call).collect()
    }
}

/// Whether it may point to data in any address space.
pub fn is_open_pointer(parameter: &str) -> bool {
    parameter.ends_with('*') && !parameter.starts_with("__") && !parameter.contains("void")
}

struct Function<'a> {
    builtin: &'a Signature<'a>,
    number: usize,
    call: String,
}

/// For each builtin that compiles, the lines of assembly of each of its calls.
pub type Listings = BTreeMap<String, Vec<Vec<String>>>;

pub struct Clang<'a> {
    pub gpu: &'a str,
    /// As the assembler takes them.
    pub features: &'a str,
}

impl Clang<'_> {
    /// A failure in the back end costs its batch another run, so `likely_fails` says which to try alone.
    pub fn compile(&self, builtins: &[Signature], likely_fails: impl Fn(&str) -> bool) -> Listings {
        let builtins = builtins.iter().filter(|builtin| !self.never_ends(builtin));
        let calls = builtins.flat_map(|builtin| builtin.calls().into_iter().map(move |call| (builtin, call)));
        let all: Vec<_> =
            calls.enumerate().map(|(number, (builtin, call))| Function { builtin, number, call }).collect();
        let mut functions: Vec<_> = all.iter().collect();
        while let Err(messages) = self.run(&functions, true) {
            let refused = refused(&messages);
            // Any other error would be the signature's fault.
            let is_for_gpu = |line: &str| line.contains("needs target feature") || line.contains("invalid size value");
            let fault = messages.lines().find(|line| line.contains("error: ") && !is_for_gpu(line));
            assert!(!refused.is_empty() && fault.is_none(), "{}: {}", self.gpu, fault.unwrap_or(&messages));
            functions.retain(|function| !refused.contains(&function.number));
        }
        let (alone, together): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|function| likely_fails(function.builtin.name));
        let mut batches: Vec<_> = alone.chunks(1).chain([&together[..]]).map(<[_]>::to_vec).collect();
        let mut listings = Listings::new();
        while let Some(mut batch) = batches.pop() {
            match self.run(&batch, false) {
                Ok(assembly) => {
                    for function in batch {
                        let lines = body(&assembly, function.number);
                        listings.entry(function.builtin.name.to_owned()).or_default().push(lines);
                    }
                }
                Err(_) if batch.len() == 1 => {}
                Err(messages) => {
                    let (refused, count) = (refused(&messages), batch.len());
                    batch.retain(|function| !refused.contains(&function.number));
                    let is_suspect = |function: &mut &Function| is_named(function.builtin, &messages);
                    batches.extend(batch.extract_if(.., is_suspect).map(|function| vec![function]));
                    if batch.len() == count {
                        batches.push(batch.split_off(count / 2));
                    }
                    batches.extend(Some(batch).filter(|batch| !batch.is_empty()));
                }
            }
        }
        listings
    }

    /// These GPUs have no 16-bit floats, and clang loops for ever on an image of them. No test can wait for that.
    fn never_ends(&self, builtin: &Signature) -> bool {
        self.gpu.len() == 6
            && self.gpu < "gfx800"
            && builtin.name.contains("image_")
            && builtin.name.contains("_v4f16_")
    }

    /// The front end refuses builtins by these.
    pub fn gpu_features(&self) -> String {
        let code = self.output(["-O0", "-emit-llvm"], "void f() {}").unwrap();
        code.split_once("\"target-features\"=").unwrap().1.split(' ').next().unwrap().to_owned()
    }

    fn run(&self, functions: &[&Function], is_front_end: bool) -> Result<String, String> {
        self.output(
            if is_front_end { ["-O0", "-emit-llvm-only"] } else { ["-O2", "-S"] },
            &source(functions, is_front_end),
        )
    }

    /// Fails with clang's messages.
    fn output(&self, options: [&str; 2], source: &str) -> Result<String, String> {
        let mut command = Command::new("timeout");
        command.args(["60", "clang-22"]);
        command.args(["-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", self.gpu, "-std=c23", "-w"]);
        command.args(["-fconvergent-functions", "-fno-caret-diagnostics", "-disable-free", "-o", "-", "-"]);
        command.args(options);
        command.args(SPACES.map(|(name, number)| format!("-D{name}=__attribute__((address_space({number})))")));
        command.args(self.features.split_terminator(',').flat_map(|feature| ["-target-feature", feature]));
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(!matches!(output.status.code(), Some(124..=127)), "clang-22 is missing, or hangs for {}", self.gpu);
        let [assembly, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        if output.status.success() { Ok(assembly) } else { Err(messages) }
    }
}

/// Function `fN` is on line N + 2.
fn source(functions: &[&Function], is_front_end: bool) -> String {
    let types =
        functions.iter().flat_map(|function| function.builtin.parameters.iter().chain([&function.builtin.result]));
    let words: BTreeSet<&str> = types.flat_map(|text| text.split(' ')).collect();
    let mut source = PRELUDE.to_owned();
    for word in words {
        if let Some((element, count)) = word.rsplit_once('x').filter(|(_, count)| count.parse::<u8>().is_ok()) {
            source += &format!("typedef {element} {word} __attribute__((ext_vector_type({count})));");
        }
    }
    // clang stops at the first function that lacks a feature, but not among static ones, which it leaves to the end.
    let linkage = if is_front_end { "static" } else { "" };
    for Function { builtin, number, call } in functions {
        source += &format!("\n#line {}\n{linkage} {}f{number}{call}", number + 2, builtin.result);
    }
    if is_front_end {
        let names: Vec<_> = functions.iter().map(|function| format!("f{}", function.number)).collect();
        source += &format!("\n#line 1\nvoid *all[] = {{{}}};", names.join(", "));
    }
    source
}

/// The functions that an error or a crash names.
fn refused(messages: &str) -> BTreeSet<usize> {
    let number = |message: &str| match message.split_once("on function '@f") {
        Some((_, name)) => name.trim_end_matches('\'').parse().ok(),
        None if message.contains(" error: ") => message.split(':').nth(1)?.parse::<usize>().ok()?.checked_sub(2),
        None => None,
    };
    messages.lines().filter_map(number).collect()
}

/// Some crashes name only the intrinsic, whose name is most often the start of the builtin's.
fn is_named(builtin: &Signature, messages: &str) -> bool {
    let intrinsic = messages.split_once("intrinsic %llvm.").and_then(|(_, rest)| rest.lines().next());
    intrinsic.is_some_and(|name| builtin.name.contains(&name.replace('.', "_")))
}

fn body(assembly: &str, number: usize) -> Vec<String> {
    let (_, rest) = assembly.split_once(&format!("\nf{number}:")).unwrap();
    let lines = rest.lines().skip(1).take_while(|line| !line.starts_with(".Lfunc_end")).map(str::trim);
    lines.filter(|line| line.starts_with(char::is_alphabetic) && !line.ends_with(':')).map(str::to_owned).collect()
}
