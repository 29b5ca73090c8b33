//! The words that mean something before any declaration: keywords, modifiers and the names of built-in types. They
//! are the first symbols of every compilation, so telling one is indexing a table.

use hlslc_base::intern::Seed;
use hlslc_base::{Interner, Symbol};
use hlslc_target::Language;

use crate::ast::object::{OBJECTS, Template};
use crate::ast::{ArrayRole, Dialect, EffectObject, Modifiers, ObjectKind, ObjectType, ScalarType, Shape};

spelled_enum! {
    pub enum Keyword {
        Asm = "asm",
        Break = "break",
        Case = "case",
        Cbuffer = "cbuffer",
        Class = "class",
        Compile = "compile",
        CompileShader = "CompileShader",
        Continue = "continue",
        Default = "default",
        Discard = "discard",
        Do = "do",
        Else = "else",
        False = "false",
        For = "for",
        Fxgroup = "fxgroup",
        If = "if",
        Interface = "interface",
        Matrix = "matrix",
        Namespace = "namespace",
        Null = "NULL",
        PackOffset = "packoffset",
        Pass = "pass",
        Register = "register",
        Return = "return",
        SamplerState = "sampler_state",
        StateBlockState = "stateblock_state",
        Struct = "struct",
        Switch = "switch",
        Tbuffer = "tbuffer",
        Technique = "technique",
        Technique10 = "technique10",
        Technique11 = "technique11",
        True = "true",
        Typedef = "typedef",
        Unsigned = "unsigned",
        Vector = "vector",
        Void = "void",
        While = "while",
    }
}

spelled_enum! {
    /// The keywords that only DXC has.
    pub enum Cxx {
        Decltype = "__decltype",
        Enum = "enum",
        Operator = "operator",
        SizeOf = "sizeof",
        StaticAssert = "_Static_assert",
        Template = "template",
        Typename = "typename",
        Using = "using",
    }
}

spelled_enum! { /// Names that only the preprocessor looks for, and those that the checker itself declares.
    pub enum Special {
        Defined = "defined",
        File = "__FILE__",
        Line = "__LINE__",
        D3dx = "D3DX",
        Direct3d = "DIRECT3D",
        D3dxVersion = "D3DX_VERSION",
        HlslVersion = "HLSL_VERSION",
        This = "this",
        Globals = "$Globals",
        Parameters = "$Params",
        Temporary = "$Temporary",
    }
}

impl Special {
    pub const fn symbol(self) -> Symbol {
        Symbol::new(self as usize)
    }
}

/// What an identifier means to the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Name,
    Keyword(Keyword),
    Cxx(Cxx),
    /// A word of C++ that fxc refuses everywhere.
    Reserved,
    Modifier(Modifiers),
    /// A modifier that is also free as a name.
    SoftModifier(Modifiers),
    Type(BuiltinType),
    /// A built-in type whose name a declaration may take.
    SoftType(BuiltinType),
    /// A declared struct, class or interface.
    Record,
    /// A declared typedef, with its shape if it is made of `int`s and so may follow `unsigned`.
    Typedef(Option<Shape>),
    /// A template of structs, of aliases or of variables.
    Template,
    FunctionTemplate,
}

impl Word {
    /// Whether a declaration may take this word as its name.
    pub fn is_free(self) -> bool {
        !matches!(self, Self::Keyword(_) | Self::Cxx(_) | Self::Reserved | Self::Modifier(_) | Self::Type(_))
    }

