//! Types as HLSL spells them.

use hlslc_base::intern::Interner;
use hlslc_interface::Dimension;

use super::{Array, ArrayRole, Object, ObjectKind, Permission, StructId, TypeId, TypeKind, Types};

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
            TypeKind::Numeric(numeric) => numeric.to_string(),
            TypeKind::Array(Array { element, length, role }) => {
                format!("{role:?}<{}, {length}>", element.spelling(types, names))
            }
            TypeKind::Struct(id) | TypeKind::Interface(id) => {
                types.structs[id].name.map_or("<unnamed>", |name| &names[name]).to_owned()
            }
            TypeKind::Object(Object { kind, element: TypeId::VOID, .. }) => object_name(kind),
            TypeKind::Object(object) => {
                format!("{}<{}>", object_name(object.kind), object.element.spelling(types, names))
            }
        };
        name + &dimensions
    }
}

impl Types {
    /// A struct's name, after those of the structs around it.
    pub fn qualified_name(&self, id: StructId, names: &Interner) -> String {
        let name = self.structs[id].ty.spelling(self, names);
        match self.structs[id].outer {
            Some(outer) => format!("{}::{name}", self.qualified_name(outer, names)),
            None => name,
        }
    }
}

fn object_name(kind: ObjectKind) -> String {
    let prefix = |permission| match permission {
        Permission::Read => "",
        Permission::ReadWrite => "RW",
        Permission::RasterizerOrdered => "RasterizerOrdered",
    };
    match kind {
        ObjectKind::Sampler(Dimension::None) => "SamplerState".to_owned(),
        ObjectKind::Sampler(Dimension::TextureCube) => "samplerCUBE".to_owned(),
        ObjectKind::Sampler(dimension) => format!("sampler{}D", dimension.axes()),
        ObjectKind::ComparisonSampler => "SamplerComparisonState".to_owned(),
        ObjectKind::Texture(dimension, permission) => {
            format!("{}{dimension:?}", prefix(permission)).replace("Ms", "MS")
        }
        ObjectKind::StructuredBuffer(permission) => format!("{}StructuredBuffer", prefix(permission)),
        ObjectKind::ByteAddressBuffer(permission) => format!("{}ByteAddressBuffer", prefix(permission)),
        ObjectKind::AppendBuffer => "AppendStructuredBuffer".to_owned(),
        ObjectKind::ConsumeBuffer => "ConsumeStructuredBuffer".to_owned(),
        ObjectKind::ConstantBuffer => "ConstantBuffer".to_owned(),
        ObjectKind::TextureBuffer => "TextureBuffer".to_owned(),
        ObjectKind::Stream(stream) => format!("{stream:?}Stream"),
        ObjectKind::UntypedTexture => "texture".to_owned(),
        ObjectKind::String => "string".to_owned(),
        ObjectKind::Effect(object) => format!("{object:?}"),
    }
}
