riffle_internal_library(riffle_query
  SOURCES buffer_pool.cc column.cc cursor.cc dataset.cc execution.cc file_pool.cc index_cache.cc
    io_counters.cc key_counts.cc log_file.cc matching_runs.cc predicate.cc query_rows.cc
    row_filter.cc row_stream.cc row_window.cc scan.cc scan_planner.cc selection.cc step_choice.cc
    step_reader.cc transposer.cc where_lexer.cc window_cuts.cc
    # Trajectories and aggregates
    bin_edges.cc bin_window.cc field_scan.cc histogram.cc id_probe.cc id_search.cc quantiles.cc
    rank_scan.cc track.cc
    # Maintenance
    catalog_recovery.cc compact.cc drop.cc file_audit.cc id_audit.cc run_audit.cc
    sorted_log_writer.cc step_audit.cc verify.cc
  USES riffle_index)

riffle_public_library(read
  SOURCES c_analysis.cc c_dataset.cc c_maintenance.cc c_query.cc
  USES riffle_query
  EXPOSES riffle_core)
