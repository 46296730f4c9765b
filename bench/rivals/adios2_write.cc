// ADIOS2's BP5 engine, and BP4 for its burst buffer, which BP5 does not support. Each rank has an
// engine of its own, which is the same as every rank an aggregator, less the gathering of metadata.
// So ADIOS2 need not be built against this MPI.
#include <adios2_c.h>

#include "bench/write/contender.h"

namespace riffle::bench {
namespace {

// ADIOS2 has printed the cause by then.
void adios(adios2_error error) {
  if (error != adios2_error_none) fail(RIFFLE_IO_ERROR, "a call of ADIOS2 failed");
}

template <typename T>
T* adios(T* made) {
  adios(made == nullptr ? adios2_error_exception : adios2_error_none);
  return made;
}

enum class Mode { plain, direct, async, burst_buffer };

class Adios2Writer : public WriteContender {
 public:
  Adios2Writer(const WriteSetting& setting, Mode mode)
      : WriteContender(setting),
        mode_(mode),
        adios_(adios(adios2_init_serial()), adios2_finalize) {}

  void begin_step(int64_t step, size_t count) override {
    path_ = setting_.my_part(step);
    adios2_io* io = adios(adios2_declare_io(adios_.get(), path_.c_str()));
    configure(io);
    const size_t shape = count * schema().record_size(), start = 0;
    records_ = adios(adios2_define_variable(io, "records", adios2_type_uint8_t, 1, &shape, &start,
                                            &shape, adios2_constant_dims_false));
    engine_ = adios(adios2_open(io, path_.c_str(), adios2_mode_write));
    adios2_step_status status{};
    adios(adios2_begin_step(engine_, adios2_step_mode_append, -1, &status));
    size_ = 0;
  }

  // BP5 writes a deferred put from the caller's memory. Direct I/O and BP4 need a copy, which stays
  // small if it is written piece by piece. AsyncWrite copies it all when the step ends.
  void append(size_t first, size_t count) override {
    for (Bytes rest = trace().records(first, count); !rest.empty();) {
      const size_t size = std::min(largest_put(), rest.size());
      adios(adios2_set_selection(records_, 1, &size_, &size));
      adios(adios2_put(engine_, records_, rest.data(),
                       mode_ == Mode::burst_buffer ? adios2_mode_sync : adios2_mode_deferred));
      if (!has_thread()) adios(adios2_perform_data_write(engine_));
      size_ += size;
      rest = rest.subspan(size);
    }
  }

  void end_step() override {
    adios(adios2_end_step(engine_));
    if (!has_thread()) close();
  }

  void wait() override {
    if (has_thread()) close();
  }

  Digest read_back(int64_t /*step*/) override {
    Digest digest;
    if (size_ == 0) return digest;
    adios2_io* io = adios(adios2_declare_io(adios_.get(), "reading"));
    adios2_engine* reader = adios(adios2_open(io, path_.c_str(), adios2_mode_readRandomAccess));
    adios2_variable* records = adios(adios2_inquire_variable(io, "records"));
    Buffer buffer(kDirectPiece / schema().record_size() * schema().record_size());
    for (size_t at = 0; at < size_; at += buffer.size()) {
      const size_t size = std::min(buffer.size(), size_ - at);
      adios(adios2_set_selection(records, 1, &at, &size));
      adios(adios2_get(reader, records, buffer.data(), adios2_mode_sync));
      digest.add_records(schema(), {buffer.data(), size});
    }
    adios(adios2_close(reader));
    return digest;
  }

  void describe(Sample& sample) const override { sample.label("version", ADIOS2_VERSION_STR); }

 private:
  static constexpr size_t kDirectPiece = 16 * kMiB;
  static constexpr size_t kBurstPiece = kMiB;

  bool has_thread() const { return mode_ == Mode::async || mode_ == Mode::burst_buffer; }

  size_t largest_put() const {
    if (mode_ == Mode::burst_buffer) return kBurstPiece;
    return mode_ == Mode::direct ? kDirectPiece : SIZE_MAX;
  }

  void configure(adios2_io* io) const {
    const auto set = [io](const char* name, const std::string& value) {
      adios(adios2_set_parameter(io, name, value.c_str()));
    };
    adios(adios2_set_engine(io, mode_ == Mode::burst_buffer ? "BP4" : "BP5"));
    adios(adios2_set_parameters(io, "StatsLevel=0, Profile=Off"));
    if (mode_ == Mode::direct) {
      adios(adios2_set_parameters(io, "DirectIO=true, DirectIOAlignOffset=4096"));
      set("BufferChunkSize", concat(kDirectPiece));
    } else if (mode_ == Mode::async) {
      set("AsyncWrite", "true");
    } else if (mode_ == Mode::burst_buffer) {
      set("BurstBufferPath", setting_.make_stage());
      // Room for one piece and its header, so that each put writes the one before it.
      const std::string size = concat(kBurstPiece / kKiB + 64, "Kb");
      set("InitialBufferSize", size);
      set("MaxBufferSize", size);
    }
  }

  // Closing waits for the engine's thread.
  void close() {
    adios(adios2_close(engine_));
    sync_tree(path_);
    sync_path(setting_.path);
  }

  Mode mode_;
  std::unique_ptr<adios2_adios, adios2_error (*)(adios2_adios*)> adios_;
  adios2_engine* engine_ = nullptr;
  adios2_variable* records_ = nullptr;
  std::string path_;
  size_t size_ = 0;
};

}  // namespace

WriteRoster write_roster() {
  WriteRoster roster;
  roster.add<Adios2Writer>("adios2", Mode::plain);
  roster.add<Adios2Writer>("adios2-direct", Mode::direct);
  roster.add<Adios2Writer>("adios2-async", Mode::async);
  roster.add<Adios2Writer>("adios2-burst", Mode::burst_buffer);
  return roster;
}

}  // namespace riffle::bench
