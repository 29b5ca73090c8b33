//! Makes a device with every feature that it has, and says what tests may then ask of it.

use std::ffi::{CStr, c_void};

use ash::vk::{self, StructureType as Type};

use crate::outcome::Result;
use crate::script::Capability;

/// An extension, the structure of its features if it has one, and what it gives, with the first of those.
#[rustfmt::skip]
const EXTENSIONS: &[(&CStr, Option<Type>, Option<Capability>)] = &[
    (c"VK_EXT_fragment_shader_interlock", Some(Type::PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT),
        Some(Capability::RasterizerOrderedViews)),
    (c"VK_EXT_mesh_shader", Some(Type::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT), Some(Capability::MeshShader)),
    (c"VK_EXT_shader_atomic_float", Some(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT),
        Some(Capability::FloatAtomics)),
    (c"VK_EXT_shader_atomic_float2", Some(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), None),
    (c"VK_EXT_shader_image_atomic_int64", Some(Type::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT),
        Some(Capability::Int64ImageAtomics)),
    (c"VK_EXT_shader_stencil_export", None, Some(Capability::StencilExport)),
    (c"VK_EXT_shader_viewport_index_layer", None, Some(Capability::LayerFromVertexShader)),
    (c"VK_KHR_acceleration_structure", Some(Type::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR),
        Some(Capability::AccelerationStructures)),
    (c"VK_KHR_deferred_host_operations", None, None),
    (c"VK_KHR_compute_shader_derivatives", Some(Type::PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV),
        Some(Capability::ComputeDerivatives)),
    (c"VK_KHR_fragment_shader_barycentric", Some(Type::PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR),
        Some(Capability::Barycentrics)),
    (c"VK_KHR_fragment_shading_rate", Some(Type::PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR),
        Some(Capability::ShadingRate)),
    (c"VK_KHR_ray_query", Some(Type::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR), Some(Capability::RayQueries)),
    (c"VK_KHR_ray_tracing_pipeline", Some(Type::PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR),
        Some(Capability::RayPipelines)),
    (c"VK_KHR_shader_clock", Some(Type::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR), None),
    (c"VK_KHR_shader_maximal_reconvergence", Some(Type::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR),
        Some(Capability::MaximalReconvergence)),
    (c"VK_KHR_shader_quad_control", Some(Type::PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR),
        Some(Capability::QuadControl)),
    (c"VK_NV_compute_shader_derivatives", None, None),
    (c"VK_NV_shader_subgroup_partitioned", None, None),
];

/// The features of any extension: all such structures are a list of booleans.
#[repr(C)]
struct Features {
    kind: Type,
    next: *mut c_void,
    values: [vk::Bool32; 16],
}

// SAFETY: it starts as every structure of a chain does, and has room for the features of each extension in the table.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Features {}

pub struct Made {
    pub device: ash::Device,
    pub capabilities: Vec<Capability>,
    pub reads_without_format: bool,
}

pub fn create(instance: &ash::Instance, physical: vk::PhysicalDevice, family: u32) -> Result<Made> {
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let is_offered = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
    let extensions: Vec<_> = EXTENSIONS.iter().filter(|(name, ..)| is_offered(name)).collect();
    let blank = |kind| Features { kind, next: std::ptr::null_mut(), values: [vk::FALSE; 16] };
    let mut optional: Vec<_> = extensions.iter().map(|(_, kind, _)| kind.map(blank)).collect();

    let mut of_1_1 = vk::PhysicalDeviceVulkan11Features::default();
    let mut of_1_2 = vk::PhysicalDeviceVulkan12Features::default();
    let mut of_1_3 = vk::PhysicalDeviceVulkan13Features::default();
    let all =
        vk::PhysicalDeviceFeatures2::default().push_next(&mut of_1_1).push_next(&mut of_1_2).push_next(&mut of_1_3);
    let mut all = optional.iter_mut().flatten().fold(all, |all, features| all.push_next(features));
    unsafe { instance.get_physical_device_features2(physical, &mut all) };
    let core = all.features;

    let names: Vec<_> = extensions.iter().map(|(name, ..)| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    let device = unsafe { instance.create_device(physical, &info.push_next(&mut all), None) }?;

    let (float_16, int_16) = (of_1_2.shader_float16, core.shader_int16);
    let built_in = [
        (core.shader_cull_distance, Capability::CullDistance),
        (core.depth_bounds, Capability::DepthBounds),
        (of_1_2.descriptor_indexing, Capability::DescriptorIndexing),
        (float_16 & of_1_1.storage_buffer16_bit_access, Capability::Float16),
        (core.shader_float64, Capability::Float64),
        (core.geometry_shader, Capability::GeometryShader),
        (int_16 & of_1_1.storage_buffer16_bit_access, Capability::Int16),
        (core.shader_int64, Capability::Int64),
        (of_1_2.shader_buffer_int64_atomics, Capability::Int64BufferAtomics),
        (of_1_2.shader_shared_int64_atomics, Capability::Int64SharedAtomics),
        (float_16 & int_16 & of_1_1.uniform_and_storage_buffer16_bit_access, Capability::Native16Bit),
        (core.tessellation_shader, Capability::Tessellation),
    ];
    let mut capabilities: Vec<_> = built_in.iter().filter(|(has, _)| *has == vk::TRUE).map(|(_, it)| *it).collect();
    for ((.., gives), features) in extensions.iter().zip(&optional) {
        if features.as_ref().is_none_or(|it| it.values[0] == vk::TRUE) {
            capabilities.extend(gives);
        }
    }
    capabilities.extend(waves(instance, physical));
    Ok(Made { device, capabilities, reads_without_format: core.shader_storage_image_read_without_format == vk::TRUE })
}

fn waves(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Vec<Capability> {
    use vk::SubgroupFeatureFlags as Kind;
    let mut waves = vk::PhysicalDeviceSubgroupProperties::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut waves);
    unsafe { instance.get_physical_device_properties2(physical, &mut all) };
    let kinds = Kind::BASIC | Kind::VOTE | Kind::ARITHMETIC | Kind::BALLOT | Kind::SHUFFLE | Kind::QUAD;
    let stages = vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT;
    let mut capabilities = vec![Capability::WaveSize(waves.subgroup_size)];
    if waves.supported_operations.contains(kinds) && waves.supported_stages.contains(stages) {
        capabilities.push(Capability::WaveOperations);
    }
    capabilities
}
