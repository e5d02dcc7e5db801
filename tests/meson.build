boost_test = dependency(
  'boost',
  modules: ['unit_test_framework'],
  include_type: 'system',
  required: get_option('tests'),
)
if not boost_test.found()
  subdir_done()
endif

test_sources = files(
  'arrays.cpp',
  'compositions.cpp',
  'conversions.cpp',
  'edge_cases.cpp',
  'gradients.cpp',
  'maths.cpp',
  'promises.cpp',
  'robustness.cpp',
  'oracle/inexact_types.cpp',
  'oracle/integer_types.cpp',
  'oracle/programs.cpp',
  'programs/arithmetic.cpp',
  'programs/moves.cpp',
  'programs/products.cpp',
  'programs/program.cpp',
  'programs/random_programs.cpp',
  'programs/reductions.cpp',
  'programs/windows.cpp',
  'support/allocations.cpp',
  'support/main.cpp',
  'support/reference.cpp',
  'support/testing.cpp',
)

suite = executable(
  'pleat-tests',
  test_sources,
  cpp_args: ['-DBOOST_TEST_ALTERNATIVE_INIT_API', '-DPLEAT_ORACLE_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'oracle')],
  cpp_pch: 'support/pch/precompiled.hpp',
  # The suite instantiates hundreds of kernels, and the benchmarks cover -O2.
  override_options: get_option('optimization') == '2' ? ['optimization=1'] : [],
  dependencies: [pleat_dep, boost_test, dependency('threads')],
)
test('suite', suite, args: ['--report_level=short'], timeout: 1200)

test(
  'misuse',
  import('python').find_installation(),
  args: [files('misuse/check.py'), cpp.cmd_array(), '-I' + meson.project_source_root() / 'include'],
  timeout: 600,
)
test('subproject', find_program('subproject/check.sh'), timeout: 900)
