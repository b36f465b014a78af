// SPDX-License-Identifier: GPL-2.0
/* Events with terms between slashes. */
#include "parsing.h"

static void assert_raw(const char *text, const char *cpu_type, uint64_t select, uint64_t extra)
{
	struct perfctr_event event = parse_one(text, cpu_type);

	ck_assert_msg(event.type == PERFCTR_TYPE_RAW && !event.cores &&
			      event.code[0].config == select && event.code[0].extra == extra,
		      "%s gave %u:%llx/%llx", text, event.type, event.code[0].config,
		      event.code[0].extra);
}

TEST(fields_land_in_their_bits, "")
{
	assert_raw("cpu/event=0xc0,umask=0,cmask=1,inv,edge/", NULL, 0x018400c0, 0);
	assert_raw("CPU/Event=010,UMASK=0X4f,inv=0,edge=1,any=0/", NULL, 0x044f0a, 0);
	assert_raw("cpu/event=1,pc,any,eq/", NULL, 0x1000280001, 0);
	assert_raw("cpu/event=1,umask=0x1234/", NULL, 0x120000003401, 0);
	assert_raw("cpu/umask=2,config=0x4ffc0/", NULL, 0x402c0, 0);
	assert_raw("cpu/r01c0,,cmask=0xff,/", NULL, 0xff0001c0, 0);
}

TEST(second_registers_take_their_values, "")
{
	assert_raw("cpu/event=0xb7,umask=1,offcore_rsp=0x3fc0010001/", NULL, 0x1b7, 0x3fc0010001);
	assert_raw("cpu/event=0xcd,umask=1,ldlat=64/pp", NULL, 0x1cd, 64);
	assert_raw("cpu/event=0xc6,umask=1,frontend=0x400106/", NULL, 0x1c6, 0x400106);
	assert_raw("r01b7/config1=0xffffffffffffffff/", NULL, 0x1b7, ~0ULL);
}

TEST(wide_event_numbers_are_amds_alone, "")
{
	assert_raw("cpu/event=0x28f,umask=3/", "zen2", 0x20000038f, 0);
	assert_raw("cpu/r20000038f,event=0xc0/", "zen2", 0x3c0, 0);
	assert_rejected("cpu/event=0x1c0/", "skylake", ERANGE, "from 0 to 255 on CPU type skylake");
}

TEST(a_named_event_takes_a_period_a_frequency_and_modifiers, "")
{
	struct perfctr_event event = parse_one("cycles/period=100000/u", NULL);

	ck_assert_uint_eq(event.type, PERFCTR_TYPE_GENERIC);
	ck_assert_uint_eq(event.period, 100000);
	ck_assert_uint_eq(event.flags, USER);
	assert_alike("cpu/period=100000,cycles/:u", "cycles:u/period=100000/", NULL);
	assert_alike("cpu/cycles:u,period=100000/", "cycles:u/period=100000/", NULL);

	event = parse_one("cpu-clock/freq=997/", NULL);
	ck_assert_uint_eq(event.period, 997);
	ck_assert_uint_eq(event.flags, USER | KERNEL | PERFCTR_EVENT_FREQUENCY);
}

TEST(a_field_changes_a_named_events_encoding, "")
{
	assert_raw("cpu/instructions,cmask=2,inv/", "skylake", 0x028000c0, 0);
	assert_raw("cycles/edge/", "zen2", 0x040076, 0);
	assert_raw("inst_retired.any/cmask=1/", "skylake", 0x010000c0, 0);
	assert_rejected("cycles/inv/", "generic", EOPNOTSUPP, "no encoding");
	assert_rejected("cs/inv/", NULL, EINVAL, "no terms but period");
	assert_rejected("mem-stores/ldlat=30/", NULL, EINVAL, "no terms but period");
	assert_rejected("mem-loads/config1=30/", NULL, EINVAL, "no terms but ldlat");
}

TEST(a_name_term_keeps_its_text, "")
{
	struct perfctr_events *events =
		parse_with("cpu/event=1,name=My Event/u,cs/name='a,b/{c}: \"d\"'/,"
			   "r1/name=it's/,r2/name=it's too/,{mem-loads/name=slow/}:k",
			   NULL, 0);

	ck_assert_uint_eq(events->nr, 5);
	ck_assert_str_eq(events->name[0], "My Event");
	ck_assert_str_eq(events->name[1], "a,b/{c}: \"d\"");
	ck_assert_str_eq(events->name[2], "it's");
	ck_assert_str_eq(events->name[3], "it's too");
	ck_assert_str_eq(events->name[4], "slow");
	ck_assert_str_eq(parse_with(events->spec[1], NULL, 0)->name[0], events->name[1]);
}

