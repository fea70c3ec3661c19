engine_sources += files('device.c', 'list.c', 'pool.c', 'program.c', 'queue.c', 'status.c')
