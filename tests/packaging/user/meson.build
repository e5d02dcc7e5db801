project('user', 'cpp', default_options: ['warning_level=3', 'werror=true'])
add_project_arguments('-Wconversion', language: 'cpp')
executable('user', 'main.cpp', dependencies: dependency('pleat'))

parts = []
foreach name : ['pleat-fft', 'pleat-npz', 'pleat-safetensors']
  parts += dependency(name, required: false)
endforeach
if parts[0].found()
  executable('parts', 'parts.cpp', dependencies: parts)
endif

is_gcc = meson.get_compiler('cpp').get_id() == 'gcc'
executable(
  'quick',
  'main.cpp',
  cpp_pch: 'pch/precompiled.hpp',
  cpp_args: is_gcc ? ['-Wno-maybe-uninitialized', '-Wno-uninitialized'] : [],
  dependencies: dependency('pleat'),
)
