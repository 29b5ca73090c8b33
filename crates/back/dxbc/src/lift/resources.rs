//! The resources of a program. Its declarations decide what they are; reflection data, which may be stripped, only
//! adds names and layouts.

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{
    BindingDefinition, BufferKind, Declaration, Reflection, RegisterRange, ResourceForm, ResourceShape, SamplerMode,
    Shader, ViewFlags,
};
use hlslc_bytecode::{ReadError, Result, present, require};
use hlslc_interface::{
    Dimension, Extent, Interface, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType,
};
use hlslc_ir::Type;
use hlslc_target::Model;
use rustc_hash::FxHashMap;

pub const CONSTANT_BUFFER_ROWS: u32 = 4096;
const MOST_STRIDE: u32 = 2048;
/// `$Linkage` has a row of `this` data for each interface slot, and from here on a row with the class of each.
pub const LINKAGE_CLASSES: u32 = 256;

#[derive(Default)]
pub struct Resources {
    by_id: FxHashMap<(RegisterClass, u32), ResourceId>,
    /// The arrays that stand for a whole register file.
    files: Vec<ResourceId>,
    linkage: Option<ResourceId>,
}

impl Resources {
    pub fn declare(shader: &Shader, interface: &mut Interface) -> Result<Self> {
        let mut this = Self::default();
        let reflected = shader.reflection.as_ref().map_or(Vec::new(), |reflection| with_layouts(reflection, interface));
        for declaration in shader.program.declarations() {
            let Some((mut resource, range)) = describe(declaration)? else { continue };
            let class = resource.kind.class();
            require(range.first <= range.last, "a range of registers ends before it starts")?;
            resource.name = format!("{}{}", class.letter(), range.first);
            resource.extent = match range.last {
                RegisterRange::UNBOUNDED => Extent::Unbounded,
                last if last == range.first => Extent::Single,
                last => Extent::Array([last - range.first + 1][..].into()),
            };
            (resource.requested_register, resource.space) = (Some(range.first), range.space);
            let found = reflected.iter().find_map(|it| Some((&it.resource, element_at(it, class, range)?)));
            if let Some((known, element)) = found {
                let is_element = interface.profile.model < Model::V5_1 && known.extent != Extent::Single;
                resource.name = if is_element { format!("{}[{element}]", known.name) } else { known.name.clone() };
                adopt_layout(&mut resource, known);
            }
            let earlier = this.by_id.insert((class, range.id), interface.resources.push(resource));
            require(earlier.is_none(), "a register is declared twice")?;
        }
        Ok(this)
    }

    pub fn find(&self, class: RegisterClass, id: u32) -> Result<ResourceId> {
        present(self.by_id.get(&(class, id)).copied(), "an instruction names a resource that is not declared")
    }

    /// All the registers of a class as one array. The members of a class instance may lie in any of them.
    pub fn file(
        &mut self,
        interface: &mut Interface,
        class: RegisterClass,
        form: Option<ResourceForm>,
    ) -> Result<ResourceId> {
        let mut resource = match (class, form) {
            (RegisterClass::ConstantBuffer, _) => untyped(ResourceKind::ConstantBuffer),
            (RegisterClass::Sampler, _) => untyped(ResourceKind::Sampler),
            (RegisterClass::Texture, Some(form)) => with_form(form, class)?,
            _ => return Err(ReadError::Invalid("a resource is indexed at run time")),
        };
        (resource.name, resource.extent) = (format!("${}", class.letter()), Extent::Unbounded);
        if let Some(&known) = self.files.iter().find(|&&known| interface.resources[known] == resource) {
            return Ok(known);
        }
        self.files.push(interface.resources.next_id());
        Ok(interface.resources.push(resource))
    }

    pub fn linkage(&mut self, interface: &mut Interface) -> ResourceId {
        *self.linkage.get_or_insert_with(|| {
            let mut buffer = Resource::new("$Linkage", ResourceKind::ConstantBuffer, Location::NONE);
            (buffer.space, buffer.return_type) = (u32::MAX, ReturnType::Uint);
            interface.resources.push(buffer)
        })
    }
}

