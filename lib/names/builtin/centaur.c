// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events of the WinChips and the C3. */
#include "lists.h"

const struct builtin_event pfc_names_winchip[] = {
	EVENT("INTERNAL_CLOCKS", 0x00, "Cycles of the core"),
	EVENT("VALID_CYCLES_REACHING_WRITEBACKS", 0x01,
	      "Cycles in which work reaches the last stage"),
	EVENT("X86_INSTRUCTIONS", 0x02, "Instructions"),
	EVENT("DATA_READ_CACHE_MISSES", 0x47, "Loads that miss the data cache"),
	EVENT("DATA_WRITE_CACHE_MISSES", 0x4a, "Stores that miss the data cache"),
	EVENT("INSTRUCTION_FETCH_CACHE_MISSES", 0x63, "Fetches that miss the code cache"),
	{},
};

const struct builtin_event pfc_names_winchip2[] = {
	EVENT("DATA_READ", 0x00, "Loads"),
	EVENT("DATA_WRITE", 0x01, "Stores"),
	EVENT("DATA_TLB_MISS", 0x02, "Misses of the data TLB"),
	EVENT("DATA_READ_CACHE_MISS", 0x03, "Loads that miss the data cache"),
	EVENT("DATA_WRITE_CACHE_MISS", 0x04, "Stores that miss the data cache"),
	EVENT("DATA_CACHE_WRITEBACKS", 0x06, "Dirty lines written back"),
	EVENT("DATA_CACHE_SNOOP_HITS", 0x08, "Snoops that find their line in the data cache"),
	EVENT("PUSH_PUSH_POP_POP_PAIRING", 0x09, "Two pushes or two pops that run as a pair"),
	EVENT("MISALIGNED_DATA_MEMORY_NOT_IO", 0x0b, "Loads and stores that are not aligned"),
	EVENT("CODE_READ", 0x0c, "Fetches of instructions"),
	EVENT("CODE_TLB_MISS", 0x0d, "Misses of the code TLB"),
	EVENT("INSTRUCTION_FETCH_CACHE_MISS", 0x0e, "Fetches that miss the code cache"),
	EVENT("BHT_HITS", 0x13, "Hits in the branch history table"),
	EVENT("BHT_CANDIDATE", 0x14, "Branches that the branch history table could predict"),
	EVENT("INSTRUCTIONS_EXECUTED", 0x16, "Instructions"),
	EVENT("INSTRUCTIONS_IN_PIPE_2", 0x17, "Instructions in the second pipe"),
	EVENT("BUS_UTILIZATION", 0x18, "Cycles in which the bus is busy"),
	EVENT("IO_READ_OR_WRITE_CYCLE", 0x1d, "Bus cycles for I/O ports"),
	EVENT("DATA_READ_OR_DATA_WRITE", 0x28, "Loads and stores"),
	EVENT("MMX_INSTRUCTIONS_U_PIPE", 0x2b, "MMX instructions in the U pipe"),
	EVENT_ON_1("MMX_INSTRUCTIONS_V_PIPE", 0x2b, "MMX instructions in the V pipe"),
	EVENT("RETURNS_PREDICTED_INCORRECTLY", 0x37, "Wrongly predicted returns"),
	EVENT_ON_1("RETURNS_PREDICTED_CORRECTLY", 0x37, "Rightly predicted returns"),
	EVENT("INTERNAL_CLOCKS", 0x3f, "Cycles of the core"),
	{},
};

const struct builtin_event pfc_names_c3[] = {
	EVENT("INTERNAL_CLOCKS", 0x079, "Cycles of the core"),
	EVENT("INSTRUCTIONS_EXECUTED", 0x0c0, "Instructions"),
	EVENT("INSTRUCTIONS_EXECUTED_AND_STRING_ITERATIONS", 0x1c0,
	      "Instructions, with each repeat of a string instruction"),
	{},
};
