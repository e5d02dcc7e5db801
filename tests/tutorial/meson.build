if not boost_test.found()
  subdir_done()
endif

tutorial_script = files('tutorial.py')
tutorial_page = files('../../docs/tutorial.md')
tutorial_source = custom_target(
  input: [tutorial_script, tutorial_page],
  output: 'tutorial.cpp',
  command: [python, '@INPUT@'],
  capture: true,
)
tutorial = executable(
  'tutorial',
  tutorial_source,
  override_options: get_option('optimization') == '2' ? ['optimization=0'] : [],
  dependencies: pleat_dep,
)
test('tutorial', python, args: [tutorial_script, tutorial_page, tutorial])
