//! Reads the declarations of a module, whichever compiler wrote it. It checks only what it needs.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Dim, ExecutionMode, ExecutionModel, Op, SourceLanguage, StorageClass};

use crate::code::LENGTH_SHIFT;
use crate::writer::{HEADER_WORDS, Id};

#[derive(Default)]
pub struct Decoded {
    /// The stage and the name of the first entry point.
    pub entry_point: Option<(ExecutionModel, String)>,
    /// The shader model of the HLSL, times 100.
    pub source_model: Option<u32>,
    pub threads: Option<[u32; 3]>,
    pub types: FxHashMap<Id, Type>,
    pub variables: Vec<Variable>,
    /// The specialization constants that are scalars.
    pub constants: Vec<Constant>,
    /// Of an id, or of a member of a struct.
    marks: FxHashMap<(Id, Option<u32>), Marks>,
    no_marks: Marks,
    /// The low word of each scalar constant.
    numbers: FxHashMap<Id, u32>,
    /// The variables that are arrays.
    arrays: FxHashSet<Id>,
    /// The members that the code touches through each pointer. `None` is all of them.
    touched: FxHashMap<Id, FxHashSet<Option<u32>>>,
}

/// An array with no length has no end.
#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int { bits: u32, is_signed: bool },
    Float { bits: u32 },
    Vector { element: Id, width: u32 },
    Matrix { vector: Id, count: u32 },
    Array { element: Id, length: Option<u32> },
    Struct(Vec<Id>),
    Image { dim: Dim, is_array: bool, is_multisampled: bool, is_storage: bool },
    Sampler,
    AccelerationStructure,
    SampledImage(Id),
    Pointer(Id),
}

pub struct Variable {
    pub id: Id,
    pub class: StorageClass,
    /// What it holds.
    pub ty: Id,
}

pub struct Constant {
    pub id: Id,
    pub ty: Id,
    pub bytes: Vec<u8>,
}

/// A name and decorations.
#[derive(Default)]
pub struct Marks {
    pub name: String,
    /// From `UserSemantic`.
    pub semantic: Option<String>,
    /// Each with its first operand, or 0.
    decorations: FxHashMap<Decoration, u32>,
}

