project(
  'pleat',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['optimization=2', 'debug=false', 'warning_level=2', 'default_library=static'],
)

cpp = meson.get_compiler('cpp')
highway = dependency('libhwy', version: '>=1.0.3', include_type: 'system')
hana = dependency('boost', version: '>=1.74', include_type: 'system')
openmp = dependency('openmp', required: get_option('openmp'))

public_args = get_option('static_dispatch') ? ['-DPLEAT_STATIC_DISPATCH'] : []
# A project that names no standard, or an older one, gets C++20 for the files that use pleat.
if not get_option('cpp_std').contains('++2')
  public_args += '-std=c++20'
endif
public_includes = include_directories('include')

subdir('src')

pleat_library = library(
  'pleat',
  pleat_sources,
  include_directories: [public_includes, pleat_private_includes],
  cpp_args: public_args,
  dependencies: [highway, hana, openmp],
)

pleat_dep = declare_dependency(
  link_with: pleat_library,
  include_directories: public_includes,
  compile_args: public_args,
  dependencies: [highway, hana],
)
meson.override_dependency('pleat', pleat_dep)

if not meson.is_subproject()
  subdir('examples')
  subdir('tests')
  subdir('bench')
endif
