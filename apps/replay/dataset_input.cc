#include "apps/replay/dataset_input.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "apps/handles/handles.h"
#include "formats/dataset/dataset_directory.h"

namespace riffle::replay {
namespace {

using api::check;
using importing::Attribute;

constexpr const char* kReaderMemory = "64MiB";
constexpr std::array kRecordedOptions{"weight", "index", "layout", "compression", "precision"};

// An option that silently did nothing would leave the user believing that it had.
void refuse_other_formats_options(const importing::InputOptions& options) {
  const auto refuse = [&](bool given, const char* flag) {
    if (!given) return;
    fail(RIFFLE_INVALID_ARGUMENT, flag, " is for other formats, but ", options.paths.front(),
         " is a Riffle dataset; leave it out");
  };
  refuse(options.schema.has_value(), "--schema");
  refuse(!options.species.empty(), "--species");
  refuse(options.common_columns, "--common-columns");
  refuse(options.partial_frame, "--partial-frame");
  refuse(options.lammps_run.has_value(), "--run");
  refuse(options.mass.has_value(), "--mass");
  refuse(options.join, "--join");
}

// The C API does not tell two attempts at a step apart, so this reads the catalog itself.
size_t catalog_hash(const std::string& path) {
  const auto files = posix_file_system();
  const Buffer bytes = DatasetDirectory(*files, path).read_catalog().encode();
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Collective, inside Team::agree(). If a commit fell between two ranks' opening, they could copy
// shares of different attempts into one step.
api::Dataset open_alike(const std::string& path, const importing::Team& team) {
  constexpr int kMostTries = 5;
  api::Options options;
  options.set("threads", "1").set("memory", kReaderMemory);
  for (int tries = 0; tries < kMostTries; ++tries) {
    const size_t before = catalog_hash(path);
    api::Dataset dataset(path, options);
    const std::array mine{before, catalog_hash(path)};
    const auto all = team.survey(team.share().ranks, [&](size_t) { return mine; });
    if (std::ranges::count(all, std::array{before, before}) == std::ssize(all)) return dataset;
  }
  fail(RIFFLE_STALE, "the ranks keep finding different catalogs in ", path,
       "; try again when no job is writing it");
}

std::vector<Attribute> attributes_of(const api::Values& values) {
  std::vector<Attribute> attributes;
  for (const std::string& name : values.names()) {
    const auto [type, data, count] = values.value(name.c_str());
    const auto* bytes = static_cast<const char*>(data);
    attributes.push_back({name, type, {bytes, bytes + count * type_size(type)}});
  }
  return attributes;
}

// What one rank learns from a step's manifest.
struct StepFacts {
  std::string damage;
  std::vector<Attribute> attributes;
  std::vector<std::string> options;  // one for each of kRecordedOptions, or empty

  auto members() { return std::tie(damage, attributes, options); }
};

// A size that the compiler knows makes each copy one instruction.
template <typename Size>
void scatter(const std::byte* values, Size size, size_t count, std::byte* to, size_t stride) {
  for (size_t i = 0; i < count; ++i) std::memcpy(to + i * stride, values + i * size, size);
}

class DatasetInput : public importing::Input {
 public:
  DatasetInput(const importing::InputOptions& options, const importing::Team& team)
      : path_(options.paths.front()), dataset_(open_alike(path_, team)) {
    for (const api::Field& field : dataset_.fields()) {
      contents_.schema.add(field.name, field.type, field.unit);
    }
    const api::Values info = dataset_.info();
    contents_.default_key = info.text("key");
    if (info.has("id")) contents_.default_id = info.text("id");
    contents_.attributes = attributes_of(dataset_.attributes());
    add_steps(wanted_steps(info, options.steps), team);
  }

  void read(size_t index, importing::Share share, importing::Batcher& out) override {
    const int64_t number = contents_.steps.at(index).number;
    try {
      copy_share(number, share, out);
    } catch (const Error& error) {
      fail(RIFFLE_DAMAGED, why_lost(number, error));
    }
  }

 private:
  static std::vector<importing::Step> wanted_steps(const api::Values& info,
                                                   const StepRange& wanted) {
    const auto numbers = info.numbers<int64_t>("steps");
    const auto times = info.numbers<double>("times");
    const auto records = info.numbers<uint64_t>("records");
    const StepRange chosen = wanted == StepRange() ? wanted : wanted.resolve(numbers);
    std::vector<importing::Step> steps;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (chosen.contains(numbers[i])) steps.push_back({numbers[i], times[i], records[i]});
    }
    return steps;
  }

  // Throws the error again unless it costs only this step.
  std::string why_lost(int64_t step, const Error& error) const {
    if (error.status() == RIFFLE_DAMAGED) return error.what();
    if (error.status() != RIFFLE_STALE) throw error;
    return concat("it was replaced or dropped in ", path_, " meanwhile; add a new one with --step ",
                  step, " --if-exists append");
  }

  StepFacts facts_of(int64_t step) const {
    StepFacts facts;
    try {
      facts.attributes = attributes_of(dataset_.step_attributes(step));
      const api::Values info = dataset_.step_info(step);
      for (const char* name : kRecordedOptions) {
        facts.options.push_back(info.has(name) ? info.text(name) : "");
      }
    } catch (const Error& error) {
      facts.damage = concat("step ", step, " is left out: ", why_lost(step, error));
    }
    return facts;
  }

  void add_steps(std::vector<importing::Step> steps, const importing::Team& team) {
    auto facts = team.survey(steps.size(), [&](size_t i) { return facts_of(steps[i].number); });
    for (size_t i = 0; i < steps.size(); ++i) {
      if (!facts[i].damage.empty()) {
        contents_.losses.push_back(facts[i].damage);
        continue;
      }
      importing::Step& step = contents_.steps.emplace_back(std::move(steps[i]));
      step.attributes = std::move(facts[i].attributes);
      for (size_t option = 0; option < kRecordedOptions.size(); ++option) {
        step.written_with[kRecordedOptions[option]] = facts[i].options[option];
      }
    }
    if (contents_.steps.empty() && !steps.empty()) fail(RIFFLE_DAMAGED, contents_.losses.front());
  }

  void copy_share(int64_t step, importing::Share share, importing::Batcher& out) const {
    api::Query query(dataset_);
    query.step(step);
    check(riffle_query_unordered(query.get(), 1));
    check(riffle_query_stored_shard(query.get(), share.rank, share.ranks));
    const uint64_t expected = query.count();

    uint64_t copied = 0;
    api::Cursor cursor = query.rows();
    for (size_t rows = 0; (rows = cursor.next()) > 0; copied += rows) {
      for (size_t first = 0; first < rows;) {
        // Few enough that the records stay in the cache from one field to the next.
        constexpr size_t kRowsAtOnce = 512;
        const importing::Batcher::Room room = out.claim(std::min(rows - first, kRowsAtOnce));
        pack(cursor, first, room);
        first += room.count;
      }
    }
    if (copied == expected) return;
    fail(RIFFLE_DAMAGED, path_, " yields ", copied, " of the ", expected, " records of rank ",
         share.rank, "'s share; run 'riffle verify'");
  }

  void pack(const api::Cursor& cursor, size_t first, importing::Batcher::Room room) const {
    size_t column = 1;  // the step comes before the fields
    for (const Field& field : contents_.schema.fields) {
      const auto copy = [&](auto size) {
        scatter(cursor.column<std::byte>(column++) + first * size, size, room.count,
                room.records + field.offset, contents_.schema.record_size);
      };
      if (field.size() == 4) {
        copy(std::integral_constant<size_t, 4>());
      } else if (field.size() == 8) {
        copy(std::integral_constant<size_t, 8>());
      } else {
        copy(field.size());
      }
    }
  }

  std::string path_;
  api::Dataset dataset_;
};

}  // namespace

std::unique_ptr<importing::Input> open_dataset(const importing::InputOptions& options,
                                               const importing::Team& team) {
  std::unique_ptr<importing::Input> input;
  team.agree([&] {
    refuse_other_formats_options(options);
    input = std::make_unique<DatasetInput>(options, team);
  });
  return input;
}

}  // namespace riffle::replay
