// SPDX-License-Identifier: LGPL-2.1-or-later
/* A region that lasts as long as a C++ scope: perfctr_region region("solve"); */
#ifndef PERFCTR_REGIONS_HPP
#define PERFCTR_REGIONS_HPP

#include <string>

#include <perfctr_regions.h>

#define PERFCTR_REGIONS_INLINE __attribute__((__always_inline__))

/* A guard with no name would end at once. */
#if __cplusplus >= 201703L && __has_cpp_attribute(nodiscard) >= 201907L
#define PERFCTR_REGIONS_NAMED [[nodiscard]]
#else
#define PERFCTR_REGIONS_NAMED
#endif

/* The name may change or go away before the scope ends. */
class perfctr_region {
public:
	PERFCTR_REGIONS_NAMED PERFCTR_REGIONS_INLINE explicit perfctr_region(const char *name)
	{
		perfctr_region_begin(kept = perfctr_regions_keep(name));
	}

	PERFCTR_REGIONS_NAMED PERFCTR_REGIONS_INLINE explicit perfctr_region(const std::string &name)
	{
		perfctr_region_begin(kept = perfctr_regions_keep(name.c_str()));
	}

	PERFCTR_REGIONS_INLINE ~perfctr_region()
	{
		perfctr_region_end(kept);
	}

	perfctr_region(const perfctr_region &) = delete;
	perfctr_region &operator=(const perfctr_region &) = delete;

private:
	const char *kept;
};

#endif
