//! The way to one scalar of a variable. Scalars that lie in one vector are read and written together.

use smallvec::SmallVec;
use spirv::{Decoration, Op as Spv, StorageClass};

use crate::values::{Held, construct, gather};
use crate::writer::{Id, Ids, Kind, Writer};

#[derive(Clone)]
pub struct Path {
    pub class: StorageClass,
    /// The variable, then the indexes down to a vector or a scalar.
    pub chain: Ids,
    pub kind: Kind,
    pub width: u8,
    pub lane: u8,
    /// Its descriptor differs between invocations.
    pub is_non_uniform: bool,
}

pub type Paths = SmallVec<[Path; 4]>;

impl Path {
    pub fn scalar(class: StorageClass, kind: Kind, chain: &[Id]) -> Self {
        Self { class, chain: chain.into(), kind, width: 1, lane: 0, is_non_uniform: false }
    }

    pub fn pointer_to(&self, writer: &mut Writer, pointee: Id, chain: &[Id]) -> Id {
        let ty = if let [variable] = *chain { return variable } else { writer.pointer(self.class, pointee) };
        if !self.is_non_uniform {
            return writer.shared_value(Spv::AccessChain, ty, chain);
        }
        let pointer = writer.value(Spv::AccessChain, ty, chain);
        writer.decorate(pointer, Decoration::NonUniform, &[]);
        pointer
    }

    pub fn vector_pointer(&self, writer: &mut Writer) -> Id {
        let pointee = writer.numeric(self.kind, self.width.into());
        self.pointer_to(writer, pointee, &self.chain)
    }

    pub fn scalar_pointer(&self, writer: &mut Writer) -> Id {
        let (pointee, mut chain) = (writer.numeric(self.kind, 1), self.chain.clone());
        chain.extend((self.width > 1).then(|| writer.uint(self.lane.into())));
        self.pointer_to(writer, pointee, &chain)
    }

    fn is_read_only(&self) -> bool {
        matches!(self.class, StorageClass::Input | StorageClass::Uniform | StorageClass::PushConstant)
    }
}

pub fn load(writer: &mut Writer, paths: &[Path], kind: Kind) -> Id {
    let mut lanes = SmallVec::<[Held; 4]>::new();
    for run in paths.chunk_by(|a, b| a.chain == b.chain) {
        let path @ &Path { kind, width, .. } = &run[0];
        if path.is_read_only() || run.len() == usize::from(width) {
            let (ty, pointer) = (writer.numeric(kind, width.into()), path.vector_pointer(writer));
            let emit = if path.is_read_only() { Writer::shared_value } else { Writer::value };
            let id = emit(writer, Spv::Load, ty, &[pointer]);
            lanes.extend(run.iter().map(|path| Held { id, kind, width, lane: path.lane }));
        } else {
            for path in run {
                let (ty, pointer) = (writer.numeric(kind, 1), path.scalar_pointer(writer));
                lanes.push(Held { id: writer.value(Spv::Load, ty, &[pointer]), kind, width: 1, lane: 0 });
            }
        }
    }
    gather(writer, &lanes, kind)
}

/// Whether some paths are all the lanes of one vector, in order.
pub fn are_whole(paths: &[Path]) -> bool {
    paths.len() == usize::from(paths[0].width)
        && (0..).zip(paths).all(|(lane, it)| it.lane == lane && it.chain == paths[0].chain)
}

/// `scalars` have the kinds of their paths.
pub fn store(writer: &mut Writer, paths: &[Path], scalars: &[Id]) {
    if are_whole(paths) {
        let (pointer, vector) = (paths[0].vector_pointer(writer), construct(writer, paths[0].kind, scalars));
        return writer.statement(Spv::Store, &[pointer, vector]);
    }
    for (path, &scalar) in paths.iter().zip(scalars) {
        let pointer = path.scalar_pointer(writer);
        writer.statement(Spv::Store, &[pointer, scalar]);
    }
}
