// The functions of write.h.
#include "formats/api/c_boundary.h"
#include "shuffle/writer.h"

using namespace riffle;

namespace {

// A riffle_writer is a Writer, so that opening allocates nothing after the ranks have agreed.
Writer& writer_of(riffle_writer* writer) {
  return *reinterpret_cast<Writer*>(required(writer, "writer"));
}

}  // namespace

riffle_status riffle_writer_open(MPI_Comm comm, const char* path, const riffle_schema* schema,
                                 const riffle_options* options, riffle_writer** writer) {
  return guarded([&] {
    Failure failure;
    failure.guard([&] { cleared(writer, "writer"); });
    const OpenRequest request{path, schema ? &schema->schema : nullptr,
                              options ? &options->options : nullptr};
    Writer* opened = Writer::open(comm, request, failure).release();
    *writer = reinterpret_cast<riffle_writer*>(opened);
  });
}

riffle_status riffle_writer_open_fortran(MPI_Fint comm, const char* path,
                                         const riffle_schema* schema, const riffle_options* options,
                                         riffle_writer** writer) {
  return riffle_writer_open(mpi_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, path, schema,
                            options, writer);
}

riffle_status riffle_begin_step(riffle_writer* writer, int64_t step, double time) {
  return guarded([&] { writer_of(writer).begin_step(step, time); });
}

riffle_status riffle_append(riffle_writer* writer, const riffle_column* columns,
                            size_t column_count, size_t count) {
  return guarded([&] { writer_of(writer).append(columns, column_count, count); });
}

riffle_status riffle_end_step(riffle_writer* writer) {
  return guarded([&] { writer_of(writer).end_step(); });
}

riffle_status riffle_end_step_async(riffle_writer* writer) {
  return guarded([&] { writer_of(writer).end_step_async(); });
}

riffle_status riffle_wait(riffle_writer* writer) {
  return guarded([&] { writer_of(writer).wait(); });
}

riffle_status riffle_abort_step(riffle_writer* writer) {
  return guarded([&] { writer_of(writer).abort_step(); });
}

riffle_status riffle_set_dataset_attribute(riffle_writer* writer, const char* name,
                                           riffle_type type, const void* data, size_t count) {
  return guarded(
      [&] { writer_of(writer).set_dataset_attribute(required(name, "name"), type, data, count); });
}

riffle_status riffle_set_step_attribute(riffle_writer* writer, const char* name, riffle_type type,
                                        const void* data, size_t count) {
  return guarded(
      [&] { writer_of(writer).set_step_attribute(required(name, "name"), type, data, count); });
}

riffle_status riffle_writer_step_info(const riffle_writer* writer, riffle_values** info) {
  return guarded([&] {
    riffle_values*& handle = cleared(info, "info");
    handle = new riffle_values{writer_of(const_cast<riffle_writer*>(writer)).step_info()};
  });
}

riffle_status riffle_writer_close(riffle_writer* writer) {
  if (writer == nullptr) return RIFFLE_OK;
  const std::unique_ptr<Writer> owner(&writer_of(writer));
  return guarded([&] { owner->close(); });
}
