//! A module with one of each thing is written, read and listed, whole and damaged.

use expect_test::expect;
use hlslc_base::List;
use hlslc_bitcode::{
    Alignment, AtomicOp, Attribute, AttributeKind, BinaryOp, CastOp, Constant, Flags, Global, Instruction, Linkage,
    Module, Predicate, TypeId, ValueId, print, read, write,
};

fn array(module: &mut Module, name: &str, space: u32, element: TypeId, table: &[u64]) -> ValueId {
    let (name, ty) = (module.names.intern(name), module.types.array(element, 2));
    let initializer = if table.is_empty() { None } else { Some(module.data(ty, table)) };
    let (constant, alignment) = (initializer.is_some(), Alignment::of_bytes(4));
    let linkage = if constant { Linkage::Internal } else { Linkage::External };
    module.add_global(Global { name, ty, space, linkage, constant, unnamed_address: constant, initializer, alignment })
}

fn sample() -> Module {
    let mut m = Module::new("dxil-ms-dx", "e");
    let shared = array(&mut m, "\x01?shared@@", 3, TypeId::FLOAT, &[]);
    let table = array(&mut m, "table", 0, TypeId::FLOAT, &[0x3dcc_cccd, 0xc000_0000]);
    array(&mut m, "halves", 0, TypeId::HALF, &[0x3c00, 0]);
    m.named_struct("never.used", &[]);
    let pair = m.named_struct("pair<é>", &[TypeId::I32, TypeId::I64]);
    let (key, value) = (m.names.intern("mode"), Some(m.names.intern("ftz")));
    let [of_main, of_callee] =
        [(TypeId::VOID, &[][..]), (pair, &[TypeId::I64])].map(|(to, from)| m.types.function(to, from));
    let main = m.add_function("main", of_main, &[Attribute::of_function(AttributeKind::Text { key, value })]);
    let callee = m.add_function("dx.op.pair", of_callee, &[Attribute::NOUNWIND, Attribute::READNONE]);

    let [entry, body, other, end] = [(); 4].map(|()| m.new_block());
    let ([zero, one], alignment) = ([0, 1].map(|number| m.i32(number)), Alignment::of_bytes(4));
    let local = m.append(entry, Instruction::Alloca { ty: TypeId::FLOAT, count: one, alignment });
    let least = m.scalar(TypeId::I64, 1 << 63);
    let both = m.call(entry, callee, &[least]);
    let count = m.append(entry, Instruction::ExtractValue { aggregate: both, index: 0 });
    let label = m.scalar(TypeId::I32, u64::MAX);
    let cases = m.edges([(label, body)]);
    m.append(entry, Instruction::Switch { value: count, default: other, cases });

    let index = m.append(body, Instruction::Phi { ty: TypeId::I32, incoming: List::EMPTY });
    let operands = m.operands([table, zero, index]);
    let pointer = m.append(body, Instruction::Gep { inbounds: true, operands });
    let left = m.append(body, Instruction::Load { pointer, alignment, volatile: false });
    let sum = m.append(body, Instruction::Binary { op: BinaryOp::FAdd, flags: Flags::FAST, left, right: left });
    let next = m
        .append(body, Instruction::Binary { op: BinaryOp::Add, flags: Flags::NO_SIGNED_WRAP, left: index, right: one });
    let condition =
        m.append(body, Instruction::Compare { predicate: Predicate::FOlt, flags: Flags::FAST, left, right: sum });
    let again = m.append(body, Instruction::Branch { condition, if_true: body, if_false: end });
    m.set_incoming(index, [(zero, entry), (next, body)]);

    // This block is placed before the one that defines its operands.
    let value = m.append(end, Instruction::Select { condition, if_true: left, if_false: sum });
    m.append(end, Instruction::Store { pointer: local, value, alignment, volatile: false });
    let value = m.append(end, Instruction::Cast { op: CastOp::FpToUi, value: sum, to: TypeId::I32 });
    let (element, words) = (m.constant_gep(true, &[shared, zero, one]).unwrap(), m.types.pointer(TypeId::I32, 3));
    let pointer = m.constant(words, Constant::Cast { op: CastOp::Bitcast, value: element });
    let expected = m.append(end, Instruction::Atomic { op: AtomicOp::UMax, pointer, value });
    m.append(end, Instruction::CompareExchange { pointer, expected, value });
    m.append(end, Instruction::Return(None));
    m.append(other, Instruction::Unreachable);
    [entry, end, body, other].into_iter().for_each(|block| m.place(main, block));

    let (text, function) = (m.metadata_string("a \"name\""), m.metadata.value(m[main].value));
    let (node, hint) = (m.metadata.node(&[Some(function), None, Some(text)]), m.metadata.distinct(&[Some(text)]));
    m.metadata_scalar(TypeId::DOUBLE, 1);
    m.set_named("dx.entryPoints", &[Some(node)]);
    m.attach(again, "llvm.loop", hint);
    m
}

