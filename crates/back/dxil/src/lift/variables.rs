//! Local arrays, tables and shared memory. Each is a run of cells, and a cell holds one scalar of any width.

use hlslc_base::IdVec;
use hlslc_base::limits::{ELABORATED_SIZE, TYPE_COMPONENTS};
use hlslc_base::source::Location;
use hlslc_bitcode::{self as llvm, Constant, GlobalId, Module, TypeId, ValueId, ValueKind};
use hlslc_container::{ReadError, Result, present, require};
use hlslc_interface::{self as interface, Scalar, WORD_BYTES};
use hlslc_ir::{Address, Array, ArrayCell, ArrayId, Builder, Op, Shared, SharedId, Type, Value};
use rustc_hash::FxHashMap;

use super::convert::{cast, pack, split, unpack, word_type};
use super::declared::Declared;

const SHARED_SPACE: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variable {
    Array(ArrayId),
    Shared(SharedId),
}

#[derive(Default)]
struct Measure {
    scalars: u32,
    /// Some scalar has 64 bits, so each cell has.
    is_wide: bool,
    /// Of a struct: the scalars before each field.
    starts: Vec<u32>,
}

pub struct Variables {
    measures: IdVec<TypeId, Measure>,
    globals: FxHashMap<GlobalId, Variable>,
    /// How many more cells all variables together may have.
    room: u32,
}

impl Variables {
    pub fn new(module: &Module) -> Self {
        let mut measures: IdVec<TypeId, Measure> = IdVec::new();
        for ty in module.types.ids() {
            let mut measure = Measure::default();
            match module[ty] {
                llvm::Type::Array { element, length } | llvm::Type::Vector { element, length } => {
                    (measure.scalars, measure.is_wide) =
                        (measures[element].scalars.saturating_mul(length), measures[element].is_wide);
                }
                llvm::Type::Struct { fields, .. } => {
                    for &field in &module.types[fields] {
                        measure.starts.push(measure.scalars);
                        measure.scalars = measure.scalars.saturating_add(measures[field].scalars);
                        measure.is_wide |= measures[field].is_wide;
                    }
                }
                _ => (measure.scalars, measure.is_wide) = (1, module.types.bits(ty) == Some(64)),
            }
            measures.push(measure);
        }
        Self { measures, globals: FxHashMap::default(), room: TYPE_COMPONENTS }
    }

    pub fn scalars(&self, ty: TypeId) -> u32 {
        self.measures[ty].scalars
    }

    /// The scalars before a field, if the type is a struct.
    pub fn field_start(&self, ty: TypeId, field: u64) -> Option<u32> {
        self.measures[ty].starts.get(field as usize).copied()
    }

    /// How many cells a new variable has, and how many words each of those.
    fn reserve(&mut self, ty: TypeId) -> Result<(u32, u8)> {
        let cells = self.scalars(ty).max(1);
        self.room = present(self.room.checked_sub(cells), "its arrays are too large")?;
        Ok((cells, 1 + u8::from(self.measures[ty].is_wide)))
    }

    pub fn local(&mut self, builder: &mut Builder, ty: TypeId) -> Result<Variable> {
        let (rows, columns) = self.reserve(ty)?;
        Ok(Variable::Array(builder.storage_mut().arrays.push(Array {
            rows,
            columns,
            table: None,
            location: Location::NONE,
        })))
    }

    pub fn shared(&mut self, declared: &mut Declared, builder: &mut Builder, ty: TypeId) -> Result<SharedId> {
        let (elements, columns) = self.reserve(ty)?;
        let wide = interface::Type { scalar: Scalar::Uint64, rows: 1, columns: 1, ..interface::Type::default() };
        let ty = if columns > 1 { Some(declared.interface.types.push(wide)) } else { None };
        let (stride, location, ordinal) = (WORD_BYTES * u32::from(columns), Location::NONE, hlslc_base::Ordinal::NONE);
        Ok(builder.storage_mut().shared.push(Shared { stride, elements, ty, location, ordinal }))
    }

    /// A global that has an initial value and can change must first be asked for at the start of the function.
    pub fn global(
        &mut self,
        module: &Module,
        declared: &mut Declared,
        builder: &mut Builder,
        id: GlobalId,
    ) -> Result<Variable> {
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let (global, location) = (&module[id], Location::NONE);
        let variable = if global.space == SHARED_SPACE {
            Variable::Shared(self.shared(declared, builder, global.ty)?)
        } else {
            let (rows, columns) = self.reserve(global.ty)?;
            let mut words = Vec::new();
            if let Some(initializer) = global.initializer.filter(|&value| !module.is_undef(value)) {
                let mut cells = Vec::new();
                self.flatten(module, declared, initializer, &mut cells)?;
                words.extend(
                    cells
                        .into_iter()
                        .flat_map(|bits| [bits as u32, (bits >> 32) as u32].into_iter().take(columns.into())),
                );
            }
            let table =
                if global.constant && !words.is_empty() { Some(std::mem::take(&mut words).into()) } else { None };
            require(words.len() <= ELABORATED_SIZE, "it has too much code")?;
            let array = builder.storage_mut().arrays.push(Array { rows, columns, table, location });
            for (row, words) in (0..).zip(words.chunks(columns.into())) {
                for (column, &word) in (0..).zip(words) {
                    let (row, word) = (builder.int(row), builder.int(word));
                    builder.store_array(ArrayCell { array, row, column }, word);
                }
            }
            Variable::Array(array)
        };
        self.globals.insert(id, variable);
        Ok(variable)
    }

