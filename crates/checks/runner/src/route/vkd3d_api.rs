//! The part of libvkd3d-shader's C interface that turns bytecode into SPIR-V, loaded at run time.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use libloading::Library;

use crate::outcome::Result;

pub mod structure {
    pub const COMPILE: u32 = 0;
    pub const INTERFACE: u32 = 1;
    pub const SCAN_DESCRIPTORS: u32 = 2;
    pub const DOMAIN_TARGET: u32 = 3;
    pub const SPIRV_TARGET: u32 = 4;
    pub const SCAN_SIGNATURES: u32 = 9;
    pub const VARYING_MAP: u32 = 10;
    pub const SCAN_TESSELLATION: u32 = 13;
}

pub mod descriptor {
    pub const SHADER_RESOURCE: u32 = 0;
    pub const UNORDERED: u32 = 1;
    pub const CONSTANTS: u32 = 2;
    pub const HAS_COUNTER: u32 = 1;
    pub const COMPARES: u32 = 4;
    pub const UNBOUNDED: u32 = u32::MAX;
}

pub mod resource {
    pub const NONE: u32 = 0;
    pub const BUFFER: u32 = 1;
    pub const TEXTURE_1D: u32 = 2;
    pub const TEXTURE_2D_MULTISAMPLED: u32 = 4;
    pub const TEXTURE_3D: u32 = 5;
    pub const TEXTURE_CUBE: u32 = 6;
    pub const TEXTURE_1D_ARRAY: u32 = 7;
    pub const TEXTURE_2D_ARRAY: u32 = 8;
    pub const TEXTURE_2D_MULTISAMPLED_ARRAY: u32 = 9;
    pub const TEXTURE_CUBE_ARRAY: u32 = 10;
}

/// What a resource holds.
pub mod data {
    pub const INT: u32 = 3;
    pub const UINT: u32 = 4;
}

/// What a signature's element holds.
pub mod component {
    pub const UINT: u32 = 1;
    pub const INT: u32 = 2;
    pub const UINT16: u32 = 9;
    pub const INT16: u32 = 10;
}

pub mod extension {
    pub const DEMOTE: u32 = 1;
    pub const DESCRIPTOR_INDEXING: u32 = 2;
    pub const STENCIL_EXPORT: u32 = 3;
    pub const VIEWPORT_INDEX_LAYER: u32 = 4;
    pub const INTERLOCK: u32 = 5;
}

pub mod option {
    pub const API_VERSION: u32 = 4;
    pub const TYPED_UAV: u32 = 5;
    pub const WRITE_POINT_SIZE: u32 = 6;
    pub const FEATURES: u32 = 10;
    pub const VERSION_1_15: u32 = 15;
    pub const UNKNOWN_FORMAT: u32 = 1;
    pub const INT64: u32 = 1;
    pub const FLOAT64: u32 = 2;
    pub const WAVES: u32 = 4;
}

pub mod source {
    pub const DXBC: u32 = 1;
    pub const D3D9: u32 = 3;
    pub const DXIL: u32 = 4;
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bytes: &'a [u8],
    /// One of [`source`].
    pub kind: u32,
}

pub const BINDS_BUFFER: u32 = 1;
pub const BINDS_IMAGE: u32 = 2;
pub const VISIBLE_TO_ALL: u32 = 0;
pub const VULKAN_1_1: u32 = 3;
const TARGET_SPIRV: u32 = 1;
const LOG_ERRORS: u32 = 1;
/// The first version that can tell a domain shader what its hull shader chose.
const LEAST_VERSION: (u32, u32) = (1, 15);

/// A structure in a chain of them.
#[repr(C)]
pub struct Chained<T> {
    kind: u32,
    next: *mut c_void,
    pub fields: T,
}

impl<T> Chained<T> {
    pub fn new(kind: u32, next: *mut c_void, fields: T) -> Self {
        Self { kind, next, fields }
    }

    pub fn link(&mut self) -> *mut c_void {
        ptr::from_mut(self).cast()
    }
}

#[repr(C)]
pub struct Array<T> {
    start: *const T,
    count: u32,
}

impl<T> Array<T> {
    pub const EMPTY: Self = Self { start: ptr::null(), count: 0 };

    pub fn of(items: &[T]) -> Self {
        Self { start: items.as_ptr(), count: items.len() as u32 }
    }

    /// # Safety
    /// The library filled this in, and has not freed it.
    unsafe fn items(&self) -> &[T] {
        // SAFETY: the caller's promise.
        if self.count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.start, self.count as usize) } }
    }
}

