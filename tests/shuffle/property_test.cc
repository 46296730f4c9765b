// Whatever is appended comes back, whole and once, under every key type, placement and option.
#include <array>
#include <cstring>
#include <numeric>

#include "formats/dataset/dataset_directory.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr std::array<riffle_type, 6> kKeyTypes{RIFFLE_F32, RIFFLE_F64, RIFFLE_I32,
                                               RIFFLE_I64, RIFFLE_U32, RIFFLE_U64};
constexpr std::array<riffle_type, 4> kIdTypes{RIFFLE_U64, RIFFLE_I32, RIFFLE_I64, RIFFLE_U32};
constexpr RecordType kNarrow;
constexpr RecordType kWide{RIFFLE_F32, RIFFLE_U64, true, 1000};
// Of wide records: several times what fits the budget of each of four ranks.
constexpr uint64_t kOverflowing = 12000;

uint64_t entries_of(const std::string& path, int64_t step, RunKind kind) {
  const auto files = posix_file_system();
  const DatasetDirectory directory(*files, path);
  const Catalog catalog = directory.read_catalog();
  return directory.read_manifest(catalog, *catalog.find(step)).count_of(kind);
}

class Placed : public testing::TestWithParam<const char*> {
 protected:
  std::string settings(const std::string& more = "") const {
    return std::string(GetParam()) + " if_exists=overwrite " + more;
  }
  bool is_inline() const { return std::string_view(GetParam()) == "placement=inline"; }

  void check(const RecordType& type, const Contents& contents) const {
    on_root([&] { check_dataset(path_, type, contents); });
  }

  // Step i gets recipe i, and shares that vary with its seed.
  void write_and_check(const RecordType& type, const std::string& more,
                       const std::vector<Recipe>& recipes, bool is_async = false) const {
    SCOPED_TRACE(testing::Message()
                 << "key type " << type.key << ", id type " << type.id << ", indexed "
                 << type.indexed << ", size " << type.size() << ", " << settings(more));
    Contents contents;
    without_failure([&] {
      Job job(path_, type, settings(more));
      job.end_asynchronously(is_async);
      for (const Recipe& recipe : recipes) {
        const int64_t step = std::ssize(contents);
        Random random(recipe.seed);
        const auto shares = static_cast<Shares>(random.below(5));
        job.write(step, recipe, shares, static_cast<Appends>(random.below(2)));
        contents[step] = recipe;
      }
      job.close();
    });
    check(type, contents);
  }

  SharedScratch scratch_;
  std::string path_ = scratch_.dataset();
};

std::string name_of(const testing::TestParamInfo<const char*>& info) {
  return std::array{"Pointer", "Inline", "HybridTop", "HybridRange"}[info.index];
}

constexpr std::array kPlacements{"placement=pointer", "placement=inline",
                                 "placement=hybrid hot=top:10%", "placement=hybrid hot=0:500000"};

INSTANTIATE_TEST_SUITE_P(, Placed,
                         testing::ValuesIn(kPlacements.begin(),
                                           kPlacements.end() - (kThinning > 1 ? 1 : 0)),
                         name_of);

TEST_P(Placed, EveryKeyTypeAndShape) {
  uint64_t seed = 0;
  for (size_t i = 0; i < 2 * kKeyTypes.size(); i += kThinning) {
    const RecordType type{kKeyTypes[i / 2], kIdTypes[i / 2 % 4], i % 2 == 0, 500, i % 3 == 0};
    std::vector<Recipe> recipes{{Keys::uniform, 0, ++seed}, {Keys::special, 1, ++seed}};
    for (int shape = 0; shape < kKeyShapes; ++shape) {
      recipes.push_back({static_cast<Keys>(shape), 2 + Random(seed).below(6000), ++seed});
    }
    write_and_check(
        type, std::array{"", "layout=columns index=id", "weight=flag index=flag,serial"}[i % 3],
        recipes);
  }
}

// Only narrow records fill the outbox of pointers soon.
TEST_P(Placed, EveryShapeOverSeveralRounds) {
  for (int shape = 0; shape < kKeyShapes; shape += kThinning) {
    SCOPED_TRACE(shape);
    const RecordType type{kKeyTypes[shape % 6], kIdTypes[shape % 4], shape % 3 != 1};
    const Recipe recipe{static_cast<Keys>(shape), 300000, static_cast<uint64_t>(shape)};
    Job(path_, type, settings(shape % 2 == 0 ? "" : "layout=columns weight=flag index=serial"))
        .write(0, recipe, shape % 2 == 0 ? Shares::last_rank_only : Shares::odd_ranks_only);
    check(type, {{0, recipe}});
    on_root([&] { EXPECT_GE(Reader(path_).fact(0, "rounds"), 2U); });
  }
}

