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

/* Returns NULL, or why PAPI can't be compared here. Either way close_papi() must follow. */
static const char *open_papi(void)
{
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return "PAPI doesn't start here";
	if (PAPI_create_eventset(&events) != PAPI_OK)
		return "PAPI has no component for this CPU";
	for (int i = 0; i < NR_EVENTS; i++) {
		if (PAPI_add_named_event(events, names[i]) != PAPI_OK)
			return "PAPI can't count these events on this CPU";
	}
	if (!PAPI_get_component_info(PAPI_get_eventset_component(events))->fast_counter_read)
		return "PAPI doesn't use RDPMC here";
	return NULL;
}

static void close_papi(void)
{
	if (events != PAPI_NULL) {
		PAPI_cleanup_eventset(events);
		PAPI_destroy_eventset(&events);
	}
	PAPI_shutdown();
}

const char *what_papi_lacks(void)
{
	const char *lack = open_papi();

	close_papi();
	return lack;
}

static struct cost measure_papi(void)
{
	struct cost cost;

	require(PAPI_start(events) == PAPI_OK, "PAPI_start failed");
	cost = measure(papi_read);
	require_counting(&(struct side){ .name = "PAPI", .value = papi_value }, papi_read,
			 NR_EVENTS);
	PAPI_stop(events, values);
	return cost;
}

struct cost row_read_papi(const struct side *side)
{
	const char *lack;
	struct cost cost;

	if (side != &perf_side)
		return row_read_fast(side);
	lack = open_papi();
	cost = lack ? skipped(lack) : measure_papi();
	close_papi();
	return cost;
}
#else
struct cost row_read_papi(const struct side *side)
{
	(void)side;
	return left_out("built without libpapi-dev");
}
#endif
