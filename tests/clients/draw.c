/* A Windows program, built with the system's own headers, that compiles with d3dcompiler_47.dll, reflects, draws with
 * Direct3D 11 and Direct3D 9, and reads the pixel back. */
#include "direct3d.h"

#include <d3d11.h>
#include <d3d12shader.h>

static const char source[] =
    "float4 tint;\n"
    "float4 vertex(float2 corner : POSITION) : SV_Position { return float4(corner, 0.5, 1); }\n"
    "float4 pixel() : SV_Target { return 2 * tint.bgra; }\n";

static void reflect(void)
{
    ID3DBlob *code = compile(source, "pixel", "ps_5_0");
    ID3D11ShaderReflection *eleven;
    D3D11_SHADER_DESC shader;
    D3D11_SHADER_VARIABLE_DESC variable;
    D3D11_SHADER_TYPE_DESC type;
    D3D_FEATURE_LEVEL level;
    CHECK(D3DReflect(DATA(code), &IID_ID3D11ShaderReflection, (void **)&eleven) == S_OK);
    CHECK(CALL(eleven, GetDesc, &shader) == S_OK && !strncmp(shader.Creator, "hlslc", 5));
    CHECK(shader.Version == 0x50 && shader.InstructionCount == 2 && shader.FloatInstructionCount == 1);
    CHECK(CALL(eleven, GetMinFeatureLevel, &level) == S_OK && level == D3D_FEATURE_LEVEL_11_0);
    ID3D11ShaderReflectionVariable *found = CALL(eleven, GetVariableByName, "tint");
    CHECK(CALL(found, GetDesc, &variable) == S_OK && variable.Size == sizeof tint && variable.uFlags == D3D_SVF_USED);
    CHECK(CALL(CALL(found, GetType), GetDesc, &type) == S_OK && type.Class == D3D_SVC_VECTOR && type.Type == D3D_SVT_FLOAT);
    CHECK(CALL(eleven, GetRequiresFlags) == 0 && CALL(eleven, Release) == 0);

    ID3D12ShaderReflection *twelve;
    D3D12_SHADER_INPUT_BIND_DESC binding;
    D3D12_SIGNATURE_PARAMETER_DESC output;
    CHECK(D3DReflect(DATA(code), &IID_ID3D12ShaderReflection, (void **)&twelve) == S_OK);
    CHECK(CALL(twelve, GetResourceBindingDescByName, "$Globals", &binding) == S_OK);
    CHECK(binding.Type == D3D_SIT_CBUFFER && binding.BindCount == 1 && binding.Space == 0);
    CHECK(CALL(twelve, GetOutputParameterDesc, 0, &output) == S_OK && output.SystemValueType == D3D_NAME_TARGET);
}

static ID3D11Buffer *buffer(ID3D11Device *device, UINT use, const void *data, UINT size)
{
    D3D11_BUFFER_DESC description = {.ByteWidth = size, .BindFlags = use};
    ID3D11Buffer *made;
    CHECK(CALL(device, CreateBuffer, &description, &(D3D11_SUBRESOURCE_DATA){.pSysMem = data}, &made) == S_OK);
    return made;
}

