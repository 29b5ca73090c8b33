#ifdef TINTED
#include <tint.hlsli>
#endif

float4 pixel(float4 colour : COLOR) : SV_Target
{
    return colour * TINT;
}
