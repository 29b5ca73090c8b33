//! The intrinsic functions that only DXC has, and those that it types or computes otherwise than fxc.

use hlslc_target::{Language, Model};

use super::intrinsic::Domain::{Everything, Only, Widths};
use super::intrinsic::Gives::{Same, Shaped};
use super::intrinsic::{
    ACTION, ALL_MEMORY, Atomic, Clamp as Bytes, Form, Intrinsic, IntrinsicRow, TEST, each, floats, function, rows,
};
use super::need::{ANY, MODEL_6_8, Need};
use super::ray::of_rays;
use super::wave::of_waves;
use crate::constant::fold::Fold::{Bitwise, Never, Number, Total};
use crate::types::ScalarType::{self, Bool, Float, Float16, Half, Int, Int16, PackedInt8, PackedUint8, Uint, Uint16};
use crate::types::TypeId;

rows!(of_dxc {
    "and" And, each(2, Only(Bool), Same), ANY, Number(|_| 0.0, |[a, b, _]| a & b);
    "or" Or, each(2, Only(Bool), Same), ANY, Number(|_| 0.0, |[a, b, _]| a | b);
    "select" Select, Form::Select, ANY, Never;
    "source_mark" SourceMark, ACTION, ANY, Never;
    "GetAttributeAtVertex" AttributeAtVertex, Form::Leading { domain: Everything, rest: &[TypeId::UINT], gives: Same }, ANY, Never;
    "AllMemoryBarrier" Barrier(ALL_MEMORY), ACTION, ANY, Never;
    "Barrier" FlaggedBarrier, Form::Barrier, MODEL_6_8, Never;
    "SetMeshOutputCounts" MeshCounts, function(&[TypeId::UINT; 2], TypeId::VOID), Need::Model(Model::V6_5), Never;
    "DispatchMesh" DispatchMesh, Form::Payload, Need::Model(Model::V6_5), Never;

    "fmod" Fmod, floats(2), ANY, Total(libm::fmod);
    "frexp" Frexp, Form::Each { inputs: 1, outputs: 1, domain: Only(Float), gives: Same }, ANY, Never;
    "isnormal" IsNormal, TEST, ANY, Never;

    "asfloat16" Bitcast, Form::Bitcast(Float16), Need::SixteenBits, Bitwise(|x| (x as u16).into());
    "asint16" Bitcast, Form::Bitcast(Int16), Need::SixteenBits, Bitwise(|x| (x as u16).into());
    "asuint16" Bitcast, Form::Bitcast(Uint16), Need::SixteenBits, Bitwise(|x| (x as u16).into());
    "countbits" CountBits, each(1, Widths, Shaped(Uint)), ANY, Never;
    "firstbithigh" FirstBitHigh, each(1, Widths, Shaped(Uint)), ANY, Never;
    "firstbitlow" FirstBitLow, each(1, Widths, Shaped(Uint)), ANY, Never;
    "reversebits" ReverseBits, each(1, Widths, Same), ANY, Never;

    "dot2add" Dot2Add, function(const { &dot_of(Half) }, TypeId::FLOAT), ANY, Never;
    "dot4add_i8packed" Dot4Add, function(&[TypeId::UINT, TypeId::UINT, TypeId::INT], TypeId::INT), ANY, Never;
    "dot4add_u8packed" Dot4Add, function(&[TypeId::UINT; 3], TypeId::UINT), ANY, Never;
    "pack_s8" Pack(Bytes::None), Form::Pack(PackedInt8), ANY, Never;
    "pack_u8" Pack(Bytes::None), Form::Pack(PackedUint8), ANY, Never;
    "pack_clamp_s8" Pack(Bytes::Signed), Form::Pack(PackedInt8), ANY, Never;
    "pack_clamp_u8" Pack(Bytes::Unsigned), Form::Pack(PackedUint8), ANY, Never;
    "unpack_s8s16" Unpack, unpack(Int16), ANY, Never;
    "unpack_u8u16" Unpack, unpack(Uint16), ANY, Never;
    "unpack_s8s32" Unpack, unpack(Int), ANY, Never;
    "unpack_u8u32" Unpack, unpack(Uint), ANY, Never;

    "InterlockedCompareExchangeFloatBitwise" Interlocked(Atomic::CompareExchange), Form::FloatInterlocked(4), ANY, Never;
    "InterlockedCompareStoreFloatBitwise" Interlocked(Atomic::CompareExchange), Form::FloatInterlocked(3), ANY, Never;
});

rows!(
    /// Those that differ under `-enable-16bit-types`.
    of_16_bits {
        "dot2add" Dot2Add, function(const { &dot_of(Float16) }, TypeId::FLOAT), ANY, Never;
    }
);

/// Those of fxc's that DXC lacks.
const DROPPED: [&str; 2] = ["errorf", "noise"];

const fn dot_of(scalar: ScalarType) -> [TypeId; 3] {
    [TypeId::vector(scalar, 2), TypeId::vector(scalar, 2), TypeId::FLOAT]
}

const fn unpack(scalar: ScalarType) -> Form {
    function(&[TypeId::UINT], TypeId::vector(scalar, 4))
}

impl IntrinsicRow {
    pub fn named(name: &str, language: &Language) -> Option<&'static Self> {
        if !language.has_64_bit_integers {
            return Self::of_fxc(name);
        }
        let native = if language.has_16_bit_types { of_16_bits(name) } else { None };
        native
            .or_else(|| of_dxc(name))
            .or_else(|| of_waves(name))
            .or_else(|| of_rays(name))
            .or_else(|| if DROPPED.contains(&name) { None } else { Self::of_fxc(name) })
    }
}
