#include "formats/import/adios2/adios2_engine.h"

#include <adios2_c.h>

#include <iostream>
#include <map>
#include <sstream>

namespace riffle::importing {
namespace {

// The C API gives the cause of a failure only by printing it to std::cerr.
class CapturedLog {
 public:
  CapturedLog() : usual_(std::cerr.rdbuf(log_.rdbuf())) {}
  ~CapturedLog() { std::cerr.rdbuf(usual_); }

  // A line is a time, tags in angle brackets and colours, and then the message.
  std::string cause() const {
    std::string text = log_.str();
    if (const size_t tag = text.rfind("> : "); tag != std::string::npos) text.erase(0, tag + 4);
    text.erase(std::min(text.find_first_of("\n\x1b"), text.size()));
    return text.empty() ? "ADIOS2 gave no reason" : text;
  }

 private:
  std::ostringstream log_;
  std::streambuf* usual_;
};

void finalize(adios2_adios* library) {
  const CapturedLog quiet;
  adios2_finalize(library);
}

riffle_type type_of_values(adios2_type type) {
  static const std::map<adios2_type, riffle_type> types{
      {adios2_type_int8_t, RIFFLE_I8},    {adios2_type_int16_t, RIFFLE_I16},
      {adios2_type_int32_t, RIFFLE_I32},  {adios2_type_int64_t, RIFFLE_I64},
      {adios2_type_uint8_t, RIFFLE_U8},   {adios2_type_uint16_t, RIFFLE_U16},
      {adios2_type_uint32_t, RIFFLE_U32}, {adios2_type_uint64_t, RIFFLE_U64},
      {adios2_type_float, RIFFLE_F32},    {adios2_type_double, RIFFLE_F64},
      {adios2_type_string, RIFFLE_TEXT}};
  const auto found = types.find(type);
  return found == types.end() ? 0 : found->second;
}

std::set<std::string> take_names(char** names, size_t count) {
  std::set<std::string> taken(names, names + count);
  for (size_t i = 0; i < count; ++i) std::free(names[i]);
  std::free(names);
  return taken;
}

}  // namespace

// `call` gives a handle, which is null after a failure, or an adios2_error.
template <typename Call>
auto Adios2Engine::checked(const std::string& name, const Call& call) {
  const CapturedLog log;
  const auto result = call();
  if (std::is_pointer_v<decltype(result)> == static_cast<bool>(result)) return result;
  has_failed_ = true;
  fail(RIFFLE_DAMAGED, "ADIOS2 cannot read ", directory_.path, name.empty() ? "" : ":", name,
       ", which may be unfinished or damaged: ", log.cause());
}

Adios2Engine::Adios2Engine(const std::string& path, Mode mode)
    : directory_(path), mode_(mode), library_(checked("", adios2_init_serial), finalize) {
  io_ = checked("", [&] { return adios2_declare_io(library_.get(), "riffle"); });
  checked("", [&] { return adios2_set_engine(io_, directory_.version == 4 ? "BP4" : "BP5"); });
  // Without StreamReader, BP4 shows the last frame's attributes in every frame.  Flattened frames,
  // which WarpX writes, crash a reader that goes frame by frame.
  // A time-out of 0 would mean 5 seconds.
  const bool streams = mode == Mode::kFrameByFrame;
  const std::string parameters =
      concat("OpenTimeoutSecs=0.001,Threads=1,IgnoreFlattenSteps=On,StreamReader=",
             streams ? "On" : "Off");
  checked("", [&] { return adios2_set_parameters(io_, parameters.c_str()); });
  // At the end of a file that is cut short, the default transport waits for more.
  size_t transport = 0;
  checked("", [&] { return adios2_add_transport(&transport, io_, "File"); });
  checked("", [&] { return adios2_set_transport_parameter(io_, transport, "Library", "stdio"); });
  engine_ = checked("", [&] {
    return adios2_open(io_, path.c_str(),
                       streams ? adios2_mode_read : adios2_mode_readRandomAccess);
  });
}

Adios2Engine::~Adios2Engine() {
  const CapturedLog quiet;
  if (!has_failed_) adios2_close(engine_);
}

bool Adios2Engine::next_frame() {
  if (in_frame_) checked("", [&] { return adios2_end_step(engine_); });
  adios2_step_status status = adios2_step_status_other_error;
  checked("", [&] { return adios2_begin_step(engine_, adios2_step_mode_read, 0, &status); });
  in_frame_ = status == adios2_step_status_ok;
  return in_frame_;
}

std::set<std::string> Adios2Engine::attribute_names() {
  size_t count = 0;
  char** names = checked("", [&] { return adios2_available_attributes(io_, &count); });
  return take_names(names, count);
}

std::set<std::string> Adios2Engine::variable_names() {
  size_t count = 0;
  char** names = checked("", [&] { return adios2_available_variables(io_, &count); });
  return take_names(names, count);
}

// ADIOS2 copies a text without being told the room for it, and has no call for its length before
// 2.12. None is longer than the metadata that holds it, and untouched pages cost no memory.
template <typename Fill>
std::string Adios2Engine::receive_texts(size_t count, const Fill& fill) {
  const size_t room = directory_.metadata_size() + 1;
  if (zeros_size_ < count * room) {
    zeros_.reset(static_cast<char*>(std::calloc(count, room)));
    zeros_size_ = zeros_ ? count * room : 0;
    if (!zeros_) throw std::bad_alloc();
  }
  std::vector<char*> texts(count);
  for (size_t i = 0; i < count; ++i) texts[i] = zeros_.get() + i * room;
  fill(texts.data());
  std::string joined;
  for (char* text : texts) {
    joined += concat(text == texts.front() ? "" : " ", text);
    std::memset(text, 0, std::strlen(text));
  }
  return joined;
}

std::optional<Attribute> Adios2Engine::attribute(const std::string& name) {
  const auto* found = checked(name, [&] { return adios2_inquire_attribute(io_, name.c_str()); });
  adios2_type stored = adios2_type_unknown;
  adios2_bool is_single = adios2_false;
  size_t count = 0;
  checked(name, [&] { return adios2_attribute_type(&stored, found); });
  checked(name, [&] { return adios2_attribute_is_value(&is_single, found); });
  checked(name, [&] { return adios2_attribute_size(&count, found); });
  const auto copy = [&](void* to) {
    checked(name, [&] { return adios2_attribute_data(to, &count, found); });
  };
  const riffle_type type = type_of_values(stored);
  if (type == 0 || count == 0) return std::nullopt;
  if (type == RIFFLE_TEXT) {
    return text_attribute(name, receive_texts(count, [&](char** texts) {
                            is_single == adios2_true ? copy(texts[0]) : copy(texts);
                          }));
  }
  Attribute numbers{name, type, std::string(count * type_size(type), '\0')};
  copy(numbers.bytes.data());
  return numbers;
}

adios2_variable* Adios2Engine::find(const std::string& name) {
  return checked(name, [&] { return adios2_inquire_variable(io_, name.c_str()); });
}

Adios2Engine::Variable Adios2Engine::variable(const std::string& name) {
  adios2_variable* found = find(name);
  adios2_type type = adios2_type_unknown;
  adios2_shapeid kind = adios2_shapeid_unknown;
  size_t dimensions = 0, versions = 1;
  checked(name, [&] { return adios2_variable_type(&type, found); });
  checked(name, [&] { return adios2_variable_shapeid(&kind, found); });
  checked(name, [&] { return adios2_variable_ndims(&dimensions, found); });
  if (kind == adios2_shapeid_local_array) return {0, {{}}};
  if (mode_ == Mode::kAllFrames) {
    checked(name, [&] { return adios2_variable_steps(&versions, found); });
  }
  Variable variable{type_of_values(type), {}};
  for (size_t version = 0; version < std::max<size_t>(versions, 1); ++version) {
    if (versions > 1) checked(name, [&] { return adios2_set_step_selection(found, version, 1); });
    std::vector<size_t> shape(dimensions);
    if (dimensions > 0) checked(name, [&] { return adios2_variable_shape(shape.data(), found); });
    variable.shapes.emplace_back(shape.begin(), shape.end());
  }
  return variable;
}

std::string Adios2Engine::read_text(const std::string& name) {
  return receive_texts(1, [&](char** texts) { read(name, 0, {}, {}, texts[0]); });
}

void Adios2Engine::read(const std::string& name, size_t version, const std::vector<size_t>& start,
                        const std::vector<size_t>& count, void* to) {
  adios2_variable* found = find(name);
  if (mode_ == Mode::kAllFrames) {
    checked(name, [&] { return adios2_set_step_selection(found, version, 1); });
  }
  if (!start.empty()) {
    checked(name,
            [&] { return adios2_set_selection(found, start.size(), start.data(), count.data()); });
  }
  checked(name, [&] { return adios2_get(engine_, found, to, adios2_mode_sync); });
}

}  // namespace riffle::importing
