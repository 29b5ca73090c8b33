//! The way to one scalar of a variable. Scalars that lie in one vector are read and written together.

use smallvec::SmallVec;
use spirv::{Decoration, GlslStd450Op as GLOp, MemoryAccess, Op as Spv, StorageClass};

use crate::lanes::{Held, Lanes, construct, gather};
use crate::peephole::of_either_sign;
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
    /// It holds one value for as long as the shader runs.
    pub is_read_only: bool,
    /// Which half of a double is meant, where the IR moves them as words.
    pub word: Option<u8>,
    /// What the source promises of the address that a path into the device's memory starts at.
    pub alignment: u32,
    pub matrix_row: Option<MatrixRow>,
}

/// Which of a matrix's vectors the last index of a path picks.
#[derive(Clone, Copy)]
pub struct MatrixRow {
    pub row: u8,
    pub rows: u8,
}

pub type Paths = SmallVec<[Path; 4]>;

impl Path {
    pub fn scalar(class: StorageClass, kind: Kind, chain: &[Id]) -> Self {
        let (chain, is_read_only) = (chain.into(), class == StorageClass::Input);
        let (is_non_uniform, word, alignment, matrix_row) = Default::default();
        Self { class, chain, kind, width: 1, lane: 0, is_non_uniform, is_read_only, word, alignment, matrix_row }
    }

    pub fn pointer_to(&self, writer: &mut Writer, pointee: Id, chain: &[Id]) -> Id {
        let ty = if let [variable] = *chain { return variable } else { writer.pointer(self.class, pointee) };
        let chain: &Ids = &chain.iter().map(|&index| of_either_sign(writer, index)).collect();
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
        if self.width > 1 {
            chain.push(writer.uint(self.lane.into()));
        }
        self.pointer_to(writer, pointee, &chain)
    }

    /// Adds the alignment, which the device's memory needs, to the operands of a load or a store.
    fn aligned(&self, operands: &[Id]) -> Ids {
        let mut operands = Ids::from_slice(operands);
        if self.class == StorageClass::PhysicalStorageBuffer {
            let promised = if operands[0] == self.chain[0] { self.alignment } else { 0 };
            operands.extend([MemoryAccess::ALIGNED.bits(), promised.max(self.kind.size())]);
        }
        operands
    }

    fn load(&self, writer: &mut Writer, ty: Id, pointer: Id) -> Id {
        let emit = if self.is_read_only { Writer::shared_value } else { Writer::value };
        emit(writer, Spv::Load, ty, &self.aligned(&[pointer]))
    }

    pub fn store(&self, writer: &mut Writer, pointer: Id, vector: Id) {
        writer.statement(Spv::Store, &self.aligned(&[pointer, vector]));
    }

    /// The type of what is moved along it.
    pub fn moved_kind(&self) -> Kind {
        if self.word.is_some() { Kind::Uint } else { self.kind }
    }

    fn load_scalar(&self, writer: &mut Writer) -> Id {
        let (ty, pointer) = (writer.numeric(self.kind, 1), self.scalar_pointer(writer));
        self.load(writer, ty, pointer)
    }

    /// The two words of a double.
    fn load_words(&self, writer: &mut Writer) -> Id {
        let (pair, double) = (writer.numeric(Kind::Uint, 2), self.load_scalar(writer));
        writer.extended(GLOp::UnpackDouble2x32, pair, &[double])
    }

    fn is_at(&self, other: &Self) -> bool {
        (&self.chain, self.lane) == (&other.chain, other.lane)
    }

    /// The whole matrix that it leads into.
    pub fn load_matrix(&self, writer: &mut Writer) -> Id {
        let ty = writer.matrix(self.kind, self.matrix_row.expect("it is in a matrix").rows, self.width);
        let pointer = self.pointer_to(writer, ty, self.parent());
        self.load(writer, ty, pointer)
    }

    pub fn parent(&self) -> &[Id] {
        &self.chain[..self.chain.len() - 1]
    }
}

