/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_API_CONFIG_H
#define PERFCTR_API_CONFIG_H

#include <perfctr_abi.h>

struct handle;

/* PERFCTR_CONFIGURE, under handle.lock. It fills in the config's output, on failure too. */
int config_apply(struct handle *handle, struct perfctr_config *config);

#endif
