/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The form of the built-in lists of names. Each array ends with an element of zeros. */
#ifndef PERFCTR_NAMES_BUILTIN_LISTS_H
#define PERFCTR_NAMES_BUILTIN_LISTS_H

#include "catalog.h"

#define MASK_DEFAULT (1U << 0)	/* it applies if the name has no mask of its group */
#define MASK_ALONE (1U << 1)	/* it is a choice: no other mask of its group may stand beside it */
#define MASK_GROUP_2 (1U << 2)	/* an event's masks form one or two groups, and it needs each */
#define MASK_OPTIONAL (1U << 3) /* of group 2, which the event can do without */

/* A name's code is its event's and its masks', ORed together. */
struct builtin_mask {
	const char *name;
	__u64 select;
	const char *description;
	__u8 flags;
	__u8 extra;
};

struct builtin_event {
	const char *name;
	__u64 select;
	const char *description;
	const struct builtin_mask *masks; /* or NULL */
	__u8 extra;
};

/* clang-format off */
#define EVENT(text, code, words) { .name = (text), .select = (code), .description = (words) }
#define EVENT_WITH(text, code, list, words) \
	{ .name = (text), .select = (code), .description = (words), .masks = (list) }
/* The event that the code means on counter 1. */
#define EVENT_ON_1(text, code, words) \
	{ .name = (text), .select = (code), .description = (words), .extra = 1 }
#define MASK(text, bits, how, words) \
	{ .name = (text), .select = (bits) << 8, .description = (words), .flags = (how) }
/* clang-format on */

extern const struct builtin_event pfc_names_k7[];
extern const struct builtin_event pfc_names_winchip[], pfc_names_winchip2[], pfc_names_c3[];
extern const struct builtin_event pfc_names_p5[], pfc_names_mmx[], pfc_names_p5mmx[];
extern const struct builtin_event pfc_names_mii[];
extern const struct builtin_event pfc_names_p6[], pfc_names_p6_l2[], pfc_names_p6_mmx[];
extern const struct builtin_event pfc_names_pentium2[], pfc_names_p6_sse[], pfc_names_pentium3[];
extern const struct builtin_event pfc_names_pentiumm[];
extern const struct builtin_event pfc_names_netburst[], pfc_names_prescott[];

#endif
