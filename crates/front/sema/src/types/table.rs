//! The table of types. They are interned, so equal ids mean equal types.

use hlslc_base::{IdVec, Interner, Symbol};
use rustc_hash::FxHashMap;

use super::id::FIRST_INTERNED;
use super::{ArrayRole, Field, Majority, Numeric, ObjectKind, Packed, ScalarType, Shape, Struct, StructId, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Numeric(Numeric),
    Array(Array),
    /// A struct or a class.
    Struct(StructId),
    /// One component, which stands for an instance of any class that implements it.
    Interface(StructId),
    Object(Object),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: TypeId,
    /// [`Array::UNBOUNDED`] for `Texture2D all[]`, which has as many components as one element.
    pub length: u32,
    pub role: ArrayRole,
}

impl Array {
    pub const UNBOUNDED: u32 = 0;
}

/// A type that is one opaque component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    /// The template argument, `float4` for a texture without one. [`TypeId::VOID`] where there can be none.
    pub element: TypeId,
    /// The layout of `element`, if it is a matrix.
    pub majority: Majority,
    pub normalization: Normalization,
    /// The sample count of a multisampled texture, the flags of a ray query or the kind of feedback. Zero if not given.
    pub number: u16,
}

impl Object {
    pub const fn plain(kind: ObjectKind) -> Self {
        Self { kind, element: TypeId::VOID, majority: Majority::Column, normalization: Normalization::None, number: 0 }
    }
}

/// `unorm` and `snorm` on a texture's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalization {
    None,
    Unsigned,
    Signed,
}

bitflags::bitflags! {
    /// What a type holds, at any depth.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Contents: u8 {
        const NUMBERS = 1;
        /// Objects or interfaces.
        const OBJECTS = 2;
        const STREAMS = 4;
        const INTERFACES = 8;
        /// Scalars of 64 bits.
        const WIDE = 16;
        const MATRICES = 32;
        /// Scalars of 32 bits.
        const WORDS = 64;
        /// Scalars of 16 bits.
        const NARROW = 128;
    }
}

/// The one rule for conversions. Component `i` of the result is component [`Reshape::source`]`(i)` of the operand,
/// converted to the scalar type of the result's component `i`. Objects are copied as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reshape {
    /// All of the operand's components, or its first ones.
    Prefix,
    /// The operand's only component, everywhere.
    Splat,
    /// The upper left of a matrix.
    Submatrix { from_columns: u8, to_columns: u8 },
}

