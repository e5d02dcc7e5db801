project(
  'pleat',
  'cpp',
  version: '0.2.0',
  meson_version: '>=1.0',
  default_options: ['optimization=2', 'debug=false', 'warning_level=2', 'default_library=static'],
)

cpp = meson.get_compiler('cpp')
highway = dependency('libhwy', version: '>=1.0.3', include_type: 'system')
hana = dependency('boost', version: '>=1.74', include_type: 'system')

if highway.type_name() != 'internal' and not cpp.has_header('hwy/contrib/math/math-inl.h', dependencies: highway)
  error('pleat needs Highway\'s contrib/ headers; build Highway with -DHWY_ENABLE_CONTRIB=ON')
endif

# Meson's own dependency misses an OpenMP that is newer than Meson, as Clang 19's is than Meson 1.0.
openmp_probe = '#include <omp.h>\nint main() { return omp_get_max_threads(); }'
if get_option('openmp').allowed() and cpp.links(openmp_probe, args: '-fopenmp', name: 'OpenMP')
  openmp = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')
else
  openmp = dependency('openmp', required: get_option('openmp'))
endif

# Highway can be built without its sort.
vqsort = dependency('libhwy-contrib', include_type: 'system', required: false)
if vqsort.found()
  vqsort = declare_dependency(compile_args: '-DPLEAT_VQSORT', dependencies: vqsort)
endif

public_defines = get_option('static_dispatch') ? ['-DPLEAT_STATIC_DISPATCH'] : []
public_args = public_defines
# A project that names no standard, or an older one, gets C++20 for the files that use pleat.
# A plain -std would reach a target's C files too, and lower its own standard. GCC's specs do neither.
if not get_option('cpp_std').contains('++2')
  has_specs = meson.is_subproject() and cpp.get_id() == 'gcc'
  public_args += has_specs ? '-specs=' + meson.current_source_dir() / 'packaging/cpp20.specs' : '-std=c++20'
endif
public_includes = include_directories('include')

subdir('src')

# Source stays compatible, but the headers inline the library's internals, so the binary does not.
version_parts = meson.project_version().split('.')
compatible_version = version_parts[0] == '0' ? '0.' + version_parts[1] : version_parts[0]

# Planning clears and copies many small tables, for which GCC's `rep stos` is slow to start.
tuning_args = cpp.get_supported_arguments('-mstringop-strategy=libcall')

# A parent project's flags reach a subproject too.
strict_args = ['-fno-fast-math']

# A debug build of a program has no use for slow loops inside pleat.
is_debug = get_option('optimization') in ['0', 'g']
optimize = meson.is_subproject() and is_debug and get_option('always_optimize')

library_settings = {
  'include_directories': [public_includes, pleat_private_includes],
  'cpp_args': public_args + tuning_args + strict_args,
  'override_options': pleat_unity + (optimize ? ['optimization=2'] : []),
  'version': meson.project_version(),
  'soversion': compatible_version,
  # A program that has pleat as a subproject needs only a shared library installed with it.
  'install': not meson.is_subproject() or get_option('default_library') != 'static',
}

pleat_library = library('pleat', pleat_sources, dependencies: [highway, hana, openmp, vqsort], kwargs: library_settings)

pleat_dep = declare_dependency(
  link_with: pleat_library,
  include_directories: public_includes,
  compile_args: public_args,
  dependencies: [highway, hana],
)
meson.override_dependency('pleat', pleat_dep)

pleat_part_deps = {}
foreach name, part : pleat_parts
  part_library = library(
    'pleat-' + name,
    part['sources'],
    dependencies: [pleat_dep] + part['needs'],
    build_by_default: not meson.is_subproject(),
    kwargs: library_settings,
  )
  pleat_part_deps += {name: declare_dependency(link_with: part_library, dependencies: pleat_dep)}
  meson.override_dependency('pleat-' + name, pleat_part_deps[name])
endforeach

if not meson.is_subproject()
  subdir('packaging')
  subdir('examples')
  subdir('tests')
  subdir('tests/interop')
  subdir('tests/tutorial')
  subdir('bench')
endif
