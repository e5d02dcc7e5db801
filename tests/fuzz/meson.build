if not boost_test.found() or not get_option('fuzzers')
  subdir_done()
endif

fuzzer = declare_dependency(link_args: '-fsanitize=fuzzer', include_directories: '..', dependencies: pleat_dep)
executable('fuzz-npy', 'npy.cpp', dependencies: fuzzer, build_by_default: false)
if get_option('suite') == 'full'
  executable(
    'fuzz-expressions',
    'expressions.cpp',
    objects: suite.extract_objects(program_sources, support_sources),
    dependencies: [fuzzer, boost_test],
    build_by_default: false,
  )
endif
