# SPDX-License-Identifier: GPL-2.0
i386_ss.add(files(
  'cache.c',
  'counters.c',
  'cpu.c',
  'cpuid.c',
  'errata.c',
  'events.c',
  'ibs.c',
  'int3.c',
  'models.c',
  'msr.c',
  'netburst.c',
  'netburst_events.c',
  'p5.c',
  'pebs.c',
  'retire.c',
))
