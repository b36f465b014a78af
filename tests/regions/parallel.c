// SPDX-License-Identifier: GPL-2.0
/*
 * Each OpenMP thread, or with USE_MPI each rank, runs a block of 100,000 instructions 100 times.
 * The rank that the argument names then kills itself.
 */
#include <signal.h>
#include <stdlib.h>

#include "block.h"

static __attribute__((noinline)) void work(void)
{
	for (int i = 0; i < 100; i++)
		REGION("block", 100000);
}

#ifdef USE_MPI
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	work();
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 1 && rank == atoi(argv[1]))
		raise(SIGKILL);
	return MPI_Finalize();
}
#else
int main(void)
{
#pragma omp parallel
	work();
	return 0;
}
#endif
