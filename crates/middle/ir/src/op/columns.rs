//! What the columns of the opcode table hold, and the macro that turns its rows into code.

use bitflags::bitflags;

use crate::types::Type;

/// The cost of a read of memory: more than is ever worth speculating.
pub const FETCH_COST: u32 = 27;

/// The types that an operand or a result may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Written as the type itself.
    Only(Type),
    /// An integer or a float of 32 bits.
    Word,
    /// A word or a bool.
    Cell,
    /// An integer or a float of any width.
    Number,
    /// A number or a bool.
    Scalar,
    /// A scalar or an object.
    Passed,
    /// An integer of any width. As a result it is an `Int` unless another is asked for.
    Whole,
    /// An integer of any width, the same one throughout the row.
    Integer,
    /// A float of any width, the same one throughout the row.
    Real,
    /// As `Real`, but no double.
    Short,
    /// An integer or a float of 64 bits.
    Wide,
    /// Of the operand's kind, at another width.
    Resized,
    /// A number as wide as the operand.
    Recast,
    /// An integer or a bool, the same one throughout the row.
    Logic,
    /// Any type, the same one throughout the row.
    Any,
}

impl Class {
    /// The type of a result of this class, unless the operands or the request must tell it.
    #[inline]
    pub const fn usual_type(self) -> Option<Type> {
        match self {
            Self::Only(ty) => Some(ty),
            Self::Whole => Some(Type::Int),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Operands {
    /// Written `(A, B)`.
    List(&'static [Class]),
    /// Any number of one class, written `[A]`.
    Repeated(Class),
    /// The parts of an [`Access`](crate::Access).
    Access,
}

/// A part of an instruction's payload. [`Instruction`](crate::Instruction) documents each at its accessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Field {
    Bits, Serial, Poison, Varying, Used, Resource, Shared, Pointer, Binding, Offset, Component, Array, Column, Channel,
    Atomic, Stream, Barrier, Message, Hint, Default, Shape, Next, Exits, Edge, Vector, Layout, Alignment, Combiner,
    Place, Import, Ray, Asked, Sampling,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Properties: u16 {
        /// The result depends on the operands' values alone, so [`evaluate`](crate::evaluate) computes it.
        const FOLDS = 1;
        /// The first two operands may be swapped.
        const COMMUTES = 1 << 1;
        /// It takes no instruction: those that use it read it in place.
        const IN_PLACE = 1 << 2;
        /// It reads the neighbouring pixels, so it must not move into flow that varies between them.
        const QUAD = 1 << 3;
        /// It reads memory that can change.
        const READS = 1 << 4;
        /// It has a side effect.
        const WRITES = 1 << 5;
        /// That side effect may change what a later instruction reads.
        const CLOBBERS = 1 << 6;
        /// A marker, a jump, or a value that a jump carries.
        const CONTROL = 1 << 7;
        /// It opens a construct.
        const OPENS = 1 << 8;
        const JUMPS = 1 << 9;
        /// Its result depends on which lanes of the wave run it together. It may die, and stays where it is otherwise.
        const CONVERGENT = 1 << 10;
    }
}

macro_rules! opcodes {
    (@class Word) => { Class::Word };
    (@class Cell) => { Class::Cell };
    (@class Number) => { Class::Number };
    (@class Scalar) => { Class::Scalar };
    (@class Passed) => { Class::Passed };
    (@class Whole) => { Class::Whole };
    (@class Integer) => { Class::Integer };
    (@class Real) => { Class::Real };
    (@class Short) => { Class::Short };
    (@class Wide) => { Class::Wide };
    (@class Recast) => { Class::Recast };
    (@class Resized) => { Class::Resized };
    (@class Logic) => { Class::Logic };
    (@class Any) => { Class::Any };
    (@class $ty:ident) => { Class::Only(Type::$ty) };
    (@operands Access) => { Operands::Access };
    (@operands [$class:ident]) => { Operands::Repeated(opcodes!(@class $class)) };
    (@operands ($($class:ident),*)) => { Operands::List(&[$(opcodes!(@class $class)),*]) };
    ($(
        $(#[$family_doc:meta])* $family:ident($member:ident) {$(
            $(#[$doc:meta])* $op:ident $name:literal $operands:tt -> $result:ident
            {$($field:ident)*} [$($property:ident)*] $rank:literal $cost:tt $($needs:ident)?;
        )*}
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($($(#[$doc])* $op,)*)* }

        /// An [`Op`], for code that gives each one a case. It matches a family's own enum with no catch-all arm, so
        /// that the compiler lists the places that a new row needs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Family { $($family($member),)* }

        $(
            $(#[$family_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $member { $($op,)* }
        )*

        impl Op {
            pub const ALL: &[Self] = &[$($(Self::$op,)*)*];

            #[inline]
            pub const fn family(self) -> Family {
                match self { $($(Self::$op => Family::$family($member::$op),)*)* }
            }

            pub const fn name(self) -> &'static str {
                match self { $($(Self::$op => $name,)*)* }
            }

            pub(crate) const fn operands(self) -> Operands {
                match self { $($(Self::$op => opcodes!(@operands $operands),)*)* }
            }

            pub(crate) const fn result(self) -> Class {
                match self { $($(Self::$op => opcodes!(@class $result),)*)* }
            }

            pub(crate) const fn fields(self) -> &'static [Field] {
                match self { $($(Self::$op => &[$(Field::$field),*],)*)* }
            }

            #[inline]
            const fn has(self, any: Properties) -> bool {
                const ROWS: &[u16] = &[$($(0 $(| Properties::$property.bits())*,)*)*];
                ROWS[self as usize] & any.bits() != 0
            }

            /// A rewrite whose operands get no shallower must move to an opcode of lower rank.
            pub(crate) const fn rank(self) -> u8 {
                match self { $($(Self::$op => $rank,)*)* }
            }

            /// In vector instructions.
            pub const fn cost(self) -> u32 {
                match self { $($(Self::$op => $cost,)*)* }
            }

            /// What a target must have for this to remain in its code.
            pub const fn needs(self) -> Features {
                match self { $($(Self::$op => Features::empty()$(.union(Features::$needs))?,)*)* }
            }
        }
    };
}

pub(super) use opcodes;
