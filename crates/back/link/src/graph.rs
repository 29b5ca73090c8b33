//! A function linking graph: the inputs of a shader, then calls in order, then its outputs, and what passes between.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{Library, type_name};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::{Parameter, Prototype, Scalar, Signature, TypeClass, split_semantic};

const NOWHERE: Location = Location::NONE;

define_id! {
    pub struct NodeId;
}

/// A parameter of a node. The result of a call is -1.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub node: NodeId,
    pub parameter: i32,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Role {
    /// It gives values, as a call does through `out` parameters.
    Inputs,
    Call {
        namespace: String,
    },
    /// It takes values, as a call does through `in` parameters.
    Outputs,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub role: Role,
    pub prototype: Prototype,
    /// For each parameter of the prototype.
    pub passes: Vec<Vec<Pass>>,
}

/// Some components that go to one parameter.
#[derive(Clone)]
pub(crate) struct Pass {
    pub node: NodeId,
    /// Its position in the prototype of `node`.
    pub parameter: usize,
    /// Each component of the destination, ascending, with that of the source.
    pub components: Vec<(usize, usize)>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub(crate) nodes: IdVec<NodeId, Node>,
}

impl Graph {
    pub fn set_inputs(&mut self, parameters: Vec<Parameter>) -> Result<NodeId, Diagnostic> {
        match self.nodes.iter().next() {
            Some(Node { role: Role::Inputs, .. }) => Err(message::inputs_set_twice(NOWHERE)),
            Some(_) => Err(message::inputs_not_first(NOWHERE)),
            None => self.add_signature(Role::Inputs, parameters),
        }
    }

    pub fn set_outputs(&mut self, parameters: Vec<Parameter>) -> Result<NodeId, Diagnostic> {
        if self.has_outputs() {
            return Err(message::outputs_set_twice(NOWHERE));
        }
        self.add_signature(Role::Outputs, parameters)
    }

    /// `library` gives only the prototype. The code is that of an instance with this namespace, when the graph is linked.
    pub fn call(&mut self, namespace: &str, library: &Library, name: &str) -> Result<NodeId, Diagnostic> {
        if self.has_outputs() {
            return Err(message::call_after_outputs(NOWHERE));
        }
        let function = library.find(name).ok_or_else(|| message::not_in_module(NOWHERE, name))?;
        Ok(self.add(Role::Call { namespace: namespace.into() }, function.prototype().clone()))
    }

    /// The swizzles are those of the source and of the destination. Without its own, a scalar source is spread.
    pub fn pass(&mut self, from: Port, to: Port, swizzles: [Option<&str>; 2]) -> Result<(), Diagnostic> {
        let (parameter, source) = self.source(from).ok_or_else(|| message::no_such_source(NOWHERE, from.parameter))?;
        let (position, destination) =
            self.parameter(to, 0).ok_or_else(|| message::no_such_destination(NOWHERE, to.parameter))?;
        if from.node >= to.node {
            return Err(message::passes_backwards(NOWHERE));
        }
        let mut components = pair(source, destination, swizzles)?;
        components.sort_unstable();
        let earlier = self.nodes[to.node].passes[position].iter().flat_map(|pass| &pass.components);
        let mut all: Vec<usize> = earlier.chain(&components).map(|&(component, _)| component).collect();
        all.sort_unstable();
        if !all.is_sorted_by(|a, b| a < b) {
            return Err(message::passed_twice(NOWHERE, &destination.name));
        }
        self.nodes[to.node].passes[position].push(Pass { node: from.node, parameter, components });
        Ok(())
    }

