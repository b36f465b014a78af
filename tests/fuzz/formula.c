// SPDX-License-Identifier: GPL-2.0
/* libFuzzer target: the formulas of metrics. */
#include "../../tools/metrics/formula.c"
#include "../../tools/tool.c"

#define NR_INPUTS 8

static const double inputs[NR_INPUTS] = { 0, 1, 2, -3, 0.5, 1e300, 7, 1e-300 };

static unsigned int input_of(const char *name)
{
	return (unsigned char)*name % NR_INPUTS;
}

static int as_input(struct formula *formula, const char *name, void *context)
{
	(void)context;
	return formula_input(formula, input_of(name));
}

static int as_constant(struct formula *formula, const char *name, void *context)
{
	(void)context;
	return formula_number(formula, inputs[input_of(name)]);
}

/* The value must not depend on an unused input, nor on whether the parser works it out early. */
static void check_value(const struct formula *formula, int root, const char *text)
{
	struct formula folded = {};
	int folded_root = formula_parse(&folded, text, as_constant, NULL);
	double needed[NR_INPUTS], value, expected;
	bool used[NR_INPUTS] = {};

	formula_find_inputs(formula, root, used);
	for (int i = 0; i < NR_INPUTS; i++)
		needed[i] = used[i] ? inputs[i] : 12345;
	value = formula_value(formula, root, needed);
	expected = folded_root < 0 ? value : formula_value(&folded, folded_root, NULL);
	if (value != expected && !(isnan(value) && isnan(expected)))
		abort();
	formula_free(&folded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct formula formula = {};
	int root = formula_parse(&formula, text, as_input, NULL);

	if ((root < 0) != !!formula.problem)
		abort();
	if (root >= 0)
		check_value(&formula, root, text);
	formula_free(&formula);
	free(text);
	return 0;
}
