//! The `RTS0` chunk: a header, a record for each parameter, the parameters' data, then the static samplers. All is
//! 32-bit words, and offsets are in bytes from the start.

use hlslc_interface::RegisterClass;

use super::model::{Parameter, ParameterKind, Range, RootSignature, StaticSampler, Version};

const HEADER_WORDS: usize = 6;
const PARAMETER_WORDS: usize = 3;
const SAMPLER_WORDS: usize = 13;
const WORD_BYTES: usize = 4;

const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
/// The kinds of parameter that follow those two.
const DESCRIPTOR_CLASSES: [RegisterClass; 3] =
    [RegisterClass::ConstantBuffer, RegisterClass::Texture, RegisterClass::View];
const FIRST_DESCRIPTOR: u32 = 2;
const RANGE_CLASSES: [RegisterClass; 4] =
    [RegisterClass::Texture, RegisterClass::View, RegisterClass::ConstantBuffer, RegisterClass::Sampler];

fn number(classes: &[RegisterClass], class: RegisterClass) -> u32 {
    classes.iter().take_while(|&&other| other != class).count() as u32
}

fn offset(words: usize) -> u32 {
    (words * WORD_BYTES) as u32
}

impl RootSignature {
    pub fn to_chunk(&self) -> Vec<u8> {
        let flags = |range: &Range| if self.version == Version::V1_1 { Some(range.flags) } else { None };
        let mut words = vec![0; HEADER_WORDS + PARAMETER_WORDS * self.parameters.len()];
        for (index, parameter) in self.parameters.iter().enumerate() {
            let start = offset(words.len());
            let kind = match &parameter.kind {
                ParameterKind::Table(ranges) => {
                    words.extend([ranges.len() as u32, offset(words.len() + 2)]);
                    for range in ranges {
                        words.extend([number(&RANGE_CLASSES, range.class), range.count, range.register, range.space]);
                        words.extend(flags(range).into_iter().chain([range.offset]));
                    }
                    TABLE
                }
                &ParameterKind::Constants { register, space, count } => {
                    words.extend([register, space, count]);
                    CONSTANTS
                }
                ParameterKind::Descriptor(range) => {
                    words.extend([range.register, range.space].into_iter().chain(flags(range)));
                    FIRST_DESCRIPTOR + number(&DESCRIPTOR_CLASSES, range.class)
                }
            };
            let record = &mut words[HEADER_WORDS + PARAMETER_WORDS * index..][..PARAMETER_WORDS];
            record.copy_from_slice(&[kind, parameter.visibility, start]);
        }
        let [parameters, samplers] = [self.parameters.len() as u32, self.samplers.len() as u32];
        let header = [self.version as u32, parameters, offset(HEADER_WORDS), samplers, offset(words.len()), self.flags];
        words[..HEADER_WORDS].copy_from_slice(&header);
        for sampler in &self.samplers {
            words.extend(sampler.states.into_iter().chain([sampler.register, sampler.space, sampler.visibility]));
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    /// `None` if the chunk is corrupt.
    pub fn from_chunk(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader { bytes, budget: bytes.len() };
        let [version, parameters, parameters_at, samplers, samplers_at, flags] = reader.words(0, 0)?;
        let version = [Version::V1_0, Version::V1_1].into_iter().find(|&known| known as u32 == version)?;
        let parameters =
            (0..parameters).map(|index| reader.parameter(parameters_at, index, version)).collect::<Option<_>>()?;
        let sampler = |index: u32| {
            let [states @ .., register, space, visibility] = reader.words::<SAMPLER_WORDS>(samplers_at, index)?;
            Some(StaticSampler { states, register, space, visibility })
        };
        Some(Self { version, flags, parameters, samplers: (0..samplers).map(sampler).collect::<Option<_>>()? })
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// The bytes that may still be read, so that records which share their data cannot blow up.
    budget: usize,
}

impl Reader<'_> {
    /// Record `index` of the array at `start`.
    fn words<const N: usize>(&mut self, start: u32, index: u32) -> Option<[u32; N]> {
        self.budget = self.budget.checked_sub(N * WORD_BYTES)?;
        let at = (index as usize).checked_mul(N * WORD_BYTES)?.checked_add(start as usize)?;
        let (words, _) = self.bytes.get(at..)?.as_chunks::<WORD_BYTES>();
        Some(words.first_chunk::<N>()?.map(u32::from_le_bytes))
    }

    fn parameter(&mut self, start: u32, index: u32, version: Version) -> Option<Parameter> {
        let [kind, visibility, at] = self.words(start, index)?;
        let kind = match kind {
            TABLE => {
                let [count, at] = self.words(at, 0)?;
                ParameterKind::Table((0..count).map(|index| self.range(at, index, version)).collect::<Option<_>>()?)
            }
            CONSTANTS => {
                self.words(at, 0).map(|[register, space, count]| ParameterKind::Constants { register, space, count })?
            }
            _ => {
                let class = *DESCRIPTOR_CLASSES.get((kind - FIRST_DESCRIPTOR) as usize)?;
                let [register, space, flags] = match version {
                    Version::V1_0 => self.words(at, 0).map(|[register, space]| [register, space, 0])?,
                    Version::V1_1 => self.words(at, 0)?,
                };
                ParameterKind::Descriptor(Range { flags, ..Range::single(class, register, space) })
            }
        };
        Some(Parameter { visibility, kind })
    }

    fn range(&mut self, start: u32, index: u32, version: Version) -> Option<Range> {
        let [class, count, register, space, flags, offset] = match version {
            Version::V1_0 => {
                let [class, count, register, space, offset] = self.words(start, index)?;
                [class, count, register, space, 0, offset]
            }
            Version::V1_1 => self.words(start, index)?,
        };
        Some(Range { class: *RANGE_CLASSES.get(class as usize)?, register, count, space, flags, offset })
    }
}
