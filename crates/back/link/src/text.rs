//! A graph as HLSL, in the layout of `GenerateHlsl`.

use std::fmt::Write;

use hlslc_bytecode::dxbc::type_name;
use hlslc_interface::{Interpolation, Parameter, Signature};

use crate::graph::{Graph, Node, NodeId, Pass, Role, size};

/// The prototypes of the functions, and an entry point that calls them.
pub fn hlsl(graph: &Graph) -> String {
    let mut prototypes: Vec<String> = Vec::new();
    for text in graph.nodes.iter().filter_map(prototype) {
        if !prototypes.contains(&text) {
            prototypes.push(text);
        }
    }
    let inputs = graph.signature(&Role::Inputs).iter().map(|it| varying("in", it));
    let parameters: Vec<_> =
        inputs.chain(graph.signature(&Role::Outputs).iter().map(|it| varying("out", it))).collect();
    let mut text = format!("{}\nvoid main({})\n{{\n", prototypes.concat(), parameters.join(", "));
    graph.nodes.ids().for_each(|id| statements(&mut text, graph, id));
    text + "}\n"
}

fn prototype(Node { role, prototype, .. }: &Node) -> Option<String> {
    let Role::Call { namespace } = role else { return None };
    let declare = |it: &Parameter| format!("{} {} {}", it.direction(), type_name(&it.ty), it.name);
    let parameters: Vec<_> = prototype.parameters[1..].iter().map(declare).collect();
    let line = format!("{} {}({});\n", type_name(&prototype.parameters[0].ty), prototype.name(), parameters.join(", "));
    Some(if namespace.is_empty() { line } else { format!("namespace {namespace}\n{{    \n{line}}}\n") })
}

fn varying(direction: &str, parameter: &Parameter) -> String {
    let mode = match parameter.interpolation {
        None => String::new(),
        Some(Interpolation::Constant) => "nointerpolation ".into(),
        Some(mode) => format!("{} ", mode.name()),
    };
    let semantic = parameter.semantic.as_deref().unwrap_or("");
    format!("{direction} {mode}{} {} : {semantic}", type_name(&parameter.ty), parameter.name)
}

/// What holds a parameter of a node.
fn variable(graph: &Graph, id: NodeId, position: usize) -> String {
    let Node { role, prototype, .. } = &graph.nodes[id];
    let Role::Call { namespace } = role else { return prototype.parameters[position].name.clone() };
    let number = id.index() + usize::from(graph.nodes[NodeId::new(0)].role != Role::Inputs);
    let separator = if namespace.is_empty() { "" } else { "_" };
    format!("{namespace}{separator}{}_n{number}_{position}", prototype.name()).replace("::", "_")
}

fn statements(text: &mut String, graph: &Graph, id: NodeId) {
    let Node { role, prototype, passes } = &graph.nodes[id];
    for (position, (parameter, passes)) in prototype.parameters.iter().zip(passes).enumerate() {
        let name = variable(graph, id, position);
        if matches!(role, Role::Call { .. }) && size(parameter) > 0 {
            _ = writeln!(text, "    {} {name};", type_name(&parameter.ty));
        }
        for Pass { node, parameter: from, components } in passes {
            let written = swizzle(parameter, components.iter().map(|it| it.0));
            let read = swizzle(&graph.nodes[*node].prototype.parameters[*from], components.iter().map(|it| it.1));
            _ = writeln!(text, "    {name}{written} = {}{read};", variable(graph, *node, *from));
        }
    }
    if let Role::Call { namespace } = role {
        let arguments: Vec<_> = (1..prototype.parameters.len()).map(|position| variable(graph, id, position)).collect();
        let has_result = prototype.parameters[0].passes(Signature::Output);
        let result = if has_result { format!("{} = ", variable(graph, id, 0)) } else { String::new() };
        _ = writeln!(text, "    {result}{namespace}::{}({});", prototype.name(), arguments.join(", "));
    }
}

/// Nothing for all of a parameter, in order.
fn swizzle(parameter: &Parameter, components: impl Iterator<Item = usize> + Clone) -> String {
    if components.clone().eq(0..size(parameter)) {
        return String::new();
    }
    ['.'].into_iter().chain(components.map(|component| ['x', 'y', 'z', 'w'][component])).collect()
}
