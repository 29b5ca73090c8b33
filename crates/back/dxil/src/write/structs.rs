//! The types that pass between functions, as DXC has them. Numbers keep their vectors and matrices here, and a bool has
//! one bit as a value and a word in memory.

use hlslc_bitcode::{Module, Type as Llvm, TypeId};
use hlslc_interface::{Interface, Member, PayloadAccess, Routine};
use rustc_hash::FxHashMap;

use crate::declare::{is_value, numbers};
use crate::description::{Component, Leaf};
use crate::metadata::{matrix_type, scalar};

pub type Described = hlslc_interface::TypeId;

#[derive(Default)]
pub struct Structs {
    /// Those of the module by their names, of which no two may have the same.
    named: FxHashMap<String, TypeId>,
    /// Those whose fields say which stages of ray tracing read and write them.
    pub payloads: Vec<(TypeId, Vec<PayloadAccess>)>,
}

impl Structs {
    pub fn of(module: &Module) -> Self {
        let named = |id| {
            if let Llvm::Struct { name: Some(name), .. } = module[id] { Some((module[name].into(), id)) } else { None }
        };
        Self { named: module.types.ids().filter_map(named).collect(), payloads: Vec::new() }
    }

    /// The type that a variable has.
    pub fn in_memory(&mut self, module: &mut Module, interface: &Interface, id: Described) -> TypeId {
        let ty = &interface.types[id];
        let element = numbers(ty).map(|leaf| leaf_type(module, leaf, TypeId::I32)).unwrap_or_else(|| {
            let fields: Vec<_> = ty.members.iter().map(|member| self.in_memory(module, interface, member.ty)).collect();
            let mut name = [if ty.is_class { "class." } else { "struct." }, &ty.name].concat();
            loop {
                let made = module.named_struct(&name, &fields);
                if *self.named.entry(name.clone()).or_insert(made) == made {
                    self.note_payload(made, &ty.members);
                    break made;
                }
                name += ".0";
            }
        });
        ty.lengths.iter().rev().fold(element, |inner, &length| module.types.array(inner, length))
    }

    fn note_payload(&mut self, ty: TypeId, members: &[Member]) {
        if members.iter().any(|member| member.access.is_some()) && self.payloads.iter().all(|known| known.0 != ty) {
            self.payloads.push((ty, members.iter().map(|member| member.access.unwrap_or_default()).collect()));
        }
    }

    pub fn function(&mut self, module: &mut Module, interface: &Interface, routine: &Routine) -> TypeId {
        let (mut result, mut parameters) = (TypeId::VOID, Vec::new());
        for Slot { ty, way, .. } in slots(interface, routine) {
            let passed = match numbers(&interface.types[ty]) {
                Some(leaf) if way != Way::Address => leaf_type(module, leaf, TypeId::I1),
                _ => {
                    let held = self.in_memory(module, interface, ty);
                    module.types.pointer(held, 0)
                }
            };
            if way == Way::Result { result = passed } else { parameters.push(passed) }
        }
        module.types.function(result, &parameters)
    }
}

pub fn component_type(component: Component, of_bools: TypeId) -> TypeId {
    if component == Component::Bool { of_bools } else { scalar(component.plain()).0 }
}

pub fn leaf_type(module: &mut Module, leaf: Leaf, of_bools: TypeId) -> TypeId {
    match leaf {
        Leaf::Scalar(component) => component_type(component, of_bools),
        Leaf::Vector(component, length) => module.types.vector(component_type(component, of_bools), length.into()),
        Leaf::Matrix { component, rows, columns, .. } => matrix_type(module, component, rows, columns),
        Leaf::Struct(_) => unreachable!("it holds numbers"),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Value,
    Address,
    /// It is the value that the function returns.
    Result,
}

/// A parameter, or the result.
#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Described,
    pub way: Way,
    /// The place of its first scalar.
    pub first: u32,
    pub passes_in: bool,
}

/// The result comes first, and then the parameters.
pub fn slots(interface: &Interface, routine: &Routine) -> Vec<Slot> {
    let (mut slots, mut first) = (Vec::new(), 0);
    let way = |ty, usual| if is_value(&interface.types[ty]) { usual } else { Way::Address };
    for formal in &routine.parameters {
        let way = if formal.passes_out { Way::Address } else { way(formal.ty, Way::Value) };
        slots.push(Slot { ty: formal.ty, way, first, passes_in: formal.passes_in });
        first += interface.types[formal.ty].components();
    }
    let result = routine.result.map(|ty| Slot { ty, way: way(ty, Way::Result), first, passes_in: false });
    result.into_iter().chain(slots).collect()
}