    /// Checks that the graph can be linked, and gives a warning for each parameter that lacks a value.
    pub fn review(&self) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut warnings = Vec::new();
        for node in self.nodes.iter() {
            for (parameter, passes) in node.prototype.parameters.iter().zip(&node.passes) {
                let passed: usize = passes.iter().map(|pass| pass.components.len()).sum();
                if parameter.passes(Signature::Input) && passed < size(parameter) {
                    warnings.push(message::not_passed(NOWHERE, &parameter.name));
                }
            }
        }
        if self.nodes.is_empty() { Err(message::empty_graph(NOWHERE)) } else { Ok(warnings) }
    }

    /// The parameters of the input or the output signature.
    pub(crate) fn signature(&self, role: &Role) -> &[Parameter] {
        self.nodes.iter().find(|node| node.role == *role).map_or(&[], |node| &node.prototype.parameters[1..])
    }

    fn has_outputs(&self) -> bool {
        self.nodes.iter().next_back().is_some_and(|node| node.role == Role::Outputs)
    }

    fn add(&mut self, role: Role, prototype: Prototype) -> NodeId {
        let passes = vec![Vec::new(); prototype.parameters.len()];
        self.nodes.push(Node { role, prototype, passes })
    }

    fn add_signature(&mut self, role: Role, parameters: Vec<Parameter>) -> Result<NodeId, Diagnostic> {
        let mut prototype = Prototype::default();
        prototype.push(Parameter::default(), false, false);
        for (index, parameter) in parameters.into_iter().enumerate() {
            let (semantic, number) = split_semantic(parameter.semantic.as_deref().unwrap_or(""));
            if semantic.is_empty() {
                return Err(message::no_semantic(NOWHERE, index));
            }
            if !parameter.has_valid_type() {
                return Err(message::invalid_signature_type(NOWHERE, index));
            }
            let clashes = |other: &Parameter| {
                let (name, first) = split_semantic(other.semantic.as_deref().unwrap_or(""));
                let overlaps = first < number.saturating_add(parameter.registers())
                    && number < first.saturating_add(other.registers());
                name.eq_ignore_ascii_case(semantic) && overlaps
                    || !other.name.is_empty() && other.name == parameter.name
            };
            if prototype.parameters.iter().any(clashes) {
                return Err(message::repeated_parameter(NOWHERE, index));
            }
            prototype.push(parameter, role == Role::Outputs, role == Role::Inputs);
            if !prototype.fits_registers() {
                return Err(message::too_many_parameters(NOWHERE, "main", Prototype::MOST_REGISTERS));
            }
        }
        Ok(self.add(role, prototype))
    }

    /// Only a call has a result.
    fn source(&self, port: Port) -> Option<(usize, &Parameter)> {
        self.parameter(port, if matches!(self.nodes.get(port.node)?.role, Role::Call { .. }) { -1 } else { 0 })
    }

    /// With its position in the prototype.
    fn parameter(&self, Port { node, parameter }: Port, least: i32) -> Option<(usize, &Parameter)> {
        let position = if parameter < least { None } else { parameter.checked_add(1) }? as usize;
        Some((position, self.nodes.get(node)?.prototype.parameters.get(position)?))
    }
}

/// How many components a parameter has.
pub(crate) fn size(parameter: &Parameter) -> usize {
    (parameter.ty.rows * parameter.ty.columns) as usize
}

/// Each component of the destination that is written, with that of the source. Nothing is converted but precision.
fn pair(
    source: &Parameter,
    destination: &Parameter,
    swizzles: [Option<&str>; 2],
) -> Result<Vec<(usize, usize)>, Diagnostic> {
    if !source.passes(Signature::Output) {
        return Err(message::source_is_input(NOWHERE, &source.name));
    }
    if !destination.passes(Signature::Input) {
        return Err(message::destination_is_output(NOWHERE, &destination.name));
    }
    let kind = |it: &Parameter| (it.row("", 0).component_type, it.ty.scalar == Scalar::Bool);
    let shape = |it: &Parameter| if it.is_matrix() { Some((it.ty.class, it.ty.rows, it.ty.columns)) } else { None };
    if kind(source) != kind(destination) || shape(source) != shape(destination) {
        return Err(message::types_differ(NOWHERE, type_name(&source.ty), type_name(&destination.ty)));
    }
    let (mut read, written) = (select(source, swizzles[0])?, select(destination, swizzles[1])?);
    if swizzles[0].is_none() && source.ty.class == TypeClass::Scalar {
        read.resize(written.len(), 0);
    }
    if read.len() < written.len() {
        return Err(message::too_few_components(NOWHERE, &source.name));
    }
    Ok(written.into_iter().zip(read).collect())
}

/// The components that a swizzle names, or all.
fn select(parameter: &Parameter, swizzle: Option<&str>) -> Result<Vec<usize>, Diagnostic> {
    let Some(swizzle) = swizzle else { return Ok((0..size(parameter)).collect()) };
    if parameter.is_matrix() {
        return Err(message::matrix_swizzle(NOWHERE));
    }
    let in_set = |letters: &str| swizzle.chars().map(|letter| letters.find(letter)).collect::<Option<Vec<_>>>();
    match in_set("xyzw").or_else(|| in_set("rgba")) {
        _ if swizzle.is_empty() => Err(message::empty_swizzle(NOWHERE)),
        Some(components) if components.len() <= 4 => match components.iter().position(|&it| it >= size(parameter)) {
            Some(at) => Err(message::no_such_component(NOWHERE, &parameter.name, &swizzle[at..=at])),
            None => Ok(components),
        },
        _ => Err(message::invalid_swizzle(NOWHERE, swizzle)),
    }
}
