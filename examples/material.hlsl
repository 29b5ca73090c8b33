// A material with four switches, for `hlslc build examples/shaders.toml`.

#ifndef FOG
#define FOG 0
#endif

cbuffer Scene : register(b0)
{
    float4 light_positions[10];
    float4 light_colours[10];
    float4 layer_scales[10];
    float4 fog_colour;
    float3 eye;
    float shadow_texel;
};

Texture2DArray layers : register(t0);
Texture2D<float> shadow_map : register(t1);
SamplerState linear_wrap : register(s0);
SamplerComparisonState nearer : register(s1);

float4 main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0, float3 shadow : TEXCOORD1)
    : SV_Target
{
    float4 albedo = layers.Sample(linear_wrap, float3(uv, 0));
    [unroll] for (int layer = 1; layer <= LAYERS; ++layer)
    {
        float4 texel = layers.Sample(linear_wrap, float3(uv * layer_scales[layer].xy, layer));
        albedo.rgb = lerp(albedo.rgb, texel.rgb, texel.a);
    }

    float lit = 0;
    [unroll] for (int tap = 0; tap <= TAPS; ++tap)
    {
        float2 offset = shadow_texel * float2(tap % 3 - 1, tap / 3 - 1);
        lit += shadow_map.SampleCmpLevelZero(nearer, shadow.xy + offset, shadow.z) / (TAPS + 1);
    }

    float3 view = normalize(eye - position), colour = 0.05 * albedo.rgb;
    normal = normalize(normal);
    [unroll] for (int light = 0; light < LIGHTS; ++light)
    {
        float3 direction = normalize(light_positions[light].xyz - position);
        float shine = pow(saturate(dot(normal, normalize(direction + view))), 32);
        colour += lit * light_colours[light].rgb * (albedo.rgb * saturate(dot(normal, direction)) + shine);
    }
    return float4(lerp(fog_colour.rgb, colour, exp(-0.01 * FOG * distance(eye, position))), albedo.a);
}
