// SPDX-License-Identifier: GPL-2.0
/* The syntax and the arithmetic of metrics' formulas. */
#include <math.h>
#include <string.h>

#include "harness.h"
#include "metrics/formula.h"

static const char *const names[] = { "a", "b", "zero", "cpu@x.y,cmask=1@k", "4k_alias", "iffy" };
static const double inputs[] = { 6, 4, 0, 100, 7, 9 };

static int resolve(struct formula *formula, const char *name, void *context)
{
	ck_assert_ptr_null(context);
	if (!strcmp(name, "#on"))
		return formula_number(formula, 1);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return formula_input(formula, i);
	ck_abort_msg("the name '%s' was read", name);
}

static double value_of(const char *text)
{
	struct formula formula = {};
	int root = formula_parse(&formula, text, resolve, NULL);

	ck_assert_msg(root >= 0, "%.60s: %s", text, formula.problem);
	return formula_value(&formula, root, inputs);
}

TEST(operators_bind_and_compute_as_in_perf, "")
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "a + b * 2", 14 },
		{ "(a + b) * 2", 20 },
		{ "a - b - 1", 1 },
		{ "a / b / 2", 0.75 },
		{ "-a * -b", 24 },
		{ "a-b", 2 },
		{ "a % b", 2 },
		{ "1e3 + .5 + 25e-2", 1000.75 },
		{ "a > b + 3", 0 },
		{ "b < a", 1 },
		{ "a >= 6", 1 },
		{ "a > = 7", 0 },
		{ "a <= 6", 1 },
		{ "a | zero & zero", 1 },
		{ "a ^ b", 0 },
		{ "min(a, b) + 10 * max(a, b)", 64 },
		{ "d_ratio(a, b) + d_ratio(a, zero)", 1.5 },
		{ "1 + a if zero else 2 if b > a else 3 + b", 7 },
		{ "max(a if b else 0, 1)", 6 },
		{ "a if b else a / zero", 6 },
		{ "cpu@x.y\\,cmask\\=1@k / b", 25 },
		{ "4k_alias + iffy", 16 },
		{ "a if has_event(no\\-such) else 0", 6 },
		{ "\ta\r\n/ source_count(b) ", 6 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_msg(value_of(cases[i].text) == cases[i].value, "%s is %g", cases[i].text,
			      value_of(cases[i].text));
}

TEST(a_division_by_zero_leaves_no_value_whatever_follows, "")
{
	static const char *const texts[] = { "a / zero",	 "a % zero",
					     "max(a / zero, 0)", "min(1, a / zero)",
					     "a / zero > 1",	 "1 if a / zero else 2" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		ck_assert_msg(isnan(value_of(texts[i])), "%s has a value", texts[i]);
}

TEST(a_branch_that_constants_rule_out_needs_no_input, "")
{
	struct formula formula = {};
	int root = formula_parse(&formula, "a if #on < 1 else b / (zero if b else iffy)", resolve,
				 NULL);
	bool used[ARRAY_SIZE(names)] = {};

	formula_find_inputs(&formula, root, used);
	ck_assert_mem_eq(used, ((bool[]){ 0, 1, 1, 0, 0, 1 }), sizeof(used));
}

TEST(a_wrong_formula_is_told_what_it_lacks, "")
{
	static const char *const cases[][2] = {
		{ "", "a number or a name is missing at its end" },
		{ "a + * b", "a number or a name is missing before '* b'" },
		{ "(a + b", "')' is missing" },
		{ "a b", "an operator is missing before 'b'" },
		{ "a if b", "'else' is missing" },
		{ "min(a)", "',' is missing" },
		{ "sqrt(a)", "an operator is missing" },
		{ "has_event()", "an event is missing" },
		{ "a\\", "an operator is missing" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(formula_check(cases[i][0]) ?: "accepted", cases[i][1]);
}

static char *repeat(const char *part, int times, const char *end)
{
	char *text = format("%*s", (int)(times * strlen(part) + strlen(end)), ""), *at = text;

	while (times--)
		at = stpcpy(at, part);
	strcpy(at, end);
	return text;
}

TEST(a_huge_formula_is_computed_or_refused_but_never_overruns_the_stack, "")
{
	ck_assert_double_eq(value_of(repeat("a+", 20000, "0")), 120000);
	assert_contains(formula_check(repeat("a+", 100000, "0")), "more than 65536 terms");
	assert_contains(formula_check(repeat("(", 100000, "a")), "nested");
	assert_contains(formula_check(repeat("-", 100000, "a")), "nested");
	assert_contains(formula_check(repeat("1 if a else ", 100000, "a")), "nested");
}
