/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/* The tables that one file of this directory defines and another uses. */
#ifndef PERFCTR_MODELS_H
#define PERFCTR_MODELS_H

#include "table.h"

/* The kernel's ARRAY_SIZE isn't there in user space. */
#define LENGTH(array) (sizeof(array) / sizeof(*(array)))

extern const struct event_table events_p5, events_p5mmx, events_mii;
extern const struct event_table events_ppro, events_pentium2, events_pentium3, events_pentiumm;
extern const struct event_table events_netburst, events_northwood, events_prescott;
extern const struct event_table events_winchip, events_winchip2, events_c3;
extern const struct event_table events_zxc, events_zhaoxin, events_zxd, events_zxe;

extern const struct event_table events_intel, events_coreduo, events_core2;
extern const struct event_table events_nehalem, events_westmere, events_westmere_server;
extern const struct event_table events_sandybridge, events_sandybridge_server;
extern const struct event_table events_ivybridge, events_ivybridge_server;
extern const struct event_table events_haswell, events_broadwell;
extern const struct event_table events_skylake, events_skylake_server;
extern const struct event_table events_icelake, events_icelake_server;
extern const struct event_table events_goldencove, events_sapphirerapids, events_graniterapids;
extern const struct event_table events_redwoodcove, events_lioncove, events_lioncove_lunarlake;
extern const struct event_table events_cougarcove, events_panthercove, events_coyotecove;
extern const struct event_table events_bonnell, events_silvermont, events_goldmont;
extern const struct event_table events_goldmontplus, events_tremont, events_gracemont;
extern const struct event_table events_crestmont, events_sierraforest;
extern const struct event_table events_skymont, events_skymont_lunarlake, events_knightslanding;
extern const struct event_table events_darkmont, events_clearwaterforest, events_arcticwolf;

extern const struct event_table events_amd, events_k8_revb, events_k8, events_fam10h, events_fam12h;
extern const struct event_table events_k7, events_fam14h, events_fam15h, events_fam16h;
extern const struct event_table events_zen, events_zen1, events_zen2, events_zen3, events_zen4;
extern const struct event_table events_zen5, events_zen6;

extern const struct source_format events_sources_nehalem, events_sources_westmere,
	events_sources_sandybridge;
extern const struct source_format events_sources_haswell, events_sources_skylake,
	events_sources_skylake_server;
extern const struct source_format events_sources_goldencove, events_sources_sapphirerapids,
	events_sources_lioncove;
extern const struct source_format events_sources_gracemont, events_sources_crestmont;

#endif
