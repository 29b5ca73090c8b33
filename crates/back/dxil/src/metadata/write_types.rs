//! The types by which a module names its resources and their layouts, and the annotations of those.

use hlslc_base::IdVec;
use hlslc_bitcode::{Alignment, CastOp, Constant, Global, Linkage, Module, TypeId};
use hlslc_interface::{ComponentType, Extent, PayloadAccess, RegisterClass};
use hlslc_target::Model;
use smallvec::SmallVec;

use super::globals::Variable;
use super::read_types::without_arrays;
use super::tags::{PAYLOADS, annotation, field};
use super::tuple::{Nodes, Operand, Operands};
use crate::description::{
    Component, Description, Field, Kind, Leaf, Library, Parameter, Range, Shape, StructId, Validator,
};

pub struct Types<'a> {
    description: &'a Description,
    structs: IdVec<StructId, TypeId>,
    /// A pointer to each.
    ranges: Vec<TypeId>,
}

impl<'a> Types<'a> {
    pub fn new(module: &mut Module, description: &'a Description) -> Self {
        let (structs, ranges) =
            (IdVec::with_capacity(description.structs.len()), Vec::with_capacity(description.ranges.len()));
        let mut this = Self { description, structs, ranges };
        for it in description.structs.iter() {
            let fields: SmallVec<[_; 16]> = it.fields.iter().map(|field| this.shape(module, &field.shape)).collect();
            this.structs.push(module.named_struct(&it.name, &fields));
        }
        for range in &description.ranges {
            let one = range.layout.map_or_else(|| object(module, range), |layout| this.structs[layout]);
            // The validator looks through only one array for the struct of a constant buffer.
            let all = match (&range.extent, range.ty.kind) {
                (Extent::Array(_), Kind::ConstantBuffer | Kind::TextureBuffer) => {
                    arrays(module, one, range.extent.count().as_slice())
                }
                (extent, _) => arrays(module, one, extent.lengths()),
            };
            this.ranges.push(module.types.pointer(all, 0));
        }
        this
    }

    pub fn of_range(&self, position: usize) -> TypeId {
        self.ranges[position]
    }

    /// With native 16-bit types a matrix is a struct of rows, and otherwise the vectors that lie in the buffer.
    fn shape(&self, module: &mut Module, shape: &Shape) -> TypeId {
        let is_native = self.description.flags.is_native();
        let stored = |component: Component| {
            if is_native || component.bits() > 16 { component.plain() } else { component.plain().as_word() }
        };
        let leaf = match (shape.leaf, shape.leaf.vectors()) {
            (_, Err(id)) => self.structs[id],
            (Leaf::Scalar(component), _) => scalar(stored(component)).0,
            (Leaf::Matrix { component, rows, columns, .. }, _) if is_native => {
                matrix_type(module, component, rows, columns)
            }
            (_, Ok((component, count, length))) => {
                let vector = module.types.vector(scalar(stored(component)).0, length);
                if count > 1 { module.types.array(vector, count) } else { vector }
            }
        };
        arrays(module, leaf, &shape.lengths)
    }

    /// The list of the structs that are not empty, each with its size and its fields.
    pub fn annotations(&self, nodes: &mut Nodes, validator: Validator) -> Operand {
        let mut all = Operands::from_slice(&[nodes.word(annotation::STRUCTS)]);
        for (it, &ty) in self.description.structs.iter().zip(self.structs.iter()).filter(|(it, _)| it.tight_size > 0) {
            let mut operands = Operands::from_slice(&[nodes.word(it.size)]);
            operands.extend(it.fields.iter().map(|field| annotate(nodes, field, validator)));
            all.extend([nodes.undefined(ty), nodes.tuple(&operands)]);
        }
        if all.len() > 1 { nodes.tuple(&all) } else { None }
    }
}

/// They must be the module's first globals, so that the id of each is the position of its range.
pub fn add_variables(module: &mut Module, library: &Library) -> Vec<Variable> {
    let types = Types::new(module, &library.whole);
    let variable = |(symbol, &pointer): (&String, &TypeId)| {
        let (mut ty, _) = module.types.pointee(pointer).expect("it is a pointer");
        if library.whole.profile.model >= Model::V6_6 {
            let (bytes, (_, lengths)) =
                (module.types.pointer(TypeId::I8, 0), without_arrays(module, ty).expect("it is ours"));
            let handle = module.named_struct("dx.types.Handle", &[bytes]);
            ty = arrays(module, handle, &lengths);
        }
        let (name, linkage, alignment) = (module.names.intern(symbol), Linkage::External, Alignment::of_bytes(4));
        let (space, constant, unnamed_address, initializer) = (0, true, false, None);
        let address =
            module.add_global(Global { name, ty, space, linkage, constant, unnamed_address, initializer, alignment });
        let cast = Constant::Cast { op: CastOp::Bitcast, value: address };
        Variable {
            address,
            typed: if module[address].ty == pointer { address } else { module.constant(pointer, cast) },
        }
    };
    library.symbols.iter().zip(&types.ranges).map(variable).collect()
}

/// A struct of rows, whatever order its numbers have in memory.
pub fn matrix_type(module: &mut Module, component: Component, rows: u8, columns: u8) -> TypeId {
    let (scalar, name) = if component == Component::Bool { (TypeId::I1, "bool") } else { scalar(component.plain()) };
    let row = module.types.vector(scalar, columns.into());
    let all = module.types.array(row, rows.into());
    module.named_struct(&format!("{}{name}.{rows}.{columns}", field::MATRIX_TYPE), &[all])
}

fn arrays(module: &mut Module, element: TypeId, lengths: &[u32]) -> TypeId {
    lengths.iter().rev().fold(element, |inner, &length| module.types.array(inner, length))
}

