// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* A PEBS record's data source and latency. The results are perf_event's union perf_mem_data_src. */
#include "models.h"

/* Spelled out because older kernels' headers lack the newer values. */
#define OP_NA (1ULL << 0)
#define OP_LOAD (1ULL << 1)
#define OP_STORE (1ULL << 2)
#define LVL_NA (1ULL << 5)
#define LVL_HIT (1ULL << 6)
#define LVL_MISS (1ULL << 7)
#define LVL_L1 (1ULL << 8)
#define LVL_LFB (1ULL << 9)
#define LVL_L2 (1ULL << 10)
#define LVL_L3 (1ULL << 11)
#define LVL_LOCAL_RAM (1ULL << 12)
#define LVL_REMOTE_RAM (1ULL << 13)
#define LVL_REMOTE_CACHE (1ULL << 15)
#define LVL_IO (1ULL << 17)
#define LVL_UNCACHED (1ULL << 18)
#define SNOOP_NA (1ULL << 19)
#define SNOOP_NONE (1ULL << 20)
#define SNOOP_HIT (1ULL << 21)
#define SNOOP_MISS (1ULL << 22)
#define SNOOP_HITM (1ULL << 23)
#define LOCK_NA (1ULL << 24)
#define LOCK_LOCKED (1ULL << 25)
#define TLB_NA (1ULL << 26)
#define TLB_HIT (1ULL << 27)
#define TLB_MISS (1ULL << 28)
#define TLB_L1 (1ULL << 29)
#define TLB_L2 (1ULL << 30)
#define NUM_L1 (1ULL << 33)
#define NUM_L2 (2ULL << 33)
#define NUM_L3 (3ULL << 33)
#define NUM_L4 (4ULL << 33)
#define NUM_L2_MISS_BUFFER (5ULL << 33)
#define NUM_MEMORY_SIDE_CACHE (6ULL << 33)
#define NUM_ANY_CACHE (11ULL << 33)
#define NUM_LFB (12ULL << 33)
#define NUM_RAM (13ULL << 33)
#define NUM_PMEM (14ULL << 33)
#define NUM_NA (15ULL << 33)
#define REMOTE (1ULL << 37)
#define SNOOP_FORWARD (1ULL << 38)
#define BLOCK_NA (1ULL << 40)
#define BLOCK_DATA (1ULL << 41)
#define BLOCK_ADDRESS (1ULL << 42)

#define NOTHING_KNOWN (LVL_NA | SNOOP_NA | LOCK_NA | TLB_NA | NUM_NA)

#define BEYOND_L3 (LVL_MISS | NUM_L3 | SNOOP_NA)
#define IN_L1 (LVL_HIT | LVL_L1 | NUM_L1 | SNOOP_NONE)
#define IN_LFB (LVL_HIT | LVL_LFB | NUM_LFB | SNOOP_NONE)
#define IN_L2 (LVL_HIT | LVL_L2 | NUM_L2 | SNOOP_NONE)
#define IN_L3 (LVL_HIT | LVL_L3 | NUM_L3)
#define IN_REMOTE_L3 (LVL_HIT | LVL_REMOTE_CACHE | REMOTE | NUM_L3)
#define IN_RAM (LVL_HIT | LVL_LOCAL_RAM | NUM_RAM)
#define IN_REMOTE_RAM (LVL_HIT | LVL_REMOTE_RAM | REMOTE | NUM_RAM)
#define IN_REMOTE(num) (LVL_HIT | REMOTE | (num))

/* The codes that mean the same from Nehalem until Lion Cove. */
/* clang-format off */
#define COMMON_SOURCES								\
	[0x0] = BEYOND_L3,							\
	[0x1] = IN_L1,								\
	[0x2] = IN_LFB,								\
	[0x3] = IN_L2,								\
	[0x4] = IN_L3 | SNOOP_NONE,						\
	[0xe] = LVL_HIT | LVL_IO | NUM_NA | SNOOP_NONE,				\
	[0xf] = LVL_HIT | LVL_UNCACHED | NUM_NA | SNOOP_NONE

/* The codes for memory, on cores that report whether it is local and whether the line was shared. */
#define MEMORY_BY_SHARING							\
	[0x9] = IN_REMOTE_L3 | SNOOP_HITM,					\
	[0xa] = IN_RAM | SNOOP_HIT,						\
	[0xb] = IN_REMOTE_RAM | SNOOP_HIT,					\
	[0xc] = IN_RAM | SNOOP_NONE | SNOOP_MISS,				\
	[0xd] = IN_REMOTE_RAM | SNOOP_NONE | SNOOP_MISS

