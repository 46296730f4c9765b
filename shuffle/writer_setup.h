// What all ranks agree on when a writer opens: rank 0's path and options, the schema, and the
// nodes.
#pragma once

#include <memory>

#include "libpartition/route.h"
#include "shuffle/network/communicator.h"
#include "shuffle/step/writer_options.h"

namespace riffle {

class OpenWriters;

// The arguments of riffle_writer_open, any of which may be null.
struct OpenRequest {
  const char* path = nullptr;
  const Schema* schema = nullptr;
  const Options* options = nullptr;
  FileSystem* files = nullptr;     // null for the real one; otherwise it outlives the writer
  OpenWriters* writers = nullptr;  // null for the process's; simulated ranks each have their own
  // On all ranks or none, and the same on each. It asks for placement `sorted`, and takes the place
  // of the options that say how records are stored. Every step then needs an OwnerSorter.
  const RecordStorage* sorted_copy = nullptr;
};

struct WriterSetup {
  std::string path;
  WriterOptions options;
  Nodes nodes;

  // Collective. `failure` is what this rank has already met with. Fails on all ranks or none.
  static WriterSetup agree(const Communicator& communicator, const OpenRequest& request,
                           Failure& failure);

  bool routes_through_nodes() const;
  LogPlace place_of(uint32_t rank) const;
};

// Collective. If any rank has failed while opening, throws that failure on all.
void agree_on_opening(const Communicator& communicator, Failure& failure);

}  // namespace riffle
