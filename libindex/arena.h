// One allocation that is carved into buffers. Its pages cost nothing until they are first touched.
#pragma once

#include <memory>

#include "formats/base/bytes.h"

namespace riffle {

class Arena {
 public:
  // Buffers start on a page, so each may waste up to this much.
  static constexpr size_t kAlignment = 4096;

  explicit Arena(size_t size);

  MutableBytes take(size_t size);
  template <typename T>
  std::span<T> take_array(size_t count) {
    return array_of<T>(take(count * sizeof(T)));
  }

 private:
  struct Release {
    void operator()(void* memory) const { ::operator delete(memory); }
  };
  std::unique_ptr<void, Release> memory_;
  MutableBytes rest_;
};

}  // namespace riffle
