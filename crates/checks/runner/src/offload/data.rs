//! The numbers of a description: their formats, and their text as bytes.

use std::fmt;

use ash::vk::Format as Vk;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::outcome::Result;
use crate::script::{Channel, Format, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum DataFormat {
    Hex8,
    Hex16,
    Hex32,
    Hex64,
    UInt16,
    UInt32,
    UInt64,
    Int16,
    Int32,
    Int64,
    /// It is written as its bits.
    Float16,
    Float32,
    Float64,
    Depth32,
    Bool,
}

impl DataFormat {
    pub fn number(self) -> Number {
        match self {
            Self::Hex8 | Self::Hex16 | Self::UInt16 => Number::U16,
            Self::Hex32 | Self::UInt32 | Self::Bool => Number::U32,
            Self::Hex64 | Self::UInt64 => Number::U64,
            Self::Int16 => Number::I16,
            Self::Int32 => Number::I32,
            Self::Int64 => Number::I64,
            Self::Float16 => Number::F16,
            Self::Float32 | Self::Depth32 => Number::F32,
            Self::Float64 => Number::F64,
        }
    }

    pub fn bytes(self) -> usize {
        if self == Self::Hex8 { 1 } else { self.number().bytes() }
    }

    pub fn parse(self, text: &str) -> Option<Vec<u8>> {
        let bits = match (self, text) {
            (Self::Bool, "true" | "false") => u64::from(text == "true"),
            (Self::Float16, _) => Number::U16.parse(text)?,
            _ => self.number().parse(text)?,
        };
        Some(bits.to_le_bytes()[..self.bytes()].into())
    }

    /// The format of a texel with so many of these.
    pub fn texel(self, channels: u32) -> Result<Format> {
        let (first, channel) = match self.number() {
            _ if self == Self::Depth32 => return Ok(Format::DEPTH),
            _ if self == Self::Hex8 => {
                ([Vk::R8_UINT, Vk::R8G8_UINT, Vk::R8G8B8_UINT, Vk::R8G8B8A8_UINT], Channel::Unsigned)
            }
            Number::U16 => {
                ([Vk::R16_UINT, Vk::R16G16_UINT, Vk::R16G16B16_UINT, Vk::R16G16B16A16_UINT], Channel::Unsigned)
            }
            Number::U32 => {
                ([Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32_UINT, Vk::R32G32B32A32_UINT], Channel::Unsigned)
            }
            Number::U64 => {
                ([Vk::R64_UINT, Vk::R64G64_UINT, Vk::R64G64B64_UINT, Vk::R64G64B64A64_UINT], Channel::Unsigned)
            }
            Number::I16 => {
                ([Vk::R16_SINT, Vk::R16G16_SINT, Vk::R16G16B16_SINT, Vk::R16G16B16A16_SINT], Channel::Signed)
            }
            Number::I32 => {
                ([Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32_SINT, Vk::R32G32B32A32_SINT], Channel::Signed)
            }
            Number::I64 => {
                ([Vk::R64_SINT, Vk::R64G64_SINT, Vk::R64G64B64_SINT, Vk::R64G64B64A64_SINT], Channel::Signed)
            }
            Number::F16 => {
                ([Vk::R16_SFLOAT, Vk::R16G16_SFLOAT, Vk::R16G16B16_SFLOAT, Vk::R16G16B16A16_SFLOAT], Channel::Float)
            }
            Number::F32 => {
                ([Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32_SFLOAT, Vk::R32G32B32A32_SFLOAT], Channel::Float)
            }
            Number::F64 => {
                ([Vk::R64_SFLOAT, Vk::R64G64_SFLOAT, Vk::R64G64B64_SFLOAT, Vk::R64G64B64A64_SFLOAT], Channel::Float)
            }
        };
        let format = first.get((channels as usize).wrapping_sub(1)).ok_or("a texel has from 1 to 4 channels")?;
        Ok(Format::new(*format, self.bytes() as u32 * channels, channel))
    }
}

/// A number as text, since only the format beside it says what it means, or a list.
pub enum Data {
    One(String),
    List(Vec<Data>),
}

impl Data {
    /// Its numbers, end to end.
    pub fn bytes(&self, format: DataFormat) -> Result<Vec<u8>> {
        match self {
            Self::One(text) => Ok(format.parse(text).ok_or_else(|| format!("'{text}' is no {format:?}"))?),
            Self::List(all) => Ok(all.iter().map(|it| it.bytes(format)).collect::<Result<Vec<_>>>()?.concat()),
        }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
        Ok(Data::One(text.into()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Data, E> {
        Ok(Data::One(value.to_string()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Data, E> {
        Ok(Data::One(value.to_string()))
    }

    /// It comes here only if it has a minus sign, which `-0` must keep.
    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Data, E> {
        Ok(Data::One(format!("-{}", value.unsigned_abs())))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Data, E> {
        Ok(Data::One(value.to_string()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Data, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Data::List)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_take_the_forms_of_c() {
        let data: Data = yaml_serde::from_str("[-0, 0x1.8p1, -Inf, [1e-1, 2]]").unwrap();
        let expected = [-0.0, 3.0, f32::NEG_INFINITY, 0.1, 2.0].map(f32::to_le_bytes).concat();
        assert_eq!(data.bytes(DataFormat::Float32), Ok(expected));
    }
}
