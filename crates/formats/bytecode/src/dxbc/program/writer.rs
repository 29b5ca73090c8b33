//! Writes a program as it is generated, and counts what goes into it.

use hlslc_interface::Precision;
use hlslc_target::{Model, Profile, Stage};

use super::token::version_token;
use super::{Declaration, GlobalFlags, Message, Opcode, Operand, Operation, RegisterKind, encode};
use crate::dxbc::{Features, Statistics};

/// A finished `SHDR` or `SHEX` chunk.
#[derive(Clone, Debug)]
pub struct Code {
    pub tokens: Vec<u32>,
    pub statistics: Statistics,
    /// What the instructions and declarations need of the device.
    pub features: Features,
}

/// Declarations and instructions may come in any order: the declarations end up first. For a hull shader, write each
/// phase and close it with [`end_phase`](Self::end_phase), then declare what the phases share.
#[derive(Debug)]
pub struct ProgramWriter {
    pub profile: Profile,
    declarations: Vec<u32>,
    instructions: Vec<u32>,
    phases: Vec<u32>,
    /// The global flags, and where among the declarations they go. They are complete only at the end.
    flags: Option<(usize, GlobalFlags)>,
    statistics: Statistics,
    features: Features,
}

impl ProgramWriter {
    pub fn new(profile: Profile) -> Self {
        let (declarations, instructions) = (Vec::with_capacity(128), Vec::with_capacity(1024));
        let (phases, flags, statistics, features) = Default::default();
        Self { profile, declarations, instructions, phases, flags, statistics, features }
    }

    pub fn emit(&mut self, operation: impl Into<Operation>, operands: &[Operand]) {
        self.emit_operation(&operation.into(), operands);
    }

    /// Puts a message among the instructions.
    pub fn message(&mut self, message: &Message) {
        encode::message(&mut self.instructions, message);
    }

    fn emit_operation(&mut self, operation: &Operation, operands: &[Operand]) {
        let info = operation.opcode.info();
        debug_assert_eq!(operands.len(), info.destinations.len() + info.sources.len(), "{:?}", operation.opcode);
        self.features |= info.features;
        operands.iter().for_each(|operand| self.note_precision(operand));
        self.statistics.count_instruction(operation.opcode, operands);
        encode::instruction(&mut self.instructions, operation, operands);
    }

    /// Global flags for doubles, minimum precision and extensions need not be given: the writer adds them.
    pub fn declare(&mut self, declaration: &Declaration) {
        self.statistics.count_declaration(declaration, self.profile.stage);
        match declaration {
            Declaration::GlobalFlags(flags) => {
                self.flags = Some((self.declarations.len(), *flags));
                return;
            }
            Declaration::Input { register, .. } | Declaration::Output { register, .. } => {
                self.note_precision(register);
                self.features.set_if(Features::STENCIL_REF, register.kind == RegisterKind::StencilRef);
                self.features.set_if(Features::INNER_COVERAGE, register.kind == RegisterKind::InnerCoverage);
            }
            _ => {}
        }
        encode::declaration(&mut self.declarations, declaration, self.profile.model);
    }

    fn note_precision(&mut self, operand: &Operand) {
        self.features.set_if(Features::MINIMUM_PRECISION, operand.precision != Precision::Full);
    }

    /// Makes a hull shader phase of all that was written since the last one. `phase` is the opcode that opens it.
    pub fn end_phase(&mut self, phase: Opcode) {
        encode::instruction(&mut self.phases, &phase.into(), &[]);
        self.phases.append(&mut self.declarations);
        self.phases.append(&mut self.instructions);
    }

    pub fn finish(self) -> Code {
        let Profile { stage, model, .. } = self.profile;
        let (flags_at, flags) = self.flags.unwrap_or_default();
        let flags = flags | self.features.into();

        let mut tokens = Vec::with_capacity(4 + self.declarations.len() + self.instructions.len() + self.phases.len());
        tokens.extend([version_token(self.profile), 0]);
        if stage == Stage::Hull {
            encode::instruction(&mut tokens, &Opcode::HullDeclarations.into(), &[]);
        }
        tokens.extend(&self.declarations[..flags_at]);
        // fxc spares the first Direct3D 10 drivers a declaration that holds only hints.
        let hints = GlobalFlags::REFACTORING_ALLOWED | GlobalFlags::SKIP_OPTIMIZATION;
        let omitted = if model == Model::V4_0 && stage != Stage::Compute { hints } else { GlobalFlags::empty() };
        if !omitted.contains(flags) {
            encode::declaration(&mut tokens, &Declaration::GlobalFlags(flags), model);
        }
        tokens.extend(&self.declarations[flags_at..]);
        tokens.extend(&self.instructions);
        tokens.extend(&self.phases);
        tokens[1] = tokens.len() as u32;
        Code { tokens, statistics: self.statistics, features: self.features }
    }
}
