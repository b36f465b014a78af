// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions in OpenMP's threads. The later rows are longer, and the report shows the imbalance.
 *
 *	cc -O2 -fopenmp openmp.c $(pkg-config --cflags --libs perfctr-regions)
 *	perfctr regions -- ./a.out
 */
#include <stdio.h>

#include <perfctr_regions.h>

#define ROWS 400

static long sum_row(int length)
{
	long sum = 0;

	perfctr_region_begin("row");
	for (volatile int i = 0; i < length; i++)
		sum += i;
	perfctr_region_end("row");
	return sum;
}

int main(void)
{
	long sums[ROWS];

#pragma omp parallel
	{
		perfctr_region_begin("triangle");
#pragma omp for schedule(static) nowait
		for (int row = 0; row < ROWS; row++)
			sums[row] = sum_row(row);
		perfctr_region_end("triangle");
	}
	printf("%ld\n", sums[ROWS - 1]);
	return 0;
}
