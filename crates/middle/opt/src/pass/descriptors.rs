//! Turns a choice among the elements of one array of resources, or of one heap, into a choice among their indexes.
//!
//! ```text
//! %1 = object<0> a
//! %2 = object<0> b            %1 = select c, a, b
//! %3 = select c, %1, %2  ->   %2 = object<0> %1
//! ```

use hlslc_interface::{Extent, ResourceId};
use hlslc_ir::{Function, Instruction, Marks, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::rebuild::Rebuilder;
use crate::subject::Subject;

/// The resource that each object and each choice is an element of.
type Owners = FxHashMap<Value, ResourceId>;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !subject.options.target.chooses_resources {
        return None;
    }
    let (owners, mut rebuilder) = (owners(subject)?, Rebuilder::new(subject));
    for uniform in subject.walk().filter(|&value| function[value].op == Op::Uniform && function[value].is_free()) {
        rebuilder.copy(uniform);
    }
    // In the copy, an object stands for its index until it is used.
    for value in subject.walk().filter(|&value| function[value].ty == Type::Object && function[value].is_free()) {
        let index = match function[value].op {
            Op::Object => rebuilder.get(function.operand(value, 0)),
            Op::Undefined if owners.contains_key(&value) => rebuilder.builder.undefined(Type::Int),
            _ => continue,
        };
        rebuilder.set(value, index);
    }
    Some(rebuilder.run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        let new = match function[value].op {
            Op::Object => rebuilder.get(function.operand(value, 0)),
            Op::Select if function[value].ty == Type::Object => {
                rebuilder.copy_as(value, function[value].with_type(Type::Int))
            }
            _ => with_objects(rebuilder, &owners, value),
        };
        rebuilder.set(value, new);
    }))
}

/// `None` if there is no choice, or if one is between two resources.
fn owners(subject: Subject<'_>) -> Option<Owners> {
    let function = subject.function;
    let objects = || subject.liveness.values().filter(|&value| function[value].ty == Type::Object);
    let choices: Vec<_> = objects().filter(|&it| matches!(function[it].op, Op::Select | Op::Phi | Op::Param)).collect();
    choices.first()?;
    let mut choosers = FxHashMap::<Value, Vec<Value>>::default();
    for &choice in &choices {
        function.operands(choice).iter().for_each(|&operand| choosers.entry(operand).or_default().push(choice));
    }
    let mut pending: Vec<_> = objects().filter(|&value| function[value].op == Op::Object).collect();
    let mut owners: Owners = pending.iter().map(|&object| (object, function[object].resource())).collect();
    while let Some(value) = pending.pop() {
        let owner = owners[&value];
        for &choice in choosers.get(&value).into_iter().flatten() {
            match owners.insert(choice, owner) {
                None => pending.push(choice),
                Some(other) if other != owner => return None,
                Some(_) => {}
            }
        }
    }
    // Only a choice may take an object that is not set.
    for unset in objects().filter(|&value| function[value].op == Op::Undefined) {
        let choosers = choosers.get(&unset).filter(|it| it.len() as u32 == subject.liveness.uses(unset))?;
        owners.insert(unset, *owners.get(&choosers[0])?);
    }
    if choices.iter().all(|choice| owners.contains_key(choice)) { Some(owners) } else { None }
}

/// Copies an instruction, and makes the objects that it uses from their indexes.
fn with_objects(rebuilder: &mut Rebuilder<'_>, owners: &Owners, user: Value) -> Value {
    let (old, interface) = (rebuilder.old, rebuilder.subject.options.interface);
    let operand = |&value: &Value| {
        let new = rebuilder.get(value);
        let Some(&resource) = owners.get(&value) else { return new };
        let object = Instruction::of(Op::Object).with_resource(resource);
        match old[value].op {
            _ if interface.resources[resource].extent == Extent::Single => {
                rebuilder.builder.object(resource, rebuilder.builder.zero())
            }
            Op::Object => rebuilder.builder.emit(old[value], &[new]),
            // The flow that chooses may differ between lanes.
            _ => rebuilder.builder.emit(object.with_marks(Marks::NON_UNIFORM), &[new]),
        }
    };
    let operands: SmallVec<[Value; 12]> = old.operands(user).iter().map(operand).collect();
    rebuilder.copy_with(user, old[user], &operands)
}
