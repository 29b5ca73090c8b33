//! Places: parts of variables, buffers and inputs, with their indexes evaluated once.
//!
//! A place is a run of components of a [`Root`]. A constant index moves the run; a dynamic one is a [`Term`]. Each kind
//! of root turns the terms that it can into an address, and the others are resolved by trying every element.

mod address;
mod choose;
mod parts;
mod read;
mod words;
mod write;

use hlslc_ir::{Slot, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{ExpressionId, ExpressionKind, Modifiers, Program, Storage, VariableId};
use hlslc_sema::types::{Majority, Object, ObjectKind, Reshape, Shape, TypeId, TypeKind};
use smallvec::SmallVec;

pub use self::address::byte_offset;
pub use self::read::{read, read_texel};
pub use self::words::{exported, from_words, to_words};
pub use self::write::{mark_precise, write};
use crate::context::Context;
use crate::error::{NOT_ADDRESSABLE, Result, fail};
use crate::expression::{evaluate, scalar, store};
use crate::linkage::This;
use crate::needs::Prospect;
use crate::{direct3d9, indexed_loops, methods, variables};

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub ty: TypeId,
    /// The first component, where every term's index is 0.
    pub start: u32,
    pub terms: SmallVec<[Term; 1]>,
    /// After a swizzle, the components counted from `start`.
    pub picks: Option<Picks>,
    pub is_precise: bool,
}

#[derive(Clone, Copy)]
pub struct Picks {
    components: [u8; 16],
}

/// An index that is no constant.
#[derive(Clone, Copy)]
pub struct Term {
    pub index: Value,
    /// The first component of what is indexed.
    pub first: u32,
    pub element: TypeId,
    /// The components in an element.
    pub step: u32,
    pub length: u32,
    /// It indexes a vector or a matrix.
    pub is_lane: bool,
}

#[derive(Clone, Copy)]
pub enum Root {
    Slots(Local),
    /// A `Constant` expression.
    Constant(ExpressionId),
    Uniform(Uniform),
    Memory(Memory),
    Texel(Texel),
    /// A parameter of the entry point, by its number among the [`Ports`](crate::entry::Ports). Until a primitive or a
    /// patch is indexed it has no `vertex`, and the place spans them all.
    Input {
        port: usize,
        vertex: Option<Value>,
    },
    /// A constructor that is stored to, by its number in [`Context::constructed`].
    Parts(usize),
    /// A constant index was out of range. `is_literal` if the source spells it out.
    OutOfRange {
        is_literal: bool,
    },
    /// The trip of an unrolled loop has [run off an array](crate::overrun).
    Overrun,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub first: Slot,
    pub ty: TypeId,
    /// `None` for a temporary.
    pub variable: Option<VariableId>,
    /// Some of its arrays live in memory, and leave their slots unused.
    pub has_arrays: bool,
}

/// Numbers in a constant or texture buffer, and the resources that are declared among them.
#[derive(Clone, Copy)]
pub struct Uniform {
    pub buffer: Option<Value>,
    pub is_texture: bool,
    pub layout: Layout,
    /// In bytes.
    pub offset: u32,
    /// The variable whose objects these are.
    pub variable: Option<VariableId>,
    /// They are the members of a class that is linked at run time.
    pub this: Option<This>,
}

/// An element of a structured buffer, or shared memory.
#[derive(Clone, Copy)]
pub struct Memory {
    pub object: Value,
    /// `None` for a whole shared array, whose element `layout` describes.
    pub element: Option<Value>,
    pub layout: Layout,
    pub is_writable: bool,
}

#[derive(Clone, Copy)]
pub struct Texel {
    pub resource: Value,
    pub object: Object,
    coordinates: [Value; 4],
    coordinate_count: u8,
    pub level: Option<Value>,
}

impl Texel {
    pub fn coordinates(&self) -> &[Value] {
        &self.coordinates[..usize::from(self.coordinate_count)]
    }
}

impl Place {
    pub fn new(root: Root, ty: TypeId) -> Self {
        Self { root, ty, start: 0, terms: SmallVec::new(), picks: None, is_precise: false }
    }

    /// The parameter that this is part of.
    pub fn parameter(&self, program: &Program) -> Option<VariableId> {
        let Root::Slots(Local { variable, .. }) = self.root else { return None };
        variable.filter(|&variable| program[variable].storage == Storage::Parameter)
    }

