// SPDX-License-Identifier: GPL-2.0
/* The kernel ABI and the library's interface against the list of what may never change. */
#include <perfctr.h>
#include <string.h>

#include "harness.h"

#define SIZE(name, size) ck_assert_uint_eq(sizeof(struct perfctr_##name), size)
#define VALUE(name, value) ck_assert_uint_eq(name, value)
#define FIELD(name, field, offset, size)                                                \
	ck_assert_msg(offsetof(struct perfctr_##name, field) == (offset) &&             \
			      sizeof(((struct perfctr_##name *)NULL)->field) == (size), \
		      "%s has moved", #field)
#define SYMBOL(name, type)                              \
	listed += is_exported(exported, #name, release, \
			      __builtin_types_compatible_p(typeof(name), type))
#define RELEASE(number) (release = (number))

static bool is_exported(const char *exported, const char *name, const char *release, bool same_type)
{
	ck_assert_msg(same_type, "%s has another type", name);
	assert_contains(exported, format(" %s@@PERFCTR_%s\n", name, release));
	return true;
}

TEST(layouts_numbers_and_symbols_are_as_released, "")
{
	char *exported = RUN_OK("nm", "-D", "--defined-only", build_path("lib/libperfctr.so")).out;
	const char *release = "1.0";
	int listed = 0;

#include "frozen_list.h"

	for (char *at = exported; (at = strstr(at, "@@")); at++)
		listed--;
	ck_assert_msg(!listed, "an exported symbol is missing from frozen_list.h");
}

TEST(the_soname_is_the_first, "")
{
	assert_contains(RUN_OK("readelf", "-d", build_path("lib/libperfctr.so")).out,
			"[libperfctr.so.1]");
}

TEST(the_static_library_defines_no_name_but_its_own, "")
{
	char *names = RUN_OK("nm", "--extern-only", "--defined-only", "--just-symbols",
			     build_path("lib/libperfctr.a"))
			      .out;

	assert_contains(names, "perfctr_open\n");
	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"))
		ck_assert_msg(strstr(name, "perfctr_") == name, "it defines %s", name);
}