TEST_P(Placed, OddAndExtremeRecordSizes) {
  for (const size_t size : {18, 31, 64, 129, 4097, 8191, 8192, 8193, RIFFLE_MAX_RECORD_SIZE}) {
    const RecordType type{RIFFLE_F32, RIFFLE_U64, true, size - kNarrow.size(), size % 2 == 0};
    const uint64_t count = std::min<uint64_t>(30000, (8 << 20) / size);
    write_and_check(type, size % 3 == 0 ? "layout=columns" : "compression=snappy index=flag",
                    {{Keys::special, count, size}});
  }
}

TEST_P(Placed, OptionsChangeNoRecord) {
  uint64_t seed = 100;
  for (const char* more :
       {"compression=none", "compression=snappy", "threads=2", "stall=0",
        "threads=2 memory=32MiB compression=snappy", "ranks_per_file=3", "ranks_per_file=2 stall=0",
        "route=node", "ranks_per_node=3 stall=0", "layout=columns threads=2 weight=key",
        "weight=flag route=node stall=0 index=id,serial"}) {
    const RecordType type{kKeyTypes[seed % 6], RIFFLE_U64, true, 47, seed % 4 == 0};
    write_and_check(type, more, {{Keys::drifting, 90000, ++seed}, {Keys::few, 5000, ++seed}});
  }
}

// Each --gtest_repeat draws new ones.
TEST_P(Placed, SeededMixturesOfOptions) {
  static uint64_t seed = 1000;
  for (int i = 0; i < 6; ++i) {
    Random random(++seed);
    SCOPED_TRACE(seed);
    const auto one_of = [&random](std::initializer_list<const char*> choices) {
      return std::string(choices.begin()[random.below(choices.size())]) + " ";
    };
    std::string more = one_of({"stall=0", "stall=0.0002", "stall=inf"});
    more += one_of({"", "ranks_per_node=2", "ranks_per_node=3"});
    more += one_of({"", "", "ranks_per_file=2", "io=direct"});
    more += one_of({"", "threads=2", "memory=5MiB"});
    more += one_of({"", "compression=packed", "compression=snappy", "compression=none"});
    more += one_of({"", "layout=columns"});
    more += one_of({"", "weight=flag", "weight=flag", "weight=id"});
    more += one_of({"", "index=flag", "index=serial", "index=id,flag,serial"});
    if (std::string_view(GetParam()).ends_with('%')) {
      more += one_of({"", "hot=top:0%", "hot=top:50%", "hot=top:100%"});
    }
    const RecordType type{
        kKeyTypes[random.below(6)], kIdTypes[random.below(4)],
        random.below(3) != 0,       random.below(1 << random.below(13)),
        random.below(2) == 0,       static_cast<int>(random.below(2) * random.below(24))};
    const uint64_t count = random.below((16 << 20) / (type.size() + 60));
    const auto keys = static_cast<Keys>(random.below(kKeyShapes));
    if (random.below(2) == 0)
      more += concat("stage=", scratch_.file(""), ' ', one_of({"", "stage_size=3MiB"}));
    more += one_of({"", "steps_per_commit=2"});
    write_and_check(type, more, {{Keys::few, random.below(50), seed}, {keys, count, seed}},
                    random.below(3) != 0);
  }
}

