trial = static_library('trial', 'trial.cpp', dependencies: pleat_dep, build_by_default: false)

# A program for each file, so that a row is timed without compiling the others.
foreach name : [
  'assorted_grids',
  'assorted_tables',
  'attention',
  'cnn',
  'convolutions',
  'filters',
  'order',
  'pairs',
  'patches',
  'pictures',
  'products',
  'rowwise',
  'stepping',
  'training',
]
  executable(name, name + '.cpp', link_with: trial, dependencies: pleat_dep, build_by_default: false)
endforeach
executable('layers', 'layers.cpp', dependencies: pleat_dep, build_by_default: false)

if 'fft' in pleat_part_deps
  executable('signals', 'signals.cpp', link_with: trial, dependencies: pleat_part_deps['fft'], build_by_default: false)
endif