TEST(wrong_terms_are_explained, "")
{
	assert_rejected("cpu/evnt=1/", NULL, EINVAL, "unknown term 'evnt': did you mean 'event'?");
	assert_rejected("cpu/event=1,invv/", NULL, EINVAL, "did you mean 'inv'?");
	assert_rejected("cycles/colour=red/", NULL, EINVAL, "unknown term 'colour'");
	assert_rejected("cpu/event=c0/", NULL, EINVAL, "after 0x");
	assert_rejected("cpu/event/", NULL, EINVAL, "needs a 64-bit number");
	assert_rejected("cpu/event=-1/", NULL, EINVAL, "needs a 64-bit number");
	assert_rejected("cpu/config=18446744073709551616/", NULL, EINVAL, "64-bit");
	assert_rejected("cpu/event=1,cmask=256/", NULL, ERANGE, "from 0 to 255");
	assert_rejected("mem-loads/ldlat=2/", NULL, ERANGE, "from 3 to 65535");
	assert_rejected("cycles/period=0/", NULL, ERANGE, "from 1 to");
	assert_rejected("cycles/period=1,freq=1/", NULL, EINVAL, "the earlier period");
	assert_rejected("r1/ldlat=3,frontend=1/", NULL, EINVAL, "the earlier ldlat");
	assert_rejected("cpu/umask=1/", NULL, EINVAL, "needs event=");
	assert_rejected("/event=1/", NULL, EINVAL, "lacks an event's name");
	assert_rejected("cpu/event=1,cycles", NULL, EINVAL, "closing '/'");
	assert_rejected("cs/name=/", NULL, EINVAL, "is empty");
	assert_rejected("cs/name='a/", NULL, EINVAL, "closing quote");
}

TEST(a_hybrids_pmus_choose_the_core_type, "")
{
	struct perfctr_event event = parse_one("cpu_atom/event=0x71,umask=2/u", "alderlake");

	ck_assert_uint_eq(event.cores, 1U << PERFCTR_CORE_EFFICIENT);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_EFFICIENT].config, 0x271);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_MAIN].config, 0);

	event = parse_one("cpu_core/instructions/", "alderlake");
	ck_assert_uint_eq(event.cores, 1U << PERFCTR_CORE_MAIN);
	ck_assert_uint_eq(event.type, PERFCTR_TYPE_GENERIC);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_MAIN].config, PERFCTR_INSTRUCTIONS);

	event = parse_one("cpu_atom/mem-loads,ldlat=9/", "alderlake");
	ck_assert_uint_eq(event.code[PERFCTR_CORE_EFFICIENT].extra, 9);
	ck_assert_uint_eq(parse_one("cpu/event=0xc0/", "alderlake").cores, 0);

	event = parse_one("branches/inv/", "alderlake");
	ck_assert_uint_eq(event.cores, 3);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_EFFICIENT].config, 0x8000c4);
}

TEST(a_core_type_that_the_cpu_lacks_is_refused, "")
{
	assert_rejected("cpu_core/cycles/", "skylake", EOPNOTSUPP, "skylake has no cpu_core");
	assert_rejected("cpu_atom/cycles/", "zen2", EOPNOTSUPP, "zen2 has no cpu_atom");
	assert_rejected("cpu_lowpower/cycles/", "alderlake", EOPNOTSUPP, "has no cpu_lowpower");
	assert_rejected("cpu_atom/cs/", "alderlake", EINVAL, "software event");
}

TEST(modifiers_may_follow_a_name_between_the_slashes_as_perf_prints_them, "")
{
	assert_alike("cpu/instructions:u/", "instructions:u", NULL);
	assert_alike("cpu_atom/cycles:k/p", "cpu_atom/cycles/kp", "alderlake");
	assert_alike("cpu/L1D.REPLACEMENT:u/", "r0151:u", "skylake");
	ck_assert_str_eq(parse_with("cpu/cycles:k/", NULL, PERFCTR_PARSE_USER_ONLY)->name[0],
			 "cpu/cycles:k/");
}
