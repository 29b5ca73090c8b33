/* What the Windows clients share: devices, a triangle to draw, and the colour that it must have. */
#ifndef DIRECT3D_H
#define DIRECT3D_H

#include <initguid.h>
#include <d3d10.h>
#include <d3d9.h>
#include <d3dcompiler.h>
#include <string.h>

#include "check.h"

/* One triangle that covers the target. */
static const float corners[3][2] = {{-2, -2}, {-2, 6}, {6, -2}};
/* The shaders return 2 * tint.bgra, which is red 0.2, green 0.4, blue 0.6 and alpha 1. */
static const float tint[4] = {0.3f, 0.2f, 0.1f, 0.5f};
#define TINTED_ARGB 0xff336699u
#define TINTED_ABGR 0xff996633u

#define TARGET_SIDE 8

static inline ID3DBlob *compile(const char *source, const char *entry_point, const char *target)
{
    ID3DBlob *code, *messages;
    HRESULT status = D3DCompile(source, strlen(source), "draw", NULL, NULL, entry_point, target, 0, 0, &code, &messages);
    if (messages)
        fputs(CALL(messages, GetBufferPointer), stderr);
    CHECK(status == S_OK);
    return code;
}

static inline ID3D10Device *create_direct3d_10(void)
{
    ID3D10Device *device;
    CHECK(D3D10CreateDevice(NULL, D3D10_DRIVER_TYPE_HARDWARE, NULL, 0, D3D10_SDK_VERSION, &device) == S_OK);
    return device;
}

static inline IDirect3DDevice9 *create_direct3d_9(void)
{
    HWND window = CreateWindowA("static", "draw", WS_POPUP, 0, 0, TARGET_SIDE, TARGET_SIDE, NULL, NULL, NULL, NULL);
    D3DPRESENT_PARAMETERS presenting = {.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                        .BackBufferWidth = TARGET_SIDE, .BackBufferHeight = TARGET_SIDE,
                                        .BackBufferFormat = D3DFMT_A8R8G8B8};
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    IDirect3DDevice9 *device;
    CHECK(direct3d && CALL(direct3d, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                           &presenting, &device) == S_OK);
    return device;
}

/* Draws the triangle over black with the shaders that are set, and gives the first pixel as ARGB. */
static inline UINT draw_triangle_9(IDirect3DDevice9 *device)
{
    D3DVERTEXELEMENT9 elements[] = {{.Type = D3DDECLTYPE_FLOAT2, .Usage = D3DDECLUSAGE_POSITION}, D3DDECL_END()};
    IDirect3DVertexDeclaration9 *layout;
    CHECK(CALL(device, CreateVertexDeclaration, elements, &layout) == S_OK);
    CALL(device, SetVertexDeclaration, layout);
    CALL(device, Clear, 0, NULL, D3DCLEAR_TARGET, 0, 0, 0);
    CALL(device, BeginScene);
    CHECK(CALL(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, corners, sizeof *corners) == S_OK);
    CALL(device, EndScene);

    IDirect3DSurface9 *target, *copy;
    D3DLOCKED_RECT locked;
    CHECK(CALL(device, GetRenderTarget, 0, &target) == S_OK);
    CHECK(CALL(device, CreateOffscreenPlainSurface, TARGET_SIDE, TARGET_SIDE, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &copy,
               NULL) == S_OK);
    CHECK(CALL(device, GetRenderTargetData, target, copy) == S_OK);
    CHECK(CALL(copy, LockRect, &locked, NULL, D3DLOCK_READONLY) == S_OK);
    return *(UINT *)locked.pBits;
}

#endif
