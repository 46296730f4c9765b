// What the datasets in this folder hold. Every later version of Riffle must read them.
#pragma once

#include "tests/model/questions.h"

namespace riffle::model {

constexpr int kGoldenRanks = 3;
constexpr std::string_view kGoldenDeck = "an input deck\nof two lines";

enum class Making {
  together,
  in_turns,   // rank 0 appends everything while its peers are silent
  compacted,  // as together, and then through riffle_compact
  async,      // as together, with riffle_end_step_async
};

struct Golden {
  std::string name;
  Making making;
  std::string settings;
  RecordType type;
  Contents contents;

  std::string path(const std::string& folder) const { return folder + "/" + name + ".riffle"; }
};

inline std::vector<Golden> goldens() {
  const Contents steps{
      {-5, {Keys::special, 300, 1}}, {10, {Keys::drifting, 1500, 2}}, {20, {Keys::equal, 0, 3}}};
  // Wide enough to overflow the least budget, yet small once compressed.
  const RecordType wide{RIFFLE_F32, RIFFLE_U64, true, 4000, false};
  return {
      {"pointer", Making::together, "compression=none", {}, {{7, {Keys::special, 3500, 4}}}},
      {"inline",
       Making::together,
       "placement=inline compression=none",
       {RIFFLE_I64, RIFFLE_I32},
       steps},
      {"hybrid",
       Making::together,
       "placement=hybrid hot=top:10% compression=none",
       {RIFFLE_F64, RIFFLE_U32},
       steps},
      {"shared",
       Making::together,
       "ranks_per_file=2 compression=none",
       {RIFFLE_U32, RIFFLE_U32, false},
       steps},
      {"snappy",
       Making::together,
       "compression=snappy",
       {RIFFLE_U64, RIFFLE_I64, true, 40, false},
       steps},
      {"unrouted",
       Making::in_turns,
       "placement=inline stall=0 compression=snappy",
       wide,
       {{1, {Keys::uniform, 800, 5}}}},
      {"compacted", Making::compacted, "", {RIFFLE_I32, RIFFLE_U32}, steps},
      // Format 2.
      {"packed",
       Making::together,
       "weight=flag",
       {RIFFLE_F32, RIFFLE_U64, true, 0, true, 10},
       steps},
      {"columns",
       Making::together,
       "layout=columns placement=hybrid hot=top:10% weight=flag",
       {RIFFLE_F64, RIFFLE_I32, true, 12, false, 6},
       {{3, {Keys::drifting, 4000, 6}}, {4, {Keys::special, 200, 7}}}},
      {"plain-columns",
       Making::together,
       "layout=columns compression=none ranks_per_file=2",
       {RIFFLE_I64, RIFFLE_U32},
       steps},
      {"compacted-columns",
       Making::compacted,
       "layout=columns weight=flag",
       {RIFFLE_U32, RIFFLE_I64},
       steps},
      {"indexed",
       Making::together,
       "index=flag,serial,id weight=flag placement=hybrid hot=top:10%",
       {},
       steps},
      {"compacted-indexed",
       Making::compacted,
       "index=serial,id layout=columns",
       {RIFFLE_F64, RIFFLE_I32},
       steps},
      {"bundled", Making::async, "steps_per_commit=2 index=flag", {}, steps},
  };
}

// Its catalog has a page, and steps after it. It has too many steps for the sweeps over the others.
inline Golden paged_golden() {
  Golden golden{"paged", Making::async, "steps_per_commit=128 ranks_per_file=2", {}, {}};
  for (uint64_t step = 0; step < 130; ++step) {
    golden.contents[static_cast<int64_t>(step)] = {Keys::uniform, step % 43 == 0 ? 20U : 0U, step};
  }
  return golden;
}

}  // namespace riffle::model
