// Values as bytes, for passing what one rank learnt about an input to the others.
//
// Both ends are the same program, so the bytes need no version or checks. A struct that is not
// trivially copyable takes part by having `auto members() { return std::tie(...); }`.
#pragma once

#include <tuple>
#include <type_traits>

#include "formats/schema/schema.h"

namespace riffle::importing {

// Calls copy(address, size) for each plain piece of `value`. A `copy` that reads the pieces packs
// the value, and one that fills them in unpacks it.
template <typename T, typename Copy>
void transfer(T& value, const Copy& copy) {
  [[maybe_unused]] const auto transfer_all = [&](auto&... member) {
    (transfer(member, copy), ...);
  };
  if constexpr (std::is_trivially_copyable_v<T>) {
    copy(reinterpret_cast<char*>(&value), sizeof(T));
  } else if constexpr (std::is_same_v<T, Field>) {
    auto& [name, type, unit, offset] = value;
    transfer_all(name, type, unit, offset);
  } else if constexpr (requires { value.members(); }) {
    std::apply(transfer_all, value.members());
  } else {
    size_t size = value.size();
    transfer(size, copy);
    value.resize(size);
    for (auto& element : value) transfer(element, copy);
  }
}

}  // namespace riffle::importing