/// Its type in a module, and its name inside that of another.
pub fn scalar(ty: ComponentType) -> (TypeId, &'static str) {
    match ty {
        ComponentType::Uint => (TypeId::I32, "unsigned int"),
        ComponentType::Int => (TypeId::I32, "int"),
        ComponentType::Float => (TypeId::FLOAT, "float"),
        ComponentType::Uint16 => (TypeId::I16, "unsigned short"),
        ComponentType::Int16 => (TypeId::I16, "short"),
        ComponentType::Float16 => (TypeId::HALF, "half"),
        ComponentType::Uint64 => (TypeId::I64, "unsigned long long"),
        ComponentType::Int64 => (TypeId::I64, "long long"),
        ComponentType::Double => (TypeId::DOUBLE, "double"),
    }
}

/// The type of a resource that has no layout. Its one field is a texel, which tells the validator how large that is.
fn object(module: &mut Module, range: &Range) -> TypeId {
    let ty = range.ty;
    let access = match ty.class {
        RegisterClass::View if ty.is_ordered => "RasterizerOrdered",
        RegisterClass::View => "RW",
        _ => "",
    };
    let kind = match ty.kind {
        Kind::TypedBuffer => "Buffer",
        Kind::AccelerationStructure => "RaytracingAccelerationStructure",
        Kind::Sampler if ty.compares => "SamplerComparisonState",
        kind => kind.name(),
    };
    if ty.kind.is_feedback() {
        return module.named_struct(&format!("class.{kind}<{}>", ty.size), &[TypeId::I32]);
    } else if !ty.kind.is_typed() {
        return module.named_struct(&["struct.", access, kind].concat(), &[TypeId::I32]);
    }
    let (scalar, name) = scalar(range.wide.unwrap_or(ty.component).plain());
    if ty.components < 2 {
        return module.named_struct(&["class.", access, kind, "<", name, ">"].concat(), &[scalar]);
    }
    let (texel, count) = (module.types.vector(scalar, ty.components.into()), &"01234"[ty.components.into()..][..1]);
    module.named_struct(&["class.", access, kind, "<vector<", name, ", ", count, "> >"].concat(), &[texel])
}

fn annotate(nodes: &mut Nodes, it: &Field, validator: Validator) -> Operand {
    let mut list = Operands::new();
    if !it.name.is_empty() {
        list.extend([nodes.word(field::NAME), nodes.text(&it.name)]);
    }
    annotate_matrix(nodes, it.shape.leaf, &mut list);
    list.extend([nodes.word(field::OFFSET), nodes.word(it.offset)]);
    if let Ok((component, ..)) = it.shape.leaf.vectors() {
        list.extend([nodes.word(field::COMPONENT), nodes.word(component.number())]);
    }
    if it.is_used && validator >= Validator::SPLIT_REFLECTION {
        list.extend([nodes.word(field::IS_USED), nodes.bit(true)]);
    }
    if !it.bit_fields.is_empty() && validator >= Validator::ALIGNED_PARTS {
        let mut all = Operands::new();
        for bits in &it.bit_fields {
            let words =
                [field::OFFSET, bits.offset, field::COMPONENT, bits.component.number(), field::WIDTH, bits.width];
            let mut operands = Operands::from_slice(&[nodes.word(field::NAME), nodes.text(&bits.name)]);
            operands.extend(words.map(|word| nodes.word(word)));
            all.push(nodes.tuple(&operands));
        }
        list.extend([nodes.word(field::BIT_FIELDS), nodes.tuple(&all)]);
    }
    if let Leaf::Vector(_, length) = it.shape.leaf
        && it.shape.lengths.is_empty()
        && validator >= Validator::ENTRY_NAMES
    {
        list.extend([nodes.word(field::VECTOR_LENGTH), nodes.word(length.into())]);
    }
    nodes.tuple(&list)
}

fn annotate_matrix(nodes: &mut Nodes, leaf: Leaf, list: &mut Operands) {
    if let Leaf::Matrix { rows, columns, is_row_major, .. } = leaf {
        let majority = if is_row_major { field::ROW_MAJOR } else { field::COLUMN_MAJOR };
        list.extend([nodes.word(field::MATRIX), nodes.words(&[rows.into(), columns.into(), majority])]);
    }
}

/// The result comes first.
pub fn annotate_function(nodes: &mut Nodes, parameters: &[Parameter]) -> Operand {
    let annotate = |it: &Parameter| {
        let mut list = Operands::new();
        if let Some(leaf) = it.leaf
            && let Ok((component, ..)) = leaf.vectors()
        {
            annotate_matrix(nodes, leaf, &mut list);
            list.extend([nodes.word(field::COMPONENT), nodes.word(component.number())]);
        }
        let direction = if it.passes_out { 1 + u32::from(it.passes_in) } else { 0 };
        let operands = [nodes.word(direction), nodes.tuple(&list), nodes.tuple(&[])];
        nodes.tuple(&operands)
    };
    let all: Operands = parameters.iter().map(annotate).collect();
    nodes.tuple(&all)
}

/// Each list starts with the tag 0: that of the structs, and that of a field's access.
pub fn annotate_payloads(module: Module, payloads: &[(TypeId, Vec<PayloadAccess>)]) -> Module {
    let mut nodes = Nodes::new(module);
    let mut all = Operands::from_slice(&[nodes.word(0)]);
    for (ty, fields) in payloads {
        let fields: Operands = fields.iter().map(|access| nodes.words(&[0, access.0.into()])).collect();
        all.extend([nodes.undefined(*ty), nodes.tuple(&fields)]);
    }
    let all = nodes.tuple(&all);
    nodes.name(PAYLOADS, all);
    nodes.module
}
