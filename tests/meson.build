boost_test = dependency(
  'boost',
  modules: ['unit_test_framework'],
  include_type: 'system',
  required: get_option('tests'),
)
if not boost_test.found()
  subdir_done()
endif

support_sources = files(
  'support/allocations.cpp',
  'support/main.cpp',
  'support/samples.cpp',
  'support/testing.cpp',
)
program_sources = files(
  'programs/arithmetic.cpp',
  'programs/chain.cpp',
  'programs/graph.cpp',
  'programs/moves.cpp',
  'programs/products.cpp',
  'programs/program.cpp',
  'programs/reductions.cpp',
  'programs/windows.cpp',
)

thread_sources = support_sources + files('faults.cpp', 'process.cpp', 'steering.cpp', 'threads.cpp')

# The core touches every kernel and stage, and is what each toolchain runs.
core_sources = thread_sources + files(
  'convolution.cpp',
  'edge_cases.cpp',
  'fast_loops.cpp',
  'fixed_tensors.cpp',
  'hazards.cpp',
  'maths.cpp',
  'memory.cpp',
  'merged_loops.cpp',
  'products.cpp',
  'vector_map/vector_map.cpp',
)

# The slowest to compile come first.
test_sources = files(
  'gradients.cpp',
  'arrays.cpp',
  'compositions.cpp',
  'conversions.cpp',
  'everyday.cpp',
  'hostile_numbers.cpp',
  'indexing.cpp',
  'known_extents.cpp',
  'order.cpp',
  'promises.cpp',
  'scalars.cpp',
  'scans.cpp',
  'statistics.cpp',
  'waste.cpp',
  'whole_programs.cpp',
  'oracle/indexing.cpp',
  'oracle/inexact_types.cpp',
  'oracle/integer_types.cpp',
  'oracle/lines.cpp',
  'oracle/programs.cpp',
  'programs/random_programs.cpp',
) + program_sources + core_sources

# GCC drops the pragmas of a precompiled header, which silence a false alarm in its own intrinsics.
pch_args = cpp.get_id() == 'gcc' ? ['-Wno-maybe-uninitialized', '-Wno-uninitialized'] : []

# The suite instantiates hundreds of kernels, and the benchmarks cover -O2. Under ASan it would take
# several times as long to optimize them.
has_asan = get_option('b_sanitize').contains('address')
suite_optimization = has_asan or get_option('optimization') == '0' ? '0' : '1'
sanitizer_args = has_asan ? ['-DPLEAT_ASAN'] : []

# It is always optimized, as it takes most of the time of the random tests.
reference = static_library(
  'reference',
  'support/reference.cpp',
  override_options: ['optimization=2'],
  dependencies: pleat_dep,
)

suite_dependencies = [declare_dependency(link_with: reference), pleat_dep, boost_test, dependency('threads')]

if 'fft' in pleat_part_deps
  test_sources += files('fft.cpp')
  suite_dependencies += pleat_part_deps['fft']
endif

suite = executable(
  'pleat-tests',
  test_sources,
  cpp_args: pch_args + sanitizer_args + ['-DBOOST_TEST_ALTERNATIVE_INIT_API', '-DPLEAT_ORACLE_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'oracle')],
  cpp_pch: 'support/pch/precompiled.hpp',
  override_options: ['optimization=' + suite_optimization],
  dependencies: suite_dependencies,
)
test('suite', suite, args: ['--report_level=short'], timeout: 1200)

# `./dev check` builds these parts of the suite in other ways.
foreach name, sources : {'core': core_sources, 'thread': thread_sources}
  executable(
    'pleat-@0@-tests'.format(name),
    objects: suite.extract_objects(sources),
    dependencies: suite_dependencies,
    build_by_default: false,
  )
endforeach

# These take long to compile, so they are left to `./dev check everyday`.
executable(
  'pleat-everyday-tests',
  'oracle/everyday.cpp',
  'everyday_limits.cpp',
  'everyday_maths.cpp',
  objects: suite.extract_objects(support_sources + program_sources + files('oracle/programs.cpp')),
  cpp_args: pch_args,
  override_options: ['optimization=' + suite_optimization],
  dependencies: suite_dependencies,
  build_by_default: false,
)

foreach name, args : {'highway_first': [], 'highway_last': ['-DPLEAT_FIRST']}
  program = executable(
    name,
    'vector_map/own_highway.cpp',
    cpp_args: args,
    override_options: ['optimization=0'],
    dependencies: pleat_dep,
  )
  test(name, program)
endforeach

python = find_program('python3')
compile_command = [cpp.cmd_array(), '-I' + meson.project_source_root() / 'include']
test('misuse', python, args: [files('misuse/check.py'), compile_command], timeout: 600)
test('manual', python, args: [files('manual.py'), compile_command], timeout: 300)
test('lookup', python, args: [files('lookup.py'), compile_command], timeout: 300)
quota_probe = executable('quota_probe', 'quota/probe.cpp', dependencies: pleat_dep)
test('quota', python, args: [files('quota/check.py'), quota_probe])
test('layers', python, args: files('layers.py'))
