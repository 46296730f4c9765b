// What the three C libraries share: the handles of riffle.h, and the guard around every call.
#pragma once

#include "formats/base/options.h"
#include "formats/schema/schema.h"
#include "formats/schema/values.h"

struct riffle_schema {
  riffle::Schema schema;
};

struct riffle_options {
  riffle::Options options;
};

struct riffle_values {
  riffle::Values values;
};

namespace riffle {

// Runs the body of a C function, turning whatever it throws into a status and a message.
template <typename Work>
riffle_status guarded(Work&& work) noexcept {
  return catch_all(work,
                   [](riffle_status, const char* message) { riffle_set_last_error(message); });
}

// An argument that must not be NULL.
template <typename T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(RIFFLE_INVALID_ARGUMENT, "the argument '", name, "' is NULL");
  return pointer;
}

// The place for a new handle. Take it first, so that it holds NULL after any failure.
template <typename T>
T*& cleared(T** handle, const char* name) {
  return *required(handle, name) = nullptr;
}

// Stores an output that the caller may have left out.
template <typename T, typename U>
void give(T* output, const U& value) {
  if (output != nullptr) *output = value;
}

inline Options options_or_defaults(const riffle_options* options) {
  return options == nullptr ? Options() : options->options;
}

}  // namespace riffle
