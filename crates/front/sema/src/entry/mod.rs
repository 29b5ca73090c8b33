//! The choice of an entry point, and the checks that apply only to what it reaches.

mod attributes;

use hlslc_base::{IdVec, Interner, List, Location};
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::Prototype;
use hlslc_syntax::Special;

pub use self::attributes::EntryAttributes;
use self::attributes::Reader;
use crate::layout::REGISTER;
use crate::names::suggestion::suggestion;
use crate::options::Options;
use crate::report::{message, unbuilt};
use crate::tree::{Buffer, BufferKind, ExpressionId, FunctionId, Member, Modifiers, Program, Requirement, VariableId};
use crate::types::{Contents, ObjectKind, TypeKind};

/// An entry point. No function that it reaches is recursive or lacks a body. Its semantics are not checked.
#[derive(Clone, Debug)]
pub struct Entry {
    pub function: FunctionId,
    pub attributes: EntryAttributes,
    /// `$Params`: the parameters with numbers in them that are `uniform`. It may have no members.
    pub parameters: Buffer,
    /// In an effect: the uniform parameters that `compile` gives values. They are not in `$Params`.
    pub arguments: Vec<(VariableId, ExpressionId)>,
    /// Whether any global, field or reachable function is or mentions `precise`.
    pub mentions_precise: bool,
    /// Of a function that a library exports.
    pub prototype: Option<Prototype>,
}

