//! Gives the DLL a version resource, which installers and some games ask for. It is written as a COFF object, so no
//! resource compiler is needed.

use std::path::PathBuf;
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const STRINGS: [(&str, &str); 7] = [
    ("CompanyName", "hlslc"),
    ("FileDescription", "hlslc, an HLSL compiler"),
    ("FileVersion", VERSION),
    ("InternalName", "hlslc_d3dcompiler"),
    ("OriginalFilename", "hlslc_d3dcompiler.dll"),
    ("ProductName", "hlslc"),
    ("ProductVersion", VERSION),
];

const ENGLISH: u16 = 0x409;
const UTF_16: u16 = 1200;

/// Each with its number in a COFF header, and that of its relocation to an address within the image.
const MACHINES: [(&str, u16, u16); 3] = [("x86", 0x14c, 7), ("x86_64", 0x8664, 3), ("aarch64", 0xaa64, 2)];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(name).expect("Cargo sets it");
    let machine = MACHINES.iter().find(|row| row.0 == setting("CARGO_CFG_TARGET_ARCH"));
    if let Some(&(_, machine, relocation)) = machine
        && setting("CARGO_CFG_TARGET_OS") == "windows"
    {
        let path = PathBuf::from(setting("OUT_DIR")).join("version.o");
        fs::write(&path, object(machine, relocation, &version_information())).expect("the folder is Cargo's");
        println!("cargo::rustc-link-arg-cdylib={}", path.display());
    }
}

fn halves(halves: &[u16]) -> Vec<u8> {
    halves.iter().flat_map(|half| half.to_le_bytes()).collect()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

enum Value<'a> {
    None,
    Bytes(Vec<u8>),
    Text(&'a str),
}

/// One node of a `VS_VERSIONINFO`.
fn node(key: &str, value: Value<'_>, children: &[Vec<u8>]) -> Vec<u8> {
    let (value, is_text) = match value {
        Value::None => (Vec::new(), true),
        Value::Bytes(bytes) => (bytes, false),
        Value::Text(text) => (wide(text), true),
    };
    let length = if is_text { value.len() / 2 } else { value.len() };
    let mut node = [halves(&[0, length as u16, is_text.into()]), wide(key)].concat();
    for part in [&value].into_iter().chain(children) {
        node.resize(node.len().next_multiple_of(4), 0);
        node.extend(part);
    }
    let size = node.len() as u16;
    node[..2].copy_from_slice(&size.to_le_bytes());
    node
}

fn version_information() -> Vec<u8> {
    const SIGNATURE: u32 = 0xfeef_04bd;
    const LAYOUT: u32 = 0x1_0000;
    const WINDOWS_NT: u32 = 0x4_0004;
    const DLL: u32 = 2;
    let numbers = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let [major, minor, patch] = numbers.map(|number| number.parse::<u32>().expect("it is a number"));
    let (high, low) = (major << 16 | minor, patch << 16);
    let fixed = words(&[SIGNATURE, LAYOUT, high, low, high, low, 0, 0, WINDOWS_NT, DLL, 0, 0, 0]);
    let strings = STRINGS.map(|(key, text)| node(key, Value::Text(text), &[]));
    let table = node(&format!("{ENGLISH:04X}{UTF_16:04X}"), Value::None, &strings);
    let translation = node("Translation", Value::Bytes(halves(&[ENGLISH, UTF_16])), &[]);
    let children = [node("StringFileInfo", Value::None, &[table]), node("VarFileInfo", Value::None, &[translation])];
    node("VS_VERSION_INFO", Value::Bytes(fixed), &children)
}

const DIRECTORY_BYTES: u32 = 24;
/// The three directories lead to this record, which starts with the address of the resource.
const LEAF_AT: u32 = 3 * DIRECTORY_BYTES;

/// A tree of one resource, by its type, its name and its language.
fn section(resource: &[u8]) -> Vec<u8> {
    const RT_VERSION: u32 = 16;
    const IS_DIRECTORY: u32 = 1 << 31;
    const ONE_NUMBERED_ENTRY: u32 = 1 << 16;
    const LEAF_BYTES: u32 = 16;
    let directory = |id, child| words(&[0, 0, 0, ONE_NUMBERED_ENTRY, id, child]);
    let mut section = directory(RT_VERSION, IS_DIRECTORY | DIRECTORY_BYTES);
    section.extend(directory(1, IS_DIRECTORY | (2 * DIRECTORY_BYTES)));
    section.extend(directory(ENGLISH.into(), LEAF_AT));
    section.extend(words(&[LEAF_AT + LEAF_BYTES, resource.len() as u32, 0, 0]));
    section.extend(resource);
    section
}

/// An object with one section, one relocation, and one symbol, which is the section's start.
fn object(machine: u16, relocation: u16, resource: &[u8]) -> Vec<u8> {
    const NAME: &[u8; 8] = b".rsrc\0\0\0";
    const HEADERS_BYTES: u32 = 60;
    const RELOCATION_BYTES: u32 = 10;
    const ALIGNED_READABLE_DATA: u32 = 0x4030_0040;
    const STATIC: u16 = 3;
    const EMPTY_STRING_TABLE: u32 = 4;
    let section = section(resource);
    let size = section.len() as u32;
    let (relocation_at, symbol_at) = (HEADERS_BYTES + size, HEADERS_BYTES + size + RELOCATION_BYTES);
    let file_header = [halves(&[machine, 1]), words(&[0, symbol_at, 1, 0])].concat();
    let section_header =
        [NAME.into(), words(&[0, 0, size, HEADERS_BYTES, relocation_at, 0, 1, ALIGNED_READABLE_DATA])].concat();
    let relocation = [words(&[LEAF_AT, 0]), halves(&[relocation])].concat();
    let symbol = [NAME.into(), words(&[0]), halves(&[1, 0, STATIC])].concat();
    [file_header, section_header, section, relocation, symbol, words(&[EMPTY_STRING_TABLE])].concat()
}
