//! Reads the functions of a library, and finds the variables of its resources.

use hlslc_bitcode::{FunctionId, GlobalId, Module, ValueKind};
use hlslc_container::{Result, present, require};
use hlslc_target::Profile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::Entries;
use super::read::{entry, function};
use super::tags::{self, annotation};
use super::tuple::Tuple;
use crate::description::{Description, Parameter, STAGES};

const MOST_FUNCTIONS: usize = 1 << 14;

/// That of a shader is empty.
#[derive(Default)]
pub struct Contents {
    /// The shaders, and then the other functions that have code.
    pub members: Vec<Defined>,
    /// The position of the range that each variable stands for.
    pub ranges: FxHashMap<GlobalId, usize>,
    /// Which way the parameters of the annotated functions pass. The result comes first.
    pub parameters: FxHashMap<FunctionId, Vec<Parameter>>,
}

pub struct Defined {
    /// It has no resources. The name of its entry is its symbol.
    pub description: Description,
    pub entries: Entries,
}

impl Contents {
    /// `whole` is the description that the module has.
    pub fn read(module: &Module, whole: &Description) -> Result<Self> {
        let (mut contents, shaders) = (Self::default(), Tuple::named(module, tags::ENTRIES).from(1));
        require(shaders.len().max(module.functions.len()) <= MOST_FUNCTIONS, "the library has too many functions")?;
        for shader in shaders.tuples() {
            let shader = shader?;
            let number = present(shader.tuple(4)?.find(tags::entry::STAGE)?, "a shader has no stage")?.word(0)?;
            let stage = *present(STAGES.get(number as usize), "a shader has an unknown stage")?;
            let mut description = Description::new(Profile { stage, ..whole.profile }, whole.validator);
            let entries = entry(&mut description, shader)?;
            contents.members.push(Defined { description, entries });
        }
        let taken =
            contents.members.iter().flat_map(|it| it.entries.patch_constants.into_iter().chain([it.entries.main]));
        let taken: FxHashSet<_> = taken.collect();
        for (main, it) in module.functions.enumerate().filter(|(id, it)| !it.blocks.is_empty() && !taken.contains(id)) {
            let description =
                Description { entry_name: module[it.name].into(), ..Description::new(whole.profile, whole.validator) };
            contents.members.push(Defined { description, entries: Entries { main, patch_constants: None } });
        }
        let classes = Tuple::named(module, tags::RESOURCES).tuple(0)?.tuples().take(4).collect::<Result<Vec<_>>>()?;
        for (position, record) in classes.into_iter().flat_map(Tuple::tuples).enumerate() {
            if let ValueKind::Global(id) = module[module.base(record?.value(1)?)].kind {
                contents.ranges.insert(id, position);
            }
        }
        for list in Tuple::named(module, tags::ANNOTATIONS).tuples().take(2) {
            contents.annotate(list?)?;
        }
        Ok(contents)
    }

    fn annotate(&mut self, list: Tuple<'_>) -> Result<()> {
        const MOST_PARAMETERS: usize = 1024;
        let parameter = |annotated: Result<Tuple<'_>>| {
            let direction = annotated?.word(0)?;
            Ok(Parameter { passes_in: direction != 1, passes_out: direction != 0, leaf: None })
        };
        let count = if list.word(0)? == annotation::FUNCTIONS { list.len().min(2 * MOST_FUNCTIONS) } else { 0 };
        for at in (1..count).step_by(2) {
            let parameters = list.tuple(at + 1)?.tuples().take(MOST_PARAMETERS).map(parameter);
            self.parameters.insert(function(list, at)?, parameters.collect::<Result<_>>()?);
        }
        Ok(())
    }
}
