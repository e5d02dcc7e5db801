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

has_archives = 'npz' in pleat_part_deps and 'safetensors' in pleat_part_deps
archive_deps = has_archives ? [pleat_part_deps['npz'], pleat_part_deps['safetensors'], dependency('threads')] : []

interop_suite = executable(
  'pleat-interop-tests',
  'containers.cpp',
  'footprint.cpp',
  'npy.cpp',
  'ordinary.cpp',
  has_archives ? 'archives.cpp' : [],
  cpp_args: '-DPLEAT_NPY_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'npy'),
  include_directories: '..',
  link_whole: test_support,
  # These test no kernel, and so need no optimizer.
  override_options: ['optimization=0'],
  dependencies: [pleat_dep, boost_test, archive_deps],
)
test('interop', interop_suite, args: ['--report_level=short'], timeout: 300)
