// A tinted sprite, as an effect for FNA or XNA.
//
//   hlslc /T fx_2_0 examples/sprite.fx /Fo sprite.fxb

float4x4 Transform;
float4 Tint = 1;
texture Picture;
sampler2D PictureSampler = sampler_state { Texture = <Picture>; MinFilter = Linear; MagFilter = Linear; };

void vertex(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
    position = mul(position, Transform);
}

float4 pixel(float2 uv : TEXCOORD0) : COLOR0
{
    return tex2D(PictureSampler, uv) * Tint;
}

technique Sprite
{
    pass Only
    {
        AlphaBlendEnable = true;
        VertexShader = compile vs_2_0 vertex();
        PixelShader = compile ps_2_0 pixel();
    }
}
