// SPDX-License-Identifier: LGPL-2.1-or-later
/* The arithmetic of metrics, in the syntax of perf's. docs/metrics.md has the grammar. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula.h"
#include "tool.h"

#define MAX_DEPTH 256
#define MAX_NODES 65536
#define MAX_OPERANDS 3

enum operation {
	NUMBER,
	INPUT,
	NEGATE,
	OR,
	XOR,
	AND,
	LESS,
	GREATER,
	AT_MOST,
	AT_LEAST,
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	REMAINDER,
	MINIMUM,
	MAXIMUM,
	RATIO_OR_ZERO,
	CHOOSE, /* the first operand if the second holds, else the third */
};

struct node {
	enum operation operation;
	unsigned int nr_operands;
	int operand[MAX_OPERANDS];
	unsigned int input;
	double number;
};

/* A higher rank binds more tightly. Intel's lists have a space inside ">=". */
static const struct infix {
	const char *sign;
	enum operation operation;
	int rank;
} infixes[] = {
	{ "|", OR, 1 },	       { "^", XOR, 2 },	      { "&", AND, 3 },	      { "<=", AT_MOST, 4 },
	{ "< =", AT_MOST, 4 }, { ">=", AT_LEAST, 4 }, { "> =", AT_LEAST, 4 }, { "<", LESS, 4 },
	{ ">", GREATER, 4 },   { "+", ADD, 5 },	      { "-", SUBTRACT, 5 },   { "*", MULTIPLY, 6 },
	{ "/", DIVIDE, 6 },    { "%", REMAINDER, 6 },
};

/*
 * The last two ask about an event. Both give 1, so a metric takes the branch that uses the event,
 * and is refused if we can't count it; 0 could hide an event that the machine has.
 */
static const struct function {
	const char *name;
	enum operation operation;
} functions[] = {
	{ "min", MINIMUM },	 { "max", MAXIMUM },	     { "d_ratio", RATIO_OR_ZERO },
	{ "has_event", NUMBER }, { "source_count", NUMBER },
};

static double operate(enum operation operation, const double *x)
{
	if (isnan(x[1]) || (operation != CHOOSE && isnan(x[0])))
		return NAN;
	switch (operation) {
	case NEGATE:
		return -x[0];
	case OR:
		return x[0] || x[1];
	case XOR:
		return !x[0] != !x[1];
	case AND:
		return x[0] && x[1];
	case LESS:
		return x[0] < x[1];
	case GREATER:
		return x[0] > x[1];
	case AT_MOST:
		return x[0] <= x[1];
	case AT_LEAST:
		return x[0] >= x[1];
	case ADD:
		return x[0] + x[1];
	case SUBTRACT:
		return x[0] - x[1];
	case MULTIPLY:
		return x[0] * x[1];
	case DIVIDE:
		return x[1] ? x[0] / x[1] : NAN;
	case REMAINDER:
		return fmod(trunc(x[0]), trunc(x[1]));
	case MINIMUM:
		return fmin(x[0], x[1]);
	case MAXIMUM:
		return fmax(x[0], x[1]);
	case RATIO_OR_ZERO:
		return x[1] ? x[0] / x[1] : 0;
	default:
		return x[1] ? x[0] : x[2];
	}
}

/* Keeps the first problem, which is the innermost. */
static int fail(struct formula *formula, char *problem)
{
	if (formula->problem)
		free(problem);
	else
		formula->problem = problem;
	return -1;
}

static int append(struct formula *formula, struct node node)
{
	unsigned int index = formula->nr_nodes;

	if (index == MAX_NODES)
		return fail(formula, format_text("it has more than %d terms", MAX_NODES));
	/* The array doubles whenever its length is a power of two. */
	if (!(index & (index - 1)))
		formula->nodes = must(reallocarray(formula->nodes, 2 * index ?: 1, sizeof(node)));
	formula->nodes[index] = node;
	return formula->nr_nodes++;
}

int formula_number(struct formula *formula, double value)
{
	return append(formula, (struct node){ .operation = NUMBER, .number = value });
}

