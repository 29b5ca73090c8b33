//! One instruction, in 16 bytes, the typed view of its payload, and where in the source it comes from.

use bitflags::bitflags;
use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_interface::{ImportId, PointerId, QueryValue, REGISTER_BYTES, RayValue, ResourceId, TypeId, WORD_BYTES};

use super::ids::{ArrayId, MessageId, SharedId, Value};
use super::payload::{AtomicOp, Barrier, Hint, InstanceField, Packed, VaryingComponent};
use crate::op::{Field, Op};
use crate::types::Type;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const PRECISE = 1;
        /// An object whose index differs between invocations.
        const NON_UNIFORM = 2;
        /// `min16float` and its kin: the result may have 16 bits.
        const MINIMUM_PRECISION = 4;
        /// `half`, on a target that has a hint for it.
        const PARTIAL_PRECISION = 8;
        /// An object whose index is a register that a class instance names. Its resource only gives its type.
        const OF_INSTANCE = 16;
        /// The value is free. The builder works this out.
        const FREE = 0x80;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub marks: Marks,
    /// The payload is these two. The opcode's row names its fields, and what no field uses is 0.
    detail: u8,
    immediate: u32,
    pub(crate) operands: List<Value>,
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Instruction {
    /// An instruction for [`Builder::emit`](crate::Builder::emit) to give operands.
    #[inline]
    pub const fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, marks: Marks::empty(), detail: 0, immediate: 0, operands: List::EMPTY }
    }

    /// The same, for an opcode whose row leaves no choice of type.
    #[inline]
    pub const fn of(op: Op) -> Self {
        Self::new(op, op.result().usual_type().expect("the opcode has one type of result"))
    }

    pub const fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub const fn with_marks(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.marks.contains(Marks::FREE)
    }

    pub fn is_precise(&self) -> bool {
        self.marks.contains(Marks::PRECISE)
    }

    /// All but the marks and the operands, for hashing.
    #[inline]
    pub(crate) fn key(&self) -> u64 {
        u64::from(self.immediate) << 24 | u64::from(u32::from_le_bytes([self.op as u8, self.ty as u8, self.detail, 0]))
    }

    /// Whether they are equal but for their operands.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        let fields = |it: &Self| (it.op, it.ty, it.marks, it.detail, it.immediate);
        fields(self) == fields(other)
    }

    /// Which row of four words an `Input` or a `Uniform` reads, as a number that only serves to compare.
    #[inline]
    pub fn row(&self) -> u32 {
        debug_assert!(matches!(self.op, Op::Input | Op::Uniform), "{:?} has no row", self.op);
        self.immediate / if self.op == Op::Input { 4 } else { REGISTER_BYTES }
    }

    /// The [offset](Self::offset) in words, for a target whose scalars all are words.
    #[inline]
    pub fn word(&self) -> u32 {
        self.offset() / WORD_BYTES
    }
}

/// Makes a getter and a setter for each field. In a debug build both check that the opcode's row lists it.
macro_rules! fields {
    ($($(#[$doc:meta])* $field:ident: $visibility:vis $get:ident, $with:ident: $ty:ident in $storage:ident;)*) => {
        impl Instruction {$(
            $(#[$doc])*
            #[inline]
            #[track_caller]
            $visibility fn $get(&self) -> $ty {
                debug_assert!(self.op.fields().contains(&Field::$field), "{:?} has no {:?}", self.op, Field::$field);
                Packed::unpack(self.$storage.into())
            }

            #[inline]
            #[track_caller]
            $visibility fn $with(self, $get: $ty) -> Self {
                debug_assert!(self.op.fields().contains(&Field::$field), "{:?} has no {:?}", self.op, Field::$field);
                Self { $storage: $get.pack() as _, ..self }
            }
        )*
            /// The bits of any field, for the text form.
            pub(crate) fn packed(&self, field: Field) -> u32 {
                match field { $(Field::$field => self.$get().pack(),)* }
            }

            pub(crate) fn with_packed(self, field: Field, bits: u32) -> Self {
                match field { $(Field::$field => self.$with(Packed::unpack(bits)),)* }
            }
        }
    };
}

fields! {
    /// Of a constant, with zeros above those of its type. True is all ones. Or the flags of a ray query.
    Bits: pub bits, with_bits: u32 in immediate;
    /// Tells apart the undefined values that carry a diagnostic. The others have 0.
    Serial: pub(crate) serial, with_serial: u32 in immediate;
    Poison: pub(crate) is_poison, with_poison: bool in detail;
    Varying: pub varying, with_varying: VaryingComponent in immediate;
    /// A bit for each component of the input's row that counts as used, or for each index of a primitive that is written.
    Used: pub used_components, with_used_components: u8 in detail;
    Resource: pub resource, with_resource: ResourceId in immediate;
    Shared: pub shared, with_shared: SharedId in immediate;
    Pointer: pub pointer, with_pointer: PointerId in immediate;
    Binding: pub instance_field, with_instance_field: InstanceField in detail;
    /// How many bytes on from what the operands address.
    Offset: pub offset, with_offset: u32 in immediate;
    /// The type of what lies at an address, or of a payload.
    Layout: pub layout, with_layout: TypeId in immediate;
    /// An address is a multiple of two to this power.
    Alignment: pub alignment, with_alignment: u8 in detail;
    /// Of a tuple, or [`Access::STATUS`](crate::Access::STATUS).
    Component: pub component, with_component: u32 in immediate;
    Array: pub array, with_array: ArrayId in immediate;
    Column: pub column, with_column: u8 in detail;
    /// Which of red, green, blue and alpha is gathered, or [`Access::RAW`](crate::Access::RAW).
    Channel: pub channel, with_channel: u8 in detail;
    Atomic: pub atomic_op, with_atomic_op: AtomicOp in detail;
    /// The operation that combines the values of two lanes.
    Combiner: pub combiner, with_combiner: Op in detail;
    /// Which scalar of those that pass, or which component of a ray's value.
    Place: pub place, with_place: u32 in immediate;
    Import: pub import, with_import: ImportId in immediate;
    Ray: pub ray_value, with_ray_value: RayValue in detail;
    Asked: pub query_value, with_query_value: QueryValue in detail;
    /// The sample that feedback is about.
    Sampling: pub sampling, with_sampling: Op in detail;
    Stream: pub stream, with_stream: u32 in immediate;
    Barrier: pub barrier, with_barrier: Barrier in immediate;
    Message: pub message, with_message: MessageId in immediate;
    Hint: pub hint, with_hint: Hint in detail;
    Default: pub is_default, with_default: bool in detail;
    /// How many operands each part of an access has.
    Shape: pub(crate) shape, with_shape: u32 in immediate;
    /// The construct's next marker.
    Next: pub(crate) next_marker, with_next_marker: Value in immediate;
    /// How many jumps exit the construct.
    Exits: pub exits, with_exits: u32 in immediate;
    /// Which operand of its target's phis or parameters a jump carries.
    Edge: pub edge, with_edge: usize in immediate;
    /// Neighbouring phis or parameters that share this number are lanes of one vector in the source.
    Vector: pub vector, with_vector: u32 in immediate;
}

/// One vector operation of the source. Its lanes are scalar instructions that share this, and mostly follow one
/// another: the back ends start from that to make vectors again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Group(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// For messages alone. It has no effect on the code.
    pub location: Location,
    pub group: Group,
}
