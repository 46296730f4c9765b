// Damage to the golden datasets: verify reports each one, and no query gives a wrong answer.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "formats/base/checksum.h"
#include "formats/dataset/sealed_file.h"
#include "tests/golden/goldens.h"
#include "tests/model/scratch.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr uint64_t kDamages = 10000 / (kThinning * kThinning);

// A copy of a golden dataset, to be damaged and restored.
class Specimen {
 public:
  explicit Specimen(Golden golden) : golden_(std::move(golden)) {
    copy_tree(golden_.path(RIFFLE_GOLDEN_FOLDER), path_);
    for (const std::string& file : files_under(path_)) files_.push_back({file, read_file(file)});
    for (const auto& [step, recipe] : golden_.contents)
      steps_.try_emplace(step, golden_.type, recipe);
  }

  const std::string& path() const { return path_; }
  const Golden& golden() const { return golden_; }

  // Returns what it did.
  std::string damage(Random& random) {
    const File& file = files_[random.below(files_.size())];
    damaged_ = {&file};
    std::string bytes = file.bytes;
    // Indexes and footers are a small part of a log, and lie near its end.
    const size_t reach = random.below(3) == 0 ? std::min<size_t>(bytes.size(), 300) : bytes.size();
    const size_t at = bytes.size() - 1 - random.below(reach);
    const uint64_t kind = random.below(20);
    if (kind == 0) {
      std::remove(file.path.c_str());
      return "deleted " + file.path;
    }
    if (kind <= 2) {
      const File* other = &file;
      while (other->bytes == file.bytes) other = &files_[random.below(files_.size())];
      damaged_.push_back(other);
      write_file(file.path, other->bytes);
      write_file(other->path, file.bytes);
      return concat("swapped ", file.path, " and ", other->path);
    }
    // It may rightly end with a step that was aborted or dropped.
    const bool is_log_of_bundle =
        golden_.making == Making::async && file.path.find("/log-") != std::string::npos;
    const char* what = "flipped a bit of ";
    if (kind <= 5) {
      what = "truncated ";
      bytes.resize(random.below(10) == 0 ? 0 : at);
    } else if (kind == 6 && !is_log_of_bundle) {
      what = "extended ";
      bytes.append(1 + random.below(5000), static_cast<char>(random.below(2)));
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
    }
    write_file(file.path, bytes);
    return concat(what, file.path, " at ", at);
  }

  void restore() const {
    for (const File* file : damaged_) write_file(file->path, file->bytes);
  }

  void expect_verify_to_name_the_files() const {
    riffle_values* values = nullptr;
    const riffle_status status = riffle_verify(path_.c_str(), nullptr, nullptr, nullptr, &values);
    const Handle<riffle_values> report(values, riffle_values_destroy);
    ASSERT_EQ(status, RIFFLE_DAMAGED) << riffle_last_error();
    const std::string problems = text_in(report, "problems");
    const auto named = [&](const File* file) {
      return problems.find(file->path) != std::string::npos;
    };
    // Behind a damaged manifest, a log cannot be checked.
    EXPECT_TRUE(std::any_of(damaged_.begin(), damaged_.end(), named)) << problems;
    EXPECT_TRUE(problems.find("offset") != std::string::npos ||
                problems.find("missing") != std::string::npos)
        << problems;
  }

  // Returns the number of queries that were refused.
  int ask_questions(Random& random) const {
    if (touches("/catalog")) {
      EXPECT_EQ(outcome_of([&] { const Reader reader(path_); }).status, RIFFLE_DAMAGED);
      return 1;
    }
    const Reader reader(path_, random.below(4) == 0 ? "threads=1" : "threads=1 plan=index");
    int refused = 0;
    for (const auto& [step, records] : steps_) {
      const Subject subject{reader, step, records};
      if (!touches(concat("/step-", step, ".")) && !touches("/steps-")) {
        all_questions()[random.below(all_questions().size())](subject, random);
        continue;
      }
      for (const Question question : all_questions()) {
        const Outcome outcome = outcome_of([&] { question(subject, random); });
        if (outcome.status == RIFFLE_OK) continue;
        EXPECT_EQ(outcome.status, RIFFLE_DAMAGED) << outcome.message;
        ++refused;
      }
      salvage(subject, random);
    }
    return refused;
  }

 private:
  struct File {
    std::string path;
    std::string bytes;
  };

