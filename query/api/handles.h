// The handles of read.h.
#pragma once

#include "formats/api/c_boundary.h"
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
  riffle::Execution& execute() { return *(latest = std::make_shared<riffle::Execution>(query)); }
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
