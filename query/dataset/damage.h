// Tells damage from other failures, for queries and maintenance that go on past it.
#pragma once

#include <cerrno>
#include <optional>

#include "formats/base/error.h"
#include "formats/base/function_ref.h"

namespace riffle {

// Whether a failure to read a file shows that its bytes are wrong or lost. A lack of permission,
// descriptors or memory says nothing against the data, and neither does a cause unknown here.
inline bool is_damage(const Error& error) {
  switch (error.system_code()) {
    // The device or the file system reports a bad sector or a bad checksum of its own.
    case EIO:
    case ENODATA:
    case EBADMSG:
    case EUCLEAN:
    // The file is missing, or a directory or a pipe has taken its place.
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case ESPIPE:
      return true;
    default:
      return error.status() == RIFFLE_DAMAGED;
  }
}

// Runs `work` and returns the damage it met, if any. It is stricter than is_damage: an I/O error
// may not last, so it passes through, and never becomes the reason to leave a step out of a
// catalog.
inline std::optional<std::string> damage_in(FunctionRef<void()> work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status() != RIFFLE_DAMAGED) throw;
    return error.what();
  }
}

// What verify says of a step's file that is damaged. Rethrows any other failure.
inline std::string problem_line(int64_t step, const Error& error) {
  if (!is_damage(error)) throw error;
  return error.status() == RIFFLE_DAMAGED ? error.what()
                                          : concat("step ", step, ": ", error.what());
}

}  // namespace riffle