    /// An element of a structured buffer.
    pub fn element(buffer: Value, object: Object, element: Value) -> Self {
        let layout = Layout { ty: object.element, majority: object.majority, packing: Packing::Tight };
        let is_writable = object.kind.register_letter() == Some(b'u');
        Self::new(Root::Memory(Memory { object: buffer, element: Some(element), layout, is_writable }), object.element)
    }

    /// The root's component that is the place's `component`.
    #[inline]
    pub fn component(&self, component: u32) -> u32 {
        self.start + self.picks.map_or(component, |picks| picks.components[component as usize].into())
    }

    /// Narrows a numeric place to some of its components.
    fn pick(&mut self, components: impl Iterator<Item = u32>) {
        let mut picks = Picks { components: [0; 16] };
        for (pick, component) in picks.components.iter_mut().zip(components) {
            *pick = (self.component(component) - self.start) as u8;
        }
        self.picks = Some(picks);
    }

    /// Moves on by `skipped` components.
    fn skip(&mut self, skipped: u32) {
        match self.picks {
            Some(_) => self.pick(skipped..16),
            None => self.start += skipped,
        }
    }

    /// The place where one term's index is `index`.
    fn at(&self, position: usize, index: u32) -> Self {
        let mut place = self.clone();
        let shift = index * place.terms.remove(position).step;
        place.start += shift;
        place.terms[position..].iter_mut().for_each(|term| term.first += shift);
        place
    }
}

/// Where the value of any expression lies. One that is no place is evaluated into a temporary.
pub fn locate(cx: &mut Context<'_>, id: ExpressionId) -> Result<Place> {
    find(cx, id, Purpose::Read)
}

/// A place that is stored to.
pub fn locate_target(cx: &mut Context<'_>, id: ExpressionId) -> Result<Place> {
    find(cx, id, Purpose::Write)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    Write,
}

fn find(cx: &mut Context<'_>, id: ExpressionId, purpose: Purpose) -> Result<Place> {
    let node = &cx.program[id];
    let mut place = match node.kind {
        ExpressionKind::Variable(variable) => return variables::place(cx, variable),
        ExpressionKind::Constant(_) => return Ok(Place::new(Root::Constant(id), node.ty)),
        ExpressionKind::Element { resource, coordinates, level } => return element(cx, resource, coordinates, level),
        ExpressionKind::BufferContents(buffer) => return contents(cx, buffer),
        ExpressionKind::Index { base, index } => return indexed(cx, base, index, node.ty, purpose),
        ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => {
            cx.nested(|cx| find(cx, base, purpose))?
        }
        ExpressionKind::Convert(base) if purpose == Purpose::Write => cx.nested(|cx| find(cx, base, purpose))?,
        ExpressionKind::Construct(operands) if purpose == Purpose::Write => {
            return parts::locate(cx, &cx.program[operands], node.ty);
        }
        ExpressionKind::Assign { .. } | ExpressionKind::Update { .. } if purpose == Purpose::Write => {
            return cx.nested(|cx| store(cx, node, |place, _| place));
        }
        _ => return computed(cx, id),
    };
    match node.kind {
        ExpressionKind::Field { index, .. } => {
            let field = &cx.types.fields(place.ty)[index as usize];
            place.skip(field.first_component);
            place.is_precise |= field.modifiers.contains(Modifiers::PRECISE);
        }

        ExpressionKind::Swizzle { components, .. } => place.pick(components.as_slice().iter().map(|&each| each.into())),
        _ => match cx.types.reshape(place.ty, node.ty) {
            Reshape::Prefix => {}
            reshape => place.pick((0..cx.types.components(node.ty)).map(|component| reshape.source(component))),
        },
    }
    place.ty = node.ty;
    Ok(place)
}

#[inline(never)]
fn computed(cx: &mut Context<'_>, id: ExpressionId) -> Result<Place> {
    let values = evaluate(cx, id)?;
    Ok(temporary(cx, cx.program.type_of(id), &values))
}

/// It lasts to the end of the block.
fn temporary(cx: &mut Context<'_>, ty: TypeId, values: &[Value]) -> Place {
    let first = cx.slots.allocate(values.iter().copied());
    Place::new(Root::Slots(Local { first, ty, variable: None, has_arrays: false }), ty)
}

