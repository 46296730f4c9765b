// A BP directory opened with the ADIOS2 library: flat lists of attributes and variables. Each rank
// opens it by itself, so ADIOS2 need not be built with MPI, or with the same one. No call waits
// for a writer.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/import/adios2/bp_directory.h"
#include "formats/import/common/input_schema.h"

struct adios2_adios;
struct adios2_engine;
struct adios2_io;
struct adios2_variable;

namespace riffle::importing {

class Adios2Engine {
 public:
  // ADIOS2's steps are called frames here, since one may hold any number of a simulation's.
  enum class Mode { kAllFrames, kFrameByFrame };

  struct Variable {
    riffle_type type = 0;  // a number, text, or 0 for any other
    // One for each frame in view that has the variable. A single value has an empty one.
    std::vector<std::vector<uint64_t>> shapes;
  };

  Adios2Engine(const std::string& path, Mode mode);
  Adios2Engine(const Adios2Engine&) = delete;
  Adios2Engine& operator=(const Adios2Engine&) = delete;
  ~Adios2Engine();

  const BpDirectory& directory() const { return directory_; }
  // After a failure, ADIOS2 may still hold the request, so the engine must not be used again.
  bool has_failed() const { return has_failed_; }

  // For kFrameByFrame, which starts before the first. False if there are no more.
  bool next_frame();

  std::set<std::string> attribute_names();
  std::set<std::string> variable_names();
  // These take a name from those lists. The texts of an array are joined by spaces.
  std::optional<Attribute> attribute(const std::string& name);
  Variable variable(const std::string& name);
  std::string read_text(const std::string& name);
  // Reads a box from shapes[version]. Values that no block covers stay as they are.
  void read(const std::string& name, size_t version, const std::vector<size_t>& start,
            const std::vector<size_t>& count, void* to);

 private:
  template <typename Call>
  auto checked(const std::string& name, const Call& call);
  adios2_variable* find(const std::string& name);
  template <typename Fill>
  std::string receive_texts(size_t count, const Fill& fill);

  BpDirectory directory_;
  Mode mode_;
  std::unique_ptr<adios2_adios, void (*)(adios2_adios*)> library_;
  adios2_io* io_ = nullptr;
  adios2_engine* engine_ = nullptr;
  bool in_frame_ = false;
  bool has_failed_ = false;
  std::unique_ptr<char, decltype(&std::free)> zeros_{nullptr, std::free};
  size_t zeros_size_ = 0;
};

}  // namespace riffle::importing
