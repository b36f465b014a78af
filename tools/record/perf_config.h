/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf's own settings, where they decide what is recorded, or what perf report will find. */
#ifndef PERF_CONFIG_H
#define PERF_CONFIG_H

/* A setting's value, for the caller to free, or NULL. */
char *perf_setting(const char *section, const char *key);

/* The folder of perf's build-id cache, or NULL if the user has none. The caller frees it. */
char *perf_cache_folder(void);

#endif
