// Draws meshlets, and skips those that the camera cannot see.
//
//   hlslc meshlets.hlsl -T as_6_5 -E amplification -Fo meshlets.as.dxil
//   hlslc meshlets.hlsl -T ms_6_5 -E mesh -spirv -fspv-target-env=vulkan1.3 -Fo meshlets.ms.spv

static const uint BATCH = 32;
static const uint MOST_VERTICES = 64;
static const uint MOST_TRIANGLES = 124;

struct Meshlet {
    float4 sphere;
    uint first_vertex, vertex_count, first_triangle, triangle_count;
};

cbuffer Camera : register(b0) {
    float4x4 to_clip;
    float4 frustum[6];
    uint meshlet_count;
};

StructuredBuffer<Meshlet> meshlets : register(t1);
StructuredBuffer<float3> positions : register(t2);
// Three indexes of a byte each.
StructuredBuffer<uint> triangles : register(t3);

struct Batch {
    uint visible[BATCH];
};

groupshared Batch batch;
groupshared uint batch_size;

bool is_visible(float4 sphere) {
    bool is_inside = true;
    for (uint side = 0; side < 6; side++) is_inside &= dot(frustum[side], float4(sphere.xyz, 1)) > -sphere.w;
    return is_inside;
}

[numthreads(BATCH, 1, 1)]
void amplification(uint id : SV_DispatchThreadID, uint thread : SV_GroupIndex) {
    if (thread == 0) batch_size = 0;
    GroupMemoryBarrierWithGroupSync();
    if (id < meshlet_count && is_visible(meshlets[id].sphere)) {
        uint place;
        InterlockedAdd(batch_size, 1, place);
        batch.visible[place] = id;
    }
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(batch_size, 1, 1, batch);
}

struct Vertex {
    float4 position : SV_Position;
    float3 colour : COLOR;
};

[numthreads(128, 1, 1)]
[outputtopology("triangle")]
void mesh(
    uint group : SV_GroupID,
    uint thread : SV_GroupIndex,
    in payload Batch given,
    out vertices Vertex corners[MOST_VERTICES],
    out indices uint3 faces[MOST_TRIANGLES]
) {
    uint id = given.visible[group];
    Meshlet meshlet = meshlets[id];
    SetMeshOutputCounts(meshlet.vertex_count, meshlet.triangle_count);
    if (thread < meshlet.vertex_count) {
        corners[thread].position = mul(to_clip, float4(positions[meshlet.first_vertex + thread], 1));
        corners[thread].colour = frac(id * float3(0.31, 0.57, 0.83));
    }
    if (thread < meshlet.triangle_count) {
        faces[thread] = triangles[meshlet.first_triangle + thread] >> uint3(0, 8, 16) & 0xff;
    }
}

float4 pixel(Vertex vertex) : SV_Target {
    return float4(vertex.colour, 1);
}
