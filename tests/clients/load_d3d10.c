/* Loads fx_4_0 and fx_4_1 effects with Direct3D 10, and applies every pass. */
#include "direct3d.h"
#include "loader.h"

static UINT apply_passes(ID3D10EffectTechnique *technique)
{
    D3D10_TECHNIQUE_DESC about;
    UINT applied = 0;
    CHECK(CALL(technique, GetDesc, &about) == S_OK);
    for (UINT i = 0; i < about.Passes; ++i) {
        ID3D10EffectPass *pass = CALL(technique, GetPassByIndex, i);
        applied += SUCCEEDED(CALL(pass, Apply, 0));
    }
    return applied;
}

static void load(void *bytes, size_t size)
{
    static ID3D10Device *device;
    if (!device)
        device = create_direct3d_10();
    ID3D10Effect *effect;
    HRESULT status = D3D10CreateEffectFromMemory(bytes, size, 0, device, NULL, &effect);
    if (FAILED(status)) {
        printf("D3D10CreateEffectFromMemory gives %#lx", (unsigned long)status);
        return;
    }
    D3D10_EFFECT_DESC about;
    UINT applied = 0;
    CHECK(CALL(effect, GetDesc, &about) == S_OK);
    for (UINT i = 0; i < about.Techniques; ++i)
        applied += apply_passes(CALL(effect, GetTechniqueByIndex, i));
    printf("ok, %u buffers, %u variables, %u techniques, %u passes applied", about.ConstantBuffers, about.GlobalVariables,
           about.Techniques, applied);
    CALL(effect, Release);
}
