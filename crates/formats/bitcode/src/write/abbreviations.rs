//! The abbreviations that LLVM 3.7 shares among the blocks of a kind.

use super::stream::{Abbreviation, Stream};
use crate::codes::Field::{Array, Char6, Fixed, Literal, Vbr};
use crate::codes::{block, constant, function, info, symbol};

pub const SYMBOL_8: Abbreviation<4> = Abbreviation::new(0, [Fixed(3), Vbr(8), Array, Fixed(8)]);
pub const SYMBOL_7: Abbreviation<4> = Abbreviation::new(1, [Literal(symbol::VALUE), Vbr(8), Array, Fixed(7)]);
pub const SYMBOL_6: Abbreviation<4> = Abbreviation::new(2, [Literal(symbol::VALUE), Vbr(8), Array, Char6]);
const BLOCK_SYMBOL_6: Abbreviation<4> = Abbreviation::new(3, [Literal(symbol::BLOCK), Vbr(8), Array, Char6]);

pub const INTEGER: Abbreviation<2> = Abbreviation::new(1, [Literal(constant::INTEGER), Vbr(8)]);
const NULL: Abbreviation<1> = Abbreviation::new(3, [Literal(constant::NULL)]);

pub const BINARY: Abbreviation<4> = Abbreviation::new(1, [Literal(function::BINARY), Vbr(6), Vbr(6), Fixed(4)]);
pub const FLAGGED_BINARY: Abbreviation<5> =
    Abbreviation::new(2, [Literal(function::BINARY), Vbr(6), Vbr(6), Fixed(4), Fixed(7)]);
pub const RETURN: Abbreviation<1> = Abbreviation::new(4, [Literal(function::RETURN)]);
const RETURN_VALUE: Abbreviation<2> = Abbreviation::new(5, [Literal(function::RETURN), Vbr(6)]);
pub const UNREACHABLE: Abbreviation<1> = Abbreviation::new(6, [Literal(function::UNREACHABLE)]);

/// The bits of a type's number, on which the other abbreviations depend.
#[derive(Clone, Copy)]
pub struct TypeWidth(pub u32);

impl TypeWidth {
    pub fn set_type(self) -> Abbreviation<2> {
        Abbreviation::new(0, [Literal(constant::SET_TYPE), Fixed(self.0)])
    }

    pub fn constant_cast(self) -> Abbreviation<4> {
        Abbreviation::new(2, [Literal(constant::CAST), Fixed(4), Fixed(self.0), Vbr(8)])
    }

    pub fn load(self) -> Abbreviation<5> {
        Abbreviation::new(0, [Literal(function::LOAD), Vbr(6), Fixed(self.0), Vbr(4), Fixed(1)])
    }

    pub fn cast(self) -> Abbreviation<4> {
        Abbreviation::new(3, [Literal(function::CAST), Vbr(6), Fixed(self.0), Fixed(4)])
    }

    pub fn gep(self) -> Abbreviation<5> {
        Abbreviation::new(7, [Literal(function::GEP), Fixed(1), Fixed(self.0), Array, Vbr(6)])
    }
}

pub fn define_shared(stream: &mut Stream, width: TypeWidth) {
    let symbols: &[&[_]] = &[&SYMBOL_8.fields, &SYMBOL_7.fields, &SYMBOL_6.fields, &BLOCK_SYMBOL_6.fields];
    let constants: &[&[_]] = &[&width.set_type().fields, &INTEGER.fields, &width.constant_cast().fields, &NULL.fields];
    let instructions: &[&[_]] = &[
        &width.load().fields,
        &BINARY.fields,
        &FLAGGED_BINARY.fields,
        &width.cast().fields,
        &RETURN.fields,
        &RETURN_VALUE.fields,
        &UNREACHABLE.fields,
        &width.gep().fields,
    ];
    let open = stream.enter(block::INFO, 2);
    for (block, all) in [(block::SYMBOLS, symbols), (block::CONSTANTS, constants), (block::FUNCTION, instructions)] {
        stream.record(info::SET_BLOCK, &[block]);
        all.iter().for_each(|fields| stream.define(fields));
    }
    stream.leave(open);
}
