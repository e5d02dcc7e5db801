pleat_sources += files('file.cpp', 'npy.cpp', 'npy_dictionary.cpp')