int formula_input(struct formula *formula, unsigned int input)
{
	return append(formula, (struct node){ .operation = INPUT, .input = input });
}

/* What depends on constants alone is worked out here, so that a dead branch needs no event. */
static int combine(struct formula *formula, enum operation operation, unsigned int nr,
		   const int *operands)
{
	struct node node = { .operation = operation, .nr_operands = nr };
	double numbers[MAX_OPERANDS] = {};
	unsigned int known = 0;

	for (unsigned int i = 0; i < nr; i++) {
		if (operands[i] < 0)
			return -1;
		node.operand[i] = operands[i];
		numbers[i] = formula->nodes[operands[i]].number;
		known |= (formula->nodes[operands[i]].operation == NUMBER) << i;
	}
	if (known == (1U << nr) - 1)
		return formula_number(formula, operate(operation, numbers));
	if (operation == CHOOSE && known & 1U << 1 && !isnan(numbers[1]))
		return operands[numbers[1] ? 0 : 2];
	return append(formula, node);
}

struct reader {
	struct formula *formula;
	const char *at;
	formula_resolver *resolve;
	void *context;
};

static int expected(struct reader *reader, const char *what)
{
	if (!*reader->at)
		return fail(reader->formula, format_text("%s is missing at its end", what));
	return fail(reader->formula, format_text("%s is missing before '%.20s'", what, reader->at));
}

/* A backslash puts the next character, such as '-' or ',', into the name. */
static size_t name_length(const char *text)
{
	size_t length = *text == '#';

	for (;;) {
		unsigned char c = text[length];

		if (c == '\\' && text[length + 1])
			length += 2;
		else if (c && (isalnum(c) || strchr("_.:@?[]", c)))
			length++;
		else
			return length;
	}
}

static char *take_name(struct reader *reader)
{
	const char *end = reader->at + name_length(reader->at);
	char *name = must(malloc(end - reader->at + 1)), *out = name;

	while (reader->at < end) {
		reader->at += *reader->at == '\\';
		*out++ = *reader->at++;
	}
	*out = '\0';
	return name;
}

static bool sees(struct reader *reader, const char *token)
{
	reader->at += strspn(reader->at, SPACES);
	if (strncmp(reader->at, token, strlen(token)))
		return false;
	return !isalpha(*token) || name_length(reader->at) == strlen(token);
}

static bool takes(struct reader *reader, const char *token)
{
	bool seen = sees(reader, token);

	if (seen)
		reader->at += strlen(token);
	return seen;
}

static int read_choice(struct reader *reader);
static int read_operand(struct reader *reader);

static int read_nested(struct reader *reader, int (*read)(struct reader *reader))
{
	struct formula *formula = reader->formula;
	int node;

	if (formula->depth == MAX_DEPTH)
		return fail(formula, format_text("it is nested more than %d deep", MAX_DEPTH));
	formula->depth++;
	node = read(reader);
	formula->depth--;
	return node;
}

/* Reads an expression, and then the quoted token, such as "')'". */
static int read_up_to(struct reader *reader, const char *quoted)
{
	int node = read_nested(reader, read_choice);

	return node < 0 || takes(reader, (char[]){ quoted[1], '\0' }) ? node :
									expected(reader, quoted);
}

static int read_call(struct reader *reader, const struct function *function)
{
	int operands[2];

	if (!takes(reader, "("))
		return expected(reader, "'('");
	if (function->operation == NUMBER) {
		reader->at += strspn(reader->at, SPACES);
		if (!name_length(reader->at))
			return expected(reader, "an event");
		reader->at += name_length(reader->at);
		return takes(reader, ")") ? formula_number(reader->formula, 1) :
					    expected(reader, "')'");
	}
	operands[0] = read_up_to(reader, "','");
	operands[1] = operands[0] < 0 ? -1 : read_up_to(reader, "')'");
	return combine(reader->formula, function->operation, 2, operands);
}

