// A horizontal box blur. RADIUS sets its width.
//   hlslc /T ps_5_0 /D RADIUS=4 examples/blur.hlsl /Fo blur.dxbc

#ifndef RADIUS
#define RADIUS 2
#endif

Texture2D source;
SamplerState point_clamp;

float4 main(float2 uv : TEXCOORD) : SV_Target
{
    float4 sum = 0;
    [unroll] for (int x = -RADIUS; x <= RADIUS; ++x)
        sum += source.Sample(point_clamp, uv, int2(x, 0));
    return sum / (2 * RADIUS + 1);
}
