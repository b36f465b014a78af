// SPDX-License-Identifier: LGPL-2.1-or-later
/* Top-down levels 1 and 2, as formulas over the general counters. */
#include <string.h>

#include "topdown.h"

#define EVENT(name, event, umask, cmask) \
	"cpu@event\\=" #event "\\,umask\\=" #umask "\\,cmask\\=" #cmask "\\,name\\=" #name "@"

#define RETIRING "topdown\\-retiring"
#define BAD_SPEC "topdown\\-bad\\-spec"
#define FE_BOUND "topdown\\-fe\\-bound"
#define BE_BOUND "topdown\\-be\\-bound"
#define HEAVY_OPS "topdown\\-heavy\\-ops"
#define MISPREDICT "topdown\\-br\\-mispredict"
#define FETCH_LAT "topdown\\-fetch\\-lat"
#define MEM_BOUND "topdown\\-mem\\-bound"

#define SHARE(slots) "(" slots ") / (" RETIRING " + " BAD_SPEC " + " FE_BOUND " + " BE_BOUND ")"

/* Separate counters can disagree a little, so a part is held to its whole. */
#define PART(part, whole) SHARE("min(" part ", " whole ")")
#define REST(part, whole) SHARE("max(" whole " - " part ", 0)")

const struct topdown_share topdown_shares[] = {
	{ "retiring", SHARE(RETIRING) },
	{ "bad speculation", SHARE(BAD_SPEC) },
	{ "frontend bound", SHARE(FE_BOUND) },
	{ "backend bound", SHARE(BE_BOUND) },
	{ "heavy operations", PART(HEAVY_OPS, RETIRING) },
	{ "light operations", REST(HEAVY_OPS, RETIRING) },
	{ "branch mispredicts", PART(MISPREDICT, BAD_SPEC) },
	{ "machine clears", REST(MISPREDICT, BAD_SPEC) },
	{ "fetch latency", PART(FETCH_LAT, FE_BOUND) },
	{ "fetch bandwidth", REST(FETCH_LAT, FE_BOUND) },
	{ "memory bound", PART(MEM_BOUND, BE_BOUND) },
	{ "core bound", REST(MEM_BOUND, BE_BOUND) },
	{},
};

/* Bad speculation's own event needs counter 0, as mispredicts do, so it is taken as the rest. */
#define INTEL_LEVEL_1(table)                                                                   \
	{ table, "topdown-retiring", EVENT(UOPS_RETIRED.SLOTS, 0xc2, 2, 0) },                  \
		{ table, "topdown-fe-bound", EVENT(IDQ_BUBBLES.CORE, 0x9c, 1, 0) },            \
		{ table, "topdown-be-bound", EVENT(TOPDOWN.BACKEND_BOUND_SLOTS, 0xa4, 2, 0) }, \
	{                                                                                      \
		table, "topdown-bad-spec",                                                     \
			"max(" EVENT(TOPDOWN.SLOTS, 0, 4, 0) " - " RETIRING " - " FE_BOUND     \
							     " - " BE_BOUND ", 0)"             \
	}

#define ZEN_MISSES EVENT(ex_ret_brn_misp, 0xc3, 0, 0)
#define ZEN_MISPREDICT(restarts) \
	BAD_SPEC " * d_ratio(" ZEN_MISSES ", " ZEN_MISSES " + " restarts ")"
#define ZEN_FETCH_LAT(width) #width " * " EVENT(cycles_without_ops_from_frontend, 0x1a0, 1, width)

/* A core type takes each formula from the first of its event tables that has one. */
/* clang-format off */
static const struct slots {
	const char *table, *name, *formula;
} slots[] = {
	INTEL_LEVEL_1("icelake"),

	INTEL_LEVEL_1("goldencove"),
	{ "goldencove", "topdown-heavy-ops", EVENT(UOPS_RETIRED.HEAVY, 0xc2, 1, 0) },
	{ "goldencove", "topdown-br-mispredict", EVENT(TOPDOWN.BR_MISPREDICT_SLOTS, 0xa4, 8, 0) },
	{ "goldencove", "topdown-fetch-lat",
	  "6 * " EVENT(IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE, 0x9c, 1, 6) },
	{ "goldencove", "topdown-mem-bound", EVENT(TOPDOWN.MEMORY_BOUND_SLOTS, 0xa4, 0x10, 0) },
	{ "lioncove", "topdown-fetch-lat", EVENT(IDQ_BUBBLES.FETCH_LATENCY, 0x9c, 4, 0) },

	{ "zen4", "topdown-retiring", EVENT(ex_ret_ops, 0xc1, 0, 0) },
	{ "zen4", "topdown-bad-spec",
	  "max(" EVENT(de_src_op_disp.all, 0xaa, 7, 0) " - " RETIRING ", 0)" },
	{ "zen4", "topdown-fe-bound",
	  EVENT(de_no_dispatch_per_slot.no_ops_from_frontend, 0x1a0, 1, 0) },
	{ "zen4", "topdown-be-bound", EVENT(de_no_dispatch_per_slot.backend_stalls, 0x1a0, 0x1e, 0) },
	{ "zen4", "topdown-heavy-ops", EVENT(ex_ret_ucode_ops, 0x1c2, 0, 0) },
	{ "zen4", "topdown-br-mispredict", ZEN_MISPREDICT(EVENT(resyncs_or_nc_redirects, 0x96, 0, 0)) },
	{ "zen4", "topdown-fetch-lat", ZEN_FETCH_LAT(6) },
	{ "zen4", "topdown-mem-bound",
	  BE_BOUND " * d_ratio(" EVENT(ex_no_retire.load_not_complete, 0xd6, 0xa2, 0) ", "
				 EVENT(ex_no_retire.not_complete, 0xd6, 2, 0) ")" },
	{ "zen5", "topdown-br-mispredict", ZEN_MISPREDICT(EVENT(bp_redirects.resync, 0x9f, 1, 0)) },
	{ "zen5", "topdown-fetch-lat", ZEN_FETCH_LAT(8) },
};
/* clang-format on */

const char *topdown_slots(const char *cpu_type, enum perfctr_core_type core, const char *name)
{
	const char *table;

	for (unsigned int depth = 0; (table = perfctr_event_table(cpu_type, core, depth)); depth++)
		for (size_t i = 0; i < ARRAY_SIZE(slots); i++)
			if (!strcmp(slots[i].table, table) && !strcmp(slots[i].name, name))
				return slots[i].formula;
	return NULL;
}

bool topdown_has_level_2(const char *cpu_type)
{
	return topdown_slots(cpu_type, PERFCTR_CORE_MAIN, "topdown-mem-bound");
}
