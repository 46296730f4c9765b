riffle_internal_library(riffle_query
  SOURCES
    maintenance/catalog_recovery.cc maintenance/compact.cc maintenance/drop.cc
    maintenance/file_audit.cc maintenance/id_audit.cc maintenance/index_audit.cc
    maintenance/run_audit.cc maintenance/sorted_log_writer.cc maintenance/stage_recovery.cc
    maintenance/step_audit.cc
    maintenance/summary_audit.cc maintenance/verify.cc
    aggregate/axis.cc aggregate/bin_edges.cc aggregate/bin_window.cc aggregate/cell_totals.cc
    aggregate/grid.cc aggregate/histogram.cc aggregate/moment_sums.cc aggregate/moments.cc
    aggregate/quantiles.cc aggregate/rank_scan.cc aggregate/tile_cells.cc
    aggregate/weighted_quantiles.cc
    track/track.cc
    ids/ever.cc ids/id_join.cc ids/id_probe.cc ids/id_scan.cc ids/spilled_lists.cc
    rows/cursor.cc rows/query_rows.cc rows/ranked_rows.cc rows/row_merger.cc rows/row_stream.cc
    rows/row_window.cc rows/sorted_rows.cc rows/window_cuts.cc
    scan/bounds_filter.cc scan/column_values.cc scan/count.cc scan/index_targets.cc
    scan/key_counts.cc scan/matching_runs.cc scan/planner.cc scan/scan.cc
    scan/scan_planner.cc scan/selection.cc
    step/execution.cc step/log_walk.cc step/pooled_log.cc step/step_reader.cc step/target_set.cc
    expression/column.cc expression/leaf_tests.cc expression/lexer.cc expression/names.cc
    expression/parser.cc expression/predicate.cc expression/row_filter.cc expression/sample.cc
    expression/terms.cc
    arithmetic/expression.cc arithmetic/interval.cc arithmetic/machine.cc arithmetic/operation.cc
    dataset/buffer_pool.cc dataset/dataset.cc dataset/file_pool.cc dataset/index_cache.cc
    dataset/io_counters.cc dataset/log_file.cc dataset/step_choice.cc
  USES riffle_index)
# Results are the same whether or not the processor fuses multiplies and adds.
target_compile_options(riffle_query PRIVATE -ffp-contract=off)

riffle_public_library(read
  SOURCES api/c_analysis.cc api/c_arrow.cc api/c_dataset.cc api/c_maintenance.cc api/c_query.cc
  USES riffle_query
  EXPOSES riffle_core)
