//! Writes a module with the blocks, the order and the records of LLVM 3.7's own writer, which is all that drivers know.

mod abbreviations;
mod constants;
mod function;
mod numbering;
mod stream;

use hlslc_base::Symbol;

use self::abbreviations::{SYMBOL_6, SYMBOL_7, SYMBOL_8, define_shared};
use self::constants::write_constants;
use self::function::write_body;
use self::numbering::Numbering;
use self::stream::{Abbreviation, Stream, is_char6};
use crate::attribute::{Attribute, AttributeKind};
use crate::codes::Field::{Array, Char6, Fixed, Literal, Vbr};
use crate::codes::{self, FIXED_KINDS, LINKAGES, MAGIC, attribute, block, global, metadata, symbol, ty};
use crate::metadata::{Metadata, MetadataList};
use crate::module::Module;
use crate::types::{Type, TypeList};
use crate::value::Linkage;

/// Appends the module's bitcode, which is a whole number of 32-bit words.
pub fn write(module: &Module, out: &mut Vec<u8>) {
    out.reserve(1024 + 8 * module.value_count());
    out.extend_from_slice(&MAGIC);
    let (stream, mut numbers) = (&mut Stream::new(out), Numbering::new(module));
    let open = stream.enter(block::MODULE, 3);
    stream.record(codes::module::VERSION, &[1]);
    define_shared(stream, numbers.type_width());
    write_attributes(stream, module, &numbers);
    write_types(stream, module, &numbers);
    write_declarations(stream, module, &numbers);
    write_constants(stream, module, &numbers);
    write_metadata(stream, module, &numbers);
    write_symbols(stream, module, &numbers);
    let mut attachments = module.metadata.attachments.clone();
    attachments.sort_by_key(|attachment| attachment.instruction);
    for id in module.functions.ids().filter(|&id| !module[id].blocks.is_empty()) {
        write_body(stream, module, &mut numbers, &attachments, id);
    }
    stream.leave(open);
}

fn write_attributes(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    if numbers.attributes.is_empty() {
        return;
    }
    let same_slot = |left: &Attribute, right: &Attribute| left.slot == right.slot;
    let text = |text: Symbol| module[text].bytes().chain([0]).map(u64::from);
    let open = stream.enter(block::ATTRIBUTE_GROUPS, 3);
    let mut fields = Vec::with_capacity(8);
    for (number, group) in (1..).zip(numbers.attributes.iter().flat_map(|&list| module[list].chunk_by(same_slot))) {
        for member in group {
            match member.kind {
                AttributeKind::Flag(kind) => fields.extend([attribute::FLAG, kind.into()]),
                AttributeKind::Number(kind, value) => fields.extend([attribute::NUMBER, kind.into(), value]),
                AttributeKind::Text { key, value } => {
                    fields.push(if value.is_some() { attribute::KEY_AND_VALUE } else { attribute::KEY });
                    fields.extend([key].into_iter().chain(value).flat_map(text));
                }
            }
        }
        stream.record_with(attribute::GROUP, &[number, group[0].slot.into()], fields.drain(..));
    }
    stream.leave(open);
    let (open, mut first) = (stream.enter(block::ATTRIBUTES, 3), 1);
    for &list in &numbers.attributes {
        let end = first + module[list].chunk_by(same_slot).count() as u32;
        stream.record_with(attribute::LIST, &[], first..end);
        first = end;
    }
    stream.leave(open);
}

fn write_types(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    let part = Fixed(numbers.type_width().0);
    let pointer = Abbreviation::new(0, [Literal(ty::POINTER), part, Literal(0)]);
    let function = Abbreviation::new(1, [Literal(ty::FUNCTION), Fixed(1), Array, part]);
    let anonymous = Abbreviation::new(2, [Literal(ty::STRUCT), Fixed(1), Array, part]);
    let plain_name = Abbreviation::new(3, [Literal(ty::NAME), Array, Char6]);
    let named = Abbreviation::new(4, [Literal(ty::NAMED_STRUCT), Fixed(1), Array, part]);
    let array = Abbreviation::new(5, [Literal(ty::ARRAY), Vbr(8), part]);
    let open = stream.enter(block::TYPES, 4);
    let all: [&[_]; _] =
        [&pointer.fields, &function.fields, &anonymous.fields, &plain_name.fields, &named.fields, &array.fields];
    all.into_iter().for_each(|fields| stream.define(fields));
    stream.record(ty::COUNT, &[numbers.type_count.into()]);
    let list = |list: TypeList| module.types[list].iter().map(|&part| numbers.ty(part));
    for id in module.types.ids().filter(|&id| numbers.uses_type(id)) {
        if let Type::Struct { name: Some(name), .. } | Type::Opaque { name } = module[id] {
            match &module[name] {
                name if is_char6(name.as_bytes()) => stream.packed_with(plain_name, &[], name.bytes()),
                name => stream.record_with(ty::NAME, &[], name.bytes()),
            }
        }
        match module[id] {
            Type::Void => stream.record(ty::VOID, &[]),
            Type::Label => stream.record(ty::LABEL, &[]),
            Type::Metadata => stream.record(ty::METADATA, &[]),
            Type::Half => stream.record(ty::HALF, &[]),
            Type::Float => stream.record(ty::FLOAT, &[]),
            Type::Double => stream.record(ty::DOUBLE, &[]),
            Type::Int { bits } => stream.record(ty::INTEGER, &[bits.into()]),
            Type::Pointer { to, space: 0 } => stream.packed(pointer, &[numbers.ty(to)]),
            Type::Pointer { to, space } => stream.record(ty::POINTER, &[numbers.ty(to), space.into()]),
            Type::Array { element, length } => stream.packed(array, &[length.into(), numbers.ty(element)]),
            Type::Vector { element, length } => stream.record(ty::VECTOR, &[length.into(), numbers.ty(element)]),
            Type::Struct { name, fields, packed } => {
                stream.packed_with(if name.is_some() { named } else { anonymous }, &[packed.into()], list(fields));
            }
            Type::Opaque { .. } => stream.record(ty::OPAQUE, &[0]),
            Type::Function { result, parameters } => {
                let parameters = &module.types[parameters];
                let part = |index: usize| numbers.ty(index.checked_sub(1).map_or(result, |index| parameters[index]));
                stream.packed_with(function, &[0], (0..parameters.len() + 1).map(part));
            }
        }
    }
    stream.leave(open);
}

