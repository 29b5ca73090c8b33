//! The control point function that Direct3D supplies when a hull shader has none.

use hlslc_interface::{ComponentType, Signature, SystemValue, Varying, VaryingRegister};
use hlslc_target::Stage;

use crate::build::Builder;
use crate::function::{Body, Module, Phase, Rules, VaryingComponent};
use crate::types::Type;

impl Module {
    /// Gives a hull shader that has no [`Phase::Main`] one that copies each input to the output in its place.
    pub fn add_pass_through(&mut self) {
        if self.interface.profile.stage != Stage::Hull || self.bodies.iter().any(|body| body.phase == Phase::Main) {
            return;
        }
        let inputs = &mut self.interface.inputs;
        let known = inputs.enumerate().find(|(_, row)| row.system_value == SystemValue::OutputControlPointId);
        let point = known.map(|(id, _)| id).unwrap_or_else(|| {
            inputs.push(Varying {
                system_value: SystemValue::OutputControlPointId,
                stated_register: VaryingRegister::Special,
                ..Varying::new("SV_OutputControlPointID", 0, ComponentType::Uint, 1)
            })
        });
        let mut builder = Builder::new(Rules::Exact, 0);
        let (zero, at) =
            (builder.zero(), |signature, varying, component| VaryingComponent { signature, varying, component });
        let point = builder.input(Type::Int, at(Signature::Input, point, 0), zero, zero);
        let copied = inputs.enumerate().filter(|(_, row)| !row.is_special());
        for ((from, input), (to, output)) in copied.zip(self.interface.outputs.enumerate()) {
            let ty = Type::of_component(input.component_type);
            let components = 0..input.components.min(output.components);
            let values: Vec<_> =
                components.map(|it| builder.input(ty, at(Signature::Input, from, it), point, zero)).collect();
            (0..).zip(values).for_each(|(it, value)| builder.output(at(Signature::Output, to, it), zero, value));
        }
        self.bodies.insert(0, Body { phase: Phase::Main, function: builder.finish() });
    }
}
