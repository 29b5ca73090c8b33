//! Walks the graph, and builds the one function of the shader.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::{Interface, Parameter, Scalar, Signature, SystemValue, VaryingId};
use hlslc_ir::{Builder, Function, Op, Type, Value, VaryingComponent, check_carries};
use hlslc_opt::Options;
use hlslc_target::Target;

use crate::callee::{Callee, MOST_SIZE};
use crate::graph::{Graph, Node, NodeId, Role};
use crate::inline::{LANES, Register, inline, value_type};
use crate::resources::Relocations;

/// `callees` has an entry for each call, in order.
pub fn compose(
    graph: &Graph,
    callees: &[(Callee<'_>, Relocations)],
    options: &Options<'_>,
) -> Result<Function, Diagnostic> {
    let (mut builder, mut callees) = (Builder::new(options.rules, 0), callees.iter());
    // The output registers of each node.
    let mut results = IdVec::<NodeId, Vec<Register>>::default();
    for node in graph.nodes.iter() {
        let arguments = arguments(&mut builder, graph, node, &results, options.target);
        results.push(match node.role {
            Role::Inputs => read_inputs(&mut builder, node, options),
            Role::Call { .. } => {
                let (callee, relocations) = callees.next().expect("each call has a callee");
                let outputs = inline(&mut builder, &callee.module, relocations, &arguments, options);
                if !builder.is_reachable() || builder.size() > MOST_SIZE {
                    return Err(message::endless_or_huge(Location::NONE, callee.name()));
                }
                outputs
            }
            Role::Outputs => {
                write_outputs(&mut builder, &arguments, options);
                Vec::new()
            }
        });
    }
    let function = builder.finish();
    check_carries(&function).map(|()| function).map_err(|error| *error)
}

/// The input registers of a node. A lane that nothing is passed to is 0 for a call, and else undefined.
fn arguments(
    builder: &mut Builder,
    graph: &Graph,
    node: &Node,
    results: &IdVec<NodeId, Vec<Register>>,
    target: &Target,
) -> Vec<Register> {
    let mut registers = Vec::new();
    for (parameter, passes) in node.prototype.parameters.iter().zip(&node.passes) {
        let Some(first) = parameter.first_register(Signature::Input) else { continue };
        let ty = value_type(&parameter.row("", 0), target);
        let filler = if node.role == Role::Outputs { builder.undefined(ty) } else { builder.zero_of(ty) };
        registers.resize((first + parameter.registers()) as usize, [filler; LANES]);
        for pass in passes {
            let source = &graph.nodes[pass.node].prototype.parameters[pass.parameter];
            for &(written, read) in &pass.components {
                let (to, from) = (place(parameter, Signature::Input, written), place(source, Signature::Output, read));
                registers[to.0][to.1] = results[pass.node][from.0][from.1];
            }
        }
    }
    registers
}

/// The register and the lane of a component.
fn place(parameter: &Parameter, signature: Signature, component: usize) -> (usize, usize) {
    let place = parameter.first_register(signature).and_then(|first| parameter.components(first).nth(component));
    place.map(|(register, lane)| (register as usize, lane.into())).expect("the graph checks what passes")
}

fn read_inputs(builder: &mut Builder, node: &Node, Options { interface, target, .. }: &Options<'_>) -> Vec<Register> {
    let (zero, mut registers) = (builder.zero(), vec![[builder.zero(); LANES]; interface.inputs.len()]);
    for (parameter, first) in node.prototype.passing(Signature::Output) {
        for (row, component) in parameter.components(first) {
            let varying = VaryingId::new(row as usize);
            let place = VaryingComponent { signature: Signature::Input, varying, component };
            let mut value = builder.input(value_type(&interface.inputs[varying], target), place, zero, zero);
            // fxc's functions take a true `bool` for all ones.
            if parameter.ty.scalar == Scalar::Bool && target.has_integers() {
                let truth = builder.binary(Op::INe, value, zero);
                value = builder.convert(Op::Bitcast, Type::Int, truth);
            }
            registers[row as usize][usize::from(component)] = value;
        }
    }
    registers
}

fn write_outputs(builder: &mut Builder, registers: &[Register], Options { interface, target, .. }: &Options<'_>) {
    // A Direct3D 9 device clips by the planes itself.
    let distances = if target.has_integers() { clip_distances(builder, registers, interface) } else { Vec::new() };
    for (varying, lanes) in
        interface.outputs.ids().zip(registers.iter().map(|it| &it[..]).chain(distances.chunks(LANES)))
    {
        for (component, &value) in (0..interface.outputs[varying].components).zip(lanes) {
            if builder[value].op != Op::Undefined {
                builder.output(
                    VaryingComponent { signature: Signature::Output, varying, component },
                    builder.zero(),
                    value,
                );
            }
        }
    }
}

fn clip_distances(builder: &mut Builder, registers: &[Register], interface: &Interface) -> Vec<Value> {
    let position = interface.outputs.iter().position(|row| row.system_value == SystemValue::Position);
    let (Some(position), zero) = (position, builder.zero()) else { return Vec::new() };
    let distance = |&(buffer, row)| {
        let buffer = builder.object(buffer, zero);
        let plane =
            [0, 1, 2, 3].map(|lane| builder.uniform(Type::Float, buffer, 4 * (LANES as u32 * row + lane), zero));
        builder.dot(&registers[position], &plane)
    };
    interface.properties.clip_planes.iter().map(distance).collect()
}
