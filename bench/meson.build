google_benchmark = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not google_benchmark.found()
  subdir_done()
endif

executable(
  'pleat-bench',
  'core_double.cpp',
  'core_float.cpp',
  'main.cpp',
  'peaks.cpp',
  'products.cpp',
  'small.cpp',
  dependencies: [pleat_dep, google_benchmark],
  build_by_default: false,
)
executable('pleat-planner', 'planner.cpp', dependencies: pleat_dep, build_by_default: false)
executable('pleat-cliffs', 'cliffs.cpp', dependencies: pleat_dep, build_by_default: false)
subdir('programs')

executable(
  'pleat-random-programs',
  'random_programs.cpp',
  '../tests/programs/graph.cpp',
  include_directories: '../tests',
  dependencies: pleat_dep,
  build_by_default: false,
)