// The model's records have neither one field, which is both key and id, nor as many as are allowed.
TEST_P(Placed, TheFewestAndTheMostFields) {
  for (const size_t fields : {1, RIFFLE_MAX_FIELDS}) {
    const size_t each = 200000 / std::min<size_t>(fields, 200);
    const size_t total = each * size_of();
    // Field f of record r holds r + f.
    std::vector<uint32_t> numbers(total + fields);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto schema = made(riffle_schema_destroy, riffle_schema_create);
    std::vector<riffle_column> columns;
    for (size_t field = 0; field < fields; ++field) {
      must(riffle_schema_add(schema.get(), concat("f", field).c_str(), RIFFLE_U32, nullptr));
      columns.push_back({&numbers[field + rank_in()], 4 * static_cast<ptrdiff_t>(size_of())});
    }
    const Job job(
        path_, schema,
        writer_options(
            {}, settings(is_inline() ? "key=f0 id=f0" : "key=f0 id=f0 layout=columns weight=f0")));
    job.begin(0);
    must(riffle_append(job.get(), columns.data(), fields, each));
    job.end();
    on_root([&] {
      must(riffle_verify(path_.c_str(), nullptr, nullptr, nullptr, nullptr));
      const auto cursor =
          made(riffle_cursor_close, riffle_query_rows, Reader(path_).query(0).get());
      size_t done = 0;
      while (const size_t rows = next_batch(cursor)) {
        ASSERT_LE(done + rows, total);
        for (size_t field = 0; field < fields; ++field) {
          ASSERT_EQ(std::memcmp(column_of(cursor, 1 + field), &numbers[done + field], 4 * rows), 0);
        }
        done += rows;
      }
      EXPECT_EQ(done, total);
    });
  }
}

TEST_P(Placed, DirectAndBufferedWritesToADisk) {
  const SharedScratch disk(Medium::disk);
  path_ = disk.dataset();
  for (const char* more : {"io=direct", "io=direct stall=0", "io=buffered"}) {
    write_and_check(kWide, more, {{Keys::uniform, 5000, 7}});
  }
}

TEST_P(Placed, ARankOverflowsWhileTheOthersSitInABarrier) {
  for (const char* stall :
       {"stall=0", "stall=0.02", "stall=0 weight=flag layout=columns index=flag,id"}) {
    SCOPED_TRACE(stall);
    const Contents contents{{0, {Keys::special, 400000, 1}}, {1, {Keys::drifting, 400000, 2}}};
    Job job(path_, kNarrow, settings(stall));
    job.write_in_turns(0, contents.at(0), Shares::last_rank_only);
    job.write_in_turns(1, contents.at(1), Shares::uneven);
    job.close();
    check(kNarrow, contents);
    on_root([&] {
      EXPECT_EQ(Reader(path_).fact(0, "unrouted_records") > 0, is_inline());
      EXPECT_EQ(entries_of(path_, 0, RunKind::local_id), 0U);
    });
  }
}

// Rounds are left at arbitrary points, as ranks fall in and out of step.
TEST_P(Placed, BarriersBetweenAppends) {
  constexpr size_t kBarriers = 20;
  const Recipe recipe{Keys::drifting, 600000, 3};
  Job job(path_, kNarrow, settings("stall=0.001 ranks_per_node=2 index=serial"));
  const Records records = job.share_of(recipe, Shares::uneven);
  job.begin(0);
  for (size_t part = 0; part < kBarriers; ++part) {
    const size_t first = records.size() * part / kBarriers;
    job.append(records, first, records.size() * (part + 1) / kBarriers - first);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  job.end();
  check(kNarrow, {{0, recipe}});
}

// One rank writes alone, and the rest together in reverse order.
TEST_P(Placed, SubCommunicators) {
  const int group = rank_in() == 1 ? 0 : 1;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, group, -rank_in(), &comm);
  const std::string path = scratch_.file(std::to_string(group));
  const Recipe recipe{Keys::special, kOverflowing, static_cast<uint64_t>(group)};
  Job(path, kWide, settings(), comm).write(0, recipe);
  on_root([&] { check_dataset(path, kWide, {{0, recipe}}); }, comm);
  on_root([&] { EXPECT_EQ(Reader(path).fact(0, "ranks"), size_of(comm)); }, comm);
  MPI_Comm_free(&comm);
}

TEST_P(Placed, AnAbortedStepLeavesNothing) {
  const Recipe kept{Keys::uniform, 1000, 1};
  Job job(path_, kWide, settings());
  job.write(1, kept);
  for (const int64_t step : {1, 2}) {
    job.begin(step);
    job.append(job.share_of({Keys::sorted, kOverflowing, 2}, Shares::odd_ranks_only));
    must(riffle_abort_step(job.get()));
  }
  job.write(3, kept);
  job.close();
  check(kWide, {{1, kept}, {3, kept}});
  EXPECT_EQ(names_in(path_).size(), 3U);
}

}  // namespace
}  // namespace riffle::model