static int read_operand(struct reader *reader)
{
	char *name, *end;
	int node;

	if (takes(reader, "("))
		return read_up_to(reader, "')'");
	if (takes(reader, "-"))
		return combine(reader->formula, NEGATE, 1,
			       (int[]){ read_nested(reader, read_operand) });
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (takes(reader, functions[i].name))
			return read_call(reader, &functions[i]);
	if (!name_length(reader->at) || sees(reader, "if") || sees(reader, "else"))
		return expected(reader, "a number or a name");

	/* A name may start with a digit, so the longer reading wins. */
	if (isdigit((unsigned char)*reader->at) || *reader->at == '.') {
		double number = strtod(reader->at, &end);

		if (end >= reader->at + name_length(reader->at)) {
			reader->at = end;
			return formula_number(reader->formula, number);
		}
	}
	name = take_name(reader);
	node = reader->resolve(reader->formula, name, reader->context);
	free(name);
	return node;
}

/* Reads operands for as long as the signs between them have at least this rank. */
static int read_chain(struct reader *reader, int rank)
{
	int node = read_operand(reader);

	while (node >= 0) {
		const struct infix *infix = infixes;

		while (infix < infixes + ARRAY_SIZE(infixes) && !sees(reader, infix->sign))
			infix++;
		if (infix == infixes + ARRAY_SIZE(infixes) || infix->rank < rank)
			break;
		takes(reader, infix->sign);
		node = combine(reader->formula, infix->operation, 2,
			       (int[]){ node, read_chain(reader, infix->rank + 1) });
	}
	return node;
}

static int read_choice(struct reader *reader)
{
	int operands[3] = { read_chain(reader, 0) };

	if (operands[0] < 0 || !takes(reader, "if"))
		return operands[0];
	operands[1] = read_chain(reader, 0);
	if (operands[1] < 0)
		return -1;
	if (!takes(reader, "else"))
		return expected(reader, "'else'");
	operands[2] = read_nested(reader, read_choice);
	return combine(reader->formula, CHOOSE, 3, operands);
}

int formula_parse(struct formula *formula, const char *text, formula_resolver *resolve,
		  void *context)
{
	struct reader reader = { formula, text, resolve, context };
	int node = read_nested(&reader, read_choice);

	return node >= 0 && *reader.at ? expected(&reader, "an operator") : node;
}

/* Returns a flag for each node up to `root`, for the caller to free. */
static bool *find_used_nodes(const struct formula *formula, int root)
{
	bool *used = must(calloc(root + 1, sizeof(*used)));

	used[root] = true;
	for (int i = root; i >= 0; i--)
		for (unsigned int j = 0; used[i] && j < formula->nodes[i].nr_operands; j++)
			used[formula->nodes[i].operand[j]] = true;
	return used;
}

void formula_find_inputs(const struct formula *formula, int root, bool *used)
{
	bool *used_nodes = find_used_nodes(formula, root);

	for (int i = 0; i <= root; i++)
		if (used_nodes[i] && formula->nodes[i].operation == INPUT)
			used[formula->nodes[i].input] = true;
	free(used_nodes);
}

double formula_value(const struct formula *formula, int root, const double *inputs)
{
	double *values = must(calloc(root + 1, sizeof(*values))), result;

	for (int i = 0; i <= root; i++) {
		const struct node *node = &formula->nodes[i];
		double operands[MAX_OPERANDS] = {};

		for (unsigned int j = 0; j < node->nr_operands; j++)
			operands[j] = values[node->operand[j]];
		if (node->operation == NUMBER)
			values[i] = node->number;
		else if (node->operation == INPUT)
			values[i] = inputs[node->input];
		else
			values[i] = operate(node->operation, operands);
	}
	result = values[root];
	free(values);
	return result;
}

void formula_free(struct formula *formula)
{
	free(formula->nodes);
	free(formula->problem);
	*formula = (struct formula){};
}

static int accept_any_name(struct formula *formula, __attribute__((unused)) const char *name,
			   __attribute__((unused)) void *context)
{
	return formula_input(formula, 0);
}

char *formula_check(const char *text)
{
	struct formula formula = {};

	formula_parse(&formula, text, accept_any_name, NULL);
	free(formula.nodes);
	return formula.problem;
}
