// SPDX-License-Identifier: LGPL-2.1-or-later
/* The K7's events, under the names that AMD gives them on the K8. */
#include "lists.h"

/* clang-format off */
#define STATES(prefix) (const struct builtin_mask[]){                         \
	MASK(prefix "INVALID", 0x01, 0, "Lines in the invalid state"),        \
	MASK(prefix "SHARED", 0x02, 0, "Shared lines"),                       \
	MASK(prefix "EXCLUSIVE", 0x04, 0, "Exclusive lines"),                 \
	MASK(prefix "OWNED", 0x08, 0, "Owned lines"),                         \
	MASK(prefix "MODIFIED", 0x10, 0, "Modified lines"),                   \
	MASK("ALL", 0x1f, MASK_DEFAULT | MASK_ALONE, "Lines in any state"), {} }
/* clang-format on */

const struct builtin_event pfc_names_k7[] = {
	EVENT("DATA_CACHE_ACCESSES", 0x40, "Loads and stores that reach the L1 data cache"),
	EVENT("DATA_CACHE_MISSES", 0x41, "Loads and stores that miss the L1 data cache"),
	EVENT_WITH("DATA_CACHE_REFILLS", 0x42, STATES("L2_"), "Data lines that come from the L2"),
	EVENT_WITH("DATA_CACHE_REFILLS_FROM_SYSTEM", 0x43, STATES(""),
		   "Data lines that come from outside the CPU"),
	EVENT_WITH("DATA_CACHE_LINES_EVICTED", 0x44, STATES(""),
		   "Lines that leave the L1 data cache"),
	EVENT("L1_DTLB_MISS_AND_L2_DTLB_HIT", 0x45, "Data addresses found in the second TLB only"),
	EVENT("L1_DTLB_AND_L2_DTLB_MISS", 0x46, "Data addresses found in neither TLB"),
	EVENT("MISALIGNED_ACCESSES", 0x47, "Loads and stores that are not aligned"),
	EVENT("CPU_CLK_UNHALTED", 0x76, "Cycles outside a halt"),
	EVENT("INSTRUCTION_CACHE_FETCHES", 0x80, "Reads of the L1 instruction cache"),
	EVENT("INSTRUCTION_CACHE_MISSES", 0x81, "Reads that miss the L1 instruction cache"),
	EVENT("L1_ITLB_MISS_AND_L2_ITLB_HIT", 0x84, "Code addresses found in the second TLB only"),
	EVENT("L1_ITLB_MISS_AND_L2_ITLB_MISS", 0x85, "Code addresses found in neither TLB"),
	EVENT("RETIRED_INSTRUCTIONS", 0xc0, "Instructions that retire"),
	EVENT("RETIRED_UOPS", 0xc1, "Micro-operations that retire"),
	EVENT("RETIRED_BRANCH_INSTRUCTIONS", 0xc2, "Branches that retire, with interrupts"),
	EVENT("RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", 0xc3, "Wrongly predicted branches"),
	EVENT("RETIRED_TAKEN_BRANCH_INSTRUCTIONS", 0xc4, "Taken branches"),
	EVENT("RETIRED_TAKEN_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xc5,
	      "Taken branches that were wrongly predicted"),
	EVENT("RETIRED_FAR_CONTROL_TRANSFERS", 0xc6, "Far jumps, calls and returns"),
	EVENT("RETIRED_BRANCH_RESYNCS", 0xc7, "Restarts of the pipeline that no branch caused"),
	EVENT("INTERRUPTS_MASKED_CYCLES", 0xcd, "Cycles with interrupts off"),
	EVENT("INTERRUPTS_MASKED_CYCLES_WITH_INTERRUPT_PENDING", 0xce,
	      "Cycles with interrupts off while one waits"),
	EVENT("INTERRUPTS_TAKEN", 0xcf, "Hardware interrupts"),
	{},
};
