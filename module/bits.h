/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_BITS_H
#define PERFCTR_BITS_H

#include <linux/bitops.h>

/* Visits the bits of a 64-bit mask from the lowest up. The mask is read once. */
#define for_each_bit(bit, mask) \
	for (u64 _rest = (mask); _rest && ((bit) = __ffs64(_rest), true); _rest &= _rest - 1)

#endif
