if get_option('examples').disabled()
  subdir_done()
endif

foreach name : ['digits', 'heat', 'local_attention', 'template_matching', 'tiled_inference', 'vit_patches']
  test(name, executable(name, name + '.cpp', dependencies: pleat_dep))
endforeach

# A call that is given a disabler returns one, so `get` with such a default would always disable.
fft = 'fft' in pleat_part_deps ? pleat_part_deps['fft'] : disabler()
test('stft', executable('stft', 'stft.cpp', dependencies: fft))

subdir('planner')

mpi = dependency('mpich', 'ompi-c', include_type: 'system', required: false)
if mpi.found()
  executable('distributed', 'distributed.cpp', dependencies: [pleat_dep, mpi], build_by_default: false)
endif

stb = dependency('stb', include_type: 'system', required: get_option('examples'))
if stb.found()
  picture = static_library('picture', 'picture.cpp', dependencies: [pleat_dep, stb])
  denoise = executable('denoise', 'denoise.cpp', link_with: picture, dependencies: pleat_dep)
  learn_filter = executable('learn_filter', 'learn_filter.cpp', link_with: picture, dependencies: pleat_dep)
  photograph = executable('photograph', 'photograph.cpp', link_with: picture, dependencies: pleat_dep)
  spectrogram = executable('spectrogram', 'spectrogram.cpp', link_with: picture, dependencies: fft)

  test('spectrogram', spectrogram, args: meson.current_build_dir() / 'spectrogram.png')
  test('photograph', photograph, workdir: meson.current_build_dir())
  test('learn_filter', learn_filter)
  test('denoise', find_program('../tests/demo.sh'), args: denoise)
endif
