# To add a file, edit sources.txt, which CMake reads too.
lists = {}
foreach name : ['sources', 'parts']
  lines = []
  foreach line : import('fs').read(name + '.txt').split('\n')
    if line.strip() != '' and not line.startswith('#')
      lines += line.strip()
    endif
  endforeach
  lists += {name: lines}
endforeach

pleat_sources = files(lists['sources'])

# The parts whose dependencies are there.
pleat_parts = {}
foreach line : lists['parts']
  fields = line.split('|')
  name = fields[0].strip()
  needs = []
  found = true
  foreach module : fields[1].split() + fields[2].split()
    needs += dependency(module, include_type: 'system', required: get_option(name))
    found = found and needs[-1].found()
  endforeach
  if found
    pleat_parts += {name: {'links': fields[1].split(), 'needs': needs, 'sources': files(fields[3].split())}}
  endif
endforeach

pleat_unity = ['unity=on', 'unity_size=14']
pleat_private_includes = include_directories('.')
