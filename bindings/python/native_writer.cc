// riffle._native_writer: a CohortWriter, with the GIL released. Each collective call is one call
// from Python, so that a KeyboardInterrupt comes before or after it and never in between.
#include <pybind11/pybind11.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/base/options.h"
#include "formats/schema/schema.h"
#include "shuffle/cohort.h"

namespace py = pybind11;
using namespace riffle;

namespace {

// Runs work without the GIL, and raises what it throws as the package's exception.
template <typename Work>
void call(Work work) {
  try {
    const py::gil_scoped_release released;
    work();
  } catch (const Error& error) {
    const py::object raised = py::module_::import("riffle._errors")
                                  .attr("error_for")(error.status(), py::bytes(error.what()));
    PyErr_SetObject(py::type::of(raised).ptr(), raised.ptr());
    throw py::error_already_set();
  }
}

// A name, a type's name, and the bytes of a value or the unit of a field.
struct Entry {
  std::string name;
  std::string type_text;
  std::string content;

  riffle_type type() const { return type_text == "text" ? RIFFLE_TEXT : parse_type(type_text); }
  size_t count() const { return content.size() / type_size(type()); }
};

std::vector<Entry> to_entries(const py::list& tuples) {
  std::vector<Entry> entries;
  for (const py::handle each : tuples) {
    const auto parts = each.cast<py::tuple>();
    entries.push_back(
        {parts[0].cast<std::string>(), parts[1].cast<std::string>(), parts[2].cast<std::string>()});
  }
  return entries;
}

void check_attributes(const std::vector<Entry>& entries) {
  Values trial;
  for (const Entry& entry : entries) {
    trial.set_attribute(entry.name, entry.type(), entry.content.data(), entry.count());
  }
}

template <auto set>
void set_attributes(CohortWriter& self, const py::list& attributes) {
  const std::vector<Entry> entries = to_entries(attributes);
  call([&] {
    self.with_writer([&](Writer& writer) {
      for (const Entry& entry : entries) {
        (writer.*set)(entry.name, entry.type(), entry.content.data(), entry.count());
      }
    });
  });
}

// Adds the writer to `opened` before Python can raise anything, so that it is closed at exit.
void open_writer(MPI_Fint comm, const std::string& path, const py::list& fields,
                 const py::dict& option_texts, const py::list& attributes, const Cause& cause,
                 py::list opened) {
  const std::vector<Entry> field_entries = to_entries(fields);
  const std::vector<Entry> attribute_entries = to_entries(attributes);
  Schema schema;
  Options options;
  Failure failure;
  failure.guard([&] {
    for (const Entry& field : field_entries) schema.add(field.name, field.type(), field.content);
    for (const auto& [name, value] : option_texts) {
      options.set(name.cast<std::string>(), value.cast<std::string>());
    }
    // A wrong attribute must fail before a dataset is overwritten.
    check_attributes(attribute_entries);
  });
  std::shared_ptr<CohortWriter> writer;
  call([&] {
    writer = CohortWriter::open(mpi_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL,
                                {path.c_str(), &schema, &options}, cause, failure);
  });
  opened.append(writer);
  set_attributes<&Writer::set_dataset_attribute>(*writer, attributes);
}

// Each array has one axis of `count` values, and its field's type.
void append(CohortWriter& self, const py::list& arrays, py::ssize_t count) {
  std::vector<py::buffer_info> views;
  std::vector<riffle_column> columns;
  for (const py::handle array : arrays) {
    const py::buffer_info& view = views.emplace_back(array.cast<py::buffer>().request());
    if (view.ndim != 1 || view.size != count) throw py::value_error("a column has changed shape");
    columns.push_back({view.ptr, view.strides[0]});
  }
  call([&] { self.append(columns, static_cast<size_t>(count)); });
}

py::list step_info(CohortWriter& self) {
  Values info;
  call([&] { self.with_writer([&](const Writer& writer) { info = writer.step_info(); }); });
  py::list entries;
  for (const Value& value : info.all()) {
    const Bytes bytes = value.bytes();
    entries.append(
        py::make_tuple(py::bytes(value.name),
                       value.type == RIFFLE_TEXT ? std::string("text") : type_name(value.type),
                       py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size())));
  }
  return entries;
}

// The library that this module was compiled for. Asking it would not do, since the dynamic linker
// may hand the question to the library that mpi4py has loaded.
std::string mpi_name() {
#if defined(OMPI_MAJOR_VERSION)
  return concat("Open MPI ", OMPI_MAJOR_VERSION, ".", OMPI_MINOR_VERSION, ".",
                OMPI_RELEASE_VERSION);
#elif defined(MPICH_VERSION)
  return "MPICH " MPICH_VERSION;
#else
  return concat("an MPI ", MPI_VERSION, ".", MPI_SUBVERSION, " library");
#endif
}

}  // namespace

PYBIND11_MODULE(_native_writer, module) {
  py::register_local_exception<PeersAbsent>(module, "PeersAbsent");
  module.def("mpi_name", mpi_name);
  module.def("mpi_running", mpi_running);
  // A handle is a pointer in some libraries and an integer in others.
  module.def("world_handle", [] { return (uintptr_t)MPI_COMM_WORLD; });  // NOLINT

  py::class_<Cause>(module, "Cause", py::module_local()).def(py::init<std::string, double>());
  py::class_<CohortWriter, std::shared_ptr<CohortWriter>>(module, "Writer", py::module_local())
      .def("is_open", &CohortWriter::is_open)
      .def("has_step", &CohortWriter::has_step)
      .def("begin_step",
           [](CohortWriter& self, int64_t step, double time, const Cause& cause) {
             call([&] { self.begin_step(step, time, cause); });
           })
      .def("append", append)
      .def("end_step", [](CohortWriter& self, bool waits,
                          const Cause& cause) { call([&] { self.end_step(waits, cause); }); })
      .def("wait", [](CohortWriter& self) { call([&] { self.wait(); }); })
      .def("close",
           [](CohortWriter& self, const Cause& cause) { call([&] { self.close(cause); }); })
      .def("set_dataset_attributes", set_attributes<&Writer::set_dataset_attribute>)
      .def("set_step_attributes", set_attributes<&Writer::set_step_attribute>)
      .def("step_info", step_info);
  module.def("open", open_writer);
  module.def("check_attributes", [](const py::list& attributes) {
    const std::vector<Entry> entries = to_entries(attributes);
    call([&] { check_attributes(entries); });
  });
}
