// The handles of read.h.
#pragma once

#include "formats/api/c_boundary.h"
#include "query/arithmetic/default_arithmetic.h"
#include "query/ids/ever.h"
#include "query/rows/cursor.h"
#include "riffle/read.h"

struct riffle_dataset {
  std::shared_ptr<riffle::Dataset> dataset;
  riffle_schema schema;
};

struct riffle_query {
  riffle::Query query;
  std::shared_ptr<riffle::Execution> latest;  // null until it first runs

  // Begins an execution, which riffle_query_stats describes from then on.
  riffle::Execution& execute() {
    latest = std::make_shared<riffle::Execution>(query);
    if (latest->evers() > 0) latest->settler = riffle::ever_settler(*latest);
    return *latest;
  }
};

struct riffle_cursor {
  // `rows` belongs to the query's latest execution.
  riffle_cursor(const riffle_query& query, std::unique_ptr<riffle::Cursor> rows)
      : execution(query.latest), cursor(std::move(rows)), schema{cursor->schema()} {}

  std::shared_ptr<riffle::Execution> execution;
  std::unique_ptr<riffle::Cursor> cursor;
  riffle_schema schema;
  size_t batch_rows = 0;
  std::exception_ptr failure;
};

namespace riffle {

// Runs the body of a C function that may compute with a dataset's numbers. A dataset's threads
// start only within such a call.
template <typename Work>
riffle_status computing(Work&& work) noexcept {
  const DefaultArithmetic arithmetic;
  return guarded(work);
}

// The columns that the elements of a C array name.
template <typename Parse>
std::vector<Column> columns_named(const char* const* names, size_t count, Parse parse) {
  std::vector<Column> columns;
  for (size_t i = 0; i < count; ++i) {
    columns.push_back(parse(required(required(names, "names")[i], "names[i]")));
  }
  return columns;
}

}  // namespace riffle
