riffle_internal_library(riffle_shuffle
  SOURCES buffers.cc column_packer.cc communicator.cc exchange.cc hop.cc id_lane.cc negotiator.cc
    outbox.cc range_lanes.cc requests.cc round_driver.cc rounds.cc spill.cc step_writer.cc
    summons.cc tree.cc writer.cc writer_options.cc writer_setup.cc
  USES riffle_index riffle_partition MPI::MPI_C)

riffle_public_library(write SOURCES c_api.cc USES riffle_shuffle EXPOSES riffle_core MPI::MPI_C)
