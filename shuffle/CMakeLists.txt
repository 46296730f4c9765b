riffle_internal_library(riffle_shuffle
  SOURCES
    cohort.cc column_packer.cc log_bounds.cc writer.cc writer_setup.cc
    commit/committer.cc commit/deferred_files.cc commit/drain.cc commit/stage.cc
    rounds/negotiator.cc rounds/round_driver.cc rounds/rounds.cc rounds/summons.cc
    step/buffers.cc step/id_lane.cc step/index_lane.cc step/inline_lane.cc step/outbox.cc
    step/pointer_lane.cc step/sorted_lane.cc step/spill.cc step/step_writer.cc
    step/writer_options.cc
    network/communicator.cc network/exchange.cc network/hop.cc network/requests.cc network/tree.cc
  USES riffle_index riffle_partition MPI::MPI_C)

riffle_public_library(write SOURCES c_api.cc USES riffle_shuffle EXPOSES riffle_core MPI::MPI_C)
