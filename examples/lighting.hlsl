// A textured, lit mesh.
//   hlslc /T vs_5_0 /E vertex examples/lighting.hlsl /Fo lighting_vs.dxbc
//   hlslc /T ps_5_0 /E pixel examples/lighting.hlsl /Fo lighting_ps.dxbc

cbuffer Scene : register(b0)
{
    float4x4 world;
    float4x4 view_projection;
    float3 light_direction;
    float ambient;
};

Texture2D albedo : register(t0);
SamplerState linear_wrap : register(s0);

struct Fragment
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

Fragment vertex(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    Fragment result;
    result.position = mul(mul(float4(position, 1), world), view_projection);
    result.normal = mul(normal, (float3x3)world);
    result.uv = uv;
    return result;
}

float4 pixel(Fragment input) : SV_Target
{
    float4 colour = albedo.Sample(linear_wrap, input.uv);
    float diffuse = saturate(dot(normalize(input.normal), -light_direction));
    return float4(colour.rgb * (ambient + diffuse), colour.a);
}
