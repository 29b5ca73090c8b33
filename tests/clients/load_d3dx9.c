/* Loads fx_2_0 effects with D3DX9, and applies every pass, which runs its preshaders. */
#include "direct3d.h"

#include <d3dx9.h>

#include "loader.h"

static UINT apply_passes(ID3DXEffect *effect, D3DXHANDLE technique)
{
    UINT passes, applied = 0;
    if (FAILED(CALL(effect, SetTechnique, technique)) || FAILED(CALL(effect, Begin, &passes, 0)))
        return 0;
    for (UINT i = 0; i < passes; ++i) {
        applied += SUCCEEDED(CALL(effect, BeginPass, i));
        CALL(effect, EndPass);
    }
    CALL(effect, End);
    return applied;
}

static void load(void *bytes, size_t size)
{
    static IDirect3DDevice9 *device;
    if (!device)
        device = create_direct3d_9();
    ID3DXEffect *effect;
    HRESULT status = D3DXCreateEffect(device, bytes, (UINT)size, NULL, NULL, 0, NULL, &effect, NULL);
    if (FAILED(status)) {
        printf("D3DXCreateEffect gives %#lx", (unsigned long)status);
        return;
    }
    D3DXEFFECT_DESC about;
    UINT valid = 0, applied = 0;
    CHECK(CALL(effect, GetDesc, &about) == S_OK);
    for (UINT i = 0; i < about.Techniques; ++i) {
        D3DXHANDLE technique = CALL(effect, GetTechnique, i);
        valid += SUCCEEDED(CALL(effect, ValidateTechnique, technique));
        applied += apply_passes(effect, technique);
    }
    printf("ok, %u parameters, %u valid techniques, %u passes applied", about.Parameters, valid, applied);
    CALL(effect, Release);
}
