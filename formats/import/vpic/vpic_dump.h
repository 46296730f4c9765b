// One rank's VPIC particle dump: a 115-byte header, the records, and then optional arrays of IDs
// and annotations, all in the byte order of the machine that wrote them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/import/common/batcher.h"
#include "formats/import/common/input_schema.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

// Whether a file that starts with `head` is one. Fails for VPIC's other dumps.
bool is_vpic_particle_dump(const std::string& path, std::string_view head);

struct VpicDump {
  // Reads the headers, and checks them against the size of the file.
  static VpicDump inspect(const std::string& path);

  InputSchema schema() const;
  void read(const std::string& path, Interval records, Batcher& out) const;

  // What decides the fields of a record.
  struct Variant {
    int32_t record_size = 0;
    bool has_ids = false;
    int32_t annotations = 0;
    int32_t annotation_size = 0;

    auto operator<=>(const Variant&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Variant variant;
  bool swapped = false;
  int32_t step = 0, rank = 0, ranks = 0, species = 0;
  float dt = 0, cvac = 0, eps0 = 0, charge_to_mass = 0;
  std::array<int32_t, 3> cells{};
  std::array<float, 3> cell_size{}, corner{};
  uint64_t count = 0;
  float first_weight = 0;
  uint64_t ids_offset = 0, annotations_offset = 0;
};

}  // namespace riffle::importing
