//! The names of types as DXIL has them, which are C++'s: `N::Pair<vector<unsigned int, 2> >`.

use hlslc_base::Interner;

use crate::types::{Numeric, ScalarType, Shape, StructId, TypeId, TypeKind, Types};

pub fn cxx_name(types: &Types, names: &Interner, ty: TypeId) -> String {
    match types.kind(ty) {
        _ if ty.is_enum() => ty.spelling(types, names),
        TypeKind::Numeric(numeric) => numeric_name(numeric),
        TypeKind::Struct(id) => struct_name(types, names, id),
        TypeKind::Array(_) => {
            let lengths = std::iter::successors(types.array(ty), |array| types.array(array.element));
            let lengths: String = lengths.map(|array| format!("[{}]", array.length)).collect();
            format!("{} {lengths}", cxx_name(types, names, types.innermost(ty).0))
        }
        _ => ty.spelling(types, names),
    }
}

pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// The checker puts namespaces into names only as it ends, and the arguments of a template are spelled before that.
fn struct_name(types: &Types, names: &Interner, id: StructId) -> String {
    let it = &types.structs[id];
    let Some(name) = it.name.or(it.alias) else {
        let earlier = types.structs.as_slice()[..id.index()].iter().filter(|it| it.name.or(it.alias).is_none());
        return earlier.count().checked_sub(1).map_or("anon".into(), |number| format!("anon.{number}"));
    };
    let scope = it.outer.map_or_else(|| it.namespaces.clone(), |outer| struct_name(types, names, outer) + "::");
    [&scope, unqualified(&names[name]), &it.cxx_suffix].concat()
}

/// `<float, 3>`, or a mark in the place of a long list.
pub(crate) fn cxx_arguments(arguments: &[String]) -> String {
    const LONGEST: usize = 1024;
    match arguments.join(", ") {
        list if list.len() > LONGEST => "<...>".into(),
        list if list.ends_with('>') => format!("<{list} >"),
        list => format!("<{list}>"),
    }
}

fn numeric_name(Numeric { scalar, shape }: Numeric) -> String {
    let scalar = match scalar {
        ScalarType::Uint => "unsigned int",
        ScalarType::Int16 => "short",
        ScalarType::Uint16 => "unsigned short",
        ScalarType::Float16 => "half",
        ScalarType::Int64 => "long long",
        ScalarType::Uint64 => "unsigned long long",
        scalar => scalar.spelling(),
    };
    match shape {
        Shape::Scalar => scalar.into(),
        Shape::Vector(length) => format!("vector<{scalar}, {length}>"),
        Shape::Matrix { rows, columns } => format!("matrix<{scalar}, {rows}, {columns}>"),
    }
}
