stb = dependency('stb', include_type: 'system', required: get_option('examples'))
if not stb.found()
  subdir_done()
endif

picture = static_library('picture', 'picture.cpp', dependencies: [pleat_dep, stb])
denoise = executable('denoise', 'denoise.cpp', link_with: picture, dependencies: pleat_dep)
learn_filter = executable('learn_filter', 'learn_filter.cpp', link_with: picture, dependencies: pleat_dep)

test('learn_filter', learn_filter)
test('denoise', find_program('../tests/demo.sh'), args: denoise)
