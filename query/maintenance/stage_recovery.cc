#include "query/maintenance/stage_recovery.h"

#include <algorithm>
#include <map>

#include "formats/dataset/dataset_writer.h"
#include "formats/stage/journal.h"

namespace riffle {
namespace {

std::string steps_text(const Commit& commit) {
  const int64_t first = commit.entries.front().id.step;
  const int64_t last = commit.entries.back().id.step;
  return first == last ? concat("step ", first) : concat("steps ", first, " to ", last);
}

// A commit whose manifests are in its directory.
struct Candidate {
  Commit commit;
  uint64_t writer = 0;
  size_t ranks = 0;
  bool is_pending = false;
};

// Nothing unless the file is sound, and was staged.
std::optional<Candidate> read_candidate(const DatasetDirectory& directory, const StepId& home,
                                        bool is_pending) {
  Candidate found{{home}, 0, 0, is_pending};
  bool is_staged = false;
  try {
    const std::string path =
        is_pending ? directory.pending_path(home) : directory.manifest_path(home);
    ManifestFile(home, read_sealed_file(directory.files(), path))
        .for_each([&](const LoadedManifest& loaded) {
          const Manifest& manifest = loaded.manifest;
          is_staged = is_staged || manifest.succession;
          found.commit.succession = manifest.succession.value_or(found.commit.succession);
          found.commit.entries.push_back(loaded.entry);
          found.commit.sequence = manifest.sequence;
          found.commit.attributes = manifest.dataset_attributes;
          found.writer = manifest.writer;
          found.ranks = manifest.logs.size();
        });
  } catch (const Error& error) {
    if (error.status() != RIFFLE_NOT_FOUND && error.status() != RIFFLE_DAMAGED) throw;
    return std::nullopt;
  }
  return is_staged ? std::optional(std::move(found)) : std::nullopt;
}

// The journals of one job.
class JobRecovery {
 public:
  JobRecovery(DatasetDirectory directory, uint64_t writer, DrainReport& report)
      : directory_(std::move(directory)),
        files_(directory_.files()),
        writer_(writer),
        report_(report) {}

  void run(const std::vector<std::string>& journals) {
    // It may only be that its file system is not mounted here.
    if (files_.kind(directory_.path()) == PathKind::missing) {
      fail(RIFFLE_NOT_FOUND, "there is no dataset at ", directory_.path(),
           "; if it is gone for good, remove ", parent_path(journals.front()), '/',
           JournalHeader{directory_.path(), {}, writer_}.job_prefix(), '*');
    }
    try {
      DatasetWriter stand_in(directory_, writer_);
      for (const std::string& journal : journals) copy(journal);
      commit_whole_steps(stand_in);
      stand_in.close();
    } catch (const Error& error) {
      // A job that takes the dataset over removes the directories that are being written.
      const bool is_takeover =
          error.status() == RIFFLE_DISPLACED || error.status() == RIFFLE_NOT_FOUND;
      if (!is_takeover || directory_.read_catalog_head().writer == writer_) throw;
      note("another job has opened it since, so what was staged for it is discarded");
    }
    for (const std::string& journal : journals) files_.remove(journal);
  }

 private:
  void note(const std::string& text) {
    report_.notes.push_back(concat(directory_.path(), ": ", text));
  }

  void copy(const std::string& path) {
    JournalReader journal(files_, path);
    const JournalHeader& header = journal.header();
    const auto exists = [&](const std::string& name) {
      return files_.kind(name) != PathKind::missing;
    };
    if (!exists(directory_.step_path(header.first))) return;
    // Bytes that are durable, and perhaps committed, are not written again. A manifest that the job
    // had only begun will be replaced, and that takes every mark.
    const bool is_root = header.rank == 0;
    const bool is_marked = is_root
                               ? read_candidate(directory_, header.first.home(), true).has_value()
                               : exists(directory_.mark_path(header.first, header.rank));
    if (is_marked || read_candidate(directory_, header.first.home(), false)) return;
    try {
      const std::optional<Buffer> manifests = journal.find_end();
      if (!manifests) {
        note(concat("step ", header.first.step,
                    header.first.is_bundled ? " and those that share its commit were" : " was",
                    " not staged whole by rank ", header.rank, ", and cannot be committed"));
        return;
      }
      while (journal.copy_next(buffer_, true)) continue;
      journal.sync();
      directory_.sync_step(header.first);
      files_.write_file(is_root ? directory_.pending_path(header.first)
                                : directory_.mark_path(header.first, header.rank),
                        *manifests);
      directory_.sync_step(header.first);
      report_.bytes += journal.position();
    } catch (const Error& error) {
      if (error.status() != RIFFLE_DAMAGED) throw;
      if (report_.problems.empty()) report_.status = RIFFLE_DAMAGED;
      report_.problems.push_back(concat(directory_.path(), ": step ", header.first.step,
                                        " and later ones are lost: ", error.what()));
    }
  }

