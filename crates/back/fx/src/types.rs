//! The types of an effect's parameters.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// Empty in `fx_2_0`, which also has no sizes or offsets.
    pub name: String,
    pub kind: Kind,
    /// 0 if this is no array.
    pub elements: u32,
    pub size: u32,
    pub stride: u32,
}

impl Type {
    pub fn plain(kind: Kind, elements: u32) -> Self {
        Self { name: String::new(), kind, elements, size: 0, stride: 0 }
    }

    pub fn count(&self) -> u32 {
        self.elements.max(1)
    }

    /// The type of a value's number at some position.
    pub fn scalar_at(&self, position: u32) -> NumberType {
        match &self.kind {
            Kind::Numeric(numeric) => numeric.scalar,
            Kind::Struct { members, .. } => {
                let mut rest = position % (self.words() / self.count()).max(1);
                for member in members {
                    match rest.checked_sub(member.ty.words()) {
                        Some(after) => rest = after,
                        None => return member.ty.scalar_at(rest),
                    }
                }
                NumberType::Uint
            }
            Kind::Object(_) | Kind::Interface => NumberType::Uint,
        }
    }

    /// The numbers in a value.
    pub fn words(&self) -> u32 {
        let each = match &self.kind {
            Kind::Numeric(numeric) => numeric.rows * numeric.columns,
            Kind::Struct { members, .. } => members.iter().fold(0, |sum, member| member.ty.words().saturating_add(sum)),
            Kind::Object(_) | Kind::Interface => 0,
        };
        each.saturating_mul(self.count())
    }
}

/// The first member of a derived class is its base, as `$super`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Numeric(Numeric),
    Struct { members: Vec<Member>, base: Option<Box<Type>>, interfaces: Vec<Type> },
    Object(ObjectType),
    Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: NumberType,
    pub shape: Shape,
    pub rows: u32,
    pub columns: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberType {
    Float = 1,
    Int,
    Uint,
    Bool,
}

impl NumberType {
    pub const ALL: [Self; 4] = [Self::Float, Self::Int, Self::Uint, Self::Bool];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector,
    RowMajor,
    ColumnMajor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub semantic: String,
    pub offset: u32,
    pub ty: Type,
}

macro_rules! object_types {
    ($($family:ident: $($variant:ident $later:literal $first:literal),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ObjectType { $($($variant,)+)* }

        #[derive(PartialEq)]
        enum Family { $($family,)* }

        impl ObjectType {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)*];

            /// Its number from `fx_4_0` on.
            pub fn number(self) -> u32 {
                match self { $($(Self::$variant => $later,)+)* }
            }

            /// Its number in `fx_2_0`, if it is there.
            pub fn direct3d9_number(self) -> Option<u32> {
                let number = match self { $($(Self::$variant => $first,)+)* };
                if number == 0 { None } else { Some(number) }
            }

            fn family(self) -> Family {
                match self { $($(Self::$variant)|+ => Family::$family,)* }
            }
        }
    };
}

// Each with its number from `fx_4_0` on, and its number in `fx_2_0`, where 0 is none.
object_types! {
    Plain: String 1 4, RenderTargetView 19 0, DepthStencilView 20 0;
    StateBlock: BlendState 2 0, DepthStencilState 3 0, RasterizerState 4 0;
    Sampler: Sampler 21 10, Sampler1D 21 11, Sampler2D 21 12, Sampler3D 21 13, SamplerCube 21 14;
    Shader: PixelShader 5 15, VertexShader 6 16, GeometryShader 7 0, StreamingGeometryShader 8 0;
    Shader5: PixelShader5 25 0, VertexShader5 26 0, GeometryShader5 27 0, ComputeShader5 28 0, HullShader5 29 0,
        DomainShader5 30 0;
    Resource: Texture 9 5, Texture1D 10 6, Texture1DArray 11 0, Texture2D 12 7, Texture2DArray 13 0, Texture2DMs 14 0,
        Texture2DMsArray 15 0, Texture3D 16 8, TextureCube 17 9, Buffer 22 0, TextureCubeArray 23 0,
        ByteAddressBuffer 37 0, StructuredBuffer 39 0;
    View: RwTexture1D 31 0, RwTexture1DArray 32 0, RwTexture2D 33 0, RwTexture2DArray 34 0, RwTexture3D 35 0,
        RwBuffer 36 0, RwByteAddressBuffer 38 0, RwStructuredBuffer 40 0, AppendStructuredBuffer 43 0,
        ConsumeStructuredBuffer 44 0;
}

impl ObjectType {
    pub fn is_sampler(self) -> bool {
        self.family() == Family::Sampler
    }

    pub fn has_states(self) -> bool {
        matches!(self.family(), Family::Sampler | Family::StateBlock)
    }

    /// Whether it is a shader in the form that `fx_5_0` adds.
    pub fn is_shader5(self) -> bool {
        self.family() == Family::Shader5
    }

    pub fn is_shader(self) -> bool {
        matches!(self.family(), Family::Shader | Family::Shader5)
    }

    pub fn is_direct3d11(self) -> bool {
        self.is_shader5() || self.is_view() || matches!(self, Self::ByteAddressBuffer | Self::StructuredBuffer)
    }

    pub fn is_view(self) -> bool {
        self.family() == Family::View
    }

    /// Whether it is a texture or a buffer that shaders only read.
    pub fn is_resource(self) -> bool {
        self.family() == Family::Resource
    }
}
