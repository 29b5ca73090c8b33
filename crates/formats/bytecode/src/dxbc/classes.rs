//! The `IFCE` chunk: the classes that a shader's interface slots can hold, and its named instances of them.

use std::fmt::{self, Display, Formatter};

use hlslc_container::{Block, Cursor, ReadError, halves, pair};
use hlslc_interface::{Class, Placement, REGISTER_BYTES, RegisterClass, WORD_BYTES};

const HEADER_WORDS: u32 = 9;
const SLOT_WORDS: u32 = 4;
const CLASS_WORDS: u32 = 3;
const INSTANCE_WORDS: u32 = 4;
/// In place of a register that an instance does not have.
const NONE: u32 = 0xffff;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes {
    pub slots: Vec<SlotRange>,
    pub classes: Vec<Class>,
    pub instances: Vec<ClassInstance>,
}

/// The slots of one pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotRange {
    pub count: u32,
    /// Each class that it can hold, with its function table.
    pub tables: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassInstance {
    pub name: String,
    pub class: u32,
    pub elements: u32,
    /// Its constant buffer, its first register there, its first texture and its first sampler.
    pub registers: [u32; 4],
}

impl Classes {
    /// Function tables are numbered by slot, then by class.
    pub fn of(placement: &Placement<'_>) -> Self {
        let (interface, linkage, mut classes) = (placement.interface, &placement.interface.linkage, Vec::new());
        for &class in placement.pointers.iter().flat_map(|&pointer| &linkage.pointers[pointer].classes) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        let number = |class| classes.iter().position(|&used| used == class).map(|at| at as u32);
        let mut tables = 0..;
        let slots = placement.pointers.iter().map(|&pointer| &linkage.pointers[pointer]).map(|pointer| SlotRange {
            count: pointer.slots(),
            tables: pointer.classes.iter().filter_map(|&class| number(class).zip(tables.next())).collect(),
        });
        let register = |id| Some(placement.bound(id)?.binding.register);
        let instances = linkage.instances.iter().filter_map(|instance| {
            let reads = |class| linkage.classes[instance.class].reads(class);
            let first = |class| {
                let object = instance.objects.iter().find(|&&id| interface.resources[id].kind.class() == class);
                if reads(class) { register(*object?) } else { None }
            };
            let data = if reads(RegisterClass::ConstantBuffer) { instance.data.as_ref() } else { None };
            let registers = [
                data.and_then(|&(buffer, _)| register(buffer)),
                data.map(|(_, bytes)| bytes.start / REGISTER_BYTES),
                first(RegisterClass::Texture),
                first(RegisterClass::Sampler),
            ];
            let (name, elements, registers) =
                (instance.name.clone(), instance.elements, registers.map(|it| it.unwrap_or(NONE)));
            Some(ClassInstance { name, class: number(instance.class)?, elements, registers })
        });
        let classes = classes.iter().map(|&class| linkage.classes[class].clone());
        Self { slots: slots.collect(), classes: classes.collect(), instances: instances.collect() }
    }

    pub(super) fn write(&self, out: &mut Block<'_>) {
        let [slots, classes, instances] =
            [self.slots.len(), self.classes.len(), self.instances.len()].map(|count| count as u32);
        let [_, slots_at, classes_at, instances_at] =
            [HEADER_WORDS, SLOT_WORDS * slots, CLASS_WORDS * classes, INSTANCE_WORDS * instances]
                .map(|words| out.reserve(WORD_BYTES * words));
        let total = self.slots.iter().map(|range| range.count).sum();
        out.set(0, &[instances, classes, slots, total, instances_at, classes_at, slots_at]);
        for (index, range) in (0..).zip(&self.slots) {
            let numbers: Vec<u8> = range.tables.iter().flat_map(|&(class, _)| (class as u16).to_le_bytes()).collect();
            let tables: Vec<u32> = range.tables.iter().map(|&(_, table)| table).collect();
            let record = [range.count, tables.len() as u32, out.bytes(&numbers), out.words(&tables)];
            out.set(slots_at + WORD_BYTES * SLOT_WORDS * index, &record);
        }
        for (index, instance) in (0..).zip(&self.instances) {
            let [buffer, offset, texture, sampler] = instance.registers;
            let (name, class) = (out.text(&instance.name), pair(instance.class, instance.elements));
            let record = [name, class, pair(buffer, offset), pair(texture, sampler)];
            out.set(instances_at + WORD_BYTES * INSTANCE_WORDS * index, &record);
            out.align();
        }
        for (index, class) in (0..).zip(&self.classes) {
            let record = [out.text(&class.name), pair(0, class.registers), pair(class.textures, class.samplers)];
            out.set(classes_at + WORD_BYTES * CLASS_WORDS * index, &record);
            out.align();
        }
    }