#[repr(C)]
struct Bytes(*const u8, usize);

#[repr(C)]
struct CompileInfo {
    source: Bytes,
    source_type: u32,
    target_type: u32,
    options: *const [u32; 2],
    option_count: u32,
    log_level: u32,
    source_name: *const c_char,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DescriptorInfo {
    pub kind: u32,
    pub space: u32,
    pub register: u32,
    pub resource: u32,
    pub data_type: u32,
    pub flags: u32,
    pub count: u32,
}

#[repr(C)]
struct SignatureElement {
    name: *const c_char,
    index: u32,
    stream: u32,
    system_value: u32,
    component_type: u32,
    register: u32,
    mask: u32,
    used_mask: u32,
    precision: u32,
}

/// The output primitive and the partitioning, which a domain shader is told of its hull shader.
pub type Tessellation = [u32; 2];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DescriptorBinding {
    pub set: u32,
    pub binding: u32,
    pub count: u32,
}

#[repr(C)]
pub struct ResourceBinding {
    pub kind: u32,
    pub space: u32,
    pub register: u32,
    pub visibility: u32,
    pub flags: u32,
    pub place: DescriptorBinding,
}

#[repr(C)]
pub struct CounterBinding {
    pub space: u32,
    pub register: u32,
    pub visibility: u32,
    pub place: DescriptorBinding,
    pub offset: u32,
}

#[repr(C)]
pub struct Interface {
    pub bindings: Array<ResourceBinding>,
    pub push_constants: Array<c_void>,
    pub combined_samplers: Array<c_void>,
    pub counters: Array<CounterBinding>,
}

/// A parameter whose value is an unsigned constant.
#[repr(C)]
pub struct Parameter {
    name: u32,
    kind: u32,
    data_type: u32,
    value: u32,
}

impl Parameter {
    pub fn sample_count(value: u32) -> Self {
        const RASTERIZER_SAMPLE_COUNT: u32 = 1;
        const IMMEDIATE: u32 = 1;
        const UNSIGNED: u32 = 1;
        Self { name: RASTERIZER_SAMPLE_COUNT, kind: IMMEDIATE, data_type: UNSIGNED, value }
    }
}

#[repr(C)]
pub struct SpirvTarget {
    pub entry_point: *const c_char,
    pub environment: u32,
    pub extensions: Array<u32>,
    pub parameters: *const Parameter,
    pub parameter_count: u32,
    pub dual_source_blending: bool,
    pub output_swizzles: Array<u32>,
}

pub struct Element {
    pub semantic: String,
    pub index: u32,
    pub register: u32,
    pub component_type: u32,
    mask: u32,
}

/// Sends an output, by its place in the signature, to a register of the next stage.
#[repr(C)]
pub struct Link {
    output: u32,
    register: u32,
    mask: u32,
}

impl Link {
    /// An input that no output matches names the place after the last.
    pub fn all(outputs: &[Element], inputs: &[Element]) -> Vec<Self> {
        let link = |input: &Element| {
            let matches = |it: &Element| it.index == input.index && it.semantic.eq_ignore_ascii_case(&input.semantic);
            let output = outputs.iter().position(matches).unwrap_or(outputs.len()) as u32;
            Self { output, register: input.register, mask: input.mask }
        };
        inputs.iter().map(link).collect()
    }
}

/// What a shader declares.
pub struct Scan {
    pub descriptors: Vec<DescriptorInfo>,
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub tessellation: Tessellation,
}

type Info = Chained<CompileInfo>;

pub struct Api {
    scan: unsafe extern "C" fn(*const Info, *mut *mut c_char) -> c_int,
    compile: unsafe extern "C" fn(*const Info, *mut Bytes, *mut *mut c_char) -> c_int,
    free_messages: unsafe extern "C" fn(*mut c_char),
    free_code: unsafe extern "C" fn(*mut Bytes),
    free_descriptors: unsafe extern "C" fn(*mut c_void),
    free_signatures: unsafe extern "C" fn(*mut c_void),
    _library: Library,
}

impl Api {
    pub fn load() -> Result<Self> {
        const NAME: &str = match std::env::consts::OS.as_bytes() {
            b"windows" => "libvkd3d-shader-1.dll",
            b"macos" => "libvkd3d-shader.1.dylib",
            _ => "libvkd3d-shader.so.1",
        };
        let (major, minor) = LEAST_VERSION;
        let failure = |error| format!("cannot load libvkd3d-shader {major}.{minor} or later: {error}");
        // SAFETY: the library has no harmful initialiser, and each function has the type that its header declares.
        let load = || unsafe {
            let library = Library::new(NAME)?;
            let mut version = (0, 0);
            type Version = unsafe extern "C" fn(*mut u32, *mut u32) -> *const c_char;
            library.get::<Version>(b"vkd3d_shader_get_version")?(&mut version.0, &mut version.1);
            let api = Self {
                scan: *library.get(b"vkd3d_shader_scan")?,
                compile: *library.get(b"vkd3d_shader_compile")?,
                free_messages: *library.get(b"vkd3d_shader_free_messages")?,
                free_code: *library.get(b"vkd3d_shader_free_shader_code")?,
                free_descriptors: *library.get(b"vkd3d_shader_free_scan_descriptor_info")?,
                free_signatures: *library.get(b"vkd3d_shader_free_scan_signature_info")?,
                _library: library,
            };
            Ok((api, version))
        };
        match load().map_err(|error: libloading::Error| failure(error.to_string()))? {
            (api, version) if version >= LEAST_VERSION => Ok(api),
            (_, (major, minor)) => Err(failure(format!("this is {major}.{minor}")).into()),
        }
    }

