/* A Windows program that compiles effects with d3dcompiler_47.dll and gives them to D3DX9 and Direct3D 10. It sets
 * parameters, applies a pass, draws and reads the pixel back. */
#include "direct3d.h"

#include <d3dx9.h>

/* The shader is chosen by a preshader, and the pixel is wrong unless the default, the uniform argument and the state
 * all arrive: the mirrored triangle is culled by default. */
static const char effect_2[] =
    "float4 tint; int choice; float gain = 2;\n"
    "float4 vertex(float2 corner : POSITION) : POSITION { return float4(corner.yx, 0.5, 1); }\n"
    "float4 pixel(uniform float scale) : COLOR { return scale * gain * tint.bgra; }\n"
    "PixelShader choices[2] = { compile ps_2_0 pixel(0), compile ps_2_0 pixel(1) };\n"
    "technique Tinted { pass Only {\n"
    "    CullMode = None; VertexShader = compile vs_2_0 vertex(); PixelShader = (choices[choice - 2]);\n"
    "} }\n";

/* The same with a float for the choice, as Wine 8's Direct3D 10 has few of the operations of preshaders. */
static const char effect_4[] =
    "cbuffer Material { float4 tint; float choice = 3; float gain = 2; };\n"
    "float4 vertex(float2 corner : POSITION) : SV_Position { return float4(corner.yx, 0.5, 1); }\n"
    "float4 pixel(uniform float scale) : SV_Target { return scale * gain * tint.bgra; }\n"
    "PixelShader choices[2] = { CompileShader(ps_4_0, pixel(0)), CompileShader(ps_4_0, pixel(1)) };\n"
    "RasterizerState both_sides { CullMode = None; };\n"
    "technique10 Tinted { pass Only {\n"
    "    SetRasterizerState(both_sides); SetVertexShader(CompileShader(vs_4_0, vertex()));\n"
    "    SetPixelShader(choices[choice - 2]);\n"
    "} }\n";

static void draw_with_d3dx9(void)
{
    IDirect3DDevice9 *device = create_direct3d_9();
    ID3DBlob *code = compile(effect_2, NULL, "fx_2_0");
    ID3DXEffect *effect;
    UINT passes;
    CHECK(D3DXCreateEffect(device, DATA(code), NULL, NULL, 0, NULL, &effect, NULL) == S_OK);
    CHECK(CALL(effect, SetFloatArray, "tint", tint, 4) == S_OK && CALL(effect, SetInt, "choice", 3) == S_OK);
    CHECK(CALL(effect, SetTechnique, "Tinted") == S_OK);
    CHECK(CALL(effect, Begin, &passes, 0) == S_OK && passes == 1 && CALL(effect, BeginPass, 0) == S_OK);
    CHECK(draw_triangle_9(device) == TINTED_ARGB);
    CHECK(CALL(effect, SetInt, "choice", 2) == S_OK && CALL(effect, CommitChanges) == S_OK);
    CHECK(draw_triangle_9(device) == 0);
    puts("D3DX9 draws the right pixel with fx_2_0");
}

/* Draws the triangle with a pass, and gives the pixel as ABGR. */
static UINT draw_triangle_10(ID3D10Device *device, ID3D10EffectPass *pass)
{
    D3D10_TEXTURE2D_DESC texture = {.Width = 1, .Height = 1, .MipLevels = 1, .ArraySize = 1, .SampleDesc = {1, 0},
                                    .Format = DXGI_FORMAT_R8G8B8A8_UNORM, .BindFlags = D3D10_BIND_RENDER_TARGET};
    ID3D10Texture2D *target, *copy;
    ID3D10RenderTargetView *view;
    CHECK(CALL(device, CreateTexture2D, &texture, NULL, &target) == S_OK);
    CHECK(CALL(device, CreateRenderTargetView, (ID3D10Resource *)target, NULL, &view) == S_OK);
    texture.BindFlags = 0, texture.Usage = D3D10_USAGE_STAGING, texture.CPUAccessFlags = D3D10_CPU_ACCESS_READ;
    CHECK(CALL(device, CreateTexture2D, &texture, NULL, &copy) == S_OK);

    D3D10_PASS_DESC about;
    D3D10_INPUT_ELEMENT_DESC element = {.SemanticName = "POSITION", .Format = DXGI_FORMAT_R32G32_FLOAT};
    D3D10_BUFFER_DESC buffer = {.ByteWidth = sizeof corners, .BindFlags = D3D10_BIND_VERTEX_BUFFER};
    ID3D10InputLayout *layout;
    ID3D10Buffer *vertices;
    CHECK(CALL(pass, GetDesc, &about) == S_OK);
    CHECK(CALL(device, CreateInputLayout, &element, 1, about.pIAInputSignature, about.IAInputSignatureSize, &layout) == S_OK);
    CHECK(CALL(device, CreateBuffer, &buffer, &(D3D10_SUBRESOURCE_DATA){.pSysMem = corners}, &vertices) == S_OK);
    CALL(device, IASetInputLayout, layout);
    CALL(device, IASetPrimitiveTopology, D3D10_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    CALL(device, IASetVertexBuffers, 0, 1, &vertices, &(UINT){sizeof *corners}, &(UINT){0});
    CALL(device, RSSetViewports, 1, &((D3D10_VIEWPORT){.Width = 1, .Height = 1, .MaxDepth = 1}));
    CALL(device, OMSetRenderTargets, 1, &view, NULL);
    CHECK(CALL(pass, Apply, 0) == S_OK);
    CALL(device, Draw, 3, 0);

    D3D10_MAPPED_TEXTURE2D mapped;
    CALL(device, CopyResource, (ID3D10Resource *)copy, (ID3D10Resource *)target);
    CHECK(CALL(copy, Map, 0, D3D10_MAP_READ, 0, &mapped) == S_OK);
    return *(UINT *)mapped.pData;
}

static void draw_with_direct3d_10(void)
{
    ID3D10Device *device = create_direct3d_10();
    ID3DBlob *code = compile(effect_4, NULL, "fx_4_0");
    ID3D10Effect *effect;
    CHECK(D3D10CreateEffectFromMemory(DATA(code), 0, device, NULL, &effect) == S_OK);
    ID3D10EffectVariable *colour = CALL(effect, GetVariableByName, "tint");
    CHECK(CALL(CALL(colour, AsVector), SetFloatVector, (float *)tint) == S_OK);
    ID3D10EffectTechnique *technique = CALL(effect, GetTechniqueByName, "Tinted");
    CHECK(draw_triangle_10(device, CALL(technique, GetPassByName, "Only")) == TINTED_ABGR);
    puts("Direct3D 10 draws the right pixel with fx_4_0");
}

int main(void)
{
    draw_with_d3dx9();
    draw_with_direct3d_10();
    return 0;
}
