/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a vendor's name: [PMU::]EVENT, then unit masks and libpfm4's attributes. */
#ifndef PERFCTR_NAMES_VENDOR_NAME_H
#define PERFCTR_NAMES_VENDOR_NAME_H

#include "perfctr.h"
#include "span.h"

#define PART_SEPARATORS ".:"

struct vendor_name {
	char plain[MAX_EVENT_TEXT + 1]; /* EVENT.MASK.MASK, with no PMU and no attribute */
	__u64 attribute_fields;		/* the fields of the select word that attributes set */
	bool attribute_sets_extra;	/* an attribute sets the second register */
};

struct span pfc_vendor_name_skip_pmu(struct span text);
void pfc_vendor_name_split(struct span text, struct vendor_name *name);

/*
 * Compares two names in any letter case, with a dot and a colon alike. After the event's name an
 * underscore is alike too: Intel writes OCR.DEMAND_RFO.L3_MISS for libpfm4's OCR.DEMAND_RFO_L3_MISS.
 */
bool pfc_vendor_names_equal(struct span a, struct span b);

#endif
