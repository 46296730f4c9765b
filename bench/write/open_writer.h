// Opens Riffle's writer on all ranks.
#pragma once

#include "apps/handles/handles.h"
#include "formats/schema/schema.h"
#include "riffle/write.h"

namespace riffle::bench {

using WriterHandle = std::unique_ptr<riffle_writer, riffle_status (*)(riffle_writer*)>;

inline WriterHandle open_writer(const std::string& path, const KeyedSchema& schema,
                                const api::Options& options) {
  const api::Handle<riffle_schema, riffle_schema_destroy> fields(
      api::result_of<riffle_schema*>(riffle_schema_create));
  for (const Field& field : schema.fields()) {
    api::check(riffle_schema_add(fields.get(), field.name.c_str(), field.type, field.unit.c_str()));
  }
  return {api::result_of<riffle_writer*>(riffle_writer_open, MPI_COMM_WORLD, path.c_str(),
                                         fields.get(), options.get()),
          riffle_writer_close};
}

}  // namespace riffle::bench
