// A ray tracing pipeline. Each instance is a box that holds a unit sphere.
//     hlslc -T lib_6_3 examples/spheres.hlsl

RaytracingAccelerationStructure scene : register(t0);
RWTexture2D<float4> picture : register(u0);

cbuffer Camera : register(b0) { float3 eye; float3 toSun; };

struct Payload { float3 colour; };
struct Surface { float3 normal; };

[shader("raygeneration")]
void generate() {
    uint2 pixel = DispatchRaysIndex().xy;
    float2 screen = (pixel + 0.5) / DispatchRaysDimensions().xy * 2 - 1;
    RayDesc ray = { eye, 0.01, normalize(float3(screen.x, -screen.y, 1)), 1000 };
    Payload payload = (Payload)0;
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, payload);
    picture[pixel] = float4(payload.colour, 1);
}

[shader("intersection")]
void sphere() {
    float3 origin = ObjectRayOrigin(), direction = ObjectRayDirection();
    float a = dot(direction, direction), b = dot(origin, direction);
    float discriminant = b * b - a * (dot(origin, origin) - 1);
    if (discriminant >= 0) {
        float t = (-b - sqrt(discriminant)) / a;
        Surface surface = { origin + t * direction };
        ReportHit(t, 0, surface);
    }
}

[shader("closesthit")]
void shade(inout Payload payload, Surface surface) {
    float3 normal = normalize(mul(surface.normal, (float3x3)WorldToObject3x4()));
    payload.colour = 0.1 + 0.9 * saturate(dot(normal, toSun));
}

[shader("miss")]
void sky(inout Payload payload) {
    payload.colour = lerp(float3(1, 1, 1), float3(0.4, 0.6, 1), saturate(WorldRayDirection().y));
}