impl Reshape {
    #[inline]
    pub fn source(self, component: u32) -> u32 {
        match self {
            Self::Prefix => component,
            Self::Splat => 0,
            Self::Submatrix { from_columns, to_columns } => {
                component / u32::from(to_columns) * u32::from(from_columns) + component % u32::from(to_columns)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Interned {
    kind: TypeKind,
    components: u32,
    contents: Contents,
    depth: u16,
}

/// What converts unasked to a type that is merely alike. Each level refuses what those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    #[default]
    None,
    Objects,
    Structs,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    interned: Vec<Interned>,
    ids: FxHashMap<TypeKind, TypeId>,
    pub structs: IdVec<StructId, Struct>,
    /// The name of each enum, by its number.
    pub(crate) enums: Vec<Option<Symbol>>,
    /// The numbers of those that name no type and have no negative value.
    pub(crate) unsigned_enums: Vec<usize>,
    pub(crate) strictness: Strictness,
    /// See `Language::has_dxil_buffers`.
    pub(crate) has_dxil_buffers: bool,
    /// That of the options, on which DXIL's packing depends.
    pub(crate) default_majority: Option<Majority>,
}

impl Types {
    #[inline]
    fn interned(&self, ty: TypeId) -> Option<Interned> {
        self.interned.get(ty.index().wrapping_sub(FIRST_INTERNED)).copied().or_else(|| {
            let kind = TypeKind::Object(Object { number: ty.query_flags()?, ..Object::plain(ObjectKind::RayQuery) });
            Some(Interned { kind, components: 1, contents: Contents::OBJECTS, depth: 1 })
        })
    }

    #[inline]
    pub fn kind(&self, ty: TypeId) -> TypeKind {
        match ty.numeric() {
            Some(numeric) => TypeKind::Numeric(numeric),
            None => self.interned(ty).map_or(TypeKind::Void, |interned| interned.kind),
        }
    }

    /// The number of scalars and objects in a value.
    #[inline]
    pub fn components(&self, ty: TypeId) -> u32 {
        match ty.numeric() {
            Some(numeric) => numeric.shape.components(),
            None => self.interned(ty).map_or(0, |interned| interned.components),
        }
    }

    pub fn contents(&self, ty: TypeId) -> Contents {
        match ty.numeric() {
            Some(Numeric { scalar, shape }) => {
                let mut contents = Contents::NUMBERS
                    | match scalar.size() {
                        2 => Contents::NARROW,
                        4 => Contents::WORDS,
                        _ => Contents::WIDE,
                    };
                contents.set(Contents::MATRICES, shape.is_matrix());
                contents
            }
            None => self.interned(ty).map_or(Contents::empty(), |interned| interned.contents),
        }
    }

    pub fn has_numbers(&self, ty: TypeId) -> bool {
        self.contents(ty).contains(Contents::NUMBERS)
    }

    pub fn has_objects(&self, ty: TypeId) -> bool {
        self.contents(ty).contains(Contents::OBJECTS)
    }

    pub fn has_queries(&self, ty: TypeId) -> bool {
        let leaf = self.innermost(ty).0;
        self.has_objects(ty)
            && (leaf.query_flags().is_some() || self.fields(leaf).iter().any(|field| self.has_queries(field.ty)))
    }

    /// How many arrays, structs and bases nest in it.
    pub fn depth(&self, ty: TypeId) -> usize {
        self.interned(ty).map_or(0, |interned| interned.depth.into())
    }

    pub fn object(&self, ty: TypeId) -> Option<Object> {
        if let TypeKind::Object(object) = self.kind(ty) { Some(object) } else { None }
    }

    pub fn array(&self, ty: TypeId) -> Option<Array> {
        if let TypeKind::Array(array) = self.kind(ty) { Some(array) } else { None }
    }

    /// Whether it is an array of no length. A parameter of such a type stands for its argument, whatever that one's is.
    pub fn is_unbounded(&self, ty: TypeId) -> bool {
        self.array(ty).is_some_and(|array| array.length == Array::UNBOUNDED)
    }

    pub fn is_patch(&self, ty: TypeId) -> bool {
        self.array(ty).is_some_and(|array| array.role != ArrayRole::Plain)
    }

    /// Whether it is a struct with no object in it.
    pub fn is_plain_struct(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Struct(_)) && !self.has_objects(ty)
    }

    pub fn is_empty_struct(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Struct(_)) && self.components(ty) == 0
    }

    /// The fields of a struct. Other types have none.
    pub fn fields(&self, ty: TypeId) -> &[Field] {
        if let TypeKind::Struct(id) = self.kind(ty) { &self.structs[id].fields } else { &[] }
    }

    /// Whether a method may change a value of this type, as it can though the value be `const`.
    pub fn has_writing_method(&self, ty: TypeId) -> bool {
        matches!(self.kind(self.innermost(ty).0), TypeKind::Struct(id) if self.structs[id].has_writing_method)
    }

    /// The type under all array dimensions, and how many of it there are: zero if unbounded.
    pub fn innermost(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut count = 1u32;
        while let Some(array) = self.array(ty) {
            (ty, count) = (array.element, count.saturating_mul(array.length));
        }
        (ty, count)
    }

    /// The type of one component: a scalar, an object or an interface. It is `void` if there is no such component.
    pub fn component_type(&self, mut ty: TypeId, mut component: u32) -> TypeId {
        if component >= self.components(ty) {
            return TypeId::VOID;
        }
        loop {
            match self.kind(ty) {
                TypeKind::Numeric(numeric) => return TypeId::scalar(numeric.scalar),
                TypeKind::Array(array) => {
                    ty = array.element;
                    component %= self.components(ty);
                }
                TypeKind::Struct(id) => {
                    let field = self.structs[id].field_at(component);
                    (ty, component) = (field.ty, component - field.first_component);
                }
                TypeKind::Void | TypeKind::Interface(_) | TypeKind::Object(_) => return ty,
            }
        }
    }

    /// The scalar type of one component, unless it is an object.
    #[inline]
    pub fn component_scalar(&self, ty: TypeId, component: u32) -> Option<ScalarType> {
        Some(ty.numeric().or_else(|| self.component_type(ty, component).numeric())?.scalar)
    }

    /// Calls `visit` with the type of each component in turn: a scalar, an object or an interface.
    pub fn for_each_component(&self, ty: TypeId, visit: &mut impl FnMut(TypeId)) {
        match self.kind(ty) {
            TypeKind::Numeric(Numeric { scalar, shape }) => {
                (0..shape.components()).for_each(|_| visit(TypeId::scalar(scalar)));
            }
            _ if self.components(ty) == 0 => {}
            TypeKind::Array(array) => {
                (0..array.length.max(1)).for_each(|_| self.for_each_component(array.element, visit));
            }
            TypeKind::Struct(_) => self.fields(ty).iter().for_each(|field| self.for_each_component(field.ty, visit)),
            TypeKind::Void | TypeKind::Interface(_) | TypeKind::Object(_) => visit(ty),
        }
    }

    /// How a conversion that the checker allowed picks its components.
    #[inline]
    pub fn reshape(&self, from: TypeId, to: TypeId) -> Reshape {
        let shapes = from.numeric().zip(to.numeric()).map(|(from, to)| (from.shape, to.shape));
        match shapes {
            _ if self.components(from) == 1 && self.components(to) > 1 => Reshape::Splat,
            Some((Shape::Matrix { columns: from_columns, .. }, Shape::Matrix { columns: to_columns, .. }))
                if from_columns > to_columns =>
            {
                Reshape::Submatrix { from_columns, to_columns }
            }
            _ => Reshape::Prefix,
        }
    }

    /// A struct's name, after those of the structs around it.
    pub fn qualified_name(&self, id: StructId, names: &Interner) -> String {
        let name = self.structs[id].ty.spelling(self, names);
        match self.structs[id].outer {
            Some(outer) => format!("{}::{name}", self.qualified_name(outer, names)),
            None => name,
        }
    }

    /// The id of a type. The size of an array or struct saturates: the checker holds it to the limits.
    pub(crate) fn intern(&mut self, kind: TypeKind) -> TypeId {
        if let Some(&known) = self.ids.get(&kind) {
            return known;
        } else if let TypeKind::Object(Object { kind: ObjectKind::RayQuery, number, .. }) = kind {
            return TypeId::of_query(number);
        }
        debug_assert!(!matches!(kind, TypeKind::Void | TypeKind::Numeric(_)));
        let id = TypeId::new(FIRST_INTERNED + self.interned.len());
        self.interned.push(self.measure(kind));
        self.ids.insert(kind, id);
        id
    }

    pub(crate) fn plain_object(&mut self, kind: ObjectKind) -> TypeId {
        self.intern(TypeKind::Object(Object::plain(kind)))
    }

    /// Gives a struct all its fields, placed.
    pub(crate) fn complete(&mut self, id: StructId, fields: Vec<Field>, size: Packed) {
        let declared = &mut self.structs[id];
        (declared.fields, declared.size, declared.is_complete) = (fields, size, true);
        // The signatures of its methods may have made arrays of it.
        let ty = declared.ty;
        self.measure_from(ty);
    }

    /// Measures a struct whose fields have changed, and all younger types.
    pub(crate) fn measure_from(&mut self, ty: TypeId) {
        for index in ty.index() - FIRST_INTERNED..self.interned.len() {
            self.interned[index] = self.measure(self.interned[index].kind);
        }
    }

    /// How many types are younger than one that is no number.
    pub(crate) fn count_after(&self, ty: TypeId) -> usize {
        FIRST_INTERNED + self.interned.len() - ty.index()
    }

    /// Puts their underlying types in the place of enums. Equal types may then have two ids.
    pub(crate) fn erase_enums(&mut self) {
        for interned in &mut self.interned {
            if let TypeKind::Array(Array { element, .. }) | TypeKind::Object(Object { element, .. }) =
                &mut interned.kind
            {
                *element = element.without_enum();
            }
        }
        self.structs.iter_mut().flat_map(|it| &mut it.fields).for_each(|field| field.ty = field.ty.without_enum());
    }

    pub(crate) fn has_bit_fields(&self, ty: TypeId) -> bool {
        matches!(self.kind(self.innermost(ty).0), TypeKind::Struct(id) if self.structs[id].has_bit_fields)
    }

    /// False for a struct between its braces, or before them.
    pub(crate) fn is_complete(&self, ty: TypeId) -> bool {
        !matches!(self.kind(ty), TypeKind::Struct(id) if !self.structs[id].is_complete)
    }

    fn measure(&self, kind: TypeKind) -> Interned {
        let (components, contents, depth) = match kind {
            TypeKind::Void | TypeKind::Numeric(_) => unreachable!("these have computed ids"),
            TypeKind::Array(Array { element, length, .. }) => {
                let components = self.components(element).saturating_mul(length.max(1));
                (components, self.contents(element), self.depth(element) + 1)
            }
            TypeKind::Struct(id) => {
                let types = self.structs[id].fields.iter().map(|field| field.ty);
                let base_depth = self.structs[id].base.map_or(0, |base| self.depth(self.structs[base].ty));
                types.fold((0u32, Contents::empty(), base_depth + 1), |(components, contents, depth), ty| {
                    let components = components.saturating_add(self.components(ty));
                    (components, contents | self.contents(ty), depth.max(self.depth(ty) + 1))
                })
            }
            TypeKind::Interface(_) => (1, Contents::OBJECTS | Contents::INTERFACES, 0),
            TypeKind::Object(Object { kind: ObjectKind::Stream(_), element, .. }) => {
                (1, Contents::OBJECTS | Contents::STREAMS, self.depth(element) + 1)
            }
            TypeKind::Object(object) => (1, Contents::OBJECTS, self.depth(object.element) + 1),
        };
        Interned { kind, components, contents, depth: depth as u16 }
    }
}

impl TypeId {
    pub fn spelling(self, types: &Types, names: &Interner) -> String {
        let (mut ty, mut dimensions) = (self, String::new());
        while let Some(Array { element, length, role: ArrayRole::Plain }) = types.array(ty) {
            dimensions += &if length == Array::UNBOUNDED { "[]".to_owned() } else { format!("[{length}]") };
            ty = element;
        }
        let name = match types.kind(ty) {
            TypeKind::Void if ty == TypeId::ERROR => "<error>".to_owned(),
            TypeKind::Void => "void".to_owned(),
            _ if let Some(number) = ty.enum_number() => {
                types.enums[number].map_or("<unnamed>", |it| &names[it]).to_owned()
            }
            TypeKind::Numeric(numeric) => numeric.to_string(),
            TypeKind::Array(Array { element, length, role }) => {
                format!("{role:?}<{}, {length}>", element.spelling(types, names))
            }
            TypeKind::Struct(id) | TypeKind::Interface(id) => {
                types.structs[id].name.map_or("<unnamed>", |name| &names[name]).to_owned() + &types.structs[id].suffix
            }
            TypeKind::Object(Object { kind, number, .. }) if kind.takes_number() => {
                format!("{}<{number}>", kind.spelling())
            }
            TypeKind::Object(Object { kind, element: TypeId::VOID, .. }) => kind.spelling(),
            TypeKind::Object(object) => {
                format!("{}<{}>", object.kind.spelling(), object.element.spelling(types, names))
            }
        };
        name + &dimensions
    }
}
