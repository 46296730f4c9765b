// riffle._native: the C read API as it is, with the GIL released. The Python files give it its
// shape. Arrays cross as plain buffers, so the module is tied to no version of NumPy.
#include <pybind11/pybind11.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "riffle/arrow.h"
#include "riffle/read.h"

namespace py = pybind11;

namespace {

template <typename T, void (*release)(T*)>
struct Handle {
  struct Release {
    void operator()(T* handle) const { release(handle); }
  };
  std::unique_ptr<T, Release> owner;
};
using Options = Handle<riffle_options, riffle_options_destroy>;
using Values = Handle<riffle_values, riffle_values_destroy>;
using Dataset = Handle<riffle_dataset, riffle_dataset_close>;
using Query = Handle<riffle_query, riffle_query_destroy>;

// Needs the GIL.
void check(riffle_status status) {
  if (status == RIFFLE_OK) return;
  const py::bytes message(riffle_last_error());
  const py::object error = py::module_::import("riffle._errors").attr("error_for")(status, message);
  PyErr_SetObject(py::type::of(error).ptr(), error.ptr());
  throw py::error_already_set();
}

// Any call on a dataset or a query may read files, so all go through here.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
  riffle_status status = RIFFLE_OK;
  {
    const py::gil_scoped_release released;
    status = function(arguments...);
  }
  check(status);
}

template <typename Made, typename Function, typename... Arguments>
Made make(Function function, Arguments... arguments) {
  decltype(Made().owner.get()) handle = nullptr;
  call(function, arguments..., &handle);
  Made made;
  made.owner.reset(handle);
  return made;
}

Options to_options(const py::dict& pairs) {
  auto options = make<Options>(riffle_options_create);
  for (const auto& [name, value] : pairs) {
    check(riffle_options_set(options.owner.get(), name.cast<std::string>().c_str(),
                             value.cast<std::string>().c_str()));
  }
  return options;
}

std::string type_name(riffle_type type) {
  if (type == RIFFLE_TEXT) return "text";
  std::array<char, RIFFLE_TYPE_NAME_SIZE> name{};
  check(riffle_type_name(type, name.data()));
  return name.data();
}

// Calls a function that makes a riffle_values, and lists them as (name, type, bytes).
template <typename Function, typename... Arguments>
py::list values_from(Function function, Arguments... arguments) {
  const auto values = make<Values>(function, arguments...);
  size_t count = 0;
  check(riffle_values_count(values.owner.get(), &count));
  py::list entries;
  for (size_t index = 0; index < count; ++index) {
    const char* name = nullptr;
    riffle_type type = 0;
    const void* data = nullptr;
    size_t length = 0;
    check(riffle_values_name(values.owner.get(), index, &name));
    check(riffle_values_get(values.owner.get(), name, &type, &data, &length));
    const py::bytes content(static_cast<const char*>(data), length * riffle_type_size(type));
    entries.append(py::make_tuple(py::bytes(name), type_name(type), content));
  }
  return entries;
}

template <typename Visit>
void for_each_field(const riffle_schema* schema, Visit visit) {
  size_t count = 0;
  check(riffle_schema_field_count(schema, &count));
  for (size_t index = 0; index < count; ++index) {
    const char* name = nullptr;
    riffle_type type = 0;
    const char* unit = nullptr;
    check(riffle_schema_field(schema, index, &name, &type, &unit));
    visit(name, type, unit);
  }
}

// Lists the fields as (name, type, unit).
py::list fields_of(const riffle_schema* schema) {
  py::list fields;
  for_each_field(schema, [&](const char* name, riffle_type type, const char* unit) {
    fields.append(py::make_tuple(py::bytes(name), type_name(type), py::bytes(unit)));
  });
  return fields;
}

// The pointers last as long as the tuple, which no other thread can change.
std::vector<const char*> c_strings(const py::tuple& names) {
  std::vector<const char*> texts;
  for (const py::handle name : names) texts.push_back(PyBytes_AsString(name.ptr()));
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return texts;
}

// One column of a result. It grows by realloc, which remaps large blocks instead of copying them,
// so a result of unknown length is copied once and never held twice.
class Column {
 public:
  Column(const char* name, riffle_type type) : name_(name), type_(type) {}

  void append(const void* batch, size_t first_row, size_t rows) {
    const size_t width = riffle_type_size(type_);
    const size_t needed = size_ + rows * width;
    if (needed > capacity_) resize(std::max(needed, capacity_ + capacity_ / 2));
    std::memcpy(data_.get() + size_, static_cast<const char*>(batch) + first_row * width,
                rows * width);
    size_ = needed;
  }