impl Marks {
    pub fn get(&self, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&decoration).copied()
    }
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Decoded {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes())
    }

    /// `None` if the module is cut short.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (words, []) = bytes.as_chunks() else { return None };
        let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (mut decoded, mut rest, mut last) = (Self::default(), words.get(HEADER_WORDS..)?, None);
        while let Some(&first) = rest.first() {
            let operands = rest.split_off(..(first >> LENGTH_SHIFT) as usize)?.get(1..)?;
            last = Op::from_u32(first % (1 << LENGTH_SHIFT));
            last.into_iter().for_each(|op| decoded.note(op, operands));
        }
        if last == Some(Op::FunctionEnd) { Some(decoded) } else { None }
    }

    pub fn marks(&self, id: Id, member: Option<u32>) -> &Marks {
        self.marks.get(&(id, member)).unwrap_or(&self.no_marks)
    }

    /// Whether the code touches a variable.
    pub fn is_used(&self, variable: Id) -> bool {
        self.touched.contains_key(&variable)
    }

    /// Whether the code may touch a member of a block, or of an array of blocks.
    pub fn is_member_used(&self, variable: Id, member: u32) -> bool {
        self.touched.get(&variable).is_some_and(|members| members.contains(&Some(member)) || members.contains(&None))
    }

    fn mark(&mut self, id: Id, member: Option<u32>) -> &mut Marks {
        self.marks.entry((id, member)).or_default()
    }

    fn decorate(&mut self, id: Id, member: Option<u32>, decoration: u32, operands: &[u32]) {
        match Decoration::from_u32(decoration) {
            Some(Decoration::UserSemantic) => self.mark(id, member).semantic = Some(text(operands)),
            Some(known) => _ = self.mark(id, member).decorations.insert(known, operands.first().copied().unwrap_or(0)),
            None => {}
        }
    }

    fn note(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::EntryPoint, [model, _, name @ ..]) if self.entry_point.is_none() => {
                self.entry_point = ExecutionModel::from_u32(*model).map(|model| (model, text(name)));
            }
            (Op::ExecutionMode, &[_, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                self.threads.get_or_insert([x, y, z]);
            }
            (Op::Source, &[language, model, ..]) if language == SourceLanguage::HLSL as u32 => {
                self.source_model = Some(model)
            }
            (Op::Name, [id, name @ ..]) => self.mark(*id, None).name = text(name),
            (Op::MemberName, [id, member, name @ ..]) => self.mark(*id, Some(*member)).name = text(name),
            (Op::Decorate | Op::DecorateString, [id, decoration, rest @ ..]) => {
                self.decorate(*id, None, *decoration, rest)
            }
            (Op::MemberDecorate, [id, member, decoration, rest @ ..]) => {
                self.decorate(*id, Some(*member), *decoration, rest)
            }
            (Op::Constant, &[_, id, number, ..]) => _ = self.numbers.insert(id, number),
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[ty, id, ref words @ ..]) => {
                let words = if words.is_empty() { &[u32::from(op == Op::SpecConstantTrue)] } else { words };
                self.numbers.insert(id, words[0]);
                self.constants.push(Constant { id, ty, bytes: words.iter().flat_map(|it| it.to_le_bytes()).collect() });
            }
            (Op::Variable, &[pointer, id, class, ..]) => {
                if let (Some(&Type::Pointer(ty)), Some(class)) =
                    (self.types.get(&pointer), StorageClass::from_u32(class))
                {
                    if matches!(self.types.get(&ty), Some(Type::Array { .. })) {
                        self.arrays.insert(id);
                    }
                    self.variables.push(Variable { id, class, ty });
                }
            }
            (Op::AccessChain | Op::InBoundsAccessChain, [_, _, base, indexes @ ..]) => {
                let depth = usize::from(self.arrays.contains(base));
                let member = indexes.get(depth).and_then(|index| self.numbers.get(index)).copied();
                self.touched.entry(*base).or_default().insert(member);
            }
            (Op::Load | Op::ArrayLength | Op::ImageTexelPointer, &[_, _, pointer, ..])
            | (Op::Store, &[pointer, ..]) => {
                self.touched.entry(pointer).or_default().insert(None);
            }
            (_, [id, operands @ ..]) => self.types.extend(self.ty(op, operands).map(|ty| (*id, ty))),
            _ => {}
        }
    }

    fn ty(&self, op: Op, operands: &[u32]) -> Option<Type> {
        const WITHOUT_SAMPLER: u32 = 2;
        Some(match (op, operands) {
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[bits, sign]) => Type::Int { bits, is_signed: sign != 0 },
            (Op::TypeFloat, &[bits, ..]) => Type::Float { bits },
            (Op::TypeVector, &[element, width]) => Type::Vector { element, width },
            (Op::TypeMatrix, &[vector, count]) => Type::Matrix { vector, count },
            (Op::TypeArray, &[element, length]) => Type::Array { element, length: self.numbers.get(&length).copied() },
            (Op::TypeRuntimeArray, &[element]) => Type::Array { element, length: None },
            (Op::TypeStruct, members) => Type::Struct(members.into()),
            (Op::TypeImage, &[_, dim, _, arrayed, multisampled, sampled, ..]) => Type::Image {
                dim: Dim::from_u32(dim)?,
                is_array: arrayed != 0,
                is_multisampled: multisampled != 0,
                is_storage: sampled == WITHOUT_SAMPLER,
            },
            (Op::TypeAccelerationStructureKHR, _) => Type::AccelerationStructure,
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[image]) => Type::SampledImage(image),
            (Op::TypePointer, &[_, pointee]) => Type::Pointer(pointee),
            _ => return None,
        })
    }
}