pub fn load(writer: &mut Writer, paths: &[Path], kind: Kind) -> Id {
    let mut lanes = SmallVec::<[Held; 4]>::new();
    if let Some(column) = load_column(writer, paths) {
        lanes.extend(paths.iter().filter_map(|path| Some(Held { lane: path.matrix_row?.row, ..column })));
        return gather(writer, &lanes, kind);
    }
    for run in paths.chunk_by(|a, b| a.chain == b.chain) {
        let path @ &Path { kind, width, .. } = &run[0];
        if path.word.is_some() {
            for words in run.chunk_by(Path::is_at) {
                let id = words[0].load_words(writer);
                let pair = Held { id, kind: Kind::Uint, width: 2, lane: 0 };
                lanes.extend(words.iter().map(|it| Held { lane: it.word.unwrap_or(0), ..pair }));
            }
        } else if path.is_read_only || run.len() == usize::from(width) {
            let (ty, pointer) = (writer.numeric(kind, width.into()), path.vector_pointer(writer));
            let id = path.load(writer, ty, pointer);
            lanes.extend(run.iter().map(|path| Held { id, kind, width, lane: path.lane }));
        } else {
            lanes.extend(run.iter().map(|path| Held { id: path.load_scalar(writer), kind, width: 1, lane: 0 }));
        }
    }
    gather(writer, &lanes, kind)
}

/// The column of a matrix that the paths run down, if they do.
fn load_column(writer: &mut Writer, paths: &[Path]) -> Option<Held> {
    let (first, MatrixRow { rows, .. }) = (&paths[0], paths[0].matrix_row?);
    let is_in_column = |it: &Path| it.matrix_row.is_some() && (it.parent(), it.lane) == (first.parent(), first.lane);
    let spans_rows = paths.iter().any(|it| it.chain != first.chain);
    if !(first.is_read_only
        && matches!(first.kind, Kind::Float | Kind::Half)
        && spans_rows
        && paths.iter().all(is_in_column))
    {
        return None;
    }
    let (kind, columns) = (first.kind, first.width);
    let (transposed, column) = (writer.matrix(kind, columns, rows), writer.numeric(kind, rows.into()));
    let matrix = first.load_matrix(writer);
    let transposed = writer.shared_value(Spv::Transpose, transposed, &[matrix]);
    let id = writer.shared_value(Spv::CompositeExtract, column, &[transposed, first.lane.into()]);
    Some(Held { id, kind, width: rows, lane: 0 })
}

/// Whether some paths are all the lanes of one vector, in order.
pub fn are_whole(paths: &[Path]) -> bool {
    paths.len() == usize::from(paths[0].width)
        && paths[0].word.is_none()
        && (0..).zip(paths).all(|(lane, it)| it.lane == lane && it.chain == paths[0].chain)
}

/// `scalars` have the kinds of their paths, but the words of a double are `Uint`s.
pub fn store(writer: &mut Writer, paths: &[Path], scalars: &[Id]) {
    if are_whole(paths) {
        let (pointer, vector) = (paths[0].vector_pointer(writer), construct(writer, paths[0].kind, scalars));
        return paths[0].store(writer, pointer, vector);
    }
    let mut scalars = scalars.iter().copied();
    for run in paths.chunk_by(|a, b| a.word.is_some() && a.is_at(b)) {
        let mut words = [None; 2];
        run.iter().for_each(|path| words[usize::from(path.word.unwrap_or(0))] = scalars.next());
        let stored = if run[0].word.is_some() { Some(joined(writer, &run[0], words)) } else { words[0] };
        let pointer = run[0].scalar_pointer(writer);
        run[0].store(writer, pointer, stored.expect("each path has a scalar"));
    }
}

/// A double with new words. It keeps one that is not given.
fn joined(writer: &mut Writer, path: &Path, words: [Option<Id>; 2]) -> Id {
    let words = [0, 1].map(|lane| {
        words[usize::from(lane)].unwrap_or_else(|| {
            let old = Held { id: path.load_words(writer), kind: Kind::Uint, width: 2, lane };
            gather(writer, &[old], Kind::Uint)
        })
    });
    let pair = construct(writer, Kind::Uint, &words);
    Lanes::single(writer).extended(GLOp::PackDouble2x32, Kind::Double, &[pair])
}
