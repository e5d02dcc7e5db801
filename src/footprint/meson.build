pleat_sources += files('touched.cpp', 'trace_reads.cpp')
