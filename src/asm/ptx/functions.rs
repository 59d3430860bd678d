//! Reads PTX's kernels, functions and prototypes, with their parameters.

use super::cta_groups::Body;
use super::module::{LINKAGES, Reader, Step};
use super::scanner::Scan;
use super::variables::{ATTRIBUTES, OPAQUE_TYPES, SPACES, Variable};
use crate::asm::Unchecked;
use crate::asm::declarations::{Declared, Signature};
use crate::asm::source_fault::SourceFault::{self, Expected};
use crate::model::Version;

const STARTS_OF_DECLARATIONS: [&str; 5] = [".entry", ".func", ".alias", ".file", ".section"];
const POINTED_SPACES: [&str; 4] = [".global", ".shared", ".const", ".local"];

const MOST_KERNEL_BYTES: u64 = 32_764;
const MOST_KERNEL_BYTES_SINCE: &str = "8.1";
const EARLIER_MOST_KERNEL_BYTES: u64 = 4352;
const HIDDEN_SINCE: &str = "8.8";

/// What a file has said of a function so far.
pub struct Function<'a> {
    directive: &'a str,
    linkage: Option<&'a str>,
    /// Equal for equal signatures.
    callees: usize,
    has_body: bool,
}

impl<'a> Reader<'a, '_> {
    /// What follows `.entry` or `.func`. A body leaves the parameters' scope open.
    pub fn function(&mut self, directive: &'a str, linkage: Option<&'a str>) -> Step {
        if self.cursor.eat_dotted(".attribute") {
            self.skip_enclosed(b'(', b')');
        }
        let is_kernel = directive == ".entry";
        let results = self.parameters(false);
        let name = self.cursor.identifier().ok_or(Expected("the name of a function"))?;
        let parameters = self.parameters(is_kernel);
        self.check_parameters(&results, &parameters, is_kernel);
        let (callees, has_body) = (self.add_signature([&results, &parameters]), self.read_to_body(directive));
        self.expect(!self.is_in_function() || !(has_body || is_kernel), "a `}` that ends the function before this one");
        self.expect(linkage != Some(".common"), "`.common` only before `.global`");
        self.expect(linkage != Some(".extern") || !has_body, "no body for an `.extern` function");
        let declared = Declared { kind: self.kind_for(directive), callees: Some(callees), ..Declared::default() };
        let is_new = self.declare(name, None, self.time(), declared);
        let mut outcome = self.add_function(name, Function { directive, linkage, callees, has_body }, is_new);
        if has_body {
            self.bodies.push(Body { name, is_kernel, code: self.time()..self.time() });
            self.open_scope();
            // A project may have a kind for each sort of parameter.
            let sorts = [("func result", results), (if is_kernel { "entry param" } else { "func param" }, parameters)];
            for (sort, variables) in sorts {
                for variable in &variables {
                    self.expect(variable.name != "_", "a name for each parameter of a function with a body");
                    let kind = self.kind_for(sort).filter(|_| variable.head.space == ".param");
                    outcome = outcome.and(self.declare_variable(variable, kind));
                }
            }
        }
        outcome
    }

    /// What follows the `.callprototype` of a label.
    pub fn prototype(&mut self, label: &'a str) -> Step {
        let results = self.parameters(true);
        self.cursor.identifier();
        let parameters = self.parameters(true);
        self.check_parameters(&results, &parameters, false);
        let callees = Some(self.add_signature([&results, &parameters]));
        if self.read_to_body(".callprototype") {
            self.open_scope();
            return Err(Expected("a `;` at the end of this statement"));
        }
        let declared = Declared { kind: self.kind_for(".callprototype"), callees, ..Declared::default() };
        self.declare(label, None, self.time(), declared)
    }

    /// A function may be declared several times before it is defined, but always alike.
    fn add_function(&mut self, name: &'a str, function: Function<'a>, is_new: Step) -> Step {
        let Some(earlier) = self.functions.get_mut(name) else {
            self.functions.insert(name, function);
            return is_new;
        };
        let keeps_linkage =
            function.linkage == earlier.linkage || function.linkage.is_none() && earlier.linkage != Some(".extern");
        let was_defined = earlier.has_body;
        earlier.has_body |= function.has_body;
        if was_defined {
            Err(SourceFault::Redefined(name.into()))
        } else if !keeps_linkage || function.directive != earlier.directive {
            Err(Expected("the same linkage, and the same `.func` or `.entry`, as in the earlier declaration"))
        } else if function.callees != earlier.callees {
            Err(Expected("the same parameters and results as in the earlier declaration"))
        } else {
            Ok(())
        }
    }

    /// Gives an entry of `callees` that has only this one.
    fn add_signature(&mut self, lists: [&[Variable]; 2]) -> usize {
        let signature: Signature = lists.map(|list| list.iter().map(Variable::as_parameter).collect());
        let declarations = &mut self.program.symbols.declarations;
        let index = declarations.signatures.insert_full(signature).0;
        declarations.callees.insert_full(vec![Some(index)]).0
    }

    /// A list in parentheses, if one follows. It leaves out those from the first that cannot be read.
    fn parameters(&mut self, may_point: bool) -> Vec<Variable<'a>> {
        let (start, mut variables) = (self.cursor, Vec::new());
        if !self.cursor.eat(b'(') || self.cursor.eat(b')') {
            return variables;
        }
        let fault = loop {
            match self.parameter(may_point) {
                Ok(variable) => variables.push(variable),
                Err(fault) => break fault,
            }
            if self.cursor.eat(b')') {
                return variables;
            } else if !self.cursor.eat(b',') {
                break Expected("a `)` after the parameters");
            }
        };
        self.first_fault.get_or_insert(fault);
        self.cursor = start;
        self.skip_enclosed(b'(', b')');
        variables
    }

    fn parameter(&mut self, may_point: bool) -> Result<Variable<'a>, SourceFault> {
        if may_point && self.cursor.eat_dotted(".hidden") {
            self.check_version(".hidden", Version::parse(HIDDEN_SINCE));
        }
        let head = self.head()?;
        self.expect([".param", ".reg"].contains(&head.space), "each parameter to be in `.param` or `.reg`");
        // A pointer may say where it points to, and how that is aligned.
        let is_pointer = self.cursor.eat_dotted(".ptr");
        self.expect(may_point || !is_pointer, "`.ptr` only in the parameters of a kernel");
        if is_pointer {
            POINTED_SPACES.iter().chain(&OPAQUE_TYPES).find(|space| self.cursor.eat_dotted(space));
        }
        if (may_point || is_pointer) && self.cursor.eat_dotted(".align") {
            self.alignment()?;
        }
        let start = self.cursor.at;
        let variable = self.variable(head)?;
        self.expect(self.cursor.since(start).matches('[').count() < 2, "a parameter to have at most one size");
        self.expect(variable.count.is_none(), "one name for each parameter");
        Ok(variable)
    }

    fn check_parameters(&mut self, results: &[Variable], parameters: &[Variable], is_kernel: bool) {
        let is_register = |variable: &Variable| variable.head.space == ".reg";
        let sized = &parameters[..parameters.len().saturating_sub(usize::from(!is_kernel))];
        self.expect(
            !results.iter().chain(sized).any(Variable::is_open_array),
            "an array to have a size, unless it is the last parameter of a `.func`",
        );
        self.expect(results.len() < 2 || results.iter().all(is_register), "several results to be in `.reg`");
        if !is_kernel {
            let is_opaque = |variable: &Variable| variable.head.opaque_type.is_some();
            let has_opaque = results.iter().chain(parameters).any(is_opaque);
            return self.expect(!has_opaque, "only a kernel to take a texture, a sampler or a surface");
        }
        self.expect(results.is_empty(), "a kernel to have no result");
        self.expect(!parameters.iter().any(is_register), "a kernel's parameters to be in `.param`");
        let after = |start: u64, variable: &Variable| {
            let start = start.checked_next_multiple_of(variable.as_parameter().align).unwrap_or(u64::MAX);
            start.saturating_add(variable.bytes())
        };
        let bytes = parameters.iter().fold(0, after);
        self.expect(bytes <= MOST_KERNEL_BYTES, "a kernel's parameters to take at most 32,764 bytes");
        let since = Version::parse(MOST_KERNEL_BYTES_SINCE).filter(|_| bytes > EARLIER_MOST_KERNEL_BYTES);
        if let Some(since) = since.filter(|since| self.program.version.is_some_and(|version| version < *since)) {
            let name = format!("a kernel with {bytes} bytes of parameters").into();
            self.first_fault.get_or_insert(SourceFault::OldVersion { name, since });
        }
    }

    /// Moves past directives such as `.maxntid 128, 1, 1`, and the `{` or `;` after them. Tells whether there is a body.
    fn read_to_body(&mut self, header: &str) -> bool {
        let (mut is_pragma, mut ahead) = (false, self.cursor);
        self.expect(
            ahead.is_done() || b"{;.".contains(&ahead.peek()),
            "a plain name, its parameters, and then `{` or `;`",
        );
        loop {
            let mut is_quoted = false;
            self.cursor.take_while(|byte| {
                is_quoted = (is_quoted ^ (byte == b'"')) && byte != b'\n';
                is_quoted || !b"{;.".contains(&byte)
            });
            let before = self.cursor;
            if let Some(name) = self.cursor.dotted() {
                // A declaration of another module's function may end with no semicolon.
                if [&STARTS_OF_DECLARATIONS[..], &LINKAGES, &SPACES, &ATTRIBUTES]
                    .iter()
                    .any(|words| words.contains(&name))
                {
                    self.cursor = before;
                    return false;
                }
                is_pragma = name == ".pragma";
                self.program.unchecked.insert(Unchecked::HeaderArguments);
                self.check_directive(name, Some(header)).unwrap_or_else(|fault| self.report_at(name, fault));
            } else if self.cursor.eat(b'{') {
                return true;
            } else if !(self.cursor.eat(b'.') || self.cursor.eat(b';') && std::mem::take(&mut is_pragma)) {
                return false;
            }
        }
    }
}
