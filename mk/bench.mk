# SPDX-License-Identifier: GPL-2.0
#
# perfctr beside perf_event, in one boot of the rig for each CPU. ROWS= chooses rows.

BENCH_CPUS ?= skylake zen4 alderlake arrowlake k8

# PAPI's rows are skipped where libpapi-dev is missing, and compiled again once it is there.
PAPI_LIBS := $(shell $(PKG_CONFIG) --libs papi 2>/dev/null)
PAPI_OBJECTS := $(call objects,tests/bench/papi.c tests/bench/regions.c)
PAPI_STAMP := $(BUILD)/papi-$(if $(PAPI_LIBS),present,absent)
$(PAPI_OBJECTS): BASE_CPPFLAGS += $(if $(PAPI_LIBS),-DHAVE_PAPI)
$(PAPI_OBJECTS): $(PAPI_STAMP)
$(PAPI_STAMP):
	@mkdir -p $(@D) && rm -f $(BUILD)/papi-* && touch $@

.PHONY: bench bench-import
bench-import: ## time an import of Linux's lists, and the first use of an imported name
	@tests/import-check bench

bench: ## compare with perf_event; writes build/bench*.tsv, and fails if a bound is missed
	@status=0; for cpu in $(BENCH_CPUS); do \
		tests/bench/run $$cpu $(ROWS) || status=1; \
	done; exit $$status
