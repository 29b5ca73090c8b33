//! Turns a choice among the elements of one array of resources, or of one heap, into a choice among their indexes.
//!
//! ```text
//! %1 = object<0> a
//! %2 = object<0> b            %1 = select c, a, b
//! %3 = select c, %1, %2  ->   %2 = object<0> %1
//! ```
//!
//! A choice among different constant buffers, which DXC copies as values, carries the resource's number below the index.
//! Each read then has a case for each buffer.

use hlslc_interface::{Extent, ResourceId, ResourceKind};
use hlslc_ir::{Function, Hint, Instruction, Marks, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::rebuild::{Rebuilder, Rewrite};
use crate::subject::Subject;

/// The most resources that one choice may be among.
const MOST_OWNERS: usize = 16;

/// The resources that each object and each choice may be an element of.
type Owners = FxHashMap<Value, SmallVec<[ResourceId; 2]>>;

/// In the copy, an object stands for a *key* until it is used.
struct Keys {
    owners: Owners,
    /// How many of a key's bits hold the resource, below those of the index.
    resource_bits: u32,
}

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let Subject { function, options, .. } = subject;
    if !options.target.chooses_resources {
        return None;
    }
    let (owners, mut rebuilder) = (owners(subject)?, Rebuilder::new(subject));
    let is_mixed = owners.values().any(|it| it.len() > 1);
    let resource_bits = if is_mixed { options.interface.resources.len().next_power_of_two().ilog2() } else { 0 };
    let mut keys = Keys { owners, resource_bits };
    for uniform in subject.walk().filter(|&value| function[value].op == Op::Uniform && function[value].is_free()) {
        rebuilder.copy(uniform);
    }
    for value in subject.walk().filter(|&value| function[value].ty == Type::Object && function[value].is_free()) {
        let key = match function[value].op {
            Op::Object => keys.key(&mut rebuilder, value),
            Op::Undefined if keys.owners.contains_key(&value) => rebuilder.builder.undefined(Type::Int),
            _ => continue,
        };
        rebuilder.set(value, key);
    }
    Some(rebuilder.run(&mut keys))
}

/// `None` if there is no choice, or if one is between resources that are not constant buffers.
fn owners(subject: Subject<'_>) -> Option<Owners> {
    let function = subject.function;
    let objects = || subject.liveness.values().filter(|&value| function[value].ty == Type::Object);
    let choices: Vec<_> = objects().filter(|&it| matches!(function[it].op, Op::Select | Op::Phi | Op::Param)).collect();
    choices.first()?;
    let mut choosers = FxHashMap::<Value, Vec<Value>>::default();
    for &choice in &choices {
        function.operands(choice).iter().for_each(|&operand| choosers.entry(operand).or_default().push(choice));
    }
    let named = objects().filter(|&value| function[value].op == Op::Object);
    let mut pending: Vec<_> = named.map(|object| (object, function[object].resource())).collect();
    let mut owners: Owners = pending.iter().map(|&(object, owner)| (object, smallvec![owner])).collect();
    while let Some((value, owner)) = pending.pop() {
        let kind = subject.options.interface.resources[owner].kind;
        let is_copied = kind == ResourceKind::ConstantBuffer
            || kind == ResourceKind::TextureBuffer && subject.options.target.has_typed_buffers;
        for &choice in choosers.get(&value).into_iter().flatten() {
            let known = owners.entry(choice).or_default();
            if !known.contains(&owner) {
                if known.len() >= if is_copied { MOST_OWNERS } else { 1 } {
                    return None;
                }
                known.push(owner);
                pending.push((choice, owner));
            }
        }
    }
    // Only a choice may take an object that is not set.
    for unset in objects().filter(|&value| function[value].op == Op::Undefined) {
        let choosers = choosers.get(&unset).filter(|it| it.len() as u32 == subject.liveness.uses(unset))?;
        owners.insert(unset, owners.get(&choosers[0])?.clone());
    }
    if choices.iter().all(|choice| owners.contains_key(choice)) { Some(owners) } else { None }
}

