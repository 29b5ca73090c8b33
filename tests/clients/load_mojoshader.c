/* Loads Direct3D 9 shaders and fx_2_0 effects with MojoShader, and turns the shaders into GLSL, as FNA does. */
#define MOJOSHADER_EFFECT_SUPPORT
#define MOJOSHADER_NO_VERSION_INCLUDE
#include <mojoshader/mojoshader.h>

#include "loader.h"

/* The first complaint about a shader of the current effect. */
static const char *complaint;

static void *parse(const char *name, const unsigned char *tokens, const unsigned size, const MOJOSHADER_swizzle *swizzles,
                   const unsigned swizzle_count, const MOJOSHADER_samplerMap *samplers, const unsigned sampler_count)
{
    const MOJOSHADER_parseData *shader = MOJOSHADER_parse(MOJOSHADER_PROFILE_GLSL120, name, tokens, size, swizzles,
                                                          swizzle_count, samplers, sampler_count, NULL, NULL, NULL);
    if (shader->error_count && !complaint)
        complaint = shader->errors[0].error;
    return (void *)shader;
}

static MOJOSHADER_parseData *parsed(void *shader)
{
    return shader;
}

static void keep(void *shader)
{
    (void)shader;
}

static void load(void *bytes, size_t size)
{
    MOJOSHADER_effectShaderContext context = {
        .compileShader = parse, .getParseData = parsed, .shaderAddRef = keep, .deleteShader = keep};
    complaint = NULL;
    if (((const unsigned char *)bytes)[3] == 0xff) { /* A shader's version token. */
        parse("main", bytes, (unsigned)size, NULL, 0, NULL, 0);
        fputs(complaint ? complaint : "ok", stdout);
        return;
    }
    const MOJOSHADER_effect *effect = MOJOSHADER_compileEffect(bytes, (unsigned)size, NULL, 0, NULL, 0, &context);
    if (complaint || effect->error_count)
        fputs(complaint ? complaint : effect->errors[0].error, stdout);
    else
        printf("ok, %d parameters, %d techniques", effect->param_count, effect->technique_count);
}