  // Hands the bytes to Python, as (name, type, buffer).
  py::tuple finish() && {
    resize(std::max<size_t>(size_, 1));
    const py::bytes name(name_);
    const std::string type = type_name(type_);
    return py::make_tuple(name, type, std::move(*this));
  }

  py::buffer_info buffer() const { return {data_.get(), static_cast<py::ssize_t>(size_)}; }

 private:
  struct Free {
    void operator()(uint8_t* data) const { std::free(data); }
  };

  void resize(size_t capacity) {
    uint8_t* before = data_.release();
    auto* after = static_cast<uint8_t*>(std::realloc(before, capacity));
    data_.reset(after != nullptr ? after : before);
    if (after == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  std::string name_;
  riffle_type type_;
  std::unique_ptr<uint8_t, Free> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

class Cursor : public Handle<riffle_cursor, riffle_cursor_close> {
 public:
  const riffle_schema* schema() const {
    const riffle_schema* found = nullptr;
    check(riffle_cursor_schema(owner.get(), &found));
    return found;
  }

  // The next `wanted` rows, or as many as are left.
  py::list read(uint64_t wanted) {
    std::vector<Column> columns;
    for_each_field(schema(), [&](const char* name, riffle_type type, const char*) {
      columns.emplace_back(name, type);
    });
    while (wanted > 0 && !ended_) {
      call([&] { return copy_for_a_while(columns, wanted); });
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
    py::list result;
    for (Column& column : columns) result.append(std::move(column).finish());
    return result;
  }

 private:
  // Taking the GIL back can cost milliseconds while another thread runs, so signals are looked at
  // by the clock rather than after every batch.
  static constexpr std::chrono::milliseconds kSignalInterval{50};

  riffle_status copy_for_a_while(std::vector<Column>& columns, uint64_t& wanted) {
    const auto deadline = std::chrono::steady_clock::now() + kSignalInterval;
    while (wanted > 0 && std::chrono::steady_clock::now() < deadline) {
      if (copied_ == batch_rows_) {
        copied_ = batch_rows_ = 0;
        if (const auto failed = riffle_cursor_next(owner.get(), &batch_rows_)) return failed;
        ended_ = batch_rows_ == 0;
        if (ended_) break;
      }
      const size_t rows = std::min<uint64_t>(wanted, batch_rows_ - copied_);
      for (size_t index = 0; index < columns.size(); ++index) {
        const void* batch = nullptr;
        if (const auto failed = riffle_cursor_column(owner.get(), index, &batch)) return failed;
        columns[index].append(batch, copied_, rows);
      }
      copied_ += rows;
      wanted -= rows;
    }
    return RIFFLE_OK;
  }

  size_t batch_rows_ = 0;
  size_t copied_ = 0;
  bool ended_ = false;
};

// Runs a query for its rows, and gives them as the capsule of Arrow's PyCapsule interface.
py::capsule arrow_stream(Query& query) {
  constexpr const char* kName = "arrow_array_stream";
  auto cursor = make<Cursor>(riffle_query_rows, query.owner.get());
  auto made = std::make_unique<ArrowArrayStream>();
  py::capsule capsule(made.get(), kName, [](PyObject* self) {
    auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(self, kName));
    if (stream->release != nullptr) stream->release(stream);
    delete stream;
  });
  check(riffle_cursor_to_arrow(cursor.owner.get(), made.release()));
  std::ignore = cursor.owner.release();
  return capsule;
}

void define_dataset(py::module_& module) {
  const auto facts = [](auto function) {
    return [function](const Dataset& self) { return values_from(function, self.owner.get()); };
  };
  const auto step_facts = [](auto function) {
    return [function](const Dataset& self, int64_t step) {
      return values_from(function, self.owner.get(), step);
    };
  };
  py::class_<Dataset>(module, "Dataset")
      .def(py::init([](const std::string& path, const py::dict& options) {
        return make<Dataset>(riffle_dataset_open, path.c_str(), to_options(options).owner.get());
      }))
      .def("refresh", [](Dataset& self) { call(riffle_dataset_refresh, self.owner.get()); })
      .def("info", facts(riffle_dataset_info))
      .def("attributes", facts(riffle_dataset_attributes))
      .def("step_info", step_facts(riffle_step_info))
      .def("step_attributes", step_facts(riffle_step_attributes))
      .def("fields", [](const Dataset& self) {
        const riffle_schema* schema = nullptr;
        call(riffle_dataset_schema, self.owner.get(), &schema);
        return fields_of(schema);
      });
}

template <typename... Numbers>
auto setter(riffle_status (*function)(riffle_query*, Numbers...)) {
  return
      [function](Query& self, Numbers... values) { call(function, self.owner.get(), values...); };
}

// Returns a list with the cursor of each axis's edges, and the cursor of the counts.
py::tuple run_grid(Query& query, const py::list& axes, const py::dict& options) {
  std::vector<Options> owned;
  std::vector<const riffle_options*> pointers;
  for (const py::handle axis : axes) {
    pointers.push_back(owned.emplace_back(to_options(axis.cast<py::dict>())).owner.get());
  }
  std::vector<riffle_cursor*> made(pointers.size());
  std::vector<Cursor> edges(pointers.size());
  auto counts = make<Cursor>(riffle_query_grid, query.owner.get(), pointers.data(), pointers.size(),
                             to_options(options).owner.get(), made.data());
  for (size_t axis = 0; axis < made.size(); ++axis) edges[axis].owner.reset(made[axis]);
  py::list listed;
  for (Cursor& cursor : edges) listed.append(std::move(cursor));
  return py::make_tuple(listed, std::move(counts));
}

void define_query(py::module_& module) {
  py::class_<Query>(module, "Query")
      .def(py::init([](const Dataset& dataset) {
        return make<Query>(riffle_query_create, dataset.owner.get());
      }))
      .def("steps", setter(riffle_query_steps))
      .def("range", setter(riffle_query_range))
      .def("define", setter(riffle_query_define))
      .def("sample", setter(riffle_query_sample))
      .def("where", setter(riffle_query_where))
      .def("limit", setter(riffle_query_limit))
      .def("unordered", setter(riffle_query_unordered))
      .def("shard", setter(riffle_query_shard))
      .def("stored_shard", setter(riffle_query_stored_shard))
      .def("arrow_stream", arrow_stream)
      .def("skip_damaged", setter(riffle_query_skip_damaged))
      .def("fields",
           [](Query& self, const py::tuple& names) {
             const auto texts = c_strings(names);
             call(riffle_query_fields, self.owner.get(), texts.data(), texts.size());
           })
      .def("info", [](Query& self) { return values_from(riffle_query_info, self.owner.get()); })
      .def("stats", [](Query& self) { return values_from(riffle_query_stats, self.owner.get()); })
      .def("count",
           [](Query& self) {
             uint64_t count = 0;
             call(riffle_query_count, self.owner.get(), &count);
             return count;
           })
      .def("histogram",
           [](Query& self, const py::dict& options) {
             riffle_cursor* edge_rows = nullptr;
             auto counts = make<Cursor>(riffle_query_histogram_rows, self.owner.get(),
                                        to_options(options).owner.get(), &edge_rows);
             Cursor edges;
             edges.owner.reset(edge_rows);
             return py::make_tuple(std::move(edges), std::move(counts));
           })
      .def("grid", run_grid)
      .def("moments",
           [](Query& self, const py::tuple& names, const py::dict& options) {
             const auto texts = c_strings(names);
             return make<Cursor>(riffle_query_moments, self.owner.get(), texts.data(), texts.size(),
                                 to_options(options).owner.get());
           })
      .def("rows", [](Query& self) { return make<Cursor>(riffle_query_rows, self.owner.get()); })
      .def("top",
           [](Query& self, const char* by, uint64_t count, int lowest) {
             return make<Cursor>(riffle_query_top_by, self.owner.get(), by, count, lowest);
           })
      .def("track",
           [](Query& self, const py::buffer& ids, bool is_signed) {
             const py::buffer_info view = ids.request();
             return make<Cursor>(riffle_query_track, self.owner.get(),
                                 is_signed ? RIFFLE_I64 : RIFFLE_U64, view.ptr,
                                 view.size * view.itemsize / sizeof(uint64_t));
           })
      .def("quantiles", [](Query& self, const py::buffer& fractions, const py::dict& options) {
        const py::buffer_info view = fractions.request();
        return make<Cursor>(
            riffle_query_quantiles_with, self.owner.get(), static_cast<const double*>(view.ptr),
            view.size * view.itemsize / sizeof(double), to_options(options).owner.get());
      });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.def("version", riffle_version);
  py::class_<Column>(module, "Column", py::buffer_protocol()).def_buffer(&Column::buffer);
  py::class_<Cursor>(module, "Cursor")
      .def("read", &Cursor::read)
      .def("fields", [](const Cursor& self) { return fields_of(self.schema()); });
  define_dataset(module);
  define_query(module);
}