static void draw_with_direct3d_11(void)
{
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    CHECK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &device, NULL, &context) == S_OK);

    D3D11_TEXTURE2D_DESC texture = {.Width = 1, .Height = 1, .MipLevels = 1, .ArraySize = 1, .SampleDesc = {1, 0},
                                    .Format = DXGI_FORMAT_R8G8B8A8_UNORM, .BindFlags = D3D11_BIND_RENDER_TARGET};
    ID3D11Texture2D *target, *copy;
    ID3D11RenderTargetView *view;
    CHECK(CALL(device, CreateTexture2D, &texture, NULL, &target) == S_OK);
    CHECK(CALL(device, CreateRenderTargetView, (ID3D11Resource *)target, NULL, &view) == S_OK);
    texture.BindFlags = 0, texture.Usage = D3D11_USAGE_STAGING, texture.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    CHECK(CALL(device, CreateTexture2D, &texture, NULL, &copy) == S_OK);

    ID3DBlob *vertex_code = compile(source, "vertex", "vs_5_0"), *pixel_code = compile(source, "pixel", "ps_5_0");
    ID3DBlob *signature, *stripped;
    D3D11_INPUT_ELEMENT_DESC element = {.SemanticName = "POSITION", .Format = DXGI_FORMAT_R32G32_FLOAT};
    ID3D11InputLayout *layout;
    ID3D11VertexShader *vertex;
    ID3D11PixelShader *pixel;
    CHECK(D3DGetInputSignatureBlob(DATA(vertex_code), &signature) == S_OK);
    CHECK(D3DStripShader(DATA(pixel_code), D3DCOMPILER_STRIP_REFLECTION_DATA, &stripped) == S_OK);
    CHECK(CALL(device, CreateInputLayout, &element, 1, DATA(signature), &layout) == S_OK);
    CHECK(CALL(device, CreateVertexShader, DATA(vertex_code), NULL, &vertex) == S_OK);
    CHECK(CALL(device, CreatePixelShader, DATA(stripped), NULL, &pixel) == S_OK);

    ID3D11Buffer *vertices = buffer(device, D3D11_BIND_VERTEX_BUFFER, corners, sizeof corners);
    ID3D11Buffer *constants = buffer(device, D3D11_BIND_CONSTANT_BUFFER, tint, sizeof tint);
    CALL(context, IASetInputLayout, layout);
    CALL(context, IASetPrimitiveTopology, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    CALL(context, IASetVertexBuffers, 0, 1, &vertices, &(UINT){sizeof *corners}, &(UINT){0});
    CALL(context, VSSetShader, vertex, NULL, 0);
    CALL(context, PSSetShader, pixel, NULL, 0);
    CALL(context, PSSetConstantBuffers, 0, 1, &constants);
    CALL(context, RSSetViewports, 1, &((D3D11_VIEWPORT){.Width = 1, .Height = 1, .MaxDepth = 1}));
    CALL(context, OMSetRenderTargets, 1, &view, NULL);
    CALL(context, Draw, 3, 0);

    D3D11_MAPPED_SUBRESOURCE mapped;
    CALL(context, CopyResource, (ID3D11Resource *)copy, (ID3D11Resource *)target);
    CHECK(CALL(context, Map, (ID3D11Resource *)copy, 0, D3D11_MAP_READ, 0, &mapped) == S_OK);
    CHECK(*(UINT *)mapped.pData == TINTED_ABGR);
    puts("Direct3D 11 draws the right pixel");
}

static void draw_with_direct3d_9(const char *vertex_target, const char *pixel_target)
{
    IDirect3DDevice9 *device = create_direct3d_9();
    ID3DBlob *vertex_code = compile(source, "vertex", vertex_target);
    ID3DBlob *pixel_code = compile(source, "pixel", pixel_target);
    IDirect3DVertexShader9 *vertex;
    IDirect3DPixelShader9 *pixel;
    CHECK(CALL(device, CreateVertexShader, CALL(vertex_code, GetBufferPointer), &vertex) == S_OK);
    CHECK(CALL(device, CreatePixelShader, CALL(pixel_code, GetBufferPointer), &pixel) == S_OK);
    CALL(device, SetVertexShader, vertex);
    CALL(device, SetPixelShader, pixel);
    CALL(device, SetPixelShaderConstantF, 0, tint, 1);
    CHECK(draw_triangle_9(device) == TINTED_ARGB);
    printf("Direct3D 9 draws the right pixel with %s\n", pixel_target);
}

int main(void)
{
    reflect();
    draw_with_direct3d_11();
    draw_with_direct3d_9("vs_2_0", "ps_2_0");
    draw_with_direct3d_9("vs_3_0", "ps_3_0");
    return 0;
}
