/* A Windows program, built with the system's own headers, that compiles with d3dcompiler_47.dll, reflects, draws with
 * Direct3D 11 and Direct3D 9, and reads the pixel back. */
#define COBJMACROS
#include <initguid.h>
#include <d3d11.h>
#include <d3d12shader.h>
#include <d3d9.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("%s:%d: not true: %s\n", __func__, __LINE__, #condition), exit(1)))
#define CALL(object, method, ...) (object)->lpVtbl->method(object __VA_OPT__(,) __VA_ARGS__)
#define DATA(blob) CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize)

/* One triangle that covers the target. */
static const float corners[3][2] = {{-2, -2}, {-2, 6}, {6, -2}};
/* The shader makes red 0.2, green 0.4, blue 0.6 and alpha 1 of it. */
static const float tint[4] = {0.3f, 0.2f, 0.1f, 0.5f};

static const char source[] =
    "float4 tint;\n"
    "float4 vertex(float2 corner : POSITION) : SV_Position { return float4(corner, 0.5, 1); }\n"
    "float4 pixel() : SV_Target { return 2 * tint.bgra; }\n";

static ID3DBlob *compile(const char *entry_point, const char *target)
{
    ID3DBlob *code, *messages;
    HRESULT status = D3DCompile(source, sizeof source, "draw", NULL, NULL, entry_point, target, 0, 0, &code, &messages);
    if (messages)
        printf("%s", (const char *)CALL(messages, GetBufferPointer));
    CHECK(status == S_OK);
    return code;
}

static void reflect(void)
{
    ID3DBlob *code = compile("pixel", "ps_5_0");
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

    ID3DBlob *vertex_code = compile("vertex", "vs_5_0"), *pixel_code = compile("pixel", "ps_5_0"), *signature, *stripped;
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
    CHECK(*(UINT *)mapped.pData == 0xff996633);
    puts("Direct3D 11 draws the right pixel");
}

static void draw_with_direct3d_9(const char *vertex_target, const char *pixel_target)
{
    HWND window = CreateWindowA("static", "draw", WS_POPUP, 0, 0, 8, 8, NULL, NULL, NULL, NULL);
    D3DPRESENT_PARAMETERS presenting = {.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_DISCARD, .BackBufferWidth = 8,
                                        .BackBufferHeight = 8, .BackBufferFormat = D3DFMT_A8R8G8B8};
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    IDirect3DDevice9 *device;
    CHECK(direct3d && CALL(direct3d, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                           &presenting, &device) == S_OK);

    ID3DBlob *vertex_code = compile("vertex", vertex_target), *pixel_code = compile("pixel", pixel_target);
    D3DVERTEXELEMENT9 elements[] = {{.Type = D3DDECLTYPE_FLOAT2, .Usage = D3DDECLUSAGE_POSITION}, D3DDECL_END()};
    IDirect3DVertexDeclaration9 *layout;
    IDirect3DVertexShader9 *vertex;
    IDirect3DPixelShader9 *pixel;
    CHECK(CALL(device, CreateVertexDeclaration, elements, &layout) == S_OK);
    CHECK(CALL(device, CreateVertexShader, CALL(vertex_code, GetBufferPointer), &vertex) == S_OK);
    CHECK(CALL(device, CreatePixelShader, CALL(pixel_code, GetBufferPointer), &pixel) == S_OK);
    CALL(device, SetVertexDeclaration, layout);
    CALL(device, SetVertexShader, vertex);
    CALL(device, SetPixelShader, pixel);
    CALL(device, SetPixelShaderConstantF, 0, tint, 1);
    CALL(device, BeginScene);
    CHECK(CALL(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, corners, sizeof *corners) == S_OK);
    CALL(device, EndScene);

    IDirect3DSurface9 *target, *copy;
    D3DLOCKED_RECT locked;
    CHECK(CALL(device, GetRenderTarget, 0, &target) == S_OK);
    CHECK(CALL(device, CreateOffscreenPlainSurface, 8, 8, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &copy, NULL) == S_OK);
    CHECK(CALL(device, GetRenderTargetData, target, copy) == S_OK);
    CHECK(CALL(copy, LockRect, &locked, NULL, D3DLOCK_READONLY) == S_OK && *(UINT *)locked.pBits == 0xff336699);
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
