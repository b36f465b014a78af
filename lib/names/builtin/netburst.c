// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * NetBurst's events. libpfm4's codes for them name no ESCR and no tag. Here the name of a tagged
 * event includes its tag, so that one event of a set programs all that it needs.
 */
#include "lists.h"

/* clang-format off */
#define MASKS(...) (const struct builtin_mask[]){ __VA_ARGS__, {} }
#define BIT_AS(text, bit, how, words) \
	{ .name = (text), .select = NETBURST_MASK(1U << (bit)), .description = (words), .flags = (how) }
#define BIT(text, bit, words) BIT_AS(text, bit, 0, words)
#define ONLY(text, bit, words) MASKS(BIT_AS(text, bit, MASK_DEFAULT, words))
#define TAG(text, code, how, words) \
	{ .name = (text), .description = (words), .flags = MASK_GROUP_2 | (how), .extra = (code) }

#define ON_RIGHT_PATH(text, bit) BIT_AS(text, bit, MASK_DEFAULT, "Those that retire")
#define ON_WRONG_PATH(text, bit) BIT(text, bit, "Those on a wrongly predicted path")

#define LOADS_AND_STORES \
	TAG("TAGLOADS", TAG_LOADS, 0, "Loads"), TAG("TAGSTORES", TAG_STORES, 0, "Stores")

/* With one of the four tags, the micro-operations are counted when they retire. */
#define RETIRED(n, code) TAG("TAG" #n, code, MASK_OPTIONAL, "Only those that retire")
#define FP_EVENT(text, event, code, words)                                               \
	EVENT_WITH(text, NETBURST(FIRM, event, 0),                                       \
		   MASKS(BIT_AS("ALL", 15, MASK_DEFAULT, "All that execute"),            \
			 RETIRED(0, code), RETIRED(1, code), RETIRED(2, code), RETIRED(3, code)), \
		   words)
/* clang-format on */

static const struct builtin_mask delivery_modes[] = {
	BIT("DD", 0, "Both threads deliver"),
	BIT("DB", 1, "Thread 0 delivers, and thread 1 builds"),
	BIT("DI", 2, "Thread 0 delivers, and thread 1 is idle"),
	BIT("BD", 3, "Thread 0 builds, and thread 1 delivers"),
	BIT("BB", 4, "Both threads build"),
	BIT("BI", 5, "Thread 0 builds, and thread 1 is idle"),
	BIT("ID", 6, "Thread 0 is idle, and thread 1 delivers"),
	BIT("IB", 7, "Thread 0 is idle, and thread 1 builds"),
	{},
};

static const struct builtin_mask load_replays[] = {
	BIT("NO_STA", 1, "An earlier store's address is unknown"),
	BIT("NO_STD", 3, "An earlier store's data is unknown"),
	BIT("PARTIAL_DATA", 4, "An earlier store has only a part of the data"),
	BIT("UNALGN_ADDR", 5, "The low address bits differ from an earlier store's"),
	{},
};

static const struct builtin_mask cache_results[] = {
	BIT("RD_2ndL_HITS", 0, "Reads that hit a shared line of the L2"),
	BIT("RD_2ndL_HITE", 1, "Reads that hit an exclusive line of the L2"),
	BIT("RD_2ndL_HITM", 2, "Reads that hit a modified line of the L2"),
	BIT("RD_3rdL_HITS", 3, "Reads that hit a shared line of the L3"),
	BIT("RD_3rdL_HITE", 4, "Reads that hit an exclusive line of the L3"),
	BIT("RD_3rdL_HITM", 5, "Reads that hit a modified line of the L3"),
	BIT("RD_2ndL_MISS", 8, "Reads that miss the L2"),
	BIT("RD_3rdL_MISS", 9, "Reads that miss the L3"),
	BIT("WR_2ndL_MISS", 10, "Write-backs that miss the L2"),
	{},
};

