project('user', 'cpp', default_options: ['warning_level=3', 'werror=true'])
add_project_arguments('-Wconversion', language: 'cpp')
executable('user', 'main.cpp', dependencies: dependency('pleat'))