    pub fn read(chunk: &[u8]) -> Result<Self, ReadError> {
        let start = Cursor::new(chunk, "the class table");
        let [instances, classes, slots, _, instances_at, classes_at, slots_at] = start.at(0)?.array()?;
        // No two slots share their lists, so this bounds the work.
        let mut room = chunk.len() as u32;
        let slots = start.records(slots_at, slots, |[count, length, numbers_at, tables_at]| {
            room = room.checked_sub(length).ok_or(ReadError::Missing("end of the class table"))?;
            let numbers = start.at(numbers_at)?.bytes(length.saturating_mul(2))?.as_chunks().0.iter();
            let tables = start.records(tables_at, length, |[table]| Ok(table))?;
            Ok(SlotRange { count, tables: numbers.map(|&it| u16::from_le_bytes(it).into()).zip(tables).collect() })
        })?;
        let classes = start.records(classes_at, classes, |[name, size, objects]| {
            let ([_, registers], [textures, samplers]) = (halves(size), halves(objects));
            Ok(Class { name: start.text(name)?, registers, textures, samplers })
        })?;
        let instances = start.records(instances_at, instances, |[name, class, data, objects]| {
            let [[class, elements], [buffer, offset], [texture, sampler]] = [class, data, objects].map(halves);
            let registers = [buffer, offset, texture, sampler];
            Ok(ClassInstance { name: start.text(name)?, class, elements, registers })
        })?;
        Ok(Self { slots, classes, instances })
    }
}

/// The tables of the listing.
impl Display for Classes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "//\n// Available Class Types:\n//\n// Name                             ID CB Stride Texture Sampler"
        )?;
        writeln!(f, "// ------------------------------ ---- --------- ------- -------")?;
        for (id, Class { name, registers, textures, samplers }) in self.classes.iter().enumerate() {
            writeln!(f, "// {name:<30} {id:>4} {registers:>9} {textures:>7} {samplers:>7}")?;
        }
        if !self.instances.is_empty() {
            writeln!(f, "//\n// Available Class Instances:\n//")?;
            writeln!(f, "// Name                        Type CB CB Offset Texture Sampler")?;
            writeln!(f, "// --------------------------- ---- -- --------- ------- -------")?;
        }
        for ClassInstance { name, class, registers, .. } in &self.instances {
            let [buffer, offset, texture, sampler] =
                registers.map(|it| if it == NONE { "-".into() } else { it.to_string() });
            writeln!(f, "// {name:<27} {class:>4} {buffer:>2} {offset:>9} {texture:>7} {sampler:>7}")?;
        }
        let total: u64 = self.slots.iter().map(|range| u64::from(range.count)).sum();
        writeln!(f, "//\n// Interface slots, {total} total:\n//\n//             Slots")?;
        let rule = format!("// +----------+---------+{:-<39}", "");
        writeln!(f, "{rule}")?;
        let mut first = 0;
        for range in &self.slots {
            let next = first + u64::from(range.count);
            let slots = if range.count > 1 { format!("{first:>3}-{:<3}", next - 1) } else { format!("{first:>3}") };
            let (classes, tables): (String, String) =
                range.tables.iter().map(|(class, table)| (format!("{class:<5}"), format!("{table:<5}"))).unzip();
            writeln!(f, "// | Type ID  | {slots:<7} |{classes}\n// | Table ID |         |{tables}\n{rule}")?;
            first = next;
        }
        Ok(())
    }
}
