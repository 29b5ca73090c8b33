//! Reads the table of types.

use hlslc_base::IdVec;
use hlslc_container::{Result, require};

use super::stream::{Record, Stream};
use super::tables::{NESTING, Tables, narrow, unknown};
use crate::codes::{block, ty};
use crate::module::Module;
use crate::types::{Type, TypeId};

pub fn read_types(stream: &mut Stream, module: &mut Module, tables: &mut Tables) -> Result<()> {
    require(tables.types.is_empty(), "it has two tables of types")?;
    let (mut block, mut name) = (stream.enter(block::TYPES)?, None);
    let mut depths: IdVec<TypeId, u16> = IdVec::filled(module.types.ids().len(), 0);
    while let Some((code, mut record)) = stream.next_record(&mut block)? {
        let part = |record: &mut Record| tables.ty(record.next()?);
        let ty = match code {
            ty::COUNT => continue,
            ty::NAME => {
                name = Some(module.names.intern(&record.text()));
                continue;
            }
            ty::VOID => Type::Void,
            ty::LABEL => Type::Label,
            ty::METADATA => Type::Metadata,
            ty::HALF => Type::Half,
            ty::FLOAT => Type::Float,
            ty::DOUBLE => Type::Double,
            ty::INTEGER => match record.next()? {
                bits @ 1..=64 => Type::Int { bits: bits as u32 },
                bits => return Err(unknown("width of integers", bits)),
            },
            ty::POINTER => Type::Pointer { to: part(&mut record)?, space: narrow(record.next().unwrap_or(0))? },
            ty::ARRAY => Type::Array { length: narrow(record.next()?)?, element: part(&mut record)? },
            ty::VECTOR => Type::Vector { length: narrow(record.next()?)?, element: part(&mut record)? },
            ty::STRUCT | ty::NAMED_STRUCT => {
                let packed = record.next()? != 0;
                Type::Struct { name: name.take(), packed, fields: module.types.list(&record.rest(part)?) }
            }
            ty::OPAQUE => Type::Opaque { name: name.take().unwrap_or_else(|| module.names.intern("")) },
            ty::FUNCTION => {
                require(record.next()? == 0, "a function takes any number of arguments")?;
                Type::Function { result: part(&mut record)?, parameters: module.types.list(&record.rest(part)?) }
            }
            _ => return Err(unknown("kind of type", code)),
        };
        let id = module.types.intern(ty);
        if id == depths.next_id() {
            depths.push(module.types.parts(id).map(|part| depths[part] + 1).max().unwrap_or(0));
            require(depths[id] <= NESTING, "its types nest too deeply")?;
        }
        tables.types.push(id);
    }
    Ok(())
}
