riffle_mpi_test(compaction_test 3 USES riffle_compaction riffle_goldens)
riffle_pytest(compact NEEDS riffle-compact riffle-replay)
