// Options to pass to the C API, and the values that come back.
#pragma once

#include "formats/api/c_boundary.h"
#include "tests/query/test_query.h"

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace riffle::test {

inline riffle_options options_of(Settings settings) {
  riffle_options options;
  for (const auto& [name, value] : settings) options.options.set(name, value);
  return options;
}

class TestValues {
 public:
  TestValues() = default;
  TestValues(TestValues&& other) noexcept : values_(std::exchange(other.values_, nullptr)) {}
  ~TestValues() { riffle_values_destroy(values_); }

  // For the call that fills them in.
  riffle_values** out() { return &values_; }

  template <typename T>
  std::vector<T> array(const char* name) const {
    riffle_type type = 0;
    const void* data = nullptr;
    size_t count = 0;
    check(riffle_values_get(values_, name, &type, &data, &count));
    if (type != type_of<T>()) fail(RIFFLE_MISMATCH, name, " has type ", type_name(type));
    return {static_cast<const T*>(data), static_cast<const T*>(data) + count};
  }
  uint64_t u64(const char* name) const { return array<uint64_t>(name).at(0); }
  std::string text(const char* name) const {
    const char* text = nullptr;
    check(riffle_values_text(values_, name, &text));
    return text;
  }

 private:
  riffle_values* values_ = nullptr;
};

}  // namespace riffle::test
