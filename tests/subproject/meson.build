project('user', 'cpp', default_options: ['warning_level=3', 'werror=true'])
executable('user', 'main.cpp', cpp_args: '-Wconversion', dependencies: dependency('pleat', fallback: 'pleat'))
