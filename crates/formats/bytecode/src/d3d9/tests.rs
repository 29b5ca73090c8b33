use hlslc_target::{Capabilities, Profile};

use super::RegisterFile::{Color, Constant as Float, Temporary};
use super::*;
use crate::Lane::{W, X, Y, Z};
use crate::{Swizzle, WriteMask};

fn capabilities(profile: &str) -> Capabilities {
    Capabilities::of(Profile::parse(profile).unwrap()).unwrap()
}

fn shader(profile: &str, instructions: Vec<Instruction>) -> Shader {
    Shader { instructions, ..Shader::new((&capabilities(profile)).into()) }
}

fn whole(opcode: Opcode, destination: Register, sources: &[Source]) -> Instruction {
    Instruction::new(opcode, Some(Destination::new(destination, WriteMask::ALL)), sources)
}

fn check(profile: &str, instruction: Instruction, expected: Result<(), &str>) {
    let outcome = validate(&shader(profile, vec![instruction]), &capabilities(profile));
    assert_eq!(
        outcome.map_err(|fault| if let Fault::Illegal { rule, .. } = fault { rule } else { "a limit" }),
        expected
    );
}

fn sample() -> Shader {
    let relative = Some(Relative { register: Register::ADDRESS, lane: X });
    let indexed = Source { relative, ..Source::from(Float.at(2100)).modified(SourceModifier::Negate) };
    let member = ConstantType {
        class: ConstantClass::Vector,
        kind: ConstantKind::Float,
        rows: 1,
        columns: 2,
        elements: 1,
        members: vec![],
    };
    let ty = ConstantType { class: ConstantClass::Struct, members: vec![("field".into(), member.clone())], ..member };
    let constant = Constant {
        name: "k".into(),
        set: RegisterSet::Float,
        register: 3,
        count: 1,
        is_placed: true,
        ty,
        default: Some(vec![1, 2, 0, 0]),
    };
    Shader {
        constants: Some(ConstantTable {
            creator: "c".into(),
            target: "vs_2_sw".into(),
            flags: 1,
            constants: vec![constant],
        }),
        comments: vec![Comment { words: vec![7] }],
        definitions: vec![Definition { register: RegisterFile::Boolean.at(1), words: [1, 0, 0, 0] }],
        ..shader("vs_2_sw", vec![whole(Opcode::Mov, Register::POSITION, &[indexed])])
    }
}

#[test]
fn what_is_written_reads_back() {
    assert_eq!(Shader::read(&sample().to_bytes().unwrap()), Ok(sample()));
    let constants = vec![ConstantMapping { buffer: 1, row: 2, count: 3, target: 4, conversions: [Conversion::Int; 4] }];
    let conditions = vec![WordMapping { buffer: 2, row: 1, lane: 3, target: 4 }];
    let loops = vec![WordMapping { buffer: 5, row: 6, lane: 1, target: 0 }];
    let samplers = vec![SamplerMapping { texture: 7, sampler: 8, target: 9 }];
    let chunk = Level9 {
        constants,
        loops,
        conditions,
        samplers,
        position_offset: Some(0),
        is_function: false,
        shader: sample(),
    };
    assert_eq!(Level9::read(&chunk.to_bytes().unwrap()), Ok(chunk));
}

#[test]
fn the_tokens_are_direct3ds() {
    let bytes = shader("ps_2_0", vec![whole(Opcode::Mov, Color.at(0), &[Float.at(1).into()])]).to_bytes().unwrap();
    assert_eq!(bytes, [0xffff_0200, 0x0200_0001, 0x800f_0800, 0xa0e4_0001, 0xffff_u32].map(u32::to_le_bytes).concat());
}

#[test]
fn damaged_bytecode_is_refused_or_listed() {
    let bytes = sample().to_bytes().unwrap();
    for at in 0..bytes.len() {
        assert!(Shader::read(&bytes[..at]).is_err());
        let mut damaged = bytes.clone();
        damaged[at] ^= 0xff;
        Shader::read(&damaged).iter().for_each(|shader| assert!(shader.to_string().contains("approximately")));
    }
}

#[test]
fn an_instruction_reads_one_constant_register() {
    let add = |second| whole(Opcode::Add, Temporary.at(0), &[Float.at(0).into(), Float.at(second).into()]);
    check("vs_3_0", add(0), Ok(()));
    check("vs_3_0", add(1), Err("it reads too many registers of one file"));
    check("ps_1_1", add(1), Ok(()));
}

#[test]
fn only_ps_2_a_has_every_swizzle() {
    let mov = || whole(Opcode::Mov, Temporary.at(0), &[Source::from(Float.at(0)).swizzled(Swizzle::new([Y, X, Z, W]))]);
    check("ps_2_b", mov(), Err("the profile lacks its swizzle"));
    check("ps_2_a", mov(), Ok(()));
}

#[test]
fn registers_must_exist_and_have_a_value() {
    check("ps_2_0", whole(Opcode::Mov, Temporary.at(12), &[Float.at(0).into()]), Err("a limit"));
    check(
        "ps_2_0",
        whole(Opcode::Mov, Temporary.at(0), &[Temporary.at(1).into()]),
        Err("it reads a lane that has no value"),
    );
}
