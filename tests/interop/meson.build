if not boost_test.found()
  subdir_done()
endif

# `./dev check` links this too, with the tests that need other packages.
test_support = static_library(
  'support',
  objects: suite.extract_objects(
    'support/allocations.cpp',
    'support/main.cpp',
    'support/testing.cpp',
  ),
  link_whole: reference,
)

interop_suite = executable(
  'pleat-interop-tests',
  'containers.cpp',
  'footprint.cpp',
  'npy.cpp',
  cpp_args: '-DPLEAT_NPY_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'npy'),
  include_directories: '..',
  link_whole: test_support,
  # These test no kernel, and so need no optimizer.
  override_options: ['optimization=0'],
  dependencies: [pleat_dep, boost_test],
)
test('interop', interop_suite, args: ['--report_level=short'], timeout: 300)