    /// Whether it is the name of an object that only effects use.
    pub fn is_of_effects(self) -> bool {
        let Self::SoftType(BuiltinType::Object(object)) = self else { return false };
        matches!(object.kind, ObjectKind::Effect(_) | ObjectKind::UntypedTexture)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Type(_) | Self::SoftType(_) | Self::Record | Self::Typedef(_) | Self::Template)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinType {
    Numeric(ScalarType, Shape),
    Object(ObjectType),
    Patch(ArrayRole),
    /// `vector` and `matrix`, where they are no keywords.
    Vector,
    Matrix,
}

const fn soft_object(kind: ObjectKind) -> Word {
    Word::SoftType(BuiltinType::Object(ObjectType { kind, template: Template::Bare, dialect: Dialect::All }))
}

pub const VECTOR: BuiltinType = BuiltinType::Numeric(ScalarType::Float, Shape::Vector(4));
pub const MATRIX: BuiltinType = BuiltinType::Numeric(ScalarType::Float, Shape::Matrix { rows: 4, columns: 4 });

const OTHERS: &[(&str, Word)] = &[
    ("column_major", Word::Modifier(Modifiers::COLUMN_MAJOR)),
    ("const", Word::Modifier(Modifiers::CONST)),
    ("extern", Word::Modifier(Modifiers::EXTERN)),
    ("groupshared", Word::Modifier(Modifiers::GROUPSHARED)),
    ("in", Word::Modifier(Modifiers::IN)),
    ("inline", Word::Modifier(Modifiers::INLINE)),
    ("inout", Word::Modifier(Modifiers::INOUT)),
    ("line", Word::Modifier(Modifiers::LINE)),
    ("lineadj", Word::Modifier(Modifiers::LINE_ADJACENCY)),
    ("nointerpolation", Word::Modifier(Modifiers::NO_INTERPOLATION)),
    ("out", Word::Modifier(Modifiers::OUT)),
    ("point", Word::Modifier(Modifiers::POINT)),
    ("row_major", Word::Modifier(Modifiers::ROW_MAJOR)),
    ("shared", Word::Modifier(Modifiers::SHARED)),
    ("snorm", Word::Modifier(Modifiers::SNORM)),
    ("static", Word::Modifier(Modifiers::STATIC)),
    ("triangle", Word::Modifier(Modifiers::TRIANGLE)),
    ("triangleadj", Word::Modifier(Modifiers::TRIANGLE_ADJACENCY)),
    ("uniform", Word::Modifier(Modifiers::UNIFORM)),
    ("unorm", Word::Modifier(Modifiers::UNORM)),
    ("volatile", Word::Modifier(Modifiers::VOLATILE)),
    ("centroid", Word::SoftModifier(Modifiers::CENTROID)),
    ("export", Word::SoftModifier(Modifiers::EXPORT)),
    ("globallycoherent", Word::SoftModifier(Modifiers::GLOBALLY_COHERENT)),
    ("linear", Word::SoftModifier(Modifiers::LINEAR)),
    ("noperspective", Word::SoftModifier(Modifiers::NO_PERSPECTIVE)),
    ("precise", Word::SoftModifier(Modifiers::PRECISE)),
    ("sample", Word::SoftModifier(Modifiers::SAMPLE)),
    ("single", Word::SoftModifier(Modifiers::SINGLE)),
    ("decl", Word::Name),
    ("Decl", Word::Name),
    ("DECL", Word::Name),
    ("Pass", Word::Name),
    ("PASS", Word::Name),
    ("InputPatch", Word::Type(BuiltinType::Patch(ArrayRole::InputPatch))),
    ("OutputPatch", Word::Type(BuiltinType::Patch(ArrayRole::OutputPatch))),
];

/// The words above that fxc takes for keywords, in each letter case that is there, though they are clear as names.
pub const KEYWORDS_OF_FXC: [&str; 5] = ["centroid", "decl", "linear", "noperspective", "pass"];

impl Modifiers {
    /// The keyword of the first of these.
    pub fn spelling(self) -> &'static str {
        let first = self.iter().next().unwrap_or_default();
        let is_it = |word: Word| word == Word::Modifier(first) || word == Word::SoftModifier(first);
        OTHERS.iter().chain(CXX_CHANGES).find(|(_, word)| is_it(*word)).map_or("", |(spelling, _)| spelling)
    }
}

#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "auto", "catch", "const_cast", "delete", "dynamic_cast", "enum", "explicit", "friend", "goto",
    "mutable", "new", "operator", "private", "protected", "public", "reinterpret_cast", "signed", "sizeof",
    "static_cast", "template", "throw", "try", "typename", "union", "using", "virtual",
];

/// The words that Direct3D 8 knew in any letter case.
const CASELESS: &[(&str, Word)] = &[
    ("technique", Word::Keyword(Keyword::Technique)),
    ("asm", Word::Keyword(Keyword::Asm)),
    ("dword", Word::SoftType(BuiltinType::Numeric(ScalarType::Uint, Shape::Scalar))),
    ("float", Word::SoftType(BuiltinType::Numeric(ScalarType::Float, Shape::Scalar))),
    ("vector", Word::SoftType(VECTOR)),
    ("matrix", Word::SoftType(MATRIX)),
    ("string", soft_object(ObjectKind::String)),
    ("texture", soft_object(ObjectKind::UntypedTexture)),
    ("pixelshader", soft_object(ObjectKind::Effect(EffectObject::PixelShader))),
    ("vertexshader", soft_object(ObjectKind::Effect(EffectObject::VertexShader))),
];

