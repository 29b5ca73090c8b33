//! The subobjects of a library.

use std::fmt::{self, Formatter};

use hlslc_interface::{Subobject, SubobjectKind};

const STATE_FLAGS: [(u32, &str); 3] = [
    (1, "ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS"),
    (2, "ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS"),
    (4, "ALLOW_STATE_OBJECT_ADDITIONS"),
];
const PIPELINE_FLAGS: [(u32, &str); 2] = [(0x100, "SKIP_TRIANGLES"), (0x200, "SKIP_PROCEDURAL_PRIMITIVES")];

fn flags(bits: u32, prefix: &str, names: &[(u32, &str)]) -> String {
    let set: Vec<_> = names.iter().filter(|row| bits & row.0 != 0).map(|row| [prefix, row.1].concat()).collect();
    if set.is_empty() { bits.to_string() } else { set.join(" | ") }
}

pub fn write(subobjects: &[(Subobject, Vec<u8>)], f: &mut Formatter<'_>) -> fmt::Result {
    use SubobjectKind as K;
    if subobjects.is_empty() {
        return Ok(());
    }
    writeln!(f, ";\n; Subobjects:\n;")?;
    for (Subobject { name, kind, numbers, texts, .. }, data) in subobjects {
        let texts: Vec<_> = texts.iter().map(|text| format!("{text:?}")).collect();
        let mut ty = SubobjectKind::ALL.iter().find(|row| row.0 == *kind).map_or("", |row| row.1);
        let fields = match kind {
            K::StateObjectConfig => flags(numbers[0], "STATE_OBJECT_FLAG_", &STATE_FLAGS),
            K::GlobalRootSignature | K::LocalRootSignature => format!("<{} bytes>", data.len()),
            K::Association => format!("{}, {{ {} }} ", texts[0], texts[1..].join(", ")),
            K::ShaderConfig => {
                format!("MaxPayloadSizeInBytes = {}, MaxAttributeSizeInBytes = {}", numbers[0], numbers[1])
            }
            K::PipelineConfig => format!("MaxTraceRecursionDepth = {}", numbers[0]),
            K::PipelineConfigWithFlags => {
                let flags = flags(numbers[1], "RAYTRACING_PIPELINE_FLAG_", &PIPELINE_FLAGS);
                format!("MaxTraceRecursionDepth = {}, Flags = {flags}", numbers[0])
            }
            K::TriangleHitGroup | K::ProceduralHitGroup => {
                ty = "HitGroup";
                let shape = if *kind == K::TriangleHitGroup { "Triangle" } else { "ProceduralPrimitive" };
                format!(
                    "HitGroupType = {shape}, Anyhit = {}, Closesthit = {}, Intersection = {}",
                    texts[0], texts[1], texts[2]
                )
            }
        };
        writeln!(f, ";  {ty} {} = {{ {fields} }};", name.escape_debug())?;
    }
    writeln!(f, ";")
}
