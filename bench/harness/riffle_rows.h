// Takes the rows of a Riffle query as every contender's are taken.
#pragma once

#include "apps/handles/handles.h"
#include "bench/harness/digest.h"

namespace riffle::bench {

// A query for whole records of the last step.
inline api::Query record_query(const api::Dataset& dataset) {
  std::vector<std::string> names;
  for (const api::Field& field : dataset.fields()) names.push_back(field.name);
  api::Query query(dataset);
  query.steps("last");
  query.fields(names);
  return query;
}

inline Digest drain(api::Cursor cursor, const KeyedSchema& schema, Delivery delivery) {
  Digest digest;
  std::vector<const uint8_t*> columns(schema.fields().size());
  while (const size_t rows = cursor.next()) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = cursor.column<uint8_t>(i);
    digest.add_columns(schema, columns, rows, delivery);
  }
  return digest;
}

}  // namespace riffle::bench
