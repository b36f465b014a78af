// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions that end with their scopes.
 *
 *	c++ -O2 guard.cpp $(pkg-config --cflags --libs perfctr-regions)
 *	perfctr regions -- ./a.out
 */
#include <algorithm>
#include <cstdio>
#include <vector>

#include <perfctr_regions.hpp>

static int median(std::vector<int> numbers)
{
	perfctr_region region("median of " + std::to_string(numbers.size()));

	std::sort(numbers.begin(), numbers.end());
	return numbers[numbers.size() / 2];
}

int main()
{
	perfctr_region region("main");
	std::vector<int> numbers;

	for (int i = 0; i < 1000; i++)
		numbers.push_back(i * 7 % 1000);
	std::printf("%d\n", median(numbers));
}
