// Writes the model's records through the C API. Failures are thrown as Refusal.
#pragma once

#include "riffle/write.h"
#include "tests/model/calls.h"

namespace riffle::model {

int rank_in(MPI_Comm comm = MPI_COMM_WORLD);
int size_of(MPI_Comm comm = MPI_COMM_WORLD);

// A barrier that leaves the cores to the ranks that still work.
void sleep_until_all_arrive(MPI_Comm comm = MPI_COMM_WORLD);

// How a step's records are divided among the ranks.
enum class Shares { even, uneven, odd_ranks_only, first_rank_only, last_rank_only };

// How a rank hands its records over.
enum class Appends {
  packed,   // at once, as they lie
  assorted  // in pieces of any size, 0 too: packed, backwards, and as a struct of arrays
};

// The columns of packed records, from `first` on.
std::vector<riffle_column> columns_of(const Records& records, size_t first = 0);

class Job {
 public:
  // See writer_options for the settings.
  Job(const std::string& path, const RecordType& type, const std::string& settings,
      MPI_Comm comm = MPI_COMM_WORLD);
  // For records that are not the model's.
  Job(const std::string& path, const Handle<riffle_schema>& schema,
      const Handle<riffle_options>& options, MPI_Comm comm = MPI_COMM_WORLD);
  // Adopts an open writer.
  Job(riffle_writer* writer, const RecordType& type, MPI_Comm comm);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { riffle_writer_close(writer_); }

  riffle_writer* get() const { return writer_; }
  Records share_of(const Recipe& recipe, Shares shares = Shares::even) const;

  // A step's time is half its number.
  void begin(int64_t step) const;
  // As the API allows, these leave failures for `end` to report.
  void append(const Records& records, size_t first, size_t count) const;
  void append(const Records& records, Appends appends = Appends::packed) const;
  void end() const;
  // From now on, end() is riffle_end_step_async.
  void end_asynchronously(bool is_async = true) { is_async_ = is_async; }
  void wait() const { must(riffle_wait(writer_)); }

  void write(int64_t step, const Recipe& recipe, Shares shares = Shares::even,
             Appends appends = Appends::packed) const;
  // One rank after another appends, while the rest wait in a barrier. Needs a finite stall.
  void write_in_turns(int64_t step, const Recipe& recipe, Shares shares = Shares::even) const;
  void close();

 private:
  void append_rearranged(const Records& records, size_t first, size_t count, bool backwards) const;

  riffle_writer* writer_ = nullptr;
  RecordType type_;
  MPI_Comm comm_;
  bool is_async_ = false;
};

}  // namespace riffle::model