/// Takes a function as the entry point for `options.profile`, which may differ from the profile of the whole file.
pub fn entry(
    program: &Program,
    names: &Interner,
    name: &str,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Result<Entry, Reported> {
    let Some(function) = program.find_function(names, name) else {
        let known = suggestion(name, diagnostics, |name| program.find_function(names, name).is_some());
        return Err(diagnostics.fail(match known {
            Some(known) => message::no_entry_point_but_like(Location::NONE, name, known),
            None => message::no_entry_point(Location::NONE, name),
        }));
    };
    if program[function].is_hidden {
        diagnostics.push(message::static_entry_point(program[function].location, name));
    }
    entry_with_arguments(program, names, (function, &[]), options, diagnostics)
}

/// Like [`entry`], for a function and the values of some of its uniform parameters.
pub fn entry_with_arguments(
    program: &Program,
    names: &Interner,
    (function, arguments): (FunctionId, &[(VariableId, ExpressionId)]),
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Result<Entry, Reported> {
    if options.language.has_vulkan_limits {
        crate::vulkan::check(program, names, diagnostics);
    }
    let mut reader = Reader { program, names, function, options, diagnostics };
    let attributes = attributes::parse(&mut reader)?;
    let states = IdVec::filled(program.functions.len(), State::Unseen);
    let mut walk = Walk { reader, states, mentions_precise: program.declares_precise };
    walk.check_requirements(&program.start_requirements);
    walk.visit(function, program[function].location);
    if let Some(constants) = attributes.patch_constant_function {
        let (name, location) = (program[constants].name, program[constants].location);
        if walk.states[constants] != State::Unseen && options.language.has_dxil_attributes {
            walk.reader.diagnostics.push(message::calls_patch_constants(location, &names[name]));
        }
        walk.visit(constants, location);
    }
    program.start_callees.iter().for_each(|&(root, location)| walk.visit(root, location));
    let Walk { mut reader, mentions_precise, .. } = walk;
    let parameters = parameter_buffer(&mut reader, arguments);
    diagnostics.check()?;
    Ok(Entry { function, attributes, parameters, arguments: arguments.to_vec(), mentions_precise, prototype: None })
}

fn parameter_buffer(reader: &mut Reader, arguments: &[(VariableId, ExpressionId)]) -> Buffer {
    let Reader { program, function, options, ref mut diagnostics, .. } = *reader;
    let mut buffer = Buffer::new(Special::Parameters.symbol(), BufferKind::Parameters, program[function].location);
    for &variable in program[program[function].parameters].iter().filter(|&&id| arguments.iter().all(|it| it.0 != id)) {
        let parameter = &program[variable];
        if program.types.object(parameter.ty).is_some_and(|object| object.kind == ObjectKind::String) {
            diagnostics.fail(message::string_parameter(parameter.location));
        }
        let contents = program.types.contents(parameter.ty);
        if contents.contains(Contents::NUMBERS) && program.types.is_unbounded(parameter.ty) {
            diagnostics.fail(message::implicit_array(parameter.location));
        }
        let is_output = parameter.modifiers.contains(Modifiers::OUT);
        if is_output && contents.contains(Contents::OBJECTS) && !contents.contains(Contents::STREAMS) {
            diagnostics.fail(message::object_output(parameter.location));
        }
        let is_struct = matches!(program.types.kind(program.types.innermost(parameter.ty).0), TypeKind::Struct(_));
        if is_struct
            && contents.contains(Contents::OBJECTS)
            && !contents.intersects(Contents::STREAMS | Contents::INTERFACES)
            && !options.language.has_objects_in_structs
        {
            diagnostics.fail(message::object_in_struct(parameter.location, options.profile));
        }
        if parameter.modifiers.contains(Modifiers::UNIFORM) && Member::is_needed_for(&program.types, parameter.ty) {
            // From shader model 4 on, fxc ignores the register of a parameter.
            let registers = if options.language.has_constant_registers { parameter.reservations } else { List::EMPTY };
            let reservation = program.reservation(registers, b'c', options.profile);
            let offset = reservation.map_or(0, |reservation| reservation.index.saturating_mul(REGISTER));
            let is_placed = reservation.is_some();
            buffer.members.push(Member { variable, offset, is_placed, is_early: is_placed });
        }
    }
    buffer.lay_out(&program.types, &program.variables, &options.language);
    buffer
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Open,
    Done,
}

/// A walk of the call graph.
struct Walk<'a> {
    reader: Reader<'a>,
    states: IdVec<FunctionId, State>,
    mentions_precise: bool,
}

impl Walk<'_> {
    fn visit(&mut self, root: FunctionId, location: Location) {
        let program = self.reader.program;
        let (mut stack, mut open_interfaces) = (Vec::new(), 0);
        if self.open(root, location) {
            stack.push((root, program.successors(root)));
        }
        while let Some((function, callees)) = stack.last_mut() {
            match callees.next() {
                // Only the elaborator knows which classes a call through an interface reaches.
                Some((callee, _)) if open_interfaces > 0 && self.states[callee] == State::Open => {}
                Some((callee, location)) if self.open(callee, location) => {
                    open_interfaces += i32::from(program.is_abstract(callee));
                    stack.push((callee, program.successors(callee)));
                }
                Some(_) => {}
                None => {
                    open_interfaces -= i32::from(program.is_abstract(*function));
                    self.states[*function] = State::Done;
                    stack.pop();
                }
            }
        }
    }

    /// Checks a function the first time that it is called, and says whether this is that time.
    fn open(&mut self, id: FunctionId, call: Location) -> bool {
        let program = self.reader.program;
        let (function, state) = (&program[id], self.states[id]);
        let name = &self.reader.names[function.name];
        match state {
            State::Done => {}
            State::Open => {
                self.reader.diagnostics.fail(message::recursion(call, name, self.reader.options.profile));
            }
            State::Unseen => {
                let is_import = self.reader.options.language.has_imports && program.symbol(id).is_some();
                if function.is_unbuilt {
                    self.reader.diagnostics.fail(unbuilt(call));
                } else if function.body.is_none() && !program.is_abstract(id) && !is_import {
                    self.reader.diagnostics.fail(message::missing_body(call, name));
                }
                self.states[id] = State::Open;
                self.reader.check_names(id);
                self.mentions_precise |= function.mentions_precise;
                self.check_requirements(&program.requirements[function.requirements]);
            }
        }
        state == State::Unseen
    }

    fn check_requirements(&mut self, requirements: &[Requirement]) {
        let Reader { names, options, ref mut diagnostics, .. } = self.reader;
        let error = |requirement: &Requirement| match *requirement {
            Requirement::Feature { need, name } => need.unmet(options, &names[name.symbol], name.location),
            Requirement::Unreached { row, location } => Some(row(location)),
        };
        requirements.iter().filter_map(error).for_each(|error| diagnostics.push(error));
    }
}