fn write_declarations(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    let linkage = |linkage: Linkage| LINKAGES[linkage as usize].1;
    stream.record_with(codes::module::TRIPLE, &[], module[module.triple].bytes());
    stream.record_with(codes::module::DATA_LAYOUT, &[], module[module.data_layout].bytes());
    for (_, variable) in module.globals() {
        let constant = if variable.constant { global::CONSTANT } else { 0 };
        let kind = u64::from(variable.space) << global::SPACE_SHIFT | global::EXPLICIT_TYPE | constant;
        let initializer = variable.initializer.map_or(0, |value| numbers.value(value) + 1);
        let head =
            [numbers.ty(variable.ty), kind, initializer, linkage(variable.linkage), variable.alignment.0.into(), 0];
        // `unnamed_addr` lies among fields that DXIL leaves at zero, and that are left out without it.
        let rest: &[u64] = if variable.unnamed_address { &[0, 0, 1, 0, 0, 0] } else { &[] };
        stream.record_with(codes::module::GLOBAL, &head, rest.iter().copied());
    }
    for function in module.functions.iter() {
        let (declared, attributes) = (function.blocks.is_empty(), numbers.attributes(function.attributes));
        let head = [numbers.ty(function.ty), 0, declared.into(), linkage(function.linkage), attributes];
        stream.record_with(codes::module::FUNCTION, &head, [0u64; 10].into_iter());
    }
}

fn write_metadata(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    const STRING: Abbreviation<3> = Abbreviation::new(0, [Literal(metadata::STRING), Array, Fixed(8)]);
    const NAME: Abbreviation<3> = Abbreviation::new(1, [Literal(metadata::NAME), Array, Fixed(8)]);
    let table = &module.metadata;
    let open = stream.enter(block::METADATA, 3);
    stream.define(&STRING.fields);
    stream.define(&NAME.fields);
    let operands =
        |list: MetadataList| table[list].iter().map(|operand| operand.map_or(0, |id| numbers.metadata(id) + 1));
    for id in table.ids().filter(|&id| numbers.uses_metadata(id)) {
        match table[id] {
            Metadata::String(text) => stream.packed_with(STRING, &[], module[text].bytes()),
            Metadata::Value(value) => stream.record(metadata::VALUE, &[numbers.type_of(value), numbers.value(value)]),
            Metadata::Node(list) => stream.record_with(metadata::NODE, &[], operands(list)),
            Metadata::Distinct(list) => stream.record_with(metadata::DISTINCT, &[], operands(list)),
        }
    }
    for &(name, list) in &table.named {
        stream.packed_with(NAME, &[], module[name].bytes());
        stream.record_with(metadata::NAMED, &[], operands(list).map(|number| number - 1));
    }
    stream.leave(open);
    let open = stream.enter(block::METADATA, 3);
    for (number, name) in (0..).zip(FIXED_KINDS.into_iter().chain(numbers.kinds.iter().map(|&kind| &module[kind]))) {
        stream.record_with(metadata::KIND, &[number], name.bytes());
    }
    stream.leave(open);
}

fn write_symbols(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    let open = stream.enter(block::SYMBOLS, 4);
    let functions = module.functions.iter().map(|function| (function.value, function.name));
    for (value, name) in module.globals().map(|(value, global)| (value, global.name)).chain(functions) {
        let number = numbers.value(value);
        match &module[name] {
            "" => {}
            name if is_char6(name.as_bytes()) => stream.packed_with(SYMBOL_6, &[number], name.bytes()),
            name if name.is_ascii() => stream.packed_with(SYMBOL_7, &[number], name.bytes()),
            name => stream.packed_with(SYMBOL_8, &[symbol::VALUE, number], name.bytes()),
        }
    }
    stream.leave(open);
}
