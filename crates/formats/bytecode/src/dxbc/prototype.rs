//! The `LFS0` chunk: the result and the parameters of a library's function.

use hlslc_container::{Block, Cursor, Result, known, require};
use hlslc_interface::{Interpolation, Parameter, Prototype, Signature, Type, TypeClass};

use super::reflection::{numbered_scalar, scalar_number};

const HEADER_BYTES: u32 = 8;
/// A record has the offsets of a name and a semantic, and then the words of [`stored`].
const RECORD_BYTES: u32 = 48;
const NO_REGISTER: u32 = u32::MAX;

// The `D3D_PF_*` flags.
const IN: u32 = 1;
const OUT: u32 = 2;

/// The numbers of a `D3D11_PARAMETER_DESC`.
pub fn parameter_record(parameter: &Parameter) -> [u32; 10] {
    let side =
        |signature, flag| parameter.first_register(signature).map_or([0, NO_REGISTER, NO_REGISTER], |it| [flag, it, 0]);
    let ([is_in, input, input_lane], [is_out, output, output_lane]) =
        (side(Signature::Input, IN), side(Signature::Output, OUT));
    let (Type { scalar, class, rows, columns, .. }, flags) = (&parameter.ty, is_in | is_out);
    let interpolation = parameter.interpolation.map_or(0, Interpolation::number);
    [
        scalar_number(*scalar),
        class.number(),
        *rows,
        *columns,
        interpolation,
        flags,
        input,
        input_lane,
        output,
        output_lane,
    ]
}

/// The chunk has a matrix's registers for its rows, whatever its majority.
fn stored(parameter: &Parameter) -> [u32; 10] {
    let mut record = parameter_record(parameter);
    let [_scalar, _class, rows, columns, ..] = &mut record;
    (*rows, *columns) = (parameter.registers(), parameter.lanes());
    record
}

pub fn write(out: &mut Block<'_>, prototype: &Prototype) {
    let count = prototype.parameters.len() as u32;
    out.words(&[count, HEADER_BYTES]);
    out.reserve(RECORD_BYTES * count);
    for (position, parameter) in (0..).zip(&prototype.parameters) {
        let names = [out.text(&parameter.name), parameter.semantic.as_ref().map_or(0, |semantic| out.text(semantic))];
        out.set(HEADER_BYTES + RECORD_BYTES * position, &[&names[..], &stored(parameter)].concat());
    }
    out.align();
}

pub fn read(chunk: &[u8]) -> Result<Prototype> {
    let (mut data, mut prototype) = (Cursor::new(chunk, "the parameters of a function"), Prototype::default());
    let [count, first] = data.array()?;
    data.records(first, count, |[name, semantic, numbers @ ..]: [u32; 12]| {
        let [scalar, class, registers, lanes, interpolation, flags, ..] = numbers;
        let is_by_columns = class == TypeClass::ColumnMajorMatrix.number();
        let (rows, columns) = if is_by_columns { (lanes, registers) } else { (registers, lanes) };
        let ty = Type { scalar: numbered_scalar(scalar), class: known(class)?, rows, columns, ..Type::default() };
        let semantic = if semantic == 0 { None } else { Some(data.text(semantic)?) };
        let interpolation = if interpolation == 0 { None } else { Some(known(interpolation)?) };
        let parameter = Parameter::new(data.text(name)?, semantic, ty, interpolation);
        let is_void = prototype.parameters.is_empty() && flags == 0 && parameter.ty == Type::default();
        require(is_void || parameter.has_valid_type(), "a parameter has a bad type")?;
        prototype.push(parameter, flags & IN != 0, flags & OUT != 0);
        let is_in_order = prototype.parameters.last().map(stored) == Some(numbers);
        require(is_in_order && prototype.fits_registers(), "a parameter has bad registers")
    })?;
    require(count > 0, "a function has no name").and(Ok(prototype))
}
