// Counts an image's pixels by brightness, first within each group and then for the whole image.
//   hlslc /T cs_5_0 examples/histogram.hlsl /Fo histogram.dxbc

Texture2D<float3> image;
RWStructuredBuffer<uint> histogram;

groupshared uint bins[256];

[numthreads(16, 16, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    bins[index] = 0;
    GroupMemoryBarrierWithGroupSync();

    float brightness = saturate(dot(image[pixel], float3(0.2126, 0.7152, 0.0722)));
    InterlockedAdd(bins[(uint)(brightness * 255)], 1);
    GroupMemoryBarrierWithGroupSync();

    InterlockedAdd(histogram[index], bins[index]);
}
