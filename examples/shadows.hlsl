// Hard shadows from a ray query, with leaves that are cut out by a texture.
//     hlslc -T cs_6_5 examples/shadows.hlsl

RaytracingAccelerationStructure scene : register(t0);
Texture2D<float4> positions : register(t1);
Texture2D<float> leaf : register(t2);
SamplerState bilinear : register(s0);
RWTexture2D<float> light : register(u0);

cbuffer Sun : register(b0) { float3 toSun; };

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    RayDesc ray = { positions[pixel].xyz, 0.01, toSun, 1000 };
    RayQuery<RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES> query;
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    while (query.Proceed()) {
        if (leaf.SampleLevel(bilinear, query.CandidateTriangleBarycentrics(), 0) > 0.5) {
            query.CommitNonOpaqueTriangleHit();
        }
    }
    light[pixel] = query.CommittedStatus() == COMMITTED_NOTHING;
}
