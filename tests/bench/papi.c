// SPDX-License-Identifier: GPL-2.0
/* PAPI's read, which is perf_event's RDPMC behind a library, in the place of perf's. */
#include "bench.h"

#ifdef HAVE_PAPI
#include <papi.h>

static const char *const names[NR_EVENTS] = { "perf::INSTRUCTIONS", "perf::CYCLES",
					      "perf::BRANCHES", "perf::BRANCH-MISSES" };
static int events = PAPI_NULL;
static long long values[NR_EVENTS];

static void papi_read(void)
{
	PAPI_read(events, values);
}

static uint64_t papi_value(int cpu, int event)
{
	(void)cpu;
	return values[event];
}

static struct cost measure_papi(void)
{
	struct cost cost;

	if (PAPI_create_eventset(&events) != PAPI_OK)
		return skipped("PAPI has no component for this CPU");
	for (int i = 0; i < NR_EVENTS; i++) {
		if (PAPI_add_named_event(events, names[i]) != PAPI_OK)
			return skipped("PAPI can't count these events on this CPU");
	}
	if (!PAPI_get_component_info(PAPI_get_eventset_component(events))->fast_counter_read)
		return skipped("PAPI doesn't use RDPMC here");
	require(PAPI_start(events) == PAPI_OK, "PAPI_start failed");
	cost = measure(papi_read);
	require_counting(&(struct side){ .name = "PAPI", .value = papi_value }, papi_read,
			 NR_EVENTS);
	PAPI_stop(events, values);
	return cost;
}

struct cost row_read_papi(const struct side *side)
{
	struct cost cost;

	if (side != &perf_side)
		return row_read_fast(side);
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return skipped("PAPI doesn't start here");
	cost = measure_papi();
	PAPI_cleanup_eventset(events);
	PAPI_destroy_eventset(&events);
	PAPI_shutdown();
	return cost;
}
#else
struct cost row_read_papi(const struct side *side)
{
	(void)side;
	return left_out("built without libpapi-dev");
}
#endif
