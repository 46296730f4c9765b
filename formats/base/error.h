// The one exception that Riffle's C++ code throws, and the way its message is put together.
#pragma once

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "riffle/riffle.h"

namespace riffle {

class Error : public std::runtime_error {
 public:
  Error(riffle_status status, const std::string& message, int system_code = 0)
      : std::runtime_error(message), status_(status), system_code_(system_code) {}
  riffle_status status() const { return status_; }
  // The errno of the system call that failed, or 0.
  int system_code() const { return system_code_; }

 private:
  riffle_status status_;
  int system_code_;
};

// Joins texts and numbers, whatever the locale. Floats take the shortest form that reads back.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto add = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      std::array<char, 32> digits;
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(riffle_status status, const Parts&... parts) {
  throw Error(status, concat(parts...));
}

// Throws "cannot ACTION PATH: CAUSE" for a system call that failed with the errno `code`.
[[noreturn]] void fail_with_errno(int code, std::string_view action, std::string_view path);

// Runs `work`, and hands whatever it throws to report(status, message) without allocating.
template <typename Work, typename Report>
riffle_status catch_all(Work&& work, Report&& report) noexcept {
  const auto failed = [&report](riffle_status status, const char* message) {
    report(status, message);
    return status;
  };
  try {
    work();
    return RIFFLE_OK;
  } catch (const Error& error) {
    return failed(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return failed(RIFFLE_NO_MEMORY, "out of memory; lower the memory option or free some");
  } catch (const std::exception& error) {
    return failed(RIFFLE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return failed(RIFFLE_INTERNAL_ERROR, "unknown exception");
  }
}

// For tidying up, where a failure leaves only debris.
template <typename Work>
void ignore_failure(Work&& work) noexcept {
  catch_all(work, [](riffle_status, const char*) {});
}

}  // namespace riffle