    fn flatten(&self, module: &Module, declared: &Declared, value: ValueId, cells: &mut Vec<u64>) -> Result<()> {
        let ty = module[value].ty;
        match module[value].kind {
            _ if self.scalars(ty) == 0 => {}
            ValueKind::Constant(Constant::Undef | Constant::Null) => {
                cells.resize(cells.len() + self.scalars(ty) as usize, 0)
            }
            ValueKind::Constant(Constant::Scalar(bits)) => cells.push(declared.scalar_bits(ty, bits)),
            ValueKind::Constant(Constant::Data(elements)) => {
                let element = module.types.member(ty, 0).expect("data has elements");
                cells.extend(module[elements].iter().map(|&bits| declared.scalar_bits(element, bits)));
            }
            ValueKind::Constant(Constant::Aggregate(members)) => {
                module[members].iter().try_for_each(|&member| self.flatten(module, declared, member, cells))?;
            }
            _ => return Err(ReadError::Invalid("a variable holds an address")),
        }
        Ok(())
    }
}

impl Variable {
    pub fn is_wide(self, builder: &Builder) -> bool {
        match self {
            Self::Array(id) => builder.storage.arrays[id].columns > 1,
            Self::Shared(id) => builder.storage.shared[id].stride > WORD_BYTES,
        }
    }

    fn check_width(self, builder: &Builder, ty: Type) -> Result<()> {
        require(ty.size() < 8 || self.is_wide(builder), "it reaches two scalars of an array as one")
    }

    /// The scalars from `first` on.
    pub fn load_all(self, builder: &mut Builder, first: Value, types: &[Type]) -> Result<Vec<Value>> {
        let load = |(step, &ty)| {
            let index = after(builder, first, step);
            self.load(builder, index, ty)
        };
        (0..).zip(types).map(load).collect()
    }

    /// What is undefined leaves its cell as it is.
    pub fn store_all(self, builder: &mut Builder, first: Value, values: &[Value]) -> Result<()> {
        for (step, &value) in (0..).zip(values) {
            if builder[value].op != Op::Undefined {
                let index = after(builder, first, step);
                self.store(builder, index, value)?;
            }
        }
        Ok(())
    }

    pub fn load(self, builder: &mut Builder, index: Value, ty: Type) -> Result<Value> {
        self.check_width(builder, ty)?;
        let word = if ty == Type::Float { ty } else { Type::Int };
        let loaded = match self {
            Self::Array(array) => {
                let mut column = |column| builder.load_array(word, ArrayCell { array, row: index, column });
                if ty.size() == 8 {
                    let words = [column(0), column(1)];
                    return Ok(builder.join(ty, words));
                }
                column(0)
            }
            Self::Shared(id) => {
                let (address, is_wide) = (shared_address(builder, id, index), self.is_wide(builder));
                let loaded = builder.load(Op::LoadMemory, if is_wide { Type::Int64 } else { word }, address);
                if ty.size() == 8 {
                    return Ok(cast(builder, loaded, ty));
                }
                builder.resize(loaded, word_type(builder[loaded].ty), false)
            }
        };
        Ok(unpack(builder, loaded, ty))
    }

    pub fn store(self, builder: &mut Builder, index: Value, value: Value) -> Result<()> {
        self.check_width(builder, builder[value].ty)?;
        let value = pack(builder, value);
        match self {
            Self::Array(array) => {
                require(builder.storage.arrays[array].table.is_none(), "it writes to a constant")?;
                let words: &[_] = if builder[value].ty.size() == 8 { &split(builder, value) } else { &[value] };
                (0..)
                    .zip(words)
                    .for_each(|(column, &word)| builder.store_array(ArrayCell { array, row: index, column }, word));
            }
            Self::Shared(id) => {
                let address = shared_address(builder, id, index);
                let stored = if self.is_wide(builder) {
                    let bits = cast(builder, value, builder[value].ty.as_integer());
                    builder.resize(bits, Type::Int64, false)
                } else {
                    value
                };
                builder.store(address, stored);
            }
        }
        Ok(())
    }
}

pub fn shared_address(builder: &mut Builder, id: SharedId, index: Value) -> Address {
    Address { object: builder.shared(id), element: index, offset: builder.zero(), bytes: 0 }
}

fn after(builder: &mut Builder, index: Value, step: u32) -> Value {
    match builder.constant(index) {
        _ if step == 0 => index,
        Some(index) => builder.int(index.wrapping_add(step)),
        None => builder.binary_with(Op::IAdd, index, step),
    }
}