static const struct builtin_mask bus_requests[] = {
	BIT("TYPE_BIT0", 0, "Bit 0 of the request's type"),
	BIT("TYPE_BIT1", 1, "Bit 1 of the request's type"),
	BIT("TYPE_BIT2", 2, "Bit 2 of the request's type"),
	BIT("TYPE_BIT3", 3, "Bit 3 of the request's type"),
	BIT("TYPE_BIT4", 4, "Bit 4 of the request's type"),
	BIT("ALL_READ", 5, "Reads"),
	BIT("ALL_WRITE", 6, "Writes"),
	BIT("MEM_UC", 7, "For uncached memory"),
	BIT("MEM_WC", 8, "For write-combining memory"),
	BIT("MEM_WT", 9, "For write-through memory"),
	BIT("MEM_WP", 10, "For write-protected memory"),
	BIT("MEM_WB", 11, "For write-back memory"),
	BIT("OWN", 13, "This CPU's"),
	BIT("OTHER", 14, "Other CPUs' and devices'"),
	BIT("PREFETCH", 15, "With prefetches"),
	{},
};

static const struct builtin_mask bus_signals[] = {
	BIT("DRDY_DRV", 0, "This CPU sends data"),
	BIT("DRDY_OWN", 1, "This CPU receives data"),
	BIT("DRDY_OTHER", 2, "Another agent receives data"),
	BIT("DBSY_DRV", 3, "This CPU reserves the bus to send"),
	BIT("DBSY_OWN", 4, "The bus is reserved for data to this CPU"),
	BIT("DBSY_OTHER", 5, "The bus is reserved for data to another agent"),
	{},
};

static const struct builtin_mask queue_requests[] = {
	BIT("REQ_TYPE0", 0, "Bit 0 of the request's type"),
	BIT("REQ_TYPE1", 1, "Bit 1 of the request's type"),
	BIT("REQ_LEN0", 2, "Bit 0 of the request's length"),
	BIT("REQ_LEN1", 3, "Bit 1 of the request's length"),
	BIT("REQ_IO_TYPE", 5, "For I/O ports"),
	BIT("REQ_LOCK_TYPE", 6, "Under a bus lock"),
	BIT("REQ_CACHE_TYPE", 7, "For cached memory"),
	BIT("REQ_SPLIT_TYPE", 8, "Across an 8-byte boundary"),
	BIT("REQ_DEM_TYPE", 9, "On demand, and not as a prefetch"),
	BIT("REQ_ORD_TYPE", 10, "Ordered"),
	BIT("MEM_TYPE0", 11, "Bit 0 of the memory's type"),
	BIT("MEM_TYPE1", 12, "Bit 1 of the memory's type"),
	BIT("MEM_TYPE2", 13, "Bit 2 of the memory's type"),
	{},
};

static const struct builtin_mask branch_kinds[] = {
	BIT("CONDITIONAL", 1, "Conditional jumps"),
	BIT("CALL", 2, "Calls"),
	BIT("RETURN", 3, "Returns"),
	BIT("INDIRECT", 4, "Indirect jumps, calls and returns"),
	{},
};

static const struct builtin_mask branch_outcomes[] = {
	BIT("MMNP", 0, "Not taken, as predicted"),
	BIT("MMNM", 1, "Not taken, against the prediction"),
	BIT("MMTP", 2, "Taken, as predicted"),
	BIT("MMTM", 3, "Taken, against the prediction"),
	{},
};

static const struct builtin_mask paths[] = {
	ON_RIGHT_PATH("NBOGUS", 0),
	ON_WRONG_PATH("BOGUS", 1),
	{},
};

static const struct builtin_mask instructions[] = {
	BIT_AS("NBOGUSNTAG", 0, MASK_DEFAULT, "Those that retire, and have no tag"),
	BIT_AS("NBOGUSTAG", 1, MASK_DEFAULT, "Those that retire, and have a tag"),
	BIT("BOGUSNTAG", 2, "Those on a wrongly predicted path that have no tag"),
	BIT("BOGUSTAG", 3, "Those on a wrongly predicted path that have a tag"),
	{},
};

