//! Reads the interface of a shader of Model 6 from its DXIL.

use hlslc_base::lanes::WriteMask;
use hlslc_bytecode::ReadError;
use hlslc_container::signature::{SignatureElement, SignatureValue};
use hlslc_dxil::description::{Description, Kind};
use hlslc_dxil::parts::Program;
use hlslc_dxil::parts::signature::{Row, rows};
use hlslc_interface::{Signature, SystemValue};
use hlslc_target::Stage;

use super::model::{Reflection, Varying};
use super::shader::{Types, binding, varying};

pub fn read(bytes: &[u8]) -> Result<Reflection, ReadError> {
    let description = Program::read(bytes)?.description;
    let interface = description.interface();
    let (mut types, mut buffers, mut bindings) = (Types::new(interface.types), Vec::new(), Vec::new());
    for (range, resource) in description.ranges.iter().zip(interface.resources.iter()) {
        if let (Some(layout), Some(buffer)) = (range.layout, resource.buffer) {
            let is_element = range.ty.kind == Kind::StructuredBuffer;
            let used = description.structs[layout].fields.iter().map(|field| field.is_used || is_element).collect();
            buffers.push(types.buffer(range.name.clone(), interface.buffers[buffer].clone(), used)?);
        }
        bindings.push(binding(resource.clone(), range.first));
    }
    let [inputs, outputs, patch_constants] = Signature::ALL
        .map(|signature| rows(&description, signature).iter().map(|it| row(&description, signature, it)).collect());
    let threads = if description.profile.stage.has_threads() { Some(description.properties.threads) } else { None };
    let empty = Reflection::empty(description.profile);
    Ok(Reflection {
        bindings,
        buffers,
        inputs,
        outputs,
        patch_constants,
        threads,
        entry_point: if description.profile.stage == Stage::Library { None } else { Some(description.entry_name) },
        ..empty
    })
}

fn row(
    description: &Description,
    signature: Signature,
    &Row { element, index, register, lanes, usage, .. }: &Row<'_>,
) -> Varying {
    let (plain, precision) = (element.component.plain(), element.component.precision(description.flags.is_native()));
    let stored = SignatureElement {
        semantic: element.name.clone(),
        semantic_index: index,
        value: SignatureValue::None,
        component_type: if description.flags.is_native() { plain } else { plain.as_word() },
        precision,
        stream: element.stream.into(),
        register,
        mask: WriteMask::from_bits(lanes),
        used: WriteMask::from_bits(lanes & if description.writes(signature) { !usage } else { usage }),
    };
    varying(stored, element.system_value != SystemValue::None)
}
