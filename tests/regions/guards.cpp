// SPDX-License-Identifier: GPL-2.0
/* The C++ guard, around blocks of known sizes. */
#include <perfctr_regions.hpp>

#include "block.h"

static __attribute__((noinline)) void nested()
{
	perfctr_region outer("outer");

	BLOCK(100);
	{
		perfctr_region inner("inner");

		BLOCK(1000);
	}
}

static __attribute__((noinline)) void renamed()
{
	std::string name = "renamed";
	perfctr_region region(name);

	name.assign(100, 'x');
	throw 1;
}

int main()
{
	nested();
	try {
		renamed();
	} catch (int) {
		return 0;
	}
	return 1;
}
