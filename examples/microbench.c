// SPDX-License-Identifier: LGPL-2.1-or-later
/* Measures blocks of a few instructions, less the cost of measuring. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include <perfctr.h>

#define REPEATS 1001

static void report(struct perfctr_meter *meter, const char *name)
{
	struct perfctr_snapshot minimum, median;
	int repeats = perfctr_meter_summary(meter, &minimum, &median);

	if (repeats < 0)
		errx(1, "%s: %s", name, strerror(-repeats));
	printf("%-13s %3llu instructions, %3llu cycles at least, %3llu in the median\n", name,
	       minimum.value[0], minimum.value[1], median.value[1]);
}

int main(void)
{
	struct perfctr_error error;
	struct perfctr *set = perfctr_open("instructions:u,cycles:u", NULL, &error);
	struct perfctr_meter *meter;

	if (!set)
		errx(1, "%s", error.message);
	meter = perfctr_meter_new(set);
	if (!meter)
		err(1, "perfctr_meter_new");

	for (int i = 0; i < REPEATS; i++) {
		perfctr_begin(meter);
		perfctr_end(meter, NULL);
	}
	report(meter, "nothing");

	/* Each waits for the one before, so on a real CPU the cycles show the latency. */
	for (int i = 0; i < REPEATS; i++) {
		perfctr_begin(meter);
		__asm__ volatile(".rept 10; imul %%eax, %%eax; .endr" : : : "eax", "cc");
		perfctr_end(meter, NULL);
	}
	report(meter, "10 multiplies");

	perfctr_meter_free(meter);
	perfctr_close(set);
	return 0;
}
