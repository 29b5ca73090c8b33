//! The ways in which the arguments of intrinsics are typed.

use crate::types::{ScalarType, Shape, TypeId};

/// Which scalars an intrinsic works on.
#[derive(Clone, Copy)]
pub enum Domain {
    /// Floats up to 32 bits. Anything else becomes `float`.
    Floats,
    /// `double` too.
    Reals,
    /// Anything, but `bool` becomes `float`.
    Numbers,
    /// Integers. A float becomes `int`, and a `bool` `uint`.
    Integers,
    Only(ScalarType),
}

/// The result, in terms of the type that the arguments have in common.
#[derive(Clone, Copy)]
pub enum Gives {
    Same,
    /// The same shape of another scalar.
    Shaped(ScalarType),
    /// As `Shaped`, and the shape is [rebuilt](Shape::rebuilt).
    Rebuilt(ScalarType),
    /// One component.
    Scalar,
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// This many inputs, then outputs, all of one type and of any shape.
    Each {
        inputs: usize,
        outputs: usize,
        domain: Domain,
        gives: Gives,
    },
    /// Scalars or vectors of one type.
    Vectors {
        inputs: usize,
        domain: Domain,
        gives: Gives,
    },
    Fixed {
        inputs: &'static [TypeId],
        outputs: &'static [TypeId],
        result: TypeId,
    },
    /// Inputs of one shape, or scalars, that give a vector of four.
    Quad {
        inputs: usize,
        shape: Shape,
        domain: Domain,
    },
    Refract,
    Determinant,
    Transpose,
    Mul,
    Bitcast(ScalarType),
    /// A pixel shader's input, and perhaps another argument.
    Evaluate(Option<TypeId>),
    Print,
    /// The least and the most arguments.
    Interlocked(usize, usize),
    Tex,
}

pub const FLOAT: TypeId = TypeId::FLOAT;
pub const FLOAT2: TypeId = TypeId::vector(ScalarType::Float, 2);
pub const FLOAT3: TypeId = TypeId::vector(ScalarType::Float, 3);
pub const FLOAT4: TypeId = TypeId::FLOAT4;
pub const INT2: TypeId = TypeId::vector(ScalarType::Int, 2);
pub const INT4: TypeId = TypeId::vector(ScalarType::Int, 4);
pub const UINT1: TypeId = TypeId::of(ScalarType::Uint, Shape::Vector(1));
pub const UINT2: TypeId = TypeId::vector(ScalarType::Uint, 2);
pub const UINT4: TypeId = TypeId::vector(ScalarType::Uint, 4);

pub const fn each(inputs: usize, domain: Domain, gives: Gives) -> Form {
    Form::Each { inputs, outputs: 0, domain, gives }
}

pub const fn floats(inputs: usize) -> Form {
    each(inputs, Domain::Floats, Gives::Same)
}

pub const fn numbers(inputs: usize) -> Form {
    each(inputs, Domain::Numbers, Gives::Same)
}

pub const fn vectors(inputs: usize, gives: Gives) -> Form {
    Form::Vectors { inputs, domain: Domain::Floats, gives }
}

pub const fn function(inputs: &'static [TypeId], result: TypeId) -> Form {
    Form::Fixed { inputs, outputs: &[], result }
}

pub const fn procedure(inputs: &'static [TypeId], outputs: &'static [TypeId]) -> Form {
    Form::Fixed { inputs, outputs, result: TypeId::VOID }
}

pub const ACTION: Form = procedure(&[], &[]);
pub const TEST: Form = each(1, Domain::Floats, Gives::Shaped(ScalarType::Bool));
pub const TRIANGLE_FACTORS: Form = procedure(&[FLOAT3, FLOAT], &[FLOAT3, FLOAT, FLOAT]);
pub const QUAD_FACTORS: Form = procedure(&[FLOAT4, FLOAT], &[FLOAT4, FLOAT2, FLOAT2]);
pub const QUAD_2D_FACTORS: Form = procedure(&[FLOAT4, FLOAT2], &[FLOAT4, FLOAT2, FLOAT2]);
