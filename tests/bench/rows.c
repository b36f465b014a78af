// SPDX-License-Identifier: GPL-2.0
/* The rows that compare perfctr with perf_event, and what each must reach. */
#include "bench.h"

/*
 * A row that runs on skylake or zen4 has a target there, or else a floor 3% below its figure in
 * docs/performance.md.
 */
/* clang-format off */
const struct row rows[] = {
	/* name, function, bounds on skylake, bounds on zen4 */
	{ "stat_siblings",	 row_stat_siblings,	  { .target = 3.5, .goal = 6 },		{ .target = 3.5, .goal = 6 } },
	{ "record_siblings",	 row_record_siblings,	  { .target = 3.5, .goal = 6 },		{ .floor = 2.38 } },
	{ "stat_switch",	 row_stat_switch,	  { .target = 22, .goal = 30 },		{ .floor = 52.2 } },
	{ "stat_fork",		 row_stat_fork,		  { .target = 10, .goal = 15 },		{ .floor = 11.4 } },
	{ "siblings",		 row_siblings,		  { .target = 3.5, .goal = 6 },		{ .floor = 5.57 } },
	{ "switch",		 row_switch,		  { .target = 15, .goal = 25, MSR_WRITES(2) }, { .target = 22, .goal = 30 } },
	{ "switch_unmapped",	 row_switch_unmapped,	  { .floor = 31.7 },			{ .floor = 31.1 } },
	{ "switch_both",	 row_switch_both,	  { .target = 13, .goal = 16 },		{ .floor = 13.3 } },
	{ "switch_shared",	 row_switch_shared,	  { .target = 0.9 },			{ .target = 0.9 } },
	{ "switch_cgroups",	 row_switch_cgroups,	  { .target = 5, MSR_WRITES(0) },	{ .target = 5 } },
	{ "bystander",		 row_bystander,		  { .target = 0.99, MSR_WRITES(0) },		{ .target = 0.99 } },
	{ "start_stop",		 row_start_stop,	  { .target = 7, MSR_WRITES(2) },		{ .target = 7.5, .goal = 8.5 } },
	{ "start_stop_unmapped", row_start_stop_unmapped, { .floor = 6.56 },			{ .floor = 6.47 } },
	{ "read_fast",		 row_read_fast,		  { .floor = 2.08, MSR_WRITES(0) },		{ .floor = 2.08 } },
	{ "read_fast_1",	 row_read_fast_1,	  { .floor = 0.97, MSR_WRITES(0) },		{ .floor = 0.97 } },
	{ "read_clock",		 row_read_clock,	  { .target = 1.5, .goal = 2.5 },	{ .floor = 1.64 } },
	{ "read_papi",		 row_read_papi,		  { .floor = 10.3 },			{ .floor = 10.3 } },
	{ "region",		 row_region,		  { .target = 10, MSR_WRITES(0) },	{ .target = 10 } },
	{ "region_nested",	 row_region_nested,	  { .floor = 5.69 },			{ .floor = 5.69 } },
	{ "read_syscall",	 row_read_syscall,	  { .target = 2.3, .goal = 3, MSR_WRITES(0) }, { .floor = 3.04 } },
	{ "read_all_cpus",	 row_read_all_cpus,	  { .floor = 1.92 },			{ .floor = 1.94 } },
	{ "lifecycle",		 row_lifecycle,		  { .target = 3, .goal = 5 },		{ .floor = 2.70 } },
	{ "lifecycle_warm",	 row_lifecycle_warm,	  { .floor = 3.02 },			{ .floor = 2.98 } },
	{ "lifecycle_all_cpus",	 row_lifecycle_all_cpus,  { .floor = 6.86 },			{ .floor = 2.03 } },
	{ "fork_exit",		 row_fork_exit,		  { .target = 5 },			{ .floor = 10.4 } },
	{ "sample",		 row_sample,		  { .target = 2.5, MSR_WRITES(2) },		{ .floor = 2.03 } },
	{ "sample_dwarf",	 row_sample_dwarf,	  { .target = 1.2 },			{ .target = 1.2 } },
	{ "mem_sample",		 row_mem_sample,	  { .target = 2 },			{} },
	{ "mem_sample_single",	 row_mem_sample_single,	  { .floor = 2.03 },			{} },
	{ "mem_sample_own",	 row_mem_sample_own,	  { .floor = 2.03 },			{} },
	{},
};
/* clang-format on */