/// The reflected resources, whose types and buffers go in the interface.
fn with_layouts(reflection: &Reflection, interface: &mut Interface) -> Vec<BindingDefinition> {
    interface.types = reflection.types.clone();
    let mut all = reflection.resources.clone();
    for buffer in &reflection.buffers {
        let is_owner = |it: &&mut Resource| {
            it.name == buffer.name && BufferKind::of(it.kind) == Some(buffer.kind) && it.buffer.is_none()
        };
        if let Some(resource) = all.iter_mut().map(|it| &mut it.resource).find(is_owner) {
            resource.buffer = Some(interface.buffers.push(buffer.layout.clone()));
        }
    }
    all
}

fn element_at(definition: &BindingDefinition, class: RegisterClass, range: RegisterRange) -> Option<u32> {
    let BindingDefinition { resource, binding, .. } = definition;
    let element = range.first.checked_sub(binding.register)?;
    let is_inside = resource.extent.count().is_none_or(|count| element < count);
    if resource.kind.class() == class && resource.space == range.space && is_inside { Some(element) } else { None }
}

fn adopt_layout(resource: &mut Resource, known: &Resource) {
    let is_texel_buffer = (resource.kind, resource.dimension) == (ResourceKind::Texture, Dimension::Buffer);
    if known.kind == ResourceKind::TextureBuffer && is_texel_buffer
        || known.kind.is_structured() && resource.kind.is_structured()
    {
        resource.kind = known.kind;
    }
    if known.kind == resource.kind {
        resource.buffer = known.buffer;
        if resource.components > 0 && known.components > 0 {
            resource.components = known.components.min(resource.components);
        }
    }
}

fn untyped(kind: ResourceKind) -> Resource {
    Resource::new("", kind, Location::NONE)
}

fn describe(declaration: &Declaration) -> Result<Option<(Resource, RegisterRange)>> {
    Ok(Some(match *declaration {
        Declaration::ConstantBuffer { range, registers, .. } => {
            require(registers <= CONSTANT_BUFFER_ROWS, "a constant buffer is too large")?;
            let mut buffer = untyped(ResourceKind::ConstantBuffer);
            buffer.stated_registers = if registers == 0 { CONSTANT_BUFFER_ROWS } else { registers };
            (buffer, range)
        }
        Declaration::Sampler { range, mode } => {
            let mut sampler = untyped(ResourceKind::Sampler);
            sampler.flags.set(ResourceFlags::COMPARISON, mode == SamplerMode::Comparison);
            (sampler, range)
        }
        Declaration::Resource { range, form, samples } => {
            (Resource { samples, ..with_form(form, RegisterClass::Texture)? }, range)
        }
        Declaration::View { range, form, flags } => {
            let mut view = with_form(form, RegisterClass::View)?;
            require(!view.dimension.is_cube() && !view.dimension.is_multisampled(), "a view has a bad dimension")?;
            view.flags.set(ResourceFlags::COHERENT, flags.contains(ViewFlags::COHERENT));
            view.flags.set(ResourceFlags::RASTERIZER_ORDERED, flags.contains(ViewFlags::RASTERIZER_ORDERED));
            (view, range)
        }
        _ => return Ok(None),
    }))
}

fn with_form(form: ResourceForm, class: RegisterClass) -> Result<Resource> {
    let either = |read_only, view| untyped(if class == RegisterClass::View { view } else { read_only });
    Ok(match (form.shape, form.stride) {
        (ResourceShape::RawBuffer, _) => either(ResourceKind::RawBuffer, ResourceKind::RawView),
        (ResourceShape::StructuredBuffer, stride) => {
            require((1..=MOST_STRIDE).contains(&stride) && stride.is_multiple_of(4), "a buffer has a bad stride")?;
            Resource { stride, ..either(ResourceKind::StructuredBuffer, ResourceKind::StructuredView) }
        }
        _ => {
            let (dimension, return_type) = present(form.texels(), "a resource has no dimension")?;
            Resource { dimension, return_type, components: 4, ..either(ResourceKind::Texture, ResourceKind::TypedView) }
        }
    })
}

pub fn texel_type(resource: &Resource) -> Type {
    let is_float = matches!(resource.return_type, ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm);
    if is_float { Type::Float } else { Type::Int }
}