    pub fn scan(&self, source: Source<'_>, options: &[[u32; 2]]) -> Result<Scan> {
        let mut tessellation = Chained::new(structure::SCAN_TESSELLATION, ptr::null_mut(), Tessellation::default());
        let empty = [const { Array::<SignatureElement>::EMPTY }; 3];
        let mut signatures = Chained::new(structure::SCAN_SIGNATURES, tessellation.link(), empty);
        let mut descriptors = Chained::new(structure::SCAN_DESCRIPTORS, signatures.link(), Array::EMPTY);
        let (info, mut messages) = (info(source, options, descriptors.link()), ptr::null_mut());
        // SAFETY: the chain outlives the call, and what the call fills in is copied before it is freed.
        unsafe {
            self.conclude((self.scan)(&info, &mut messages), messages)?;
            let element = |it: &SignatureElement| {
                let &SignatureElement { name, index, register, component_type, mask, .. } = it;
                let semantic = CStr::from_ptr(name).to_string_lossy().into();
                Element { semantic, index, register, component_type, mask }
            };
            let [inputs, outputs] = [0, 1].map(|side| signatures.fields[side].items().iter().map(element).collect());
            let declared = descriptors.fields.items().to_vec();
            (self.free_descriptors)(descriptors.link());
            (self.free_signatures)(signatures.link());
            Ok(Scan { descriptors: declared, inputs, outputs, tessellation: tessellation.fields })
        }
    }

    /// # Safety
    /// `chain` is a live chain of structures, and so is all that they point to.
    pub unsafe fn compile(&self, source: Source<'_>, options: &[[u32; 2]], chain: *mut c_void) -> Result<Vec<u32>> {
        let (mut code, mut messages) = (Bytes(ptr::null(), 0), ptr::null_mut());
        // SAFETY: the caller's promise. The code is copied before it is freed.
        unsafe {
            self.conclude((self.compile)(&info(source, options, chain), &mut code, &mut messages), messages)?;
            let words = std::slice::from_raw_parts(code.0, code.1).as_chunks().0;
            let words = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
            (self.free_code)(&mut code);
            Ok(words)
        }
    }

    /// # Safety
    /// `messages` is null, or a string from the library.
    unsafe fn conclude(&self, status: c_int, messages: *mut c_char) -> Result<()> {
        let mut text = String::new();
        if !messages.is_null() {
            // SAFETY: the caller's promise.
            unsafe {
                text = CStr::from_ptr(messages).to_string_lossy().trim_end().into();
                (self.free_messages)(messages);
            }
        }
        if status >= 0 { Ok(()) } else { Err(format!("vkd3d refuses the bytecode ({status}): {text}").into()) }
    }
}

fn info(source: Source<'_>, options: &[[u32; 2]], chain: *mut c_void) -> Info {
    let fields = CompileInfo {
        source: Bytes(source.bytes.as_ptr(), source.bytes.len()),
        source_type: source.kind,
        target_type: TARGET_SPIRV,
        options: options.as_ptr(),
        option_count: options.len() as u32,
        log_level: LOG_ERRORS,
        source_name: c"bytecode".as_ptr(),
    };
    Chained::new(structure::COMPILE, chain, fields)
}
