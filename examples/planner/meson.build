foreach name : ['fixed_sizes', 'schedules', 'softsign', 'stepping']
  test(name, executable(name, name + '.cpp', dependencies: pleat_dep))
endforeach
