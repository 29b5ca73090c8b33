#pragma once
#include "traits.hlsli"

RWStructuredBuffer<int> g_words : SLOT(u, 0);

namespace NAMESPACE {

template<typename T> struct Codec;
template<> struct Codec<int> { static int read(uint at) { return g_words[at]; } };
template<int N> struct Codec<vector<int, N> > {
    static vector<int, N> read(uint at) {
        vector<int, N> result;
        for (int i = 0; i < N; ++i) result[i] = Codec<int>::read(at + i);
        return result;
    }
};

struct Handle {
    uint first : 24;
    uint count : 8;

    bool isValid() { return count != 0; }
};

template<typename T> struct Span : Handle {
    static Span at(uint first, uint count) { Span span = { first, count }; return span; }
    T operator[](uint index) { return Codec<T>::read(this.first + index * sizeof(T) / sizeof(int)); }
    template<typename F> void forEach(inout F visitor);
};

template<typename T> template<typename F> void Span<T>::forEach(inout F visitor) {
    for (uint i = 0; i < this.count; ++i) visitor((this)[i]);
}

}
