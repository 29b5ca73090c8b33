//! The result and the parameters of a library's function, and the registers in which they pass.

use crate::buffer::{Scalar, Type, TypeClass};
use crate::varying::{ComponentType, Interpolation, Precision, Signature, Varying};

/// Each parameter has whole registers, in order, among the inputs, the outputs or both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prototype {
    /// The result comes first, even if it is `void`, and has the name of the function.
    pub parameters: Vec<Parameter>,
    /// How many input registers there are, and how many output registers.
    registers: [u32; 2],
}

impl Prototype {
    /// The most input registers, and the most output registers.
    pub const MOST_REGISTERS: u32 = 256;

    /// Adds a parameter, and gives it the next registers of the signatures that it passes through.
    pub fn push(&mut self, mut parameter: Parameter, is_input: bool, is_output: bool) {
        for (side, passes) in [is_input, is_output].into_iter().enumerate() {
            if passes {
                parameter.first_registers[side] = Some(self.registers[side]);
                self.registers[side] = self.registers[side].saturating_add(parameter.registers());
            }
        }
        self.parameters.push(parameter);
    }

    pub fn name(&self) -> &str {
        &self.parameters[0].name
    }

    pub fn has_result(&self) -> bool {
        self.parameters[0].passes(Signature::Output)
    }

    pub fn fits_registers(&self) -> bool {
        self.registers.iter().all(|&count| count <= Self::MOST_REGISTERS)
    }

    /// The parameters that pass through a signature, each with its first register there.
    pub fn passing(&self, signature: Signature) -> impl Iterator<Item = (&Parameter, u32)> {
        self.parameters.iter().filter_map(move |it| Some((it, it.first_register(signature)?)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// With its index.
    pub semantic: Option<String>,
    /// A scalar, a vector or a matrix.
    pub ty: Type,
    pub interpolation: Option<Interpolation>,
    first_registers: [Option<u32>; 2],
}

impl Parameter {
    pub fn new(name: String, semantic: Option<String>, ty: Type, interpolation: Option<Interpolation>) -> Self {
        Self { name, semantic, ty, interpolation, first_registers: [None; 2] }
    }

    pub fn first_register(&self, signature: Signature) -> Option<u32> {
        self.first_registers[usize::from(signature != Signature::Input)]
    }

    pub fn passes(&self, signature: Signature) -> bool {
        self.first_register(signature).is_some()
    }

    /// `in`, `out` or `inout`. A `void` result has none.
    pub fn direction(&self) -> &'static str {
        match self.first_registers {
            [Some(_), Some(_)] => "inout",
            [Some(_), None] => "in",
            [None, Some(_)] => "out",
            [None, None] => "",
        }
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self.ty.class, TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix)
    }

    /// Whether its type is one that can pass in registers.
    pub fn has_valid_type(&self) -> bool {
        let (most_rows, most_columns) = match self.ty.class {
            TypeClass::Scalar => (1, 1),
            TypeClass::Vector => (1, 4),
            _ if self.is_matrix() => (4, 4),
            _ => return false,
        };
        !matches!(self.ty.scalar, Scalar::Void | Scalar::Double | Scalar::Object(_))
            && (1..=most_rows).contains(&self.ty.rows)
            && (1..=most_columns).contains(&self.ty.columns)
    }

    pub fn registers(&self) -> u32 {
        if self.ty.class == TypeClass::ColumnMajorMatrix { self.ty.columns } else { self.ty.rows }
    }

    /// Of each of its registers.
    pub fn lanes(&self) -> u32 {
        if self.ty.class == TypeClass::ColumnMajorMatrix { self.ty.rows } else { self.ty.columns }
    }

    /// The register and the lane of each component, in the order of the source, if its first register is `first`.
    pub fn components(&self, first: u32) -> impl Iterator<Item = (u32, u8)> + use<> {
        let (columns, is_by_columns) = (self.ty.columns, self.ty.class == TypeClass::ColumnMajorMatrix);
        (0..self.ty.rows * columns).map(move |index| {
            let (row, column) = (index / columns, index % columns);
            if is_by_columns { (first + column, row as u8) } else { (first + row, column as u8) }
        })
    }

    /// What each of its registers holds, under a semantic.
    pub fn row(&self, semantic: &str, semantic_index: u32) -> Varying {
        let (component_type, precision) = match self.ty.scalar {
            Scalar::Bool | Scalar::Uint => (ComponentType::Uint, Precision::Full),
            Scalar::Min16Uint => (ComponentType::Uint, Precision::Min16Uint),
            Scalar::Int => (ComponentType::Int, Precision::Full),
            Scalar::Min16Int | Scalar::Min12Int => (ComponentType::Int, Precision::Min16Int),
            Scalar::Min16Float => (ComponentType::Float, Precision::Min16Float),
            Scalar::Min10Float => (ComponentType::Float, Precision::Min10Float),
            _ => (ComponentType::Float, Precision::Full),
        };
        Varying { precision, ..Varying::new(semantic, semantic_index, component_type, self.lanes() as u8) }
    }
}