/// What DXC makes of a word that fxc knows. Its built-in types are mostly declarations, which others may hide.
pub fn in_cxx(word: Word) -> Word {
    use Keyword::{Compile, CompileShader, Fxgroup, Matrix, Null, Pass, StateBlockState, Vector};
    use ScalarType::{Bool, Double, Float, Int};
    match word {
        Word::Keyword(Compile | CompileShader | Fxgroup | Null | Pass | StateBlockState) => Word::Name,
        Word::Keyword(Vector) => Word::SoftType(BuiltinType::Vector),
        Word::Keyword(Matrix) => Word::SoftType(BuiltinType::Matrix),
        Word::Type(BuiltinType::Numeric(Bool | Int | Float | Double, _)) => word,
        Word::Type(BuiltinType::Object(ObjectType { dialect: Dialect::Legacy, .. })) => Word::Name,
        Word::Type(builtin) => Word::SoftType(builtin),
        Word::SoftModifier(Modifiers::SINGLE) => Word::Name,
        _ => word,
    }
}

/// The other words whose meaning DXC changes.
pub const CXX_CHANGES: &[(&str, Word)] = &[
    ("texture1D", Word::Name),
    ("texture2D", Word::Name),
    ("texture3D", Word::Name),
    ("textureCUBE", Word::Name),
    ("String", Word::Name),
    ("Texture", soft_object(ObjectKind::UntypedTexture)),
    ("Technique", Word::Keyword(Keyword::Technique)),
    ("center", Word::SoftModifier(Modifiers::empty())),
    ("__inline", Word::Modifier(Modifiers::INLINE)),
    ("reordercoherent", Word::SoftModifier(Modifiers::empty())),
    ("indices", Word::SoftModifier(Modifiers::INDICES)),
    ("payload", Word::SoftModifier(Modifiers::PAYLOAD)),
    ("primitives", Word::SoftModifier(Modifiers::PRIMITIVES)),
    ("vertices", Word::SoftModifier(Modifiers::VERTICES)),
    ("RayQuery", Word::Template),
    ("FeedbackTexture2D", Word::Template),
    ("FeedbackTexture2DArray", Word::Template),
    ("GroupNodeOutputRecords", Word::Template),
    ("ThreadNodeOutputRecords", Word::Template),
    ("MEMORY_TYPE_FLAG", Word::SoftType(BuiltinType::Numeric(ScalarType::Uint, Shape::Scalar))),
    ("BARRIER_SEMANTIC_FLAG", Word::SoftType(BuiltinType::Numeric(ScalarType::Uint, Shape::Scalar))),
    ("char", Word::Reserved),
    ("long", Word::Reserved),
    ("short", Word::Reserved),
];

/// The templates in DXC's namespace `vk` that may stand among the arguments of others.
pub const VULKAN_TEMPLATES: [&str; 5] =
    ["BufferPointer", "Literal", "SpirvOpaqueType", "SpirvType", "integral_constant"];

/// The meaning of a symbol before any declaration.
#[inline]
pub fn first_meaning(symbol: Symbol, names: &Interner) -> Word {
    WORDS.get(symbol.index()).copied().unwrap_or_else(|| {
        let name = names.bytes(symbol);
        CASELESS
            .iter()
            .find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name))
            .map_or(Word::Name, |(_, word)| *word)
    })
}

/// The scalar, vector or matrix that a name such as `uint64_t2` means, in a language with 64-bit integers. Sources for
/// fxc may use such names as they like, so these are not seeded.
pub fn sized_type(name: &[u8], language: &Language) -> Option<BuiltinType> {
    let (has_16_bits, has_aliases) = (language.has_16_bit_types, language.has_sized_aliases);
    let stem = name.iter().take("float16_t".len() - 1).position(|&byte| byte == b'_')?;
    let (scalar, rest) = match name.split_at(stem) {
        (b"int64", rest) => (ScalarType::Int64, rest.strip_prefix(b"_t")?),
        (b"uint64", rest) => (ScalarType::Uint64, rest.strip_prefix(b"_t")?),
        (b"int8", rest) => (ScalarType::PackedInt8, rest.strip_prefix(b"_t4_packed")?),
        (b"uint8", rest) => (ScalarType::PackedUint8, rest.strip_prefix(b"_t4_packed")?),
        (b"int16", rest) if has_16_bits => (ScalarType::Int16, rest.strip_prefix(b"_t")?),
        (b"uint16", rest) if has_16_bits => (ScalarType::Uint16, rest.strip_prefix(b"_t")?),
        (b"float16", rest) if has_16_bits => (ScalarType::Float16, rest.strip_prefix(b"_t")?),
        (b"int32", rest) if has_aliases => (ScalarType::Int, rest.strip_prefix(b"_t")?),
        (b"uint32", rest) if has_aliases => (ScalarType::Uint, rest.strip_prefix(b"_t")?),
        (b"float32", rest) if has_aliases => (ScalarType::Float, rest.strip_prefix(b"_t")?),
        (b"float64", rest) if has_aliases => (ScalarType::Double, rest.strip_prefix(b"_t")?),
        _ => return None,
    };
    let shape = match *rest {
        [] => Shape::Scalar,
        [length @ b'1'..=b'4'] => Shape::Vector(length - b'0'),
        [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            Shape::Matrix { rows: rows - b'0', columns: columns - b'0' }
        }
        _ => return None,
    };
    Some(BuiltinType::Numeric(scalar, shape))
}

