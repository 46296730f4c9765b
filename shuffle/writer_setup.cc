#include "shuffle/writer_setup.h"

#include "formats/api/c_boundary.h"

namespace riffle {
namespace {

// Below this, sending to every rank costs less than two more hops.
constexpr uint32_t kLeastRanksForNodeRoute = 128;

Buffer encode_request(const OpenRequest& request) {
  const Schema& schema = *required(request.schema, "schema");
  const Options options = with_environment(schema, request.options ? *request.options : Options(),
                                           request.sorted_copy != nullptr);
  ByteWriter out;
  out.text(absolute_path(required(request.path, "path")));
  options.encode(out);
  WriterOptions::parse(schema, options).schema.encode(out);
  return out.take();
}

}  // namespace

void agree_on_opening(const Communicator& communicator, Failure& failure) {
  if (communicator.agree(failure)) return;
  if (failure.rank == 0) throw Error(failure.status, failure.message.data());
  fail(failure.status, "rank ", failure.rank, ": ", failure.message.data());
}

WriterSetup WriterSetup::agree(const Communicator& communicator, const OpenRequest& request,
                               Failure& failure) {
  Buffer encoded;
  failure.guard([&] {
    if (communicator.size() > kMostRanks) {
      fail(RIFFLE_INVALID_ARGUMENT, "the communicator has ", communicator.size(),
           " ranks; the limit is ", kMostRanks);
    }
    if (communicator.is_root()) encoded = encode_request(request);
  });
  uint64_t size = encoded.size();
  communicator.broadcast(size);
  failure.guard([&] { encoded.resize(size); });
  agree_on_opening(communicator, failure);
  communicator.broadcast_bytes(encoded.data(), size, 0);

  std::string path;
  WriterOptions options;
  std::vector<uint32_t> leaders;
  failure.guard([&] {
    ByteReader in(encoded);
    path = in.text();
    const Options given = Options::decode(in);
    const KeyedSchema schema = KeyedSchema::decode(in);
    const KeyedSchema own{*required(request.schema, "schema"), schema.key, schema.id};
    if (const std::string difference = own.difference(schema); !difference.empty()) {
      fail(RIFFLE_MISMATCH, "its schema differs from rank 0's: ", difference);
    }
    options = WriterOptions::parse(schema, given);
    if (request.sorted_copy != nullptr) options.make_sorted(*request.sorted_copy);
    leaders.resize(communicator.size());
  });
  agree_on_opening(communicator, failure);

  if (options.ranks_per_node == 0) communicator.find_node_leaders(leaders);
  for (uint32_t rank = 0; options.ranks_per_node > 0 && rank < leaders.size(); ++rank) {
    leaders[rank] = rank - rank % options.ranks_per_node;
  }
  std::optional<Nodes> nodes;
  failure.guard([&] { nodes.emplace(std::move(leaders)); });
  agree_on_opening(communicator, failure);
  return {std::move(path), std::move(options), std::move(*nodes)};
}

bool WriterSetup::routes_through_nodes() const {
  if (options.route != RouteChoice::automatic) return options.route == RouteChoice::node;
  // With one node, or one rank on each, the two routes are the same.
  const bool differs = nodes.count() > 1 && nodes.count() < nodes.ranks();
  return options.ranks_per_node > 0 || (differs && nodes.ranks() >= kLeastRanksForNodeRoute);
}

LogPlace WriterSetup::place_of(uint32_t rank) const {
  const std::span<const uint32_t> mates = nodes.members(nodes.node_of(rank));
  const uint32_t position = nodes.position_on_node(rank);
  const uint32_t slot = position % options.ranks_per_file;
  const uint32_t first = position - slot;
  return {mates[first], slot,
          std::min(options.ranks_per_file, static_cast<uint32_t>(mates.size()) - first)};
}

}  // namespace riffle
