/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of metrics, in the syntax of perf's. docs/metrics.md has the grammar. */
#ifndef METRICS_FORMULA_H
#define METRICS_FORMULA_H

#include <stdbool.h>

/* Start with zeros. A node is an index into `nodes`, and uses only nodes before it. */
struct formula {
	struct node *nodes;
	unsigned int nr_nodes;
	unsigned int depth; /* of the parser's recursion, through other metrics too */
	char *problem;	    /* why the last parse failed */
};

/*
 * Gives the node for a name: an event, a #constant or another metric. It makes the node with one of
 * the three functions below, or returns -1 after one of them has failed.
 */
typedef int formula_resolver(struct formula *formula, const char *name, void *context);

/* Each returns a node, or -1 with formula->problem set. Inputs are numbered by the caller. */
int formula_parse(struct formula *formula, const char *text, formula_resolver *resolve,
		  void *context);
int formula_number(struct formula *formula, double value);
int formula_input(struct formula *formula, unsigned int input);

/* Sets used[input] for each input of `root`, leaving out branches that constants rule out. */
void formula_find_inputs(const struct formula *formula, int root, bool *used);

/* NaN after a division by zero. */
double formula_value(const struct formula *formula, int root, const double *inputs);

void formula_free(struct formula *formula);

/* NULL if the text is a formula. Else what is wrong with it, for the caller to free. */
char *formula_check(const char *text);

#endif
