//! The `STAT` chunk: counts of what a program holds.

use std::ops::{Index, IndexMut};

use hlslc_container::Cursor;
use hlslc_interface::{InputPrimitive, Interpolation};
use hlslc_target::{Model, Stage};

use super::{Class, Declaration, Opcode, Operand, RegisterKind, SystemName};

/// The words of the chunk, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Instructions,
    Temps,
    /// Rows of the immediate constant buffer.
    Definitions,
    /// Declared inputs and outputs.
    Declarations,
    Float,
    Int,
    Uint,
    StaticFlow,
    DynamicFlow,
    Macros,
    IndexableTemps,
    /// Instructions that read or write an indexable temp.
    ArrayAccesses,
    Cuts,
    Emits,
    Samples,
    Loads,
    ComparisonSamples,
    BiasSamples,
    GradientSamples,
    Moves,
    ConditionalMoves,
    Conversions,
    Bitwise,
    InputPrimitive,
    OutputTopology,
    MaxOutputVertices,
    Gathers,
    LodQueries,
    RunsAtSampleFrequency,
    /// Shader model 4 has none of the words from here on.
    GsInstances,
    ControlPoints,
    TessellatorOutput,
    Partitioning,
    Domain,
    Barriers,
    Atomics,
    Stores,
}

const WORDS: usize = Statistic::Stores as usize + 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statistics([u32; WORDS]);

impl Default for Statistics {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl Index<Statistic> for Statistics {
    type Output = u32;

    fn index(&self, statistic: Statistic) -> &u32 {
        &self.0[statistic as usize]
    }
}

impl IndexMut<Statistic> for Statistics {
    fn index_mut(&mut self, statistic: Statistic) -> &mut u32 {
        &mut self.0[statistic as usize]
    }
}

impl Statistics {
    /// Words that the chunk lacks are 0.
    pub fn read(chunk: &[u8]) -> Self {
        let mut words = Cursor::new(chunk, "the statistics");
        Self(std::array::from_fn(|_| words.word().unwrap_or(0)))
    }

    pub fn words(&self, model: Model) -> &[u32] {
        &self.0[..if model >= Model::V5_0 { WORDS } else { Statistic::GsInstances as usize }]
    }

    #[inline]
    pub(crate) fn count_instruction(&mut self, opcode: Opcode, operands: &[Operand]) {
        self[Statistic::Instructions] += 1;
        let names = |kind| operands.iter().any(|operand| operand.kind == kind);
        let is_array_access = names(RegisterKind::IndexableTemp);
        self[Statistic::ArrayAccesses] += u32::from(is_array_access);
        match opcode.info().class {
            _ if is_array_access && opcode == Opcode::Mov => {}
            Class::Counted(Statistic::Loads | Statistic::Stores) if names(RegisterKind::Shared) => {}
            Class::Counted(statistic) => self[statistic] += 1,
            Class::Other | Class::Phase | Class::Declaration => {}
        }
    }

    pub(crate) fn count_declaration(&mut self, declaration: &Declaration, stage: Stage) {
        match *declaration {
            Declaration::Temps(count) => self[Statistic::Temps] = self[Statistic::Temps].max(count),
            Declaration::ImmediateConstantBuffer(ref rows) => self[Statistic::Definitions] += rows.len() as u32,
            Declaration::IndexableTemp { length, .. } => self[Statistic::IndexableTemps] += length,
            Declaration::Input { name, interpolation, .. } => {
                self[Statistic::Declarations] += 1;
                let is_per_sample = name == Some(SystemName::SampleIndex)
                    || matches!(interpolation, Some(Interpolation::Sample | Interpolation::NoPerspectiveSample));
                self[Statistic::RunsAtSampleFrequency] |= u32::from(is_per_sample);
            }
            Declaration::Output { .. } => self[Statistic::Declarations] += 1,
            Declaration::InputPrimitive(primitive) => self[Statistic::InputPrimitive] = primitive.number(),
            Declaration::OutputTopology(topology) => self[Statistic::OutputTopology] = topology.number(),
            Declaration::MaxOutputVertices(count) => self[Statistic::MaxOutputVertices] = count,
            Declaration::GsInstances(count) => self[Statistic::GsInstances] = count,
            Declaration::InputControlPoints(count) if stage == Stage::Hull => {
                self[Statistic::InputPrimitive] = InputPrimitive::Patch(count as u8).number();
            }
            Declaration::InputControlPoints(count) | Declaration::OutputControlPoints(count) => {
                self[Statistic::ControlPoints] = count;
            }
            Declaration::TessellatorOutput(output) => self[Statistic::TessellatorOutput] = output.number(),
            Declaration::Partitioning(partitioning) => self[Statistic::Partitioning] = partitioning.number(),
            Declaration::Domain(domain) => self[Statistic::Domain] = domain.number(),
            _ => {}
        }
    }
}
