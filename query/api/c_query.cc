// The functions of read.h that build a query, and run it for rows or a count.
#include "formats/base/words.h"
#include "formats/schema/bounds.h"
#include "query/api/handles.h"
#include "query/dataset/step_choice.h"
#include "query/expression/parser.h"
#include "query/expression/sample.h"
#include "query/scan/column_values.h"
#include "query/scan/count.h"

using namespace riffle;

namespace {

// Runs the body of a setter.
template <typename Change>
riffle_status change(riffle_query* query, Change apply) {
  return computing([&] { apply(required(query, "query")->query); });
}

// Runs the body of a function that yields the records of rows(execution).
template <typename Rows>
riffle_status give_records(riffle_query* query, riffle_cursor** cursor, Rows rows) {
  return computing([&] {
    riffle_cursor*& handle = cleared(cursor, "cursor");
    Execution& execution = required(query, "query")->execute();
    handle = new riffle_cursor(*query, record_cursor(execution, rows(execution)));
  });
}

Shard checked(Shard shard) {
  if (shard.index < shard.count) return shard;
  fail(RIFFLE_INVALID_ARGUMENT, "there is no shard ", shard.index, "/", shard.count,
       "; shards are counted from 0, so I must be less than N");
}

}  // namespace

riffle_status riffle_query_create(const riffle_dataset* dataset, riffle_query** query) {
  return guarded([&] {
    riffle_query*& handle = cleared(query, "query");
    handle = new riffle_query{Query(required(dataset, "dataset")->dataset), nullptr};
  });
}

void riffle_query_destroy(riffle_query* query) { delete query; }

riffle_status riffle_query_steps(riffle_query* query, const char* steps) {
  return change(query, [=](Query& asked) {
    asked.choose(choose_steps(*asked.catalog, steps == nullptr ? "all" : steps));
  });
}

riffle_status riffle_query_step(riffle_query* query, int64_t step) {
  return change(query, [=](Query& asked) {
    asked.steps = {&choose_step(*asked.catalog, step), 1};
  });
}

riffle_status riffle_query_range(riffle_query* query, const char* range) {
  return change(query, [=](Query& asked) {
    const riffle_type key_type = asked.dataset->schema().key_field().type;
    asked.keys = range == nullptr ? KeyRange() : parse_key_range(key_type, range);
  });
}

riffle_status riffle_query_bounds(riffle_query* query, riffle_type type, const void* low,
                                  const void* high) {
  return change(query, [=](Query& asked) {
    const riffle_type key_type = asked.dataset->schema().key_field().type;
    asked.keys = keys_within(key_type, type, low, high);
  });
}

riffle_status riffle_query_define(riffle_query* query, const char* name, const char* expression) {
  return change(query, [=](Query& asked) {
    asked.names.define(trim(required(name, "name")),
                       parse_column(asked.names, required(expression, "expression")));
  });
}

riffle_status riffle_query_sample(riffle_query* query, double share, uint64_t seed) {
  return change(
      query, [=](Query& asked) { asked.sample = sample_of(asked.dataset->schema(), share, seed); });
}

riffle_status riffle_query_where(riffle_query* query, const char* expression) {
  return change(query, [=](Query& asked) {
    if (expression == nullptr) return asked.where.reset();
    asked.where =
        std::make_shared<const Predicate>(parse_where(asked.names, *asked.catalog, expression));
  });
}

riffle_status riffle_query_fields(riffle_query* query, const char* const* names, size_t count) {
  return change(query, [=](Query& asked) {
    asked.columns = columns_named(
        names, count, [&](const char* name) { return parse_column(asked.names, name); });
  });
}

riffle_status riffle_query_limit(riffle_query* query, uint64_t rows) {
  return change(query, [=](Query& asked) { asked.limit = rows; });
}

riffle_status riffle_query_unordered(riffle_query* query, int unordered) {
  return change(query, [=](Query& asked) { asked.unordered = unordered != 0; });
}

riffle_status riffle_query_shard(riffle_query* query, uint64_t index, uint64_t count) {
  return change(query, [=](Query& asked) { asked.shard = checked({index, count, false}); });
}

riffle_status riffle_query_stored_shard(riffle_query* query, uint64_t index, uint64_t count) {
  return change(query, [=](Query& asked) { asked.shard = checked({index, count, true}); });
}

riffle_status riffle_query_skip_damaged(riffle_query* query, int skip) {
  return change(query, [=](Query& asked) { asked.skip_damaged = skip != 0; });
}

riffle_status riffle_query_info(const riffle_query* query, riffle_values** info) {
  return guarded([&] {
    riffle_values*& handle = cleared(info, "info");
    handle = new riffle_values{describe_steps(required(query, "query")->query.steps)};
  });
}

riffle_status riffle_query_stats(const riffle_query* query, riffle_values** stats) {
  return guarded([&] {
    riffle_values*& handle = cleared(stats, "stats");
    const auto& latest = required(query, "query")->latest;
    handle = new riffle_values{latest ? latest->stats() : Execution(query->query).stats()};
  });
}

riffle_status riffle_query_count(riffle_query* query, uint64_t* count) {
  return computing([&] {
    *required(count, "count") = 0;
    *count = count_query(required(query, "query")->execute());
  });
}

riffle_status riffle_query_rows(riffle_query* query, riffle_cursor** cursor) {
  return give_records(query, cursor, query_rows);
}

riffle_status riffle_query_top(riffle_query* query, uint64_t k, int lowest,
                               riffle_cursor** cursor) {
  return riffle_query_top_by(query, nullptr, k, lowest, cursor);
}

riffle_status riffle_query_top_by(riffle_query* query, const char* by, uint64_t k, int lowest,
                                  riffle_cursor** cursor) {
  return give_records(query, cursor, [=](Execution& execution) {
    const KeyedSchema& schema = execution.schema();
    Column column =
        by == nullptr
            ? Column::of_field(schema, schema.key)
            : with_exact_type(execution, parse_numeric_column(execution.query().names, by));
    return top_rows(execution, std::move(column), k, lowest != 0);
  });
}

riffle_status riffle_cursor_schema(const riffle_cursor* cursor, const riffle_schema** schema) {
  return guarded([&] {
    const riffle_schema*& handle = cleared(schema, "schema");
    handle = &required(cursor, "cursor")->schema;
  });
}

riffle_status riffle_cursor_next(riffle_cursor* cursor, size_t* rows) {
  return computing([&] {
    *required(rows, "rows") = 0;
    required(cursor, "cursor")->batch_rows = 0;
    if (cursor->failure) std::rethrow_exception(cursor->failure);
    try {
      *rows = cursor->batch_rows = cursor->cursor->next();
    } catch (...) {
      cursor->failure = std::current_exception();
      throw;
    }
  });
}

riffle_status riffle_cursor_column(const riffle_cursor* cursor, size_t index, const void** data) {
  return guarded([&] {
    const void*& array = cleared(data, "data");
    const size_t columns = required(cursor, "cursor")->schema.schema.fields().size();
    if (index >= columns) {
      fail(RIFFLE_INVALID_ARGUMENT, "column ", index, " is out of range; the count is ", columns);
    }
    if (cursor->batch_rows == 0) {
      fail(RIFFLE_INVALID_ARGUMENT, "the cursor has no batch; riffle_cursor_next moves to one");
    }
    array = cursor->cursor->column(index);
  });
}

void riffle_cursor_close(riffle_cursor* cursor) { delete cursor; }