static const struct builtin_mask front_end_tags[] = {
	ON_RIGHT_PATH("NBOGUS", 0),
	ON_WRONG_PATH("BOGUS", 1),
	LOADS_AND_STORES,
	{},
};

/* The module chooses the tag's number, so the four of each path mean the same. */
static const struct builtin_mask execution_tags[] = {
	ON_RIGHT_PATH("NBOGUS0", 0),
	BIT("NBOGUS1", 1, "The same as NBOGUS0"),
	BIT("NBOGUS2", 2, "The same as NBOGUS0"),
	BIT("NBOGUS3", 3, "The same as NBOGUS0"),
	ON_WRONG_PATH("BOGUS0", 4),
	BIT("BOGUS1", 5, "The same as BOGUS0"),
	BIT("BOGUS2", 6, "The same as BOGUS0"),
	BIT("BOGUS3", 7, "The same as BOGUS0"),
	TAG("packed_SP_uop", TAG_PACKED_SINGLE, MASK_ALONE, "Packed single precision"),
	TAG("packed_DP_uop", TAG_PACKED_DOUBLE, MASK_ALONE, "Packed double precision"),
	TAG("scalar_SP_uop", TAG_SCALAR_SINGLE, MASK_ALONE, "Scalar single precision"),
	TAG("scalar_DP_uop", TAG_SCALAR_DOUBLE, MASK_ALONE, "Scalar double precision"),
	TAG("64bit_MMX_uop", TAG_MMX_64, MASK_ALONE, "Integer SIMD on 64 bits"),
	TAG("128bit_MMX_uop", TAG_MMX_128, MASK_ALONE, "Integer SIMD on 128 bits"),
	TAG("x87_FP_uop", TAG_X87, MASK_ALONE, "x87 floating point"),
	{},
};

static const struct builtin_mask replay_tags[] = {
	ON_RIGHT_PATH("NBOGUS", 0),
	ON_WRONG_PATH("BOGUS", 1),
	TAG("L1_LD_MISS", TAG_L1_LOAD_MISS, MASK_ALONE, "Loads that miss the L1"),
	TAG("L2_LD_MISS", TAG_L2_LOAD_MISS, MASK_ALONE, "Loads that miss the L2"),
	TAG("DTLB_LD_MISS", TAG_DTLB_LOAD_MISS, MASK_ALONE, "Loads that miss the TLB"),
	TAG("DTLB_ST_MISS", TAG_DTLB_STORE_MISS, MASK_ALONE, "Stores that miss the TLB"),
	TAG("DTLB_ALL_MISS", TAG_DTLB_MISS, MASK_ALONE, "Loads and stores that miss the TLB"),
	TAG("BR_MSP", TAG_MISPREDICTED_BRANCH, MASK_ALONE, "Wrongly predicted branches"),
	TAG("MOB_LD_REPLAY", TAG_LOAD_REPLAY, MASK_ALONE, "Loads that a store can't forward to"),
	TAG("SP_LD_RET", TAG_SPLIT_LOAD, MASK_ALONE, "Loads across two lines"),
	TAG("SP_ST_RET", TAG_SPLIT_STORE, MASK_ALONE, "Stores across two lines"),
	{},
};

static const struct builtin_mask x87_assists[] = {
	BIT("FPSU", 0, "For an underflow of the register stack"),
	BIT("FPSO", 1, "For an overflow of the register stack"),
	BIT("POAO", 2, "For a result that is too large"),
	BIT("POAU", 3, "For a result that is too small"),
	BIT("PREA", 4, "For an operand"),
	{},
};