#define L3_BY_SNOOP								\
	[0x5] = IN_L3 | SNOOP_MISS,						\
	[0x6] = IN_L3 | SNOOP_HIT,						\
	[0x7] = IN_L3 | SNOOP_HITM

/* Codes 8 and 9 are the eDRAM of a client and the persistent memory of a server. */
#define SKYLAKE_SOURCES(far)							\
	[0x8] = LVL_HIT | (far) | SNOOP_HIT,					\
	[0x9] = IN_REMOTE(far) | SNOOP_HIT,					\
	[0xa] = IN_RAM | SNOOP_HIT,						\
	[0xb] = IN_REMOTE(NUM_RAM) | SNOOP_NONE,				\
	[0xc] = IN_REMOTE(NUM_ANY_CACHE) | SNOOP_FORWARD,			\
	[0xd] = IN_REMOTE(NUM_ANY_CACHE) | SNOOP_HITM
/* clang-format on */

static const __u64 nehalem[] = {
	COMMON_SOURCES,
	MEMORY_BY_SHARING,
	[0x5] = IN_L3 | SNOOP_HIT,
	[0x6] = IN_L3 | SNOOP_HITM,
	[0x7] = IN_L3 | SNOOP_HITM,
	[0x8] = IN_REMOTE_L3 | SNOOP_HIT,
};

static const __u64 sandybridge[] = {
	COMMON_SOURCES,
	MEMORY_BY_SHARING,
	L3_BY_SNOOP,
	[0x8] = IN_REMOTE_L3 | SNOOP_HIT,
};

static const __u64 client[] = { COMMON_SOURCES, L3_BY_SNOOP, SKYLAKE_SOURCES(NUM_L4) };
static const __u64 server[] = { COMMON_SOURCES, L3_BY_SNOOP, SKYLAKE_SOURCES(NUM_PMEM) };

static const __u64 gracemont[] = {
	COMMON_SOURCES,
	MEMORY_BY_SHARING,
	[0x5] = IN_L3 | SNOOP_HIT,
	[0x6] = IN_L3 | SNOOP_HITM,
	[0x7] = IN_L3 | SNOOP_HITM,
	[0x8] = IN_L3 | SNOOP_FORWARD,
};

static const __u64 crestmont[] = {
	COMMON_SOURCES,
	[0x5] = IN_L3 | SNOOP_MISS,
	[0x6] = IN_L3 | SNOOP_HIT,
	[0x7] = IN_L3 | SNOOP_FORWARD,
	[0x8] = IN_L3 | SNOOP_HITM,
	[0x9] = IN_REMOTE_L3 | SNOOP_HITM,
	[0xa] = IN_RAM | SNOOP_NONE,
	[0xb] = IN_REMOTE(NUM_RAM) | SNOOP_NONE,
	[0xc] = IN_REMOTE(NUM_RAM) | SNOOP_FORWARD,
	[0xd] = IN_REMOTE(NUM_RAM) | SNOOP_HITM,
};

static const __u64 lioncove[] = {
	[0x00] = BEYOND_L3,
	[0x01] = IN_L1,
	[0x02] = IN_L1,
	[0x03] = IN_LFB,
	[0x05] = IN_L2,
	[0x06] = LVL_HIT | NUM_L2_MISS_BUFFER | SNOOP_NONE,
	[0x08] = IN_L3 | SNOOP_NONE,
	[0x0c] = IN_L3 | SNOOP_FORWARD,
	[0x0d] = IN_L3 | SNOOP_HITM,
	[0x0f] = LVL_MISS | LVL_L3 | NUM_L3 | SNOOP_HITM,
	[0x10] = LVL_HIT | NUM_MEMORY_SIDE_CACHE | SNOOP_NONE,
	[0x11] = IN_RAM | SNOOP_NONE,
};

#define SOURCES(table, mask) .sources = (table), .nr_sources = LENGTH(table), .code_mask = (mask)
#define TLB_AND_LOCK(tlb, lock) .tlb_miss = 1 << (tlb), .locked = 1 << (lock)
#define BLOCKS(data, address) .data_blocked = 1 << (data), .address_blocked = 1 << (address)
#define STORE_LATENCY .store = STORE_SOURCE, .split_latency = true