  bool touches(const std::string& part) const {
    return std::any_of(damaged_.begin(), damaged_.end(), [&](const File* file) {
      return file->path.find(part, path_.size()) != std::string::npos;
    });
  }

  // What is left is right, and what is lost is owned up to.
  static void salvage(const Subject& subject, Random& random) {
    const auto query = subject.reader.query(subject.step);
    must(riffle_query_skip_damaged(query.get(), 1));
    // Every record passes it, but an index may be asked.
    if (random.below(2) == 0) must(riffle_query_where(query.get(), "serial < 4000000000"));
    const size_t lost = subject.records.size() - serials_of(query.get(), subject.records).size();
    const auto stats = made(riffle_values_destroy, riffle_query_stats, query.get());
    EXPECT_LE(lost, array_in<uint64_t>(stats, "lost_records").at(0));
    EXPECT_TRUE(lost == 0 || !text_in(stats, "damage").empty());
  }

  Golden golden_;
  Scratch scratch_;
  std::string path_ = scratch_.path() + "/specimen.riffle";
  std::vector<File> files_;
  std::map<int64_t, Records> steps_;
  std::vector<const File*> damaged_;
};

TEST(Damage, IsAlwaysReportedAndNeverAnswered) {
  std::vector<std::unique_ptr<Specimen>> specimens;
  for (const Golden& golden : goldens()) specimens.push_back(std::make_unique<Specimen>(golden));
  uint64_t noticed = 0;
  for (uint64_t seed = 0; seed < kDamages && !HasFailure(); ++seed) {
    Random random(seed);
    Specimen* specimen = specimens[random.below(specimens.size())].get();
    // Wide records take far longer to query, so they get fewer turns.
    if (specimen->golden().making == Making::in_turns) {
      specimen = specimens[random.below(specimens.size())].get();
    }
    SCOPED_TRACE(concat(specimen->golden().name, ", seed ", seed, ": ", specimen->damage(random)));
    EXPECT_NO_THROW(specimen->expect_verify_to_name_the_files());
    EXPECT_NO_THROW(noticed += specimen->ask_questions(random) > 0 ? 1 : 0);
    specimen->restore();
  }
  EXPECT_GT(noticed, kDamages / 2);
  for (const auto& specimen : specimens) {
    check_records(specimen->path(), specimen->golden().type, specimen->golden().contents);
  }
}

TEST(Damage, ALostCatalogIsRebuilt) {
  for (const Golden& golden : goldens()) {
    const Specimen specimen(golden);
    std::remove((specimen.path() + "/catalog").c_str());
    EXPECT_TRUE(outcome_of([&] { const Reader reader(specimen.path()); }).says("rebuild-catalog"));
    must(riffle_rebuild_catalog(specimen.path().c_str(), nullptr));
    check_dataset(specimen.path(), golden.type, golden.contents);
  }
}

TEST(Damage, ANewerFormatIsRefusedAndLeftAlone) {
  const Specimen specimen(goldens().front());
  const char* path = specimen.path().c_str();
  const std::string catalog = specimen.path() + "/catalog";
  std::string bytes = read_file(catalog);
  bytes[kCatalogMagic.size()] = kFormatVersion + 1;
  const size_t covered = bytes.size() - kChecksumSize;
  store(&bytes[covered], hash_bytes(bytes_of(bytes).first(covered)));
  write_file(catalog, bytes);

  const Outcome outcome = outcome_of([&] { const Reader reader(path); });
  EXPECT_EQ(outcome.status, RIFFLE_NEWER_FORMAT);
  EXPECT_TRUE(outcome.says("upgrade")) << outcome.message;
  EXPECT_EQ(riffle_verify(path, nullptr, nullptr, nullptr, nullptr), RIFFLE_NEWER_FORMAT);
  EXPECT_EQ(riffle_rebuild_catalog(path, nullptr), RIFFLE_NEWER_FORMAT);
  EXPECT_EQ(riffle_drop(path, "all", nullptr), RIFFLE_NEWER_FORMAT);
  const std::string source = goldens().front().path(RIFFLE_GOLDEN_FOLDER);
  for (const char* settings : {"if_exists=append", "if_exists=overwrite"}) {
    EXPECT_EQ(riffle_compact(source.c_str(), nullptr, path, make_options(settings).get(), nullptr,
                             nullptr),
              RIFFLE_NEWER_FORMAT);
  }
  EXPECT_EQ(read_file(catalog), bytes);
}

}  // namespace
}  // namespace riffle::model
