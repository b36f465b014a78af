// SPDX-License-Identifier: GPL-2.0
/* The totals, labels and command line of `perfctr export`, which need no module. */
#include "../../tools/export/account.c"
#include "../../tools/export/exposition.c"

#include <locale.h>
#include <unistd.h>

#include "harness.h"

static const char *const labels[][2] = {
	{ "/system.slice/a b.service", "/system.slice/a b.service" },
	{ "/a\\x2db\"}", "/a\\\\x2db\\\"}" },
	{ "/caf\xc3\xa9\xf0\x9f\x90\xa7", "/caf\xc3\xa9\xf0\x9f\x90\xa7" },
	{ "/caf\xe9", "/caf%E9" },
	{ "/caf%E9", "/caf%25E9" },
	{ "/\n\r\177", "/%0A%0D%7F" },
	{ "/\xc3", "/%C3" },			  /* cut short */
	{ "/\xc0\xaf", "/%C0%AF" },		  /* too long a form */
	{ "/\xed\xa0\x80", "/%ED%A0%80" },	  /* a surrogate */
	{ "/\xf4\x90\x80\x80", "/%F4%90%80%80" }, /* beyond Unicode */
};

TEST(a_label_is_utf8_and_differs_if_the_name_does, "")
{
	ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		ck_assert_str_eq(label_value(labels[i][0]), labels[i][1]);
}

TEST(a_total_goes_on_past_2_to_the_64_and_never_falls, "")
{
	static const uint64_t counts[] = { 1ULL << 62, 2ULL << 62, 3ULL << 62, 4, 1024, 1000 };
	struct account *account = account_new("/", 0, 1);

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		account_update(account, &(struct perfctr_value){ .count = counts[i] }, false);
	ck_assert_str_eq(format("%.0Lf", account->event->count.sum), "18446744073709552640");
}

static uint64_t marked_after(struct account *account, uint64_t enabled, uint64_t running,
			     bool shared)
{
	struct perfctr_value value = { .time_enabled = enabled,
				       .time_running = running,
				       .marks = PERFCTR_MARK_PARTIAL };

	account_update(account, &value, shared);
	return account->event->marked_intervals;
}

TEST(a_mark_counts_for_each_interval_that_the_times_do_not_clear, "")
{
	struct account *account = account_new("/", 0, 1);

	ck_assert_uint_eq(marked_after(account, 10, 10, true), 1);
	ck_assert_uint_eq(marked_after(account, 20, 15, true), 2);
	ck_assert_uint_eq(marked_after(account, 30, 25, true), 2);
	ck_assert_uint_eq(marked_after(account, 40, 35, false), 3);
}

static const struct {
	const char *arguments, *message;
} mistakes[] = {
	{ "", "takes one file" },
	{ "a b", "takes one file" },
	{ "-I 0 a", "-I takes a whole number from 10" },
	{ "--depth 17 a", "from 0 to 16" },
	{ "--max-cgroups 4096 a", "from 1 to 4095" },
	{ "--mode lease a", "direct or shared" },
	{ "-e cyles a", "'cycles'" },
	{ "-e cycles -e Cycles a", "two events have the name" },
	{ "-e cpu-clock a", "cpu_seconds_total" },
	{ "-e cycles/period=1000/ a", "asks for samples" },
	{ "missing/a", "cannot write to missing/a: No such file" },
	{ ".", "name a plain file" },
	{ "link", "name a plain file" },
	{ "other.prom", "didn't write" },
};

TEST_LOOP(a_mistake_is_named_and_harms_no_file, "", ARRAY_SIZE(mistakes))
{
	char *script = format("cd \"$1\"; \"$0\" export %s; echo $? *", mistakes[_i].arguments);
	struct command run;

	write_file(temp_path("other.prom"), "theirs 1\n");
	ck_assert_int_eq(symlink("other.prom", temp_path("link")), 0);
	run = RUN_OK("sh", "-c", script, tool_path(), temp_path(""));
	assert_contains(run.err, mistakes[_i].message);
	ck_assert_str_eq(run.out, "125 link other.prom\n");
	ck_assert_str_eq(read_file(temp_path("link")), "theirs 1\n");
}
