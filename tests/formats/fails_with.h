// What a piece of code fails with.
#pragma once

#include <gtest/gtest.h>

#include "formats/base/error.h"
#include "formats/base/function_ref.h"

namespace riffle {

inline testing::AssertionResult fails_with(riffle_status expected, std::string_view words,
                                           FunctionRef<void()> work) {
  std::string message;
  const riffle_status status =
      catch_all(work, [&message](riffle_status, const char* text) { message = text; });
  if (status == expected && message.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ", message '" << message << "'";
}

}  // namespace riffle
