#include "tests/model/job.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace riffle::model {
namespace {

uint64_t weight_of(Shares shares, int rank, int ranks) {
  switch (shares) {
    case Shares::even:
      return 1;
    case Shares::uneven:
      return 1 + rank * 7 % 10;
    case Shares::odd_ranks_only:
      return ranks == 1 ? 1 : rank % 2;
    case Shares::first_rank_only:
      return rank == 0 ? 1 : 0;
    case Shares::last_rank_only:
      break;
  }
  return rank == ranks - 1 ? 1 : 0;
}

}  // namespace

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

void sleep_until_all_arrive(MPI_Comm comm) {
  constexpr useconds_t kLongestNap = 4000;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &request);
  int done = 0;
  for (useconds_t nap = 0; done == 0; nap = std::min(nap + 10, kLongestNap)) {
    if (nap > 0) usleep(nap);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

std::vector<riffle_column> columns_of(const Records& records, size_t first) {
  std::vector<riffle_column> columns;
  for (size_t field = 0; field < records.fields().size(); ++field) {
    columns.push_back({first < records.size() ? records.at(first, field) : nullptr,
                       static_cast<ptrdiff_t>(records.record_size())});
  }
  return columns;
}

Job::Job(const std::string& path, const RecordType& type, const std::string& settings,
         MPI_Comm comm)
    : Job(path, make_schema(type), writer_options(type, settings), comm) {
  type_ = type;
}

Job::Job(const std::string& path, const Handle<riffle_schema>& schema,
         const Handle<riffle_options>& options, MPI_Comm comm)
    : comm_(comm) {
  must(riffle_writer_open(comm, path.c_str(), schema.get(), options.get(), &writer_));
}

Job::Job(riffle_writer* writer, const RecordType& type, MPI_Comm comm)
    : writer_(writer), type_(type), comm_(comm) {}

Records Job::share_of(const Recipe& recipe, Shares shares) const {
  const int ranks = size_of(comm_);
  std::vector<uint64_t> sums{0};
  for (int rank = 0; rank < ranks; ++rank) {
    sums.push_back(sums.back() + weight_of(shares, rank, ranks));
  }
  const auto start_of = [&](int rank) { return recipe.count * sums[rank] / sums.back(); };
  return {type_, recipe, start_of(rank_in(comm_)), start_of(rank_in(comm_) + 1), false};
}

void Job::begin(int64_t step) const {
  must(riffle_begin_step(writer_, step, static_cast<double>(step) / 2));
}

void Job::append(const Records& records, size_t first, size_t count) const {
  const std::vector<riffle_column> columns = columns_of(records, first);
  riffle_append(writer_, columns.data(), columns.size(), count);
}

// The arrays are freed on return, as the API allows. A filler that never varies has stride 0.
void Job::append_rearranged(const Records& records, size_t first, size_t count,
                            bool backwards) const {
  std::vector<riffle_column> columns = columns_of(records, first + (backwards ? count - 1 : 0));
  std::vector<std::string> arrays(columns.size());
  for (size_t field = 0; field < columns.size(); ++field) {
    const size_t size = records.fields()[field].size;
    if (field == kFiller && type_.filler > 0 && !type_.noisy) {
      columns[field].stride = 0;
    } else if (backwards) {
      columns[field].stride = -columns[field].stride;
    } else {
      for (size_t i = 0; i < count; ++i) arrays[field].append(records.at(first + i, field), size);
      columns[field] = {arrays[field].data(), static_cast<ptrdiff_t>(size)};
    }
  }
  riffle_append(writer_, columns.data(), columns.size(), count);
}

void Job::append(const Records& records, Appends appends) const {
  if (appends == Appends::packed) return append(records, 0, records.size());
  Random random(records.size() + rank_in(comm_));
  for (size_t done = 0; done < records.size();) {
    const size_t most = records.size() >> random.below(12);
    const size_t count = std::min<size_t>(random.below(most + 2), records.size() - done);
    const uint64_t form = count == 0 ? 0 : random.below(3);
    form == 0 ? append(records, done, count) : append_rearranged(records, done, count, form == 1);
    done += count;
  }
}

void Job::end() const {
  must(is_async_ ? riffle_end_step_async(writer_) : riffle_end_step(writer_));
}

void Job::write(int64_t step, const Recipe& recipe, Shares shares, Appends appends) const {
  const Records records = share_of(recipe, shares);
  begin(step);
  append(records, appends);
  end();
}

void Job::write_in_turns(int64_t step, const Recipe& recipe, Shares shares) const {
  const Records records = share_of(recipe, shares);
  begin(step);
  for (int turn = 0; turn < size_of(comm_); ++turn) {
    if (turn == rank_in(comm_)) append(records);
    MPI_Barrier(comm_);
  }
  end();
}

void Job::close() { must(riffle_writer_close(std::exchange(writer_, nullptr))); }

}  // namespace riffle::model
