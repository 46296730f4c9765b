// The function of arrow.h.
#include <array>
#include <cerrno>
#include <cstring>
#include <new>

#include "formats/base/utf8.h"
#include "query/api/handles.h"
#include "riffle/arrow.h"

using namespace riffle;

namespace {

// Arrow's texts are UTF-8, and Riffle's need not be.
std::string as_utf8(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const std::string_view before = text;
    const auto byte = static_cast<uint8_t>(text[0]);
    if (take_character(text)) {
      result += before.substr(0, before.size() - text.size());
    } else {
      result += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return result;
}

std::string format_of(riffle_type type) {
  constexpr std::string_view kFormats = "csilCSILfg";  // from RIFFLE_I8 to RIFFLE_F64
  return is_numeric(type) ? std::string(1, kFormats[type - RIFFLE_I8])
                          : concat("w:", type_size(type));
}

// The number of pairs, and then each key and value after its length.
std::string metadata_of(std::string_view key, std::string_view value) {
  const auto number = [](size_t count) {
    const auto narrow = static_cast<int32_t>(count);
    return std::string(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  return number(1)
      .append(number(key.size()))
      .append(key)
      .append(number(value.size()))
      .append(value);
}

// The children of an ArrowSchema or ArrowArray. A consumer may move any of them out, so each owns
// its memory.
template <typename Node>
class Children {
 public:
  explicit Children(size_t count = 0) : nodes_(count) {
    for (Node& node : nodes_) pointers_.push_back(&node);
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Node& node : nodes_) {
      if (node.release != nullptr) node.release(&node);
    }
  }

  Node& operator[](size_t index) { return nodes_[index]; }
  void attach_to(Node& parent) {
    parent.n_children = static_cast<int64_t>(nodes_.size());
    parent.children = pointers_.data();
  }

 private:
  std::vector<Node> nodes_;
  std::vector<Node*> pointers_;
};

// Clears one of Arrow's structures, and makes it the owner of `held`.
template <typename Node, typename Held>
Held& hand_over(std::unique_ptr<Held> held, Node& node) {
  node = {};
  node.private_data = held.release();
  node.release = [](Node* released) {
    delete static_cast<Held*>(released->private_data);
    released->release = nullptr;
  };
  return *static_cast<Held*>(node.private_data);
}

void export_field(const Field& field, ArrowSchema& out) {
  struct Texts {
    std::string format, name, metadata;
  };
  auto made = std::make_unique<Texts>(
      Texts{format_of(field.type), as_utf8(field.name), metadata_of("unit", as_utf8(field.unit))});
  Texts& texts = hand_over(std::move(made), out);
  out.format = texts.format.c_str();
  out.name = texts.name.c_str();
  if (!field.unit.empty()) out.metadata = texts.metadata.data();
}

void export_schema(const Schema& schema, ArrowSchema& out) {
  auto children = std::make_unique<Children<ArrowSchema>>(schema.fields().size());
  for (size_t i = 0; i < schema.fields().size(); ++i)
    export_field(schema.fields()[i], (*children)[i]);
  hand_over(std::move(children), out).attach_to(out);
  out.format = "+s";
  out.name = "";
}

// A copy of one column of a batch.
class ColumnCopy {
 public:
  ColumnCopy(const void* values, size_t size) : values_(operator new(size, kAlignment)) {
    buffers_[1] = std::memcpy(values_, values, size);
  }
  ColumnCopy(const ColumnCopy&) = delete;
  ColumnCopy& operator=(const ColumnCopy&) = delete;
  ~ColumnCopy() { operator delete(values_, kAlignment); }

  void attach_to(ArrowArray& array) {
    array.n_buffers = 2;
    array.buffers = buffers_.data();
  }

 private:
  static constexpr std::align_val_t kAlignment{64};  // as Arrow recommends

  void* values_;
  std::array<const void*, 2> buffers_{};  // no bitmap of nulls, and the values
};

void export_batch(const riffle_cursor& cursor, size_t rows, ArrowArray& out) {
  struct Batch {
    explicit Batch(size_t count) : columns(count) {}
    Children<ArrowArray> columns;
    const void* no_bitmap = nullptr;
  };
  const auto& fields = cursor.schema.schema.fields();
  auto made = std::make_unique<Batch>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    ArrowArray& column = made->columns[i];
    hand_over(std::make_unique<ColumnCopy>(cursor.cursor->column(i), rows * fields[i].size()),
              column)
        .attach_to(column);
    column.length = static_cast<int64_t>(rows);
  }
  Batch& batch = hand_over(std::move(made), out);
  batch.columns.attach_to(out);
  out.length = static_cast<int64_t>(rows);
  out.n_buffers = 1;
  out.buffers = &batch.no_bitmap;
}

int error_number(riffle_status status) {
  switch (status) {
    case RIFFLE_OK:
      return 0;
    case RIFFLE_INVALID_ARGUMENT:
      return EINVAL;
    case RIFFLE_NOT_FOUND:
      return ENOENT;
    case RIFFLE_NO_MEMORY:
      return ENOMEM;
    case RIFFLE_NO_SPACE:
      return ENOSPC;
    case RIFFLE_STALE:
      return ESTALE;
    default:
      return EIO;
  }
}

struct Stream {
  std::unique_ptr<riffle_cursor> cursor;
  // Kept here, since a consumer may ask for it on another thread.
  std::string message;

  static Stream& of(ArrowArrayStream* stream) {
    return *static_cast<Stream*>(stream->private_data);
  }

  int reported(riffle_status status) {
    if (status != RIFFLE_OK) guarded([this] { message = as_utf8(riffle_last_error()); });
    return error_number(status);
  }
};

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  Stream& self = Stream::of(stream);
  return self.reported(
      guarded([&] { export_schema(self.cursor->schema.schema, *required(out, "out")); }));
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) {
  Stream& self = Stream::of(stream);
  riffle_cursor& cursor = *self.cursor;
  return self.reported(guarded([&] {
    *required(out, "out") = {};
    size_t rows = 0;
    if (riffle_cursor_next(&cursor, &rows) != RIFFLE_OK) std::rethrow_exception(cursor.failure);
    try {
      if (rows > 0) export_batch(cursor, rows, *out);
    } catch (...) {
      // A later call must not go on as if this batch had been given.
      cursor.failure = std::current_exception();
      throw;
    }
  }));
}

const char* get_last_error(ArrowArrayStream* stream) {
  const std::string& message = Stream::of(stream).message;
  return message.empty() ? nullptr : message.c_str();
}

}  // namespace

riffle_status riffle_cursor_to_arrow(riffle_cursor* cursor, ArrowArrayStream* stream) {
  return guarded([&] {
    *required(stream, "stream") = {};
    required(cursor, "cursor");
    hand_over(std::make_unique<Stream>(), *stream).cursor.reset(cursor);
    stream->get_schema = get_schema;
    stream->get_next = get_next;
    stream->get_last_error = get_last_error;
  });
}
