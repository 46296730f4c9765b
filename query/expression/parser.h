// Reads expressions and conditions. A failure has a message that gives the place and a remedy.
#pragma once

#include "query/expression/names.h"
#include "query/expression/predicate.h"

namespace riffle {

// `catalog` has the steps that ever() can name.
Predicate parse_where(const Names& names, const Catalog& catalog, std::string_view text);

// A name, whatever it holds, or else an expression.
Column parse_column(const Names& names, std::string_view text);
// The same, but not a field of bytes.
Column parse_numeric_column(const Names& names, std::string_view text);

}  // namespace riffle
