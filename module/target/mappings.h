/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_MAPPINGS_H
#define PERFCTR_TARGET_MAPPINGS_H

#include "core/set.h"

struct vm_area_struct;

#define RECORD_MAPS (PERFCTR_RECORD_CODE_MAPS | PERFCTR_RECORD_DATA_MAPS)

/* The probe for a new mapping. */
void mappings_on_mmap(struct vm_area_struct *vma);

int mappings_prepare(struct set *set);

/* Waits until the mappings seen so far are in the rings. */
void mappings_flush(struct set *set);

/* Once the set is detached. */
void mappings_free(struct set *set);

#endif
