// Tells a file's format from its first bytes.
#pragma once

#include "formats/import/discovery.h"

namespace riffle::importing {

// Gives the file back with its format, or with an objection. It does not fail: a file that cannot
// be read may be unrelated.
InputFile recognise(InputFile file);

}  // namespace riffle::importing
