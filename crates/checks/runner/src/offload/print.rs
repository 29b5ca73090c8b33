//! The buffers as the suite's own runner prints them, for `CHECK:` lines to read.

use super::data::DataFormat;
use super::description::Buffer;
use super::resources::Contents;
use crate::probe::{little_endian, rank};

/// Values start in this column after their key's.
const KEY_WIDTH: usize = 17;
/// A list goes on in a new line once it has passed this column.
const WRAP_COLUMN: usize = 70;

pub fn buffers(buffers: &[Buffer], contents: &[Contents]) -> String {
    let mut text = String::from("---\nBuffers:\n");
    for (buffer, Contents { elements, counters }) in buffers.iter().zip(contents) {
        let key = |name: &str| format!("    {:KEY_WIDTH$}", format!("{name}:"));
        text += &format!("  - {:KEY_WIDTH$}{}\n{}{:?}\n", "Name:", buffer.name, key("Format"), buffer.format);
        for (name, value, usual) in
            [("Channels", buffer.channels, 1), ("Stride", buffer.stride, 0), ("ArraySize", buffer.array_size, 1)]
        {
            if value != usual {
                text += &format!("{}{value}\n", key(name));
            }
        }
        match counters[..] {
            [] => {}
            [counter] => text += &format!("{}{counter}\n", key("Counter")),
            _ => text += &list(key("Counters"), counters.iter().map(u32::to_string)),
        }
        let row = |head, data: &[u8]| {
            list(head, data.chunks(buffer.format.bytes()).map(|bytes| number(buffer.format, little_endian(bytes))))
        };
        match &elements[..] {
            [data] => text += &row(key("Data"), data),
            _ => text
                .extend(["    Data:\n".into()].into_iter().chain(elements.iter().map(|it| row("      - ".into(), it)))),
        }
        let (height, width, depth) = buffer.output_props.map_or((0, 0, 0), |it| (it.height, it.width, it.depth));
        text += "    OutputProps:\n";
        for (name, value) in [("Height", height), ("Width", width), ("Depth", depth)] {
            text += &format!("  {}{value}\n", key(name));
        }
    }
    text + "...\n"
}

fn list(head: String, values: impl Iterator<Item = String>) -> String {
    let (indent, mut line_start, mut text) = (head.len() + 2, 0, head + "[ ");
    for (index, value) in values.enumerate() {
        text += if index > 0 { ", " } else { "" };
        if text.len() - line_start > WRAP_COLUMN {
            line_start = text.len() + 1;
            text += &format!("\n{:indent$}", "");
        }
        text += &value;
    }
    text + " ]\n"
}

fn number(format: DataFormat, bits: u64) -> String {
    use DataFormat::{Depth32, Float16, Float32, Float64, Hex8, Hex16, Hex32, Hex64};
    match format {
        Hex8 | Hex16 | Hex32 | Hex64 | Float16 => format!("{bits:#X}"),
        Float32 | Depth32 => general(f32::from_bits(bits as u32).into()),
        Float64 => general(f64::from_bits(bits)),
        _ => rank(format.number(), bits).to_string(),
    }
}

/// As C's `%g`.
fn general(value: f64) -> String {
    const DIGITS: i32 = 6;
    let scientific = format!("{value:.*e}", DIGITS as usize - 1);
    let Some((digits, Ok(exponent))) = scientific.split_once('e').map(|(digits, it)| (digits, it.parse::<i32>()))
    else {
        return [if value.is_sign_negative() { "-" } else { "" }, if value.is_nan() { "nan" } else { "inf" }].concat();
    };
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    if (-4..DIGITS).contains(&exponent) {
        trimmed(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(digits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_have_six_digits() {
        let values = [0.0, -0.25, 100_000.0, 999_999.5, 1.234_567_8, 0.000_012_5, f64::NEG_INFINITY];
        assert_eq!(values.map(general), ["0", "-0.25", "100000", "1e+06", "1.23457", "1.25e-05", "-inf"]);
    }
}
