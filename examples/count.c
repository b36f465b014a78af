// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts the cycles and instructions of one call. Build: cc count.c -lperfctr */
#include <err.h>
#include <stdio.h>

#include <perfctr.h>

int main(void)
{
	struct perfctr_snapshot before, after, cost;
	struct perfctr_error error;
	struct perfctr *set = perfctr_open("cycles:u,instructions:u", NULL, &error);

	if (!set)
		errx(1, "%s", error.message);
	perfctr_start(set);
	perfctr_read(set, &before);
	puts("hello");
	perfctr_read(set, &after); /* inline: only the first read makes a system call */
	if (!perfctr_diff(&before, &after, &cost))
		printf("%llu cycles, %llu instructions\n", cost.value[0], cost.value[1]);
	perfctr_close(set);
	return 0;
}
