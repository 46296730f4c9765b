#include "formats/base/error.h"

#include <cerrno>
#include <system_error>

namespace riffle {

void fail_with_errno(int code, std::string_view action, std::string_view path) {
  const riffle_status status = code == ENOENT                     ? RIFFLE_NOT_FOUND
                               : code == ENOSPC || code == EDQUOT ? RIFFLE_NO_SPACE
                               : code == ENOMEM                   ? RIFFLE_NO_MEMORY
                                                                  : RIFFLE_IO_ERROR;
  throw Error(status,
              concat("cannot ", action, " ", path, ": ", std::generic_category().message(code)),
              code);
}

}  // namespace riffle