const struct source_format events_sources_nehalem = { SOURCES(nehalem, 0xf) };
const struct source_format events_sources_westmere = { SOURCES(nehalem, 0xf), TLB_AND_LOCK(4, 5) };

const struct source_format events_sources_sandybridge = {
	SOURCES(sandybridge, 0xf),
	TLB_AND_LOCK(4, 5),
	.store = STORE_STATUS,
};

const struct source_format events_sources_haswell = {
	SOURCES(sandybridge, 0xf),
	TLB_AND_LOCK(4, 5),
	.store = STORE_L1_HIT,
};

const struct source_format events_sources_skylake = {
	SOURCES(client, 0xf),
	TLB_AND_LOCK(4, 5),
	.store = STORE_L1_HIT,
};

const struct source_format events_sources_skylake_server = {
	SOURCES(server, 0xf),
	TLB_AND_LOCK(4, 5),
	.store = STORE_L1_HIT,
};

const struct source_format events_sources_goldencove = {
	SOURCES(client, 0xf),
	TLB_AND_LOCK(4, 5),
	BLOCKS(6, 7),
	STORE_LATENCY,
};

const struct source_format events_sources_sapphirerapids = {
	SOURCES(server, 0xf),
	TLB_AND_LOCK(4, 5),
	BLOCKS(6, 7),
	STORE_LATENCY,
};

const struct source_format events_sources_lioncove = {
	SOURCES(lioncove, 0xff), TLB_AND_LOCK(10, 11), BLOCKS(12, 13),
	STORE_LATENCY,		 .stores_block = true,
};

const struct source_format events_sources_gracemont = {
	SOURCES(gracemont, 0xf), TLB_AND_LOCK(5, 4),   .data_blocked = 1 << 6,
	STORE_LATENCY,		 .stores_block = true,
};

const struct source_format events_sources_crestmont = {
	SOURCES(crestmont, 0x1f), TLB_AND_LOCK(6, 5), .data_blocked = 1 << 7, STORE_LATENCY,
	.stores_block = true,
};

static __u64 decode_source(const struct source_format *format, __u64 raw, bool may_block)
{
	unsigned int code = raw & format->code_mask;
	__u64 source = code < format->nr_sources ? format->sources[code] : 0;
	__u64 blocked = 0;

	if (!source)
		source = LVL_NA | NUM_NA | SNOOP_NA;
	if (!format->tlb_miss)
		return source | TLB_NA | LOCK_NA;

	source |= raw & format->tlb_miss ? TLB_MISS | TLB_L2 : TLB_HIT | TLB_L1 | TLB_L2;
	if (raw & format->locked)
		source |= LOCK_LOCKED;
	if (may_block && (raw & format->data_blocked))
		blocked |= BLOCK_DATA;
	if (may_block && (raw & format->address_blocked))
		blocked |= BLOCK_ADDRESS;
	return source | (blocked ? blocked : BLOCK_NA);
}

static __u64 decode_store(const struct source_format *format, __u64 raw)
{
	__u64 l1 = LVL_L1 | (raw & 1 ? LVL_HIT : LVL_MISS);

	if (format->store == STORE_SOURCE)
		return decode_source(format, raw, format->stores_block);
	if (format->store == STORE_L1_HIT)
		return l1 | (NOTHING_KNOWN & ~LVL_NA);
	return l1 | SNOOP_NA | TLB_L2 | (raw & format->tlb_miss ? TLB_MISS : TLB_HIT) |
	       (raw & format->locked ? LOCK_LOCKED : 0);
}

__u64 events_data_source(const struct event_table *table, unsigned int hw_flags, __u64 raw)
{
	const struct source_format *format = INHERITED(table, source);

	if (format && (hw_flags & HW_LOAD_LATENCY))
		return OP_LOAD | decode_source(format, raw, true);
	if (format && (hw_flags & HW_STORE))
		return OP_STORE | decode_store(format, raw);
	return OP_NA | NOTHING_KNOWN;
}

__u64 events_latency(const struct event_table *table, __u64 raw)
{
	const struct source_format *format = INHERITED(table, source);

	return format && format->split_latency ? raw >> 32 & 0xffff : raw & 0xffffffff;
}