fn bytes(module: &Module) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(module, &mut bytes);
    bytes
}

fn listing(module: &Module) -> String {
    let mut text = String::new();
    print(module, &|_, _| Ok(()), &mut text);
    text
}

#[test]
fn a_module_is_read_as_it_was_built() {
    let (built, read) = (sample(), read(&bytes(&sample())).unwrap());
    assert_eq!(listing(&built), listing(&read));
    expect![[r#"
        target datalayout = "e"
        target triple = "dxil-ms-dx"

        %"pair<\C3\A9>" = type { i32, i64 }

        @"\01?shared@@" = external addrspace(3) global [2 x float], align 4
        @table = internal unnamed_addr constant [2 x float] [float 0x3FB99999A0000000, float -2.000000e+00], align 4
        @halves = internal unnamed_addr constant [2 x half] [half 0xH3C00, half 0xH0000], align 4

        define void @main() #0 {
          %1 = alloca float, align 4
          %2 = call %"pair<\C3\A9>" @dx.op.pair(i64 -9223372036854775808)
          %3 = extractvalue %"pair<\C3\A9>" %2, 0
          switch i32 %3, label %16 [
            i32 -1, label %9
          ]

        ; <label>:4                                       ; preds = %9
          %5 = select i1 %15, float %12, float %13
          store float %5, float* %1, align 4
          %6 = fptoui float %13 to i32
          %7 = atomicrmw umax i32 addrspace(3)* bitcast (float addrspace(3)* getelementptr inbounds ([2 x float], [2 x float] addrspace(3)* @"\01?shared@@", i32 0, i32 1) to i32 addrspace(3)*), i32 %6 seq_cst
          %8 = cmpxchg i32 addrspace(3)* bitcast (float addrspace(3)* getelementptr inbounds ([2 x float], [2 x float] addrspace(3)* @"\01?shared@@", i32 0, i32 1) to i32 addrspace(3)*), i32 %7, i32 %6 seq_cst seq_cst
          ret void

        ; <label>:9                                       ; preds = %9, %0
          %10 = phi i32 [ 0, %0 ], [ %14, %9 ]
          %11 = getelementptr inbounds [2 x float], [2 x float]* @table, i32 0, i32 %10
          %12 = load float, float* %11, align 4
          %13 = fadd fast float %12, %12
          %14 = add nsw i32 %10, 1
          %15 = fcmp fast olt float %12, %13
          br i1 %15, label %9, label %4, !llvm.loop !1

        ; <label>:16                                      ; preds = %0
          unreachable
        }

        ; Function Attrs: nounwind readnone
        declare %"pair<\C3\A9>" @dx.op.pair(i64) #1

        attributes #0 = { "mode"="ftz" }
        attributes #1 = { nounwind readnone }

        !dx.entryPoints = !{!0}

        !0 = !{void ()* @main, null, !"a \22name\22"}
        !1 = distinct !{!1, !"a \22name\22"}
    "#]].assert_eq(&listing(&read));
}

#[test]
fn what_nothing_uses_is_not_written() {
    assert!(read(&bytes(&sample())).unwrap().names.find("never.used").is_none());
}

#[test]
fn damage_gives_an_error_or_a_module_that_can_be_listed() {
    let whole = bytes(&sample());
    assert!((0..whole.len() - 4).all(|length| read(&whole[..length]).is_err()));
    for bit in 0..8 * whole.len() {
        let mut damaged = whole.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        _ = read(&damaged).map(|module| listing(&module));
    }
}

#[test]
fn nesting_is_bounded() {
    let mut module = Module::new("", "");
    let ty = (0..600).fold(TypeId::I32, |inner, _| module.types.pointer(inner, 0));
    let ty = module.types.function(ty, &[]);
    module.add_function("deep", ty, &[]);
    assert_eq!(read(&bytes(&module)).unwrap_err().to_string(), "the bytecode is corrupt: its types nest too deeply");
}
