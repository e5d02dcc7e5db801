google_benchmark = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if google_benchmark.found()
  executable(
    'pleat-bench',
    'core.cpp',
    'main.cpp',
    'products.cpp',
    dependencies: [pleat_dep, google_benchmark],
    build_by_default: false,
  )
endif