impl Rewrite for Keys {
    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        let old = rebuilder.old;
        let owners = old.operands(value).first().and_then(|first| self.owners.get(first));
        let new = match (old[value].op, owners) {
            (Op::Object, _) => self.key(rebuilder, value),
            (Op::Select, _) if old[value].ty == Type::Object => {
                rebuilder.copy_as(value, old[value].with_type(Type::Int))
            }
            (_, Some(owners)) if owners.len() > 1 => self.read_one_of(rebuilder, value, owners),
            _ => self.with_objects(rebuilder, value, None),
        };
        rebuilder.set(value, new);
    }
}

impl Keys {
    fn key(&self, rebuilder: &mut Rebuilder<'_>, object: Value) -> Value {
        let (resource, index) = (rebuilder.old[object].resource(), rebuilder.get(rebuilder.old.operand(object, 0)));
        if self.resource_bits == 0 {
            return index;
        }
        let raised = rebuilder.builder.binary_with(Op::Shl, index, self.resource_bits);
        rebuilder.builder.binary_with(Op::Or, raised, resource.index() as u32)
    }

    /// A read of one of several buffers. An element of an array is read only if it is the one.
    fn read_one_of(&self, rebuilder: &mut Rebuilder<'_>, read: Value, owners: &[ResourceId]) -> Value {
        let (key, unset) =
            (rebuilder.get(rebuilder.old.operand(read, 0)), rebuilder.builder.undefined(rebuilder.old[read].ty));
        let chosen = rebuilder.builder.binary_with(Op::And, key, (1 << self.resource_bits) - 1);
        owners.iter().fold(unset, |otherwise, &owner| {
            let is_chosen = rebuilder.builder.binary_with(Op::IEq, chosen, owner.index() as u32);
            if rebuilder.subject.options.interface.resources[owner].extent == Extent::Single {
                let value = self.with_objects(rebuilder, read, Some(owner));
                return rebuilder.builder.select(is_chosen, value, otherwise);
            }
            let result = rebuilder.slots.allocate([otherwise]);
            let branch = rebuilder.slots.begin_if(&mut rebuilder.builder, is_chosen, Hint::None);
            let value = self.with_objects(rebuilder, read, Some(owner));
            rebuilder.slots.set(result, value);
            rebuilder.slots.end_if(&mut rebuilder.builder, branch);
            let value = rebuilder.slots.get(result);
            rebuilder.slots.release(result);
            value
        })
    }

    /// Copies an instruction, and makes the objects that it uses from their keys. `owner` settles a mixed choice.
    fn with_objects(&self, rebuilder: &mut Rebuilder<'_>, user: Value, owner: Option<ResourceId>) -> Value {
        let (old, interface) = (rebuilder.old, rebuilder.subject.options.interface);
        let operand = |&value: &Value| {
            let Some(owners) = self.owners.get(&value) else { return rebuilder.get(value) };
            let resource = owner.unwrap_or(owners[0]);
            if interface.resources[resource].extent == Extent::Single {
                return rebuilder.builder.object(resource, rebuilder.builder.zero());
            } else if let Some([index]) = old.matches(value, Op::Object) {
                let index = rebuilder.get(index);
                return rebuilder.builder.emit(old[value], &[index]);
            }
            let key = rebuilder.get(value);
            let index = rebuilder.builder.binary_with(Op::UShr, key, self.resource_bits);
            // The flow that chooses may differ between lanes.
            let object = Instruction::of(Op::Object).with_resource(resource).with_marks(Marks::NON_UNIFORM);
            rebuilder.builder.emit(object, &[index])
        };
        let operands: SmallVec<[Value; 12]> = old.operands(user).iter().map(operand).collect();
        rebuilder.copy_with(user, old[user], &operands)
    }
}
