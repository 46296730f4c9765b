#include "tests/formats/import/input_fixture.h"

#include <barrier>
#include <filesystem>
#include <fstream>
#include <thread>

namespace riffle::importing {
namespace {

// Small and odd, so that batches end inside files and frames.
constexpr size_t kBatchBytes = 333;

Outcome read_share(const InputOptions& options, const Team& team) {
  Outcome outcome;
  try {
    const auto input = open_input(options, team);
    outcome.contents = input->contents();
    const size_t record_size = outcome.contents.schema.record_size;
    for (size_t i = 0; i < outcome.contents.steps.size(); ++i) {
      std::string& records = outcome.records[outcome.contents.steps[i].number];
      Batcher batcher(record_size, kBatchBytes, [&](const std::byte* batch, size_t count) {
        records.append(reinterpret_cast<const char*>(batch), count * record_size);
      });
      input->read(i, team.share(), batcher);
      batcher.flush();
    }
  } catch (const Error& error) {
    outcome.status = error.status();
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace

std::string Outcome::schema() const {
  std::string text;
  for (const Field& field : contents.schema.fields) {
    text += concat(text.empty() ? "" : ",", field.name, ":", type_name(field.type));
  }
  return text;
}

InputTest::InputTest() : directory_(testing::TempDir() + "riffle-input-XXXXXX") {
  EXPECT_NE(mkdtemp(directory_.data()), nullptr);
  options.paths = {directory_};
}

InputTest::~InputTest() { std::filesystem::remove_all(directory_); }

void InputTest::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::filesystem::remove(path(name));  // truncating makes some file systems sync
  std::ofstream(path(name), std::ios::binary) << bytes;
}

void InputTest::remove(const std::string& name) const {
  EXPECT_GT(std::filesystem::remove_all(path(name)), 0U);
}

Outcome InputTest::read(size_t ranks) const {
  std::vector<Outcome> outcomes(ranks);
  std::vector<std::string> board(ranks);
  std::barrier barrier(static_cast<ptrdiff_t>(ranks));
  const auto run_rank = [&](size_t rank) {
    const auto all_gather = [&](const std::string& mine) {
      board[rank] = mine;
      barrier.arrive_and_wait();
      std::vector<std::string> all = board;
      barrier.arrive_and_wait();
      return all;
    };
    outcomes[rank] = read_share(options, Team({rank, ranks}, all_gather));
  };
  {
    std::vector<std::jthread> others;
    for (size_t rank = 1; rank < ranks; ++rank) others.emplace_back(run_rank, rank);
    run_rank(0);
  }

  Outcome& whole = outcomes.front();
  for (size_t rank = 1; rank < ranks; ++rank) {
    const Outcome& part = outcomes[rank];
    EXPECT_EQ(part.contents.steps.size(), whole.contents.steps.size());
    if (whole.contents.steps.empty()) {
      EXPECT_EQ(part.error, whole.error);
    }
    for (const auto& [step, records] : part.records) whole.records[step] += records;
    if (whole.error.empty())
      std::tie(whole.status, whole.error) = std::tie(part.status, part.error);
  }
  for (const Step& step : whole.contents.steps) {
    if (!whole.error.empty()) break;
    EXPECT_EQ(whole.records[step.number].size(), step.records * whole.contents.schema.record_size);
  }
  return whole;
}

testing::AssertionResult mentions(const std::string& text,
                                  std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "no \"" << part << "\" in \"" << text << "\"";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace riffle::importing