  std::vector<Candidate> candidates() const {
    const std::vector<StepId> present = directory_.list().steps;
    const Catalog catalog = directory_.read_catalog();
    const std::vector<StepId> listed = catalog.homes();
    std::vector<Candidate> found;
    for (const StepId& home : present) {
      if (std::ranges::binary_search(listed, home)) continue;
      // In this order, since another node may rename the one into the other.
      std::optional<Candidate> candidate = read_candidate(directory_, home, true);
      if (!candidate) candidate = read_candidate(directory_, home, false);
      if (candidate && candidate->writer == writer_ &&
          candidate->commit.sequence > catalog.sequence)
        found.push_back(std::move(*candidate));
    }
    std::ranges::sort(found, {},
                      [](const Candidate& candidate) { return candidate.commit.sequence; });
    return found;
  }

  // Whether the commit's logs are all durable, and its manifests have their name.
  bool make_whole(const Candidate& candidate) const {
    const StepId& home = candidate.commit.home;
    try {
      if (candidate.is_pending && directory_.has_marks(home, candidate.ranks)) {
        files_.rename(directory_.pending_path(home), directory_.manifest_path(home));
      }
    } catch (const Error& error) {
      if (error.status() != RIFFLE_NOT_FOUND) throw;
    }
    if (!read_candidate(directory_, home, false)) return false;
    // The job may have died before it could sync them.
    if (!candidate.is_pending)
      files_.create(directory_.manifest_path(home), WriteMode::shared)->sync();
    return true;
  }

  void commit_whole_steps(DatasetWriter& stand_in) {
    for (const Candidate& candidate : candidates()) {
      const Commit& commit = candidate.commit;
      const auto latest = [&] { return directory_.read_catalog_head().sequence; };
      if (latest() >= commit.succession.follows && make_whole(candidate) &&
          stand_in.publish_if_next(commit)) {
        report_.steps += commit.entries.size();
        note("committed " + steps_text(commit));
        directory_.remove_marks(commit.home);
      } else if (latest() < commit.sequence) {
        note(steps_text(commit) + " must wait for what other nodes have staged; drain those too");
      }
    }
  }

  DatasetDirectory directory_;
  FileSystem& files_;
  uint64_t writer_;
  DrainReport& report_;
  Buffer buffer_ = Buffer(JournalWriter::kLargestPiece);
};

}  // namespace

DrainReport drain_stage(FileSystem& files, const std::string& stage) {
  if (files.kind(stage) != PathKind::directory)
    fail(RIFFLE_NOT_FOUND, "there is no directory ", stage);
  DrainReport report;
  const std::string directory = journal_directory(stage);
  if (files.kind(directory) == PathKind::missing) return report;
  // A journal says where to write, so it must not be someone else's.
  files.make_directory(directory, Access::owner_only);
  // Two drains would take each other's locks for a running job's.
  const JournalLock turn(directory, true);
  const auto noting_failure = [&](FunctionRef<void()> work) {
    try {
      work();
    } catch (const Error& error) {
      if (report.problems.empty()) report.status = error.status();
      report.problems.emplace_back(error.what());
    }
  };

  struct Job {
    std::vector<std::string> journals;
    bool is_alive = false;
  };
  std::map<std::pair<std::string, uint64_t>, Job> jobs;
  for (const std::string& name : files.list(directory)) {
    if (!is_journal_name(name)) continue;
    const std::string path = concat(directory, '/', name);
    const JournalLock lock(path);
    noting_failure([&] {
      try {
        const JournalHeader header = JournalReader(files, path).header();
        Job& job = jobs[{header.dataset, header.writer}];
        job.journals.push_back(path);
        job.is_alive = job.is_alive || lock.is_refused();
      } catch (const Error& error) {
        if (error.status() != RIFFLE_DAMAGED && error.status() != RIFFLE_NOT_FOUND) throw;
        if (lock.is_refused() || error.status() == RIFFLE_NOT_FOUND) return;
        const bool is_empty = JournalReader::lacks_header(*files.open(path));
        files.remove(path);
        if (!is_empty)
          fail(RIFFLE_DAMAGED, error.what(), "; the step that it held, and later ones, are lost");
      }
    });
  }
  for (const auto& job : jobs) {
    const std::string& dataset = job.first.first;
    if (job.second.is_alive) {
      report.notes.push_back(dataset + ": its job is still running, and is left alone");
      continue;
    }
    noting_failure([&] {
      JobRecovery({files, dataset}, job.first.second, report).run(job.second.journals);
    });
  }
  return report;
}

}  // namespace riffle
