//! The types that DXC declares before a source, and that HLSL can express. Only those that the source names are read.

use hlslc_interface::SubobjectKind;

use super::state::Preprocessor;
use crate::lexer::Lexer;
use crate::token::{Parsed, TokenKind};

const DECLARATIONS: [(&str, &str); 6] = [
    ("RayDesc", "struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; };"),
    ("BuiltInTriangleIntersectionAttributes", "struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; };"),
    ("RAY_FLAG", "typedef uint RAY_FLAG;"),
    ("COMMITTED_STATUS", "typedef uint COMMITTED_STATUS;"),
    ("CANDIDATE_TYPE", "typedef uint CANDIDATE_TYPE;"),
    ("RAYTRACING_PIPELINE_FLAG", "typedef uint RAYTRACING_PIPELINE_FLAG;"),
];

/// Puts them before the tokens of the whole source, out of reach of its macros.
pub fn add(cx: &mut Preprocessor) -> Parsed<()> {
    let named = DECLARATIONS.iter().filter(|(name, _)| cx.names.find(name).is_some());
    let mut text: String = named.map(|&(_, declaration)| declaration).collect();
    // The checker knows a subobject by the name of its type.
    let subobjects = SubobjectKind::ALL.iter().filter(|row| cx.names.find(row.1).is_some());
    text.extend(subobjects.flat_map(|row| ["struct ", row.1, " {};"]));
    if !text.is_empty() {
        let mut lexer = Lexer::new(cx.add_file("<built-in>", text.as_bytes())?, cx.rules);
        let tokens = std::iter::repeat_with(|| lexer.next(cx.sources.map.text(), &mut cx.names));
        cx.output.splice(..0, tokens.take_while(|token| token.kind != TokenKind::End).collect::<Vec<_>>());
    }
    Ok(())
}
