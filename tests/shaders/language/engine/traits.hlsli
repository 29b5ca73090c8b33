#pragma once
#include "platform.hlsli"

namespace NAMESPACE { namespace traits {

template<typename T, T Value> struct Constant { static const T value = Value; };
template<bool Condition, typename T = void> struct EnableIf {};
template<typename T> struct EnableIf<true, T> { using Type = T; };

template<typename T> struct IsScalar : Constant<bool, false> {};
#define SCALAR(T) template<> struct IsScalar<T> : Constant<bool, true> {};
EACH(SCALAR, int, uint, float)
#undef SCALAR

template<typename T> struct Element { using Type = T; static const int count = 1; };
template<typename T, int N> struct Element<vector<T, N> > { using Type = T; static const int count = N; };
template<typename T> using ElementOf = typename Element<T>::Type;

}}