#[inline(never)]
fn element(
    cx: &mut Context<'_>,
    resource: ExpressionId,
    coordinates: ExpressionId,
    level: Option<ExpressionId>,
) -> Result<Place> {
    let (resource, object) = methods::object(cx, resource)?;
    let level = level.map(|level| scalar(cx, level)).transpose()?;
    let values = evaluate(cx, coordinates)?;
    if !matches!(object.kind, ObjectKind::Texture(..)) {
        return Ok(Place::element(resource, object, values[0]));
    }
    let coordinates = std::array::from_fn(|axis| values[axis.min(values.len() - 1)]);
    let texel = Texel { resource, object, coordinates, coordinate_count: values.len() as u8, level };
    Ok(Place::new(Root::Texel(texel), object.element))
}

#[inline(never)]
fn contents(cx: &mut Context<'_>, buffer: ExpressionId) -> Result<Place> {
    let (buffer, object) = methods::object(cx, buffer)?;
    let layout = Layout { ty: object.element, majority: object.majority, packing: Packing::Registers };
    let is_texture = object.kind == ObjectKind::TextureBuffer;
    let uniform = Uniform { buffer: Some(buffer), is_texture, layout, offset: 0, variable: None, this: None };
    Ok(Place::new(Root::Uniform(uniform), object.element))
}

/// fxc evaluates the index before what it indexes.
#[inline(never)]
fn indexed(
    cx: &mut Context<'_>,
    base: ExpressionId,
    index: ExpressionId,
    element: TypeId,
    purpose: Purpose,
) -> Result<Place> {
    let value = if cx.is_for_direct3d9() { direct3d9::index(cx, index)? } else { scalar(cx, index)? };
    let mut place = cx.nested(|cx| find(cx, base, purpose))?;
    if purpose == Purpose::Write
        && place.picks.is_some()
        && cx.options.relaxed
        && cx.builder.constant(value).is_none()
        && !matches!(cx.needs.make_constant(&cx.builder, value), Prospect::Unrolling)
    {
        return fail(
            NOT_ADDRESSABLE,
            cx.program[index].location,
            "a swizzle cannot be stored to at an index that is not a literal",
        );
    }
    apply_index(cx, &mut place, index, value, element)?;
    place.ty = element;
    Ok(place)
}

#[inline(never)]
fn apply_index(
    cx: &mut Context<'_>,
    place: &mut Place,
    expression: ExpressionId,
    index: Value,
    element: TypeId,
) -> Result<()> {
    cx.begin_operation(cx.program[expression].location);
    let length = match cx.types.kind(place.ty) {
        TypeKind::Array(array) => array.length,
        TypeKind::Numeric(numeric) => match numeric.shape {
            Shape::Matrix { rows, .. } => rows.into(),
            shape => shape.components(),
        },
        _ => 1,
    };
    let is_of_objects = cx.types.object(cx.types.innermost(element).0).is_some();
    let constant = match cx.builder.constant(index) {
        // Shader model 5.1 leaves the index of a resource to run time.
        Some(constant) if is_of_objects && cx.options.indexes_resources && constant >= length => None,
        None if is_of_objects && length == 1 => Some(0),
        constant => constant,
    };
    let is_literal = matches!(cx.program[expression].kind, ExpressionKind::Constant(_));
    let is_past_the_end = constant.is_some_and(|constant| constant >= length);
    if let Some(watch) = cx.watch.as_mut().filter(|_| is_past_the_end && !is_literal && length > 0) {
        watch.note_overrun(expression);
        *place = Place::new(Root::Overrun, element);
        return Ok(());
    }
    if cx.builder.is_poison(index) || matches!(place.root, Root::Overrun) {
        *place = Place::new(Root::Overrun, element);
        return Ok(());
    }
    if is_past_the_end {
        place.root = Root::OutOfRange { is_literal };
        return Ok(());
    }
    let step = cx.types.components(element);
    match (&mut place.root, constant) {
        (Root::Input { vertex: outer @ None, .. } | Root::Memory(Memory { element: outer @ None, .. }), _) => {
            *outer = Some(index);
        }
        (_, Some(constant)) => place.skip(constant * step),
        (_, None) if step == 0 => {}
        (_, None) => {
            if place.picks.is_some() {
                let values = read(cx, place)?;
                *place = temporary(cx, place.ty, &values);
            }
            let is_lane = place.ty.numeric().is_some();
            let term = Term { index, first: place.start, element, step, length, is_lane };
            if cx.is_for_direct3d9() {
                indexed_loops::note_index(cx, place, &term, address::is_addressable(cx, place, &term));
            }
            place.terms.push(term);
        }
    }
    Ok(())
}

/// The layout of an array in the rows of an `x#` register or a table.
pub fn row_layout(ty: TypeId) -> Layout {
    Layout { ty, majority: Majority::Row, packing: Packing::Registers }
}
