/* SPDX-License-Identifier: GPL-2.0 */
#include "twin.inc"

	twin the_new_build
