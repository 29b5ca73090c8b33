//! `D3DCreateFunctionLinkingGraph`, `ID3D11FunctionLinkingGraph` and `ID3D11LinkingNode`.

use std::sync::{Arc, Mutex};

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::numbered_scalar;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::{Interpolation, Numbered, Parameter, Type, TypeClass};
use hlslc_link::{Graph, NodeId, Port};

use super::log::{Log, lock};
use super::module::{Module, ModuleInstance};
use crate::arguments::{Out, Text};
use crate::blob::Blob;
use crate::com::{self, Class, Guid, Method, Object, Status, guard, methods};
use crate::reflect::library::ParameterDescription;

const IID_GRAPH: Guid = Guid(0x5413_3220, 0x1ce8, 0x43d3, [0x82, 0x36, 0x98, 0x55, 0xc5, 0xce, 0xec, 0xff]);
const IID_NODE: Guid = Guid(0xd80d_d70c, 0x8d2f, 0x4751, [0x94, 0xa1, 0x03, 0xc7, 0x9b, 0x35, 0x56, 0xdb]);

type LinkingGraph = Object<Mutex<State>>;

#[derive(Default)]
pub struct State {
    graph: Graph,
    /// Its nodes share this, so a node of another graph is told apart.
    identity: Arc<()>,
    /// It has made its instance, and takes no more changes.
    is_finished: bool,
    log: Log,
}

impl Class for Mutex<State> {
    #[rustfmt::skip]
    const METHODS: &[Method] = methods![
        com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, create_instance, set_inputs,
        set_outputs, call, pass, pass_with_swizzle, last_error, hlsl,
    ];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_GRAPH
    }
}

struct Node {
    id: NodeId,
    graph: Arc<()>,
}

impl Class for Node {
    const METHODS: &[Method] = methods![com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_NODE
    }
}

impl State {
    fn change<T>(&mut self, work: impl FnOnce(&mut Graph) -> Result<T, Diagnostic>) -> Result<T, Status> {
        self.log.check()?;
        let result =
            if self.is_finished { Err(message::graph_is_finished(Location::NONE)) } else { work(&mut self.graph) };
        result.map_err(|error| self.log.add(error))
    }

    fn add(
        &mut self,
        work: impl FnOnce(&mut Graph) -> Result<NodeId, Diagnostic>,
    ) -> Result<*mut Object<Node>, Status> {
        self.change(work).map(|id| Object::create(Node { id, graph: Arc::clone(&self.identity) }))
    }

    fn port(&mut self, node: Option<&Object<Node>>, parameter: i32) -> Result<Port, Status> {
        self.log.check()?;
        let node = node.ok_or(Status::INVALID_ARGUMENT)?;
        if !Arc::ptr_eq(&node.graph, &self.identity) {
            return Err(self.log.add(message::foreign_node(Location::NONE)));
        }
        Ok(Port { node: node.id, parameter })
    }

    fn finish(&mut self) -> Result<*mut Object<ModuleInstance>, Status> {
        for warning in self.change(|graph| graph.review())? {
            self.log.add(warning);
        }
        self.is_finished = true;
        Ok(Object::create(ModuleInstance::Entry(self.graph.clone())))
    }
}

/// The first of some `D3D11_PARAMETER_DESC`s.
#[repr(transparent)]
struct Parameters(*const ParameterDescription);

impl Parameters {
    /// # Safety
    /// There are `count` of them.
    unsafe fn read(self, count: u32) -> Result<Vec<Parameter>, Status> {
        if self.0.is_null() && count > 0 {
            return Err(Status::INVALID_ARGUMENT);
        }
        // SAFETY: the caller's promise.
        Ok((0..count as usize).map(|at| parameter(unsafe { &*self.0.add(at) })).collect())
    }
}

/// The signature decides the direction and the registers.
fn parameter(ParameterDescription { name, semantic, numbers }: &ParameterDescription) -> Parameter {
    let [scalar, class, rows, columns, interpolation, ..] = *numbers;
    let class = TypeClass::from_number(class).unwrap_or(TypeClass::Object);
    let ty = Type { scalar: numbered_scalar(scalar), class, rows, columns, ..Type::default() };
    let (name, semantic) = (name.get().unwrap_or_default().into(), semantic.get().map(String::from));
    Parameter::new(name, semantic, ty, Interpolation::from_number(interpolation))
}

windows_abi! {
    #[unsafe(export_name = "D3DCreateFunctionLinkingGraph")]
    pub fn create_graph(flags: u32, result: Out<*mut LinkingGraph>) -> Status {
        result.make(|| if flags == 0 { Ok(Object::create(Mutex::default())) } else { Err(Status::INVALID_ARGUMENT) })
    }

    fn create_instance(this: &LinkingGraph, result: Out<*mut Object<ModuleInstance>>, messages: Out<*mut Blob>) -> Status {
        let mut state = lock(this);
        let status = result.make(|| state.finish());
        messages.store(|| state.log.blob());
        status
    }

    fn set_inputs(this: &LinkingGraph, parameters: Parameters, count: u32, result: Out<*mut Object<Node>>) -> Status {
        // SAFETY: the arguments are as documented.
        result.make(|| unsafe { parameters.read(count) }.and_then(|all| lock(this).add(|graph| graph.set_inputs(all))))
    }

    fn set_outputs(this: &LinkingGraph, parameters: Parameters, count: u32, result: Out<*mut Object<Node>>) -> Status {
        // SAFETY: the arguments are as documented.
        result.make(|| unsafe { parameters.read(count) }.and_then(|all| lock(this).add(|graph| graph.set_outputs(all))))
    }

    fn call(
        this: &LinkingGraph, namespace: Text, module: Option<&Object<Module>>, name: Text,
        result: Out<*mut Object<Node>>,
    ) -> Status {
        result.make(|| {
            let (module, name) = module.zip(name.get()).ok_or(Status::INVALID_ARGUMENT)?;
            lock(this).add(|graph| graph.call(&namespace.get().unwrap_or_default(), &module.0, &name))
        })
    }

    fn pass(this: &LinkingGraph, source: Option<&Object<Node>>, from: i32, destination: Option<&Object<Node>>, to: i32) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { pass_with_swizzle(this, source, from, Text::NULL, destination, to, Text::NULL) }
    }

    fn pass_with_swizzle(
        this: &LinkingGraph, source: Option<&Object<Node>>, from: i32, read: Text,
        destination: Option<&Object<Node>>, to: i32, written: Text,
    ) -> Status {
        guard(|| {
            let mut state = lock(this);
            let (from, to) = (state.port(source, from)?, state.port(destination, to)?);
            state.change(|graph| graph.pass(from, to, [read.get().as_deref(), written.get().as_deref()]))
        })
    }

    fn last_error(this: &LinkingGraph, messages: Out<*mut Blob>) -> Status {
        messages.make(|| Ok(lock(this).log.blob()))
    }

    fn hlsl(this: &LinkingGraph, _flags: u32, text: Out<*mut Blob>) -> Status {
        text.make(|| Ok(Blob::of_text(hlslc_link::hlsl(&lock(this).graph))))
    }
}
