// Values as bytes, for passing what one rank learnt about an input to the others.
//
// Both ends are the same program, so the bytes need no version or checks. A struct that is not
// trivially copyable takes part by having `auto members() { return std::tie(...); }`.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace riffle::importing {

template <typename T>
void pack(std::string& bytes, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (requires { value.members(); }) {
    std::apply([&](auto&... member) { (pack(bytes, member), ...); }, value.members());
  } else {
    size_t size = value.size();
    pack(bytes, size);
    for (auto& element : value) pack(bytes, element);
  }
}

// Takes one value off the front of `bytes`.
template <typename T>
void unpack(std::string_view& bytes, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    std::memcpy(&value, bytes.data(), sizeof(T));
    bytes.remove_prefix(sizeof(T));
  } else if constexpr (requires { value.members(); }) {
    std::apply([&](auto&... member) { (unpack(bytes, member), ...); }, value.members());
  } else {
    size_t size = 0;
    unpack(bytes, size);
    value.resize(size);
    for (auto& element : value) unpack(bytes, element);
  }
}

}  // namespace riffle::importing
