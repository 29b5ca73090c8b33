//! `IDxcContainerReflection`, which lists the parts of a container, and `IDxcContainerBuilder`, which edits them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hlslc_container::root_signature::RootSignature;
use hlslc_container::{Chunk, Container, Tag};
use hlslc_dxc::parts::fit;

use crate::blob::{Blob, Owner, bytes_of};
use crate::com::{Class, Face, Foreign, Guid, Method, Out, Status, Unknown, guard, methods};
use crate::reflect;
use crate::result::{Kind, Outcome};

/// The parts that the validator does not make again from the code. Reflection can only be taken out.
const ADDABLE: [Tag; 4] = [Tag::DEBUG_MODULE, Tag::DEBUG_NAME, Tag::ROOT_SIGNATURE, Tag::PRIVATE];

fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read(blob: &Unknown) -> Result<Container<'_>, Status> {
    Container::read_unchecked(bytes_of(blob)).or(Err(Status::INVALID_ARGUMENT))
}

/// It holds the blob of a container, once that is loaded.
#[derive(Default)]
pub struct Parts(Mutex<Option<Unknown>>);

impl Class for Parts {
    const FACES: &[(&[Method], &[Guid])] = &[(
        methods![load, count, tag, contents, find, reflection],
        &[Guid::new(0xd2c21b26_8350_4bdc_976a_331ce6f4c54c)],
    )];
}

impl Parts {
    fn with<T>(&self, work: impl FnOnce(&Unknown, &[Chunk<'_>]) -> Result<T, Status>) -> Result<T, Status> {
        let blob = lock(&self.0).clone().ok_or(Status::WRONG_STATE)?;
        work(&blob, &read(&blob)?.chunks)
    }

    fn part<T>(&self, index: u32, work: impl FnOnce(&Unknown, Chunk<'_>) -> Result<T, Status>) -> Result<T, Status> {
        self.with(|blob, parts| work(blob, *parts.get(index as usize).ok_or(Status::OUT_OF_BOUNDS)?))
    }
}

unsafe extern "system" fn load(this: &Face<Parts>, blob: Foreign) -> Status {
    guard(|| {
        blob.as_ref().map(read).transpose()?;
        lock(&this.0).clone_from(&blob);
        Ok(())
    })
}

unsafe extern "system" fn count(this: &Face<Parts>, count: Out<u32>) -> Status {
    count.give(this.with(|_, parts| Ok(parts.len() as u32)))
}

unsafe extern "system" fn tag(this: &Face<Parts>, index: u32, tag: Out<u32>) -> Status {
    tag.give(this.part(index, |_, part| Ok(u32::from_le_bytes(part.tag.0))))
}

unsafe extern "system" fn contents(this: &Face<Parts>, index: u32, contents: Out<Option<Unknown>>) -> Status {
    // SAFETY: a blob keeps its bytes.
    let over =
        |blob: &Unknown, data: &[u8]| unsafe { Blob::over(data.as_ptr(), data.len(), None, Owner::Blob(blob.clone())) };
    contents.make(|| this.part(index, |blob, part| Ok(over(blob, part.data))))
}

unsafe extern "system" fn find(this: &Face<Parts>, tag: u32, index: Out<u32>) -> Status {
    let found =
        this.with(|_, parts| parts.iter().position(|it| it.tag.0 == tag.to_le_bytes()).ok_or(Status::NOT_FOUND));
    index.store(0);
    index.give(found.map(|index| index as u32))
}

unsafe extern "system" fn reflection(
    this: &Face<Parts>,
    index: u32,
    interface: &Guid,
    made: Out<Option<Unknown>>,
) -> Status {
    made.make(|| {
        this.part(index, |blob, part| match part.tag {
            Tag::DXIL | Tag::STATISTICS | Tag::DEBUG_MODULE => reflect::create(bytes_of(blob), interface),
            _ => Err(Status::NOT_IMPLEMENTED),
        })
    })
}

#[derive(Default)]
pub struct Builder(Mutex<Draft>);

#[derive(Default)]
struct Draft {
    parts: Vec<(Tag, Vec<u8>)>,
    has_new_root_signature: bool,
}

impl Class for Builder {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![start, add, remove, finish], &[Guid::new(0x334b1f50_2292_4b35_99a1_25588d8c17fe)])];
}

impl Draft {
    fn position(&self, tag: Tag) -> Option<usize> {
        self.parts.iter().position(|part| part.0 == tag)
    }

    fn finish(&self) -> Result<Vec<u8>, String> {
        let container = Container { chunks: self.parts.iter().map(|(tag, data)| Chunk { tag: *tag, data }).collect() };
        let shader = container.to_bytes();
        if let Some(part) = container.chunk(Tag::ROOT_SIGNATURE)
            && self.has_new_root_signature
        {
            fit(&RootSignature::from_chunk(part).ok_or("cannot be read")?, &shader)?;
        }
        Ok(shader)
    }
}

unsafe extern "system" fn start(this: &Face<Builder>, blob: Foreign) -> Status {
    guard(|| {
        let (container, mut draft) = (read(blob.as_ref().ok_or(Status::INVALID_ARGUMENT)?)?, lock(&this.0));
        if !draft.parts.is_empty() {
            return Err(Status::INVALID_ARGUMENT);
        }
        draft.parts = container.chunks.iter().map(|part| (part.tag, part.data.into())).collect();
        Ok(())
    })
}

unsafe extern "system" fn add(this: &Face<Builder>, tag: u32, blob: Foreign) -> Status {
    guard(|| {
        let (tag, mut draft) = (Tag(tag.to_le_bytes()), lock(&this.0));
        let data = match blob.as_ref() {
            Some(blob) if ADDABLE.contains(&tag) => bytes_of(blob),
            _ => return Err(Status::INVALID_ARGUMENT),
        };
        if draft.position(tag).is_some() {
            return Err(Status::DUPLICATE_PART);
        }
        // Private data may have any length, so it stays last.
        let at = draft.position(Tag::PRIVATE).unwrap_or(draft.parts.len());
        draft.parts.insert(at, (tag, data.into()));
        draft.has_new_root_signature |= tag == Tag::ROOT_SIGNATURE;
        Ok(())
    })
}

unsafe extern "system" fn remove(this: &Face<Builder>, tag: u32) -> Status {
    let (tag, mut draft) = (Tag(tag.to_le_bytes()), lock(&this.0));
    match draft.position(tag) {
        _ if !ADDABLE.contains(&tag) && tag != Tag::STATISTICS => Status::INVALID_ARGUMENT,
        Some(at) => {
            draft.parts.remove(at);
            Status::OK
        }
        None => Status::MISSING_PART,
    }
}

unsafe extern "system" fn finish(this: &Face<Builder>, result: Out<Option<Unknown>>) -> Status {
    result.make(|| {
        Ok(Unknown::new(match lock(&this.0).finish() {
            Ok(shader) => Outcome::made(Kind::OBJECT, Blob::of_bytes(shader, None)),
            Err(fault) => {
                Outcome::refused(Status::WRONG_ROOT_SIGNATURE, format_args!("error: the root signature {fault}"))
            }
        }))
    })
}
