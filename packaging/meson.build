install_subdir('../include/pleat', install_dir: get_option('includedir'))
install_data('pleat_gdb.py', install_dir: get_option('datadir') / 'pleat')

has_shared = get_option('default_library') != 'static'
has_static = get_option('default_library') != 'shared'

# Only src/ uses OpenMP, so a user's program links it but is not compiled with it.
openmp_link_args = openmp.found() ? ['-fopenmp'] : []

vqsort_modules = vqsort.found() ? ['libhwy-contrib'] : []

# The library is named by hand: from its target, Meson would copy -fopenmp to the compiler's flags.
# Boost has no .pc file, so its flags are copied. No -std is given, as it would override a later standard.
import('pkgconfig').generate(
  name: 'pleat',
  description: 'Lazy tensor expressions that fuse into vectorized loops (C++20)',
  requires: ['libhwy >= 1.0.3'] + (has_shared ? [] : vqsort_modules),
  requires_private: has_shared ? vqsort_modules : [],
  libraries: ['-L${libdir}', '-lpleat', hana.as_system('non-system')] + (has_shared ? [] : openmp_link_args),
  libraries_private: has_shared ? openmp_link_args : [],
  extra_cflags: public_defines,
  variables: {'gdb_printers': '${prefix}' / get_option('datadir') / 'pleat' / 'pleat_gdb.py'},
)

# For CMake, each part is its name and then the modules that it links, with commas between them.
cmake_parts = []
foreach name, part : pleat_parts
  import('pkgconfig').generate(
    name: 'pleat-' + name,
    description: 'The optional part @0@ of pleat'.format(name),
    requires: ['pleat = ' + meson.project_version()] + (has_shared ? [] : part['links']),
    requires_private: has_shared ? part['links'] : [],
    libraries: ['-L${libdir}', '-lpleat-' + name],
  )
  cmake_parts += ','.join([name] + part['links'])
endforeach

cmake_directory = get_option('libdir') / 'cmake' / 'pleat'
foreach name : ['pleat-config.cmake', 'pleat-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'POINTER_BYTES': cpp.sizeof('void*'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
      'HAS_SHARED': has_shared.to_string(),
      'HAS_STATIC': has_static.to_string(),
      'USES_OPENMP': openmp.found().to_string(),
      'USES_VQSORT': vqsort.found().to_string(),
      'PARTS': ';'.join(cmake_parts),
      'DEFINES': ';'.join(public_defines),
    },
    install_dir: cmake_directory,
  )
endforeach
