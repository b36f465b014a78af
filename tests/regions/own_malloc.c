// SPDX-License-Identifier: GPL-2.0
/* A program whose malloc() has a region, and is called by the library before main(). */
#include <stdlib.h>

#include "block.h"

extern void *glibc_malloc(size_t size) __asm__("__libc_malloc");

void *malloc(size_t size)
{
	REGION("malloc", 10);
	return glibc_malloc(size);
}

int main(void)
{
	REGION("main", 100);
	return 0;
}
