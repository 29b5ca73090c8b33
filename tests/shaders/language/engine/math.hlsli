#ifndef ENGINE_MATH
#define ENGINE_MATH
#include "traits.hlsli"

namespace NAMESPACE { namespace math {

using namespace traits;

template<typename T> typename EnableIf<IsScalar<T>::value, T>::Type sum(T value) { return value; }
template<typename T> typename EnableIf<!IsScalar<T>::value, ElementOf<T> >::Type sum(T value) {
    ElementOf<T> total = 0;
    [unroll] for (int i = 0; i < Element<T>::count; ++i) total += value[i];
    return total;
}

template<uint N> struct Power { template<typename T> static T of(T base) { return base * Power<N - 1>::of(base); } };
template<> struct Power<0> { template<typename T> static T of(T) { return (T)1; } };

template<typename T, uint Capacity = 4> struct Stack {
    T items[Capacity];
    uint size;

    static Stack empty() { return (Stack)0; }
    bool isEmpty() { return size == 0; }
    void push(T item) { if (size < Capacity) items[size++] = item; }
    T pop() { return items[--size]; }
};

}}
#endif
