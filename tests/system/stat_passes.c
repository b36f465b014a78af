// SPDX-License-Identifier: GPL-2.0
/* `stat --passes` puts each event into the first pass that has room for it. */
#include <stdlib.h>
#include <string.h>

#include "stat_helpers.h"

#define FOUR "r0124,r0224,r0324,r0424,"
#define OFFCORE(n) "cpu/event=0xb7,umask=1,offcore_rsp=0x1000" #n "/,"

static const char *const lists[] = {
	/* Fixed counters are left when the general ones are full. */
	FOUR FOUR "ref-cycles,ref-cycles",
	/* A group of three leaves room for one event. */
	"{r1,r2,r3},{r4,r5,r6},r7,r8",
	/* The last event can share a second MSR with the first. */
	OFFCORE(1) OFFCORE(2) OFFCORE(3) OFFCORE(4) OFFCORE(1),
	/* Counters are left when the second MSRs are full. */
	OFFCORE(1) OFFCORE(2) OFFCORE(3) OFFCORE(4) FOUR,
};

TEST_LOOP(a_later_event_fills_the_room_that_a_refused_one_left, "", ARRAY_SIZE(lists))
{
	if (strcmp(getenv("PERFCTR_RIG_CPU") ?: "", "skylake"))
		skip("the lists are made for the counters of the rig's skylake");
	assert_contains(RUN_OK(tool_path(), "stat", "--passes", "-e", lists[_i],
			       workload_path("exit"))
				.err,
			"(2 passes)");
}
