/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where imported tables are kept. */
#ifndef PERFCTR_NAMES_DATA_FOLDER_H
#define PERFCTR_NAMES_DATA_FOLDER_H

#include <limits.h>
#include <stdbool.h>

/*
 * Writes the path of a folder to search. They are numbered from 0 in the order of the search, and
 * an import goes to the first. Returns false past the last.
 */
bool pfc_data_folder(unsigned int index, char path[PATH_MAX]);

#endif