/// The scalars that every language names.
const SCALARS: &[ScalarType] = {
    use ScalarType::{Bool, Double, Float, Half, Int, Min10Float, Min12Int, Min16Float, Min16Int, Min16Uint, Uint};
    &[Bool, Min12Int, Min16Int, Min16Uint, Int, Uint, Min10Float, Min16Float, Half, Float, Double]
};
/// `uint` has a second.
const SCALAR_NAMES: usize = SCALARS.len() + 1;
const COUNT: usize = Special::ALL.len()
    + Keyword::ALL.len()
    + OTHERS.len()
    + RESERVED.len()
    + OBJECTS.len()
    + SCALAR_NAMES * Shape::COUNT;

pub static SEED: Seed = TABLES.seed;
/// The meaning of each seeded symbol.
pub static WORDS: [Word; COUNT] = TABLES.words;

struct Tables {
    seed: Seed,
    words: [Word; COUNT],
    count: usize,
}

const TABLES: Tables = {
    let mut tables = Tables { seed: Seed::EMPTY, words: [Word::Name; COUNT], count: 0 };
    each!(special in Special::ALL => tables.push(&[special.spelling()], Word::Name));
    each!(keyword in Keyword::ALL => tables.push(&[keyword.spelling()], Word::Keyword(*keyword)));
    each!((spelling, word) in OTHERS => tables.push(&[spelling], *word));
    each!(spelling in RESERVED => tables.push(&[spelling], Word::Reserved));
    each!((spelling, kind, template, dialect) in OBJECTS => {
        let object = BuiltinType::Object(ObjectType { kind: *kind, template: *template, dialect: *dialect });
        let is_soft = matches!(dialect, Dialect::Model5_1 | Dialect::Vulkan);
        tables.push(&[spelling], if is_soft { Word::SoftType(object) } else { Word::Type(object) })
    });
    each!(scalar in SCALARS => {
        tables.push(&[scalar.spelling()], Word::Type(BuiltinType::Numeric(*scalar, Shape::Scalar)));
        tables.push_shapes(scalar.spelling(), *scalar)
    });
    tables.push(&["dword"], Word::SoftType(BuiltinType::Numeric(ScalarType::Uint, Shape::Scalar)));
    tables.push_shapes("dword", ScalarType::Uint);
    assert!(tables.count == COUNT);
    tables
};

impl Tables {
    const fn push(&mut self, parts: &[&str], word: Word) {
        self.seed.push(parts);
        self.words[self.count] = word;
        self.count += 1;
    }

    const fn push_shapes(&mut self, name: &str, scalar: ScalarType) {
        const SIZES: &[(u8, &str)] = &[(1, "1"), (2, "2"), (3, "3"), (4, "4")];
        each!((rows, first) in SIZES => {
            self.push(&[name, first], Word::SoftType(BuiltinType::Numeric(scalar, Shape::Vector(*rows))));
            each!((columns, second) in SIZES => {
                let shape = Shape::Matrix { rows: *rows, columns: *columns };
                self.push(&[name, first, "x", second], Word::SoftType(BuiltinType::Numeric(scalar, shape)))
            })
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_is_seeded_twice() {
        let names = Interner::new(&SEED, 0);
        for symbol in (0..COUNT).map(Symbol::new) {
            assert_eq!(names.find(&names[symbol]), Some(symbol));
        }
        assert_eq!(&names[Special::Line.symbol()], "__LINE__");
    }
}
