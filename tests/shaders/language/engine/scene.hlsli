#pragma once
#include "bindless.hlsli"
#include "math.hlsli"

namespace NAMESPACE { namespace scene {

enum class Kind : int { Point, Spot, Ambient };

struct Light { Kind kind; int power, range; };

int weight(Light light) {
    switch (light.kind) {
        case Kind::Point: return math::Power<2>::of(light.power);
        case Kind::Spot: return math::sum(int2(light.power, light.range));
        case Kind::Ambient: return math::sum(light.power);
    }
}

}

template<> struct Codec<scene::Light> { static scene::Light read(uint at) { return (scene::Light)Codec<int3>::read(at); } };

}