const struct builtin_event pfc_names_netburst[] = {
	EVENT_WITH("BSQ_allocation", NETBURST(BSU, 0x05, 0), queue_requests,
		   "Requests that enter the bus sequence queue"),
	EVENT_WITH("BSQ_active_entries", NETBURST(BSU, 0x06, 0), queue_requests,
		   "Requests in the bus sequence queue, in each cycle"),
	EVENT_WITH("BSQ_cache_reference", NETBURST(BSU, 0x0c, 0), cache_results,
		   "Accesses to the L2 and the L3"),
	EVENT_WITH("IOQ_allocation", NETBURST(FSB, 0x03, 0), bus_requests, "Bus transactions"),
	EVENT_WITH("global_power_events", NETBURST(FSB, 0x13, 0), ONLY("RUNNING", 0, "Not halted"),
		   "Cycles outside a halt"),
	EVENT_WITH("FSB_data_activity", NETBURST(FSB, 0x17, 0), bus_signals,
		   "Cycles in which the data bus is in use"),
	EVENT_WITH("IOQ_active_entries", NETBURST(FSB, 0x1a, 0), bus_requests,
		   "Pending bus transactions, in each cycle"),
	EVENT_WITH("MOB_load_replay", NETBURST(MOB, 0x03, 0), load_replays,
		   "Loads that run again because of an earlier store"),
	EVENT_WITH("page_walk_type", NETBURST(PMH, 0x01, 0),
		   MASKS(BIT("DTMISS", 0, "For data"), BIT("ITMISS", 1, "For code")),
		   "Walks of the page tables"),
	EVENT_WITH("BPU_fetch_request", NETBURST(BPU, 0x03, 0),
		   ONLY("TCMISS", 0, "Those that miss the trace cache"), "Fetches of instructions"),
	EVENT_WITH("ITLB_reference", NETBURST(ITLB, 0x18, 0),
		   MASKS(BIT("HIT", 0, "Hits"), BIT("MISS", 1, "Misses"),
			 BIT("HIT_UC", 2, "Hits for uncached memory")),
		   "Look-ups in the instruction TLB"),

	EVENT_WITH("tc_ms_xfer", NETBURST(MS, 0x05, 0),
		   ONLY("CISC", 0, "For a complex instruction"),
		   "Changes from the trace cache to microcode"),
	EVENT_WITH("uop_queue_writes", NETBURST(MS, 0x09, 0),
		   MASKS(BIT("FROM_TC_BUILD", 0, "From the decoder"),
			 BIT("FROM_TC_DELIVER", 1, "From the trace cache"),
			 BIT("FROM_ROM", 2, "From microcode")),
		   "Micro-operations that enter the queue"),
	EVENT_WITH("retired_branch_type", NETBURST(TBPU, 0x04, 0), branch_kinds,
		   "Branches that retire, by their kind"),
	EVENT_WITH("retired_mispred_branch_type", NETBURST(TBPU, 0x05, 0), branch_kinds,
		   "Wrongly predicted branches, by their kind"),
	EVENT_WITH("TC_deliver_mode", NETBURST(TC, 0x01, 0), delivery_modes,
		   "Cycles, by what the trace cache does for each thread"),
	EVENT_WITH("TC_misc", NETBURST(TC, 0x06, 0), ONLY("FLUSH", 4, "Flushes"),
		   "Flushes of the trace cache"),

	FP_EVENT("64bit_MMX_uop", 0x02, TAG_MMX_64, "Integer SIMD micro-operations on 64 bits"),
	FP_EVENT("x87_FP_uop", 0x04, TAG_X87, "x87 floating-point micro-operations"),
	FP_EVENT("packed_SP_uop", 0x08, TAG_PACKED_SINGLE,
		 "Packed single-precision micro-operations"),
	FP_EVENT("scalar_SP_uop", 0x0a, TAG_SCALAR_SINGLE,
		 "Scalar single-precision micro-operations"),
	FP_EVENT("packed_DP_uop", 0x0c, TAG_PACKED_DOUBLE,
		 "Packed double-precision micro-operations"),
	FP_EVENT("scalar_DP_uop", 0x0e, TAG_SCALAR_DOUBLE,
		 "Scalar double-precision micro-operations"),
	FP_EVENT("128bit_MMX_uop", 0x1a, TAG_MMX_128, "Integer SIMD micro-operations on 128 bits"),
	EVENT_WITH("SSE_input_assist", NETBURST(FIRM, 0x34, 0), ONLY("ALL", 15, "All of them"),
		   "SSE operands that need microcode"),
	EVENT_WITH("memory_cancel", NETBURST(DAC, 0x02, 0),
		   MASKS(BIT("ST_RB_FULL", 2, "No buffer is free for a store"),
			 BIT("64K_CONF", 3, "Two addresses are a multiple of 64 KiB apart")),
		   "Accesses that the data cache cancels"),
	EVENT_WITH("WC_Buffer", NETBURST(DAC, 0x05, 0),
		   MASKS(BIT("WCB_EVICTS", 0, "For any cause"),
			 BIT("WCB_FULL_EVICT", 1, "Because none is free")),
		   "Write-combining buffers that are written out"),
	EVENT_WITH("load_port_replay", NETBURST(SAAT, 0x04, 0),
		   ONLY("SPLIT_LD", 1, "Those across two lines"), "Loads that run again"),
	EVENT_WITH("store_port_replay", NETBURST(SAAT, 0x05, 0),
		   ONLY("SPLIT_ST", 1, "Those across two lines"), "Stores that run again"),
	EVENT_WITH("memory_complete", NETBURST(SAAT, 0x08, 0),
		   MASKS(BIT("LSC", 0, "Loads"), BIT("SSC", 1, "Stores")),
		   "Accesses across two lines that complete"),

	EVENT_WITH("uops_retired", NETBURST(CRU, 0x01, 0), paths, "Micro-operations"),
	EVENT_WITH("instr_retired", NETBURST(CRU, 0x02, 0), instructions, "Instructions"),
	EVENT_WITH("mispred_branch_retired", NETBURST(CRU, 0x03, 0),
		   MASKS(ON_RIGHT_PATH("NBOGUS", 0), BIT("BOGUS", 0, "libpfm4's name for NBOGUS")),
		   "Wrongly predicted branches"),
	EVENT_WITH("machine_clear", NETBURST(CRU2, 0x02, 0),
		   MASKS(BIT("CLEAR", 0, "Cycles of any clear"),
			 BIT("MOCLEAR", 2, "For the order of memory accesses"),
			 BIT("SMCLEAR", 6, "For code that changes itself")),
		   "Clears of the whole pipeline"),
	EVENT_WITH("x87_assist", NETBURST(CRU2, 0x03, 0), x87_assists,
		   "x87 instructions that need microcode"),
	EVENT_WITH("branch_retired", NETBURST(CRU2, 0x06, 0), branch_outcomes,
		   "Branches that retire, by their outcome"),
	EVENT_WITH("front_end_event", NETBURST_FRONT_END, front_end_tags,
		   "Micro-operations that were tagged when they were decoded"),
	EVENT_WITH("uops_type", NETBURST_FRONT_END | NETBURST_MASK(1), MASKS(LOADS_AND_STORES),
		   "Loads or stores that retire"),
	EVENT_WITH("replay_event", NETBURST_REPLAY, replay_tags,
		   "Micro-operations that were tagged when they had to run again"),
	EVENT_WITH("execution_event", NETBURST_EXECUTION, execution_tags,
		   "Micro-operations that were tagged when they executed"),
	EVENT_WITH("resource_stall", NETBURST(ALF, 0x01, 0),
		   ONLY("SBFULL", 5, "For want of a store buffer"), "Stalls of the allocator"),
	{},
};

const struct builtin_event pfc_names_prescott[] = {
	EVENT_WITH("instr_completed", NETBURST(CRU, 0x07, 0), paths, "Instructions that complete"),
	{},
};
