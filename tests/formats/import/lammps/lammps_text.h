// The text of LAMMPS dumps, made from known atoms.
#pragma once

#include <zlib.h>

#include <cmath>
#include <random>

#include "tests/formats/import/input_fixture.h"

namespace riffle::importing {

inline std::string header(int step, int count, const std::string& columns = "id c_ke") {
  return concat("ITEM: TIMESTEP\n", step, "\nITEM: NUMBER OF ATOMS\n", count,
                "\nITEM: BOX BOUNDS pp pp ff\n0 1\n0 2\n-3 3\nITEM: ATOMS ", columns, "\n");
}

// The text of a frame, and the records that reading it must give.
struct Frame {
  Frame(int step, int count, int64_t first_id = 1) : text(header(step, count)) {
    std::mt19937_64 random(step + first_id);
    for (int64_t id = first_id; id < first_id + count; ++id) {
      const double energy = id == 1 ? 0 : std::ldexp(random() >> 11, -90 + random() % 60);
      text += concat(id, " ", energy, "\n");
      records += packed(id, energy);
    }
  }

  std::string text, records;
};

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY);
  std::string bytes(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

}  // namespace riffle::importing
